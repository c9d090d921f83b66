//! Leaves out of the tree each section that does not parse because of a hole.

use std::ops::Range;

use super::lexical::{is_top_level_key, next_top_level_key};
use crate::document::{Document, is_hole};
use crate::yaml::{ScalarStyle, SyntaxError, YamlToken};

/// The offset of the hole from which the section of an error cannot be read. `text` is the
/// document's, with earlier gaps blank.
pub fn explaining_hole(
    document: &Document,
    text: &str,
    error: &SyntaxError,
    tokens: &[YamlToken],
) -> Option<usize> {
    let line = document.line(error.cause_offset().min(text.trim_end().len()));
    // The line before may end in `|` or `key:`.
    let previous_line = document.line(text[..line.start].trim_end().len()).start;
    let mut near = previous_line..line.end;
    // An open quote or bracket may be closed anywhere.
    if let Some(opening) = error.open_quote_or_bracket() {
        near.start = near.start.min(document.line(opening).start);
        near.end = near.end.max(document.line(error.at).end);
    }
    let section = last_top_level_key(text, line.start.saturating_sub(1));
    for hole in document.free_holes(section.min(near.start)..near.end) {
        // It is in an earlier gap, or is one whole node.
        if !text[hole..].starts_with(is_hole) {
            continue;
        }
        if near.contains(&hole) {
            return Some(hole);
        }
        // A hole that starts a line may hold any structure, up to the next top-level key, unless a
        // block scalar held it.
        let starts_line = text[document.line(hole).start..hole]
            .trim_start_matches([' ', '-'])
            .is_empty();
        let holds_it = |token: &YamlToken| {
            token.style == Some(ScalarStyle::Block)
                && token.range.contains(&hole)
                && token.range.end < previous_line
        };
        if starts_line && !tokens.iter().any(holds_it) {
            return Some(hole);
        }
    }
    None
}

/// Blanks from a hole's line to the next top-level key. Gives that range, with the white space
/// before it.
pub fn blank_section(document: &Document, text: &mut String, hole: usize) -> Range<usize> {
    let start = document.line(hole).start;
    let end = next_top_level_key(text, hole);
    let blank: String = text[start..end]
        .bytes()
        .map(|byte| if byte == b'\n' { '\n' } else { ' ' })
        .collect();
    text.replace_range(start..end, &blank);
    text[..start].trim_end().len()..end
}

fn last_top_level_key(text: &str, before: usize) -> usize {
    let mut line_starts = memchr::memrchr_iter(b'\n', &text.as_bytes()[..before]).map(|at| at + 1);
    line_starts
        .find(|&start| is_top_level_key(&text[start..]))
        .unwrap_or(0)
}
