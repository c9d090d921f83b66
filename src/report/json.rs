//! tflint's JSON document, with a few more fields on each issue.

use serde_json::{Value, json};

use super::{Report, RunSummary, json_text};
use crate::finding::{Finding, Fix};
use crate::source::Problem;

pub fn render(report: &Report) -> String {
    let issues = report
        .analysis
        .findings
        .iter()
        .map(|finding| issue(report, finding));
    document(report, "issues", issues.collect())
}

/// The items under `name`, beside the errors and any notes.
pub fn document(report: &Report, name: &str, items: Vec<Value>) -> String {
    let list = |problems: &[Problem], severity| {
        problems
            .iter()
            .map(|problem| error(report, problem, severity))
            .collect::<Value>()
    };
    let mut document = json!({ name: items, "errors": list(&report.analysis.problems, "error") });
    if !report.analysis.notes.is_empty() {
        document["notes"] = list(&report.analysis.notes, "info");
    }
    let summary = RunSummary::of(report);
    if let Some(cut_short) = &summary.cut_short {
        document["cut_short"] = json!(cut_short);
    }
    document["summary"] = json!(summary);
    json_text(&document.to_string())
}

fn issue(report: &Report, finding: &Finding) -> Value {
    let mut help = finding.help.clone();
    if finding
        .fix
        .as_ref()
        .is_some_and(|fix| fix.changes_applied_value)
    {
        help += &format!(". {}", Fix::REPLACEMENT_WARNING);
    }
    let callers: Vec<_> = finding
        .callers
        .iter()
        .map(|span| report.range(*span))
        .collect();
    let mut related = Vec::new();
    for (span, label) in &finding.related {
        related.push(json!({ "message": label, "range": report.range(*span) }));
    }
    json!({
        "rule": {
            "name": finding.rule.name,
            "severity": finding.severity.spelled(["error", "warning", "info"]),
            "link": finding.rule.link(),
        },
        "message": finding.message,
        "range": report.range(finding.span),
        "callers": callers,
        "fixable": finding.fix.is_some(),
        "fixed": finding.is_fixed,
        "address": finding.address,
        "attribute": finding.attribute,
        "environments": finding.environments(),
        "occurrences": finding.occurrences,
        "certainty": finding.certainty,
        "help": help,
        "related": related,
    })
}

fn error(report: &Report, problem: &Problem, severity: &str) -> Value {
    let Some(span) = problem.span else {
        return json!({ "message": problem.message, "severity": severity });
    };
    json!({
        "summary": problem.kind.title(),
        "message": problem.message,
        "severity": severity,
        "range": report.range(span),
    })
}
