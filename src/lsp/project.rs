//! A repository in the editor, or the part of one that has its own configuration.
//! After an edit, only the root modules that it can affect are analysed again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use super::marks::Results;
use crate::cli::{Invocation, config};
use crate::engine::{self, Analysis, Discovery, Request, Session, Settings};
use crate::source::{Boundary, Overlays, Sources};
use crate::workspace::{Index, is_configuration, is_values_file};

/// Enough to tell that a file or folder has changed; `None` if it does not exist.
type Stamp = Option<(Option<SystemTime>, u64)>;

pub struct Project {
    pub folder: PathBuf,
    /// What is analysed: the folder, or one inside it with a configuration file.
    pub scope: PathBuf,
    /// `None` before the first analysis, and while the configuration is wrong.
    state: Option<State>,
    configuration_errors: Results,
    /// The files that the settings were read from.
    settings_files: BTreeSet<PathBuf>,
    stamps: BTreeMap<PathBuf, Stamp>,
}

struct State {
    settings: Settings,
    index: Arc<Index>,
    discovery: Discovery,
    by_root: BTreeMap<PathBuf, Results>,
    crossplane: Results,
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|found| (found.modified().ok(), found.len()))
}

impl Project {
    pub fn new(folder: PathBuf, scope: PathBuf) -> Self {
        Self {
            folder,
            scope,
            state: None,
            configuration_errors: Results::default(),
            settings_files: BTreeSet::new(),
            stamps: BTreeMap::new(),
        }
    }

    /// The results, without those of root modules that another project has a nearer configuration for.
    pub fn results<'a>(&'a self, all: &'a [Self]) -> impl Iterator<Item = &'a Results> {
        let inner = all.iter().filter(|other| other.scope != self.scope && other.scope.starts_with(&self.scope));
        let is_own = move |root: &Path| !inner.clone().any(|other| root.starts_with(&other.scope));
        let by_root = self.state.iter().flat_map(|state| &state.by_root);
        by_root
            .filter_map(move |(root, results)| is_own(root).then_some(results))
            .chain(self.state.iter().map(|state| &state.crossplane))
            .chain([&self.configuration_errors])
    }

    pub fn changed_on_disk(&mut self) -> Vec<PathBuf> {
        let is_changed = |(path, known): (&PathBuf, &mut Stamp)| {
            (std::mem::replace(known, stamp(path)) != *known).then(|| path.clone())
        };
        self.stamps.iter_mut().filter_map(is_changed).collect()
    }

    pub fn update(&mut self, invocation: &Invocation, buffers: &Overlays, changed: &BTreeSet<PathBuf>) {
        let is_fresh = self.state.is_none() || !changed.is_disjoint(&self.settings_files);
        if is_fresh {
            self.configure(invocation, buffers);
        }
        let Some(State { settings, index, discovery, by_root, crossplane }) = &mut self.state else { return };
        let request = Request {
            working_directory: self.folder.clone(),
            started_in: self.folder.clone(),
            paths: vec![self.scope.clone()],
            overlays: buffers.clone(),
        };
        let Ok(session) = Session::open(settings, request, index.clone()) else { return };

        // A folder is reported when a file in it comes or goes.
        let is_module_file = |path: &Path| {
            path.file_name()
                .is_some_and(|name| is_configuration(name) || is_values_file(name) || name == ".terraform.lock.hcl")
        };
        let is_manifest = |path: &&PathBuf| engine::is_manifest(path.as_os_str());
        let is_folder = |path: &&PathBuf| path.is_dir() || by_root.contains_key(*path);
        let folders: BTreeSet<&Path> = changed
            .iter()
            .filter(|path| is_module_file(path))
            .filter_map(|path| path.parent())
            .chain(changed.iter().filter(is_folder).map(PathBuf::as_path))
            .collect();
        folders.iter().for_each(|folder| index.forget(folder));
        let has_new_file =
            changed.iter().any(|path| is_folder(&path) || is_manifest(&path) && !self.stamps.contains_key(path))
                || folders.iter().any(|folder| !by_root.contains_key(*folder));
        if is_fresh || has_new_file {
            *discovery = session.discover();
            by_root.retain(|root, _| discovery.modules.binary_search(root).is_ok());
        }

        let is_stale = |results: &Results| changed.iter().any(|path| results.touched.contains(path));
        let is_affected = |root: &&PathBuf| {
            by_root.get(*root).is_none_or(is_stale)
                || !folders.is_empty()
                    && session.workspace.reachable(root).any(|(folder, _)| folders.contains(&*folder))
        };
        let affected: Vec<&PathBuf> = discovery.modules.iter().filter(is_affected).collect();
        let analysed: Vec<_> = affected
            .par_iter()
            .map(|root| (PathBuf::clone(root), Results::new(session.sources(), session.analyse(root))))
            .collect();
        let has_kubernetes = |folder: &&Path| {
            crossplane.touched.contains(*folder)
                || session.workspace.summary(folder).types.iter().any(|kind| kind.starts_with("kubernetes_"))
        };
        if is_fresh
            || has_new_file
            || is_stale(crossplane)
            || changed.iter().any(|path| is_manifest(&path))
            || folders.iter().any(has_kubernetes)
        {
            *crossplane = Results::new(session.sources(), session.analyse_crossplane(discovery));
        }

        let read = analysed.iter().flat_map(|(_, results)| &results.touched).chain(&crossplane.touched).cloned();
        let read = read.flat_map(|path| session.workspace.loaded_files(&path).into_iter().chain([path]));
        // New modules appear in the folders above the known ones.
        let above = analysed
            .iter()
            .flat_map(|(root, _)| root.ancestors().take_while(|above| above.starts_with(&self.folder)))
            .map(Path::to_owned);
        for path in read.chain(above).chain(changed.iter().cloned()) {
            self.stamps.entry(path).or_insert_with_key(|path| stamp(path));
        }
        by_root.extend(analysed);
    }

    fn configure(&mut self, invocation: &Invocation, buffers: &Overlays) {
        let sources = Sources::new(self.folder.clone(), Boundary::default(), buffers.clone());
        let settings = invocation.settings(&self.scope, &sources);
        self.settings_files = sources.paths().chain([self.scope.join(config::FILE_NAME)]).collect();
        self.stamps = self.settings_files.iter().map(|path| (path.clone(), stamp(path))).collect();
        self.configuration_errors = Results::new(
            &sources,
            Analysis { problems: settings.as_ref().err().cloned().into_iter().collect(), ..Analysis::default() },
        );
        self.state = settings.ok().map(|settings| State {
            index: settings.new_index(),
            settings,
            discovery: Discovery::default(),
            by_root: BTreeMap::new(),
            crossplane: Results::default(),
        });
    }
}
