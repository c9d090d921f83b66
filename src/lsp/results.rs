//! An analysis in the editor's terms, which outlives the files that it was made from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    Position, Range,
};

use super::positions::EditorFiles;
use crate::engine::{
    Analysis, Coverage, Payload, PayloadKind, PayloadPlaces, ProposedFix, Rank, keep_strongest,
    message_naming, plainly_spelled,
};
use crate::finding::{Finding, Occurrence, Severity};
use crate::payload::Size;
use crate::source::{Problem, Span};
use crate::wording::{grouped, listed};

#[derive(Default)]
pub struct EditorResults {
    pub diagnostics: Vec<FileDiagnostic>,
    pub sizes: Vec<SizeHint>,
    pub places: Vec<PayloadPlaces>,
    pub touched: BTreeSet<PathBuf>,
}

pub struct FileDiagnostic {
    pub path: PathBuf,
    pub diagnostic: Diagnostic,
    /// `None` for a problem or a note.
    pub rank: Option<Rank>,
    pub fix: Option<QuickFix>,
    occurrences: Vec<Occurrence>,
    /// The end of a finding's message.
    remedy: String,
}

/// One diagnostic for all that share its identity.
pub struct MergedDiagnostic<'a> {
    pub strongest: &'a FileDiagnostic,
    occurrences: Vec<Occurrence>,
}

impl<'a> MergedDiagnostic<'a> {
    pub fn merge(all: impl Iterator<Item = &'a FileDiagnostic>) -> Vec<Self> {
        let single = |found: &'a FileDiagnostic| Self {
            strongest: found,
            occurrences: found.occurrences.clone(),
        };
        let mut merged: Vec<Self> = all.map(single).collect();
        keep_strongest(
            &mut merged,
            |it| it.strongest.identity(),
            |it| it.strongest.rank,
            |kept, other| kept.occurrences.append(&mut other.occurrences),
        );
        merged
    }

    /// What the editor is sent.
    pub fn diagnostic(&self) -> Diagnostic {
        let FileDiagnostic {
            diagnostic, remedy, ..
        } = self.strongest;
        Diagnostic {
            message: message_naming(&self.occurrences, &diagnostic.message, remedy),
            ..diagnostic.clone()
        }
    }
}

/// It is proven only when the editor asks for it, so that typing costs nothing more.
pub struct QuickFix {
    pub title: &'static str,
    pub proposal: ProposedFix,
    /// What it edits.
    pub places: Vec<(PathBuf, Range)>,
}

/// A payload's size against its limit.
pub struct SizeHint {
    pub path: PathBuf,
    pub range: Range,
    pub bytes: u64,
    /// `None` for a key or a certificate, and if nothing is known of the size.
    pub inlay: Option<String>,
    pub hover: String,
    pub environments: Vec<String>,
}

impl EditorResults {
    pub fn new(files: EditorFiles, analysis: Analysis) -> Self {
        let mut diagnostics = Vec::new();
        for finding in &analysis.findings {
            diagnostics.push(FileDiagnostic::of_finding(files, finding));
        }
        for problem in &analysis.problems {
            diagnostics.extend(FileDiagnostic::of_problem(
                files,
                problem,
                DiagnosticSeverity::ERROR,
            ));
        }
        for note in &analysis.notes {
            diagnostics.extend(FileDiagnostic::of_problem(
                files,
                note,
                DiagnosticSeverity::HINT,
            ));
        }
        let sizes = analysis
            .payloads
            .iter()
            .map(|payload| SizeHint::new(files, payload));
        Self {
            diagnostics,
            sizes: sizes.collect(),
            places: analysis.places,
            touched: analysis
                .touched
                .iter()
                .map(|path| plainly_spelled(path))
                .collect(),
        }
    }
}

impl FileDiagnostic {
    fn new(files: EditorFiles, span: Span, severity: DiagnosticSeverity, message: String) -> Self {
        let diagnostic = Diagnostic {
            range: files.range(span),
            severity: Some(severity),
            source: Some(env!("CARGO_PKG_NAME").to_owned()),
            message,
            ..Diagnostic::default()
        };
        Self {
            path: files.sources.file(span.file).path.clone(),
            diagnostic,
            rank: None,
            fix: None,
            occurrences: Vec::new(),
            remedy: String::new(),
        }
    }

    /// `None` if the problem has no place to underline.
    fn of_problem(
        files: EditorFiles,
        problem: &Problem,
        severity: DiagnosticSeverity,
    ) -> Option<Self> {
        let message = format!("{}: {}", problem.kind.title(), problem.message);
        Some(Self::new(files, problem.span?, severity, message))
    }

    fn of_finding(files: EditorFiles, finding: &Finding) -> Self {
        let severity = match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Notice => DiagnosticSeverity::INFORMATION,
        };
        let mut related = Vec::new();
        for (span, label) in &finding.related {
            let Some(address) = files
                .buffers
                .address_of(&files.sources.file(span.file).path)
            else {
                continue;
            };
            let location = Location::new(address, files.range(*span));
            related.push(DiagnosticRelatedInformation {
                location,
                message: label.clone(),
            });
        }
        let mut found = Self::new(files, finding.span, severity, finding.message.clone());
        found.diagnostic.code = Some(NumberOrString::String(finding.rule.name.to_owned()));
        found.diagnostic.related_information = Some(related);
        found.occurrences = finding.occurrences.clone();
        found.remedy = finding.help.clone();
        found.rank = Some(Rank::of(finding));
        let place = |(span, _): &(Span, String)| {
            (
                files.sources.file(span.file).path.clone(),
                files.range(*span),
            )
        };
        found.fix = finding.fix.as_ref().map(|fix| QuickFix {
            title: fix.title,
            places: fix.edits.iter().map(place).collect(),
            proposal: ProposedFix::new(fix, files.sources),
        });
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

impl SizeHint {
    fn new(files: EditorFiles, payload: &Payload) -> Self {
        let usage = usage(payload);
        Self {
            path: files.sources.file(payload.span.file).path.clone(),
            range: files.range(payload.span),
            bytes: payload.size.min,
            environments: payload.environment_names().to_vec(),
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
    Some(share_of_limit(payload.size, payload.unit, payload.limit))
}

pub fn share_of_limit(size: Size, unit: &str, limit: Option<u64>) -> String {
    let Some(limit) = limit else {
        return format!("{size} {unit}");
    };
    let percent = size.min.saturating_mul(100) / limit.max(1);
    format!("{size} of {} {unit} ({percent}%)", grouped(limit))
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
