//! What changed paths mean for the results of an earlier session.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Analysis, Discovery, Session};
use crate::platforms::is_manifest;
use crate::workspace::{LOCK_FILE, is_configuration, is_values_file};

#[derive(Default)]
pub struct ChangedPaths {
    pub all: BTreeSet<PathBuf>,
    /// Those that may have come or gone.
    pub entries: BTreeSet<PathBuf>,
}

impl ChangedPaths {
    pub fn add_entry(&mut self, path: PathBuf) {
        self.all.insert(path.clone());
        self.entries.insert(path);
    }
}

pub struct Changes {
    pub(super) paths: BTreeSet<PathBuf>,
    pub(super) entries: BTreeSet<PathBuf>,
    /// The folders whose module is different, or is now called or no longer called.
    pub(super) modules: BTreeSet<PathBuf>,
    /// The paths and the modules together, sorted [`by_length`].
    all: Vec<PathBuf>,
    /// Root modules, environments, manifests or configuration files may have come or gone.
    pub may_alter_layout: bool,
}

impl Changes {
    /// Whether a file, or the module in a folder, has changed. The path is [`plainly_spelled`].
    pub(super) fn include(&self, path: &Path) -> bool {
        let order = |changed: &PathBuf| by_length(changed).cmp(&by_length(path));
        self.all.binary_search_by(order).is_ok()
    }
}

/// The one spelling of all paths that are equal, whatever their separators and `.` names.
pub fn plainly_spelled(path: &Path) -> PathBuf {
    path.components().collect()
}

/// Every path of every unit is looked up at every edit. In this order few of them have to be read.
fn by_length(path: &Path) -> (usize, &OsStr) {
    (path.as_os_str().len(), path.as_os_str())
}

impl Session {
    /// Brings the index up to date with changed files, and says what they affect.
    pub fn note_changes(&self, changed: &ChangedPaths, earlier: &Discovery) -> Changes {
        let paths = &changed.all;
        let mut changed_modules = BTreeSet::new();
        for path in paths {
            changed_modules.extend(earlier.linked_from.get(path).into_iter().flatten().cloned());
            if is_module_file(path) {
                changed_modules.extend(path.parent().map(Path::to_owned));
            }
        }
        let mut modules = changed_modules.clone();
        let mut may_alter_environments = false;
        for folder in &changed_modules {
            let (before, after) = self.workspace.reindex(folder);
            may_alter_environments |= before.workspace_names != after.workspace_names
                || earlier.may_have_environments && before != after;
            modules.extend(
                before
                    .local_calls
                    .symmetric_difference(&after.local_calls)
                    .cloned(),
            );
        }
        let may_alter_layout = may_alter_environments
            || changed.entries.iter().any(|path| bears_on_discovery(path))
            || paths.iter().any(|path| may_alter_layout(path, earlier));
        let mut all: Vec<PathBuf> = paths
            .iter()
            .chain(&modules)
            .map(|path| plainly_spelled(path))
            .collect();
        all.sort_by(|a, b| by_length(a).cmp(&by_length(b)));
        Changes {
            all,
            paths: paths.clone(),
            entries: changed.entries.clone(),
            modules,
            may_alter_layout,
        }
    }

    /// Discovers again. If other root modules are found, any call may lead elsewhere, so the index
    /// starts afresh.
    pub fn rediscover(&self, earlier: &Discovery) -> (Discovery, Analysis) {
        let (discovery, analysis) = self.discover();
        if !earlier.roots.is_empty() && discovery.roots != earlier.roots {
            self.workspace.forget_all();
            return self.discover();
        }
        (discovery, analysis)
    }
}

/// Whether a file matters by its name alone, even if nothing reads it yet.
pub fn bears_on_discovery(path: &Path) -> bool {
    is_module_file(path) || is_hcl(path) || is_manifest(path.as_os_str())
}

fn may_alter_layout(path: &Path, earlier: &Discovery) -> bool {
    let name = path.file_name().unwrap_or_default();
    // Any of Terragrunt's files may decide which module a unit runs.
    if is_values_file(name) || is_hcl(path) && name != LOCK_FILE {
        return true;
    }
    if is_configuration(name) {
        return !path.parent().is_some_and(|folder| earlier.has_root(folder));
    }
    is_manifest(name) && !earlier.manifests.iter().any(|known| known == path)
}

/// A configuration, a lock file or one of Terragrunt's files.
fn is_hcl(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b".hcl") || name.ends_with(b".hcl.json")
}

fn is_module_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    is_configuration(name) || is_values_file(name) || name == LOCK_FILE
}
