//! Two parts of an archive set the same list. By default, cloud-init keeps only the later one.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Node, NodeType};
use crate::payload::{BootPayload, Part};

const APPENDING: &str = "list(append)+dict(no_replace,recurse_list)+str()";

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    let mut latest = HashMap::new();
    let configs: Vec<(&Part, &Node)> = payload.cloud_configs().collect();
    for (index, &(part, config)) in configs.iter().enumerate() {
        let remedy = LazyCell::new(|| remedy(&configs[..index], config));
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
            let diagnosis = Diagnosis::new(fact, remedy.as_str()).at(entry.key.span());
            found.push(diagnosis.related(earlier.key.span(), "the list that is lost"));
        }
    }
    found
}

/// No merge type appends lists and still lets a later scalar win: `dict(replace)` never looks into
/// a value (mergers/m_dict.py). So one is advised only where it changes nothing else.
fn remedy(earlier: &[(&Part, &Node)], later: &Node) -> String {
    match earlier
        .iter()
        .find_map(|(_, config)| side_effect(config, later))
    {
        Some(effect) => format!(
            "Move the earlier entries into the later list; a merge_type that appends would also {effect}"
        ),
        None => format!(
            "Give the later part merge_type = \"{APPENDING}\", which in MIME text is the header X-Merge-Type"
        ),
    }
}

/// What merging two mappings by appending would do, besides keeping the entries of lists.
fn side_effect(earlier: &Node, later: &Node) -> Option<String> {
    let earlier_values: HashMap<&str, &Node> = earlier
        .entries()
        .iter()
        .filter_map(|entry| Some((entry.key.known_text()?, entry.value.as_ref())))
        .collect();
    for entry in later.entries() {
        let Some(old) = entry
            .key
            .known_text()
            .and_then(|name| earlier_values.get(name))
        else {
            continue;
        };
        let key = entry.key.quote("another key");
        let effect = match (old.ty, entry.value.ty) {
            (NodeType::Map, NodeType::Map) => side_effect(old, &entry.value),
            (NodeType::List, NodeType::List) => {
                shares_an_item(old, &entry.value).then(|| format!("repeat entries of {key}"))
            }
            _ if old.is_same_as(&entry.value) => None,
            _ => Some(format!("let the earlier value of {key} win")),
        };
        if effect.is_some() {
            return effect;
        }
    }
    (earlier.is_open || later.is_open)
        .then(|| "let an earlier value of any other key win".to_owned())
}

fn shares_an_item(earlier: &Node, later: &Node) -> bool {
    let items: HashSet<&str> = later.items().filter_map(Node::text).collect();
    earlier
        .items()
        .filter_map(Node::text)
        .any(|text| items.contains(text))
}

fn keeps_all(later: &Node, earlier: &Node) -> bool {
    let kept: HashSet<&str> = later.items().filter_map(Node::text).collect();
    let is_kept = |item: &Node| item.text().is_some_and(|text| kept.contains(text));
    later.is_same_as(earlier) || earlier.items().all(is_kept)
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
