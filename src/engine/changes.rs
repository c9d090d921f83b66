//! What changed paths mean for the results of an earlier session.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Analysis, Discovery, Session};
use crate::config;
use crate::platforms::is_manifest;
use crate::workspace::{LOCK_FILE, is_configuration, is_values_file};

pub struct Changes {
    pub(super) paths: BTreeSet<PathBuf>,
    /// The folders whose module is different, or is now called or no longer called.
    pub(super) modules: BTreeSet<PathBuf>,
    /// Root modules, environments, manifests or configuration files may have come or gone.
    pub may_alter_layout: bool,
}

impl Session {
    /// Brings the index up to date with changed files and folders, and says what they affect.
    pub fn note_changes(&self, paths: &BTreeSet<PathBuf>, earlier: &Discovery) -> Changes {
        let mut changed_modules = BTreeSet::new();
        for path in paths {
            changed_modules.extend(earlier.linked_from.get(path).into_iter().flatten().cloned());
            if is_module_file(path) {
                changed_modules.extend(path.parent().map(Path::to_owned));
            } else if self.sources().is_folder(path) || earlier.has_root(path) {
                changed_modules.insert(path.clone());
            }
        }
        // All are forgotten first, since any may be indexed again from here on.
        let forgotten: Vec<_> = changed_modules
            .iter()
            .map(|folder| (folder, self.workspace.forget(folder)))
            .collect();
        let mut modules = changed_modules.clone();
        let mut may_alter_environments = false;
        for (folder, before) in forgotten {
            let before = before.unwrap_or_default();
            let after = self.workspace.module_index(folder);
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
            || paths
                .iter()
                .any(|path| self.may_alter_layout(path, earlier));
        Changes {
            paths: paths.clone(),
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
        }
        (discovery, analysis)
    }

    fn may_alter_layout(&self, path: &Path, earlier: &Discovery) -> bool {
        let sources = self.sources();
        let name = path.file_name().unwrap_or_default();
        if name == config::FILE_NAME || name == ".gitignore" || is_values_file(name) {
            return true;
        }
        // Any of Terragrunt's files may decide which module a unit runs.
        if path.extension().is_some_and(|ending| ending == "hcl") && name != LOCK_FILE {
            return true;
        }
        // A folder changes when an entry comes or goes, and what is gone may have been a folder.
        if !sources.is_file(path) {
            return true;
        }
        if is_configuration(name) {
            return !path.parent().is_some_and(|folder| earlier.has_root(folder));
        }
        is_manifest(name) && !earlier.manifests.iter().any(|known| known == path)
    }
}

fn is_module_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    is_configuration(name) || is_values_file(name) || name == LOCK_FILE
}
