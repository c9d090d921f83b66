//! cloud-init parses an archive as text, and gets each part's bytes back through Python's
//! `raw-unicode-escape`. That turns U+0080 to U+00FF into bytes that are not UTF-8, and anything
//! higher into `\uXXXX`.

use std::ops::Range;

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Document, is_hole};
use crate::payload::{BootPayload, Format, Part};
use crate::script::{Region, Regions};
use crate::yaml::{self, ScalarStyle};

const REMEDY: &str =
    "Replace it with ASCII, or put the text in a write_files entry with `encoding: b64`";
const BECOMES_AN_ESCAPE: &str = "turns it into an escape, as plain text";

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for part in payload.cloud_init_parts() {
        let is_unencoded = part
            .envelope
            .as_ref()
            .is_some_and(|envelope| !envelope.is_base64);
        if is_unencoded && !part.document.text.is_ascii() {
            found.extend(diagnose(context, part));
        }
    }
    found
}

fn diagnose(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let document = &part.document;
    let latin = non_ascii(document)
        .find(|range| document.text[range.clone()].starts_with(|c| c <= '\u{ff}'));
    let (range, outcome) = match (part.format, latin) {
        (Format::CloudConfig, Some(latin)) => (latin, "drops the whole part"),
        (Format::CloudConfig, None) => (first_in_yaml_value(document)?, BECOMES_AN_ESCAPE),
        (Format::Script, Some(latin)) => (latin, "fails to write the script"),
        (Format::Script, None) => (first_outside_comments(document)?, BECOMES_AN_ESCAPE),
        _ => return None,
    };
    let character = document.slice(range.clone()).as_str()?.chars().next()?;
    let shown = if document.is_secret(range.clone()) {
        "a character outside ASCII".to_owned()
    } else {
        format!("U+{:04X}", u32::from(character))
    };
    let fact = format!(
        "a MIME part of {} holds {shown}, and cloud-init {outcome}",
        context.name
    );
    Some(Diagnosis::new(fact, REMEDY).in_document(document, range))
}

fn non_ascii(document: &Document) -> impl Iterator<Item = Range<usize>> {
    let characters = document
        .text
        .char_indices()
        .filter(|(_, c)| !c.is_ascii() && !is_hole(*c));
    characters.map(|(at, character)| at..at + character.len_utf8())
}

fn is_on_comment_line(document: &Document, at: usize) -> bool {
    document.start_of_line(at).trim_start().starts_with('#')
}

fn first_in_yaml_value(document: &Document) -> Option<Range<usize>> {
    let mut scalars = yaml::parse(&document.text).tokens;
    scalars.retain(|token| token.style.is_some());
    non_ascii(document).find(|character| {
        let next = scalars.get(scalars.partition_point(|token| token.range.end <= character.start));
        let Some(scalar) = next.filter(|token| token.range.contains(&character.start)) else {
            return false;
        };
        match scalar.style {
            // YAML turns the escape back into the character.
            Some(ScalarStyle::DoubleQuoted) => false,
            // Embedded files have comments too.
            Some(ScalarStyle::Block) => !is_on_comment_line(document, character.start),
            _ => true,
        }
    })
}

fn first_outside_comments(script: &Document) -> Option<Range<usize>> {
    let regions = Regions::of(&script.text);
    non_ascii(script).find(|character| {
        regions.at(character.start) != Some(Region::Comment)
            && !is_on_comment_line(script, character.start)
    })
}
