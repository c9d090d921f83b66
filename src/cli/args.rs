//! The command line. Flags that tflint has keep its names.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgMatches, Args, Parser, Subcommand, ValueEnum};

use crate::finding::Severity;
use crate::report::OutputFormat;
use crate::workspace::{Assignment, Calls};

const AFTER_HELP: &str = "Exit status: 0 if clean, 2 if there are findings, 1 if something could not be checked.";

/// Finds faults in Terraform's boot payloads, SSH keys and certificates, with no init, credentials or network.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: Check,
    #[command(flatten)]
    pub variables: Variables,
    #[command(flatten)]
    pub common: Common,
    /// Serve the Language Server Protocol on standard input and output
    #[arg(long)]
    pub langserver: bool,
}

#[derive(Args)]
pub struct Check {
    /// Folders to check, or files whose readers to check [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Check standard input as the unsaved content of this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fix", "diff"])]
    pub stdin_filename: Option<PathBuf>,
    /// Show only findings in files that match
    #[arg(long, value_name = "GLOB")]
    pub filter: Vec<String>,
    /// Run only this rule
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Run a rule that the configuration switches off
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub enable_rule: Vec<String>,
    /// Do not run this rule
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub disable_rule: Vec<String>,
    /// The least severity that gives exit status 2
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    pub minimum_failure_severity: Severity,
    /// Exit with 0 even if there are findings
    #[arg(long)]
    pub force: bool,
    /// Make the repairs that are certain
    #[arg(long)]
    pub fix: bool,
    /// Show what --fix would change, and change nothing
    #[arg(long)]
    pub diff: bool,
    /// Report only findings that this file does not list
    #[arg(long, value_name = "FILE", conflicts_with = "write_baseline")]
    pub baseline: Option<PathBuf>,
    /// List the current findings in this file, for --baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fix", "diff"])]
    pub write_baseline: Option<PathBuf>,
    /// Accepted for tflint's sake: every scan is recursive
    #[arg(long)]
    pub recursive: bool,
}

#[derive(Args)]
pub struct Variables {
    /// Set a variable of every root module that declares it
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    var: Vec<(String, String)>,
    /// Read variables from a .tfvars file
    #[arg(long, value_name = "FILE", value_delimiter = ',')]
    var_file: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Common {
    /// The output format
    #[arg(short, long, global = true, default_value = "default")]
    pub format: OutputFormat,
    /// Work in this folder. File names stay relative to the current one
    #[arg(long, global = true, value_name = "DIR")]
    pub chdir: Option<PathBuf>,
    /// The configuration file [default: the nearest .tfpayload.hcl]
    #[arg(short, long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Also read files under this folder, outside the repository
    #[arg(long, global = true, value_name = "DIR")]
    pub allow_path: Vec<PathBuf>,
    /// Which module calls to follow
    #[arg(long, global = true, value_name = "TYPE", default_value = "all")]
    pub call_module_type: Calls,
    /// The number of threads [default: one for each core, up to 8]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub max_workers: Option<u16>,
    /// Use colour even when not on a terminal
    #[arg(long, global = true, overrides_with = "no_color")]
    pub color: bool,
    /// Use no colour. So does setting NO_COLOR
    #[arg(long, global = true)]
    pub no_color: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// List every payload with its size, limit, contributors and holes
    Inspect {
        /// Folders to list, or files whose readers to list [default: .]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        variables: Variables,
    },
    /// Print what the guest receives, with holes as «names»
    Render {
        /// Such as module.web.aws_instance.this
        address: String,
        /// Pick among several payloads of one resource
        #[arg(long, value_name = "NAME")]
        attribute: Option<String>,
        /// Print the attribute's own value, still encoded
        #[arg(long)]
        raw: bool,
        /// Do not mask sensitive values. Private keys stay masked
        #[arg(long)]
        show_sensitive: bool,
        #[command(flatten)]
        variables: Variables,
    },
    /// Print the value of an expression in the root module, as JSON
    Eval {
        #[arg(allow_hyphen_values = true)]
        expression: String,
        /// Do not mask sensitive values. Private keys stay masked
        #[arg(long)]
        show_sensitive: bool,
        #[command(flatten)]
        variables: Variables,
    },
    /// List the rules
    Rules,
    /// Print a rule's page
    Explain { rule: String },
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.to_owned())).ok_or("expected NAME=VALUE")
}

/// Every `--var` and `--var-file` in the order given, which is their precedence in Terraform.
pub fn assignments(matches: &ArgMatches) -> Vec<Assignment> {
    let mut all = Vec::new();
    for level in std::iter::successors(Some(matches), |level| level.subcommand().map(|(_, inner)| inner)) {
        // Not every command takes variables.
        if !level.ids().any(|id| id == "var" || id == "var_file") {
            continue;
        }
        let Ok(given) = <Variables as clap::FromArgMatches>::from_arg_matches(level) else { continue };
        let values = given.var.into_iter().map(|(name, text)| Assignment::Value { name, text });
        let files = given.var_file.into_iter().map(Assignment::File);
        let places = |id| level.indices_of(id).into_iter().flatten();
        let mut ordered: Vec<_> = places("var").zip(values).chain(places("var_file").zip(files)).collect();
        ordered.sort_by_key(|(place, _)| *place);
        all.extend(ordered.into_iter().map(|(_, assignment)| assignment));
    }
    all
}

/// The format that a command line asks for, even if the rest of it is wrong.
pub fn requested_format(words: &[OsString]) -> OutputFormat {
    let words: Vec<&str> = words.iter().filter_map(|word| word.to_str()).collect();
    let named = words.iter().enumerate().rev().find_map(|(place, word)| match *word {
        "-f" | "--format" => words.get(place + 1).copied(),
        _ => ["--format=", "-f=", "-f"].iter().find_map(|flag| word.strip_prefix(flag)),
    });
    named.and_then(|name| OutputFormat::from_str(name, false).ok()).unwrap_or_default()
}
