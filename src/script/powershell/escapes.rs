//! Text in a template that reaches PowerShell as something other than what its author meant.

use super::outline::CommandPosition;
use super::parser::is_name_character;
use super::variables::given_name;
use crate::script::insertions::{REFERENCE, is_from_plain_file};
use crate::script::{Script, ScriptFault};
use crate::value::Step;

pub fn faults(script: &Script) -> Vec<ScriptFault> {
    let mut found = doubled_dollars(script);
    found.extend(references(script));
    found.extend(names_in_parentheses(script));
    found
}

fn doubled_dollars(script: &Script) -> Vec<ScriptFault> {
    let Some(reading) = script.as_powershell() else {
        return Vec::new();
    };
    let document = &script.document;
    let mut found = Vec::new();
    for range in &reading.outline.doubled_dollars {
        let origin = document.piece_at(range.start).map(|piece| &piece.origin);
        // The language of the old template provider had this escape.
        if origin.is_none_or(|origin| origin.has(Step::LegacyTemplate))
            || reading.is_in_value(range.start)
        {
            continue;
        }
        let shown = document.quote(range.clone(), "a doubled dollar sign");
        let reason = if is_from_plain_file(document, range.start) {
            "a file that is no template keeps both signs"
        } else {
            "only $${ is an escape"
        };
        let remedy = if document.text[..range.start].ends_with(|c| is_name_character(c) || c == '@')
        {
            "Put text with dollar signs in single quotes".to_owned()
        } else {
            format!(
                "Write {}",
                document.quote(range.start + 1..range.end, "one")
            )
        };
        let problem = format!("holds {shown}: {reason}, so PowerShell reads its own variable `$$`");
        found.push(ScriptFault::new(range.clone(), problem, remedy));
    }
    found
}

/// `$(var.name)`, `$var.name` and `$${var.name}`.
fn references(script: &Script) -> Vec<ScriptFault> {
    let Some(reading) = script.as_powershell() else {
        return Vec::new();
    };
    let (document, outline) = (&script.document, &reading.outline);
    let text = &document.text;
    let names = outline.own_names(text);
    let mut found = Vec::new();
    for reference in REFERENCE.find_iter(text) {
        let (range, written) = (reference.range(), reference.as_str());
        let is_inert = outline.is_comment(range.start)
            || outline
                .string_at(range.start)
                .is_some_and(|string| string.is_here_string && !string.expands)
            || text[..range.start].ends_with(['`', '$']);
        let is_meant = match written.as_bytes()[1] {
            b'(' => false,
            b'{' => is_from_plain_file(document, range.start),
            // Only these two are no likely names of the script's own.
            _ => {
                let (name, _) = written[1..].split_once('.').unwrap_or_default();
                !["var", "local"].contains(&name) || names.variables.contains(name)
            }
        };
        if reading.is_whole && !is_inert && !is_meant {
            let shown = document.quote(range.clone(), "a reference");
            found.push(ScriptFault::new(
                range,
                format!("holds {shown}, which Terraform does not fill in, and PowerShell cannot"),
                "Write it as ${...}, with one `$`; in a template file, use the name that the call gives it",
            ));
        }
    }
    found
}

/// `$(name)`, where the template is given `name`. A name with no underscore may be a program's.
fn names_in_parentheses(script: &Script) -> Vec<ScriptFault> {
    let Some(reading) = script.as_powershell() else {
        return Vec::new();
    };
    let (document, outline) = (&script.document, &reading.outline);
    let text = &document.text;
    let names = outline.own_names(text);
    let mut found = Vec::new();
    for command in outline
        .commands
        .iter()
        .filter(|command| command.position == CommandPosition::Statement)
    {
        let name = command.name.clone();
        let is_alone = text[..name.start].ends_with("$(") && text[name.end..].starts_with(')');
        if is_alone
            && text[name.clone()].contains('_')
            && let Some(given) = given_name(document, name.clone())
            && !names.functions.contains(&text[name.clone()].to_lowercase())
        {
            let problem = format!(
                "holds `$({given})`, which Terraform does not fill in, so PowerShell runs it as a command"
            );
            found.push(ScriptFault::new(
                name.start - 2..name.end + 1,
                problem,
                format!("Write ${{{given}}}"),
            ));
        }
    }
    found
}
