use crate::check::scripts::{self, Script};
use crate::check::{Diagnosis, RuleContext};
use crate::payload::shell::Regions;
use crate::value::Step;

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for script in scripts::all(context).iter().filter(|script| script.text.contains("$$")) {
        let stretches = Regions::of(script.text);
        let doubled = script.text.match_indices("$$").map(|(at, _)| at).filter(|&at| stretches.expands(at));
        found.extend(doubled.filter_map(|at| diagnose(context, script, at)));
    }
    found
}

fn diagnose(context: &RuleContext, script: &Script, at: usize) -> Option<Diagnosis> {
    let (before, after) = (&script.text[..at], &script.text[at + 2..]);
    // `\$$x` is a dollar sign and a variable, and in `/tmp/out.$$x` the process id is wanted.
    if before.ends_with(['\\', '$', '.']) || !after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '(') {
        return None;
    }
    let name = after.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count().max(1);
    let (token, range) = (&script.text[at..at + 2 + name], script.locate(at..at + 2 + name)?);
    let (origin, span) = (&script.document.piece_at(range.start)?.origin, script.document.span(range.clone())?);
    let is_template_text =
        origin.read_by().is_none() && !origin.has(Step::LegacyTemplate) && context.sources.text(span).contains(token);
    let (shown, instead) = (
        script.document.quote(range.clone(), token, "a doubled dollar sign"),
        script.document.quote(range, &token[1..], "one"),
    );
    let fact =
        format!("{} holds {shown}: only $${{ is an escape, so the shell puts its process id there", context.name);
    is_template_text.then(|| Diagnosis::new(fact, format!("Write {instead}")).at(span))
}
