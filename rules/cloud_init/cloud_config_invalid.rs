//! A cloud-config has a value that its module cannot use, or a key that is nearly one that
//! cloud-init reads.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Conformance, Node, NodeType, Violation, ViolationKind};
use crate::finding::Severity;
use crate::payload::{BootPayload, cloud_config};
use crate::wording::listed;

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (_, config) in payload.cloud_configs() {
        if cloud_config::is_for_another_program(config) {
            continue;
        }
        let Conformance::Invalid(violations) =
            cloud_config::schema().check(config, "the cloud-config")
        else {
            continue;
        };
        for violation in &violations {
            if !is_single_file_for_cloudbase(config, violation.node) {
                found.push(diagnose(context, violation));
            }
        }
    }
    found
}

/// Cloudbase-Init takes one mapping for a list of one file (cloudconfigplugins/write_files.py).
fn is_single_file_for_cloudbase(config: &Node, node: &Node) -> bool {
    let is_files = config
        .get("write_files")
        .is_some_and(|files| std::ptr::eq(files, node));
    is_files && node.ty == NodeType::Map && cloud_config::is_for_cloudbase(config)
}

fn diagnose(context: &RuleContext, Violation { kind, node, name }: &Violation) -> Diagnosis {
    let diagnosis = |problem: String, remedy: &str| {
        Diagnosis::new(format!("in {}, {problem}", context.name), remedy).at(node.first_line_span())
    };
    match kind {
        ViolationKind::WrongType { wanted } => diagnosis(
            format!(
                "{name} is {}, and cloud-init needs {}",
                node.ty.described(),
                any_of(wanted)
            ),
            &type_remedy(node, wanted),
        ),
        ViolationKind::MissingKey(key) => diagnosis(
            format!("{name} has no `{key}`, so cloud-init skips it"),
            "Add one, or correct the indentation",
        ),
        ViolationKind::RefusedKey { allowed } => diagnosis(
            format!(
                "{name} is a mapping, which cloud-init takes only with the keys {}",
                listed(allowed, 9)
            ),
            "Write a name, or [name, version]",
        ),
        ViolationKind::MisspeltKey { meant } => {
            let problem = format!("{} is not a key that cloud-init reads", node.quote("a key"));
            diagnosis(problem, &format!("Rename it to `{meant}`")).at_most(Severity::Warning)
        }
    }
}

fn type_remedy(node: &Node, wanted: &[NodeType]) -> String {
    let takes_string = wanted.contains(&NodeType::String);
    let needs_list = wanted.first() == Some(&NodeType::List);
    let Some((document, range)) = node.parsed_from() else {
        // It is an argument of yamlencode() or jsonencode(), so YAML's syntax is no help.
        return if needs_list {
            "Make it a list, in square brackets".to_owned()
        } else {
            format!("Make it {}", any_of(wanted))
        };
    };
    let before = document.start_of_line(range.start).trim();
    let is_scalar = matches!(node.ty, NodeType::Bool | NodeType::Number | NodeType::Date);
    let remedy = if needs_list && node.ty == NodeType::Map {
        "Start each entry with `- `, and indent its other keys to match"
    } else if needs_list {
        "Write it as a list, as in [a, b]"
    } else if takes_string && before.is_empty() && node.text().is_none() {
        "Put `|` at the end of the line before it, to make it text"
    } else if takes_string && node.ty == NodeType::Map {
        "Put it in quotes: an unquoted `: ` starts a mapping"
    } else if takes_string && is_scalar {
        "Put it in quotes"
    } else {
        return format!("Make it {}", any_of(wanted));
    };
    remedy.to_owned()
}

fn any_of(types: &[NodeType]) -> String {
    let names: Vec<&str> = types.iter().map(|ty| ty.described()).collect();
    names.join(" or ")
}
