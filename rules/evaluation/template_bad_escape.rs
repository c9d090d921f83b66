//! A dollar sign in a template is escaped or bracketed so that the shell gets the wrong text.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::Document;
use crate::payload::BootPayload;
use crate::script::{ScriptFault, ScriptLanguage, cmd, powershell, shell};
use crate::value::Step;

pub const CHECKS: &[Check] = &[
    Check::Payload(doubled_dollars),
    Check::Payload(escapes_outside_templates),
    Check::Script(ScriptLanguage::Shell, |_, script| {
        shell::escapes::faults(script)
    }),
    Check::Script(ScriptLanguage::PowerShell, |_, script| {
        powershell::escapes::faults(script)
    }),
    Check::Script(ScriptLanguage::Cmd, |_, script| {
        cmd::values::escape_faults(script)
    }),
];

fn escapes_outside_templates(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let problem =
        "holds `$${` in a file that is no template, so the shell puts its process id there";
    let mut found = Vec::new();
    for script in payload.scripts_in(ScriptLanguage::Shell) {
        for range in shell::escapes::needless_escapes(script, |file| context.sources.name(file)) {
            let fault = ScriptFault::new(range, problem, "Write `${`");
            found.push(
                context
                    .in_script(script, &fault)
                    .formerly("template_not_rendered"),
            );
        }
    }
    found
}

fn doubled_dollars(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for script in payload.scripts_in(ScriptLanguage::Shell) {
        let Some(reading) = script.as_shell() else {
            continue;
        };
        let script = &*script.document;
        for (at, _) in script.text.match_indices("$$") {
            if reading.tree.expands(at) {
                let is_unquoted = reading.tree.region_at(at) == shell::Region::Code;
                found.extend(diagnose(context, script, at, is_unquoted));
            }
        }
    }
    found
}

fn diagnose(
    context: &RuleContext,
    script: &Document,
    at: usize,
    is_unquoted: bool,
) -> Option<Diagnosis> {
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
    let outcome = if after.starts_with('(') && is_unquoted {
        "stops with a syntax error"
    } else {
        "puts its process id there"
    };
    let fact = format!(
        "{} holds {shown}: only $${{ is an escape, so the shell {outcome}",
        context.name
    );
    Some(Diagnosis::new(fact, format!("Write {instead}")).at(span))
}
