//! Finds the work units that read a file, anywhere in its repository.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::observation::Observation;
use super::{EditSet, KnownReads};
use crate::cache::Cache;
use crate::config::RuleFlags;
use crate::engine::{Discovery, ScanRequest, Session, WorkUnit};
use crate::source::{Overlays, Sources, repository_root};
use crate::workspace::{Environment, is_configuration, is_values_file};

/// The whole repository, with its files as they are.
pub struct ProofScope {
    session: Session,
    pub discovery: Discovery,
    /// The real paths of the files of each module's folder.
    module_files: Cache<PathBuf, Vec<PathBuf>>,
}

/// A work unit that reads a file which is to be edited.
pub struct ReadingUnit {
    pub unit: WorkUnit,
    /// Which of those files it reads.
    pub files: BTreeSet<PathBuf>,
    pub before: Observation,
    /// It has holes where the arguments of its callers, or the values of other variable files, may go.
    pub lacks_arguments: bool,
}

impl ProofScope {
    /// Neither paths, `exclude` nor the flags that pick rules or environments narrow it, since they say what is to
    /// be reported and not what may be harmed.
    pub fn around(scan: &Session) -> Option<Self> {
        let mut request = ScanRequest {
            paths: scan.selection.searched.clone(),
            includes_excluded: true,
            covers_everything: true,
            wants_detail: false,
            ..scan.request.clone()
        };
        for folder in &scan.selection.searched {
            let around = repository_of(folder, &request.working_directory);
            request.paths.push(around.to_owned());
        }
        let RuleFlags { only, enabled, .. } = &scan.request.overrides.rules;
        request.overrides.rules = RuleFlags {
            enabled: [only.as_slice(), enabled].concat(),
            ..RuleFlags::default()
        };
        for (path, buffer) in &scan.request.overlays {
            for name in scan.sources().hard_links(path) {
                let slot = request.overlays.entry(name.clone());
                slot.or_insert_with(|| buffer.clone());
            }
        }
        let session = Session::open(request, scan.index.clone()).ok()?;
        Some(Self {
            discovery: session.discover().0,
            session,
            module_files: Cache::default(),
        })
    }

    pub fn sources(&self) -> &Sources {
        self.session.sources()
    }

    /// The same repository, as if the edits had been saved.
    pub fn edited(&self, edits: &EditSet) -> Option<Session> {
        let mut overlays = Overlays::new();
        for path in edits.files() {
            let original = self.sources().read_named(path).ok()?.text();
            let copy = |range| original.get(range).map(str::to_owned).unwrap_or_default();
            let text = edits.apply(path, original.len(), copy);
            for name in self.sources().hard_links(path) {
                overlays.insert(name.clone(), text.as_bytes().into());
            }
        }
        self.session.reopen(overlays).ok()
    }

    pub fn readers_of(&self, files: &BTreeSet<PathBuf>, known: KnownReads) -> Vec<ReadingUnit> {
        let names = files
            .iter()
            .flat_map(|file| self.sources().hard_links(file));
        let names: BTreeSet<&Path> = names.map(PathBuf::as_path).collect();
        // The index tells who reads a module's file. Only evaluation tells who reads a template.
        let needs_evaluation = names
            .iter()
            .any(|path| !path.file_name().is_some_and(is_configuration));
        let as_reader = |unit: WorkUnit| {
            let mut files = BTreeSet::new();
            for path in self.paths_read(&unit, known, needs_evaluation) {
                for file in self.files_of_module(&path).iter().chain([&path]) {
                    if names.contains(file.as_path()) {
                        files.insert(self.sources().first_name(file).to_owned());
                    }
                }
            }
            if files.is_empty() {
                return None;
            }
            let before = Observation::of(&self.session, &unit, &self.discovery, self.sources());
            let has_holes = before.values.values().flatten().any(|it| !it.is_known);
            let discovered = unit.environment().and_then(Environment::discovered);
            let has_layers = discovered.is_some_and(|it| !it.layered_variables.is_empty());
            let is_called = |root| self.session.workspace.is_called(root);
            Some(ReadingUnit {
                lacks_arguments: has_holes && (has_layers || unit.root().is_some_and(is_called)),
                before,
                unit,
                files,
            })
        };
        let units = self.discovery.units().into_par_iter();
        units.filter_map(as_reader).collect()
    }

    /// The files and module folders that a unit depends on.
    fn paths_read(
        &self,
        unit: &WorkUnit,
        known: KnownReads,
        needs_evaluation: bool,
    ) -> BTreeSet<PathBuf> {
        let Session {
            workspace,
            configurations,
            ..
        } = &self.session;
        let evaluate = || self.session.analyse(unit, &self.discovery).touched;
        // What a unit without a root reads depends on the paths that were scanned.
        let Some(root) = unit.root() else {
            return evaluate();
        };
        let mut paths = match known(unit) {
            Some(touched) => touched.clone(),
            None if needs_evaluation => evaluate(),
            None => BTreeSet::new(),
        };
        paths.extend(workspace.reachable_folders(root));
        paths.extend(
            unit.environment()
                .into_iter()
                .flat_map(Environment::files)
                .cloned(),
        );
        paths.extend(configurations.of(workspace, root).depends_on.clone());
        paths
    }

    /// Empty if the path is no folder.
    fn files_of_module(&self, folder: &Path) -> &[PathBuf] {
        let is_wanted = |name: &OsStr| is_configuration(name) || is_values_file(name);
        let list = || match self.sources().list(folder, is_wanted) {
            Ok(listed) => listed.files.into_iter().map(|file| file.real).collect(),
            Err(_) => Vec::new(),
        };
        self.module_files.get_or_init(folder, list).as_slice()
    }
}

/// Without a repository, the working directory stands for one, unless that is the whole disk.
fn repository_of<'a>(folder: &'a Path, working_directory: &'a Path) -> &'a Path {
    if let Some(repository) = repository_root(folder) {
        return repository;
    }
    if folder.starts_with(working_directory) && working_directory.parent().is_some() {
        return working_directory;
    }
    folder
}
