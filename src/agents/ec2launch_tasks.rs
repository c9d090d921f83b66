//! The YAML of EC2Launch 2. The agent is closed, so these facts come from its guide ("Schema: user
//! data" and "Task definitions"), and what contradicts them is a warning.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

use super::violations::DocumentReader;
use crate::check::{Diagnosis, RuleContext};
use crate::document::Schema;
use crate::finding::Severity;
use crate::payload::Part;
use crate::tables;

/// The contents of `rules/data/schemas/ec2launch.hcl`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskFacts {
    root: Schema,
    /// The schema of each task, by its name.
    tasks: std::collections::BTreeMap<String, Schema>,
}

static FACTS: LazyLock<TaskFacts> =
    LazyLock::new(|| tables::built_in(include_str!("../../rules/data/schemas/ec2launch.hcl")));

pub(super) fn refused(context: &RuleContext, whole: &Part) -> Vec<Diagnosis> {
    let Some(root) = whole.ec2launch_tasks() else {
        return Vec::new();
    };
    let reader = DocumentReader {
        subject: context.name,
        agent: "EC2Launch",
        outcome: "its tasks may not run",
    };
    let mut found = reader.check(&FACTS.root, root, "the document");
    let mut seen = HashSet::new();
    for task in root.items_of("tasks") {
        let Some(node) = task.get("task") else {
            continue;
        };
        let Some(name) = node.known_text() else {
            continue;
        };
        let is_near = |known: &&String| {
            strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase()) <= 2
        };
        if let Some(schema) = FACTS.tasks.get(name) {
            found.extend(reader.check(schema, task, &format!("the task {name}")));
            if !seen.insert(name) {
                let problem = format!("has the task {name} twice, which EC2Launch does not allow");
                found.push(reader.refuses(node, &problem, "List all its inputs under one task"));
            }
        } else if name.len() < 64
            && let Some(meant) = FACTS.tasks.keys().find(is_near)
        {
            let problem = "names a task that EC2Launch does not have";
            found.push(reader.refuses(node, problem, format!("Write {meant}")));
        }
    }
    let as_warning = |diagnosis: Diagnosis| diagnosis.at_most(Severity::Warning);
    found.into_iter().map(as_warning).collect()
}
