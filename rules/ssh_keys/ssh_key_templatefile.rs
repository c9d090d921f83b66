use crate::check::{Diagnosis, RuleContext};
use crate::finding::Fix;
use crate::payload::keys::KeyText;
use crate::source::Span;
use crate::value::{Piece, Step, Text};

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(text) = context.layers().and_then(|peeled| peeled.text()).or(context.text()) else { return Vec::new() };
    text.pieces().iter().enumerate().filter_map(|(index, piece)| diagnose(context, text, index, piece)).collect()
}

fn diagnose(context: &RuleContext, text: &Text, index: usize, piece: &Piece) -> Option<Diagnosis> {
    let call =
        piece.origin.steps().find_map(|step| if let Step::StaticTemplate(call) = step { Some(call) } else { None })?;
    let file = context.sources.file(piece.origin.span?.file).text();
    KeyText::read(file).blob().filter(|_| file.trim().lines().count() == 1)?;
    // The file's final newline may be all that separates the key from what follows.
    let next =
        text.pieces().get(index + 1).map(|next| next.as_str().is_some_and(|next| next.starts_with(['\r', '\n'])));
    let can_be_trimmed = next.unwrap_or(true) || !piece.as_str()?.ends_with('\n');
    let fact = format!("{} reads a public key with templatefile(), though it has nothing to fill in", context.name);
    let fix = fix(context.sources.text(call), call, file.trim() != &**file).filter(|_| can_be_trimmed);
    Some(Diagnosis::new(fact, "Use trimspace(file(...))").at(call).with_fix(fix))
}

fn fix(source: &str, call: Span, changes_applied_value: bool) -> Option<Fix> {
    source.strip_prefix("templatefile")?;
    let arguments = source.strip_suffix(')')?.trim_end().trim_end_matches(',').trim_end();
    let path = arguments.strip_suffix('}')?.trim_end().strip_suffix('{')?.trim_end().strip_suffix(',')?;
    let edits = vec![
        (call.part(0.."templatefile".len()), "trimspace(file".to_owned()),
        (call.part(path.len()..call.len()), "))".to_owned()),
    ];
    Some(Fix { title: "Use trimspace(file(...))", edits, changes_applied_value })
}
