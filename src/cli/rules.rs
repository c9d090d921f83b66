//! The `rules` and `explain` commands, and the names of rules in flags.

use serde_json::{Value, json};

use super::{Invocation, Status};
use crate::finding::RuleInfo;
use crate::report::OutputFormat;
use crate::rules;
use crate::source::Problem;

pub fn list(invocation: &Invocation) -> Status {
    let rules = rules::ALL.iter().map(|rule| &rule.info);
    let text = if invocation.format() == OutputFormat::Json {
        let entries: Value = rules.map(json_entry).collect();
        format!("{}\n", json!({ "rules": entries }))
    } else {
        rules.map(table_row).collect()
    };
    invocation.console.print(text.as_bytes(), Status::Clean)
}

fn json_entry(rule: &RuleInfo) -> Value {
    let severity = rule.severity.spelled(["error", "warning", "info"]);
    json!({ "name": rule.name, "severity": severity, "summary": rule.summary() })
}

fn table_row(rule: &RuleInfo) -> String {
    let severity = rule.severity.title().to_lowercase();
    format!("{:<27} {severity:<8} {}\n", rule.name, rule.summary())
}

pub fn explain(invocation: &Invocation, name: &str) -> Result<Status, Problem> {
    let rule = rules::named(name).map_err(Problem::new)?;
    Ok(invocation
        .console
        .print(rule.info.page.as_bytes(), Status::Clean))
}

/// Fails on the first name that is no rule's.
pub fn known_names(names: &[String]) -> Result<Vec<&'static str>, Problem> {
    let mut known = Vec::new();
    for name in names {
        known.push(rules::named(name).map_err(Problem::new)?.info.name);
    }
    Ok(known)
}
