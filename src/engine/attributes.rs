//! Follows a catalogue path from a block to the values at its end, through nested blocks and into collections.

use std::collections::BTreeSet;

use super::block_walker::ExistsWhen;
use crate::eval::{Env, Evaluator};
use crate::limits;
use crate::source::Span;
use crate::value::{Kind, Segment, Value};
use crate::workspace::Definition;

/// The innermost block on a path, and what is left of the path there.
pub struct Holder<'p, 'w> {
    pub block: Definition<'w>,
    pub env: Env,
    pub place: ExistsWhen<'w>,
    /// The blocks passed so far, each followed by a dot.
    pub prefix: String,
    /// An attribute's name, then names inside its value.
    pub rest: &'p [String],
}

impl<'p, 'w> Holder<'p, 'w> {
    pub fn new(block: &Definition<'w>, env: &Env, place: &ExistsWhen<'w>, names: &'p [String]) -> Self {
        Self { block: block.clone(), env: env.clone(), place: place.clone(), prefix: String::new(), rest: names }
    }

    /// Goes down through as many nested blocks as the path names.
    pub fn descend(self, evaluator: &mut Evaluator<'w>) -> Vec<Self> {
        let (kind, rest) = match self.rest {
            [kind, rest @ ..]
                if rest.first().is_some_and(|next| next != "*") && !self.block.blocks(kind).is_empty() =>
            {
                (kind, rest)
            }
            _ => return vec![self],
        };
        let nested = evaluator.nested_blocks(&self.block, kind, &self.env);
        let mut holders = Vec::new();
        for (index, inner) in nested.iter().enumerate() {
            let Some(place) =
                self.place.within(&inner.assumptions, nested.iter().map(|other| &other.assumptions), None)
            else {
                continue;
            };
            let prefix = if nested.len() == 1 {
                format!("{}{kind}.", self.prefix)
            } else {
                format!("{}{kind}[{index}].", self.prefix)
            };
            holders.extend(
                Self { block: inner.definition.clone(), env: inner.env.clone(), place, prefix, rest }
                    .descend(evaluator),
            );
        }
        holders
    }

    pub fn argument(&self, evaluator: &mut Evaluator<'w>, name: &str) -> Value {
        evaluator.argument_of(&self.block, name, &self.env).into()
    }

    /// The attribute's expression, if it is set.
    pub fn span(&self) -> Option<Span> {
        Some(self.block.expr(self.rest.first()?)?.span)
    }

    /// The values at the end of the path, each with the way to it.
    pub fn values(&self, evaluator: &mut Evaluator<'w>) -> Vec<(String, Value)> {
        let Some((attribute, inside)) = self.rest.split_first() else { return Vec::new() };
        follow(vec![(format!("{}{attribute}", self.prefix), self.argument(evaluator, attribute))], inside)
    }
}

/// Follows names into objects. Lists on the way are gone through, as blocks of one type are.
pub fn follow(mut values: Vec<(String, Value)>, names: &[String]) -> Vec<(String, Value)> {
    for name in names {
        let objects = values.into_iter().flat_map(|(path, value)| match elements(&value).as_slice() {
            [] => vec![(path, value)],
            [only] => vec![(path, only.clone())],
            several => {
                several.iter().enumerate().map(|(index, item)| (format!("{path}[{index}]"), item.clone())).collect()
            }
        });
        let members = objects.flat_map(|(path, object)| match name.as_str() {
            "*" => keys(&object).iter().map(|key| (keyed(&path, &object, key), entry(&object, key))).collect(),
            _ if keys(&object).contains(name) => vec![(format!("{path}.{name}"), entry(&object, name))],
            _ if is_unreadable(&object) => vec![(path, object)],
            _ => Vec::new(),
        });
        values = members.take(limits::INSTANCES).collect();
    }
    values
}

/// Whether a side of the value failed, or is a collection of which nothing is known.
pub fn is_unreadable(value: &Value) -> bool {
    value.sides().iter().any(|(_, side)| match &side.kind {
        Kind::Unknown(hole) => hole.shape.members().next().is_none(),
        kind => matches!(kind, Kind::Failed(_)),
    })
}

/// The keys that the value has on any side.
pub fn keys(map: &Value) -> BTreeSet<String> {
    map.sides()
        .iter()
        .filter_map(|(_, side)| side.known_entries())
        .flat_map(|entries| entries.keys())
        .map(ToString::to_string)
        .collect()
}

/// `path["key"]`. The keys of a sensitive map are sensitive too.
pub fn keyed(path: &str, map: &Value, key: &str) -> String {
    if map.own_secrecy().is_secret() {
        format!("{path}[*]")
    } else {
        format!("{path}[{}]", serde_json::Value::from(key))
    }
}

/// An entry, which is null on the sides that lack it.
pub fn entry(map: &Value, key: &str) -> Value {
    map.map_sides(&mut |side| match (side.known_entries().and_then(|entries| entries.get(key)), &side.kind) {
        (Some(entry), _) => entry.clone(),
        (None, Kind::Unknown(hole)) => Value::from(hole.member(&format!(".{key}"))).with_origin(side.origin.clone()),
        (None, _) => Value::null(),
    })
}

/// The known elements of a list, each null on the sides that are too short for it.
pub fn elements(list: &Value) -> Vec<Value> {
    let items = |side: &Value| {
        side.segments().unwrap_or_default().iter().filter_map(Segment::item).cloned().collect::<Vec<_>>()
    };
    if !matches!(list.kind, Kind::Choice(_)) {
        return items(list).into_iter().take(limits::INSTANCES).collect();
    }
    let longest = list.sides().iter().map(|(_, side)| items(side).len()).max().unwrap_or(0).min(limits::VARIANTS);
    (0..longest)
        .map(|index| list.map_sides(&mut |side| items(side).get(index).cloned().unwrap_or_else(Value::null)))
        .collect()
}
