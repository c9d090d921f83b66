//! Text in a template that reaches the shell as something other than what its author meant.

use std::collections::HashSet;
use std::ops::Range;

use super::tree::VariableRead;
use super::variable_names::SUPPLIED;
use super::word::{is_name, leading_name};
use super::{Region, ShellTree};
use crate::document::Document;
use crate::script::insertions::{REFERENCE, is_from_plain_file};
use crate::script::{Script, ScriptFault};
use crate::source::FileId;
use crate::value::Step;

/// Programs that keep a `${name}` for later, so that it is rightly escaped for them.
#[rustfmt::skip]
const TAKE_CODE: [&str; 20] = [
    "alias", "awk", "bash", "docker", "dpkg-query", "envsubst", "eval", "grep", "jq", "kubectl", "perl", "python",
    "python3", "runuser", "sed", "sh", "ssh", "su", "trap", "xargs",
];

/// Programs that are run with no arguments, and whose names a template's variable may share.
#[rustfmt::skip]
const BARE_PROGRAMS: [&str; 20] = [
    "arch", "cat", "date", "dnsdomainname", "domainname", "env", "groups", "hostid", "hostname", "id",
    "locale", "logname", "ls", "nproc", "pwd", "runlevel", "tty", "uname", "users", "whoami",
];

/// Parts of the paths of files in which a `${name}` is filled in later.
#[rustfmt::skip]
const READ_LATER: [&str; 14] = [
    "$", "bin/", "cron", "env", "init.d", "profile", "rc", "service", "sh", "sysconfig", "templ", "tmpl", "tpl", "ml",
];

/// How many places of one kind are judged. Each costs a search of the script.
const JUDGED: usize = 2 * crate::limits::FINDINGS_PER_RULE;

pub fn faults(script: &Script) -> Vec<ScriptFault> {
    let Some(reading) = script.as_shell() else {
        return Vec::new();
    };
    let (document, tree) = (&*script.document, &*reading.tree);
    let mut faults = references(document, tree);
    for (at, _) in document.text.match_indices("\\${").take(JUDGED) {
        faults.extend(escaped_twice(document, tree, at));
    }
    for (at, _) in document.text.match_indices("$(") {
        faults.extend(variable_in_parentheses(document, tree, at));
    }
    faults
}

/// The `$${` of a script that is read as it is, and is no template. `file_name` names a file.
pub fn needless_escapes<'s>(
    script: &Script,
    file_name: impl Fn(FileId) -> &'s str,
) -> Vec<Range<usize>> {
    let Some(reading) = script.as_shell() else {
        return Vec::new();
    };
    let document = &script.document;
    let mut escapes = template_escapes(document, &reading.tree);
    escapes.retain(|range| is_from_plain_file(document, range.start));
    let first = escapes
        .first()
        .and_then(|range| document.span(range.clone()));
    if !first.is_some_and(|span| is_plain_script(document, &reading.tree, file_name(span.file))) {
        escapes.clear();
    }
    escapes
}

/// The place of the first `${var.name}` that a file holds which is not read as a template.
pub fn unfilled_reference(document: &Document, tree: &ShellTree) -> Option<Range<usize>> {
    let mut found = REFERENCE
        .find_iter(&document.text)
        .map(|found| found.range());
    found.find(|range| {
        document.text[range.clone()].starts_with("${") && is_expanded(document, tree, range.start)
    })
}

/// Each `$${` that the shell expands, where a template would have left `${`. Elsewhere it may be
/// an escape of systemd, Make or Compose.
pub fn template_escapes(document: &Document, tree: &ShellTree) -> Vec<Range<usize>> {
    let found = document.text.match_indices("$${");
    let expanded =
        found.filter(|(at, _)| tree.expands(*at) && !document.text[..*at].ends_with('\\'));
    expanded.map(|(at, escape)| at..at + escape.len()).collect()
}

/// Whether a script from a file of this name has nothing that a template would fill in.
fn is_plain_script(document: &Document, tree: &ShellTree, file_name: &str) -> bool {
    let has_template_name = [".tpl", ".tftpl", ".tmpl", "template"].iter().any(|part| {
        let name = file_name.rsplit('/').next().unwrap_or(file_name);
        name.contains(part)
    });
    let assignments = tree
        .commands
        .iter()
        .flat_map(|command| &command.assignments);
    let mut set: HashSet<&str> = assignments.map(|one| one.name.as_str()).collect();
    set.extend(tree.bound_names.iter().map(String::as_str));
    set.extend(SUPPLIED);
    let is_placeholder = |read: &VariableRead| {
        let has_braces = document.text[read.range.clone()].starts_with("${");
        has_braces && is_name(&read.name) && !read.has_default && !set.contains(read.name.as_str())
    };
    file_name.ends_with(".sh")
        && !has_template_name
        && !document.text.contains("%{ ")
        && !tree.reads.iter().any(is_placeholder)
}

fn is_expanded(document: &Document, tree: &ShellTree, at: usize) -> bool {
    tree.expands(at) && !document.text[..at].ends_with(['\\', '$'])
}

/// `$(var.name)`, `$var.name` and `$${var.name}`.
fn references(document: &Document, tree: &ShellTree) -> Vec<ScriptFault> {
    let mut faults = Vec::new();
    for found in REFERENCE.find_iter(&document.text).take(JUDGED) {
        let (range, written) = (found.range(), found.as_str());
        let name = leading_name(&written[1..]);
        let outcome = match written.as_bytes()[1] {
            b'(' => "runs it as a command",
            b'{' if is_from_plain_file(document, range.start) => continue,
            b'{' => "stops at a bad substitution",
            _ if is_set(document, name) => continue,
            _ => "reads an unset variable",
        };
        if is_expanded(document, tree, range.start) {
            let shown = document.quote(range.clone(), "a reference");
            faults.push(ScriptFault::new(
                range,
                format!("holds {shown}, which Terraform does not fill in, so the shell {outcome}"),
                "Write it as ${...}, with one `$`; in a template file, use the name that the call gives it",
            ));
        }
    }
    faults
}

/// Whether the script could give a value to a variable of this name.
fn is_set(document: &Document, name: &str) -> bool {
    let text = &document.text;
    text.match_indices(name).any(|(at, _)| {
        let starts_word = text[..at].ends_with([' ', '\t', '\n', ';']) || at == 0;
        starts_word && text[at + name.len()..].starts_with(['=', ' ', ';', '\n'])
    })
}

/// `$(name)`, where the template is given `name`.
fn variable_in_parentheses(
    document: &Document,
    tree: &ShellTree,
    at: usize,
) -> Option<ScriptFault> {
    let name = leading_name(&document.text[at + "$(".len()..]);
    let end = at + "$(".len() + name.len();
    if !document.text[end..].starts_with(')')
        || BARE_PROGRAMS.contains(&name)
        || !is_expanded(document, tree, at)
    {
        return None;
    }
    let is_given = document.piece_at(at)?.origin.has(Step::unfilled(name));
    (is_given && tree.function_named(name).is_none()).then(|| {
        ScriptFault::new(
            at..end + 1,
            format!("holds `$({name})`, which Terraform does not fill in, so the shell runs it as a command"),
            format!("Write ${{{name}}}"),
        )
    })
}

/// `\$${name}`, which is escaped for Terraform and for the shell, so that neither fills it in.
fn escaped_twice(document: &Document, tree: &ShellTree, at: usize) -> Option<ScriptFault> {
    let name = leading_name(&document.text[at + "\\${".len()..]);
    let end = at + "\\${".len() + name.len();
    let is_in_command = matches!(tree.region_at(at), Region::Code | Region::DoubleQuoted);
    if !is_name(name) || !document.text[end..].starts_with('}') || !is_in_command {
        return None;
    }
    if is_from_plain_file(document, at)
        || document.text[..at].ends_with('\\')
        || document.is_secret(at..end)
    {
        return None;
    }
    let command = tree.command_at(at)?;
    let is_printed = command
        .call()
        .is_some_and(|call| super::is_printer(call.name()));
    let is_settings = command.output().is_some_and(|(path, _)| {
        let is_read_later = READ_LATER.iter().any(|part| path.text.contains(part));
        !is_read_later && !document.text.contains("envsubst")
    });
    let keeps_it = command
        .words
        .iter()
        .any(|word| TAKE_CODE.contains(&word.file_name()))
        || command
            .assignments
            .iter()
            .any(|one| one.range.contains(&at))
        || tree.function_named(command.name()).is_some()
        || is_printed
            && !is_settings
            && (!tree.only_prints(command) || command.flow.is_in_redirected_block);
    let is_given = document.piece_at(end)?.origin.has(Step::unfilled(name));
    let is_assigned = || {
        tree.commands
            .iter()
            .flat_map(|one| &one.assignments)
            .any(|one| one.name == name)
    };
    let remedy = match (keeps_it, is_given) {
        (true, _) => return None,
        _ if is_assigned() || tree.bound_names.iter().any(|bound| bound == name) => {
            format!("Write $${{{name}}} for the shell's variable")
        }
        (_, true) => format!("Write ${{{name}}} for the template's variable"),
        _ => return None,
    };
    let problem = format!("holds `\\$${{{name}}}`, which neither Terraform nor the shell fills in");
    Some(ScriptFault::new(at..end + 1, problem, remedy))
}
