//! A repository in the editor. After an edit, only the units that it can affect are analysed again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::TextEdit;
use rayon::prelude::*;

use super::buffers::Buffers;
use super::positions::EditorFiles;
use super::results::EditorResults;
use super::watcher::Watcher;
use crate::cache::Cache;
use crate::config::{FileLookup, Overrides};
use crate::engine::{Changes, Discovery, ProposedFix, ScanRequest, Session, WorkUnit};
use crate::source::{Boundary, Overlays, Sources, Span, disk};
use crate::workspace::{Environment, Index};

pub struct Project {
    pub folder: PathBuf,
    /// The paths that the scan is given: the folder, and the folder of each opened file's
    /// configuration, which is then checked even if one further up excludes it.
    paths: BTreeSet<PathBuf>,
    index: Arc<Index>,
    discovery: Discovery,
    /// What is wrong with configurations, and the files that they are made from. `None` until
    /// `paths` have been discovered.
    configuration: Option<EditorResults>,
    by_unit: BTreeMap<WorkUnit, EditorResults>,
    /// Editors ask for quick fixes at every move of the cursor, so proofs are kept until a change.
    proofs: Cache<ProposedFix, Option<ProvenEdit>>,
    pub watcher: Watcher,
}

/// A proven fix in the editor's terms.
pub struct ProvenEdit {
    pub by_file: BTreeMap<PathBuf, Vec<TextEdit>>,
    pub changes_applied_value: bool,
}

impl Project {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            paths: BTreeSet::from([folder.clone()]),
            folder,
            index: Arc::default(),
            discovery: Discovery::default(),
            configuration: None,
            by_unit: BTreeMap::new(),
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

    pub fn results(&self) -> impl Iterator<Item = &EditorResults> {
        self.configuration.iter().chain(self.by_unit.values())
    }

    pub fn update(
        &mut self,
        overrides: &Overrides,
        buffers: &Buffers,
        changed: &BTreeSet<PathBuf>,
    ) {
        self.proofs = Cache::default();
        self.paths
            .retain(|path| *path == self.folder || disk::is_folder(path));
        let Some(session) = self.open(overrides, buffers) else {
            return;
        };
        let changes = session.note_changes(changed, &self.discovery);
        let has_new_settings = match &self.configuration {
            Some(configuration) => !configuration.touched.is_disjoint(changed),
            None => true,
        };
        if has_new_settings {
            self.by_unit.clear();
        }
        if has_new_settings || changes.may_alter_layout {
            self.rediscover(&session, buffers);
        }
        self.analyse_stale_units(&session, buffers, &changes);
        self.watcher.watch(changed.iter().cloned());
    }

    /// What to apply for a fix by itself, if that can be proven.
    pub fn prove(
        &self,
        proposal: &ProposedFix,
        overrides: &Overrides,
        buffers: &Buffers,
    ) -> Option<&ProvenEdit> {
        let prove = || {
            let session = self.open(overrides, buffers)?;
            let known = |unit: &WorkUnit| Some(&self.by_unit.get(unit)?.touched);
            let fix = session.prove_fix(proposal, &known)?;
            let sources = session.sources();
            let files = EditorFiles { sources, buffers };
            let mut by_file: BTreeMap<PathBuf, Vec<TextEdit>> = BTreeMap::new();
            for edit in fix.edits {
                // Of a file's hard links, the one that has the finding is edited.
                let names = sources.hard_links(&edit.path);
                let own = proposal.edits.iter().find(|own| names.contains(&own.path));
                let path = own.map_or(&edit.path, |own| &own.path);
                let span = Span::new(sources.read_named(path).ok()?.id, edit.start..edit.end);
                let edits = by_file.entry(path.clone()).or_default();
                edits.push(TextEdit::new(files.range(span), edit.text));
            }
            Some(ProvenEdit {
                by_file,
                changes_applied_value: fix.changes_applied_value,
            })
        };
        self.proofs.get_or_init(proposal, prove).as_ref()
    }

    /// `None` if the project's folder is gone.
    fn open(&self, overrides: &Overrides, buffers: &Buffers) -> Option<Session> {
        let request = ScanRequest {
            paths: self.paths.iter().cloned().collect(),
            overlays: buffers.overlays().clone(),
            overrides: overrides.clone(),
            wants_detail: true,
            ..ScanRequest::in_folder(&self.folder)
        };
        Session::open(request, self.index.clone()).ok()
    }

    /// Drops every result if the root modules or the configuration files are no longer the same.
    fn rediscover(&mut self, session: &Session, buffers: &Buffers) {
        let (discovery, analysis) = session.rediscover(&self.discovery);
        let has_same_files = self
            .configuration
            .as_ref()
            .is_some_and(|earlier| earlier.touched == analysis.touched);
        if !has_same_files || !discovery.has_same_roots(&self.discovery) {
            self.by_unit.clear();
        }
        let units = discovery.units();
        self.by_unit
            .retain(|unit, _| units.binary_search(unit).is_ok());
        self.watcher.watch(analysis.touched.iter().cloned());
        // New modules and configuration files appear in or above the folders of known modules.
        self.watcher.watch(self.paths.iter().cloned());
        let environments = units.iter().filter_map(WorkUnit::environment);
        let beside_files = environments
            .flat_map(Environment::files)
            .filter_map(|file| file.parent());
        for root in units.iter().filter_map(WorkUnit::root).chain(beside_files) {
            let folders = root
                .ancestors()
                .take_while(|above| above.starts_with(&self.folder));
            self.watcher.watch(folders.map(Path::to_owned));
        }
        self.discovery = discovery;
        let sources = session.sources();
        self.configuration = Some(EditorResults::new(
            EditorFiles { sources, buffers },
            analysis,
        ));
    }

    fn analyse_stale_units(&mut self, session: &Session, buffers: &Buffers, changes: &Changes) {
        let mut units = self.discovery.units();
        units.retain(|unit| match self.by_unit.get(unit) {
            Some(results) => session.is_affected(unit, &results.touched, changes),
            None => true,
        });
        let sources = session.sources();
        let files = EditorFiles { sources, buffers };
        let analyse =
            |unit: &WorkUnit| EditorResults::new(files, session.analyse(unit, &self.discovery));
        let analysed: Vec<EditorResults> = units.par_iter().map(analyse).collect();
        for (unit, results) in units.into_iter().zip(analysed) {
            for path in &results.touched {
                self.watcher.watch(session.workspace.loaded_files(path));
            }
            self.watcher.watch(results.touched.iter().cloned());
            self.by_unit.insert(unit, results);
        }
    }
}
