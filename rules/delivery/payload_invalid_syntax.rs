//! A payload is not the YAML, JSON, TOML or MIME that it declares itself to be, whatever its holes
//! hold.

use crate::catalog::Guest;
use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Document, ParseError, ParseErrorKind, Reading, read_json, toml_error};
use crate::payload::{BootPayload, Content, Format, MimeFault, Part};

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let guest = payload.sink.guest;
    let (Guest::CloudInit | Guest::Fragment, Some(content)) = (guest, &payload.content) else {
        return Vec::new();
    };
    let mut found: Vec<Diagnosis> = mime(context, payload, content).into_iter().collect();
    for part in content.parts() {
        found.extend(match part.format {
            Format::CloudConfig | Format::NodeConfig if guest == Guest::CloudInit => {
                yaml(context, part)
            }
            Format::Ignition => json(context, part),
            Format::Bottlerocket => toml(context, part),
            Format::Undeclared if payload.receiver.is_bottlerocket => toml(context, part),
            _ => None,
        });
    }
    found
}

fn at_error(fact: String, remedy: &str, part: &Part, error: &ParseError) -> Diagnosis {
    Diagnosis::new(fact, remedy).in_document(&part.document, part.document.rest_of_line(error.at))
}

fn yaml(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let Reading::Invalid(error) = part.as_yaml() else {
        return None;
    };
    let remedy = match error.kind {
        ParseErrorKind::SeveralDocuments => {
            "Remove the `---`, or make each document a part of a cloudinit_config"
        }
        ParseErrorKind::Syntax => match broken_by_insertion(context, &part.document, error) {
            Some(diagnosis) => return Some(diagnosis),
            None => "Correct the indentation, or put the value in quotes",
        },
    };
    let fact = format!(
        "{} is not valid YAML ({}), so all of that document is ignored",
        context.name, error.problem
    );
    Some(at_error(fact, remedy, part, error))
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// A value of several lines, of which only the first got the indentation of the place where it was
/// put.
fn broken_by_insertion(
    context: &RuleContext,
    document: &Document,
    error: &ParseError,
) -> Option<Diagnosis> {
    let line = document.line(error.at);
    let insertion = document
        .insertions(line.start.checked_sub(1)?)
        .into_iter()
        .find(|insertion| {
            let column = document.start_of_line(insertion.range.start).len();
            let inserted = &document.text[insertion.range.start..insertion.range.end.min(line.end)];
            inserted
                .lines()
                .skip(1)
                .any(|later| !later.trim().is_empty() && indent_of(later) < column)
        })?;
    let before = document.start_of_line(insertion.range.start);
    let remedy = if before.trim_start_matches([' ', '-']).is_empty() {
        format!("Wrap it in indent({}, ...)", before.len())
    } else if before.trim_end().ends_with(':') {
        "Wrap it in jsonencode(), or put it under a `|` with indent()".to_owned()
    } else {
        format!(
            "Wrap it in indent({}, ...), inside a `|` block",
            indent_of(before)
        )
    };
    let fact = format!(
        "{} is not valid YAML: this value has several lines, and the later ones are not indented to match",
        context.name
    );
    Some(Diagnosis::new(fact, remedy).at(insertion.span))
}

fn json(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let Reading::Invalid(error) = read_json(&part.document) else {
        return None;
    };
    let fact = format!(
        "{} is not valid JSON ({}), so Ignition stops the boot",
        context.name, error.problem
    );
    Some(at_error(fact, "Build it with jsonencode()", part, &error))
}

fn toml(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let error = toml_error(&part.document)?;
    let fact = format!(
        "{} is not valid TOML ({}), so Bottlerocket does not start",
        context.name, error.problem
    );
    Some(at_error(
        fact,
        "Put strings in quotes, and write each table once",
        part,
        &error,
    ))
}

fn mime(context: &RuleContext, payload: &BootPayload, content: &Content) -> Option<Diagnosis> {
    let archive = content.archive.as_ref()?;
    let document = &content.whole.document;
    let has_strict_reader = payload.receiver.mime_reader.is_some();
    let is_for_cloud_init = !has_strict_reader
        && archive
            .parts
            .iter()
            .all(|part| part.format != Format::NodeConfig);
    let (problem, remedy) = match archive.fault {
        Some(MimeFault::NoBoundaryDeclared) => (
            "its Content-Type names no boundary",
            "Add boundary=\"...\" to it",
        ),
        Some(MimeFault::BoundaryNeverUsed) => (
            "no line matches its boundary, so it has no parts",
            "Start each part with two dashes and the boundary, at the start of a line",
        ),
        Some(MimeFault::NeverClosed) if has_strict_reader => (
            "it has no closing boundary",
            "End it with the boundary between two pairs of dashes",
        ),
        _ if is_for_cloud_init && lacks_version_header(document) => (
            "it has no MIME-Version header, so cloud-init ignores it",
            "Add `MIME-Version: 1.0`",
        ),
        _ => return None,
    };
    let fact = format!("{} is not valid MIME: {problem}", context.name);
    Some(Diagnosis::new(fact, remedy).in_document(document, document.line(0)))
}

fn lacks_version_header(archive: &Document) -> bool {
    /// cloud-init looks this far for the header that makes it parse MIME.
    const SEARCHED_BYTES: usize = 4096;
    let head = &archive.text[..archive.text.floor_char_boundary(SEARCHED_BYTES)];
    let headers_end = head.find("\n--").unwrap_or(head.len());
    let hole_may_hold_it = archive.free_holes(0..headers_end).next().is_some();
    !hole_may_hold_it && !head.to_lowercase().contains("mime-version:")
}
