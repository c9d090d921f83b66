//! A cloud-config has a value that its module cannot use, or a key that is nearly one that
//! cloud-init reads.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Conformance, Node, NodeType, Violation, ViolationKind};
use crate::finding::Severity;
use crate::payload::{BootPayload, cloud_config};
use crate::value::Piece;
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
        ViolationKind::ReservedKey => diagnosis(
            format!("cloud-init keeps {} for itself", node.quote("a key")),
            "Remove it",
        ),
        ViolationKind::WrongValue { wanted } => diagnosis(
            format!(
                "{name} is {}, and cloud-init needs {wanted}",
                node.quote("another value")
            ),
            "Correct it",
        ),
        ViolationKind::MisspeltKey { meant } => {
            let problem = format!("{} is not a key that cloud-init reads", node.quote("a key"));
            diagnosis(problem, &format!("Rename it to `{meant}`")).at_most(Severity::Warning)
        }
    }
}

fn type_remedy(node: &Node, wanted: &[NodeType]) -> String {
    if let Some(remedy) = node.remedy_for_string() {
        return remedy.to_owned();
    }
    let takes_string = wanted.contains(&NodeType::String);
    let needs_list = wanted.first() == Some(&NodeType::List);
    // YAML's own syntax is no help to someone who calls yamlencode().
    let written = node.parsed_from().filter(|(document, range)| {
        document
            .piece_at(range.start)
            .is_some_and(Piece::is_verbatim)
    });
    let starts_line = written
        .as_ref()
        .is_some_and(|(document, range)| document.start_of_line(range.start).trim().is_empty());
    let is_scalar = matches!(node.ty, NodeType::Bool | NodeType::Number | NodeType::Date);
    let remedy = if needs_list && node.ty == NodeType::Map && starts_line {
        "Start each entry with `- `, and indent its other keys to match"
    } else if needs_list {
        "Write it as a list, as in [a, b]"
    } else if takes_string && starts_line && node.text().is_none() {
        "Put `|` at the end of the line before it, to make it text"
    } else if takes_string && written.is_none() && node.text().is_none() {
        "Make it a string: put it in quotes, or pass it to yamlencode() or jsonencode()"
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
