//! The output formats. Those that tflint has are shaped as tflint's, so that its consumers work unchanged.

mod checkstyle;
mod compact;
mod default;
mod escape;
mod github;
mod gitlab;
pub mod inspect;
mod json;
mod junit;
mod sarif;
mod secrets;
mod snippet;

use std::collections::HashMap;

use serde::Serialize;

pub use escape::{json_text, printable, printable_lines};
pub use secrets::Secrets;

use crate::engine::{Analysis, Coverage};
use crate::source::{Position, Problem, Sources, Span};
use crate::wording::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum OutputFormat {
    #[default]
    Default,
    Json,
    Compact,
    Checkstyle,
    Junit,
    Sarif,
    Github,
    Gitlab,
}

pub struct Report<'a> {
    pub sources: &'a Sources,
    pub analysis: &'a Analysis,
    pub has_color: bool,
}

#[derive(Default)]
pub struct Output {
    pub out: String,
    pub err: String,
}

#[derive(Serialize)]
struct Range<'a> {
    filename: &'a str,
    start: Position,
    end: Position,
}

/// `file:2,3-9` or `file:2,3-4,1`.
impl std::fmt::Display for Range<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{},{}-", self.filename, self.start.line, self.start.column)?;
        if self.end.line != self.start.line {
            write!(out, "{},", self.end.line)?;
        }
        write!(out, "{}", self.end.column)
    }
}

impl Report<'_> {
    pub fn render(&self, format: OutputFormat) -> Output {
        let document = |out| Output { out, err: String::new() };
        match format {
            OutputFormat::Default => default::render(self),
            OutputFormat::Compact => compact::render(self),
            OutputFormat::Json => document(json::render(self)),
            OutputFormat::Checkstyle => document(checkstyle::render(self)),
            OutputFormat::Junit => document(junit::render(self)),
            OutputFormat::Sarif => document(sarif::render(self)),
            OutputFormat::Github => document(github::render(self)),
            OutputFormat::Gitlab => document(gitlab::render(self)),
        }
    }

    fn range(&self, span: Span) -> Range<'_> {
        let file = self.sources.file(span.file);
        Range { filename: &file.name, start: file.position(span.start), end: file.position(span.end) }
    }

    /// `file:line:column`
    fn place(&self, span: Span) -> String {
        let range = self.range(span);
        format!("{}:{}:{}", range.filename, range.start.line, range.start.column)
    }

    fn count_header(&self) -> String {
        match self.analysis.findings.len() {
            0 => String::new(),
            count => format!("{count} issue(s) found:\n\n"),
        }
    }

    /// The notes, a line each.
    fn notes(&self) -> String {
        let line = |note: &Problem| {
            let place = note.span.map(|span| format!("{}: ", self.place(span))).unwrap_or_default();
            printable(&format!("Note: {place}{}", note.message)) + "\n"
        };
        self.analysis.notes.iter().map(line).collect()
    }

    pub fn coverage(&self) -> String {
        let payloads = &self.analysis.payloads;
        let [exact, partial, skipped] = [Coverage::Exact, Coverage::Partial, Coverage::Skipped]
            .map(|coverage| payloads.iter().filter(|payload| payload.coverage == coverage).count());
        match payloads.len() {
            0 => "No payload, key or certificate found.".to_owned(),
            found => format!(
                "Checked {} of {}: {exact} exact, {partial} partial, {skipped} skipped.",
                exact + partial,
                counted(found, "value")
            ),
        }
    }

    /// Each finding's fingerprint, with a count that tells equal ones apart.
    fn unique_fingerprints(&self) -> impl Iterator<Item = String> {
        let mut seen = HashMap::<&str, usize>::new();
        self.analysis.findings.iter().map(move |finding| {
            let count = seen.entry(&finding.fingerprint).and_modify(|count| *count += 1).or_insert(1);
            format!("{}:{count}", finding.fingerprint)
        })
    }
}

/// Writes an XML document with tflint's layout.
fn xml(write: impl FnOnce(&mut quick_xml::Writer<Vec<u8>>) -> std::io::Result<()>) -> String {
    let mut writer = quick_xml::Writer::new_with_indent(Vec::new(), ' ', 2);
    write(&mut writer).expect("writing to memory cannot fail");
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}", String::from_utf8_lossy(&writer.into_inner()))
}

/// Attributes whose values are safe in XML, which has no way to write most control characters.
fn attributes<'a, const N: usize>(pairs: [(&'a str, &str); N]) -> [(&'a str, std::borrow::Cow<'a, str>); N] {
    pairs.map(|(name, value)| (name, printable(value).into()))
}
