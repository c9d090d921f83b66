//! Which folders hold blocks of interest and which call which, found without parsing.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Parsing, Workspace, is_local_source, module, names};
use crate::source::Folder;
use crate::syntax::outline::{Entry, Section};

#[derive(Debug, Default)]
pub struct Summary {
    /// The resource and provider types of interest.
    pub types: BTreeSet<String>,
    /// The real paths of the local modules that it calls.
    pub local_calls: BTreeSet<PathBuf>,
    pub remote_sources: BTreeSet<String>,
    /// A file could not be outlined, so the module may hold anything.
    pub is_unclear: bool,
}

/// Summaries outlive a workspace, so that the language server surveys a folder again only when it changes.
pub struct Survey {
    types_of_interest: BTreeSet<String>,
    summaries: Mutex<HashMap<PathBuf, Arc<Summary>>>,
    called: Mutex<Option<BTreeSet<PathBuf>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Survey {
    pub fn new(types_of_interest: BTreeSet<String>) -> Self {
        Self { types_of_interest, summaries: Mutex::default(), called: Mutex::default() }
    }

    pub fn forget(&self, folder: &Path) {
        lock(&self.summaries).remove(folder);
        *lock(&self.called) = None;
    }
}

impl Workspace {
    pub fn summary(&self, folder: &Path) -> Arc<Summary> {
        let known = lock(&self.survey.summaries).get(folder).cloned();
        known.unwrap_or_else(|| match self.sources.list(folder, names::is_configuration) {
            Ok(listed) => self.summarise(&listed, &mut Vec::new()),
            Err(_) => Arc::new(Summary { is_unclear: true, ..Summary::default() }),
        })
    }

    /// Surveys a folder that has been listed already. `buffer` is scratch space.
    pub fn summarise(&self, folder: &Folder, buffer: &mut Vec<u8>) -> Arc<Summary> {
        if let Some(known) = lock(&self.survey.summaries).get(&folder.path) {
            return known.clone();
        }
        let mut summary = Summary { is_unclear: self.inputs.parsing != Parsing::OnDemand, ..Summary::default() };
        let mut local_sources = BTreeSet::new();
        for file in names::in_effect(&folder.files) {
            summary.is_unclear |= self.sources.read_into(&file.real, buffer).is_err();
            module::scan(file, buffer, |entry| match entry {
                Entry::Block(Section::Resource | Section::Provider, name) => {
                    summary.types.extend(self.survey.types_of_interest.get(name).cloned());
                }
                Entry::Block(..) => {}
                Entry::Source(source) if is_local_source(source) => _ = local_sources.insert(source.to_owned()),
                Entry::Source(source) => _ = summary.remote_sources.insert(source.to_owned()),
                Entry::Unclear => summary.is_unclear = true,
            });
        }
        summary
            .local_calls
            .extend(local_sources.iter().filter_map(|source| self.local_module(&folder.path, source).ok()));
        let summary = Arc::new(summary);
        lock(&self.survey.summaries).insert(folder.path.clone(), summary.clone());
        summary
    }

    /// A folder and the local modules that it calls, directly or not, each once.
    pub fn reachable(&self, folder: &Path) -> impl Iterator<Item = (PathBuf, Arc<Summary>)> {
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
        let mut called = lock(&self.survey.called);
        let called = called.get_or_insert_with(|| {
            let (folders, _) = self.sources.walk(self.sources.boundary().folders(), names::is_configuration);
            let mut buffer = Vec::new();
            folders.iter().flat_map(|folder| self.summarise(folder, &mut buffer).local_calls.clone()).collect()
        });
        called.contains(folder)
    }
}
