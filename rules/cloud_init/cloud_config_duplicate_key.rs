//! A mapping has one key twice. PyYAML keeps the last value and says nothing.

use std::collections::{HashMap, HashSet};

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::Node;
use crate::finding::Severity;
use crate::payload::BootPayload;

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (part, config) in payload.cloud_configs() {
        let severity = if is_documentation(&part.document.text) {
            Severity::Notice
        } else {
            Severity::Error
        };
        let mut pending = vec![config];
        // An alias is the same node again.
        let mut visited = HashSet::new();
        while let Some(node) = pending.pop() {
            if visited.insert(std::ptr::from_ref(node)) {
                found.extend(
                    repeated_keys(context, node)
                        .into_iter()
                        .map(|diagnosis| diagnosis.at_most(severity)),
                );
                pending.extend(node.children());
            }
        }
    }
    found
}

fn repeated_keys(context: &RuleContext, mapping: &Node) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    let mut seen = HashMap::new();
    for entry in mapping.entries() {
        let Some(name) = entry.key.known_text() else {
            continue;
        };
        let Some(lost) = seen.insert(name, entry) else {
            continue;
        };
        // Nothing is lost if the two say the same.
        if lost.value.is_same_as(&entry.value) {
            continue;
        }
        let key = entry.key.quote("a key");
        let fact = format!(
            "{} has {key} twice in one mapping, so the first value is lost",
            context.name
        );
        let diagnosis = Diagnosis::new(fact, "Merge the two").at(entry.key.span());
        found.push(diagnosis.related(lost.key.span(), "the value that is lost"));
    }
    found
}

/// Annotated examples show alternatives one after another, and are mostly comments.
fn is_documentation(text: &str) -> bool {
    const LEAST_COMMENT_LINES: usize = 30;
    let comments = text.lines().filter(|line| line.starts_with('#')).count();
    comments >= LEAST_COMMENT_LINES && comments * 2 > text.lines().count()
}
