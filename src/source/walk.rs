//! Lists folders, inside the boundary.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{ReadError, Sources};

/// A regular file, or a link to one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileEntry {
    pub name: OsString,
    pub real: PathBuf,
}

/// A folder by its real path, with the wanted files in it.
#[derive(Debug)]
pub struct Folder {
    pub path: PathBuf,
    pub files: Vec<FileEntry>,
}

/// What a walk found.
pub struct Listing {
    /// Sorted by path.
    pub folders: Vec<Folder>,
    /// Every folder that was entered, whatever it holds.
    pub visited: BTreeSet<PathBuf>,
    pub failures: Vec<(PathBuf, ReadError)>,
}

impl Sources {
    /// The folders at or under `roots` that hold wanted files. Dot folders and what git ignores
    /// are left out, and a folder that several links lead to is listed once.
    pub fn walk(&self, roots: &[PathBuf], wanted: impl Fn(&OsStr) -> bool) -> Listing {
        let mut found: BTreeMap<PathBuf, Vec<FileEntry>> = BTreeMap::new();
        let mut failures = Vec::new();
        let mut visited = BTreeSet::new();
        let mut pending = roots.to_vec();
        while let Some(root) = pending.pop() {
            let mut entries = WalkDir::new(&root).into_iter();
            while let Some(entry) = entries.next() {
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error) => {
                        failures.push(walk_failure(&root, &error));
                        continue;
                    }
                };
                let path = entry.path();
                if entry.file_type().is_dir() {
                    let is_left_out = entry.depth() > 0 && self.is_left_out(&entry);
                    if is_left_out || !visited.insert(path.to_owned()) {
                        entries.skip_current_dir();
                    }
                } else if wanted(entry.file_name()) {
                    let files = found
                        .entry(path.parent().unwrap_or(path).to_owned())
                        .or_default();
                    files.extend(self.file_entry(path, entry.file_type()));
                } else if entry.file_type().is_symlink() {
                    pending.extend(self.linked_folder(&entry));
                }
            }
        }
        for (folder, entry) in self.unsaved_files() {
            if visited.contains(folder) && wanted(&entry.name) {
                found.entry(folder.to_owned()).or_default().push(entry);
            }
        }
        let folders = found
            .into_iter()
            .map(|(path, files)| Folder::new(path, files));
        Listing {
            folders: folders.collect(),
            visited,
            failures,
        }
    }

    /// The wanted files of one folder, given by its real path.
    pub fn list(
        &self,
        folder: &Path,
        wanted: impl Fn(&OsStr) -> bool,
    ) -> Result<Folder, ReadError> {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if wanted(&entry.file_name()) {
                files.extend(self.file_entry(&entry.path(), entry.file_type()?));
            }
        }
        for (parent, entry) in self.unsaved_files() {
            if parent == folder && wanted(&entry.name) {
                files.push(entry);
            }
        }
        Ok(Folder::new(folder.to_owned(), files))
    }

    /// The names of the folders in a folder. Empty if that cannot be listed.
    pub fn folders_in(&self, folder: &Path) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        if !self.has_entry(folder) {
            return names;
        }
        let Ok(Ok(entries)) = self.resolve(folder).map(fs::read_dir) else {
            return names;
        };
        for entry in entries.flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                names.extend(entry.file_name().into_string());
            }
        }
        names
    }

    /// The files up to `depth` levels under a folder, relative to it. `None` if there are more
    /// than `most` entries of any kind, or if one cannot be read or leads out of the boundary.
    pub fn files_under(&self, folder: &Path, depth: usize, most: usize) -> Option<Vec<PathBuf>> {
        let walk = WalkDir::new(folder)
            .follow_links(true)
            .min_depth(1)
            .max_depth(depth);
        let entries = walk
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git");
        let mut files = Vec::new();
        for (count, entry) in entries.enumerate() {
            let entry = entry.ok()?;
            let leads_outside = entry.path_is_symlink() && self.resolve(entry.path()).is_err();
            if leads_outside || count >= most {
                return None;
            }
            if entry.file_type().is_file() {
                files.push(entry.path().strip_prefix(folder).ok()?.to_owned());
            }
        }
        for (_, unsaved) in self.unsaved_files() {
            if let Ok(name) = unsaved.real.strip_prefix(folder)
                && name.iter().count() <= depth
                && !unsaved.real.exists()
            {
                files.push(name.to_owned());
            }
        }
        Some(files)
    }

    fn is_left_out(&self, entry: &DirEntry) -> bool {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        is_hidden
            || self.is_download(entry.path())
            || self.is_ignored(entry.path(), entry.file_type().is_dir())
    }

    /// The folder that a link leads to, if a walk should go there.
    fn linked_folder(&self, link: &DirEntry) -> Option<PathBuf> {
        let real = self.resolve(link.path()).ok()?;
        if !real.is_dir() || self.is_left_out(link) {
            return None;
        }
        Some(real)
    }

    /// `None` unless it is a regular file, or a link to one inside the boundary.
    fn file_entry(&self, path: &Path, kind: fs::FileType) -> Option<FileEntry> {
        let name = path.file_name()?.to_owned();
        if kind.is_file() {
            return Some(FileEntry {
                name,
                real: path.to_owned(),
            });
        }
        let real = self.resolve(path).ok()?;
        if !real.is_file() {
            return None;
        }
        Some(FileEntry { name, real })
    }

    /// Each editor buffer inside the boundary, with its folder.
    fn unsaved_files(&self) -> impl Iterator<Item = (&Path, FileEntry)> {
        let paths = self
            .overlays
            .keys()
            .filter(|path| self.boundary.contains(path));
        paths.filter_map(|path| {
            let name = path.file_name()?.to_owned();
            Some((
                path.parent()?,
                FileEntry {
                    name,
                    real: path.clone(),
                },
            ))
        })
    }
}

fn walk_failure(root: &Path, error: &walkdir::Error) -> (PathBuf, ReadError) {
    let cause = match error.io_error() {
        Some(cause) => cause.to_string(),
        None => error.to_string(),
    };
    (
        error.path().unwrap_or(root).to_owned(),
        ReadError::Unreadable(cause),
    )
}

impl Folder {
    fn new(path: PathBuf, mut files: Vec<FileEntry>) -> Self {
        files.sort();
        files.dedup_by(|a, b| a.name == b.name);
        Self { path, files }
    }
}
