//! The output formats. Those that tflint has are shaped as tflint's, so that its consumers work
//! unchanged.

mod checkstyle;
mod compact;
mod default;
mod escape;
mod github;
mod gitlab;
pub mod inspect;
mod json;
mod junit;
mod machine;
pub mod page;
mod sarif;
mod secrets;
mod snippet;
mod summary;
mod wrap;

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Serialize;

pub use escape::{json_text, printable, printable_lines};
pub use secrets::Secrets;
pub use wrap::wrapped;

use crate::engine::Analysis;
use crate::finding::Finding;
use crate::source::{Position, Problem, Sources, Span};
use summary::RunSummary;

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
    /// The columns of the terminal, if there is one.
    pub width: Option<usize>,
}

/// The text for standard output and for standard error.
#[derive(Default)]
pub struct Printout {
    pub out: String,
    pub err: String,
}

#[derive(Serialize)]
struct FileRange<'a> {
    filename: &'a str,
    start: Position,
    end: Position,
}

/// `file:2,3-9` or `file:2,3-4,1`.
impl std::fmt::Display for FileRange<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{}:{},{}-",
            self.filename, self.start.line, self.start.column
        )?;
        if self.end.line != self.start.line {
            write!(out, "{},", self.end.line)?;
        }
        write!(out, "{}", self.end.column)
    }
}

impl Report<'_> {
    pub fn render(&self, format: OutputFormat) -> Printout {
        let document = |out| Printout {
            out,
            err: String::new(),
        };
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

    fn range(&self, span: Span) -> FileRange<'_> {
        let file = self.sources.file(span.file);
        FileRange {
            filename: &file.name,
            start: file.position(span.start),
            end: file.position(span.end),
        }
    }

    /// `file:line:column`
    fn place(&self, span: Span) -> String {
        let range = self.range(span);
        format!(
            "{}:{}:{}",
            range.filename, range.start.line, range.start.column
        )
    }

    fn count_header(&self) -> String {
        match self.analysis.findings.len() {
            0 => String::new(),
            count => format!("{count} issue(s) found:\n\n"),
        }
    }

    /// The notes, a line each.
    fn notes(&self, width: Option<usize>) -> String {
        let mut lines = String::new();
        for note in &self.analysis.notes {
            let line = match note.span {
                Some(span) => format!("Note: {}: {}", self.place(span), note.message),
                None => format!("Note: {}", note.message),
            };
            lines += &wrapped(&line, width, "", "  ");
        }
        lines
    }

    /// The lines that say what was checked, and what was not.
    pub fn coverage(&self) -> String {
        RunSummary::of(self).to_string()
    }

    /// Each finding with its fingerprint, to which a count is added that tells equal ones apart.
    fn with_unique_fingerprints(&self) -> Vec<(&Finding, String)> {
        let mut counts = HashMap::<&str, usize>::new();
        let mut findings = Vec::new();
        for finding in &self.analysis.findings {
            let count = counts.entry(&finding.fingerprint).or_default();
            *count += 1;
            findings.push((finding, format!("{}:{count}", finding.fingerprint)));
        }
        findings
    }
}

/// What stands for the rule of a problem in formats that need one.
fn rule_of(problem: &Problem) -> &'static str {
    if problem.span.is_some() {
        problem.kind.title()
    } else {
        "application_error"
    }
}

type XmlWriter = quick_xml::Writer<Vec<u8>>;

/// Writes an XML document with tflint's layout.
fn xml(write: impl FnOnce(&mut XmlWriter) -> std::io::Result<()>) -> String {
    let mut writer = XmlWriter::new_with_indent(Vec::new(), ' ', 2);
    write(&mut writer).expect("writing to memory cannot fail");
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    format!(
        "{declaration}\n{}",
        String::from_utf8_lossy(&writer.into_inner())
    )
}

/// Attributes whose values are safe in XML, which has no way to write most control characters.
fn attributes<'a, const N: usize>(pairs: [(&'a str, &str); N]) -> [(&'a str, Cow<'a, str>); N] {
    pairs.map(|(name, value)| (name, printable(value).into()))
}
