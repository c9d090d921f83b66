//! tflint's JSON document, with a few more fields on each issue.

use serde_json::{Value, json};

use super::{Report, json_text};
use crate::finding::{Finding, Fix};
use crate::source::Problem;

pub fn render(report: &Report) -> String {
    document(report, "issues", report.analysis.findings.iter().map(|finding| issue(report, finding)).collect())
}

/// The items under `name`, beside the errors and any notes.
pub fn document(report: &Report, name: &str, items: Vec<Value>) -> String {
    let list = |problems: &[Problem], severity| {
        problems.iter().map(|problem| error(report, problem, severity)).collect::<Value>()
    };
    let mut document = json!({ name: items, "errors": list(&report.analysis.problems, "error") });
    if !report.analysis.notes.is_empty() {
        document["notes"] = list(&report.analysis.notes, "info");
    }
    json_text(&document.to_string())
}

fn issue(report: &Report, finding: &Finding) -> Value {
    let changes_value = finding.fix.as_ref().is_some_and(|fix| fix.changes_applied_value);
    json!({
        "rule": { "name": finding.rule.name, "severity": finding.severity.spelled(["error", "warning", "info"]), "link": finding.rule.link() },
        "message": finding.message,
        "range": report.range(finding.span),
        "callers": finding.callers.iter().map(|span| report.range(*span)).collect::<Vec<_>>(),
        "fixable": finding.fix.is_some(),
        "fixed": finding.is_fixed,
        "address": finding.address,
        "attribute": finding.attribute,
        "certainty": finding.certainty,
        "help": if changes_value { format!("{}. {}", finding.help, Fix::REPLACEMENT_WARNING) } else { finding.help.clone() },
        "related": finding.related.iter().map(|(span, label)| json!({ "message": label, "range": report.range(*span) })).collect::<Value>(),
    })
}

fn error(report: &Report, problem: &Problem, severity: &str) -> Value {
    match problem.span {
        Some(span) => {
            json!({ "summary": problem.kind.title(), "message": problem.message, "severity": severity, "range": report.range(span) })
        }
        None => json!({ "message": problem.message, "severity": severity }),
    }
}
