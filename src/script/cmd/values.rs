//! What a template puts into the commands of `cmd.exe`, or fails to.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::commands_of;
use crate::script::insertions::{
    REFERENCE, inline_values, interpolations, is_from_plain_file, is_json, symbols, value_fault,
};
use crate::script::{Script, ScriptFault, ScriptPlace};
use crate::value::{PieceKind, Step};

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)%([A-Za-z_]\w{4,63})%|\$\{?([A-Za-z_]\w*)").expect("the pattern is valid")
});

/// Where the commands of a script are, apart from its comments, and which parts are in quotes.
struct CommandLayout {
    commands: Vec<Range<usize>>,
    quoted: Vec<Range<usize>>,
}

fn holds(ranges: &[Range<usize>], offset: usize) -> bool {
    let after = ranges.partition_point(|range| range.start <= offset);
    ranges[..after]
        .last()
        .is_some_and(|range| offset < range.end)
}

impl CommandLayout {
    fn of(script: &Script) -> Self {
        let commands = commands_of(script);
        Self {
            commands: commands.iter().map(|command| command.range()).collect(),
            quoted: commands
                .iter()
                .flat_map(|command| command.quoted.clone())
                .collect(),
        }
    }
}

/// Values that change the shape of a command.
pub fn faults(script: &Script) -> Vec<ScriptFault> {
    let document = &*script.document;
    let layout = CommandLayout::of(script);
    let mut found = Vec::new();
    for value in inline_values(document) {
        let (start, text) = (value.range.start, &document.text[value.range.clone()]);
        if !holds(&layout.commands, start) {
            continue;
        }
        let is_word = !text.contains(char::is_whitespace) && !text.contains(['"', '^', '>', '<']);
        if is_word
            && text.trim_matches(['&', '|']).contains(['&', '|'])
            && !holds(&layout.quoted, start)
        {
            let harm =
                "outside double quotes that holds `&` or `|`, at which cmd.exe cuts the command";
            found.push(value_fault(
                document,
                &value,
                harm,
                "Put it in double quotes",
            ));
        } else if is_json(text) && !is_echoed(script, start) {
            let harm = "that is JSON, from which Windows removes every double quote";
            found.push(value_fault(document, &value, harm, "Pass it as base64"));
        }
    }
    for (range, piece) in document.pieces_in(0..document.text.len()) {
        let PieceKind::Hole(hole) = &piece.kind else {
            continue;
        };
        let mut symbols = symbols(piece);
        // A shared access signature is a query of several parts.
        if hole.label.contains("_sas.") && hole.label.ends_with(".sas") && hole.charset.allows('&')
        {
            symbols.push('&');
        }
        let is_quoted = holds(&layout.quoted, range.start);
        let is_batch = script.place != ScriptPlace::CommandLine;
        symbols
            .retain(|c| c == '"' || (c == '%' && is_batch) || ("&|<>^".contains(c) && !is_quoted));
        if let Some(cause) = interpolations(piece).last()
            && !symbols.is_empty()
            && holds(&layout.commands, range.start)
        {
            let problem = format!(
                "is given {}, which may hold `{symbols}`, so cmd.exe may change it or fail",
                hole.label
            );
            let remedy = if symbols.contains(['"', '%']) {
                "Take these out of override_special, or set special = false"
            } else {
                "Put it in double quotes"
            };
            found.push(ScriptFault::new(range.clone(), problem, remedy).caused_at(cause));
        }
    }
    found
}

/// `echo` and `set` are part of `cmd.exe`, and keep quotes.
fn is_echoed(script: &Script, offset: usize) -> bool {
    let commands = commands_of(script);
    let after = commands.partition_point(|command| command.range().start <= offset);
    let name = commands[..after]
        .last()
        .map(|command| command.words[0].text.to_ascii_lowercase());
    name.is_some_and(|name| name.starts_with("echo") || name == "set")
}

/// The commands whose text no PowerShell reads afterwards.
fn plain_commands(script: &Script) -> impl Iterator<Item = Range<usize>> {
    let text = &script.document.text;
    let ranges = commands_of(script).iter().map(|command| command.range());
    ranges.filter(|range| {
        let command = text[range.clone()].to_ascii_lowercase();
        !["powershell", "pwsh", "echo", "bash", "wsl"]
            .iter()
            .any(|reader| command.contains(reader))
    })
}

/// References of Terraform's that it does not fill in.
pub fn escape_faults(script: &Script) -> Vec<ScriptFault> {
    let document = &*script.document;
    let mut found = Vec::new();
    for command in plain_commands(script) {
        for reference in REFERENCE.find_iter(&document.text[command.clone()]) {
            let range = command.start + reference.start()..command.start + reference.end();
            if !is_from_plain_file(document, range.start) {
                let shown = document.quote(range.clone(), "a reference");
                found.push(ScriptFault::new(
                    range,
                    format!("holds {shown}, which Terraform does not fill in, and cmd.exe cannot"),
                    "Write it as ${...}, with one `$`; in a template file, use the name that the call gives it",
                ));
            }
        }
    }
    found
}

/// `$name` where the template is given `name`, and `%NAME%` where nearly that name is set.
pub fn unset_variables(script: &Script) -> Vec<ScriptFault> {
    let document = &*script.document;
    let mut assigned = BTreeSet::new();
    for command in commands_of(script) {
        if command.words[0].text.eq_ignore_ascii_case("call") {
            return Vec::new();
        }
        let after_set = command
            .words
            .iter()
            .skip_while(|word| !word.text.eq_ignore_ascii_case("set"));
        let mut operands = after_set.skip(1).filter(|word| !word.text.starts_with('/'));
        if let Some(name) = operands
            .next()
            .and_then(|word| word.text.split(['=', '+']).next())
        {
            assigned.insert(name.to_uppercase());
        }
    }
    let mut found = Vec::new();
    let reads = plain_commands(script).flat_map(|command| {
        let reads = VARIABLE.captures_iter(&document.text[command.clone()]);
        reads.map(move |read| (command.start, read))
    });
    for (offset, read) in reads.take(crate::limits::FINDINGS_PER_RULE) {
        let whole = read.get_match();
        let range = offset + whole.start()..offset + whole.end();
        let shown = document.quote(range.clone(), "a variable");
        if let Some(name) = read.get(2).map(|name| name.as_str()) {
            let is_given = document
                .piece_at(range.end - 1)
                .is_some_and(|piece| piece.origin.has(Step::unfilled(name)));
            if is_given {
                let problem =
                    format!("holds {shown}, which neither Terraform nor cmd.exe fills in");
                found.push(ScriptFault::new(
                    range,
                    problem,
                    format!("Write ${{{name}}}"),
                ));
            }
            continue;
        }
        let name = read[1].to_uppercase();
        // Windows itself has names such as these, and a script may well set one like them.
        let is_of_windows = [
            "PROGRAM",
            "SYSTEM",
            "USER",
            "COMPUTER",
            "APPDATA",
            "WINDIR",
            "HOME",
            "ERRORLEVEL",
            "PATH",
            "RANDOM",
            "PUBLIC",
        ]
        .iter()
        .any(|start| name.starts_with(start));
        let is_near = |other: &&String| {
            other.len().abs_diff(name.len()) <= 1
                && crate::wording::differ_by_one_typo(other, &name)
        };
        if !is_of_windows
            && !assigned.contains(&name)
            && !document.is_secret(range.clone())
            && let Some(meant) = assigned.iter().find(is_near)
        {
            let problem = format!("reads {shown}, which it never sets");
            found.push(ScriptFault::new(
                range,
                problem,
                format!("Write %{meant}%, or set it"),
            ));
        }
    }
    found
}
