//! An analysis in the editor's terms, which outlives the files that it was made from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    Position, Range, TextEdit,
};

use super::uri;
use crate::engine::{Analysis, Coverage, Payload, PayloadKind, Rank};
use crate::finding::{Finding, Fix, Severity};
use crate::source::{Problem, Sources, Span};
use crate::wording::{grouped, listed};

pub struct EditorResults {
    pub diagnostics: Vec<FileDiagnostic>,
    pub sizes: Vec<SizeHint>,
    pub touched: BTreeSet<PathBuf>,
}

pub struct FileDiagnostic {
    pub path: PathBuf,
    pub diagnostic: Diagnostic,
    /// `None` for a problem or a note.
    pub rank: Option<Rank>,
    pub fix: Option<QuickFix>,
}

pub struct QuickFix {
    pub title: String,
    /// They are all in the diagnostic's file.
    pub edits: Vec<TextEdit>,
}

/// A payload's size against its limit.
pub struct SizeHint {
    pub path: PathBuf,
    pub range: Range,
    pub bytes: u64,
    /// `None` for a key or a certificate, and if nothing is known of the size.
    pub inlay: Option<String>,
    pub hover: String,
}

impl EditorResults {
    pub fn new(sources: &Sources, analysis: Analysis) -> Self {
        let mut diagnostics = Vec::new();
        for finding in &analysis.findings {
            diagnostics.push(FileDiagnostic::of_finding(sources, finding));
        }
        for problem in &analysis.problems {
            diagnostics.extend(FileDiagnostic::of_problem(
                sources,
                problem,
                DiagnosticSeverity::ERROR,
            ));
        }
        for note in &analysis.notes {
            diagnostics.extend(FileDiagnostic::of_problem(
                sources,
                note,
                DiagnosticSeverity::HINT,
            ));
        }
        let sizes = analysis
            .payloads
            .iter()
            .map(|payload| SizeHint::new(sources, payload));
        Self {
            diagnostics,
            sizes: sizes.collect(),
            touched: analysis.touched,
        }
    }
}

impl FileDiagnostic {
    fn new(sources: &Sources, span: Span, severity: DiagnosticSeverity, message: String) -> Self {
        let diagnostic = Diagnostic {
            range: range(sources, span),
            severity: Some(severity),
            source: Some(env!("CARGO_PKG_NAME").to_owned()),
            message,
            ..Diagnostic::default()
        };
        Self {
            path: sources.file(span.file).path.clone(),
            diagnostic,
            rank: None,
            fix: None,
        }
    }

    /// `None` if the problem has no place to underline.
    fn of_problem(
        sources: &Sources,
        problem: &Problem,
        severity: DiagnosticSeverity,
    ) -> Option<Self> {
        let message = format!("{}: {}", problem.kind.title(), problem.message);
        Some(Self::new(sources, problem.span?, severity, message))
    }

    fn of_finding(sources: &Sources, finding: &Finding) -> Self {
        let severity = match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Notice => DiagnosticSeverity::INFORMATION,
        };
        let mut related = Vec::new();
        for (span, label) in &finding.related {
            let Some(address) = uri::from_path(&sources.file(span.file).path) else {
                continue;
            };
            let location = Location::new(address, range(sources, *span));
            related.push(DiagnosticRelatedInformation {
                location,
                message: label.clone(),
            });
        }
        let mut found = Self::new(sources, finding.span, severity, finding.message.clone());
        found.diagnostic.code = Some(NumberOrString::String(finding.rule.name.to_owned()));
        found.diagnostic.related_information = Some(related);
        found.rank = Some(Rank::of(finding));
        found.fix = finding.fix.as_ref().map(|fix| QuickFix::new(sources, fix));
        found
    }

    /// Its place, with its rule or else its message.
    pub fn identity(&self) -> (&Path, Position, Position, &str) {
        let name = match &self.diagnostic.code {
            Some(NumberOrString::String(rule)) => rule,
            _ => &self.diagnostic.message,
        };
        (
            &self.path,
            self.diagnostic.range.start,
            self.diagnostic.range.end,
            name,
        )
    }
}

impl QuickFix {
    fn new(sources: &Sources, fix: &Fix) -> Self {
        let mut title = fix.title.to_owned();
        if fix.changes_applied_value {
            title += &format!(". {}", Fix::REPLACEMENT_WARNING);
        }
        let edits = fix
            .edits
            .iter()
            .map(|(span, text)| TextEdit::new(range(sources, *span), text.clone()));
        Self {
            title,
            edits: edits.collect(),
        }
    }
}

impl SizeHint {
    fn new(sources: &Sources, payload: &Payload) -> Self {
        let usage = usage(payload);
        Self {
            path: sources.file(payload.span.file).path.clone(),
            range: range(sources, payload.span),
            bytes: payload.size.min,
            hover: hover(payload, usage.as_deref().unwrap_or("not checked")),
            inlay: if payload.kind == PayloadKind::Payload {
                usage
            } else {
                None
            },
        }
    }
}

/// Such as `21 of 16,384 bytes (0%)`.
fn usage(payload: &Payload) -> Option<String> {
    if payload.coverage == Coverage::Skipped {
        return None;
    }
    let Payload { size, unit, .. } = payload;
    let Some(limit) = payload.limit else {
        return Some(format!("{size} {unit}"));
    };
    let percent = size.min.saturating_mul(100) / limit.max(1);
    Some(format!("{size} of {} {unit} ({percent}%)", grouped(limit)))
}

fn hover(payload: &Payload, usage: &str) -> String {
    let mut lines = vec![format!(
        "{} of {}: {usage}",
        payload.attribute, payload.address
    )];
    if let Some(reason) = &payload.reason {
        lines.push(format!("Reason: {reason}"));
    }
    if !payload.sources.is_empty() {
        let describe =
            |(name, bytes): &(String, u64)| format!("{name} ({} bytes)", grouped(*bytes));
        let files: Vec<String> = payload.sources.iter().map(describe).collect();
        lines.push(format!("From: {}", listed(&files, 3)));
    }
    if let Some(compressed) = payload.size_if_compressed {
        lines.push(format!("With gzip: {compressed} {}", payload.unit));
    }
    if payload.coverage == Coverage::Partial {
        lines.push(format!("Unknown: {}", listed(&payload.unknowns, 4)));
    }
    lines.join("\n")
}

/// The protocol counts columns in UTF-16 units.
fn range(sources: &Sources, span: Span) -> Range {
    let position = |offset: u32| {
        let (line, before) = sources.file(span.file).line_up_to(offset as usize);
        Position::new(line as u32, before.encode_utf16().count() as u32)
    };
    Range::new(position(span.start), position(span.end))
}
