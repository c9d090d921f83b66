//! A public key is read with `templatefile()`, which keeps its final newline and would expand a
//! `${` in its comment.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::finding::Fix;
use crate::payload::keys::KeyText;
use crate::source::Span;
use crate::value::Piece;

pub const CHECKS: &[Check] = &[Check::AnyValue(check)];

fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let text = match &context.delivery.payload {
        Some(payload) => payload.layers.text(),
        None => context.delivery.text.as_ref(),
    };
    let Some(text) = text else { return Vec::new() };
    let mut found = Vec::new();
    for (index, piece) in text.pieces().iter().enumerate() {
        found.extend(diagnose(context, piece, text.pieces().get(index + 1)));
    }
    found
}

fn diagnose(context: &RuleContext, piece: &Piece, next: Option<&Piece>) -> Option<Diagnosis> {
    let call = piece.origin.rendered_unchanged_by()?;
    let file = context.sources.whole_text(piece.origin.span?.file);
    if file.trim().lines().count() != 1 || KeyText::read(file).blob().is_none() {
        return None;
    }
    let fact = format!(
        "{} reads a public key with templatefile(), though it has nothing to fill in",
        context.name
    );
    // The file's final newline may be all that separates the key from what follows.
    let line_break_follows = next.is_none_or(|next| {
        next.as_str()
            .is_some_and(|next| next.starts_with(['\r', '\n']))
    });
    if piece.as_str()?.ends_with('\n') && !line_break_follows {
        return Some(Diagnosis::new(fact, "Use file(...)").at(call));
    }
    let diagnosis = Diagnosis::new(fact, "Use trimspace(file(...))").at(call);
    Some(diagnosis.with_fix(fix(context.sources.text(call), call, file.trim() != file)))
}

/// `source` is the call's text. Only one whose variables are written `{}` is changed.
fn fix(source: &str, call: Span, changes_applied_value: bool) -> Option<Fix> {
    const FUNCTION: &str = "templatefile";
    if !source.starts_with(FUNCTION) {
        return None;
    }
    let arguments = source
        .strip_suffix(')')?
        .trim_end()
        .trim_end_matches(',')
        .trim_end();
    let before_variables = arguments.strip_suffix('}')?.trim_end().strip_suffix('{')?;
    let up_to_path = before_variables.trim_end().strip_suffix(',')?;
    let edits = vec![
        (call.part(0..FUNCTION.len()), "trimspace(file".to_owned()),
        (call.part(up_to_path.len()..call.len()), "))".to_owned()),
    ];
    Some(Fix {
        title: "Use trimspace(file(...))",
        edits,
        changes_applied_value,
    })
}
