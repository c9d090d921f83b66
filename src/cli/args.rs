//! The command line. Flags that tflint has keep its names.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use crate::engine::{Coverage, PayloadKind};
use crate::finding::Severity;
use crate::report::OutputFormat;
use crate::workspace::{Assignment, Calls, is_values_file};

const AFTER_HELP: &str =
    "Exit status: 0 if clean, 2 if there are findings, 1 if something could not be checked.";

/// Finds faults in Terraform's boot payloads, SSH keys, certificates and policies, with no init,
/// credentials or network.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: CheckFlags,
    #[command(flatten)]
    pub variables: VariableFlags,
    #[command(flatten)]
    pub common: CommonFlags,
    /// Serve the Language Server Protocol on standard input and output
    #[arg(long)]
    pub langserver: bool,
}

#[derive(Args)]
pub struct CheckFlags {
    /// Folders or files to check. For a file, every payload that uses it is checked [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Check standard input as the unsaved content of this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fix", "diff"])]
    pub stdin_filename: Option<PathBuf>,
    /// Show only findings in files that match this pattern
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
    /// The lowest severity that gives exit status 2
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    pub minimum_failure_severity: Severity,
    /// Exit with 0 even if there are findings
    #[arg(long)]
    pub force: bool,
    /// Apply the fixes that are proven to remove their finding and change no other payload
    #[arg(long)]
    pub fix: bool,
    /// Print what --fix would change, as a diff for `patch -p1` or `git apply`, and change nothing
    #[arg(long)]
    pub diff: bool,
    /// Report only findings that are not in this baseline file
    #[arg(long, value_name = "FILE", conflicts_with = "write_baseline")]
    pub baseline: Option<PathBuf>,
    /// Write the current findings to this file, for use with --baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fix", "diff"])]
    pub write_baseline: Option<PathBuf>,
    /// Has no effect, since every scan is recursive. It is accepted because tflint has it
    #[arg(long)]
    pub recursive: bool,
}

#[derive(Args)]
pub struct VariableFlags {
    /// Set a variable of every root module that declares it
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    var: Vec<(String, String)>,
    /// Read variables from a .tfvars file. Several files after one flag are an environment each
    #[arg(long, value_name = "FILE", value_delimiter = ',')]
    var_file: Vec<PathBuf>,
}

#[derive(Args)]
pub struct CommonFlags {
    /// The output format. `inspect` and `rules` have only default and json, and the other commands
    /// use it only for errors
    #[arg(short, long, global = true, default_value = "default")]
    pub format: OutputFormat,
    /// Work in this folder. File names stay relative to the current one
    #[arg(long, global = true, value_name = "DIR")]
    pub chdir: Option<PathBuf>,
    /// Use this configuration file for every module [default: the .tfpayload.hcl nearest to each
    /// root module]
    #[arg(short, long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Use only this environment: the name of a .tfvars file, a workspace or an environment block,
    /// or the folder of a Terragrunt unit
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    pub environment: Vec<String>,
    /// Check with the values of a plan that `terraform show -json` wrote. - is standard input
    #[arg(long, global = true, value_name = "FILE")]
    pub plan: Option<PathBuf>,
    /// Allow reading files under this folder, although it is outside the repository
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

#[derive(Args)]
pub struct ListingFlags {
    /// Also show each value's machine, the files that it comes from, and its unknown values
    #[arg(short, long)]
    pub detail: bool,
    /// List only this kind of value
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    pub kind: Vec<PayloadKind>,
    /// List only values of which this much is known
    #[arg(long, value_name = "COVERAGE", value_delimiter = ',')]
    pub coverage: Vec<Coverage>,
    /// List only values whose address or attribute holds this text
    #[arg(long, value_name = "TEXT")]
    pub address: Option<String>,
    /// List only values that fill at least this much of their limit
    #[arg(long, value_name = "PERCENT")]
    pub min_usage: Option<u64>,
    /// List only this many of the fullest values
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List every payload, document, key and certificate, with the fullest first
    Inspect {
        /// Folders or files to look at. For a file, every payload that uses it is listed [default:
        /// .]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        listing: ListingFlags,
        #[command(flatten)]
        variables: VariableFlags,
    },
    /// Print a payload as the machine receives it, with unknown values as «names»
    Render {
        /// The address of a resource, such as module.web.aws_instance.this, or the path of a
        /// template
        #[arg(value_name = "ADDRESS_OR_FILE")]
        address: String,
        /// The attribute to print, if the resource has several payloads
        #[arg(long, value_name = "NAME")]
        attribute: Option<String>,
        /// Print the attribute's own value, still encoded
        #[arg(long)]
        raw: bool,
        /// Do not mask sensitive values. Private keys stay masked
        #[arg(long)]
        show_sensitive: bool,
        #[command(flatten)]
        variables: VariableFlags,
    },
    /// Print the value of an expression in the root module, as JSON
    Eval {
        /// Any expression of Terraform, such as 'length(local.user_data)'
        #[arg(allow_hyphen_values = true)]
        expression: String,
        /// Do not mask sensitive values. Private keys stay masked
        #[arg(long)]
        show_sensitive: bool,
        #[command(flatten)]
        variables: VariableFlags,
    },
    /// List the rules
    Rules,
    /// Describe a rule, with examples
    Explain {
        /// The rule's name, as `tfpayload rules` lists it
        rule: String,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// Every `--var` and `--var-file` in the order given, which is their precedence in Terraform.
pub fn assignments(matches: &ArgMatches) -> Vec<Assignment> {
    let mut all = own_assignments(matches);
    if let Some((_, subcommand)) = matches.subcommand() {
        all.extend(assignments(subcommand));
    }
    all
}

/// Those of one command, without those of its subcommand.
fn own_assignments(matches: &ArgMatches) -> Vec<Assignment> {
    // Not every command takes variables.
    if !matches.ids().any(|id| id == "var" || id == "var_file") {
        return Vec::new();
    }
    let Ok(given) = VariableFlags::from_arg_matches(matches) else {
        return Vec::new();
    };
    let positions = |id| matches.indices_of(id).into_iter().flatten();
    let mut by_position = BTreeMap::new();
    for (position, (name, text)) in positions("var").zip(given.var) {
        by_position.insert(position, Assignment::Value { name, text });
    }
    for (position, path) in positions("var_file").zip(given.var_file) {
        let mut files = expansion_after(matches, position, &path);
        if files.is_empty() {
            by_position.insert(position, Assignment::File(path));
        } else {
            files.insert(0, path);
            by_position.insert(position, Assignment::EachOf(files));
        }
    }
    by_position.into_values().collect()
}

/// A shell turns `--var-file envs/*.tfvars` into one file for the flag, and paths straight after it.
/// This gives those paths.
fn expansion_after(matches: &ArgMatches, position: usize, first: &Path) -> Vec<PathBuf> {
    let Ok(Some(paths)) = matches.try_get_many::<PathBuf>("paths") else {
        return Vec::new();
    };
    let positions = matches.indices_of("paths").into_iter().flatten();
    let mut files = Vec::new();
    for (own_position, path) in positions.zip(paths) {
        let follows = own_position == position + 1 + files.len();
        if follows && path != first && is_values_file(path.as_os_str()) {
            files.push(path.clone());
        }
    }
    files
}

/// The format that a command line asks for, even if the rest of it is wrong.
pub fn requested_format(words: &[OsString]) -> OutputFormat {
    let words: Vec<&str> = words.iter().filter_map(|word| word.to_str()).collect();
    for (position, word) in words.iter().enumerate().rev() {
        let name = match *word {
            "-f" | "--format" => words.get(position + 1).copied(),
            _ => ["--format=", "-f=", "-f"]
                .iter()
                .find_map(|flag| word.strip_prefix(flag)),
        };
        if let Some(name) = name {
            return OutputFormat::from_str(name, false).unwrap_or_default();
        }
    }
    OutputFormat::Default
}

/// What to say of a word that names no file, if it looks like an attempt at a command.
pub fn advice_on_command(word: &str) -> Option<String> {
    if word.contains(['/', '\\', '.']) {
        return None;
    }
    let start = format!("there is no command or folder named {word}");
    if ["check", "scan", "lint", "validate", "run"].contains(&word) {
        return Some(format!(
            "{start}. To check a folder, run tfpayload with no command"
        ));
    }
    let cli = Cli::command();
    let names = cli.get_subcommands().map(clap::Command::get_name);
    let meant = crate::wording::nearest(word, names)?;
    Some(format!("{start}. Did you mean `tfpayload {meant}`?"))
}
