//! `concat`, `flatten` and `compact` over more optional members than can be combined. Each works on
//! one member at a time, and the result keeps the choices side by side.

use std::collections::HashSet;

use super::collections::{compacted, flattened};
use crate::limits;
use crate::value::{Kind, Value};

/// The result of a call, if it is one of these and its choices are too many to split on.
pub(super) fn joined_result(function: &str, arguments: &[Value]) -> Option<Value> {
    let lists = match (function, arguments) {
        ("concat", _) if has_many_choices(arguments) => arguments.to_vec(),
        ("flatten", [list]) if has_many_choices(members(list)?) => flat_lists(list),
        ("compact", [list]) if has_many_choices(list.as_items()?) => {
            let compact = |item: &Value| item.map_sides(&mut |side| compacted(side).into());
            list.as_items()?.iter().map(compact).collect()
        }
        _ => return None,
    };
    Some(Value::joined(lists))
}

fn members(list: &Value) -> Option<&[Value]> {
    if list.joined_lists().is_some() {
        return Some(std::slice::from_ref(list));
    }
    list.as_items()
}

fn has_many_choices(values: &[Value]) -> bool {
    let mut guards = HashSet::new();
    for value in values {
        if value.joined_lists().is_some() {
            return true;
        }
        if let Kind::Choice(_) = value.kind {
            for (path, _) in value.sides() {
                guards.extend(path.iter().map(|(guard, _)| guard.id));
            }
        }
    }
    guards.len() > limits::OPERAND_VARIANTS.ilog2() as usize
}

/// The lists that a value gives when it is flattened.
fn flat_lists(value: &Value) -> Vec<Value> {
    if let Kind::Choice(_) = value.kind {
        return vec![value.map_sides(&mut |side| Value::joined(flat_lists(side)))];
    }
    match value.joined_lists().or(value.as_items()) {
        Some(members) => members.iter().flat_map(flat_lists).collect(),
        None => vec![flattened(value)],
    }
}
