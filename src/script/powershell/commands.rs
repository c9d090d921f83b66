//! Commands that parse, and cannot do what they say.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::outline::{CallOperator, CommandPosition, PowerShellCommand, ScriptOutline};
use super::parser::is_dash;
use super::{Host, syntax};
use crate::document::{Document, is_hole};
use crate::finding::Severity;
use crate::limits;
use crate::script::{Script, ScriptFault};

/// The endings of the cmdlets that use a path at once. Others may store it for Windows to expand.
const FILE_CMDLETS: [&str; 10] = [
    "-item",
    "-childitem",
    "-content",
    "-location",
    "out-file",
    "-archive",
    "-webrequest",
    "start-process",
    "-transcript",
    "test-path",
];

/// Their parameters that take a path.
const PATH_PARAMETERS: [&str; 6] = [
    "-path",
    "-literalpath",
    "-filepath",
    "-outfile",
    "-destination",
    "-destinationpath",
];

pub fn faults(script: &Script) -> Vec<ScriptFault> {
    let Some(reading) = script.as_powershell().filter(|reading| reading.is_whole) else {
        return Vec::new();
    };
    let (document, outline) = (&*script.document, &reading.outline);
    let names = outline.own_names(&document.text);
    let mut found = Vec::new();
    // What a faulty value does to the rest of its line is no fault of its own.
    let split_at: HashSet<usize> = reading
        .value_faults
        .iter()
        .map(|fault| document.text.len() - document.text[fault.range.end..].trim_start().len())
        .collect();
    for command in outline
        .commands
        .iter()
        .filter(|command| !split_at.contains(&command.name.start))
    {
        // One more than the limit shows that there are more.
        if found.len() > limits::FINDINGS_PER_RULE {
            break;
        }
        let is_own = names
            .functions
            .contains(&document.text[command.name.clone()].to_lowercase());
        if command.call == CallOperator::Direct
            && !is_own
            && !reading.is_in_value(command.name.start)
        {
            found.extend(not_a_command(document, outline, command));
            found.extend(percent_variable(document, command));
        }
    }
    found.extend(called_before_definition(document, outline));
    for param in &outline.late_params {
        found.push(ScriptFault::new(
            param.clone(),
            "has `param` after another statement, where PowerShell takes it for a command and sets no parameter",
            "Make `param` the first statement",
        ));
    }
    for number in &outline.dotted_numbers {
        if !reading.is_in_value(number.start) {
            let shown = document.quote(number.clone(), "an address");
            let problem = format!("has {shown} without quotes, which PowerShell reads as $null");
            found.push(ScriptFault::new(
                number.clone(),
                problem,
                "Put it in quotes",
            ));
        }
    }
    found.extend(swallowing_here_strings(document, outline));
    if script.host == Host::WindowsPowerShellFile {
        found.extend(misread_character(document, outline));
    }
    found
}

fn not_a_command(
    document: &Document,
    outline: &ScriptOutline,
    command: &PowerShellCommand,
) -> Option<ScriptFault> {
    let text = &document.text;
    let name = text[command.name.clone()].to_ascii_lowercase();
    let first = command
        .arguments
        .first()
        .map_or("", |range| &text[range.clone()]);
    // A value may end with a backtick, or with the block that an `else` belongs to.
    if text[..command.name.start].trim_end().ends_with(is_hole) {
        return None;
    }
    let is_name = |name: &str| {
        name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let is_statement = command.position == CommandPosition::Statement && !outline.has_configuration;
    let remedy = match name.as_str() {
        "else" | "elseif" => "Put it directly after the block of its `if`",
        "catch" | "finally" => "Put it directly after the block of its `try`",
        "fi" | "then" | "done" | "esac" | "endif" | "elif" if is_statement => {
            "Write blocks with braces, and `elseif` for a further condition"
        }
        "export" if first.contains('=') => "Write `$env:NAME = \"value\"`",
        "true" | "false" | "null" if command.position == CommandPosition::Value => {
            "Put a dollar sign before it"
        }
        "set"
            if command.arguments.len() == 1
                && first.split_once('=').is_some_and(|(name, _)| is_name(name)) =>
        {
            return Some(ScriptFault::new(
                command.range(),
                "has cmd.exe's `set NAME=value`, which sets no such variable in PowerShell",
                "Write `$env:NAME = \"value\"`",
            ));
        }
        "<" if first.to_ascii_lowercase().starts_with("powershell>") => {
            let problem = "has a <powershell> tag inside the script, where it fails as a command";
            let fault = ScriptFault::new(command.range(), problem, "Remove these tags");
            return Some(fault.at_most(Severity::Notice));
        }
        _ if name.starts_with('=') && command.position == CommandPosition::Value => {
            return Some(ScriptFault::new(
                command.name.start.saturating_sub(1)..command.name.end,
                "has `==`, which PowerShell reads as an assignment and a command that does not exist",
                "Write -eq",
            ));
        }
        _ if name.starts_with(is_dash) && is_statement => continuation_remedy(document, command),
        _ if is_statement && is_name(&name) && first == "=" && !is_alias(&name) => {
            "Put a dollar sign before the variable's name"
        }
        _ if is_statement && name.split_once('=').is_some_and(|(name, _)| is_name(name)) => {
            "Put a dollar sign before the variable's name, and text in quotes"
        }
        _ => return None,
    };
    let shown = document.quote(command.name.clone(), "a word");
    let problem =
        format!("has {shown} where a command is expected, and PowerShell has no such command");
    Some(ScriptFault::new(command.name.clone(), problem, remedy))
}

/// Commands that may well be given `=` as text.
fn is_alias(name: &str) -> bool {
    ["echo", "write", "findstr", "sls"].contains(&name)
}

fn continuation_remedy(document: &Document, command: &PowerShellCommand) -> &'static str {
    let before = document.text[..command.name.start].trim_end();
    let previous = &document.text[document.line(before.len())];
    if before.ends_with(['\\', '^']) {
        "Continue the line before it with a backtick instead"
    } else if before.ends_with('`') {
        "Remove the white space or the empty line after the backtick before it"
    } else if previous.contains('#') {
        "Move the comment before it out of the command, and continue each line with a backtick"
    } else {
        "End the line before it with a backtick"
    }
}

fn percent_variable(document: &Document, command: &PowerShellCommand) -> Option<ScriptFault> {
    let text = &document.text;
    let name = text[command.name.clone()].to_ascii_lowercase();
    if !FILE_CMDLETS.iter().any(|ending| name.ends_with(ending)) {
        return None;
    }
    command.arguments.windows(2).find_map(|pair| {
        let parameter = text[pair[0].clone()].to_ascii_lowercase();
        let path = text[pair[1].clone()].trim_start_matches(['"', '\'']);
        let (name, _) = path.strip_prefix('%')?.split_once('%')?;
        let is_name = name.len() > 2 && name.bytes().all(|b| b.is_ascii_alphabetic() || b == b'_');
        (is_name && PATH_PARAMETERS.contains(&parameter.as_str())).then(|| {
            ScriptFault::new(
                pair[1].clone(),
                "has cmd.exe's `%NAME%` in a path, which PowerShell does not expand",
                "Write `$env:NAME`, in double quotes or none",
            )
        })
    })
}

fn called_before_definition(document: &Document, outline: &ScriptOutline) -> Vec<ScriptFault> {
    let text = &document.text;
    if outline.may_run_other_code(text) {
        return Vec::new();
    }
    let mut definitions: HashMap<String, &Range<usize>> = HashMap::new();
    for name in &outline.functions {
        let key = text[name.clone()].to_lowercase();
        definitions.entry(key).or_insert(name);
    }
    let mut found = Vec::new();
    for command in outline.commands.iter().filter(|c| !c.is_deferred) {
        let name = text[command.name.clone()].to_lowercase();
        if let Some(definition) = definitions.get(&name)
            && command.name.start < definition.start
        {
            let shown = document.quote(command.name.clone(), "a function");
            let problem = format!("calls {shown} before it is defined, so the call fails");
            let fault = ScriptFault::new(command.name.clone(), problem, "Move the function up");
            found.push(fault.related((*definition).clone(), "it is defined here"));
            definitions.remove(&name);
        }
    }
    found
}

/// A here-string whose terminator is indented runs on to the end of the next one.
fn swallowing_here_strings(document: &Document, outline: &ScriptOutline) -> Vec<ScriptFault> {
    let text = &document.text;
    let mut found = Vec::new();
    for string in outline.strings.iter().filter(|s| s.is_here_string) {
        let Some(terminator) = syntax::indented_terminator(text, string.range.clone()) else {
            continue;
        };
        let opens_another = |range: Range<usize>| {
            let opening = if string.expands { "@\"" } else { "@'" };
            let mut lines = text[range].lines().skip(1);
            lines.any(|line| line.trim_end().ends_with(opening))
        };
        if !opens_another(string.range.start..terminator.start)
            && opens_another(terminator.start..string.range.end)
        {
            found.push(ScriptFault::new(
                terminator,
                "has white space before the end of a here-string, so the commands up to the end of the next one become text",
                "Put that terminator at the very start of its line, as Terraform renders it",
            ));
        }
    }
    found
}

/// In Windows-1252, some bytes of UTF-8 are typographic quotes, which PowerShell takes for quotes.
fn misread_character(document: &Document, outline: &ScriptOutline) -> Option<ScriptFault> {
    let text = &document.text;
    if text.is_ascii() || text.starts_with('\u{feff}') {
        return None;
    }
    let (at, character) = text.char_indices().find(|(at, character)| {
        if character.is_ascii() || is_hole(*character) || outline.is_comment(*at) {
            return false;
        }
        let bytes = &text.as_bytes()[*at..at + character.len_utf8()];
        let has_double = bytes.iter().any(|b| matches!(b, 0x84 | 0x93 | 0x94));
        let has_single = bytes.iter().any(|b| matches!(b, 0x82 | 0x91 | 0x92));
        match outline.string_at(*at) {
            Some(string) if string.is_here_string => false,
            Some(string) if string.range.start == *at => true,
            Some(string) if string.expands => has_double,
            Some(_) => has_single,
            None => has_double || has_single,
        }
    })?;
    let range = at..at + character.len_utf8();
    let shown = document.quote(range.clone(), "a character outside ASCII");
    let problem = format!(
        "has {shown}, which breaks the quotes round it when Windows PowerShell reads the file as Windows-1252"
    );
    Some(ScriptFault::new(range, problem, "Write it in ASCII"))
}

impl ScriptOutline {
    /// Whether code that is not in the script may define variables and functions in its scope.
    pub(super) fn may_run_other_code(&self, text: &str) -> bool {
        self.commands.iter().any(|command| {
            let name = &text[command.name.clone()];
            let is_named = |known: &str| name.eq_ignore_ascii_case(known);
            let is_path = |range: &Range<usize>| text[range.clone()].contains(['\\', '/', '$']);
            command.call == CallOperator::DotSourced
                || (name.starts_with(is_hole) && command.position == CommandPosition::Statement)
                // Pester gives its tests their variables.
                || is_named("Describe")
                || is_named("iex")
                || is_named("Invoke-Expression")
                || (is_named("Import-Module") && command.arguments.iter().any(is_path))
        })
    }
}
