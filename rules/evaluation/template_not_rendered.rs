use std::ops::Range;

use crate::check::scripts;
use crate::check::{Diagnosis, RuleContext};
use crate::payload::Document;
use crate::payload::shell::Regions;

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let mut places: Vec<(&Document, Range<usize>)> = Vec::new();
    // `$${` is also an escape in systemd units, Makefiles and Compose files, so it counts only where a shell expands it.
    for script in scripts::all(context).iter().filter(|script| script.text.contains("$${")) {
        let stretches = Regions::of(script.text);
        let escapes = script
            .text
            .match_indices("$${")
            .filter(|(at, _)| stretches.expands(*at) && !script.text[..*at].ends_with('\\'));
        places
            .extend(escapes.filter_map(|(at, escape)| Some((script.document, script.locate(at..at + escape.len())?))));
    }
    for part in context.parts().iter().filter(|part| part.document.text.contains("%{")) {
        // A file that the payload writes may be a template for the machine itself.
        let written: Vec<Range<usize>> = part
            .cloud_config()
            .iter()
            .flat_map(|config| config.items("write_files"))
            .filter_map(|file| Some(file.get("content")?.range.clone()))
            .collect();
        let stretches = scripts::is_shell_script(context, part).then(|| Regions::of(&part.document.text));
        let is_data = |at: usize| {
            written.iter().any(|range| range.contains(&at))
                || stretches.as_ref().is_some_and(|stretches| !stretches.expands(at))
        };
        places.extend(
            directives(&part.document.text).filter(|range| !is_data(range.start)).map(|range| (&part.document, range)),
        );
    }
    let mut calls = Vec::new();
    let diagnose = |(document, range): (&Document, Range<usize>)| {
        let call = document.piece_at(range.start)?.origin.read_by().filter(|call| !calls.contains(call))?;
        calls.push(call);
        let fact = format!(
            "{} holds template syntax from a file that is read as it is, so nothing is filled in",
            context.name
        );
        Some(
            Diagnosis::new(fact, "Read it with templatefile()")
                .in_document(document, range)
                .related(call, "the file is read here"),
        )
    };
    places.into_iter().filter_map(diagnose).collect()
}

/// The start of each `%{ if` and `%{ for`.
fn directives(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("%{").filter_map(|(at, _)| {
        let rest = text[at + 2..].trim_start_matches(['~', ' ']);
        let keyword = ["if ", "for "].into_iter().find(|keyword| rest.starts_with(keyword))?;
        Some(at..text.len() - rest.len() + keyword.trim_end().len())
    })
}
