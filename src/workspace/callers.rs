//! Which modules of the repository call a module.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rayon::prelude::*;

use super::index::lock;
use super::{Definition, ModuleSource, Workspace, names};
use crate::source::Threads;

#[derive(Default)]
pub(super) struct Callers {
    /// Every module of the repository, once they have been listed.
    modules: Option<Vec<PathBuf>>,
    by_called: Option<HashMap<OsString, Vec<PathBuf>>>,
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

    /// Indexes the rest of the repository on all threads. Otherwise the first question about callers
    /// does so on one, and the others wait for it.
    pub fn index_repository(&self) {
        if lock(&self.index.callers).modules.is_some() {
            return;
        }
        let modules = self.list_modules(Threads::All);
        lock(&self.index.callers).modules = Some(modules);
    }

    /// The folders of the modules that call this one.
    pub fn callers(&self, folder: &Path) -> Vec<PathBuf> {
        self.with_callers(folder, <[PathBuf]>::to_vec)
    }

    pub fn is_called(&self, folder: &Path) -> bool {
        self.with_callers(folder, |callers| !callers.is_empty())
    }

    fn with_callers<T>(&self, folder: &Path, read: impl FnOnce(&[PathBuf]) -> T) -> T {
        let mut callers = lock(&self.index.callers);
        let Callers { modules, by_called } = &mut *callers;
        let by_called = by_called.get_or_insert_with(|| {
            self.callers_by_called(
                modules.get_or_insert_with(|| self.list_modules(Threads::ThisOne)),
            )
        });
        read(by_called.get(folder.as_os_str()).map_or(&[], Vec::as_slice))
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

    /// Also indexes each of them.
    fn list_modules(&self, threads: Threads) -> Vec<PathBuf> {
        let everywhere = self.sources.boundary().folders();
        let folders = self
            .sources
            .walk(everywhere, names::is_configuration, threads)
            .folders;
        let index = |folder| self.index_in_passing(folder);
        match threads {
            Threads::All => folders.par_iter().for_each(index),
            Threads::ThisOne => folders.iter().for_each(index),
        }
        folders.into_iter().map(|folder| folder.path).collect()
    }

    fn callers_by_called(&self, modules: &[PathBuf]) -> HashMap<OsString, Vec<PathBuf>> {
        let mut by_called: HashMap<_, Vec<_>> = HashMap::default();
        for caller in modules {
            for called in &self.module_index(caller).local_calls {
                if called != caller {
                    by_called
                        .entry(called.into())
                        .or_default()
                        .push(caller.clone());
                }
            }
        }
        by_called
    }
}
