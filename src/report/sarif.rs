//! SARIF 2.1.0. As in tflint, findings and errors are separate runs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, json_text, rule_of};
use crate::engine::Analysis;
use crate::finding::{Finding, RuleInfo, Severity};
use crate::source::{Problem, Span};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

pub fn render(report: &Report) -> String {
    let mut rules: Vec<&RuleInfo> = Vec::new();
    let mut results = Vec::new();
    for (finding, fingerprint) in report.with_unique_fingerprints() {
        let known = rules.iter().position(|rule| rule.name == finding.rule.name);
        let rule_index = known.unwrap_or(rules.len());
        if known.is_none() {
            rules.push(finding.rule);
        }
        results.push(result(report, finding, rule_index, &fingerprint));
    }
    let runs = [
        run("tfpayload", rules.into_iter().map(rule).collect(), results),
        run_of_errors(report),
    ];
    let document = json!({ "version": "2.1.0", "$schema": SCHEMA, "runs": runs });
    json_text(&format!("{document:#}\n"))
}

/// GitHub refuses a whole file if one result has no place in a file, so such a problem is a
/// notification.
fn run_of_errors(report: &Report) -> Value {
    let Analysis {
        problems, notes, ..
    } = report.analysis;
    let errors = problems.iter().map(|problem| (problem, "error"));
    let mut results = Vec::new();
    let mut notifications = Vec::new();
    for (problem, level) in errors.chain(notes.iter().map(|note| (note, "note"))) {
        match problem.span {
            Some(span) if !report.sources.file(span.file).is_argument() => results.push(json!({
                "ruleId": rule_of(problem),
                "level": level,
                "message": text(&problem.message),
                "locations": [{ "physicalLocation": location(report, span) }],
            })),
            _ => notifications.push(notification(report, problem, level)),
        }
    }
    let mut run = run("tfpayload-errors", Vec::new(), results);
    run["invocations"] = json!([{
        "executionSuccessful": problems.is_empty(),
        "toolExecutionNotifications": notifications,
    }]);
    run
}

fn run(name: &str, rules: Vec<Value>, results: Vec<Value>) -> Value {
    let driver = json!({ "name": name, "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    json!({
        "tool": { "driver": with_link(driver, "informationUri", env!("CARGO_PKG_REPOSITORY")) },
        "columnKind": "unicodeCodePoints",
        "results": results,
    })
}

fn result(report: &Report, finding: &Finding, rule_index: usize, fingerprint: &str) -> Value {
    let mut related = Vec::new();
    for (id, (span, label)) in finding.related.iter().enumerate() {
        let location = location(report, *span);
        related.push(json!({ "id": id, "message": text(label), "physicalLocation": location }));
    }
    json!({
        "ruleId": finding.rule.name,
        "ruleIndex": rule_index,
        "level": level(finding.severity),
        "message": text(&finding.message),
        "locations": [{ "physicalLocation": location(report, finding.span) }],
        "relatedLocations": related,
        "partialFingerprints": { "tfpayload/v1": fingerprint },
        "properties": {
            "address": finding.address,
            "attribute": finding.attribute,
            "certainty": finding.certainty,
        },
    })
}

fn rule(rule: &RuleInfo) -> Value {
    let page = without_placeholders(rule.page);
    let description = json!({
        "id": rule.name,
        "shortDescription": text(rule.summary()),
        "fullDescription": text(&rule.description()),
        "help": { "text": page, "markdown": page },
        "defaultConfiguration": { "level": level(rule.severity) },
    });
    with_link(description, "helpUri", &rule.link())
}

fn with_link(mut object: Value, name: &str, link: &str) -> Value {
    if !link.is_empty() {
        object[name] = link.into();
    }
    object
}

fn notification(report: &Report, problem: &Problem, level: &str) -> Value {
    let message = match problem.span {
        Some(flag) => format!("{}: {}", report.place(flag), problem.message),
        None => problem.message.clone(),
    };
    json!({
        "descriptor": { "id": rule_of(problem) },
        "level": level,
        "message": text(&message),
    })
}

fn level(severity: Severity) -> &'static str {
    severity.spelled(["error", "warning", "note"])
}

/// In a SARIF message, `[text](target)` is a link.
fn text(message: &str) -> Value {
    json!({ "text": without_placeholders(message).replace("](", "\\](") })
}

/// `{0}` is a placeholder, so a literal brace is doubled (section 3.11.5 of the standard).
fn without_placeholders(message: &str) -> String {
    message.replace('{', "{{").replace('}', "}}")
}

fn location(report: &Report, span: Span) -> Value {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~');
    let file = report.sources.file(span.file);
    let position = |offset: u32| {
        let (line, before) = file.line_up_to(offset as usize);
        (line + 1, before.chars().count() + 1)
    };
    let (start_line, start_column) = position(span.start);
    let (end_line, end_column) = position(span.end);
    json!({
        "artifactLocation": { "uri": utf8_percent_encode(&file.name, ESCAPED).to_string() },
        "region": {
            "startLine": start_line,
            "startColumn": start_column,
            "endLine": end_line,
            "endColumn": end_column,
        },
    })
}
