//! Finds the configuration files at and above a folder.

use std::path::{Path, PathBuf};

use crate::cache::Cache;
use crate::source::{Boundary, Sources, repository_root};

pub const FILE_NAME: &str = ".tfpayload.hcl";

pub struct FileLookup {
    /// Unlike the read boundary, `--allow-path` does not widen this.
    boundary: Boundary,
    /// The search ends at the root of a scanned repository, even if another one is around it.
    repositories: Vec<PathBuf>,
    working_directory: PathBuf,
    by_folder: Cache<PathBuf, Vec<PathBuf>>,
}

impl FileLookup {
    pub fn new(scanned: &[PathBuf], working_directory: &Path) -> Self {
        let repositories = scanned.iter().filter_map(|folder| repository_root(folder));
        Self {
            boundary: Boundary::around(scanned, working_directory, &[]),
            repositories: repositories.map(Path::to_owned).collect(),
            working_directory: working_directory.to_owned(),
            by_folder: Cache::default(),
        }
    }

    /// The files at and above a real folder, nearest first. A folder that only `--allow-path`
    /// admits has those of the working directory.
    pub fn files(&self, sources: &Sources, folder: &Path) -> &[PathBuf] {
        if self.boundary.contains(folder) {
            self.files_inside(sources, folder)
        } else {
            self.files_inside(sources, &self.working_directory)
        }
    }

    fn files_inside(&self, sources: &Sources, folder: &Path) -> &[PathBuf] {
        self.by_folder
            .get_or_init(folder, || self.search(sources, folder))
            .as_slice()
    }

    fn search(&self, sources: &Sources, folder: &Path) -> Vec<PathBuf> {
        let mut files = Vec::new();
        if !self.boundary.contains(folder) {
            return files;
        }
        let own = folder.join(FILE_NAME);
        // A link could lead out of the repository.
        if sources.has_entry(&own)
            && sources
                .resolve(&own)
                .is_ok_and(|real| self.boundary.contains(&real))
        {
            files.push(own);
        }
        let is_top = self
            .repositories
            .iter()
            .any(|repository| repository == folder);
        if !is_top && let Some(parent) = folder.parent() {
            files.extend_from_slice(self.files_inside(sources, parent));
        }
        files
    }
}
