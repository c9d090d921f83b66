//! GitLab's code quality report.

use serde_json::{Value, json};

use super::{Report, json_text};
use crate::finding::digest;
use crate::source::Span;

pub fn render(report: &Report) -> String {
    let entry = |check: &str, description: &str, severity: &str, fingerprint: String, span: Option<Span>| {
        let (path, begin, end) = span
            .map(|span| report.range(span))
            .map_or((".", 1, 1), |range| (range.filename, range.start.line, range.end.line));
        let location = json!({ "path": path, "lines": { "begin": begin, "end": end } });
        json!({ "description": description, "check_name": check, "fingerprint": fingerprint, "severity": severity, "location": location })
    };
    let findings = report.analysis.findings.iter().zip(report.unique_fingerprints()).map(|(finding, fingerprint)| {
        entry(
            finding.rule.name,
            &finding.message,
            finding.severity.spelled(["critical", "major", "info"]),
            fingerprint,
            Some(finding.span),
        )
    });
    let errors = report.analysis.problems.iter().map(|problem| {
        let place = problem.span.map(|span| report.place(span)).unwrap_or_default();
        entry("application_error", &problem.message, "blocker", digest(&[&place, &problem.message]), problem.span)
    });
    json_text(&findings.chain(errors).collect::<Value>().to_string())
}
