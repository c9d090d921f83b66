//! Finds the first syntax error in YAML that no reasonable filling of its holes would mend.
//!
//! What a hole decides is blanked. After a gap it is not known which lists and mappings are open,
//! so each block that follows is parsed by itself, until one is at the top level again.

use super::outline::{Outline, Statement};
use super::{YamlDialect, parse};
use crate::document::Document;
use crate::document::holes::without_open_escapes;
use crate::yaml::{SyntaxErrorKind, YamlError};

pub fn first_fault(
    document: &Document,
    outline: &Outline,
    dialect: YamlDialect,
) -> Option<YamlError> {
    let text = decided_text(document, outline);
    let mut start = 0;
    let mut context = String::new();
    for next in block_starts(outline).into_iter().map(Some).chain([None]) {
        let end = next.map_or(text.len(), |statement| statement.start);
        match parse(&(context.clone() + &text[start..end]), dialect).documents {
            Err(YamlError::Syntax(error)) if error.kind == SyntaxErrorKind::ColonInBrackets => {}
            Err(YamlError::Syntax(mut error)) => {
                error.at = start + error.at.saturating_sub(context.len());
                error.start = start + error.start.saturating_sub(context.len());
                return Some(YamlError::Syntax(error));
            }
            Err(limit) => return Some(limit),
            Ok(_) => {}
        }
        let next = next?;
        start = end;
        // A key with no value may be followed by items and by further keys, but not by text.
        let is_root = outline.up_to(next.start).len() == 1 && next.key.is_none() && !next.is_item;
        if !is_root {
            context = format!("{}key:\n", " ".repeat(next.indent));
        }
    }
    None
}

/// The document's text, with line breaks in place of all that a hole decides.
fn decided_text(document: &Document, outline: &Outline) -> String {
    let mut text = without_open_escapes(&document.text);
    for range in &outline.undecided {
        text.replace_range(range.clone(), &"\n".repeat(range.len()));
    }
    // Any later alias may refer to an anchor that is in a hole, or in another block.
    let first_gap = outline
        .undecided
        .first()
        .map_or(text.len(), |gap| gap.start);
    for (distance, _) in document.text[first_gap..].match_indices('*') {
        let at = first_gap + distance;
        if text[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_') {
            text.replace_range(at..at + 1, "_");
        }
    }
    text
}

fn block_starts(outline: &Outline) -> Vec<&Statement> {
    let mut starts = Vec::new();
    let mut indent = 0;
    for statement in &outline.statements {
        // What is in an item stands at least two columns to the right of its dash.
        let is_misaligned_item =
            statement.is_item && statement.indent + 1 == indent && !statement.is_aligned;
        if statement.follows_gap || statement.indent < indent && !is_misaligned_item {
            starts.push(statement);
            indent = statement.indent;
        }
    }
    starts
}
