//! Each payload's size against its limit, on hover and as an inlay hint.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use lsp_types::{Position, Range};
use serde_json::{Value, json};

use super::results::SizeHint;
use super::server::Server;
use crate::wording::listed;

pub fn overlap(a: Range, b: Range) -> bool {
    a.start <= b.end && b.start <= a.end
}

pub fn end_of_line(at: Position) -> Position {
    Position::new(at.line, u32::MAX)
}

/// The sizes that touch a range. Where several instances share a place, the largest comes first.
fn sizes<'s>(server: &'s Server, path: &Path, range: Range) -> Vec<&'s SizeHint> {
    let all = server.results().flat_map(|results| &results.sizes);
    let mut found: Vec<&SizeHint> = all
        .filter(|size| size.path == path && overlap(size.range, range))
        .collect();
    found.sort_by_key(|size| (size.range.start, Reverse(size.bytes)));
    found
}

pub fn hover(server: &Server, path: &Path, at: Range) -> Value {
    const MOST_SHOWN: usize = 3;
    // The attribute's name, before the expression, is as good a place to point at.
    let found = sizes(server, path, Range::new(at.start, end_of_line(at.start)));
    let Some(first) = found.first() else {
        return Value::Null;
    };
    let mut texts: Vec<String> = Vec::new();
    let mut shown = Vec::new();
    for size in &found {
        if shown.len() == MOST_SHOWN || shown.contains(&&size.hover) {
            continue;
        }
        shown.push(&size.hover);
        let alike = found.iter().filter(|other| other.hover == size.hover);
        let names: BTreeSet<&String> = alike.flat_map(|other| &other.environments).collect();
        let mut text = size.hover.clone();
        if !names.is_empty() {
            text += &format!("\nIn: {}", listed(&Vec::from_iter(names), 10));
        }
        texts.push(text);
    }
    // Plain text, so that nothing in a user's names is taken for Markdown.
    json!({
        "contents": { "kind": "plaintext", "value": texts.join("\n\n") },
        "range": first.range,
    })
}

pub fn inlay_hints(server: &Server, path: &Path, range: Range) -> Value {
    let mut found = sizes(server, path, range);
    found.retain(|size| size.inlay.is_some());
    found.dedup_by_key(|size| size.range);
    let hint = |size: &SizeHint| json!({ "position": size.range.end, "label": size.inlay, "paddingLeft": true });
    found.into_iter().map(hint).collect()
}
