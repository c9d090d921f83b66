//! Commands that a template's `~}` joins to the line before them.

use super::vocabulary::{is_assignment, starts_with_command};
use super::{Region, ShellTree};
use crate::script::insertions::marker_before;
use crate::script::{Script, ScriptFault};
use crate::source::FileId;

/// `source` gives the text of a file.
pub fn faults<'s>(script: &Script, source: impl Fn(FileId) -> &'s str) -> Vec<ScriptFault> {
    let document = &script.document;
    let Some(reading) = script.as_shell() else {
        return Vec::new();
    };
    let mut faults = Vec::new();
    for (range, piece) in document.pieces_in(0..document.text.len()) {
        if let Some(span) = piece.origin.span.filter(|_| piece.is_verbatim())
            && let Some(marker) = marker_before(source(span.file), span)
            && is_joined(script, &reading.tree, range.start)
        {
            let fault = ScriptFault::new(
                document.rest_of_line(range.start),
                "has two lines joined by `~}`, which removes the line break after it, so the \
                 second command never runs",
                "Remove the `~`",
            );
            let joined = fault.range.clone();
            faults.push(
                fault
                    .caused_at(marker)
                    .related(joined, "this joins the line before"),
            );
        }
    }
    faults
}

fn is_joined(script: &Script, tree: &ShellTree, offset: usize) -> bool {
    let document = &script.document;
    let first = document.start_of_line(offset);
    let second = document.text[document.rest_of_line(offset)].trim();
    let (name, arguments) = second.split_once(' ').unwrap_or_default();
    let has_options = name.starts_with(char::is_alphabetic) && arguments.starts_with('-');
    let is_program = name.starts_with('/') || ["if", "for", "while", "case"].contains(&name);
    let is_command =
        starts_with_command(second) || is_assignment(second) || has_options || is_program;
    if first.trim().is_empty() || !is_command {
        return false;
    }
    match tree.region_at(offset) {
        Region::Comment => true,
        // A space before the directive shows that the line is meant to go on.
        Region::Code if first.ends_with([' ', '\t']) => false,
        Region::Code => !first.ends_with([';', '&', '|', '(', '{', '=', ',', '\\']),
        _ => false,
    }
}
