//! Notices changes on disk by looking, since not every editor watches files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::source::disk::Stamp;

#[derive(Default)]
pub struct Watcher {
    stamps: BTreeMap<PathBuf, Stamp>,
}

impl Watcher {
    /// A path need not exist. A folder changes when an entry in it comes or goes.
    pub fn watch(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.stamps
                .entry(path)
                .or_insert_with_key(|path| Stamp::of(path));
        }
    }

    /// The paths that have changed since the last look.
    pub fn poll(&mut self) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for (path, known) in &mut self.stamps {
            let current = Stamp::of(path);
            if current != *known {
                *known = current;
                changed.push(path.clone());
            }
        }
        changed
    }
}
