//! Lists folders, inside the boundary.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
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

/// What a walk found.
pub struct Listing {
    /// Sorted by path.
    pub folders: Vec<Folder>,
    /// Every folder that was entered, whatever it holds.
    pub visited: BTreeSet<PathBuf>,
    pub failures: Vec<(PathBuf, ReadError)>,
}

/// Which threads list the folders of a walk.
#[derive(Clone, Copy)]
pub enum Threads {
    All,
    /// For a caller that holds a lock. While a thread waits for others it takes up any work, which
    /// may need that lock.
    ThisOne,
}

/// What one folder gives a walk.
#[derive(Default)]
struct FolderContents {
    /// `None` if no entry has a wanted name.
    files: Option<Vec<FileEntry>>,
    /// The real paths of the folders to go on to.
    inner: Vec<PathBuf>,
}

impl Sources {
    /// The folders at or under `roots` that hold wanted files. Dot folders and what git ignores
    /// are left out, and a folder that several links lead to is listed once.
    pub fn walk(
        &self,
        roots: &[PathBuf],
        wanted: impl Fn(&OsStr) -> bool + Sync,
        threads: Threads,
    ) -> Listing {
        let mut found: BTreeMap<PathBuf, Vec<FileEntry>> = BTreeMap::new();
        let mut failures = Vec::new();
        let mut visited = BTreeSet::new();
        let mut level = roots.to_vec();
        while !level.is_empty() {
            level.retain(|folder| visited.insert(folder.clone()));
            let read = |folder: &PathBuf| self.contents_of(folder, &wanted);
            let contents: Vec<_> = match threads {
                Threads::All => level.par_iter().map(read).collect(),
                Threads::ThisOne => level.iter().map(read).collect(),
            };
            for (folder, contents) in std::mem::take(&mut level).into_iter().zip(contents) {
                match contents {
                    Ok(FolderContents { files, inner }) => {
                        found.extend(files.map(|files| (folder, files)));
                        level.extend(inner);
                    }
                    Err(error) => failures.push((folder, ReadError::Unreadable(error.to_string()))),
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

    fn contents_of(
        &self,
        folder: &Path,
        wanted: impl Fn(&OsStr) -> bool,
    ) -> io::Result<FolderContents> {
        let mut contents = FolderContents::default();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let kind = entry.file_type()?;
            if kind.is_dir() {
                let path = entry.path();
                if !self.is_left_out(&path, kind) {
                    contents.inner.push(path);
                }
            } else if wanted(&entry.file_name()) {
                let files = contents.files.get_or_insert_default();
                files.extend(self.file_entry(&entry.path(), kind));
            } else if kind.is_symlink() {
                contents
                    .inner
                    .extend(self.linked_folder(&entry.path(), kind));
            }
        }
        Ok(contents)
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

    fn is_left_out(&self, path: &Path, kind: fs::FileType) -> bool {
        let name = path.file_name().unwrap_or_default();
        let is_hidden = name.as_encoded_bytes().starts_with(b".");
        is_hidden || self.is_download(path) || self.is_ignored(path, kind.is_dir())
    }

    /// The folder that a link leads to, if a walk should go there.
    fn linked_folder(&self, link: &Path, kind: fs::FileType) -> Option<PathBuf> {
        let real = self.resolve(link).ok()?;
        if !real.is_dir() || self.is_left_out(link, kind) {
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

impl Folder {
    fn new(path: PathBuf, mut files: Vec<FileEntry>) -> Self {
        files.sort();
        files.dedup_by(|a, b| a.name == b.name);
        Self { path, files }
    }
}
