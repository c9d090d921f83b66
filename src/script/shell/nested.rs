//! The scripts that other scripts write or hand to a shell, and how each comes to run.

use std::collections::HashMap;

use super::invocation::{ProgramCall, short_options};
use super::tree::HereDocument;
use super::vocabulary::{is_shell_name, starts_with_command};
use super::{ShellCommand, ShellTree, ShellWord};
use crate::document::Document;
use crate::limits;
use crate::script::{Launch, Script, ScriptLanguage, ScriptPlace, Timing};

/// A file that a script writes with a here-document, or with `echo`.
pub struct ShellWrittenFile {
    /// With the script's expansions as they are written.
    pub path: String,
    /// Each expansion that the shell makes on the way is a hole.
    pub content: Document,
    /// It is added to the file, or more is added later, so it need not be the whole.
    pub is_partial: bool,
    /// The path is known, and no secret.
    pub is_path_shown: bool,
}

/// One script starts another.
struct ScriptStart {
    parent: usize,
    child: usize,
    shell: Option<String>,
    is_awaited: bool,
    is_conditional: bool,
}

pub fn written_files(script: &Script) -> Vec<ShellWrittenFile> {
    let Some(tree) = script.shell_tree() else {
        return Vec::new();
    };
    let mut appended = Vec::new();
    for command in &tree.commands {
        let target = destination(tree, command).filter(|(_, appends)| *appends);
        appended.extend(target.map(|(path, _)| path.text.as_str()));
    }
    appended.sort_unstable();
    let mut files = Vec::new();
    for command in &tree.commands {
        if let Some(content) = printed_text(command)
            && let Some((path, _)) = destination(tree, command)
            && !script.has_faulty_value(&content.range)
            && !script.has_syntax_fault(command.range.start..content.range.end + 1)
        {
            files.push(ShellWrittenFile {
                path: path.text.clone(),
                content: content.value(&script.document),
                is_partial: appended.binary_search(&path.text.as_str()).is_ok(),
                is_path_shown: path.known().is_some()
                    && !script.document.is_secret(path.range.clone()),
            });
        }
    }
    files
}

/// The text that a command passes on as it is.
fn printed_text(command: &ShellCommand) -> Option<&ShellWord> {
    let call = command.call()?;
    match (call.name(), call.arguments) {
        ("cat", []) | ("tee", _) => Some(&command.here_documents().last()?.body),
        // Some shells' `echo` replaces escapes.
        ("echo", [text]) if text.text.contains('\n') && !text.text.contains('\\') => Some(text),
        _ => None,
    }
}

/// The file that a command's output ends in, and whether it is appended.
fn destination<'t>(
    tree: &'t ShellTree,
    command: &'t ShellCommand,
) -> Option<(&'t ShellWord, bool)> {
    let tee = |command: &'t ShellCommand| {
        let call = command.call().filter(|call| call.name() == "tee")?;
        let appends = call.has_letter('a') || call.has_argument("--append");
        Some((call.operands().next()?, appends))
    };
    tee(command)
        .or(command.output())
        .or_else(|| tee(tree.reader_of(command)?))
}

/// Adds the scripts that these hold, and works out which are run at boot.
pub fn with_nested_scripts(mut scripts: Vec<Script>) -> Vec<Script> {
    let mut starts = Vec::new();
    let mut level = 0..scripts.len();
    for _ in 0..limits::SCRIPT_NESTING {
        for parent in level.clone() {
            let written = written_files(&scripts[parent])
                .into_iter()
                .filter_map(as_script);
            let written: Vec<Script> = written.collect();
            scripts.extend(written);
            for (child, is_awaited, is_conditional) in handed_to_shells(&scripts[parent]) {
                starts.push(ScriptStart {
                    parent,
                    child: scripts.len(),
                    shell: child.launch.shell.clone(),
                    is_awaited,
                    is_conditional,
                });
                scripts.push(child);
            }
        }
        level = level.end..scripts.len();
    }
    starts.extend(starts_of_files(&scripts));
    // Each round follows one more script that starts another.
    for _ in 0..limits::SCRIPT_NESTING {
        for start in &starts {
            let timing = match scripts[start.parent].launch.timing {
                Timing::Awaited if !start.is_awaited => Timing::Detached,
                timing => timing,
            };
            let is_conditional =
                start.is_conditional || scripts[start.parent].launch.is_conditional;
            let launch = &mut scripts[start.child].launch;
            if timing > launch.timing {
                let shell = start.shell.clone();
                *launch = Launch {
                    shell,
                    timing,
                    is_conditional,
                };
            }
        }
    }
    scripts
}

/// A shell runs a program that has no first line as a script of its own.
pub fn is_script_file(path: &str, content: &str) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or_default();
    let is_program =
        folder.split('/').any(|one| one == "bin" || one == "sbin") && !name.contains('.');
    let has_commands = || content.lines().any(starts_with_command) && !content.contains("#!");
    content.starts_with("#!") || path.ends_with(".sh") || is_program && has_commands()
}

fn as_script(file: ShellWrittenFile) -> Option<Script> {
    let text = &file.content.text;
    if !is_script_file(&file.path, text) {
        return None;
    }
    let language = ScriptLanguage::of(text);
    let path = file
        .is_path_shown
        .then(|| crate::wording::excerpt(&file.path));
    let mut script = Script::new(language, file.content.into(), ScriptPlace::File(path));
    script.has_gaps = file.is_partial;
    Some(script)
}

/// The scripts of `sh -c '...'` and `bash <<END`, each with whether the caller waits for it,
/// and whether it runs only in some cases.
fn handed_to_shells(script: &Script) -> Vec<(Script, bool, bool)> {
    let Some(tree) = script.shell_tree() else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for command in &tree.commands {
        if let Some((shell, text)) = handed_to_shell(tree, command)
            && !script.has_faulty_value(&text.range)
        {
            let document = text.value(&script.document).into();
            let mut child = Script::new(ScriptLanguage::Shell, document, ScriptPlace::Argument);
            child.launch.shell = shell.map(str::to_owned);
            found.push((child, tree.waits_for(command), tree.is_guarded(command)));
        }
    }
    found
}

/// The shell is `None` where it is some user's own.
fn handed_to_shell<'t>(
    tree: &'t ShellTree,
    command: &'t ShellCommand,
) -> Option<(Option<&'t str>, &'t ShellWord)> {
    let body = |document: &'t HereDocument| &document.body;
    let (call, input) = match (command.call()?, tree.reader_of(command)) {
        (call, Some(reader)) if call.name() == "cat" && call.arguments.is_empty() => {
            (reader.call()?, command.here_documents().last().map(body))
        }
        (call, _) => (call, command.here_documents().last().map(body)),
    };
    let shell = is_shell_name(call.name()).then(|| call.name());
    if shell.is_none() && !matches!(call.name(), "su" | "runuser") {
        return None;
    }
    let is_command_option = |word: &ShellWord| short_options(word).ends_with('c');
    if let Some(index) = call.arguments.iter().position(is_command_option) {
        // After a shell's first operand, an option belongs to the script that it names.
        let mut before = call.arguments[..index].iter();
        let names_file = shell.is_some()
            && before.any(|word| !word.text.starts_with('-') && word.text != "pipefail");
        let text = call.arguments.get(index + 1).filter(|_| !names_file)?;
        return Some((shell, text));
    }
    let most_operands = usize::from(shell.is_none());
    let reads_input = call.operands().count() <= most_operands;
    Some((shell, input.filter(|_| reads_input)?))
}

/// The commands that run a written script, known by its file name.
fn starts_of_files(scripts: &[Script]) -> Vec<ScriptStart> {
    let mut files: HashMap<&str, usize> = HashMap::new();
    for (index, script) in scripts.iter().enumerate() {
        if let ScriptPlace::File(Some(path)) = &script.place {
            files.insert(path.rsplit('/').next().unwrap_or(path), index);
        }
    }
    let mut starts = Vec::new();
    for (parent, script) in scripts.iter().enumerate() {
        let Some(tree) = script.shell_tree().filter(|_| !files.is_empty()) else {
            continue;
        };
        for command in &tree.commands {
            if let Some(call) = command.call()
                && let Some((file, shell)) = started_file(script, &call)
                && let Some(&child) = files.get(file.file_name())
            {
                starts.push(ScriptStart {
                    parent,
                    child,
                    shell: shell.map(str::to_owned),
                    is_awaited: tree.waits_for(command),
                    is_conditional: tree.is_guarded(command),
                });
            }
        }
    }
    starts
}

/// The file that a command runs, and the shell that reads it whatever its first line says.
fn started_file<'c>(
    caller: &'c Script,
    call: &ProgramCall<'c>,
) -> Option<(&'c ShellWord, Option<&'c str>)> {
    match call.name() {
        "." | "source" => Some((
            call.operands().next()?,
            caller.shell_name().or(Some("bash")),
        )),
        shell if is_shell_name(shell) && !call.has_letter('c') => {
            Some((call.operands().next()?, Some(shell)))
        }
        _ => Some((call.program, None)),
    }
}
