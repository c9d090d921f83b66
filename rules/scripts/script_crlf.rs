//! A script has carriage returns that nothing on its way to the shell removes.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::Document;
use crate::payload::{BootPayload, Crlf, Format, Part};
use crate::script::shell::{Region, ShellTree};

const REMEDY: &str = "Save it with LF line ends, or wrap it in replace(..., \"\\r\\n\", \"\\n\")";

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    if payload.crlf() == Crlf::Converted {
        return Vec::new();
    }
    let mut found = Vec::new();
    for part in payload.parts() {
        if part.document.text.contains("\r\n") {
            found.extend(diagnose(context, payload, part));
        }
    }
    found
}

fn diagnose(context: &RuleContext, payload: &BootPayload, part: &Part) -> Option<Diagnosis> {
    let script = &part.document;
    let is_shell_script = payload.is_shell_script(part);
    let first_line = script.text.split('\n').next()?;
    if first_line.ends_with('\r') {
        let keeps_returns = payload.crlf() == Crlf::Kept && !payload.is_for_windows();
        if !keeps_returns || !(is_shell_script || part.format == Format::Script) {
            return None;
        }
        let fact = format!(
            "{} has CRLF line ends, which {} does not convert",
            context.name,
            context.sink.platform()
        );
        return Some(at_line_end(fact, script, 0));
    }
    if !is_shell_script {
        return None;
    }
    let fact = format!(
        "{} mixes LF and CRLF line ends, so the shell reads the CR as part of a command",
        context.name
    );
    Some(at_line_end(fact, script, first_harmful_return(script)?))
}

/// In data and in comments, a carriage return does no harm.
fn first_harmful_return(script: &Document) -> Option<usize> {
    let tree = ShellTree::of(&script.text);
    let (at, _) = script
        .text
        .match_indices("\r\n")
        .find(|(at, _)| is_in_command(&tree, script, *at))?;
    let is_quoted = script
        .insertions(at)
        .iter()
        .any(|insertion| script.text[..insertion.range.start].ends_with('"'));
    if is_quoted { None } else { Some(at) }
}

fn is_in_command(tree: &ShellTree, script: &Document, line_end: usize) -> bool {
    // The parser ends a comment before the carriage return.
    let last = line_end.saturating_sub(1).max(script.line(line_end).start);
    matches!(
        tree.region_at(line_end),
        Region::Code | Region::DoubleQuoted
    ) && tree.region_at(last) != Region::Comment
}

/// A line may start in one file and end in another, and the end is what matters.
fn at_line_end(fact: String, script: &Document, offset: usize) -> Diagnosis {
    let mut line = script.line(offset);
    if let Some((last_piece, _)) = script.pieces_in(line.end..line.end + 1).next() {
        line.start = line.start.max(last_piece.start);
    }
    Diagnosis::new(fact, REMEDY).in_document(script, line)
}
