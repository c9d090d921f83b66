//! Lists folders, inside the boundary.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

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

impl Sources {
    /// The folders at or under `roots` that hold wanted files. Dot folders and what git ignores are left out, and a
    /// folder that several links lead to is listed once.
    pub fn walk(&self, roots: &[PathBuf], wanted: impl Fn(&OsStr) -> bool) -> (Vec<Folder>, Vec<(PathBuf, ReadError)>) {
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
                        let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                        failures.push((error.path().unwrap_or(&root).to_owned(), ReadError::Unreadable(cause)));
                        continue;
                    }
                };
                let (path, name, kind) = (entry.path(), entry.file_name(), entry.file_type());
                let is_left_out =
                    |is_folder| name.as_encoded_bytes().starts_with(b".") || self.is_ignored(path, is_folder);
                if kind.is_dir() {
                    if entry.depth() > 0 && is_left_out(true) || !visited.insert(path.to_owned()) {
                        entries.skip_current_dir();
                    }
                } else if kind.is_symlink() && !wanted(name) {
                    pending.extend(self.resolve(path).ok().filter(|real| real.is_dir() && !is_left_out(false)));
                } else if let Some(folder) = path.parent().filter(|_| wanted(name)) {
                    let real = if kind.is_file() { Some(path.to_owned()) } else { self.linked_file(path) };
                    found
                        .entry(folder.to_owned())
                        .or_default()
                        .extend(real.map(|real| FileEntry { name: name.to_owned(), real }));
                }
            }
        }
        for (folder, entry) in
            self.unsaved_files().filter(|(folder, entry)| visited.contains(*folder) && wanted(&entry.name))
        {
            found.entry(folder.to_owned()).or_default().push(entry);
        }
        (found.into_iter().map(|(path, files)| Folder::new(path, files)).collect(), failures)
    }

    /// The wanted files of one folder, given by its real path.
    pub fn list(&self, folder: &Path, wanted: impl Fn(&OsStr) -> bool) -> Result<Folder, ReadError> {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            if wanted(&name) {
                let real =
                    if entry.file_type()?.is_file() { Some(entry.path()) } else { self.linked_file(&entry.path()) };
                files.extend(real.map(|real| FileEntry { name, real }));
            }
        }
        let unsaved = self.unsaved_files().filter(|(parent, entry)| *parent == folder && wanted(&entry.name));
        files.extend(unsaved.map(|(_, entry)| entry));
        Ok(Folder::new(folder.to_owned(), files))
    }

    /// The files up to `depth` levels under a folder, relative to it. Stops after `most` entries of any kind.
    pub fn files_under(&self, folder: &Path, depth: usize, most: usize) -> Option<Vec<PathBuf>> {
        let walk = WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(depth).into_iter();
        let mut leaves_boundary = false;
        let is_inside = |entry: &walkdir::DirEntry| {
            leaves_boundary |= entry.path_is_symlink() && self.resolve(entry.path()).is_err();
            !leaves_boundary && entry.file_name() != ".git"
        };
        let entries: Vec<_> = walk.filter_entry(is_inside).take(most + 1).collect::<Result<_, _>>().ok()?;
        let files = entries.iter().filter(|entry| entry.file_type().is_file());
        (!leaves_boundary && entries.len() <= most)
            .then(|| files.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned())).collect())
    }

    fn linked_file(&self, path: &Path) -> Option<PathBuf> {
        self.resolve(path).ok().filter(|real| real.is_file())
    }

    fn unsaved_files(&self) -> impl Iterator<Item = (&Path, FileEntry)> {
        let entries = self.overlays.keys().filter(|path| self.boundary.contains(path));
        entries.filter_map(|path| {
            Some((path.parent()?, FileEntry { name: path.file_name()?.to_owned(), real: path.clone() }))
        })
    }
}

impl Folder {
    fn new(path: PathBuf, mut files: Vec<FileEntry>) -> Self {
        files.sort();
        files.dedup_by(|a, b| a.name == b.name);
        Self { path, files }
    }
}
