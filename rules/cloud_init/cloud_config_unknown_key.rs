//! No module of cloud-init reads a key, or the key is deprecated.

use std::collections::HashSet;

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{MapEntry, Node, ViolationKind};
use crate::payload::{BootPayload, cloud_config};

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (_, config) in payload.cloud_configs() {
        if cloud_config::is_for_another_program(config) || cloud_config::is_for_cloudbase(config) {
            continue;
        }
        // `cloud_config_invalid` reports what is evidently a slip.
        let slips = cloud_config::schema().violations(config, "");
        let slips: HashSet<*const Node> = slips
            .iter()
            .map(|slip| std::ptr::from_ref(slip.node))
            .collect();
        let is_slip = |key: &Node| slips.contains(&std::ptr::from_ref(key));
        for entry in config.entries().iter().filter(|entry| !is_slip(&entry.key)) {
            found.extend(top_level(context, entry));
        }
        for violation in cloud_config::documented_schema().violations(config, "") {
            if matches!(violation.kind, ViolationKind::RefusedKey { .. })
                && !is_slip(violation.node)
            {
                let fact = format!(
                    "in {}, cloud-init reads no key {} in {}",
                    context.name,
                    violation.node.quote("of this name"),
                    violation.name
                );
                found.push(
                    Diagnosis::new(fact, "Check its spelling and its indentation")
                        .at(violation.node.span()),
                );
            }
        }
        for entry in config.items_of("users").flat_map(Node::entries) {
            if let Some(key) = entry.key.known_text().filter(|key| key.contains('-'))
                && cloud_config::is_key_of_user(&key.replace('-', "_"))
            {
                found.push(deprecated(context, entry, &key.replace('-', "_")));
            }
        }
    }
    found
}

fn top_level(context: &RuleContext, entry: &MapEntry) -> Option<Diagnosis> {
    let key = entry.key.known_text()?;
    if let Some(successor) = cloud_config::successor_of(key) {
        return Some(deprecated(context, entry, successor));
    }
    if cloud_config::schema().knows_key(key) || holds_anchor(&entry.value) {
        return None;
    }
    let fact = format!(
        "in {}, no module of cloud-init reads {}",
        context.name,
        entry.key.quote("this key")
    );
    Some(
        Diagnosis::new(
            fact,
            "Remove it, or indent it under the key that it belongs to",
        )
        .at(entry.key.span()),
    )
}

fn deprecated(context: &RuleContext, entry: &MapEntry, successor: &str) -> Diagnosis {
    let fact = format!(
        "in {}, {} is deprecated",
        context.name,
        entry.key.quote("this key")
    );
    Diagnosis::new(fact, format!("Rename it to `{successor}`")).at(entry.key.span())
}

/// A key of the user's own is the usual place for what YAML's aliases refer to.
fn holds_anchor(node: &Node) -> bool {
    let is_anchored = node
        .parsed_from()
        .is_some_and(|(document, range)| document.text[range].starts_with('&'));
    is_anchored || node.children().any(holds_anchor)
}
