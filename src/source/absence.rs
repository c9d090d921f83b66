//! What the disk says about a file that is missing: whether it may exist elsewhere, and which file
//! was meant.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Sources, disk, spelling};

/// The entries of one folder that are compared with a misspelt name.
const COMPARED_ENTRIES: usize = 2_000;
/// Where modules keep the files that they read.
const USUAL_FOLDERS: [&str; 3] = ["files", "scripts", "templates"];

/// A file whose path is a missing one's, with one name spelt another way.
pub struct Respelling {
    pub path: PathBuf,
    pub written: String,
    pub meant: String,
}

impl Sources {
    /// Whether a path is at or under a submodule whose folder git has left empty.
    pub fn is_in_absent_submodule(&self, path: &Path) -> bool {
        for repository in self.folders_above(path) {
            let list = repository.join(".gitmodules");
            if !self.has_entry(&list) {
                continue;
            }
            let Ok(list) = self.read(&list) else { continue };
            for submodule in submodule_paths(list.text()) {
                let folder = repository.join(submodule);
                if path.starts_with(&folder) && !disk::folder_holds(&folder, |_| true) {
                    return true;
                }
            }
        }
        false
    }

    /// Whether the way from `start` to `path` leads to something if it is taken from a folder
    /// further up.
    pub fn exists_from_above(&self, path: &Path, start: &Path) -> bool {
        let Some(way) = pathdiff::diff_paths(path, start) else {
            return false;
        };
        self.folders_above(start)
            .any(|above| self.resolve(&path_clean::clean(above.join(&way))).is_ok())
    }

    /// The file that a missing one's path names if a typing mistake in it is corrected.
    pub fn respelt(&self, missing: &Path) -> Option<Respelling> {
        let folder = self
            .folders_above(missing)
            .find(|above| self.is_folder(above))?;
        let mut rest = missing.strip_prefix(folder).ok()?.iter();
        let written = rest.next()?.to_str()?;
        let path_with = |name: &str| {
            let mut path = folder.join(name);
            path.extend(rest.clone());
            path
        };
        let entries = self.resolve(folder).ok()?.read_dir().ok()?;
        let mut names: Vec<String> = entries
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        if names.len() > COMPARED_ENTRIES {
            return None;
        }
        names.retain(|name| {
            spelling::is_slip_in_file_name(written, name) && self.leads_to_file(&path_with(name))
        });
        let meant = spelling::closest(written, names.iter().map(String::as_str))?;
        Some(Respelling {
            path: path_with(meant),
            written: written.to_owned(),
            meant: meant.to_owned(),
        })
    }

    /// A file with a missing one's name, in a folder that the path was evidently meant to lead to.
    /// `module` is the folder of the module that reads it.
    pub fn misplaced(&self, missing: &Path, root: &Path, module: &Path) -> Option<PathBuf> {
        let name = missing.file_name()?;
        let mut candidates = Vec::new();
        // Without `path.module`, a path starts at the root module.
        if let Some(way) = pathdiff::diff_paths(missing, root) {
            candidates.push(path_clean::clean(module.join(way)));
        }
        let folder = missing.parent()?;
        let is_usual = |usual: &&str| folder == module.join(usual);
        if folder == module || USUAL_FOLDERS.iter().any(is_usual) {
            candidates.push(module.join(name));
            candidates.extend(USUAL_FOLDERS.map(|usual| module.join(usual).join(name)));
        }
        candidates.into_iter().find(|path| self.leads_to_file(path))
    }

    /// Whether there are more than `most` entries up to `depth` levels under a folder. It stops at
    /// a link that leads out of the boundary.
    pub fn holds_more_than(&self, folder: &Path, depth: usize, most: usize) -> bool {
        let walk = WalkDir::new(folder).follow_links(true);
        walk.min_depth(1)
            .max_depth(depth)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git")
            .map_while(Result::ok)
            .take_while(|entry| !entry.path_is_symlink() || self.resolve(entry.path()).is_ok())
            .nth(most)
            .is_some()
    }

    fn leads_to_file(&self, path: &Path) -> bool {
        self.resolve(path).is_ok_and(|real| self.is_file(&real))
    }

    /// Those inside the boundary, the nearest first.
    fn folders_above<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        let above = path.ancestors().skip(1);
        above.take_while(|folder| self.boundary.contains(folder))
    }
}

/// The `path` settings of a `.gitmodules` file.
fn submodule_paths(list: &str) -> impl Iterator<Item = &str> {
    let settings = list.lines().filter_map(|line| line.split_once('='));
    settings
        .filter(|(name, _)| name.trim().eq_ignore_ascii_case("path"))
        .map(|(_, path)| path.trim().trim_matches('"'))
}
