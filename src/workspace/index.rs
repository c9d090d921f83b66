//! Which folders hold blocks of interest and which call which, found without parsing.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Parsing, Workspace, is_local_source, module, names};
use crate::source::Folder;
use crate::syntax::prescan::{Declaration, Section};

#[derive(Debug, Default)]
pub struct ModuleIndex {
    /// The resource and provider types of interest.
    pub types: BTreeSet<String>,
    /// The real paths of the local modules that it calls.
    pub local_calls: BTreeSet<PathBuf>,
    pub remote_sources: BTreeSet<String>,
    /// A file could not be outlined, so the module may hold anything.
    pub is_unclear: bool,
}

/// Summaries outlive a workspace, so that the language server surveys a folder again only when it changes.
pub struct Index {
    types_of_interest: BTreeSet<String>,
    summaries: Mutex<HashMap<PathBuf, Arc<ModuleIndex>>>,
    called: Mutex<Option<BTreeSet<PathBuf>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Index {
    pub fn new(types_of_interest: BTreeSet<String>) -> Self {
        Self { types_of_interest, summaries: Mutex::default(), called: Mutex::default() }
    }

    pub fn forget(&self, folder: &Path) {
        lock(&self.summaries).remove(folder);
        *lock(&self.called) = None;
    }
}

impl Workspace {
    pub fn summary(&self, folder: &Path) -> Arc<ModuleIndex> {
        let known = lock(&self.index.summaries).get(folder).cloned();
        known.unwrap_or_else(|| match self.sources.list(folder, names::is_configuration) {
            Ok(listed) => self.summarise(&listed, &mut Vec::new()),
            Err(_) => Arc::new(ModuleIndex { is_unclear: true, ..ModuleIndex::default() }),
        })
    }

    /// Surveys a folder that has been listed already. `buffer` is scratch space.
    pub fn summarise(&self, folder: &Folder, buffer: &mut Vec<u8>) -> Arc<ModuleIndex> {
        if let Some(known) = lock(&self.index.summaries).get(&folder.path) {
            return known.clone();
        }
        let mut summary =
            ModuleIndex { is_unclear: self.inputs.parsing != Parsing::OnDemand, ..ModuleIndex::default() };
        let mut local_sources = BTreeSet::new();
        for file in names::in_effect(&folder.files) {
            summary.is_unclear |= self.sources.read_into(&file.real, buffer).is_err();
            module::scan(file, buffer, |entry| match entry {
                Declaration::Block(Section::Resource | Section::Provider, name) => {
                    summary.types.extend(self.index.types_of_interest.get(name).cloned());
                }
                Declaration::Block(..) => {}
                Declaration::Source(source) if is_local_source(source) => _ = local_sources.insert(source.to_owned()),
                Declaration::Source(source) => _ = summary.remote_sources.insert(source.to_owned()),
                Declaration::Unclear => summary.is_unclear = true,
            });
        }
        summary
            .local_calls
            .extend(local_sources.iter().filter_map(|source| self.local_module(&folder.path, source).ok()));
        let summary = Arc::new(summary);
        lock(&self.index.summaries).insert(folder.path.clone(), summary.clone());
        summary
    }

    /// A folder and the local modules that it calls, directly or not, each once.
    pub fn reachable(&self, folder: &Path) -> impl Iterator<Item = (PathBuf, Arc<ModuleIndex>)> {
        let mut seen = BTreeSet::from([folder.to_owned()]);
        let mut pending = vec![folder.to_owned()];
        std::iter::from_fn(move || {
            let folder = pending.pop()?;
            let summary = self.summary(&folder);
            pending.extend(summary.local_calls.iter().filter(|called| seen.insert(PathBuf::clone(called))).cloned());
            Some((folder, summary))
        })
    }

    /// Whether any module of the repository calls this one. The first question surveys the whole repository.
    pub fn is_called(&self, folder: &Path) -> bool {
        let mut called = lock(&self.index.called);
        let called = called.get_or_insert_with(|| {
            let folders = self.sources.walk(self.sources.boundary().folders(), names::is_configuration).folders;
            let mut buffer = Vec::new();
            folders.iter().flat_map(|folder| self.summarise(folder, &mut buffer).local_calls.clone()).collect()
        });
        called.contains(folder)
    }
}
