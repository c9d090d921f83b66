//! Variables that a script reads and nothing sets.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::tree::VariableRead;
use super::variable_names::{
    AMBIGUOUS_FOREIGN, FOREIGN, RELEASE_NAMES, SUPPLIED, SUPPLIED_PREFIXES,
};
use super::word::{is_name, is_name_character, leading_name};
use super::{Region, ShellCommand, ShellTree, interpreter};
use crate::document::is_hole;
use crate::finding::Severity;
use crate::script::{Script, ScriptFault, ScriptPlace, Timing};
use crate::value::Step;

/// The commands whose arguments name the variables that they set.
#[rustfmt::skip]
const SETTERS: [&str; 12] = [
    "declare", "export", "getopts", "let", "local", "mapfile", "printf", "read", "readarray",
    "readonly", "typeset", "wait",
];

/// What is known of a script's surroundings.
pub struct VariableSources<'a> {
    /// cloud-init runs the payload, with hardly anything in the environment.
    pub is_under_cloud_init: bool,
    /// The whole text of each part of the payload.
    pub payload: Vec<&'a str>,
}

struct VariableInquiry<'s> {
    script: &'s Script,
    tree: &'s ShellTree,
    sources: &'s VariableSources<'s>,
    set: BTreeSet<&'s str>,
    /// The names that the script expects may be unset.
    optional: HashSet<&'s str>,
    /// Where a sourced file, `eval` or a hole may first set anything.
    open_from: Option<usize>,
    /// Where `set -u` first holds.
    strict_from: Option<usize>,
}

pub fn faults(script: &Script, sources: &VariableSources) -> Vec<ScriptFault> {
    let Some(tree) = script.shell_tree().filter(|tree| !tree.reads.is_empty()) else {
        return Vec::new();
    };
    let inquiry = VariableInquiry {
        script,
        tree,
        sources,
        set: set_names(script, tree),
        optional: optional_names(tree),
        open_from: first_opening(script, tree),
        strict_from: first_strict(script, tree),
    };
    let mut faults = Vec::new();
    let mut judged = HashSet::new();
    let mut texts_with_faults = HashSet::new();
    for read in &tree.reads {
        let is_unset = !read.has_default
            && !is_part_of_other_syntax(script, read)
            && !inquiry.set.contains(read.name.as_str());
        let region = tree.region_at(read.range.start);
        // Each name costs a search of the payload.
        let is_new = is_unset
            && judged.len() < crate::limits::FINDINGS_PER_RULE
            && judged.insert((&read.name, region == Region::Heredoc { is_quoted: false }));
        if !is_new {
            continue;
        }
        if let Some(fault) = inquiry.given_to_template(read) {
            faults.push(fault);
        } else if let Some((text, fault)) = inquiry.meant_for_another_program(read) {
            // Quoting the delimiter mends them all.
            if texts_with_faults.insert(text.start) {
                faults.push(fault);
            }
        } else {
            faults.extend(inquiry.never_set(read));
        }
    }
    faults
}

impl VariableInquiry<'_> {
    fn shown(&self, read: &VariableRead) -> String {
        self.script.document.quote(read.range.clone(), "a variable")
    }

    fn is_run_by_agent(&self) -> bool {
        matches!(
            self.script.place,
            ScriptPlace::Payload | ScriptPlace::Commands(_)
        ) && self.script.launch.timing == Timing::Awaited
    }

    /// Whether nothing outside the script's own assignments can have set it.
    fn is_certainly_unset(&self, read: &VariableRead) -> bool {
        let name = read.name.as_str();
        let may_run_later = read.flow.function.is_some() || read.flow.is_in_loop;
        let is_open = self
            .open_from
            .is_some_and(|from| from < read.range.start || may_run_later);
        // Another script may export it, or a unit may set it.
        let is_inherited = || self.sources.payload.iter().any(|text| assigns(text, name));
        is_name(name) && !is_open && (self.is_run_by_agent() || !is_inherited())
    }

    fn is_supplied(&self, name: &str) -> bool {
        let reads_release = || self.script.document.text.contains("-release");
        SUPPLIED.contains(&name) && (!RELEASE_NAMES.contains(&name) || reads_release())
            || SUPPLIED_PREFIXES
                .iter()
                .any(|prefix| name.starts_with(prefix))
            || name.to_lowercase().ends_with("_proxy")
    }

    fn given_to_template(&self, read: &VariableRead) -> Option<ScriptFault> {
        let document = &self.script.document;
        if document.text[..read.range.start].ends_with('\\') {
            return None;
        }
        let origin = &document.piece_at(read.range.end - 1)?.origin;
        let as_given = [read.name.clone(), read.name.to_lowercase()];
        let name = as_given
            .into_iter()
            .find(|name| origin.has(Step::unfilled(name)))?;
        if self.is_supplied(&read.name) || !self.is_certainly_unset(read) {
            return None;
        }
        let problem = format!(
            "reads {}, which Terraform leaves alone and the script never sets",
            self.shown(read)
        );
        let remedy = format!("Write ${{{name}}} for the template's variable");
        Some(ScriptFault::new(read.range.clone(), problem, remedy))
    }

    /// The fault, and the range of the text that holds the variable.
    fn meant_for_another_program(
        &self,
        read: &VariableRead,
    ) -> Option<(Range<usize>, ScriptFault)> {
        let at = read.range.start;
        let command = self.tree.command_at(at)?;
        let is_body = self.tree.region_at(at) == Region::Heredoc { is_quoted: false };
        let bodies = command.here_documents().map(|document| &document.body);
        let text = bodies
            .chain(&command.words)
            .find(|word| word.range.contains(&at))?;
        let name = read.name.as_str();
        let is_parameter = name.parse::<u8>().is_ok_and(|number| number > 0);
        let is_foreign = if is_parameter {
            let is_awk = command
                .call()
                .is_some_and(|call| call.name().ends_with("awk"));
            let has_no_arguments = self.is_run_by_agent() && read.flow.function.is_none();
            has_no_arguments && (is_body || is_awk) && !self.script.document.text.contains("set --")
        } else if self.tree.only_prints(command) || self.is_supplied(name) {
            false
        } else {
            let is_nginx = text.text.contains("proxy_") || text.text.contains("location ");
            // The author of `\\$name` meant one backslash.
            let is_escaped_twice = self.script.document.text[..at].ends_with('\\');
            is_escaped_twice && self.is_certainly_unset(read)
                || FOREIGN.contains(&name) && (is_body || self.is_certainly_unset(read))
                || AMBIGUOUS_FOREIGN.contains(&name) && is_nginx
                || is_body && sets_for_itself(&text.text, name) && self.is_certainly_unset(read)
        };
        if !is_foreign {
            return None;
        }
        let (place, remedy) = if is_body {
            (
                "an unquoted here-document",
                "Put a backslash before each such `$`, or quote the delimiter",
            )
        } else {
            (
                "double quotes",
                "Put one backslash before each such `$`, or use single quotes",
            )
        };
        let problem = format!(
            "has {} in {place}, so the shell replaces it with nothing before another program can read it",
            self.shown(read)
        );
        Some((
            text.range.clone(),
            ScriptFault::new(read.range.clone(), problem, remedy),
        ))
    }

    fn never_set(&self, read: &VariableRead) -> Option<ScriptFault> {
        let name = read.name.as_str();
        if !self.is_certainly_unset(read) {
            return None;
        }
        let shown = self.shown(read);
        let range = read.range.clone();
        let has_bare_environment = self.sources.is_under_cloud_init && self.is_run_by_agent();
        let is_strict = self.strict_from.is_some_and(|from| from < range.start);
        if name == "HOME" && has_bare_environment && is_strict {
            let problem = format!(
                "reads {shown} under `set -u`, and cloud-init does not set it, so the script stops there"
            );
            return Some(ScriptFault::new(
                range,
                problem,
                "Set it first, as with export HOME=/root",
            ));
        }
        if self.is_supplied(name) || self.optional.contains(name) {
            return None;
        }
        let problem = format!("reads {shown}, which it never sets");
        if let Some(meant) = self
            .near_miss(name)
            .filter(|_| !self.script.document.is_secret(range.clone()))
        {
            let remedy = format!(
                "Write the name that it does set, `{meant}`, in braces if a letter or `_` follows"
            );
            let remedy = if name.starts_with(&format!("{meant}_")) {
                remedy
            } else {
                format!("Write the name that it does set, `{meant}`")
            };
            return Some(ScriptFault::new(range, problem, remedy));
        }
        // Braces are how a template's variable looks, when it is escaped or never filled in.
        let has_braces = self.script.document.text[range.clone()].starts_with("${");
        let origin = &self.script.document.piece_at(range.start)?.origin;
        let remedy = match origin.read_by() {
            Some(_) => "Set it, or read the file with templatefile() and give it a value",
            None => "Set it, or give the template a value and write it with one `$`",
        };
        let fault = ScriptFault::new(range, problem, remedy).at_most(Severity::Notice);
        // With `$${` in it, the whole file is reported as a template that is not rendered.
        let is_reported = origin.read_by().is_some() && self.script.document.text.contains("$${");
        (has_braces && has_bare_environment && !is_reported).then_some(fault)
    }

    /// A name that is set, and that this one was likely meant to be.
    fn near_miss(&self, name: &str) -> Option<&str> {
        fn plain(name: &str) -> impl Iterator<Item = u8> {
            let kept = name.bytes().filter(|byte| *byte != b'_');
            kept.map(|byte| byte.to_ascii_lowercase())
        }
        let is_read = |other: &str| self.tree.reads.iter().any(|read| read.name == other);
        self.set.iter().copied().find(|other| {
            let is_respelt = other.len() > 2 && plain(other).eq(plain(name));
            let is_mistyped = name.len() > 4
                && other.len().abs_diff(name.len()) <= 1
                && crate::wording::differ_by_one_typo(name, other);
            let is_run_on = name.strip_prefix(other).is_some_and(|rest| {
                let changes_case =
                    rest.contains(char::is_lowercase) != other.contains(char::is_lowercase);
                rest.starts_with('_') && (changes_case || !is_read(other))
            });
            is_respelt || is_mistyped || other.len() > 2 && is_run_on
        })
    }
}

/// `${var.name}` has a rule of its own, and old releases of `template_file` read `$$` as `$`.
fn is_part_of_other_syntax(script: &Script, read: &VariableRead) -> bool {
    let text = &script.document.text;
    let after_name = text[read.range.clone()]
        .trim_start_matches(['$', '{'])
        .strip_prefix(&read.name);
    after_name.is_some_and(|rest| rest.starts_with('.')) || text[..read.range.start].ends_with('$')
}

fn set_names<'t>(script: &Script, tree: &'t ShellTree) -> BTreeSet<&'t str> {
    let mut names: BTreeSet<&str> = tree.bound_names.iter().map(String::as_str).collect();
    for command in &tree.commands {
        for assignment in &command.assignments {
            let written = &script.document.text[assignment.range.clone()];
            if assignment.value.is_none()
                || !is_handover(
                    &written[assignment.name.len().min(written.len())..],
                    &assignment.name,
                )
            {
                names.insert(&assignment.name);
            }
        }
        let mut words = command.words.iter().map(|word| word.text.as_str());
        let is_setter =
            words.any(|word| SETTERS.contains(&word) && word != "printf" || word == "-v");
        // A function may be handed the name of the variable that it sets.
        if is_setter
            || tree
                .function_named(command.name())
                .is_some_and(|own| own.sets_by_name)
        {
            let arguments = command.words.iter().skip(1);
            names.extend(arguments.map(|word| leading_name(word.text.trim_start_matches("-a"))));
        }
    }
    names
}

/// Whether what follows a name is `=$name`, which sets nothing new.
fn is_handover(rest: &str, name: &str) -> bool {
    let value = rest.trim_start_matches(['=', '"']).strip_prefix('$');
    let after = value.and_then(|value| value.trim_start_matches('{').strip_prefix(name));
    after.is_some_and(|after| {
        let after = after.trim_start_matches(['}', '"']);
        after.is_empty() || after.starts_with('\n')
    })
}

/// What follows each occurrence of a whole name.
fn after_name<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let places = text.match_indices(name);
    let sides = places.map(move |(at, _)| (&text[..at], &text[at + name.len()..]));
    sides.filter(|(before, after)| {
        !before.ends_with(is_name_character) && !after.starts_with(is_name_character)
    })
}

/// Whether some text, in any language, gives a name a value.
fn assigns(text: &str, name: &str) -> bool {
    after_name(text, name).any(|(_, after)| after.starts_with('=') && !is_handover(after, name))
}

/// Whether the script or the PHP in a here-document sets a name before it reads it.
fn sets_for_itself(body: &str, name: &str) -> bool {
    let is_code = body.trim_start().starts_with("#!")
        || body.contains("<?php")
        || body.contains("\nfi\n")
        || body.contains("done\n");
    is_code
        && after_name(body, name).any(|(before, after)| {
            let is_assigned =
                after.trim_start_matches(' ').starts_with('=') && !is_handover(after, name);
            is_assigned
                || ["for ", "read ", "read -r "]
                    .iter()
                    .any(|word| before.ends_with(word))
        })
}

fn optional_names(tree: &ShellTree) -> HashSet<&str> {
    let is_test = |command: &ShellCommand| ["[", "[[", "test"].contains(&command.name());
    let mut names = HashSet::new();
    for read in &tree.reads {
        if read.has_default || tree.command_at(read.range.start).is_some_and(is_test) {
            names.insert(read.name.as_str());
        }
    }
    names
}

fn first_opening(script: &Script, tree: &ShellTree) -> Option<usize> {
    // A file with no first line is there to be sourced, by a script with variables of its own.
    let is_sourced =
        matches!(script.place, ScriptPlace::File(_)) && !script.document.text.starts_with("#!");
    if is_sourced || !script.is_read_whole() {
        return Some(0);
    }
    let opens = |command: &&ShellCommand| {
        let mut arguments = command.words.iter().skip(1);
        match command.name() {
            "." | "source" => !arguments.any(|path| path.text.ends_with("-release")),
            "eval" => true,
            name if SETTERS.contains(&name) && name != "printf" => {
                arguments.any(|word| word.may_be_option())
            }
            name => name.starts_with(is_hole),
        }
    };
    Some(tree.commands.iter().find(opens)?.range.start)
}

fn first_strict(script: &Script, tree: &ShellTree) -> Option<usize> {
    let text = &script.document.text;
    if text.contains("set +u") || text.contains("+o nounset") {
        return None;
    }
    if interpreter::options(text).contains('u') {
        return Some(0);
    }
    let is_strict = |command: &&ShellCommand| {
        let call = command
            .call()
            .filter(|call| call.name() == "set" && !command.flow.is_conditional);
        call.is_some_and(|call| call.has_letter('u') || call.has_argument("nounset"))
    };
    Some(tree.commands.iter().find(is_strict)?.range.start)
}
