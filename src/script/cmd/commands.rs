//! Commands that `cmd.exe` does not pass on as their author expects.

use super::commands_of;
use super::words::{CmdCommand, CmdWord};
use crate::document::{Document, is_hole};
use crate::script::powershell::invocation::Task;
use crate::script::powershell::is_cmdlet;
use crate::script::{Script, ScriptFault, ScriptPlace};
use crate::wording::grouped;

/// Microsoft's "Command prompt (Cmd.exe) command-line string limitation".
const LONGEST_COMMAND_LINE: u64 = 8_191;

pub fn faults(script: &Script) -> Vec<ScriptFault> {
    let document = &*script.document;
    let mut found = Vec::new();
    if script.place == ScriptPlace::CommandLine {
        found.extend(too_long(document));
        if let Some(fault) = second_line(document) {
            found.push(fault);
            return found;
        }
    }
    let commands = commands_of(script);
    for (index, command) in commands.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| &commands[index]);
        found.extend(powershell_given_to_cmd(document, command, previous));
        found.extend(single_quotes(document, command));
        found.extend(spaced_assignment(command));
    }
    found
}

fn too_long(document: &Document) -> Option<ScriptFault> {
    let text = &document.text;
    // The length is in bytes, and a character outside ASCII counts less than those.
    let surplus = text.len() - text.encode_utf16().count();
    let holes = text.matches(is_hole).count() * 2;
    let bytes = document.slice(0..text.len()).length().min;
    let length = bytes.saturating_sub((surplus - holes) as u64);
    (length > LONGEST_COMMAND_LINE).then(|| {
        let problem = format!(
            "is a command line of at least {} characters, and cmd.exe takes {}",
            grouped(length),
            grouped(LONGEST_COMMAND_LINE)
        );
        let remedy = "Deliver the script as a file, with fileUris or custom_data, and run that";
        ScriptFault::new(document.line(0), problem, remedy)
    })
}

fn second_line(document: &Document) -> Option<ScriptFault> {
    let text = document.text.trim_end();
    let first = text.len() - text.trim_start().len();
    let end = first + text[first..].find('\n')?;
    let next = text.len() - text[end..].trim_start().len();
    Some(ScriptFault::new(
        document.rest_of_line(next),
        "is a command line with a line break, and cmd.exe drops what follows that",
        "Write it on one line, or pass a script to -EncodedCommand with textencodebase64(script, \"UTF-16LE\")",
    ))
}

fn powershell_given_to_cmd(
    document: &Document,
    command: &CmdCommand,
    previous: Option<&CmdCommand>,
) -> Option<ScriptFault> {
    let name = command.invoked().first()?;
    let follows_powershell = previous
        .is_some_and(|previous| matches!(previous.powershell_task(), Some((_, Task::Command(_)))));
    let is_alias = ["iex", "foreach", "select", "%", "?"].contains(&name.text.as_str());
    let shown = document.quote(name.range.clone(), "a command of PowerShell");
    match &command.joined_by {
        Some(operator) if follows_powershell && (is_alias || is_cmdlet(&name.text)) => {
            let sign = document.quote(operator.clone(), "an operator");
            Some(ScriptFault::new(
                operator.clone(),
                format!(
                    "has {sign} outside double quotes, so cmd.exe looks for {shown} as a program"
                ),
                "Put all that follows -Command in double quotes",
            ))
        }
        _ if is_cmdlet(&name.text) => Some(ScriptFault::new(
            name.range.clone(),
            format!("gives {shown} to cmd.exe, which has no cmdlets"),
            "Run it with powershell -Command \"...\"",
        )),
        _ if name.text.to_ascii_lowercase().ends_with(".ps1") && !name.text.contains(' ') => {
            Some(ScriptFault::new(
                name.range.clone(),
                format!("gives {shown} to cmd.exe, which opens such a file and does not run it"),
                "Run it with powershell -ExecutionPolicy Bypass -File",
            ))
        }
        _ => None,
    }
}

/// After `-Command`, PowerShell reads the quotes. After `-File`, nobody does.
fn single_quotes(document: &Document, command: &CmdCommand) -> Option<ScriptFault> {
    let words = command.invoked();
    let is_quoted = |word: &&CmdWord| document.text[word.range.clone()].starts_with('\'');
    let (word, consequence) = match command.powershell_task() {
        Some((_, Task::File(path))) if is_quoted(&&words[path]) => {
            (&words[path], "PowerShell finds no such file")
        }
        Some((_, Task::File(path))) => (
            words[path..].iter().find(is_quoted)?,
            "the script that -File names gets them as part of the value",
        ),
        Some(_) => return None,
        None if command.joined_by.is_some() => return None,
        None => (
            words
                .first()
                .filter(is_quoted)
                .filter(|word| word.text.contains(":\\"))?,
            "it finds no such program",
        ),
    };
    Some(ScriptFault::new(
        word.range.clone(),
        format!("has single quotes, which cmd.exe keeps, so {consequence}"),
        "Use double quotes, or none",
    ))
}

fn spaced_assignment(command: &CmdCommand) -> Option<ScriptFault> {
    let [set, name, equals, ..] = &command.words[..] else {
        return None;
    };
    let is_name = name.text.chars().all(|c| c.is_alphanumeric() || c == '_');
    (set.text.eq_ignore_ascii_case("set") && is_name && equals.text.starts_with('=')).then(|| {
        ScriptFault::new(
            set.range.start..equals.range.end,
            "has a space before the `=` of `set`, which cmd.exe makes part of the variable's name",
            "Remove the spaces round the `=`",
        )
    })
}
