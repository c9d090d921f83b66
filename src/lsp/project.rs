//! A repository in the editor. After an edit, only the units that it can affect are analysed again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::buffers::Buffers;
use super::fixes::ProvenEdit;
use super::positions::EditorFiles;
use super::results::EditorResults;
use super::units::UnitResults;
use super::watcher::{Watcher, is_git_setting};
use crate::cache::Cache;
use crate::config::{FileLookup, Overrides};
use crate::engine::{ChangedPaths, Discovery, ProposedFix, ScanRequest, Session, WorkUnit};
use crate::source::{Boundary, Overlays, Sources, disk};
use crate::workspace::{Cancellation, Environment, Index};

pub struct Project {
    pub folder: PathBuf,
    /// The paths that the scan is given: the folder, and the folder of each opened file's
    /// configuration, which is then checked even if one further up excludes it.
    paths: BTreeSet<PathBuf>,
    index: Arc<Index>,
    pub discovery: Discovery,
    /// What is wrong with configurations, and the files that they are made from. `None` until
    /// `paths` have been discovered.
    configuration: Option<EditorResults>,
    pub units: UnitResults,
    /// Editors ask for quick fixes at every move of the cursor, so proofs are kept until a change.
    pub proofs: Cache<ProposedFix, Option<ProvenEdit>>,
    pub watcher: Watcher,
}

/// What a session is opened with, besides its project.
pub struct EditorState<'a> {
    overrides: &'a Overrides,
    pub buffers: &'a Buffers,
    pub cancellation: Cancellation,
}

impl<'a> EditorState<'a> {
    pub fn new(overrides: &'a Overrides, buffers: &'a Buffers, cancellation: Cancellation) -> Self {
        Self {
            overrides,
            buffers,
            cancellation,
        }
    }

    pub fn files(&self, session: &'a Session) -> EditorFiles<'a> {
        EditorFiles {
            sources: session.sources(),
            buffers: self.buffers,
        }
    }
}

impl Project {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            paths: BTreeSet::from([folder.clone()]),
            folder,
            index: Arc::default(),
            discovery: Discovery::default(),
            configuration: None,
            units: UnitResults::default(),
            proofs: Cache::default(),
            watcher: Watcher::default(),
        }
    }

    /// Takes over a project that lies inside this one, so that nothing is analysed twice.
    pub fn take_over(&mut self, inner: Self) {
        self.paths.extend(inner.paths);
        self.configuration = None;
    }

    /// Makes sure that an opened file is checked, as it would be if the command named it.
    pub fn include(&mut self, file: &Path) {
        let scanned = std::slice::from_ref(&self.folder);
        let boundary = Boundary::around(scanned, &self.folder, &[]);
        let sources = Sources::new(self.folder.clone(), boundary, Overlays::new());
        let lookup = FileLookup::new(scanned, &self.folder);
        let nearest = lookup
            .files(&sources, file.parent().unwrap_or(file))
            .first();
        let Some(folder) = nearest.and_then(|configuration| configuration.parent()) else {
            return;
        };
        if folder.starts_with(&self.folder) && self.paths.insert(folder.to_owned()) {
            self.configuration = None;
        }
    }

    /// Those that still hold.
    pub fn results(&self) -> impl Iterator<Item = &EditorResults> {
        let of_units = self.units.fresh().map(|(_, results)| results);
        self.configuration.iter().chain(of_units)
    }

    /// Marks the units that must be analysed again, and says whether any change concerns it.
    pub fn note_changes(&mut self, changed: &ChangedPaths, state: &EditorState) -> bool {
        let covered = |paths: &BTreeSet<PathBuf>| {
            let own = paths.iter().filter(|path| self.watcher.covers(path));
            own.cloned().collect()
        };
        let changed = ChangedPaths {
            all: covered(&changed.all),
            entries: covered(&changed.entries),
        };
        if changed.all.is_empty() && self.configuration.is_some() {
            return false;
        }
        self.proofs = Cache::default();
        self.paths
            .retain(|path| *path == self.folder || disk::is_folder(path));
        let Some(session) = self.open(state, None) else {
            self.forget_results();
            return true;
        };

        // A folder can hold anything, and what git ignores can decide any finding.
        let has_new_tree = changed.all.iter().any(|path| is_git_setting(path))
            || changed
                .entries
                .iter()
                .any(|it| self.watcher.may_be_folder(it));
        if has_new_tree {
            session.workspace.forget_all();
        }
        let changes = session.note_changes(&changed, &self.discovery);
        let has_same_settings = self
            .configuration
            .as_ref()
            .is_some_and(|known| known.touched.is_disjoint(&changed.all));
        let affects_all = has_new_tree || !has_same_settings;
        if affects_all || changes.may_alter_layout {
            self.rediscover(&session, state);
        }
        self.units.mark_stale(|unit, results| {
            affects_all || session.is_affected(unit, &results.touched, &changes)
        });
        true
    }

    /// Leaves the rest stale as soon as it `should_pause`, and drops what a cancellation cut short.
    pub fn analyse(
        &mut self,
        units: Vec<WorkUnit>,
        state: &EditorState,
        should_pause: &(dyn Fn() -> bool + Sync),
    ) {
        if units.is_empty() {
            return;
        }
        let Some(session) = self.open(state, None) else {
            return self.forget_results();
        };
        let is_cancelled = || state.cancellation.is_requested();
        let analyse = |unit: WorkUnit| {
            if is_cancelled() || should_pause() {
                return None;
            }
            let analysis = session.analyse(&unit, &self.discovery);
            let results = EditorResults::new(state.files(&session), analysis);
            (!is_cancelled()).then_some((unit, results))
        };
        let analysed: Vec<_> = units.into_par_iter().filter_map(analyse).collect();
        let mut paths = BTreeSet::new();
        for (unit, results) in analysed {
            paths.extend(results.touched.iter().cloned());
            // A module with nothing to check yet may lie where discovery does not look.
            if let Some(root) = unit.root() {
                paths.extend(session.workspace.reachable_folders(root));
            }
            self.units.insert(unit, results);
        }
        for path in paths {
            self.watcher.watch(&path);
            for file in session.workspace.loaded_files(&path) {
                self.watcher.watch(&file);
            }
        }
    }

    /// `None` if the project's folder is gone.
    pub fn open(&self, state: &EditorState, probed: Option<&Path>) -> Option<Session> {
        let request = ScanRequest {
            paths: self.paths.iter().cloned().collect(),
            overlays: state.buffers.overlays().clone(),
            overrides: state.overrides.clone(),
            wants_detail: true,
            cancellation: state.cancellation.clone(),
            probed: probed.map(Path::to_owned),
            ..ScanRequest::in_folder(&self.folder)
        };
        Session::open(request, self.index.clone()).ok()
    }

    /// Until the project's folder comes back.
    fn forget_results(&mut self) {
        self.units = UnitResults::default();
        self.configuration = Some(EditorResults::default());
        self.paths.retain(|path| *path == self.folder);
        self.watcher.watch(&self.folder);
    }

    /// Every unit is stale if the root modules or the configuration files are no longer the same.
    fn rediscover(&mut self, session: &Session, state: &EditorState) {
        let (discovery, analysis) = session.rediscover(&self.discovery);
        let has_same_files = self
            .configuration
            .as_ref()
            .is_some_and(|earlier| earlier.touched == analysis.touched);
        if !has_same_files || !discovery.has_same_roots(&self.discovery) {
            self.units.mark_stale(|_, _| true);
        }
        let units = discovery.units();
        for path in discovery.visited.iter().chain(&analysis.touched) {
            self.watcher.watch(path);
        }
        let environments = units.iter().filter_map(WorkUnit::environment);
        for file in environments.flat_map(Environment::files) {
            self.watcher.watch(file);
        }
        self.units.replace_units(units);
        self.discovery = discovery;
        self.configuration = Some(EditorResults::new(state.files(session), analysis));
    }
}
