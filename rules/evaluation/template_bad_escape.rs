//! A template doubles a dollar sign that needs no escape, so the shell reads `$$` as its process
//! id.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::Document;
use crate::payload::BootPayload;
use crate::script::{Regions, ScriptLanguage};
use crate::value::Step;

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for script in payload.scripts_in(ScriptLanguage::Shell) {
        let script = &*script.document;
        if !script.text.contains("$$") {
            continue;
        }
        let regions = Regions::of(&script.text);
        for (at, _) in script.text.match_indices("$$") {
            if regions.expands(at) {
                found.extend(diagnose(context, script, at));
            }
        }
    }
    found
}

fn diagnose(context: &RuleContext, script: &Document, at: usize) -> Option<Diagnosis> {
    let before = &script.text[..at];
    let after = &script.text[at + 2..];
    // `\$$x` is a dollar sign and a variable, and in `/tmp/out.$$x` the process id is wanted.
    if before.ends_with(['\\', '$', '.'])
        || !after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '(')
    {
        return None;
    }
    let name_length = after
        .bytes()
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        .count();
    let range = at..at + 2 + name_length.max(1);
    let origin = &script.piece_at(at)?.origin;
    let span = script.span(range.clone())?;
    let is_written_so = context
        .sources
        .text(span)
        .contains(&script.text[range.clone()]);
    if !is_written_so || origin.read_by().is_some() || origin.has(Step::LegacyTemplate) {
        return None;
    }
    let shown = script.quote(range.clone(), "a doubled dollar sign");
    let instead = script.quote(at + 1..range.end, "one");
    let fact = format!(
        "{} holds {shown}: only $${{ is an escape, so the shell puts its process id there",
        context.name
    );
    Some(Diagnosis::new(fact, format!("Write {instead}")).at(span))
}
