//! Describes where in its file a finding stands, with no line number. Indentation gives the
//! structure, which serves for YAML, HCL and scripts alike.

use crate::finding::Surroundings;
use crate::source::{SourceFile, Span};
use crate::workspace::is_values_file;

/// How far up the lines that open blocks are looked for.
const SEARCHED_LINES: usize = 200;
/// On each side of the finding.
const SIBLING_LINES: usize = 10;
const LINE_BYTES: usize = 200;

#[derive(Clone, Copy)]
struct IndentedLine<'a> {
    indent: usize,
    text: &'a str,
}

/// `None` in a file of variable values, any line of which may be secret. Elsewhere, the lines that
/// `secrets` touch are left out.
pub fn at(file: &SourceFile, span: Span, secrets: &[Span]) -> Option<Surroundings> {
    if file.is_argument() || is_values_file(file.name.as_ref()) {
        return None;
    }
    let line = |index: usize| indented_line(file, index, secrets);
    let index = file.line_index(span.start as usize);
    let own = line(index)?;
    let above = (0..index).rev().take(SEARCHED_LINES).filter_map(line);
    let below = (index + 1..).take(SEARCHED_LINES).filter_map(line);

    // A line that starts a YAML list item is a block with the lines under it.
    let starts_item = own.text.starts_with("- ");
    let is_in_block = |other: &IndentedLine| other.indent >= own.indent + usize::from(starts_item);
    let mut before = Vec::new();
    if !starts_item {
        before = texts(above.clone().take_while(is_in_block));
    }
    let after = texts(below.take_while(is_in_block));
    let siblings = [before.as_slice(), &after].concat().join("\n");

    let mut ancestors = Vec::new();
    let mut indent = own.indent;
    for other in above {
        if other.indent < indent {
            indent = other.indent;
            ancestors.push(other.text);
        }
    }
    Some(Surroundings::of([
        own.text,
        ancestors.first().unwrap_or(&""),
        ancestors.get(1).unwrap_or(&""),
        &siblings,
        before.first().unwrap_or(&""),
        after.first().unwrap_or(&""),
    ]))
}

fn texts<'a>(lines: impl Iterator<Item = IndentedLine<'a>>) -> Vec<&'a str> {
    lines.take(SIBLING_LINES).map(|line| line.text).collect()
}

/// `None` for a blank line, a comment, or a line past the end.
fn indented_line<'a>(
    file: &'a SourceFile,
    index: usize,
    secrets: &[Span],
) -> Option<IndentedLine<'a>> {
    let range = file.line_range(index);
    let whole = &file.text()[range.clone()];
    let line = &whole[..whole.floor_char_boundary(LINE_BYTES)];
    let text = line.trim();
    if text.is_empty() || text.starts_with("# ") {
        return None;
    }
    let is_secret = secrets.iter().any(|secret| {
        secret.file == file.id
            && secret.range().start < range.end
            && range.start < secret.range().end
    });
    Some(IndentedLine {
        indent: line.len() - line.trim_start().len(),
        text: if is_secret { "" } else { text },
    })
}
