//! Finds sinks, runs the rules on them in parallel, and settles what is reported.

mod attributes;
mod check;
mod companions;
mod consumers;
mod coverage;
mod crossplane;
mod manifests;
mod query;
mod settings;
mod sites;
mod tree;
mod triage;

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub use coverage::{Coverage, Payload, PayloadKind};
pub use query::Target;
pub use settings::{Exclusions, Settings};

use crate::eval::{Evaluator, Trace};
use crate::finding::Finding;
use crate::source::{Boundary, Folder, Overlays, Problem, Sources, Span, real_path, relative_name, repository_root};
use crate::workspace::{self, Index, Workspace};

/// What to look at.
#[derive(Clone, Default)]
pub struct Request {
    /// Relative paths start here.
    pub working_directory: PathBuf,
    /// File names are shown relative to this.
    pub started_in: PathBuf,
    pub paths: Vec<PathBuf>,
    pub overlays: Overlays,
}

/// One run over a fixed state of the files.
pub struct Session<'s> {
    pub workspace: Workspace,
    pub settings: &'s Settings,
    /// Every payload of the root modules under these is wanted.
    folders: Vec<PathBuf>,
    /// Of other roots, only the payloads that read one of these.
    files: Vec<PathBuf>,
    /// The folders that are searched for root modules.
    searched: Vec<PathBuf>,
    /// Fingerprints name files relative to this.
    base: PathBuf,
    sink_types: BTreeSet<String>,
    ignores: crate::check::ignores::Ignores,
    pub progress: Progress,
}

/// Root modules done, out of those found.
#[derive(Default)]
pub struct Progress {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
}

#[derive(Default)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    pub payloads: Vec<Payload>,
    /// What kept something from being checked. Any of these fails the run.
    pub problems: Vec<Problem>,
    /// What only cost precision.
    pub notes: Vec<Problem>,
    pub secret_spans: Vec<Span>,
    /// The module folders and files that were looked at.
    pub touched: BTreeSet<PathBuf>,
}

/// What a walk of the searched folders found.
#[derive(Default)]
pub struct Discovery {
    pub modules: Vec<PathBuf>,
    pub manifests: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

pub fn is_manifest(name: &OsStr) -> bool {
    [".yaml", ".yml"].iter().any(|ending| name.as_encoded_bytes().ends_with(ending.as_bytes()))
}

impl<'s> Session<'s> {
    pub fn open(settings: &'s Settings, request: Request, index: Arc<Index>) -> Result<Self, Problem> {
        let (mut folders, mut files) = (Vec::new(), Vec::new());
        for path in &request.paths {
            let real = real_path(&request.working_directory.join(path));
            match real.metadata() {
                Ok(found) if found.is_dir() => folders.push(real),
                Err(error) if !request.overlays.contains_key(&real) => {
                    return Err(Problem::new(format!("cannot scan {}: {error}", path.display())));
                }
                _ => files.push(real),
            }
        }
        if request.paths.is_empty() {
            folders.push(request.working_directory.clone());
        }
        let around = |file: &PathBuf| surroundings(file, Some(&request.working_directory));
        let searched: Vec<PathBuf> = folders.iter().cloned().chain(files.iter().map(around)).collect();
        let boundary = Boundary::around(&searched, &request.working_directory, &settings.allowed_paths);
        let base =
            searched.first().and_then(|first| repository_root(first)).unwrap_or(&request.working_directory).to_owned();
        let workspace = Workspace::new(
            Sources::new(request.started_in, boundary, request.overlays),
            index,
            settings.inputs.clone(),
        );
        Ok(Self {
            workspace,
            settings,
            folders,
            files,
            searched,
            base,
            sink_types: settings.catalog.sink_types(),
            ignores: Default::default(),
            progress: Progress::default(),
        })
    }

    pub fn sources(&self) -> &Sources {
        &self.workspace.sources
    }

    pub fn discover(&self) -> Discovery {
        let crate::source::Listing { folders, failures } =
            self.sources().walk(&self.searched, |name| workspace::is_configuration(name) || is_manifest(name));
        let has_configuration =
            |folder: &&Folder| folder.files.iter().any(|file| workspace::is_configuration(&file.name));
        let modules: Vec<&Folder> = folders
            .iter()
            .filter(has_configuration)
            .filter(|folder| !self.settings.excluded.covers(&folder.path))
            .collect();
        modules.par_iter().for_each_init(Vec::new, |buffer, folder| _ = self.workspace.summarise(folder, buffer));
        let manifests = folders.iter().flat_map(|folder| &folder.files).filter(|file| is_manifest(&file.name));
        Discovery {
            modules: modules.iter().map(|folder| folder.path.clone()).collect(),
            manifests: manifests.map(|file| file.real.clone()).collect(),
            problems: failures
                .iter()
                .map(|(path, error)| Problem::new(format!("{} {error}", self.sources().name(path))))
                .collect(),
        }
    }

    pub fn scan(&self) -> Analysis {
        let discovery = self.discover();
        self.progress.total.store(discovery.modules.len(), Ordering::Relaxed);
        let analyse = |root: &PathBuf| {
            let analysis = self.analyse(root);
            self.progress.done.fetch_add(1, Ordering::Relaxed);
            analysis
        };
        let (analyses, mut all) = rayon::join(
            || discovery.modules.par_iter().with_max_len(1).map(analyse).collect::<Vec<_>>(),
            || self.analyse_crossplane(&discovery),
        );
        for analysis in analyses {
            all.findings.extend(analysis.findings);
            all.payloads.extend(analysis.payloads);
            all.problems.extend(analysis.problems);
            all.notes.extend(analysis.notes);
            all.secret_spans.extend(analysis.secret_spans);
        }
        all.problems.extend(self.undeclared_variables(&discovery).chain(discovery.problems.iter().cloned()));
        self.sort_and_dedup(&mut all);
        all
    }

    /// Analyses one folder as a root module.
    pub fn analyse(&self, root: &Path) -> Analysis {
        let mut analysis = Analysis::default();
        if self.may_hold(root, &self.sink_types, true) {
            let mut evaluator = Evaluator::new(&self.workspace, self.workspace.module(root));
            let (sites, trace) = sites::collect(self, &mut evaluator);
            self.check_sites(root, &mut evaluator, &sites, &mut analysis);
            // Of a root that was not asked for, only what is wrong with the files that were.
            let is_wanted = |span: &Option<Span>| {
                self.wants_all_of(root)
                    || span.is_some_and(|span| self.files.contains(&self.sources().file(span.file).path))
            };
            let mut outside_sites = Analysis::default();
            outside_sites.merge(&trace, "a block");
            analysis.problems.extend(outside_sites.problems.into_iter().filter(|problem| is_wanted(&problem.span)));
            analysis.notes.extend(outside_sites.notes.into_iter().filter(|note| is_wanted(&note.span)));
            (analysis.secret_spans, analysis.touched) = (evaluator.secret_spans, evaluator.touched);
        }
        analysis
    }

    /// The name of a span's file from the repository's root, which is the same wherever the command is run.
    pub fn portable_name(&self, span: Span) -> String {
        relative_name(&self.sources().file(span.file).path, &self.base)
    }

    fn wants_all_of(&self, place: &Path) -> bool {
        self.folders.iter().any(|folder| place.starts_with(folder)) || self.files.is_empty()
    }

    fn reads_a_wanted_file(&self, trace: &Trace) -> bool {
        let read = trace.files.iter().map(|file| &self.sources().file(*file).path).chain(&trace.paths);
        read.into_iter().any(|path| self.files.contains(path))
    }

    /// Whether a module, or one that it calls, may hold a block of these types.
    fn may_hold(&self, folder: &Path, types: &BTreeSet<String>, counts_remote_calls: bool) -> bool {
        let mut has_downloads = None;
        self.workspace.reachable(folder).any(|(_, summary)| {
            let may_lead_to_sinks = |source: &String| {
                self.settings.catalog.has_module(&workspace::registry_address(source))
                    || *has_downloads.get_or_insert_with(|| folder.join(".terraform/modules").exists())
            };
            summary.is_unclear
                || !summary.types.is_disjoint(types)
                || counts_remote_calls && summary.remote_sources.iter().any(may_lead_to_sinks)
        })
    }

    /// A `--var` that no module declares is a mistake that would otherwise go unseen.
    fn undeclared_variables<'a>(&'a self, discovery: &'a Discovery) -> impl Iterator<Item = Problem> + 'a {
        let is_declared =
            |name: &str| discovery.modules.iter().any(|folder| self.workspace.module(folder).may_have_variable(name));
        let undeclared = self.settings.flag_variables.iter().filter(move |name| !is_declared(name));
        undeclared.map(|name| Problem::new(format!("--var sets {name}, which no scanned module declares")))
    }

    /// Sorts everything, and keeps one of each thing that several roots or instances gave.
    fn sort_and_dedup(&self, all: &mut Analysis) {
        let place = |span: Span| (self.sources().file(span.file).name.as_str(), span.start, span.end);
        all.findings.sort_by_key(|finding| {
            (
                place(finding.span),
                finding.rule.name,
                std::cmp::Reverse(finding.severity),
                finding.certainty,
                finding.callers.len(),
            )
        });
        all.findings.dedup_by_key(|finding| (finding.span, finding.rule.name));
        all.payloads.sort_by(|a, b| (&a.module, place(a.span)).cmp(&(&b.module, place(b.span))));
        for problems in [&mut all.problems, &mut all.notes] {
            let mut seen = HashSet::new();
            problems.retain(|problem| {
                !problem.span.is_some_and(|span| self.is_excluded(span)) && seen.insert(problem.clone())
            });
            problems.sort_by(|a, b| (a.span.map(place), &a.message).cmp(&(b.span.map(place), &b.message)));
        }
    }

    fn is_excluded(&self, span: Span) -> bool {
        self.settings.excluded.covers(&self.sources().file(span.file).path)
    }
}

/// Where the payloads that read a file are looked for: its repository, else the working directory if the file is
/// under that, else the nearest module above the file.
pub fn surroundings(file: &Path, working_directory: Option<&Path>) -> PathBuf {
    let holds_module = |folder: &&Path| {
        folder.read_dir().is_ok_and(|mut entries| {
            entries.any(|entry| entry.is_ok_and(|entry| workspace::is_configuration(&entry.file_name())))
        })
    };
    let nearest_module = || file.ancestors().skip(1).find(holds_module).or(file.parent());
    repository_root(file)
        .or(working_directory.filter(|folder| file.starts_with(folder)))
        .or_else(nearest_module)
        .unwrap_or(file)
        .to_owned()
}

impl Analysis {
    /// Takes over what an evaluation ran into. `what` names the thing that was evaluated.
    fn merge(&mut self, trace: &Trace, what: &str) {
        self.problems.extend_from_slice(&trace.problems);
        self.notes.extend_from_slice(&trace.notes);
        for (limit, span) in &trace.limits {
            let (list, outcome) = if limit.only_widens() {
                (&mut self.notes, "is checked in part")
            } else {
                (&mut self.problems, "is not fully checked")
            };
            list.push(Problem::at(*span, "Limit reached", format!("{what} {outcome}: it reaches {limit}")));
        }
    }
}
