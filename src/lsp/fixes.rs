//! Quick fixes. Each is proven against the unsaved text when the editor asks for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, TextEdit};
use serde_json::{Value, json};

use super::project::{EditorState, Project};
use super::results::MergedDiagnostic;
use super::server::Server;
use super::sizes::{end_of_line, overlap};
use crate::engine::ProposedFix;
use crate::finding::Fix;
use crate::source::Span;

/// A proven fix in the editor's terms.
pub struct ProvenEdit {
    by_file: BTreeMap<PathBuf, Vec<TextEdit>>,
    changes_applied_value: bool,
}

/// A fix is offered on the lines of its finding, and on those that it edits.
pub fn code_actions(server: &Server, state: &EditorState, path: &Path, range: Range) -> Value {
    let lines = Range::new(Position::new(range.start.line, 0), end_of_line(range.end));
    let is_here = |file: &Path, range: Range| file == path && overlap(range, lines);
    let mut actions: Vec<Value> = Vec::new();
    for merged in server.diagnostics(|_| true) {
        let found = merged.strongest;
        let mut edited = found.fix.iter().flat_map(|fix| &fix.places);
        if (is_here(&found.path, found.diagnostic.range)
            || edited.any(|(file, range)| is_here(file, *range)))
            && let Some(action) = quick_fix(server, state, &merged)
            && actions.iter().all(|other| other["edit"] != action["edit"])
        {
            actions.push(action);
        }
    }
    actions.into()
}

/// `None` unless the diagnostic has a fix that can be proven.
fn quick_fix(server: &Server, state: &EditorState, merged: &MergedDiagnostic) -> Option<Value> {
    let found = merged.strongest;
    let fix = found.fix.as_ref()?;
    let has_found = |project: &&Project| {
        let mut diagnostics = project.results().flat_map(|results| &results.diagnostics);
        diagnostics.any(|own| std::ptr::eq(own, found))
    };
    let project = server.projects.iter().find(has_found)?;
    if project.proofs.get(&fix.proposal).is_none() {
        let outcome = prove(project, &fix.proposal, state);
        if state.cancellation.is_requested() {
            return None;
        }
        project.proofs.get_or_init(&fix.proposal, || outcome);
    }
    let proven = project.proofs.get(&fix.proposal)?.as_ref()?;
    let mut changes = serde_json::Map::new();
    for (path, edits) in &proven.by_file {
        let address = state.buffers.address_of(path)?;
        changes.insert(address.as_str().to_owned(), json!(edits));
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

/// What to apply for a fix by itself.
fn prove(project: &Project, proposal: &ProposedFix, state: &EditorState) -> Option<ProvenEdit> {
    let session = project.open(state, None)?;
    let fix = session.prove_fix(proposal, &|unit| project.units.touched_by(unit))?;
    let sources = session.sources();
    let mut by_file: BTreeMap<PathBuf, Vec<TextEdit>> = BTreeMap::new();
    for edit in fix.edits {
        // Of a file's hard links, the one that has the finding is edited.
        let names = sources.hard_links(&edit.path);
        let own = proposal.edits.iter().find(|own| names.contains(&own.path));
        let path = own.map_or(&edit.path, |own| &own.path);
        let span = Span::new(sources.read_named(path).ok()?.id, edit.start..edit.end);
        let edits = by_file.entry(path.clone()).or_default();
        edits.push(TextEdit::new(state.files(&session).range(span), edit.text));
    }
    Some(ProvenEdit {
        by_file,
        changes_applied_value: fix.changes_applied_value,
    })
}
