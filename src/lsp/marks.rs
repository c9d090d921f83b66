//! An analysis in the editor's terms, which outlives the files that it was made from.

use std::collections::BTreeSet;
use std::path::PathBuf;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Position, Range, TextEdit,
};

use crate::engine::{Analysis, Coverage, Payload};
use crate::finding::{Finding, Fix};
use crate::source::{Problem, Sources, Span};
use crate::wording::{grouped, listed};

#[derive(Default)]
pub struct Results {
    pub marks: Vec<FileDiagnostic>,
    pub gauges: Vec<SizeHint>,
    pub touched: BTreeSet<PathBuf>,
}

pub struct FileDiagnostic {
    pub path: PathBuf,
    pub diagnostic: Diagnostic,
    /// A title, and edits to the same file.
    pub fix: Option<(String, Vec<TextEdit>)>,
}

/// A payload's size against its limit.
pub struct SizeHint {
    pub path: PathBuf,
    pub range: Range,
    pub bytes: u64,
    /// `None` if nothing is known of the size.
    pub hint: Option<String>,
    pub hover: String,
}

impl FileDiagnostic {
    pub fn identity(&self) -> (&PathBuf, Position, Position, &str) {
        let name = if let Some(NumberOrString::String(rule)) = &self.diagnostic.code {
            rule
        } else {
            &self.diagnostic.message
        };
        (&self.path, self.diagnostic.range.start, self.diagnostic.range.end, name)
    }
}

impl Results {
    pub fn new(sources: &Sources, analysis: Analysis) -> Self {
        let problems = analysis.problems.iter().map(|problem| (problem, DiagnosticSeverity::ERROR));
        let notes = analysis.notes.iter().map(|note| (note, DiagnosticSeverity::HINT));
        let others = problems.chain(notes).filter_map(|(problem, severity)| of_problem(sources, problem, severity));
        Self {
            marks: analysis.findings.iter().map(|finding| of_finding(sources, finding)).chain(others).collect(),
            gauges: analysis.payloads.iter().map(|payload| gauge(sources, payload)).collect(),
            touched: analysis.touched,
        }
    }
}

/// The protocol counts columns in UTF-16 units.
fn range(sources: &Sources, span: Span) -> Range {
    let [start, end] = [span.start, span.end].map(|offset| {
        let (line, before) = sources.file(span.file).line_up_to(offset as usize);
        Position::new(line as u32, before.encode_utf16().count() as u32)
    });
    Range::new(start, end)
}

fn mark(sources: &Sources, span: Span, severity: DiagnosticSeverity, message: &str) -> FileDiagnostic {
    let source = Some(env!("CARGO_PKG_NAME").to_owned());
    let diagnostic = Diagnostic {
        range: range(sources, span),
        severity: Some(severity),
        source,
        message: message.to_owned(),
        ..Diagnostic::default()
    };
    FileDiagnostic { path: sources.file(span.file).path.clone(), diagnostic, fix: None }
}

fn of_problem(sources: &Sources, problem: &Problem, severity: DiagnosticSeverity) -> Option<FileDiagnostic> {
    Some(mark(sources, problem.span?, severity, &format!("{}: {}", problem.kind.title(), problem.message)))
}

fn of_finding(sources: &Sources, finding: &Finding) -> FileDiagnostic {
    let severity = finding.severity.spelled([
        DiagnosticSeverity::ERROR,
        DiagnosticSeverity::WARNING,
        DiagnosticSeverity::INFORMATION,
    ]);
    let related = finding.related.iter().filter_map(|(span, label)| {
        let location = Location::new(super::uri_of(&sources.file(span.file).path)?, range(sources, *span));
        Some(DiagnosticRelatedInformation { location, message: label.clone() })
    });
    let mut mark = mark(sources, finding.span, severity, &finding.message);
    mark.diagnostic.code = Some(NumberOrString::String(finding.rule.name.to_owned()));
    mark.diagnostic.related_information = Some(related.collect());
    mark.fix = finding.fix.as_ref().map(|fix| {
        let title = if fix.changes_applied_value {
            format!("{}. {}", fix.title, Fix::REPLACEMENT_WARNING)
        } else {
            fix.title.to_owned()
        };
        (title, fix.edits.iter().map(|(span, text)| TextEdit::new(range(sources, *span), text.clone())).collect())
    });
    mark
}

fn gauge(sources: &Sources, payload: &Payload) -> SizeHint {
    let (size, unit) = (payload.size, payload.unit);
    let hint = (payload.coverage != Coverage::Skipped).then(|| match payload.limit {
        Some(limit) => {
            format!("{size} of {} {unit} ({}%)", grouped(limit), size.min.saturating_mul(100) / limit.max(1))
        }
        None => format!("{size} {unit}"),
    });
    let files: Vec<String> =
        payload.sources.iter().map(|(name, bytes)| format!("{name} ({} bytes)", grouped(*bytes))).collect();
    let lines = [
        Some(format!("{} of {}: {}", payload.attribute, payload.address, hint.as_deref().unwrap_or("not checked"))),
        payload.reason.as_ref().map(|reason| format!("Reason: {reason}")),
        (!files.is_empty()).then(|| format!("From: {}", listed(&files, 3))),
        payload.size_if_compressed.map(|compressed| format!("With gzip: {compressed} {unit}")),
        (payload.coverage == Coverage::Partial).then(|| format!("Unknown: {}", listed(&payload.unknowns, 4))),
    ];
    let hint = hint.filter(|_| payload.kind == crate::engine::PayloadKind::Payload);
    SizeHint {
        path: sources.file(payload.span.file).path.clone(),
        range: range(sources, payload.span),
        bytes: size.min,
        hint,
        hover: lines.into_iter().flatten().collect::<Vec<_>>().join("\n"),
    }
}
