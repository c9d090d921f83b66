//! Here-documents that do not end where they were meant to.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::tree::HereDocument;
use super::{ShellCommand, ShellTree, vocabulary};
use crate::document::{Document, has_hole, is_hole};
use crate::finding::Severity;
use crate::script::ScriptFault;

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[^#\n<]*(<<-?[ \t]*['"\\]?([A-Za-z_][[:word:].-]*)['"]?)"#)
        .expect("the pattern is valid")
});

/// Those of a script that parses.
pub(super) fn faults(document: &Document, tree: &ShellTree) -> Vec<ScriptFault> {
    let mut faults = Vec::new();
    for command in &tree.commands {
        for own in command.here_documents() {
            faults.extend(fault(document, command, own));
            // It leaves nothing for the command's later here-documents.
            if own.body.range.end == document.text.len() {
                break;
            }
        }
    }
    faults
}

fn fault(document: &Document, command: &ShellCommand, own: &HereDocument) -> Option<ScriptFault> {
    let body = own.body.range.clone();
    let is_unclosed = body.end == document.text.len();
    if has_hole(&own.delimiter) {
        return None;
    }
    // The parser lets spaces follow a terminator, and no shell does.
    let terminator = document.rest_of_line(body.end);
    if document.text[terminator.clone()].ends_with([' ', '\t']) {
        let rest = &document.text[terminator.end..];
        return misplaced_terminator(document, terminator, own, rest);
    }
    if let Some(line) = near_miss(document, body.clone(), &own.delimiter) {
        let rest = &document.text[line.end..body.end];
        // The terminator of a later here-document may have closed this one.
        let mut later = OPENING.captures_iter(rest);
        if !is_unclosed && !later.any(|opening| opening[2] == own.delimiter) {
            return None;
        }
        return misplaced_terminator(document, line, own, rest);
    }
    if !is_unclosed {
        return None;
    }
    // The end of the script ends a here-document too, so only commands in it show a fault.
    let text = &document.text[body];
    let is_script = text.trim_start().starts_with("#!")
        || command
            .words
            .iter()
            .any(|word| vocabulary::is_shell_name(word.file_name()))
        || command
            .output()
            .is_some_and(|(path, _)| path.text.ends_with(".sh"));
    if is_script || text.trim_end().ends_with(is_hole) {
        return None;
    }
    let leaves_its_value = document
        .insertions(own.opening.start)
        .iter()
        .any(|value| !document.text[value.range.end..].trim().is_empty());
    let has_commands = text.lines().any(vocabulary::starts_with_command);
    (has_commands || leaves_its_value)
        .then(|| never_closed(document, own.opening.clone()).at_most(Severity::Warning))
}

/// `rest` is the text that the here-document takes in after that line.
fn misplaced_terminator(
    document: &Document,
    line: Range<usize>,
    own: &HereDocument,
    rest: &str,
) -> Option<ScriptFault> {
    let fault = near_miss_fault(document, line, own.opening.clone(), &own.delimiter)?;
    if !rest.trim().is_empty() {
        return Some(fault.at_most(Severity::Warning));
    }
    let problem = "has a terminator that is not alone on its line, so it becomes the last \
                       line of the here-document";
    let fault = ScriptFault {
        problem: problem.to_owned(),
        ..fault
    };
    Some(fault.at_most(Severity::Notice))
}

/// For a script that ends inside a block: a here-document that has taken in the block's end.
pub(super) fn swallowing_the_end(document: &Document, text: &str) -> Option<ScriptFault> {
    const SEARCHED: usize = 200;
    for found in OPENING.captures_iter(text).take(SEARCHED) {
        let (opening, delimiter) = (found.get(1)?, &found[2]);
        let strips_tabs = opening.as_str().starts_with("<<-");
        let body = document.line(opening.start()).end..text.len();
        let is_terminator = |line: &str| {
            line == delimiter || strips_tabs && line.trim_start_matches('\t') == delimiter
        };
        if text[body.clone()].lines().any(is_terminator) {
            continue;
        }
        return match near_miss(document, body, delimiter) {
            Some(line) => near_miss_fault(document, line, opening.range(), delimiter),
            None => Some(never_closed(document, opening.range())),
        };
    }
    None
}

/// The first line of a body that was evidently meant to end it.
fn near_miss(document: &Document, body: Range<usize>, delimiter: &str) -> Option<Range<usize>> {
    let mut start = body.start;
    for line in document.text[body].split('\n') {
        let range = start..start + line.len();
        start = range.end + 1;
        if OPENING
            .captures(line)
            .is_some_and(|inner| &inner[2] == delimiter)
        {
            return None;
        }
        let line = line.trim();
        let is_followed = line.strip_prefix(delimiter).is_some_and(|rest| {
            let rest = rest.trim_start();
            rest.is_empty() || rest.starts_with([';', '|', '>', '&', '#', '"', '\''])
        });
        // `~}`, or a value with no final line break, joins the terminator to the line before.
        let is_joined = line.strip_suffix(delimiter).is_some_and(|before| {
            let at = range.start
                + document.text[range.clone()]
                    .rfind(delimiter)
                    .unwrap_or_default();
            let starts_piece = document
                .pieces_in(at..at + 1)
                .any(|(own, _)| own.start == at);
            starts_piece && !before.is_empty()
        });
        if is_followed || is_joined {
            return Some(range);
        }
    }
    None
}

/// `None` if a hole before the terminator may end its own line.
fn near_miss_fault(
    document: &Document,
    line: Range<usize>,
    opening: Range<usize>,
    delimiter: &str,
) -> Option<ScriptFault> {
    let (before, _) = document.text[line.clone()].split_once(delimiter)?;
    let (slip, remedy) = if before.ends_with(is_hole) {
        return None;
    } else if before.is_empty() {
        (
            "has more after it on its line",
            "Remove all that follows it, spaces too",
        )
    } else if before.trim().is_empty() {
        (
            "is indented",
            "Put it at the start of the script's line; `<<-` removes only tabs",
        )
    } else {
        (
            "is joined to the text before it",
            "Put a line break before it",
        )
    };
    let start = line.start + before.len();
    let problem = format!(
        "has a here-document whose terminator {slip}, so the commands after it become text and \
         never run"
    );
    let fault = ScriptFault::new(start..start + delimiter.len(), problem, remedy);
    Some(fault.related(opening, "the here-document starts here"))
}

fn never_closed(document: &Document, opening: Range<usize>) -> ScriptFault {
    let shown = document.quote(opening.clone(), "`<<`");
    ScriptFault::new(
        opening,
        format!(
            "has no line that ends the here-document {shown}, so the commands after it become \
             text and never run"
        ),
        "End it with a line that holds only its delimiter",
    )
}
