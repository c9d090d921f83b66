//! The several paths that hard links give to one file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use walkdir::WalkDir;

use super::disk::{FileIdentity, shared_identity};
use super::{Boundary, Sources};
use crate::cache::Cache;

#[derive(Default)]
pub struct HardLinks {
    by_path: Cache<PathBuf, Vec<PathBuf>>,
    /// Searched for only when a file turns out to have several links.
    by_identity: OnceLock<HashMap<FileIdentity, Vec<PathBuf>>>,
}

impl Sources {
    /// A file's real path and its other hard links inside the boundary, sorted.
    pub fn hard_links(&self, real: &Path) -> &[PathBuf] {
        let find = || {
            let mut paths = vec![real.to_owned()];
            if let Some(identity) = shared_identity(real) {
                let search = || linked_files(&self.boundary);
                let linked = self.links.by_identity.get_or_init(search);
                paths.extend(linked.get(&identity).into_iter().flatten().cloned());
            }
            paths.sort();
            paths.dedup();
            paths
        };
        self.links.by_path.get_or_init(real, find).as_slice()
    }

    /// The one path that stands for all of a file's hard links.
    pub fn first_name(&self, real: &Path) -> &Path {
        &self.hard_links(real)[0]
    }
}

/// Unlike a scan, this enters every folder, since `file()` can read from any.
fn linked_files(boundary: &Boundary) -> HashMap<FileIdentity, Vec<PathBuf>> {
    let mut linked: HashMap<FileIdentity, Vec<PathBuf>> = HashMap::new();
    for folder in boundary.folders() {
        let walk = WalkDir::new(folder).same_file_system(true).into_iter();
        for entry in walk.filter_entry(|it| it.file_name() != ".git").flatten() {
            if entry.file_type().is_file()
                && let Some(identity) = shared_identity(entry.path())
            {
                linked.entry(identity).or_default().push(entry.into_path());
            }
        }
    }
    linked
}
