//! Flags, configuration and exit status.

mod args;
mod baseline;
mod check;
pub mod config;
mod console;
mod fix;
mod queries;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use crate::engine::{self, Analysis, Request, Session, Settings};
use crate::limits;
use crate::report::{OutputFormat, Report};
use crate::rules;
use crate::source::{Boundary, Overlays, Problem, Sources, real_path};
use crate::workspace::{Assignment, Environment};
use args::{Cli, Command};
use console::Console;

/// tflint's exit statuses.
#[derive(Clone, Copy)]
enum Status {
    Clean = 0,
    Failed = 1,
    Findings = 2,
}

/// A command line that parsed, with what every command needs.
pub struct Invocation {
    cli: Cli,
    assignments: Vec<Assignment>,
    console: Console,
    started_in: PathBuf,
    pub working_directory: PathBuf,
}

pub fn run() -> ExitCode {
    crate::guard::silence_panics();
    let words: Vec<OsString> = std::env::args_os().collect();
    let status = match Invocation::new(&words) {
        Ok(invocation) => invocation.run(),
        Err(Refusal::Usage(error)) if !error.use_stderr() => {
            _ = error.print();
            Status::Clean
        }
        Err(refusal) => {
            Console::plain().fail(args::requested_format(&words), &no_files(Path::new("")), vec![refusal.into()])
        }
    };
    ExitCode::from(status as u8)
}

enum Refusal {
    Usage(clap::Error),
    Problem(Problem),
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Usage(error) => Self::new(error.render().to_string().trim_start_matches("error: ").trim_end()),
            Refusal::Problem(problem) => problem,
        }
    }
}

/// Sources for a report on a run that has not begun.
fn no_files(started_in: &Path) -> Sources {
    Sources::new(started_in.to_owned(), Boundary::default(), Overlays::new())
}

fn existing_folder(path: &Path, flag: &str) -> Result<PathBuf, Problem> {
    let real = path.canonicalize().and_then(|real| real.read_dir().map(|_| real));
    real.map_err(|error| Problem::new(format!("cannot use {} for {flag}: {error}", path.display())))
}

impl Invocation {
    fn new(words: &[OsString]) -> Result<Self, Refusal> {
        let matches = Cli::command().try_get_matches_from(words).map_err(Refusal::Usage)?;
        let cli = Cli::from_arg_matches(&matches).map_err(Refusal::Usage)?;
        let started_in = existing_folder(Path::new("."), "the working directory").map_err(Refusal::Problem)?;
        let working_directory = cli
            .common
            .chdir
            .as_ref()
            .map_or(Ok(started_in.clone()), |folder| existing_folder(folder, "--chdir"))
            .map_err(Refusal::Problem)?;
        let console = Console::new(cli.common.color, cli.common.no_color);
        Ok(Self { assignments: args::assignments(&matches), cli, console, started_in, working_directory })
    }

    fn format(&self) -> OutputFormat {
        self.cli.common.format
    }

    fn run(&self) -> Status {
        /// Each thread reserves a large stack, and reading files stops scaling about here.
        const MOST_THREADS: usize = 8;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let threads = self.cli.common.max_workers.map_or_else(cores, usize::from);
        match rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(limits::STACK_BYTES).build() {
            Ok(pool) => pool.install(|| self.dispatch()),
            Err(error) => {
                self.fail(Problem::new(format!("cannot start {threads} threads: {error}. Try --max-workers")))
            }
        }
    }

    fn dispatch(&self) -> Status {
        match &self.cli.command {
            None if self.cli.langserver => crate::lsp::serve(self)
                .map_or_else(|error| self.fail(Problem::new(error.to_string())), |()| Status::Clean),
            None => check::run(self),
            Some(Command::Inspect { paths, .. }) => queries::inspect(self, paths),
            Some(Command::Render { address, attribute, raw, show_sensitive, .. }) => {
                let target = engine::Target {
                    address,
                    attribute: attribute.as_deref(),
                    is_raw: *raw,
                    sensitive: queries::sensitivity(*show_sensitive),
                };
                queries::render(self, &target)
            }
            Some(Command::Eval { expression, show_sensitive, .. }) => queries::eval(self, expression, *show_sensitive),
            Some(Command::Rules) => queries::rules(self),
            Some(Command::Explain { rule }) => match rules::named(rule) {
                Ok(rule) => self.console.print(rule.info.page.as_bytes(), Status::Clean),
                Err(message) => self.fail(Problem::new(message)),
            },
            Some(Command::Completions { shell }) => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
                self.console.print(&script, Status::Clean)
            }
        }
    }

    fn fail(&self, problem: Problem) -> Status {
        self.console.fail(self.format(), &no_files(&self.started_in), vec![problem])
    }

    fn report<'a>(&self, sources: &'a Sources, analysis: &'a Analysis) -> Report<'a> {
        Report { sources, analysis, has_color: self.console.has_color }
    }

    fn request(&self, paths: &[PathBuf]) -> Request {
        Request {
            working_directory: self.working_directory.clone(),
            started_in: self.started_in.clone(),
            paths: paths.to_vec(),
            overlays: Overlays::new(),
        }
    }

    /// Opens a session with the settings that apply to a request, and runs `work` in it.
    fn in_session(&self, request: Request, work: impl FnOnce(&Session) -> Status) -> Status {
        let sources = no_files(&self.started_in);
        let start = request
            .paths
            .first()
            .map_or(self.working_directory.clone(), |path| real_path(&self.working_directory.join(path)));
        let settings = match self.settings(&start, &sources) {
            Ok(settings) => settings,
            Err(problem) => return self.console.fail(self.format(), &sources, vec![problem]),
        };
        let session = match Session::open(&settings, request, settings.new_index()) {
            Ok(session) => session,
            Err(problem) => return self.fail(problem),
        };
        let status = work(&session);
        // The process is about to end, and freeing every tree first would only take time.
        std::mem::forget(session);
        status
    }

    /// The configuration that applies at `start`, with the flags laid over it. Errors point into `sources`.
    pub fn settings(&self, start: &Path, sources: &Sources) -> Result<Settings, Problem> {
        let (common, check, here) = (&self.cli.common, &self.cli.check, &self.working_directory);
        let mut settings =
            Settings { wants_detail: self.cli.command.is_some() || self.cli.langserver, ..Settings::default() };
        settings.allowed_paths = common
            .allow_path
            .iter()
            .map(|folder| existing_folder(&here.join(folder), "--allow-path"))
            .collect::<Result<_, _>>()?;
        let file = common.config.as_ref().map(|path| here.join(path)).or_else(|| config::find(start, here));
        let mut switches =
            file.map(|path| config::apply(&path, sources, &mut settings)).transpose()?.unwrap_or_default();

        let names = |names: &[String]| {
            names
                .iter()
                .map(|name| Ok(rules::named(name).map_err(Problem::new)?.info.name))
                .collect::<Result<Vec<_>, Problem>>()
        };
        switches.extend(names(&check.enable_rule)?.into_iter().map(|name| (name, true)));
        switches.extend(names(&check.disable_rule)?.into_iter().map(|name| (name, false)));
        let only = names(&check.only)?;
        settings.rules.retain(|(rule, _)| {
            if only.is_empty() { switches.get(rule.info.name) != Some(&false) } else { only.contains(&rule.info.name) }
        });

        for assignment in &self.assignments {
            settings.inputs.assignments.push(match assignment {
                Assignment::File(path) => Assignment::File(config::values_file(&here.join(path), sources)?),
                other => other.clone(),
            });
            settings.flag_variables.extend(if let Assignment::Value { name, .. } = assignment {
                Some(name.clone())
            } else {
                None
            });
        }
        settings.inputs.environment = Environment::of_process();
        settings.inputs.calls = common.call_module_type;
        Ok(settings)
    }
}
