//! The command: parses the flags, runs what they ask for and gives the exit status.

mod args;
pub mod baseline;
mod check;
mod choice;
mod console;
mod diff;
pub mod eval;
pub mod fix;
mod inspect;
mod render;
mod rules;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches};

use crate::config::{Overrides, RuleFlags};
use crate::engine::{Analysis, RenderForm, ScanRequest, Session};
use crate::limits;
use crate::payload::view::Sensitive;
use crate::plan::Plan;
use crate::report::{OutputFormat, Report};
use crate::source::{Boundary, Overlays, Problem, Sources, disk, real_path};
use crate::workspace::{Assignment, ProcessEnvironment};
use args::{Cli, Command};
use choice::RenderTarget;
use console::Console;

/// tflint's exit statuses.
#[derive(Clone, Copy)]
enum Status {
    Clean = 0,
    Failed = 1,
    Findings = 2,
}

/// A command line that parsed, with what every command needs.
struct Invocation {
    cli: Cli,
    assignments: Vec<Assignment>,
    console: Console,
    started_in: PathBuf,
    working_directory: PathBuf,
}

pub fn run() -> ExitCode {
    crate::guard::silence_panics();
    let words: Vec<OsString> = std::env::args_os().collect();
    let refuse = |problem| {
        let format = args::requested_format(&words);
        Console::plain().fail(format, &no_files(Path::new("")), vec![problem])
    };
    let status = match Cli::command().try_get_matches_from(&words) {
        Ok(matches) => match Invocation::new(&matches) {
            Ok(invocation) => invocation.run(),
            Err(problem) => refuse(problem),
        },
        Err(error) if error.use_stderr() => refuse(usage_problem(&error)),
        Err(help_or_version) => {
            _ = help_or_version.print();
            Status::Clean
        }
    };
    ExitCode::from(status as u8)
}

fn usage_problem(error: &clap::Error) -> Problem {
    let message = error.render().to_string();
    Problem::new(message.trim_start_matches("error: ").trim_end())
}

/// Sources for a report on a run that has not begun.
fn no_files(started_in: &Path) -> Sources {
    Sources::new(started_in.to_owned(), Boundary::default(), Overlays::new())
}

fn existing_folder(path: &Path, flag: &str) -> Result<PathBuf, Problem> {
    disk::readable_folder(path)
        .map_err(|error| Problem::new(format!("cannot use {} for {flag}: {error}", path.display())))
}

fn sensitivity(shows: bool) -> Sensitive {
    if shows {
        Sensitive::Shown
    } else {
        Sensitive::Masked
    }
}

impl Invocation {
    fn new(matches: &clap::ArgMatches) -> Result<Self, Problem> {
        let cli = Cli::from_arg_matches(matches).map_err(|error| usage_problem(&error))?;
        let started_in = existing_folder(Path::new("."), "the working directory")?;
        let working_directory = match &cli.common.chdir {
            Some(folder) => existing_folder(folder, "--chdir")?,
            None => started_in.clone(),
        };
        let console = Console::new(cli.common.color, cli.common.no_color);
        Ok(Self {
            assignments: args::assignments(matches),
            cli,
            console,
            started_in,
            working_directory,
        })
    }

    fn format(&self) -> OutputFormat {
        self.cli.common.format
    }

    fn run(&self) -> Status {
        /// Each thread reserves a large stack, and reading files stops scaling about here.
        const MOST_THREADS: usize = 8;
        let threads = match self.cli.common.max_workers {
            Some(threads) => usize::from(threads),
            None => std::thread::available_parallelism()
                .map_or(1, usize::from)
                .min(MOST_THREADS),
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(limits::STACK_BYTES);
        let outcome = match pool.build() {
            Ok(pool) => pool.install(|| self.dispatch()),
            Err(error) => Err(Problem::new(format!(
                "cannot start {threads} threads: {error}. Try --max-workers"
            ))),
        };
        if matches!(outcome, Ok(Status::Clean)) {
            self.remark_unused_format();
        }
        outcome.unwrap_or_else(|problem| {
            self.console
                .fail(self.format(), &no_files(&self.started_in), vec![problem])
        })
    }

    fn remark_unused_format(&self) {
        let (command, output) = match (&self.cli.command, self.format()) {
            (None | Some(Command::Inspect { .. }), _)
            | (_, OutputFormat::Default)
            | (Some(Command::Eval { .. } | Command::Rules), OutputFormat::Json) => return,
            (Some(Command::Render { .. }), _) => ("render", "the payload itself"),
            (Some(Command::Eval { .. }), _) => ("eval", "JSON"),
            (Some(Command::Rules), _) => ("rules", "a table"),
            (Some(Command::Explain { .. }), _) => ("explain", "the rule's page"),
            (Some(Command::Completions { .. }), _) => ("completions", "a script"),
        };
        self.console.remark(&format!(
            "`{command}` prints {output}, and uses this format only for errors.\n"
        ));
    }

    /// A command reports what has a place in a file by itself. Other problems come back here.
    fn dispatch(&self) -> Result<Status, Problem> {
        let Some(command) = &self.cli.command else {
            return if self.cli.langserver {
                self.serve()
            } else {
                self.refuse_mistyped_command()?;
                check::run(self)
            };
        };
        match command {
            Command::Inspect { paths, listing, .. } => inspect::run(self, paths, listing),
            Command::Render {
                address,
                attribute,
                raw,
                show_sensitive,
                ..
            } => {
                let target =
                    RenderTarget::new(address, attribute.as_deref(), &self.working_directory);
                let form = if *raw {
                    RenderForm::Raw
                } else {
                    RenderForm::Decoded
                };
                render::run(self, &target, form, sensitivity(*show_sensitive))
            }
            Command::Eval {
                expression,
                show_sensitive,
                ..
            } => eval::run(self, expression, sensitivity(*show_sensitive)),
            Command::Rules => Ok(rules::list(self)),
            Command::Explain { rule } => rules::explain(self, rule),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(
                    *shell,
                    &mut Cli::command(),
                    env!("CARGO_PKG_NAME"),
                    &mut script,
                );
                Ok(self.console.print(&script, Status::Clean))
            }
        }
    }

    fn refuse_mistyped_command(&self) -> Result<(), Problem> {
        let Some(first) = self.cli.check.paths.first() else {
            return Ok(());
        };
        if disk::path_kind(&self.working_directory.join(first)).is_ok() {
            return Ok(());
        }
        match args::advice_on_command(&first.to_string_lossy()) {
            Some(advice) => Err(Problem::new(advice)),
            None => Ok(()),
        }
    }

    fn serve(&self) -> Result<Status, Problem> {
        crate::lsp::serve(&self.overrides()?).map_err(|error| Problem::new(error.to_string()))?;
        Ok(Status::Clean)
    }

    fn report<'a>(&self, sources: &'a Sources, analysis: &'a Analysis) -> Report<'a> {
        Report {
            sources,
            analysis,
            has_color: self.console.has_color,
            width: self.console.width,
        }
    }

    fn overrides(&self) -> Result<Overrides, Problem> {
        let common = &self.cli.common;
        let here = &self.working_directory;
        let mut allowed_paths = Vec::new();
        for folder in &common.allow_path {
            allowed_paths.push(existing_folder(&here.join(folder), "--allow-path")?);
        }
        let absolute = |assignment: &Assignment| match assignment {
            Assignment::File(path) => Assignment::File(here.join(path)),
            Assignment::EachOf(files) => {
                Assignment::EachOf(files.iter().map(|it| real_path(&here.join(it))).collect())
            }
            other => other.clone(),
        };
        if self.expanded_files().count() > 1 {
            let message = "only one --var-file can be given several files. To combine files, write environment blocks";
            return Err(Problem::new(message));
        }
        Ok(Overrides {
            config_file: common.config.as_ref().map(|path| here.join(path)),
            allowed_paths,
            rules: RuleFlags {
                enabled: rules::known_names(&self.cli.check.enable_rule)?,
                disabled: rules::known_names(&self.cli.check.disable_rule)?,
                only: rules::known_names(&self.cli.check.only)?,
            },
            assignments: self.assignments.iter().map(absolute).collect(),
            environments: common.environment.clone(),
            plan: self.plan()?,
            process: ProcessEnvironment::current(),
            chdir: (*here != self.started_in).then(|| (here.clone(), self.started_in.clone())),
            calls: common.call_module_type,
        })
    }

    fn plan(&self) -> Result<Option<Arc<Plan>>, Problem> {
        let Some(name) = &self.cli.common.plan else {
            return Ok(None);
        };
        if !self.assignments.is_empty() || !self.cli.common.environment.is_empty() {
            let message = "a plan holds its own variables, so --plan cannot be used with --var, --var-file or --environment";
            return Err(Problem::new(message));
        }
        if self.cli.langserver {
            return Err(Problem::new(
                "a plan does not follow edits, so --plan cannot be used with --langserver",
            ));
        }
        if name == Path::new("-") && self.cli.check.stdin_filename.is_some() {
            return Err(Problem::new(
                "--plan - and --stdin-filename cannot both read standard input",
            ));
        }
        Ok(Some(Arc::new(Plan::read(name, &self.working_directory)?)))
    }

    /// The files of each `--var-file` that was given several.
    fn expanded_files(&self) -> impl Iterator<Item = &Vec<PathBuf>> {
        self.assignments
            .iter()
            .filter_map(|assignment| match assignment {
                Assignment::EachOf(files) => Some(files),
                _ => None,
            })
    }

    fn request(&self, paths: &[PathBuf]) -> Result<ScanRequest, Problem> {
        // Those that belong to `--var-file` say what to check with, and not what to check. Among
        // other files, as pre-commit passes them, they say both.
        let mut paths = paths.to_vec();
        let is_expanded = |path: &PathBuf| self.expanded_files().any(|files| files.contains(path));
        let is_folder = |path: &PathBuf| disk::is_folder(&self.working_directory.join(path));
        if paths
            .iter()
            .all(|path| is_expanded(path) || is_folder(path))
        {
            paths.retain(|path| !is_expanded(path));
        }
        Ok(ScanRequest {
            started_in: self.started_in.clone(),
            paths,
            overrides: self.overrides()?,
            ..ScanRequest::in_folder(&self.working_directory)
        })
    }

    /// Opens a session and runs `work` in it. The problems that `work` fails with are reported.
    fn in_session(
        &self,
        request: ScanRequest,
        work: impl FnOnce(&Session) -> Result<Status, Vec<Problem>>,
    ) -> Result<Status, Problem> {
        let session = Session::open(request, Arc::default())?;
        let status = match work(&session) {
            Ok(status) => status,
            Err(problems) => self
                .console
                .fail(self.format(), session.sources(), problems),
        };
        // The process is about to end, and freeing every tree first would only take time.
        std::mem::forget(session);
        Ok(status)
    }

    /// Fails if a broken configuration left nothing to report on.
    fn scan(&self, session: &Session) -> Result<Analysis, Vec<Problem>> {
        let mut analysis = self
            .console
            .with_progress(&session.progress, || session.scan());
        if analysis.payloads.is_empty()
            && analysis.findings.is_empty()
            && session.lacks_configuration()
        {
            return Err(analysis.problems);
        }
        session.note_excluded_paths(&mut analysis);
        session.note_unknown_ignores(&mut analysis, |name| crate::rules::named(name).err());
        Ok(analysis)
    }
}
