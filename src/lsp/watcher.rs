//! Notices changes on disk by looking, since not every editor watches files.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use crate::engine::{ChangedPaths, bears_on_discovery};
use crate::source::disk::{self, Stamp};

#[derive(Default)]
pub struct Watcher {
    paths: BTreeMap<PathBuf, PathState>,
}

struct PathState {
    stamp: Stamp,
    /// `None` unless it is a folder.
    names: Option<BTreeSet<OsString>>,
}

/// Whether a file of git's can change the results for any other.
pub fn is_git_setting(path: &Path) -> bool {
    path.ends_with(".gitignore") || path.ends_with(".gitmodules")
}

impl Watcher {
    /// A path need not exist. With a folder come the files in it that matter by their names.
    pub fn watch(&mut self, path: &Path) {
        if !self.paths.contains_key(path) {
            self.record(path);
        }
    }

    /// Whether a change to this path can matter.
    pub fn covers(&self, path: &Path) -> bool {
        let is_in_folder = path.parent().is_some_and(|it| self.paths.contains_key(it));
        is_in_folder || self.at_or_under(path).next().is_some()
    }

    /// Whether the path is a folder, or has been one.
    pub fn may_be_folder(&self, path: &Path) -> bool {
        disk::is_folder(path) || self.at_or_under(path).any(|known| known != path)
    }

    pub fn look_at_all(&mut self, changed: &mut ChangedPaths) {
        let all = self.paths.iter();
        let different = all.filter(|(path, known)| Stamp::of(path) != known.stamp);
        for path in Vec::from_iter(different.map(|(path, _)| path.clone())) {
            self.look_at(&path, changed);
        }
    }

    /// Looks at a path and at the folders above it, of which an editor may report only one.
    pub fn look_round(&mut self, path: &Path, changed: &mut ChangedPaths) {
        for level in path.ancestors() {
            self.look_at(level, changed);
        }
    }

    fn look_at(&mut self, path: &Path, changed: &mut ChangedPaths) {
        let is_different = |known: &PathState| known.stamp != Stamp::of(path);
        if !self.paths.get(path).is_some_and(is_different) {
            return;
        }
        let Some(before) = self.record(path) else {
            return;
        };
        let after = &self.paths[path];
        match (&before.names, &after.names) {
            (Some(old), Some(new)) => {
                for name in old.symmetric_difference(new) {
                    changed.add_entry(path.join(name));
                }
            }
            (None, None) if before.stamp != Stamp::Absent && after.stamp != Stamp::Absent => {
                changed.all.insert(path.to_owned());
            }
            _ => changed.add_entry(path.to_owned()),
        }
    }

    /// Gives the earlier state.
    fn record(&mut self, path: &Path) -> Option<PathState> {
        let stamp = Stamp::of(path);
        let names = disk::entry_names(path);
        for entry in names.iter().flatten().map(|name| path.join(name)) {
            if (bears_on_discovery(&entry) || is_git_setting(&entry)) && !disk::is_folder(&entry) {
                self.watch(&entry);
            }
        }
        self.paths
            .insert(path.to_owned(), PathState { stamp, names })
    }

    fn at_or_under<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let from_here = (Bound::Included(path), Bound::Unbounded);
        let later = self
            .paths
            .range::<Path, _>(from_here)
            .map(|(known, _)| known);
        later.take_while(move |known| known.starts_with(path))
    }
}
