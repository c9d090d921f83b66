//! Syntax and commands of bash in a script that dash runs.

use std::ops::Range;

use super::{ShellCommand, ShellTree};
use crate::finding::Severity;
use crate::script::{Script, ScriptFault, ScriptPlace};

const BASH_BUILTINS: [&str; 10] = [
    "declare",
    "disown",
    "let",
    "mapfile",
    "popd",
    "pushd",
    "readarray",
    "shopt",
    "source",
    "typeset",
];

/// `is_sh_dash` says whether the machine's `sh` is known to be dash, and `lacks_pipefail`
/// whether its dash is known to be too old for that option.
pub fn faults(script: &Script, is_sh_dash: bool, lacks_pipefail: bool) -> Vec<ScriptFault> {
    let is_dash =
        script.shell_name() == Some("dash") || is_sh_dash && script.shell_name() == Some("sh");
    let Some(tree) = script.shell_tree().filter(|_| is_dash) else {
        return Vec::new();
    };
    // Such a script may start itself again with bash.
    if script.document.text.contains("BASH_VERSION") {
        return Vec::new();
    }
    let mut found: Vec<(Range<usize>, String, Severity)> = Vec::new();
    for (range, what) in &tree.bash_syntax {
        // dash runs the command in the background, which only a test of its status notices.
        let is_tested = tree
            .command_at(range.start)
            .is_some_and(|one| one.flow.is_tested);
        let is_mild = *what == "`&>`" && !is_tested;
        let severity = if is_mild {
            Severity::Notice
        } else {
            Severity::Warning
        };
        found.push((range.clone(), (*what).to_owned(), severity));
    }
    for command in &tree.commands {
        let sets_pipefail = command.words.iter().any(|word| word.text == "pipefail");
        if lacks_pipefail || !sets_pipefail {
            found.extend(bash_command(tree, command));
        }
    }
    let remedy = match (&script.place, &script.launch.shell) {
        (ScriptPlace::Commands(_), _) => "Write it for sh, or hand the command to `bash -c`",
        (_, Some(_)) => "Run the script with bash",
        (_, None) => "Start the script with #!/bin/bash",
    };
    // Naming bash mends them all, so the gravest stands for the rest.
    found.sort_by_key(|(range, _, severity)| (*severity != Severity::Warning, range.start));
    if !matches!(script.place, ScriptPlace::Commands(_)) {
        found.truncate(1);
    }
    let fault = |(range, what, severity)| {
        let problem = format!("uses {what}, but its shell is dash, which lacks that");
        ScriptFault::new(range, problem, remedy).at_most(severity)
    };
    found.into_iter().map(fault).collect()
}

fn bash_command(
    tree: &ShellTree,
    command: &ShellCommand,
) -> Option<(Range<usize>, String, Severity)> {
    let call = command.call().filter(|call| call.wrappers.is_empty())?;
    let name = call.program.text.as_str();
    let starts_with_escapes = call.arguments.first().is_some_and(|word| word.text == "-e");
    let (what, severity) = match name {
        _ if BASH_BUILTINS.contains(&name) => (format!("`{name}`"), Severity::Warning),
        "[" | "test" if call.has_argument("==") => ("`==` in a test".to_owned(), Severity::Warning),
        "echo" if starts_with_escapes && !tree.only_prints(command) => {
            ("`echo -e`".to_owned(), Severity::Warning)
        }
        "trap" if call.has_argument("ERR") => ("`trap ... ERR`".to_owned(), Severity::Warning),
        // Debian 13 and Ubuntu 24.10 are the first whose dash has it.
        "set" if call.has_argument("pipefail") => (
            "`pipefail` (new in Debian 13 and Ubuntu 24.10)".to_owned(),
            Severity::Warning,
        ),
        _ => return None,
    };
    let is_own = tree.function_named(name).is_some();
    (!is_own).then(|| (call.program.range.clone(), what, severity))
}
