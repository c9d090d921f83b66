//! The `rules` and `explain` commands, and the names of rules in flags.

use serde_json::{Value, json};

use super::{Invocation, Status};
use crate::finding::RuleInfo;
use crate::report::{OutputFormat, page, wrapped};
use crate::rules;
use crate::source::Problem;

pub fn list(invocation: &Invocation) -> Status {
    let rules = rules::ALL.iter().map(|rule| &rule.info);
    let text = if invocation.format() == OutputFormat::Json {
        let entries: Value = rules.map(json_entry).collect();
        format!("{}\n", json!({ "rules": entries }))
    } else {
        rules
            .map(|rule| table_row(rule, invocation.console.width))
            .collect()
    };
    invocation.console.print(text.as_bytes(), Status::Clean)
}

fn json_entry(rule: &RuleInfo) -> Value {
    let severity = rule.severity.spelled(["error", "warning", "info"]);
    json!({ "name": rule.name, "severity": severity, "summary": rule.summary() })
}

fn table_row(rule: &RuleInfo, width: Option<usize>) -> String {
    let severity = rule.severity.title().to_lowercase();
    let start = format!("{:<29} {severity:<8} ", rule.name);
    wrapped(rule.summary(), width, &start, &" ".repeat(start.len()))
}

pub fn explain(invocation: &Invocation, name: &str) -> Result<Status, Problem> {
    let rule = rules::named(name).map_err(Problem::new)?;
    let console = &invocation.console;
    let text = match console.width {
        Some(width) => page::for_terminal(rule.info.page, width, console.has_color),
        None => rule.info.page.to_owned(),
    };
    Ok(console.print(text.as_bytes(), Status::Clean))
}

/// Fails on the first name that is no rule's.
pub fn known_names(names: &[String]) -> Result<Vec<&'static str>, Problem> {
    let mut known = Vec::new();
    for name in names {
        known.push(rules::named(name).map_err(Problem::new)?.info.name);
    }
    Ok(known)
}
