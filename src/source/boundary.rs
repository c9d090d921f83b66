//! The folders that may be read.

use std::path::{Path, PathBuf};

use super::repository_root;

#[derive(Clone, Debug, Default)]
pub struct Boundary {
    folders: Vec<PathBuf>,
}

impl Boundary {
    /// The repository around each scanned folder; without one, that folder and the working
    /// directory. All paths are real ones.
    pub fn around(scanned: &[PathBuf], working_directory: &Path, allowed: &[PathBuf]) -> Self {
        let mut folders = allowed.to_vec();
        for folder in scanned {
            match repository_root(folder) {
                Some(root) => folders.push(root.to_owned()),
                None => folders.extend([folder.clone(), working_directory.to_owned()]),
            }
        }
        folders.sort();
        folders.dedup();
        Self { folders }
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// Git's own folder stays out: CI systems keep their access tokens there.
    pub fn contains(&self, real: &Path) -> bool {
        let mut below = self
            .folders
            .iter()
            .filter_map(|folder| real.strip_prefix(folder).ok());
        below.any(|rest| rest.iter().all(|name| name != ".git"))
    }
}
