//! One part of a cloud-config is lost to another: a key that two parts of an archive set, or a file
//! that is written twice.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{MapEntry, Node, NodeType};
use crate::finding::Severity;
use crate::payload::{BootPayload, Merging, Part};

const APPENDING: &str = "list(append)+dict(no_replace,recurse_list)+str()";

pub const CHECKS: &[Check] = &[
    Check::Payload(between_parts),
    Check::Payload(file_written_twice),
];

fn between_parts(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    let mut latest: HashMap<&str, (usize, &MapEntry)> = HashMap::new();
    let configs: Vec<(&Part, &Node)> = payload.cloud_configs().collect();
    for (index, &(part, config)) in configs.iter().enumerate() {
        let (merging, instructions) = Merging::of(part, config);
        if merging == Merging::DropsPart {
            let fact = format!(
                "{} has a merge type that cannot merge mappings, so cloud-init drops that whole part",
                context.name
            );
            found.push(Diagnosis::new(fact, format!("Write \"{APPENDING}\"")).at(instructions));
            continue;
        }
        let advice = LazyCell::new(|| remedy(&configs[..index], config));
        for entry in config.entries() {
            let Some(name) = entry
                .key
                .known_text()
                .filter(|name| !name.starts_with("merge_"))
            else {
                continue;
            };
            let Some((earlier_index, earlier)) = latest.insert(name, (index, entry)) else {
                continue;
            };
            let Some((outcome, lost)) =
                loss(merging, earlier, entry).filter(|_| earlier_index != index)
            else {
                continue;
            };
            let fact = format!(
                "two parts of {} set {}, and {outcome}",
                context.name,
                entry.key.quote("one key")
            );
            let label = if lost.value.ty == NodeType::List {
                "the list that is lost"
            } else {
                "the mapping that is lost"
            };
            let diagnosis = Diagnosis::new(fact, advice.as_str()).at(entry.key.span());
            found.push(
                diagnosis
                    .related(lost.key.span(), label)
                    .related(instructions, "the merge type"),
            );
        }
    }
    found
}

/// What happens, as a clause, and the entry that it happens to.
fn loss<'a>(
    merging: Merging,
    earlier: &'a MapEntry,
    later: &'a MapEntry,
) -> Option<(&'static str, &'a MapEntry)> {
    let (old, new) = (&earlier.value, &later.value);
    let are_lists = old.ty == NodeType::List && new.ty == NodeType::List;
    let loses_earlier = are_lists && !keeps_all(new, old) || drops_a_key(new, old);
    match merging {
        Merging::Replaces if loses_earlier => Some(("the later one replaces the earlier", earlier)),
        Merging::ReplacesInSpiteOfAppend if loses_earlier => Some((
            "with dict(replace) the later one replaces the earlier",
            earlier,
        )),
        Merging::KeepsEarlierLists if are_lists && !keeps_all(old, new) => {
            Some(("without dict(recurse_list) the later one is dropped", later))
        }
        _ => None,
    }
}

fn drops_a_key(later: &Node, earlier: &Node) -> bool {
    if later.ty != NodeType::Map || later.is_open {
        return false;
    }
    let kept: HashMap<&str, &Node> = later
        .entries()
        .iter()
        .filter_map(|entry| Some((entry.key.text()?, entry.value.as_ref())))
        .collect();
    earlier.entries().iter().any(|entry| {
        let Some(key) = entry.key.known_text() else {
            return false;
        };
        kept.get(key)
            .is_none_or(|value| drops_a_key(value, &entry.value))
    })
}

fn file_written_twice(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (_, config) in payload.cloud_configs() {
        let mut written: HashMap<(&str, Option<&str>), &Node> = HashMap::new();
        for file in config.items_of("write_files") {
            let Some(path) = file.get("path") else {
                continue;
            };
            // Deferred files are written later, so that the first content may have been of use.
            let stage = file
                .get("defer")
                .and_then(Node::text)
                .filter(|defer| *defer != "false");
            let Some(earlier) = path
                .text()
                .and_then(|name| written.insert((name, stage), file))
            else {
                continue;
            };
            let may_append = file.is_open
                || file
                    .get("append")
                    .is_some_and(|it| it.text() != Some("false"));
            // A loop's hole stands for another value each time round.
            if may_append || std::ptr::eq(earlier, file) || path.known_text().is_none() {
                continue;
            }
            let is_repeat = earlier.is_same_as(file);
            let outcome = if is_repeat {
                "with the same content"
            } else {
                "and the later content replaces the earlier"
            };
            let fact = format!(
                "{} writes {} twice, {outcome}",
                context.name,
                path.quote("one file")
            );
            let diagnosis = Diagnosis::new(
                fact,
                "Correct one path, remove one entry, or set `append: true` on the later",
            )
            .at(path.span());
            let diagnosis = diagnosis.related(
                earlier.get("path").and_then(Node::span),
                "the earlier entry",
            );
            found.push(if is_repeat {
                diagnosis.at_most(Severity::Notice)
            } else {
                diagnosis
            });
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
            "Move the earlier entries into the later part; a merge_type that appends would also {effect}"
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
