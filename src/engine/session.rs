//! One run over a fixed state of the files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::fingerprints::Fingerprints;
use super::selection::Selection;
use super::{Analysis, Checker, Discovery, WorkUnit};
use crate::cache::Cache;
use crate::catalog::Catalog;
use crate::check::ignores::Ignores;
use crate::config::{Configurations, FileLookup, Overrides, Settings};
use crate::eval::Trace;
use crate::source::{Boundary, Overlays, Problem, Sources, Span};
use crate::workspace::{
    Assignment, Cancellation, Environment, Index, Parsing, RootInputs, Workspace,
};

/// What to look at, and how.
#[derive(Clone, Default)]
pub struct ScanRequest {
    /// Relative paths start here.
    pub working_directory: PathBuf,
    /// File names are shown relative to this.
    pub started_in: PathBuf,
    pub paths: Vec<PathBuf>,
    pub overlays: Overlays,
    /// What each configuration file starts from.
    pub defaults: Settings,
    pub overrides: Overrides,
    /// Also work out what only `inspect` and the editor show.
    pub wants_detail: bool,
    /// Take no notice of `exclude`.
    pub includes_excluded: bool,
    /// Analyse every environment, whichever the flags pick or describe.
    pub covers_everything: bool,
    pub parsing: Parsing,
    pub cancellation: Cancellation,
    /// The file that an editor asks about.
    pub probed: Option<PathBuf>,
}

impl ScanRequest {
    /// A scan of one real folder, with no flags.
    pub fn in_folder(folder: &Path) -> Self {
        Self {
            working_directory: folder.to_owned(),
            started_in: folder.to_owned(),
            ..Self::default()
        }
    }
}

pub struct Session {
    pub workspace: Workspace,
    pub fingerprints: Fingerprints,
    pub progress: Progress,
    pub(super) request: ScanRequest,
    pub(super) index: Arc<Index>,
    pub(super) selection: Selection,
    pub(super) configurations: Configurations,
    pub(super) ignores: Ignores,
    /// By root module and environment.
    pub(super) inputs: Cache<(PathBuf, Arc<Environment>), RootInputs>,
}

/// Root modules done, out of those found.
#[derive(Default)]
pub struct Progress {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
}

impl Session {
    pub fn open(request: ScanRequest, index: Arc<Index>) -> Result<Self, Problem> {
        let here = &request.working_directory;
        let selection = Selection::new(&request)?;
        let boundary =
            Boundary::around(&selection.searched, here, &request.overrides.allowed_paths);
        let sources = Sources::new(
            request.started_in.clone(),
            boundary,
            request.overlays.clone(),
        )
        .with_numbering(index.numbering.clone())
        .with_data_folder(request.overrides.process.data_folder.as_deref());
        let configurations = Configurations::new(
            request.defaults.clone(),
            request.overrides.clone(),
            FileLookup::new(&selection.searched, here),
            &sources,
            selection.named_folders(),
        );
        let mut workspace = Workspace::new(sources, index.clone(), request.parsing);
        workspace.cancellation = request.cancellation.clone();
        Ok(Self {
            workspace,
            index,
            fingerprints: Fingerprints::new(&selection.searched, here),
            progress: Progress::default(),
            request,
            selection,
            configurations,
            ignores: Ignores::default(),
            inputs: Cache::default(),
        })
    }

    /// The same request, as if these files had been saved. The index is kept, so they must hold the
    /// same types of block and the same module calls as before.
    pub(super) fn reopen(&self, overlays: Overlays) -> Result<Self, Problem> {
        let mut request = self.request.clone();
        request.overlays.extend(overlays);
        Self::open(request, self.index.clone())
    }

    pub fn sources(&self) -> &Sources {
        &self.workspace.sources
    }

    /// Discovers and analyses everything that was asked for.
    pub fn scan(&self) -> Analysis {
        // The first levels of the walk leave a thread idle, which has time to read the catalogue.
        let ((discovery, mut all), _) = rayon::join(|| self.discover(), Catalog::built_in);
        self.progress
            .total
            .store(discovery.root_units.len(), Ordering::Relaxed);
        if discovery.roots.iter().any(|root| self.may_hold_sinks(root)) {
            self.workspace.index_repository();
        }
        let analyse = |unit: &WorkUnit| {
            let analysis = self.analyse(unit, &discovery);
            if unit.root().is_some() {
                self.progress.done.fetch_add(1, Ordering::Relaxed);
            }
            analysis
        };
        let units = discovery.units();
        let analyses: Vec<Analysis> = units.par_iter().with_max_len(1).map(analyse).collect();
        for (unit, mut analysis) in units.into_iter().zip(analyses) {
            let touched = std::mem::take(&mut analysis.touched);
            all.touched_by_unit.insert(unit, touched);
            all.append(analysis);
        }
        all.problems.extend(self.undeclared_variables(&discovery));
        all.sort_and_dedup(self.sources());
        all
    }

    fn may_hold_sinks(&self, root: &Path) -> bool {
        self.checker(root)
            .is_ok_and(|checker| checker.may_hold_sinks(root))
    }

    /// A `--var` that no module declares is a mistake that would otherwise go unseen.
    fn undeclared_variables(&self, discovery: &Discovery) -> Vec<Problem> {
        let mut problems = Vec::new();
        for assignment in &self.request.overrides.assignments {
            let Assignment::Value { name, .. } = assignment else {
                continue;
            };
            let declares = |root: &Path| self.workspace.module(root).may_have_variable(name);
            let of_units = discovery.root_units.iter().filter_map(WorkUnit::root);
            let searched = discovery.roots.iter().map(PathBuf::as_path);
            if !searched.chain(of_units).any(declares) {
                problems.push(Problem::new(format!(
                    "--var sets {name}, which no scanned module declares"
                )));
            }
        }
        problems
    }

    /// What checks the root module or manifests in a folder, unless their configuration is broken.
    pub(super) fn checker(&self, folder: &Path) -> Result<Checker<'_>, &Problem> {
        let settings = self
            .configurations
            .of(&self.workspace, folder)
            .settings
            .as_ref()?;
        Ok(Checker::new(self, settings))
    }

    /// What is wrong with the configuration of a folder, if anything.
    pub fn configuration_error(&self, folder: &Path) -> Option<&Problem> {
        self.checker(folder).err()
    }

    /// Whether no path that was named has a configuration that can be used.
    pub fn lacks_configuration(&self) -> bool {
        self.selection
            .named_folders()
            .all(|folder| self.configuration_error(folder).is_some())
    }

    /// Whether a value in the root module or manifests of `folder` was asked about.
    pub(super) fn is_wanted(&self, folder: &Path, trace: &Trace) -> bool {
        let files = trace
            .files
            .iter()
            .map(|file| self.sources().file(file).path.as_path());
        self.selection.wants_all_of(folder)
            || files
                .chain(trace.paths.iter().map(Path::new))
                .any(|path| self.selection.has_file(path))
    }

    pub(super) fn is_excluded(&self, span: Span) -> bool {
        self.excludes_file(&self.sources().file(span.file).path)
    }

    pub(super) fn excludes_file(&self, path: &Path) -> bool {
        !self.request.includes_excluded && self.configurations.exclude_file(&self.workspace, path)
    }

    pub(super) fn excludes_folder(&self, path: &Path) -> bool {
        !self.request.includes_excluded && self.configurations.exclude_folder(&self.workspace, path)
    }
}
