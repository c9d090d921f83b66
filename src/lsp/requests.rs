//! Answers the editor's questions from the latest results.

use std::cmp::Reverse;
use std::path::Path;

use lsp_server::{ErrorCode, Request, Response};
use lsp_types::request::{CodeActionRequest, HoverRequest, InlayHintRequest, Request as _};
use lsp_types::{Position, Range};
use serde_json::{Value, json};

use super::Server;
use super::marks::SizeHint;

pub fn answer(server: &Server, Request { id, method, params }: Request) -> Response {
    let handler = match method.as_str() {
        HoverRequest::METHOD => hover,
        InlayHintRequest::METHOD => inlay_hints,
        CodeActionRequest::METHOD => code_actions,
        _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("{method} is not supported")),
    };
    let position = serde_json::from_value::<Position>(params["position"].clone()).map(|at| Range::new(at, at));
    let range = position.or_else(|_| serde_json::from_value(params["range"].clone()));
    match (params["textDocument"]["uri"].as_str(), range) {
        (Some(uri), Ok(range)) => Response::new_ok(id, super::path_of(uri).map(|path| handler(server, &path, range))),
        _ => Response::new_err(
            id,
            ErrorCode::InvalidParams as i32,
            "expected a document and a position or range".to_owned(),
        ),
    }
}

fn overlap(a: Range, b: Range) -> bool {
    a.start <= b.end && b.start <= a.end
}

/// The gauges that touch a range. Where several instances share a place, the largest comes first.
fn gauges<'s>(server: &'s Server, path: &Path, range: Range) -> Vec<&'s SizeHint> {
    let all = server.results().flat_map(|results| &results.gauges);
    let mut found: Vec<&SizeHint> = all.filter(|gauge| gauge.path == path && overlap(gauge.range, range)).collect();
    found.sort_by_key(|gauge| (gauge.range.start, Reverse(gauge.bytes)));
    found
}

fn hover(server: &Server, path: &Path, at: Range) -> Value {
    const MOST_SHOWN: usize = 3;
    // The attribute's name, before the expression, is as good a place to point at.
    let found = gauges(server, path, Range::new(at.start, Position::new(at.start.line, u32::MAX)));
    let texts: Vec<&str> = found.iter().take(MOST_SHOWN).map(|gauge| gauge.hover.as_str()).collect();
    // Plain text, so that nothing in a user's names is taken for Markdown.
    found.first().map_or(
        Value::Null,
        |first| json!({ "contents": { "kind": "plaintext", "value": texts.join("\n\n") }, "range": first.range }),
    )
}

fn inlay_hints(server: &Server, path: &Path, range: Range) -> Value {
    let mut found = gauges(server, path, range);
    found.retain(|gauge| gauge.hint.is_some());
    found.dedup_by_key(|gauge| gauge.range);
    found.iter().map(|gauge| json!({ "position": gauge.range.end, "label": gauge.hint, "paddingLeft": true })).collect()
}

fn code_actions(server: &Server, path: &Path, range: Range) -> Value {
    let lines = Range::new(Position::new(range.start.line, 0), Position::new(range.end.line, u32::MAX));
    let marks = server.marks().into_iter().filter(|mark| mark.path == path && overlap(mark.diagnostic.range, lines));
    let actions = marks.filter_map(|mark| {
        let ((title, edits), uri) = (mark.fix.as_ref()?, server.address_of(path)?);
        let edit = json!({ "changes": { uri.as_str(): edits } });
        Some(json!({ "title": title, "kind": "quickfix", "diagnostics": [mark.diagnostic], "isPreferred": true, "edit": edit }))
    });
    actions.collect()
}
