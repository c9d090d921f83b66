//! Which modules of the repository call a module.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::index::lock;
use super::{Definition, ModuleSource, Workspace, names};

#[derive(Default)]
pub(super) struct Callers {
    /// Every module of the repository, once they have been listed.
    modules: Option<Vec<PathBuf>>,
    by_called: Option<HashMap<PathBuf, Vec<PathBuf>>>,
}

impl Callers {
    pub fn forget_calls(&mut self) {
        self.by_called = None;
    }
}

impl Workspace {
    /// Takes the modules under the `searched` folders, which saves a second walk if those are the
    /// whole repository.
    pub fn note_modules(&self, searched: &[PathBuf], modules: &[PathBuf]) {
        let is_searched = |folder: &PathBuf| searched.iter().any(|top| folder.starts_with(top));
        if self.sources.boundary().folders().iter().all(is_searched) {
            *lock(&self.index.callers) = Callers {
                modules: Some(modules.to_vec()),
                by_called: None,
            };
        }
    }

    /// The folders of the modules that call this one. The first question indexes every module.
    pub fn callers(&self, folder: &Path) -> Vec<PathBuf> {
        let mut callers = lock(&self.index.callers);
        let Callers { modules, by_called } = &mut *callers;
        let by_called = by_called.get_or_insert_with(|| {
            self.callers_by_called(modules.get_or_insert_with(|| self.list_modules()))
        });
        by_called.get(folder).cloned().unwrap_or_default()
    }

    pub fn is_called(&self, folder: &Path) -> bool {
        !self.callers(folder).is_empty()
    }

    /// The modules that lead to this one, directly or not.
    pub fn indirect_callers(&self, folder: &Path) -> BTreeSet<PathBuf> {
        let mut found = BTreeSet::new();
        let mut pending = self.callers(folder);
        while let Some(caller) = pending.pop() {
            if found.insert(caller.clone()) {
                pending.extend(self.callers(&caller));
            }
        }
        found
    }

    /// The `module` blocks that call this folder.
    pub fn calls_of(&self, folder: &Path) -> Vec<Definition<'_>> {
        let mut found = Vec::new();
        for caller in self.callers(folder) {
            let leads_here = |source: &str| match ModuleSource::parse(source) {
                ModuleSource::Local(path) => self
                    .local_module(&caller, &path)
                    .is_ok_and(|called| called == folder),
                ModuleSource::Remote(_) => false,
            };
            let (calls, _) = self.module(&caller).calls(&self.sources, &leads_here);
            found.extend(calls);
        }
        found
    }

    fn list_modules(&self) -> Vec<PathBuf> {
        let listing = self
            .sources
            .walk(self.sources.boundary().folders(), names::is_configuration);
        let mut buffer = Vec::new();
        for folder in &listing.folders {
            self.index_folder(folder, &mut buffer);
        }
        listing
            .folders
            .into_iter()
            .map(|folder| folder.path)
            .collect()
    }

    fn callers_by_called(&self, modules: &[PathBuf]) -> HashMap<PathBuf, Vec<PathBuf>> {
        let mut by_called: HashMap<_, Vec<_>> = HashMap::new();
        for caller in modules {
            for called in &self.module_index(caller).local_calls {
                if called != caller {
                    by_called
                        .entry(called.clone())
                        .or_default()
                        .push(caller.clone());
                }
            }
        }
        by_called
    }
}
