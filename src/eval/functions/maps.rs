//! Functions on maps and objects.

use std::collections::BTreeMap;

use super::arguments::known_str;
use super::signature::{Cost, Function, Holes, MANY, Returns, evaluating, pure};
use super::{Args, Outcome, Stop};
use crate::eval::Evaluator;
use crate::eval::loops::key_value;
use crate::value::{Entries, Key, Kind, Secrecy, SequenceForm, Shape, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    evaluating("lookup", 2..=3, Returns::Anything, lookup)
        .holes(Holes::PicksMember)
        .nullable_from(2),
    pure("keys", 1..=1, Returns::Collection, keys).holes(Holes::PicksMember),
    pure("values", 1..=1, Returns::Collection, values).holes(Holes::PicksMember),
    pure("merge", 0..=MANY, Returns::Collection, merge)
        .costing(Cost::Members)
        .holes(Holes::PassedThrough)
        .nullable_from(0),
    pure("zipmap", 2..=2, Returns::Collection, zipmap).holes(Holes::PassedThrough),
    pure("transpose", 1..=1, Returns::Collection, transpose),
];

/// The element type of a map; `None` for an object.
fn element_type(value: &Value) -> Option<Type> {
    if let Kind::Mapping(mapping) = &value.kind {
        mapping.element.clone()
    } else {
        None
    }
}

fn lookup(evaluator: &mut Evaluator, args: &Args) -> Outcome {
    let map = &args.values[0];
    let default = args.values.get(2);
    let is_opaque = map
        .as_hole()
        .is_some_and(|hole| !matches!(hole.shape, Shape::Deferred(_)));
    // Without a default, `lookup(map, key)` is `map[key]`, except that it refuses a list.
    if default.is_none() && !is_opaque && map.as_items().is_none() {
        return Ok(evaluator.index(map, &args.text(1)?.into(), args.span)?);
    }
    let key = args.str(1)?;
    let element = element_type(map).unwrap_or(Type::Any);
    let default = default
        .map(|default| default.convert(&element))
        .transpose()?;
    if let Some(found) = map.known_entries().and_then(|entries| entries.get(&key)) {
        return Ok(found.clone());
    }
    if let (Kind::Unknown(hole), Some(default)) = (&map.kind, &default)
        && hole.is_input()
        && default.is_known()
        && !args.values[1].summary().secrecy.is_secret()
    {
        evaluator.assumed_success = true;
        let member = hole.member(&format!(".{key}")).or_else(default);
        return Ok(Value::from(member).with_secrecy(default.summary().secrecy));
    }
    args.entries(0)?;
    default.ok_or(Stop::Unknown)
}

fn keys(args: &Args) -> Outcome {
    const STEPS_PER_KEY: u64 = 4;
    let map = &args.values[0];
    let entries = args.entries(0)?;
    args.charge(STEPS_PER_KEY * entries.len() as u64)?;
    let keys = entries
        .keys()
        .map(|key| key_value(key, &map.origin))
        .collect();
    Ok(if element_type(map).is_some() {
        Value::list(Type::String, keys)
    } else {
        Value::tuple(keys)
    })
}

fn values(args: &Args) -> Outcome {
    args.charge(args.entries(0)?.len() as u64)?;
    let form = element_type(&args.values[0]).map_or(SequenceForm::Tuple, SequenceForm::List);
    Ok(Value::sequence(
        form,
        args.entries(0)?.values().cloned().collect(),
    ))
}

fn merge(args: &Args) -> Outcome {
    let mut entries: Vec<(Key, Value)> = Vec::new();
    let mut has_unknown_keys = false;
    for (index, map) in args
        .values
        .iter()
        .enumerate()
        .filter(|(_, map)| !map.is_null())
    {
        if let Kind::Unknown(hole) = &map.kind {
            // It may replace any entry that its type does not rule out.
            entries.retain(
                |(key, _)| matches!(&hole.ty, Type::Object(fields) if !fields.contains_key(key)),
            );
            has_unknown_keys = true;
        } else {
            args.entries(index)?;
        }
        if let Some(known) = map.known_entries() {
            entries.extend(
                known
                    .iter()
                    .map(|(key, value)| (key.clone(), value.clone())),
            );
        }
    }
    let entries = Entries::from(entries);
    // Keys carry no mark of their own, so one sensitive map makes the whole result so.
    let secrecy = args
        .values
        .iter()
        .fold(Secrecy::NONE, |sum, map| sum | map.origin.secrecy);
    if has_unknown_keys {
        return Ok(
            Value::from(args.hole().with_shape(Shape::object(entries))).with_secrecy(secrecy)
        );
    }
    Ok(Value::mapping(shared_element_type(args.values), entries).with_secrecy(secrecy))
}

/// The element type of these values, if they are all maps of the same type.
fn shared_element_type(maps: &[Value]) -> Option<Type> {
    let element = |map: &Value| match &map.kind {
        Kind::Null(Type::Map(element)) => Some(Type::clone(element)),
        _ => element_type(map),
    };
    let first = element(maps.first()?)?;
    let is_shared = maps.iter().all(|map| element(map).as_ref() == Some(&first));
    is_shared.then_some(first)
}

fn zipmap(args: &Args) -> Outcome {
    let (_, keys) = args.list(0, Type::String)?;
    let values = args.ordered(1)?;
    if keys.len() != values.len() {
        return Err(args.error("the keys and the values differ in length"));
    }
    let entries = keys
        .iter()
        .zip(values)
        .map(|(key, value)| Ok((Key::from(known_str(key)?), value.clone())));
    let element = if let Type::List(element) = args.values[1].ty() {
        Some(Type::clone(&element))
    } else {
        None
    };
    Ok(Value::mapping(element, entries.collect::<Outcome<_>>()?)
        .with_secrecy(args.values[0].summary().secrecy))
}

fn transpose(args: &Args) -> Outcome {
    let map = args.values[0].convert(&Type::map(Type::list(Type::String)))?;
    let mut owners: BTreeMap<Key, Vec<Value>> = BTreeMap::new();
    for (key, list) in map.as_entries().into_iter().flatten() {
        for item in list
            .as_items()
            .ok_or_else(|| args.error("a list is null"))?
        {
            owners
                .entry(known_str(item)?.into())
                .or_default()
                .push(args.string(key));
        }
    }
    let entries = owners
        .into_iter()
        .map(|(key, owners)| (key, Value::list(Type::String, owners)));
    Ok(Value::mapping(
        Some(Type::list(Type::String)),
        entries.collect(),
    ))
}
