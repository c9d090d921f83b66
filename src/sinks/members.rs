//! Picks members out of a value that may be a choice, or only partly known.

use std::collections::BTreeSet;

use crate::catalog::MemberSelector;
use crate::limits::{self, Limit};
use crate::value::{Cause, Hole, Kind, Shape, Value};

/// A part of an attribute's value that is a sink by itself.
pub struct Member {
    /// The key or index; `None` for the whole value.
    pub identity: Option<String>,
    /// The way to it from the block, such as `metadata["user-data"]`.
    pub path: String,
    pub value: Value,
    /// It is one of a map's entries, which no sink names.
    pub is_unnamed_entry: bool,
}

/// The parts of a value that a sink selects. A collection that cannot be read stands for its
/// members.
pub fn select(path: &str, whole: &Value, selector: Option<&MemberSelector>) -> Vec<Member> {
    let mut members = Vec::new();
    let mut add = |identity: String, path, value, is_unnamed_entry| {
        members.push(Member {
            identity: Some(identity),
            path,
            value,
            is_unnamed_entry,
        });
    };
    match selector {
        Some(MemberSelector::Named(key)) if has_key(whole, key) => {
            add(
                key.clone(),
                format!("{path}[\"{key}\"]"),
                entry(whole, key),
                false,
            );
        }
        None | Some(MemberSelector::Named(_)) => {}
        Some(MemberSelector::Every) => {
            let keys = keys(whole);
            for key in keys.iter().take(limits::INSTANCES) {
                add(
                    key.to_string(),
                    path_of_entry(path, whole, key),
                    entry(whole, key),
                    true,
                );
            }
            for (index, element) in elements(whole).into_iter().enumerate() {
                add(
                    index.to_string(),
                    format!("{path}[{index}]"),
                    element,
                    false,
                );
            }
            if keys.len() > limits::INSTANCES || is_long_list(whole) {
                let (path, rest) = the_rest(path);
                add(path.clone(), path, rest, false);
            }
        }
    }
    if selector.is_none() || members.is_empty() && is_unreadable(whole) {
        members.push(Member {
            identity: None,
            path: path.to_owned(),
            value: whole.clone(),
            is_unnamed_entry: false,
        });
    }
    members
}

/// Whether [`inside`] gives any.
pub fn has_members(value: &Value) -> bool {
    value.any_side(&mut |side| match &side.kind {
        Kind::Sequence(sequence) => !sequence.items.is_empty(),
        Kind::Mapping(mapping) => !mapping.entries.is_empty(),
        _ => side.is_partly_known_collection(),
    })
}

/// The known members of a list or a map. Anything else has none.
pub fn inside(path: &str, whole: &Value) -> Vec<Member> {
    let mut members = select(path, whole, Some(&MemberSelector::Every));
    members.retain(|member| member.identity.is_some());
    members
}

/// Follows names into objects, and gives each value that is reached with the way to it.
pub fn follow(path: String, value: Value, names: &[String]) -> Vec<(String, Value)> {
    let mut reached = vec![(path, value)];
    for name in names {
        let mut next = Vec::new();
        for (path, object) in reached
            .into_iter()
            .flat_map(|(path, value)| objects_in(path, value))
        {
            if name == "*" {
                for key in keys(&object) {
                    next.push((path_of_entry(&path, &object, key), entry(&object, key)));
                }
            } else if has_key(&object, name) {
                next.push((format!("{path}.{name}"), entry(&object, name)));
            } else if is_unreadable(&object) {
                next.push((path, object));
            }
        }
        if let Some((first_left_out, _)) = next.get(limits::INSTANCES) {
            let rest = (format!("{first_left_out} and later"), left_out());
            next.truncate(limits::INSTANCES);
            next.push(rest);
        }
        reached = next;
    }
    reached
}

/// A list on a path is gone through, as blocks of one type are.
fn objects_in(path: String, value: Value) -> Vec<(String, Value)> {
    let rest = is_long_list(&value).then(|| the_rest(&path));
    match elements(&value).as_slice() {
        [] => vec![(path, value)],
        [only] => vec![(path, only.clone())],
        several => several
            .iter()
            .enumerate()
            .map(|(index, item)| (format!("{path}[{index}]"), item.clone()))
            .chain(rest)
            .collect(),
    }
}

/// The members past the limit, as one unknown that is listed and noted in their place.
fn the_rest(path: &str) -> (String, Value) {
    (format!("{path}[{}..]", limits::INSTANCES), left_out())
}

fn left_out() -> Value {
    Hole::new((), "the rest", Cause::Limit(Limit::Members)).into()
}

/// Whether [`elements`] leaves some out.
pub fn is_long_list(list: &Value) -> bool {
    longest_side(list) > limits::INSTANCES
}

/// Whether a side of the value failed, or is a collection of which nothing is known.
pub fn is_unreadable(value: &Value) -> bool {
    value.any_side(&mut |side| match &side.kind {
        Kind::Unknown(_) => !side.is_partly_known_collection(),
        Kind::Failed(_) => true,
        _ => false,
    })
}

/// The keys that the value has on any side.
fn keys(map: &Value) -> BTreeSet<&str> {
    let mut keys = BTreeSet::new();
    map.for_each_side(&mut |side| {
        let entries = side.known_entries().into_iter().flatten();
        keys.extend(entries.map(|(key, _)| &**key));
    });
    keys
}

fn has_key(map: &Value, key: &str) -> bool {
    map.any_side(&mut |side| {
        side.known_entries()
            .is_some_and(|all| all.contains_key(key))
    })
}

/// `path["key"]`. The keys of a sensitive map are sensitive too.
pub fn path_of_entry(path: &str, map: &Value, key: &str) -> String {
    if map.own_secrecy().is_secret() {
        format!("{path}[*]")
    } else {
        format!("{path}[{}]", serde_json::Value::from(key))
    }
}

/// An entry, which is null on the sides that lack it.
pub fn entry(map: &Value, key: &str) -> Value {
    map.map_sides(&mut |side| {
        if let Some(entry) = side.known_entries().and_then(|entries| entries.get(key)) {
            return entry.clone();
        }
        match &side.kind {
            Kind::Unknown(hole) => {
                Value::from(hole.member(&format!(".{key}"))).with_origin(side.origin.clone())
            }
            _ => Value::null(),
        }
    })
}

/// The known elements of a list up to the limit, each null on the sides that are too short for it.
pub fn elements(list: &Value) -> Vec<Value> {
    let element = |index| {
        list.map_sides(&mut |side| {
            known_items(side)
                .nth(index)
                .cloned()
                .unwrap_or_else(Value::null)
        })
    };
    (0..longest_side(list).min(limits::INSTANCES))
        .map(element)
        .collect()
}

fn longest_side(list: &Value) -> usize {
    let mut longest = 0;
    list.for_each_side(&mut |side| longest = longest.max(known_items(side).count()));
    longest
}

fn known_items(list: &Value) -> Box<dyn Iterator<Item = &Value> + '_> {
    match &list.kind {
        Kind::Sequence(sequence) => Box::new(sequence.items.iter()),
        Kind::Unknown(hole) if matches!(hole.shape, Shape::Sequence(_)) => hole.shape.members(),
        _ => Box::new(std::iter::empty()),
    }
}
