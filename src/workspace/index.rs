//! Which folders hold which types of block and which call which, found without parsing.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::callers::Callers;
use super::kept::KeptTrees;
use super::{Lookup, Module, ModuleSource, Parsing, Workspace, module, text_signs, workspaces};
use crate::source::{FileNumbering, Folder, Problem};
use crate::syntax::prescan::Section;
use crate::syntax::{Body, Expr};

#[derive(Debug, Default, PartialEq)]
pub struct ModuleIndex {
    pub folder: PathBuf,
    /// Its resource and provider types.
    pub types: BTreeSet<String>,
    /// The real paths of the local modules that it calls.
    pub local_calls: BTreeSet<PathBuf>,
    pub remote_addresses: BTreeSet<String>,
    /// Hashes of the names of its variables, sorted. Those in JSON files are left out.
    variables: Vec<u64>,
    has_json: bool,
    /// Set if it reads `terraform.workspace`, to the words that may be the names of workspaces.
    pub workspace_names: Option<BTreeSet<String>>,
    /// It may handle a script or a cloud-config, wherever that goes.
    pub has_text_signs: bool,
    /// Only the parser can read one of its files, so the module may hold anything.
    pub is_unclear: bool,
}

/// A module and the local ones that it calls, directly or not, each once.
pub type Reachable = Arc<[Arc<ModuleIndex>]>;

/// It depends on no configuration and outlives a workspace, so that the language server indexes
/// a folder, and parses a file, again only when it changes.
#[derive(Default)]
pub struct Index {
    modules: Mutex<HashMap<OsString, Arc<ModuleIndex>>>,
    reachable: Mutex<HashMap<OsString, Reachable>>,
    pub(super) callers: Mutex<Callers>,
    pub numbering: Arc<FileNumbering>,
    pub(super) outlines: Arc<module::KeptOutlines>,
    pub(super) templates: KeptTrees<Result<Expr, Problem>>,
    pub(super) values: KeptTrees<Result<Body, Problem>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn hash_of(name: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(name)
}

impl Index {
    fn get_or_insert(&self, folder: &Path, find: impl FnOnce() -> ModuleIndex) -> Arc<ModuleIndex> {
        if let Some(known) = lock(&self.modules).get(folder.as_os_str()) {
            return known.clone();
        }
        let found = Arc::new(find());
        lock(&self.modules).insert(folder.into(), found.clone());
        found
    }
}

impl Workspace {
    pub fn module_index(&self, folder: &Path) -> Arc<ModuleIndex> {
        let find = || self.index_of(self.module(folder));
        self.index.get_or_insert(folder, find)
    }

    /// Indexes a folder that has been listed already, and keeps its files for analysis.
    pub fn index_folder(&self, listed: &Folder) {
        let read = || self.read_module(listed);
        let find = || self.index_of(self.modules.get_or_init(listed.path.as_os_str(), read));
        self.index.get_or_insert(&listed.path, find);
    }

    /// The same for a folder that is not likely to be analysed.
    pub(super) fn index_in_passing(&self, listed: &Folder) {
        let find = || self.index_of(&self.read_module(listed));
        self.index.get_or_insert(&listed.path, find);
    }

    fn read_module(&self, listed: &Folder) -> Module {
        Module::read(&self.sources, listed, self.parsing, &self.index.outlines)
    }

    fn index_of(&self, module: &Module) -> ModuleIndex {
        let mut found = ModuleIndex {
            folder: module.folder.clone(),
            is_unclear: self.parsing != Parsing::OnDemand || !module.unreadable.is_empty(),
            ..ModuleIndex::default()
        };
        for file in &module.files {
            found.has_json |= file.is_json();
            found.is_unclear |= file.prescan.is_incomplete;
            workspaces::note_mentions(file.text(), &mut found.workspace_names);
            found.has_text_signs =
                found.has_text_signs || text_signs::appear_in(file.text().as_bytes());
            for (section, name) in &file.prescan.blocks {
                match section {
                    Section::Resource | Section::Provider if !found.types.contains(&**name) => {
                        found.types.insert(name.to_string());
                    }
                    Section::Variable => found.variables.push(hash_of(name)),
                    _ => {}
                }
            }
            for source in &file.prescan.sources {
                match ModuleSource::parse(source) {
                    ModuleSource::Local(path) => {
                        let called = self.local_module(&module.folder, &path);
                        found.local_calls.extend(called);
                    }
                    ModuleSource::Remote(address) => {
                        found.remote_addresses.insert(address);
                    }
                }
            }
        }
        found.variables.sort_unstable();
        found
    }

    /// Whether the module in a folder, which has this index, declares a variable.
    pub fn declares_variable(&self, folder: &Path, index: &ModuleIndex, name: &str) -> bool {
        if !index.has_json && !index.is_unclear {
            return index.variables.binary_search(&hash_of(name)).is_ok();
        }
        let lookup = self
            .module(folder)
            .find(&self.sources, Section::Variable, &[name]);
        matches!(lookup, Lookup::Found(_))
    }

    /// Indexes a folder that has changed, and gives its earlier index and its new one.
    pub fn reindex(&self, folder: &Path) -> (Arc<ModuleIndex>, Arc<ModuleIndex>) {
        let before = lock(&self.index.modules).remove(folder.as_os_str());
        let before = before.unwrap_or_default();
        let after = self.module_index(folder);
        if before.local_calls != after.local_calls {
            lock(&self.index.callers).forget_calls();
        }
        if before != after {
            lock(&self.index.reachable).clear();
        }
        (before, after)
    }

    /// For when modules have come or gone, so that any call may lead elsewhere.
    pub fn forget_all(&self) {
        *lock(&self.index.callers) = Callers::default();
        lock(&self.index.modules).clear();
        lock(&self.index.reachable).clear();
    }

    /// Whether a module, or a local one that it calls, may handle a script or a cloud-config.
    pub fn reaches_text_signs(&self, folder: &Path) -> bool {
        let modules = self.reachable(folder);
        modules.iter().any(|module| module.has_text_signs)
    }

    pub fn reachable(&self, folder: &Path) -> Reachable {
        if let Some(known) = lock(&self.index.reachable).get(folder.as_os_str()) {
            return known.clone();
        }
        let mut seen = HashSet::from_iter([OsString::from(folder)]);
        let mut pending = vec![self.module_index(folder)];
        let mut found = Vec::new();
        while let Some(module) = pending.pop() {
            for called in &module.local_calls {
                if seen.insert(called.into()) {
                    pending.push(self.module_index(called));
                }
            }
            found.push(module);
        }
        let found = Reachable::from(found);
        lock(&self.index.reachable).insert(folder.into(), found.clone());
        found
    }

    /// The folders of the modules that are [`Self::reachable`].
    pub fn reachable_folders(&self, folder: &Path) -> Vec<PathBuf> {
        let modules = self.reachable(folder);
        modules.iter().map(|module| module.folder.clone()).collect()
    }
}
