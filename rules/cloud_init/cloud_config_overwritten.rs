//! Two parts of an archive set the same list. By default, cloud-init keeps only the later one.

use std::collections::{HashMap, HashSet};

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Node, NodeType};
use crate::payload::{BootPayload, Part};

const REMEDY: &str =
    "Give the later part merge_type = \"list(append)+dict(no_replace,recurse_list)+str()\"";

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    let mut latest = HashMap::new();
    for (part, config) in payload.cloud_configs() {
        for entry in config
            .entries()
            .iter()
            .filter(|entry| entry.value.ty == NodeType::List)
        {
            let Some(name) = entry.key.known_text() else {
                continue;
            };
            let Some((earlier_part, earlier)) = latest.insert(name, (part, entry)) else {
                continue;
            };
            if std::ptr::eq(earlier_part, part)
                || !replaces(part, config)
                || keeps_all(&entry.value, &earlier.value)
            {
                continue;
            }
            let key = entry.key.quote("a list");
            let fact = format!(
                "two parts of {} set {key}, and the later one replaces the earlier",
                context.name
            );
            let diagnosis = Diagnosis::new(fact, REMEDY).at(entry.key.span());
            found.push(diagnosis.related(earlier.key.span(), "the list that is lost"));
        }
    }
    found
}

fn keeps_all(later: &Node, earlier: &Node) -> bool {
    let kept: HashSet<&str> = later.items().filter_map(Node::text).collect();
    earlier
        .items()
        .all(|item| item.text().is_some_and(|text| kept.contains(text)))
}

/// Whether a part is certainly merged in the default way. Only its own instructions count, not an
/// earlier part's.
fn replaces(part: &Part, config: &Node) -> bool {
    let has_header = part
        .envelope
        .as_ref()
        .is_some_and(|envelope| envelope.may_say_how_to_merge);
    let has_key = config.get("merge_how").is_some() || config.get("merge_type").is_some();
    !has_header && !has_key && !config.is_open
}
