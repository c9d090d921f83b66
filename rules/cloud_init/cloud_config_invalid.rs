//! A cloud-config has a value that its module cannot use, or a key that is nearly one that
//! cloud-init reads.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Conformance, NodeType, Violation, ViolationKind};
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
        if let Conformance::Invalid(violations) =
            cloud_config::schema().check(config, "the cloud-config")
        {
            found.extend(
                violations
                    .iter()
                    .map(|violation| diagnose(context, violation)),
            );
        }
    }
    found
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
            &type_remedy(node.ty, wanted),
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

fn type_remedy(found: NodeType, wanted: &[NodeType]) -> String {
    let takes_string = wanted.contains(&NodeType::String);
    if takes_string && found == NodeType::Map {
        "Put it in quotes: an unquoted `: ` starts a mapping".to_owned()
    } else if takes_string && matches!(found, NodeType::Bool | NodeType::Number | NodeType::Date) {
        "Put it in quotes".to_owned()
    } else if wanted.first() == Some(&NodeType::List) {
        "Start each entry with `- `".to_owned()
    } else {
        format!("Make it {}", any_of(wanted))
    }
}

fn any_of(types: &[NodeType]) -> String {
    let names: Vec<&str> = types.iter().map(|ty| ty.described()).collect();
    names.join(" or ")
}
