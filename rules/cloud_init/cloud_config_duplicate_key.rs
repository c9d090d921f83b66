use std::collections::{HashMap, HashSet};

use crate::check::{Diagnosis, RuleContext};
use crate::finding::Severity;
use crate::payload::has_hole;
use crate::yaml::Node;

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (part, config) in context.cloud_configs() {
        let document = &part.document;
        let severity = if is_documentation(&document.text) { Severity::Notice } else { Severity::Error };
        let mut pending: Vec<&Node> = config.root.iter().map(|root| &**root).collect();
        // An alias is the same node again.
        let mut visited = HashSet::new();
        while let Some(node) = pending.pop() {
            if !visited.insert(std::ptr::from_ref(node)) {
                continue;
            }
            let mut seen = HashMap::new();
            for (key, value) in node.entries().iter().filter(|(key, _)| !key.is_merge_key()) {
                let Some(name) = key.text().filter(|name| !has_hole(name)) else { continue };
                let Some((first, lost)) = seen.insert(name, (key, value)) else { continue };
                // Nothing is lost if the two say the same.
                if lost.text().is_none() || lost.text() != value.text() {
                    let shown = document.quote(key.range.clone(), name, "a key");
                    let fact = format!("{} has {shown} twice in one mapping, so the first value is lost", context.name);
                    let diagnosis = Diagnosis::new(fact, "Merge the two").in_document(document, key.range.clone());
                    found.push(
                        diagnosis
                            .related(document.span(first.range.clone()), "the value that is lost")
                            .at_most(severity),
                    );
                }
            }
            pending
                .extend(node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).map(|inner| &**inner));
        }
    }
    found
}

/// Annotated examples show alternatives one after another, and are mostly comments.
fn is_documentation(text: &str) -> bool {
    const LEAST_COMMENT_LINES: usize = 30;
    let comments = text.lines().filter(|line| line.starts_with('#')).count();
    comments >= LEAST_COMMENT_LINES && comments * 2 > text.lines().count()
}
