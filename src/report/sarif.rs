//! SARIF 2.1.0. As in tflint, findings and errors are separate runs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, json_text};
use crate::finding::{RuleInfo, Severity};
use crate::source::{Problem, Span};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

pub fn render(report: &Report) -> String {
    let mut rules: Vec<&RuleInfo> = Vec::new();
    let results = report.analysis.findings.iter().zip(report.unique_fingerprints()).map(|(finding, fingerprint)| {
        let index = rules.iter().position(|rule| rule.name == finding.rule.name).unwrap_or_else(|| {
            rules.push(finding.rule);
            rules.len() - 1
        });
        let related = finding.related.iter().enumerate().map(|(id, (span, label))| json!({ "id": id, "message": text(label), "physicalLocation": location(report, *span) }));
        json!({
            "ruleId": finding.rule.name,
            "ruleIndex": index,
            "level": level(finding.severity),
            "message": text(&finding.message),
            "locations": [{ "physicalLocation": location(report, finding.span) }],
            "relatedLocations": related.collect::<Value>(),
            "partialFingerprints": { "tfpayload/v1": fingerprint },
            "properties": { "address": finding.address, "attribute": finding.attribute, "certainty": finding.certainty },
        })
    });
    let results: Value = results.collect();
    let errors = report.analysis.problems.iter().map(|problem| error(report, problem, "error"));
    let errors = errors.chain(report.analysis.notes.iter().map(|note| error(report, note, "note"))).collect();
    let runs =
        [run("tfpayload", rules.into_iter().map(rule).collect(), results), run("tfpayload-errors", json!([]), errors)];
    json_text(&format!("{:#}\n", json!({ "version": "2.1.0", "$schema": SCHEMA, "runs": runs })))
}

fn run(name: &str, rules: Value, results: Value) -> Value {
    let driver = json!({ "name": name, "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    json!({ "tool": { "driver": with_link(driver, "informationUri", env!("CARGO_PKG_REPOSITORY")) }, "columnKind": "unicodeCodePoints", "results": results })
}

fn rule(rule: &RuleInfo) -> Value {
    let description = json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary() },
        "help": { "text": rule.page, "markdown": rule.page },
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

fn error(report: &Report, problem: &Problem, level: &str) -> Value {
    let locations: Value =
        problem.span.iter().map(|span| json!({ "physicalLocation": location(report, *span) })).collect();
    let rule = if problem.span.is_some() { problem.kind.title() } else { "application_error" };
    json!({ "ruleId": rule, "level": level, "message": text(&problem.message), "locations": locations })
}

fn level(severity: Severity) -> &'static str {
    severity.spelled(["error", "warning", "note"])
}

/// In a SARIF message, `[text](target)` is a link.
fn text(message: &str) -> Value {
    json!({ "text": message.replace("](", "\\](") })
}

fn location(report: &Report, span: Span) -> Value {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let file = report.sources.file(span.file);
    let [start, end] = [span.start, span.end]
        .map(|offset| file.line_up_to(offset as usize))
        .map(|(line, before)| (line + 1, before.chars().count() + 1));
    json!({
        "artifactLocation": { "uri": utf8_percent_encode(&file.name, ESCAPED).to_string() },
        "region": { "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 },
    })
}
