//! A template is read with `file()`, so its escapes and directives reach the machine as they are.

use std::collections::HashSet;
use std::ops::Range;

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::Document;
use crate::payload::{BootPayload, Part};
use crate::script::ScriptLanguage;
use crate::script::shell::{self, ShellTree};

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut places: Vec<(&Document, Range<usize>)> = Vec::new();
    for script in payload.scripts_in(ScriptLanguage::Shell) {
        let Some(reading) = script.as_shell() else {
            continue;
        };
        let document = &*script.document;
        let mut ranges = Vec::new();
        if shell::escapes::needless_escapes(script, |file| context.sources.name(file)).is_empty() {
            ranges = shell::escapes::template_escapes(document, &reading.tree);
        }
        ranges.extend(shell::escapes::unfilled_reference(document, &reading.tree));
        places.extend(ranges.into_iter().map(|range| (document, range)));
    }
    for part in payload.parts() {
        let directives = directives(part, payload.is_shell_script(part));
        places.extend(directives.into_iter().map(|range| (&*part.document, range)));
    }

    let mut found = Vec::new();
    let mut reported_calls = HashSet::new();
    for (document, range) in places {
        let Some(call) = document
            .piece_at(range.start)
            .and_then(|piece| piece.origin.read_by())
        else {
            continue;
        };
        if reported_calls.insert(call) {
            let name = context.name;
            let fact = format!(
                "{name} holds template syntax from a file that is read as it is, so nothing is filled in"
            );
            let remedy = if context.sources.text(call).starts_with("filebase64") {
                "Read it with base64encode(templatefile(PATH, VARIABLES))"
            } else {
                "Read it with templatefile(PATH, VARIABLES)"
            };
            let diagnosis = Diagnosis::new(fact, remedy).in_document(document, range);
            found.push(diagnosis.related(call, "the file is read here"));
        }
    }
    found
}

/// The start of each `%{ if` and `%{ for`, except in text that the payload writes: that may be a
/// template for the machine.
fn directives(part: &Part, is_shell_script: bool) -> Vec<Range<usize>> {
    let text = &part.document.text;
    if !text.contains("%{") {
        return Vec::new();
    }
    let tree = ShellTree::of(if is_shell_script { text } else { "" });
    let written_files = written_files(part);
    let mut found = Vec::new();
    for (at, opening) in text.match_indices("%{") {
        let rest = text[at + opening.len()..].trim_start_matches(['~', ' ']);
        let Some(keyword) = ["if ", "for "]
            .into_iter()
            .find(|keyword| rest.starts_with(keyword))
        else {
            continue;
        };
        if tree.expands(at) && !written_files.iter().any(|file| file.contains(&at)) {
            found.push(at..text.len() - rest.len() + keyword.trim_end().len());
        }
    }
    found
}

fn written_files(part: &Part) -> Vec<Range<usize>> {
    let Some(config) = part.cloud_config() else {
        return Vec::new();
    };
    let contents = config
        .items_of("write_files")
        .filter_map(|file| file.get("content")?.parsed_from());
    contents.map(|(_, range)| range).collect()
}
