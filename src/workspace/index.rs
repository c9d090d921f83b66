//! Which folders hold which types of block and which call which, found without parsing.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::callers::Callers;
use super::kept::KeptTrees;
use super::{Lookup, ModuleSource, Parsing, Workspace, module, names, text_signs, workspaces};
use crate::source::{FileNumbering, Folder, Problem};
use crate::syntax::prescan::{Declaration, Section};
use crate::syntax::{Body, Expr};

#[derive(Debug, Default, PartialEq)]
pub struct ModuleIndex {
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

/// It depends on no configuration and outlives a workspace, so that the language server indexes
/// a folder, and parses a file, again only when it changes.
#[derive(Default)]
pub struct Index {
    modules: Mutex<HashMap<PathBuf, Arc<ModuleIndex>>>,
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
    fn get(&self, folder: &Path) -> Option<Arc<ModuleIndex>> {
        lock(&self.modules).get(folder).cloned()
    }
}

impl Workspace {
    pub fn module_index(&self, folder: &Path) -> Arc<ModuleIndex> {
        if let Some(known) = self.index.get(folder) {
            return known;
        }
        match self.sources.list(folder, names::is_configuration) {
            Ok(listed) => self.index_folder(&listed, &mut Vec::new()),
            Err(_) => Arc::new(ModuleIndex {
                is_unclear: true,
                ..ModuleIndex::default()
            }),
        }
    }

    /// Indexes a folder that has been listed already. `buffer` is scratch space.
    pub fn index_folder(&self, folder: &Folder, buffer: &mut Vec<u8>) -> Arc<ModuleIndex> {
        if let Some(known) = self.index.get(&folder.path) {
            return known;
        }
        let found = Arc::new(self.prescan_folder(folder, buffer));
        lock(&self.index.modules).insert(folder.path.clone(), found.clone());
        found
    }

    fn prescan_folder(&self, folder: &Folder, buffer: &mut Vec<u8>) -> ModuleIndex {
        let mut found = ModuleIndex {
            is_unclear: self.parsing != Parsing::OnDemand,
            ..ModuleIndex::default()
        };
        let mut local_paths = BTreeSet::new();
        for file in names::in_effect(&folder.files) {
            if self.sources.read_into(&file.real, buffer).is_err() {
                found.is_unclear = true;
            }
            found.has_json |= names::is_json(&file.name);
            workspaces::note_mentions(buffer, &mut found.workspace_names);
            found.has_text_signs = found.has_text_signs || text_signs::appear_in(buffer);
            module::scan(file, buffer, |declaration| match declaration {
                Declaration::Block(Section::Resource | Section::Provider, name)
                    if !found.types.contains(name) =>
                {
                    found.types.insert(name.to_owned());
                }
                Declaration::Block(Section::Variable, name) => found.variables.push(hash_of(name)),
                Declaration::Block(..) => {}
                Declaration::Source(source) => {
                    match ModuleSource::parse(source) {
                        ModuleSource::Local(path) => local_paths.insert(path),
                        ModuleSource::Remote(address) => found.remote_addresses.insert(address),
                    };
                }
                Declaration::Unclear => found.is_unclear = true,
            });
        }
        found.variables.sort_unstable();
        for path in local_paths {
            if let Ok(called) = self.local_module(&folder.path, &path) {
                found.local_calls.insert(called);
            }
        }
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

    /// Drops what is known of a folder that has changed, and gives that back.
    pub fn forget(&self, folder: &Path) -> Option<Arc<ModuleIndex>> {
        lock(&self.index.callers).forget_calls();
        lock(&self.index.modules).remove(folder)
    }

    /// For when modules have come or gone, so that any call may lead elsewhere.
    pub fn forget_all(&self) {
        *lock(&self.index.callers) = Callers::default();
        lock(&self.index.modules).clear();
    }

    /// Whether a module, or a local one that it calls, may handle a script or a cloud-config.
    pub fn reaches_text_signs(&self, folder: &Path) -> bool {
        self.reachable(folder)
            .any(|(_, module)| module.has_text_signs)
    }

    /// A folder and the local modules that it calls, directly or not, each once.
    pub fn reachable(&self, folder: &Path) -> impl Iterator<Item = (PathBuf, Arc<ModuleIndex>)> {
        let mut seen = BTreeSet::from([folder.to_owned()]);
        let mut pending = vec![folder.to_owned()];
        std::iter::from_fn(move || {
            let folder = pending.pop()?;
            let module = self.module_index(&folder);
            for called in &module.local_calls {
                if seen.insert(called.clone()) {
                    pending.push(called.clone());
                }
            }
            Some((folder, module))
        })
    }
}
