//! GitLab's code quality report.

use serde_json::{Value, json};

use super::{Report, json_text};
use crate::finding::digest;
use crate::source::Span;

pub fn render(report: &Report) -> String {
    let mut entries = Vec::new();
    for (finding, fingerprint) in report.with_unique_fingerprints() {
        entries.push(json!({
            "description": finding.message,
            "check_name": finding.rule.name,
            "fingerprint": fingerprint,
            "severity": finding.severity.spelled(["critical", "major", "info"]),
            "location": location(report, Some(finding.span)),
        }));
    }
    for problem in &report.analysis.problems {
        let place = problem
            .span
            .map(|span| report.place(span))
            .unwrap_or_default();
        entries.push(json!({
            "description": problem.message,
            "check_name": "application_error",
            "fingerprint": digest(&[&place, &problem.message]),
            "severity": "blocker",
            "location": location(report, problem.span),
        }));
    }
    json_text(&Value::from(entries).to_string())
}

/// GitLab needs a location for every entry.
fn location(report: &Report, span: Option<Span>) -> Value {
    let (path, begin, end) = match span.map(|span| report.range(span)) {
        Some(range) => (range.filename, range.start.line, range.end.line),
        None => (".", 1, 1),
    };
    json!({ "path": path, "lines": { "begin": begin, "end": end } })
}
