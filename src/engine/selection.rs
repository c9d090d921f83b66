//! The paths that a run was asked about, and where that makes it look.

use std::path::{Path, PathBuf};

use super::ScanRequest;
use crate::source::disk::{self, PathKind};
use crate::source::{Problem, real_path, repository_root};
use crate::workspace::is_configuration;

/// Real paths, sorted, so that nothing can depend on the order in which they were given.
#[derive(Default)]
pub struct Selection {
    /// Every payload of the root modules under these is wanted.
    pub folders: Vec<PathBuf>,
    /// Of other roots, only the payloads that read one of these.
    pub files: Vec<PathBuf>,
    /// The folders that are searched for root modules.
    pub searched: Vec<PathBuf>,
}

impl Selection {
    pub fn new(request: &ScanRequest) -> Result<Self, Problem> {
        let here = &request.working_directory;
        let mut selection = Self::default();
        let mut paths: Vec<&PathBuf> = request.paths.iter().collect();
        paths.sort();
        for path in paths {
            let real = real_path(&here.join(path));
            match disk::path_kind(&real) {
                Ok(PathKind::Folder) => selection.folders.push(real),
                Err(error) if !request.overlays.contains_key(&real) => {
                    return Err(Problem::new(format!(
                        "cannot scan {}: {error}",
                        path.display()
                    )));
                }
                _ => selection.files.push(real),
            }
        }
        if request.paths.is_empty() {
            selection.folders.push(here.clone());
        }
        selection.searched = selection.folders.clone();
        selection.searched.extend(
            selection
                .files
                .iter()
                .map(|file| surroundings(file, Some(here))),
        );
        for list in [
            &mut selection.folders,
            &mut selection.files,
            &mut selection.searched,
        ] {
            list.sort();
            list.dedup();
        }
        Ok(selection)
    }

    /// Each folder that was named, and the folder of each file that was.
    pub fn named_folders(&self) -> impl Iterator<Item = &Path> {
        let parents = self.files.iter().filter_map(|file| file.parent());
        self.folders.iter().map(PathBuf::as_path).chain(parents)
    }

    pub fn wants_all_of(&self, path: &Path) -> bool {
        self.files.is_empty() || self.has_folder_above(path)
    }

    pub fn has_folder_above(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.files
            .binary_search_by(|file| file.as_path().cmp(path))
            .is_ok()
    }
}

/// Where the payloads that read a file are looked for: its repository, else the working directory
/// if the file is under that, else the nearest module above the file.
pub fn surroundings(file: &Path, working_directory: Option<&Path>) -> PathBuf {
    if let Some(repository) = repository_root(file) {
        return repository.to_owned();
    }
    if let Some(folder) = working_directory
        && file.starts_with(folder)
    {
        return folder.to_owned();
    }
    let module = file
        .ancestors()
        .skip(1)
        .find(|folder| disk::folder_holds(folder, is_configuration));
    module.or(file.parent()).unwrap_or(file).to_owned()
}
