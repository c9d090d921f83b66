//! Answers the editor's questions from the latest results.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use lsp_server::{ErrorCode, Request, Response};
use lsp_types::request::{CodeActionRequest, HoverRequest, InlayHintRequest, Request as _};
use lsp_types::{Position, Range};
use serde::Deserialize;
use serde_json::{Value, json};

use super::project::Project;
use super::results::{MergedDiagnostic, SizeHint};
use super::{Server, uri};
use crate::finding::Fix;
use crate::wording::listed;

pub fn answer(server: &Server, Request { id, method, params }: Request) -> Response {
    let handler = match method.as_str() {
        HoverRequest::METHOD => hover,
        InlayHintRequest::METHOD => inlay_hints,
        CodeActionRequest::METHOD => code_actions,
        _ => {
            return Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("{method} is not supported"),
            );
        }
    };
    let (Some(address), Some(range)) = (params["textDocument"]["uri"].as_str(), range_of(&params))
    else {
        let message = "expected a document and a position or range".to_owned();
        return Response::new_err(id, ErrorCode::InvalidParams as i32, message);
    };
    match uri::to_path(address) {
        Some(path) => Response::new_ok(id, handler(server, &path, range)),
        None => Response::new_ok(id, Value::Null),
    }
}

/// A request's range, or its position as an empty range.
fn range_of(params: &Value) -> Option<Range> {
    match Position::deserialize(&params["position"]) {
        Ok(at) => Some(Range::new(at, at)),
        Err(_) => Range::deserialize(&params["range"]).ok(),
    }
}

fn overlap(a: Range, b: Range) -> bool {
    a.start <= b.end && b.start <= a.end
}

fn end_of_line(at: Position) -> Position {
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

fn hover(server: &Server, path: &Path, at: Range) -> Value {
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

fn inlay_hints(server: &Server, path: &Path, range: Range) -> Value {
    let mut found = sizes(server, path, range);
    found.retain(|size| size.inlay.is_some());
    found.dedup_by_key(|size| size.range);
    let hint = |size: &SizeHint| json!({ "position": size.range.end, "label": size.inlay, "paddingLeft": true });
    found.into_iter().map(hint).collect()
}

fn code_actions(server: &Server, path: &Path, range: Range) -> Value {
    let lines = Range::new(Position::new(range.start.line, 0), end_of_line(range.end));
    let mut actions = Vec::new();
    for merged in server.diagnostics() {
        let found = merged.strongest;
        if found.path == path && overlap(found.diagnostic.range, lines) {
            actions.extend(quick_fix(server, &merged));
        }
    }
    actions.into()
}

/// `None` unless the diagnostic has a fix that can be proven.
fn quick_fix(server: &Server, merged: &MergedDiagnostic) -> Option<Value> {
    let found = merged.strongest;
    let fix = found.fix.as_ref()?;
    let has_found = |project: &&Project| {
        let mut diagnostics = project.results().flat_map(|results| &results.diagnostics);
        diagnostics.any(|own| std::ptr::eq(own, found))
    };
    let project = server.projects.iter().find(has_found)?;
    let proven = project.prove(&fix.proposal, server.overrides, &server.buffers)?;
    let mut changes = serde_json::Map::new();
    for (path, edits) in &proven.by_file {
        changes.insert(server.address_of(path)?.as_str().to_owned(), json!(edits));
    }
    let mut title = fix.title.to_owned();
    if proven.changes_applied_value {
        title += &format!(". {}", Fix::REPLACEMENT_WARNING);
    }
    Some(json!({
        "title": title,
        "kind": "quickfix",
        "diagnostics": [merged.diagnostic()],
        "isPreferred": true,
        "edit": { "changes": changes },
    }))
}
