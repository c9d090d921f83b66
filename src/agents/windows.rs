//! What EC2Launch and Cloudbase-Init have in common.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::catalog::WindowsAgent;
use crate::check::{Diagnosis, RuleContext};
use crate::document::{Document, is_hole};
use crate::machine::Agent;
use crate::payload::BootPayload;
use crate::payload::windows_tags::TaggedScript;
use crate::script::ScriptLanguage;
use crate::script::powershell::is_cmdlet;

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\$(?:env:)?[A-Za-z_][[:word:]]* *= *\S").expect("the pattern is valid")
});

/// Commands that start a line in batch files, and in nothing else that is given as user data.
const WINDOWS_COMMANDS: [&str; 9] = [
    "@echo off",
    "netsh ",
    "net user ",
    "net localgroup ",
    "winrm ",
    "msiexec",
    "reg add ",
    "powershell -",
    "powershell.exe ",
];

/// The agent of the image or, where that is not known, the platform's usual one for Windows.
pub(super) fn agent(context: &RuleContext, payload: &BootPayload) -> Option<Agent> {
    match (context.machine().agent, payload.sink.windows_agent) {
        (Some(agent), _) => Some(agent),
        (None, WindowsAgent::Cloudbase) => Some(Agent::Cloudbase),
        (None, WindowsAgent::Native) if context.sink.platform() == "EC2" => Some(Agent::Ec2Launch),
        (None, _) => None,
    }
}

/// The first line in a range that is evidently a command for Windows, and its language.
pub(super) fn first_command(
    document: &Document,
    range: Range<usize>,
) -> Option<(Range<usize>, ScriptLanguage)> {
    let mut batch_line = None;
    let mut at = range.start;
    for line in document.text[range].split_inclusive('\n') {
        let command = line.trim_start_matches([' ', '\t', '\u{feff}']);
        let start = at + line.len() - command.len();
        at += line.len();
        let name = command.split_whitespace().next().unwrap_or_default();
        if is_cmdlet(name) || ASSIGNMENT.is_match(command) {
            return Some((document.rest_of_line(start), ScriptLanguage::PowerShell));
        }
        let starts_with = |known: &&str| {
            let head = command.get(..known.len());
            head.is_some_and(|head| head.eq_ignore_ascii_case(known))
        };
        if batch_line.is_none() && WINDOWS_COMMANDS.iter().any(starts_with) {
            batch_line = Some((document.rest_of_line(start), ScriptLanguage::Cmd));
        }
    }
    batch_line
}

/// The language of text that is all one script, with nothing that tells an agent so.
pub(super) fn bare_script(document: &Document) -> Option<ScriptLanguage> {
    let lines = document
        .text
        .lines()
        .map(|line| line.trim_start_matches([' ', '\t', '\u{feff}']));
    let mut statements = lines.filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let first = statements.next()?;
    let first_word = first.split_whitespace().next()?;
    let is_data =
        first_word.ends_with(':') || first.starts_with(['{', '-', '"']) || first.starts_with("<?");
    // Another program's marker, or a hole that may hold the agent's.
    let may_be_marked = first.eq_ignore_ascii_case("[powershell]")
        || first.starts_with(is_hole)
        || document.text.trim_start().starts_with("## template");
    if is_data || may_be_marked {
        return None;
    }
    let (_, language) = first_command(document, 0..document.text.len())?;
    Some(language)
}

pub(super) fn language_name(language: ScriptLanguage) -> &'static str {
    match language {
        ScriptLanguage::Cmd => "a batch script",
        _ => "PowerShell",
    }
}

/// A tag that is never closed, or commands that stand after the last one.
pub(super) fn broken_tags(
    context: &RuleContext,
    document: &Document,
    scripts: &[TaggedScript],
    agent: Agent,
) -> Option<Diagnosis> {
    let (name, agent, text) = (context.name, agent.title(), &document.text);
    let last = scripts.last()?;
    let tag = last.tag;
    let Some(closing) = &last.closing else {
        let last_line = document.line(text.trim_end().len());
        if text[last_line].trim_start().starts_with(is_hole) {
            return None;
        }
        let fact =
            format!("{name} has <{tag}> and no </{tag}>, so {agent} does not run the script");
        let diagnosis = Diagnosis::new(fact, format!("End it with </{tag}>"));
        return Some(diagnosis.in_document(document, last.opening.clone()));
    };
    let (line, _) = first_command(document, closing.end..text.len())?;
    if text[closing.end..line.start].contains(is_hole) {
        return None;
    }
    let fact = format!("{name} has commands after </{tag}>, which {agent} does not run");
    let diagnosis = Diagnosis::new(fact, "Put all the commands between one pair of tags");
    let closing = document.span(closing.clone());
    Some(
        diagnosis
            .in_document(document, line)
            .related(closing, "the script ends here"),
    )
}
