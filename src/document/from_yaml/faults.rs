//! Finds the first syntax error in YAML that no reasonable filling of its holes would mend.
//!
//! What a hole decides is blanked. After a gap it is not known which lists and mappings are open,
//! so each block that follows is parsed by itself, until one is at the top level again.

use std::ops::Range;

use super::outline::{YamlEntry, YamlOutline};
use super::{YamlDialect, parse};
use crate::document::Document;
use crate::document::holes::without_open_escapes;
use crate::yaml::YamlError;

pub fn first_fault(
    document: &Document,
    outline: &YamlOutline,
    dialect: YamlDialect,
) -> Option<YamlError> {
    let text = decided_text(document, outline);
    let starts = block_starts(outline);
    let end_of = |index: usize| starts.get(index).map_or(text.len(), |next| next.start);
    if let Some(error) = error_in("", &text, 0..end_of(0), dialect) {
        return Some(error);
    }
    for (index, first) in starts.iter().enumerate() {
        let is_entry = first.key.is_some() || first.is_item;
        let is_root = !is_entry && outline.up_to(first.start).len() == 1;
        // A key with no value may be followed by items and by further keys, but not by text.
        let key = format!("{}key:\n", " ".repeat(first.indent));
        let before = if is_root { "" } else { &key };
        if let Some(error) = error_in(before, &text, first.start..end_of(index + 1), dialect) {
            return Some(error);
        }
    }
    let mut entries = outline.loose_entries.iter();
    entries.find_map(|entry| error_in("", &document.text, entry.clone(), dialect))
}

/// The error in a part of the text, when it is parsed after `before`.
fn error_in(
    before: &str,
    text: &str,
    part: Range<usize>,
    dialect: YamlDialect,
) -> Option<YamlError> {
    let stream = parse(&format!("{before}{}", &text[part.clone()]), dialect);
    match stream.documents.err()? {
        YamlError::Syntax(error) if super::may_be_accepted(&error, dialect) => None,
        YamlError::Syntax(mut error) => {
            error.at = part.start + error.at.saturating_sub(before.len());
            error.start = part.start + error.start.saturating_sub(before.len());
            Some(YamlError::Syntax(error))
        }
        limit => Some(limit),
    }
}

/// The document's text, with line breaks in place of all that a hole decides.
fn decided_text(document: &Document, outline: &YamlOutline) -> String {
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

fn block_starts(outline: &YamlOutline) -> Vec<&YamlEntry> {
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
