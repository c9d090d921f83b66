//! The `principals` and `condition` blocks of a statement, which the provider keeps in sets and
//! writes as objects.

use std::collections::{BTreeMap, HashSet};

use super::sets::{distinct, hash_order, one_or_array};
use super::statements::{argument, origin_of, string, strings, with_policy_variables};
use crate::document::{Document, Placeholders};
use crate::eval::providers::ordered_json::{JsonKind, JsonNode};
use crate::value::{EvalError, Hole, Kind, Origin, Segment, Value};

/// The blocks of one type in a statement.
struct BlockSet<'b> {
    /// The known ones, each once, in the provider's order.
    blocks: Vec<&'b Value>,
    /// What makes an unknown number of others.
    gap: Option<&'b Hole>,
    /// That of the first block as written.
    origin: Origin,
}

impl<'b> BlockSet<'b> {
    fn new(segments: &'b [Segment], serialise: impl Fn(&Value) -> String) -> Self {
        let mut seen = HashSet::new();
        let mut ordered = Vec::new();
        let mut gap = None;
        for segment in segments {
            let block = match segment {
                Segment::Item(block) => block,
                Segment::Gap(hole) => {
                    gap = Some(hole.as_ref());
                    continue;
                }
            };
            let serialised = serialise(block);
            let unknown_part = (!block.is_known()).then(|| block.fingerprint());
            if seen.insert((serialised.clone(), unknown_part)) {
                ordered.push((hash_order(&serialised), block));
            }
        }
        let origin = ordered.first().map(|(_, block)| block.origin.clone());
        ordered.sort_by(|(a, _), (b, _)| a.cmp(b));
        Self {
            blocks: ordered.into_iter().map(|(_, block)| block).collect(),
            gap,
            origin: origin.unwrap_or_default(),
        }
    }

    /// Whether holes could give a block the `keys` of another, so that it is joined with that one
    /// or falls away.
    fn may_join_another(&self, block: &Value, keys: &[&str]) -> bool {
        let may_match =
            |other: &Value, key: &str| match (argument(block, key), argument(other, key)) {
                (Some(own), Some(others)) => own.equals(others) != Some(false),
                _ => true,
            };
        let mut others = self
            .blocks
            .iter()
            .filter(|other| !std::ptr::eq(**other, block));
        !block.is_known() && others.any(|other| keys.iter().all(|key| may_match(other, key)))
    }

    /// The object with these entries. `None` if there is no block.
    fn object(&self, mut entries: Vec<(JsonNode, JsonNode)>) -> Option<JsonNode> {
        if self.blocks.is_empty() {
            return Some(JsonNode::unknown(self.gap?, &self.origin));
        }
        entries.extend(
            self.gap
                .map(|gap| JsonNode::unknown_entries(gap, &self.origin)),
        );
        Some(JsonNode::new(JsonKind::Object(entries), &self.origin))
    }
}

pub fn principals(segments: &[Segment]) -> Result<Option<JsonNode>, EvalError> {
    let set = BlockSet::new(segments, |block| {
        let mut identifiers = serialised(block, "identifiers");
        identifiers.sort_by_cached_key(|identifier| hash_order(identifier));
        identifiers.dedup();
        let kind = serialised(block, "type").concat();
        format!("identifiers:{{{}}};type:{kind}", identifiers.concat())
    });
    let mut by_type = Vec::new();
    for block in &set.blocks {
        let mut kind = required(block, "type")?;
        let identifiers = distinct(strings(block, "identifiers")?);
        let is_anyone = matches!(&identifiers[..], [only] if only.as_str() == Some("*"));
        if set.blocks.len() == 1 && kind.as_str() == Some("*") && is_anyone {
            return Ok(Some(JsonNode::computed("*", &block.origin)));
        }
        // Where the list is empty, this is all that shows who gave it.
        kind.origin = origin_of(block, "identifiers").with_span(kind.origin.span);
        let mut identifiers: Vec<JsonNode> =
            identifiers.into_iter().map(with_policy_variables).collect();
        if set.may_join_another(block, &["type"]) {
            kind = kind.unsure();
            identifiers = identifiers.iter().map(JsonNode::unsure).collect();
        }
        by_type.push((kind, identifiers));
    }
    let mut entries = Vec::new();
    for (kind, lists) in grouped(by_type) {
        // A lone identifier is bare only if no other block has its type.
        let value = if lists.len() == 1 {
            one_or_array(lists.concat(), &kind.origin)
        } else {
            JsonNode::new(JsonKind::Array(lists.concat()), &kind.origin)
        };
        entries.push((kind, value));
    }
    Ok(set.object(entries))
}

pub fn conditions(segments: &[Segment]) -> Result<Option<JsonNode>, EvalError> {
    let set = BlockSet::new(segments, |block| {
        let [test, values, variable] =
            ["test", "values", "variable"].map(|name| serialised(block, name).concat());
        format!("test:{test}values:({values});variable:{variable}")
    });
    let mut tests = Vec::new();
    for block in &set.blocks {
        let (mut test, mut variable) = (required(block, "test")?, required(block, "variable")?);
        let values = strings(block, "values")?.into_iter();
        let mut values: Vec<JsonNode> = values.map(with_policy_variables).collect();
        if test.as_str().is_none() && set.blocks.len() > 1 {
            test = test.unsure();
        }
        if set.may_join_another(block, &["test", "variable"]) {
            variable = variable.unsure();
            values = values.iter().map(JsonNode::unsure).collect();
        }
        tests.push((test, (variable, values)));
    }
    Ok(set.object(condition_entries(tests)))
}

/// The entries of a `Condition`, given each test with its variable and its values.
pub fn condition_entries(
    tests: Vec<(JsonNode, (JsonNode, Vec<JsonNode>))>,
) -> Vec<(JsonNode, JsonNode)> {
    let mut entries = Vec::new();
    for (test, variables) in grouped(tests) {
        let mut inner = Vec::new();
        for (variable, lists) in grouped(variables) {
            let values = one_or_array(lists.concat(), &variable.origin);
            inner.push((variable, values));
        }
        let inner = JsonNode::new(JsonKind::Object(inner), &test.origin);
        entries.push((test, inner));
    }
    entries
}

/// Members under their keys, in the order in which Go writes a map.
pub fn grouped<T>(members: Vec<(JsonNode, T)>) -> Vec<(JsonNode, Vec<T>)> {
    let placeholders = Placeholders::default();
    let mut groups = BTreeMap::new();
    for (key, member) in members {
        let order = key
            .as_text()
            .map(|text| Document::new(text, &placeholders).text);
        let (_, group) = groups.entry(order).or_insert((key, Vec::new()));
        group.push(member);
    }
    groups.into_values().collect()
}

fn required(block: &Value, name: &str) -> Result<JsonNode, EvalError> {
    Ok(string(block, name)?.unwrap_or_else(|| JsonNode::computed("", &origin_of(block, name))))
}

/// The known text of an argument, or of each of its members, as the plugin SDK serialises it.
fn serialised(block: &Value, name: &str) -> Vec<String> {
    let Some(value) = argument(block, name) else {
        return Vec::new();
    };
    let members = match &value.kind {
        Kind::Sequence(sequence) => &sequence.items,
        _ => std::slice::from_ref(value),
    };
    let known = |member: &Value| member.to_text().unwrap_or_default().known_prefix();
    members.iter().map(|member| known(member) + ";").collect()
}
