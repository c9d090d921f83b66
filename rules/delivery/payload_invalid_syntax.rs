use super::payload_wrong_format::mime_consumer;
use crate::catalog::Guest;
use crate::check::{Diagnosis, RuleContext};
use crate::payload::cloud_config::{Reading, fault_offset};
use crate::payload::{Content, Document, Format, MimeFault, Part};
use crate::yaml::SyntaxError;

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(content) = context.content().filter(|_| matches!(context.sink.guest, Guest::CloudInit | Guest::Fragment))
    else {
        return Vec::new();
    };
    let of_part = |part: &Part| match part.format {
        Format::CloudConfig | Format::NodeConfig if context.sink.guest == Guest::CloudInit => yaml(context, part),
        Format::Ignition => json(context, &part.document),
        Format::Bottlerocket => toml(context, &part.document),
        Format::Undeclared if context.is_for_bottlerocket() => toml(context, &part.document),
        _ => None,
    };
    mime(context, content).into_iter().chain(content.parts().iter().filter_map(of_part)).collect()
}

fn yaml(context: &RuleContext, part: &Part) -> Option<Diagnosis> {
    let document = &part.document;
    let invalid =
        |problem: &str| format!("{} is not valid YAML ({problem}), so all of that document is ignored", context.name);
    match part.as_yaml() {
        Reading::Invalid(error) if part.format == Format::CloudConfig || !error.problem.starts_with("found a") => {
            let at = fault_offset(error).min(document.text.trim_end().len());
            let fault = Diagnosis::new(invalid(error.problem), "Correct the indentation, or put the value in quotes");
            Some(
                broken_by_insertion(context, document, error)
                    .unwrap_or_else(|| fault.in_document(document, document.rest_of_line(at))),
            )
        }
        Reading::SeveralDocuments(at) if part.format == Format::CloudConfig => {
            let remedy = "Remove the `---`, or make each document a part of a cloudinit_config";
            Some(
                Diagnosis::new(invalid("cloud-init reads one document only"), remedy)
                    .in_document(document, document.rest_of_line(*at)),
            )
        }
        _ => None,
    }
}

/// A value of several lines, of which only the first got the indentation of the place where it was put.
fn broken_by_insertion(context: &RuleContext, document: &Document, error: &SyntaxError) -> Option<Diagnosis> {
    let line = document.line(fault_offset(error).min(document.text.trim_end().len()));
    let indent_of = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let insertion = document.insertions(line.start.checked_sub(1)?).into_iter().find(|insertion| {
        let column = insertion.range.start - document.line(insertion.range.start).start;
        let mut later_lines = document.text
            [insertion.range.start..insertion.range.end.min(line.end).max(insertion.range.start)]
            .lines()
            .skip(1);
        later_lines.any(|later| !later.trim().is_empty() && indent_of(later) < column)
    })?;
    let before = &document.text[document.line(insertion.range.start).start..insertion.range.start];
    let remedy = match before.trim_start_matches([' ', '-']) {
        "" => format!("Wrap it in indent({}, ...)", before.len()),
        _ if before.trim_end().ends_with(':') => {
            "Wrap it in jsonencode(), or put it under a `|` with indent()".to_owned()
        }
        _ => format!("Wrap it in indent({}, ...), inside a `|` block", indent_of(before)),
    };
    let fact = format!(
        "{} is not valid YAML: this value has several lines, and the later ones are not indented to match",
        context.name
    );
    Some(Diagnosis::new(fact, remedy).at(insertion.span))
}

/// Whether a hole stands where it could hold the syntax that is missed at `offset`.
fn may_be_explained(document: &Document, offset: usize) -> bool {
    let line = document.line(offset);
    let previous = document.line(document.text[..line.start].trim_end().len());
    let starts_line = |hole: usize| document.text[document.line(hole).start..hole].trim().is_empty();
    crate::payload::has_hole(&document.text[previous.start..line.end])
        || document.free_holes(0..line.end).any(starts_line)
}

fn json(context: &RuleContext, document: &Document) -> Option<Diagnosis> {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(&document.text).err()?;
    let line_start: usize =
        document.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = document
        .text
        .floor_char_boundary(line_start + error.column().saturating_sub(1))
        .min(document.text.trim_end().len());
    let message = error.to_string();
    let fact = format!(
        "{} is not valid JSON ({}), so Ignition stops the boot",
        context.name,
        message.split(" at line").next()?
    );
    (!may_be_explained(document, at))
        .then(|| Diagnosis::new(fact, "Build it with jsonencode()").in_document(document, document.rest_of_line(at)))
}

fn toml(context: &RuleContext, document: &Document) -> Option<Diagnosis> {
    let error = toml::de::DeTable::parse(&document.text).err()?;
    let at = document.text.floor_char_boundary(error.span()?.start);
    let problem = if document.is_secret(document.line(at)) { "in a sensitive value" } else { error.message() };
    let fact = format!(
        "{} is not valid TOML ({}), so Bottlerocket does not start",
        context.name,
        crate::wording::excerpt(problem)
    );
    let remedy = "Put strings in quotes, and write each table once";
    (!may_be_explained(document, at))
        .then(|| Diagnosis::new(fact, remedy).in_document(document, document.rest_of_line(at)))
}

fn mime(context: &RuleContext, content: &Content) -> Option<Diagnosis> {
    /// cloud-init looks this far for the header that makes it parse MIME.
    const SEARCHED_BYTES: usize = 4096;
    let (archive, document) = (content.archive.as_ref()?, &content.whole.document);
    let head = &document.text[..document.text.floor_char_boundary(SEARCHED_BYTES)];
    let is_for_cloud_init =
        mime_consumer(context).is_none() && archive.parts.iter().all(|part| part.format != Format::NodeConfig);
    let has_hidden_header = document.free_holes(0..head.find("\n--").unwrap_or(head.len())).next().is_some();
    let (problem, remedy) = match archive.fault {
        Some(MimeFault::NoBoundaryDeclared) => ("its Content-Type names no boundary", "Add boundary=\"...\" to it"),
        Some(MimeFault::BoundaryNeverUsed) => (
            "no line matches its boundary, so it has no parts",
            "Start each part with two dashes and the boundary, at the start of a line",
        ),
        Some(MimeFault::NeverClosed) if mime_consumer(context).is_some() => {
            ("it has no closing boundary", "End it with the boundary between two pairs of dashes")
        }
        _ if is_for_cloud_init && !has_hidden_header && !head.to_lowercase().contains("mime-version:") => {
            ("it has no MIME-Version header, so cloud-init ignores it", "Add `MIME-Version: 1.0`")
        }
        _ => return None,
    };
    Some(
        Diagnosis::new(format!("{} is not valid MIME: {problem}", context.name), remedy)
            .in_document(document, document.line(0)),
    )
}
