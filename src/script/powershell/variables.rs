//! Variables that a script reads and never sets.
//!
//! PowerShell keeps the environment apart, under `$env:`, so such a variable is certainly `$null`.
//! That is harmless where it is only tested or printed, so a fault needs more evidence.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::outline::{ScriptOutline, Usage, Variable};
use super::parser::is_name_character;
use super::{Host, PowerShellReading};
use crate::document::{Document, has_hole};
use crate::limits;
use crate::script::{Script, ScriptFault, ScriptPlace};
use crate::value::Step;

/// From about_Automatic_Variables and about_Preference_Variables, with those of DSC. Those that
/// start with `ps` or end with `preference` are left out.
const SUPPLIED: &str = "_ $ ? ^ allnodes args configurationdata consolefilename error errorview \
    event eventargs eventsubscriber executioncontext false foreach formatenumerationlimit home host \
    input iscoreclr islinux ismacos iswindows lastexitcode matches maximumhistorycount myinvocation \
    nestedpromptlevel node null ofs outputencoding pid profile pwd selectednodes sender shellid \
    stacktrace switch this transcript true";

const SCOPES: [&str; 5] = ["script:", "local:", "private:", "global:", "using:"];

/// Commands whose arguments are only shown.
const PRINTERS: [&str; 4] = ["write", "echo", "log", "out-"];

pub(super) fn is_supplied(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with("ps")
        || name.ends_with("preference")
        || SUPPLIED.split(' ').any(|known| known == name)
}

/// The name without its scope, in lower case.
fn key(text: &str, variable: &Variable) -> String {
    let name = text[variable.name.clone()].to_lowercase();
    let scope = SCOPES.iter().find(|scope| name.starts_with(**scope));
    name[scope.map_or(0, |scope| scope.len())..].to_owned()
}

pub fn faults(script: &Script) -> Vec<ScriptFault> {
    let Some(reading) = script.as_powershell().filter(|reading| reading.is_whole) else {
        return Vec::new();
    };
    let (document, outline) = (&*script.document, &reading.outline);
    let Some(assigned) = assigned_names(&document.text, outline) else {
        return Vec::new();
    };
    let mut found = missing_dollars(document, outline, &assigned);
    if outline.may_run_other_code(&document.text) {
        return found;
    }
    let mut unset: BTreeMap<String, Vec<&Variable>> = BTreeMap::new();
    for variable in &outline.variables {
        let name = key(&document.text, variable);
        let written = &document.text[variable.range.clone()];
        let is_elsewhere =
            name.contains([':', '.']) || written.to_lowercase().starts_with("$global:");
        // Other rules speak of these.
        let is_slip = written.starts_with("$$")
            || ["var", "local"].contains(&name.as_str())
            || reading.is_in_value(variable.range.start);
        if !assigned.contains_key(&name)
            && !is_supplied(&name)
            && !is_elsewhere
            && !is_slip
            && !has_hole(&name)
            && !document.is_secret(variable.range.clone())
        {
            unset.entry(name).or_default().push(variable);
        }
    }
    let operands = operands(&document.text, outline);
    for (name, reads) in unset.iter().take(limits::FINDINGS_PER_RULE) {
        found.extend(unset_fault(script, name, reads, &assigned, &operands));
    }
    found.extend(quoted_template_names(document, reading, &assigned));
    found
}

/// Each with its spelling. `None` if the script may set a name that it does not spell out.
fn assigned_names<'t>(text: &'t str, outline: &ScriptOutline) -> Option<BTreeMap<String, &'t str>> {
    let mut names = BTreeMap::new();
    for variable in outline
        .variables
        .iter()
        .filter(|variable| variable.is_written())
    {
        names
            .entry(key(text, variable))
            .or_insert(&text[variable.name.clone()]);
    }
    for command in &outline.commands {
        let name = text[command.name.clone()].to_ascii_lowercase();
        let sets_any =
            ["set-variable", "new-variable", "sv", "nv", "set", "data"].contains(&name.as_str());
        let mut follows_option = false;
        for (index, argument) in command.arguments.iter().enumerate() {
            let word = text[argument.clone()].trim_matches(['"', '\'', '+']);
            let lower = word.to_lowercase();
            if (follows_option || (sets_any && index == 0)) && word.contains(['$', '(']) {
                return None;
            }
            if follows_option || sets_any {
                names.entry(lower.clone()).or_insert(word);
            }
            let option = lower
                .strip_prefix('-')
                .unwrap_or_default()
                .trim_end_matches(':');
            follows_option = option.ends_with("variable")
                || ["ov", "ev", "wv", "iv", "pv"].contains(&option)
                || (sets_any && option == "name");
        }
    }
    (!names.keys().any(|name| has_hole(name))).then_some(names)
}

/// The arguments of commands that do more than show them, in order.
fn operands(text: &str, outline: &ScriptOutline) -> Vec<Range<usize>> {
    let mut operands = Vec::new();
    for command in &outline.commands {
        let name = text[command.name.clone()].to_ascii_lowercase();
        if !PRINTERS.iter().any(|printer| name.contains(printer)) {
            let is_plain =
                |range: &&Range<usize>| !text[(*range).clone()].starts_with(['{', '(', '@']);
            operands.extend(command.arguments.iter().filter(is_plain).cloned());
        }
    }
    operands.sort_by_key(|range| range.start);
    operands
}

fn unset_fault(
    script: &Script,
    name: &str,
    reads: &[&Variable],
    assigned: &BTreeMap<String, &str>,
    operands: &[Range<usize>],
) -> Option<ScriptFault> {
    let document = &*script.document;
    let text = &document.text;
    let fault = |variable: &Variable, detail: &str, remedy: String| {
        let shown = document.quote(variable.range.clone(), "a variable");
        let problem = format!("reads {shown}, which it never sets{detail}");
        ScriptFault::new(variable.range.clone(), problem, remedy)
    };
    let given = reads
        .iter()
        .find_map(|read| Some((read, given_name(document, read.name.clone())?)));
    if let Some((read, given)) = given {
        let detail = ", and which Terraform does not fill in without braces";
        return Some(fault(read, detail, format!("Write ${{{given}}}")));
    }
    if may_be_library(script) {
        return None;
    }
    let is_assigned_in_text = |read: &&&Variable| {
        let after = text[read.range.end..].trim_start_matches(' ');
        read.is_in_string
            && after.starts_with("= ")
            && text[..read.range.start]
                .trim_end_matches([' ', '\t'])
                .ends_with('\n')
    };
    if let Some(read) = reads.iter().find(is_assigned_in_text) {
        let detail = ", in text that is meant to set it later, so the name vanishes from that text";
        return Some(fault(
            read,
            detail,
            "Put a backtick before it, or use single quotes".to_owned(),
        ));
    }
    let is_empty = ", so it is empty";
    if let Some(meant) = near_miss(name, assigned) {
        return Some(fault(
            reads[0],
            is_empty,
            format!("Write ${meant}, or set it"),
        ));
    }
    if reads.iter().any(|read| is_tested(text, read)) {
        return None;
    }
    let is_needed = |read: &&&Variable| {
        let after = operands.partition_point(|range| range.start <= read.range.start);
        let is_operand = operands[..after]
            .last()
            .is_some_and(|range| read.range.end <= range.end);
        is_operand || (read.usage == Usage::Dereferenced && !read.is_in_string)
    };
    let read = reads.iter().find(is_needed)?;
    let remedy = if read.is_in_string {
        "Set it, or put a backtick before a dollar sign that is meant as text"
    } else {
        "Set it, or correct its name"
    };
    Some(fault(read, is_empty, remedy.to_owned()))
}

/// Whether another script may source this one, and supply its variables.
fn may_be_library(script: &Script) -> bool {
    let only_defines = script.as_powershell().is_some_and(|reading| {
        let outline = &reading.outline;
        !outline.functions.is_empty() && outline.commands.iter().all(|command| command.is_deferred)
    });
    matches!(script.place, ScriptPlace::File(_)) || (script.host == Host::Unknown && only_defines)
}

/// The template's variable that a name is, in that spelling or in lower case.
pub(super) fn given_name(document: &Document, name: Range<usize>) -> Option<String> {
    let origin = &document.piece_at(name.start)?.origin;
    let written = &document.text[name];
    let spellings = [written.to_owned(), written.to_lowercase()];
    spellings
        .into_iter()
        .find(|name| origin.has(Step::unfilled(name)))
}

fn near_miss<'t>(name: &str, assigned: &BTreeMap<String, &'t str>) -> Option<&'t str> {
    const LENGTHS: Range<usize> = 5..64;
    if !LENGTHS.contains(&name.len()) {
        return None;
    }
    let wanted = name.replace('_', "");
    let is_near = |other: &&String| {
        if other.len().abs_diff(name.len()) > 2 {
            return false;
        }
        let bare = other.replace('_', "");
        bare == wanted || crate::wording::differ_by_one_typo(&bare, &wanted)
    };
    assigned.keys().find(is_near).map(|other| assigned[other])
}

/// As in `if ($name)`, where the author expects that it may be unset.
fn is_tested(text: &str, variable: &Variable) -> bool {
    let before = text[..variable.range.start].trim_end_matches([' ', '(', '"']);
    let before =
        before[before.floor_char_boundary(before.len().saturating_sub(16))..].to_ascii_lowercase();
    let tests = [
        "if",
        "!",
        "-not",
        "-and",
        "-or",
        "-eq",
        "-ne",
        "empty",
        "whitespace",
    ];
    variable.usage == Usage::Read && tests.iter().any(|test| before.ends_with(test))
}

/// `'$name'`, where the template is given `name`.
fn quoted_template_names(
    document: &Document,
    reading: &PowerShellReading,
    assigned: &BTreeMap<String, &str>,
) -> Vec<ScriptFault> {
    let mut found = Vec::new();
    for string in reading
        .outline
        .strings
        .iter()
        .filter(|string| !string.expands)
    {
        let Range { start, end } = string.range;
        let Some(name) = document.text[start..end]
            .strip_prefix("'$")
            .and_then(|rest| rest.strip_suffix('\''))
        else {
            continue;
        };
        if !assigned.contains_key(&name.to_lowercase())
            && let Some(given) = given_name(document, start + 2..end - 1)
        {
            let shown = document.quote(start + 1..end - 1, "a name");
            let problem = format!(
                "has {shown} in single quotes, where neither Terraform nor PowerShell fills it in"
            );
            found.push(ScriptFault::new(
                start..end,
                problem,
                format!("Write ${{{given}}}"),
            ));
        }
    }
    found
}

/// A path such as `.\OUT_DIR`, in a script that has `.\$OUT_DIR` elsewhere.
fn missing_dollars(
    document: &Document,
    outline: &ScriptOutline,
    assigned: &BTreeMap<String, &str>,
) -> Vec<ScriptFault> {
    const LONGEST_PATH: usize = 260;
    let text = &document.text;
    let is_constant = |name: &str| name.contains('_') && !name.contains(char::is_lowercase);
    let mut paths = HashSet::new();
    for variable in outline
        .variables
        .iter()
        .filter(|variable| variable.is_in_string)
    {
        if let Some(string) = outline.string_at(variable.range.start)
            && variable.range.start - string.range.start <= LONGEST_PATH
        {
            paths.insert((
                &text[string.range.start..variable.range.start],
                &text[variable.name.clone()],
            ));
        }
    }
    let mut found = Vec::new();
    for string in outline
        .strings
        .iter()
        .filter(|string| string.expands && !string.is_here_string)
    {
        let start = string.range.start;
        let written = &text[string.range.clone()];
        for (at, _) in written.match_indices(['\\', '/']).take(16) {
            let rest = &written[at + 1..];
            let name = &rest[..rest.find(|c| !is_name_character(c)).unwrap_or(rest.len())];
            let is_step = rest[name.len()..].starts_with(['\\', '/', '"']);
            if is_step
                && is_constant(name)
                && assigned.contains_key(&name.to_lowercase())
                && paths.contains(&(&written[..=at], name))
            {
                let range = start + at + 1..start + at + 1 + name.len();
                let shown = document.quote(range.clone(), "a name");
                let problem = format!(
                    "has {shown} in a path with no dollar sign, so the path holds the variable's name and not its value"
                );
                found.push(ScriptFault::new(
                    range,
                    problem,
                    "Put the dollar sign before it",
                ));
            }
        }
    }
    found
}
