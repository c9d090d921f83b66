//! The JSON of a `statement` block.

use std::collections::{BTreeMap, HashSet};

use super::sets::{distinct, hash_order, one_or_array};
use crate::document::{Document, Placeholders};
use crate::eval::providers::ordered_json::{JsonKind, JsonNode, entry};
use crate::value::{EvalError, Kind, Origin, PolicyFaultKind, Segment, Step, TextBuilder, Value};

/// The sets of a statement, in the order written: the argument, its key, and whether `&{` is `${`
/// in it.
const SETS: [(&str, &str, bool); 4] = [
    ("actions", "Action", false),
    ("not_actions", "NotAction", false),
    ("resources", "Resource", true),
    ("not_resources", "NotResource", true),
];

/// The statement of a block, which is given as an object of its arguments.
pub fn statement(block: &Value) -> Result<JsonNode, EvalError> {
    let mut origin = block.origin.clone();
    let mut entries = Vec::new();
    if let Some(sid) = string(block, "sid")? {
        entries.push(entry("Sid", &origin_of(block, "sid"), sid));
    }
    let effect = string(block, "effect")?.unwrap_or_else(|| JsonNode::computed("Allow", &origin));
    entries.push(entry("Effect", &origin, effect));
    for (name, key, has_variables) in SETS {
        let mut members = distinct(strings(block, name)?);
        if has_variables {
            members = members.into_iter().map(with_policy_variables).collect();
        }
        let own = origin_of(block, name);
        if !members.is_empty() {
            entries.push(entry(key, &own, one_or_array(members, &own)));
        } else if argument(block, name).is_some() {
            // The key is left out, so the statement keeps the history of the empty list.
            origin = own.then(&Step::Selected).with_span(block.origin.span);
        }
    }
    for (name, key) in [
        ("principals", "Principal"),
        ("not_principals", "NotPrincipal"),
    ] {
        if let Some(principals) = principals(&blocks(block, name))? {
            entries.push(entry(key, &principals.origin.clone(), principals));
        } else if argument(block, name).is_some() {
            origin = origin.then(&Step::Selected);
        }
    }
    if let Some(conditions) = conditions(&blocks(block, "condition"))? {
        entries.push(entry("Condition", &conditions.origin.clone(), conditions));
    }
    Ok(JsonNode::new(JsonKind::Object(entries), &origin))
}

pub fn argument<'v>(block: &'v Value, name: &str) -> Option<&'v Value> {
    block.as_entries()?.get(name)
}

/// The nested blocks of one type.
pub fn blocks(block: &Value, name: &str) -> Vec<Segment> {
    argument(block, name)
        .and_then(Value::segments)
        .unwrap_or_default()
}

/// The history of an argument's value, at the place where the argument is written.
fn origin_of(block: &Value, name: &str) -> Origin {
    match argument(block, name) {
        Some(value) => block.origin_of_key(name, value),
        None => block.origin.clone(),
    }
}

/// `None` for an argument that is null or empty, which the provider cannot tell apart.
pub fn string(block: &Value, name: &str) -> Result<Option<JsonNode>, EvalError> {
    let Some(value) = argument(block, name).filter(|value| !value.is_null()) else {
        return Ok(None);
    };
    let text = value.to_text()?;
    Ok((!text.is_empty()).then(|| JsonNode::string(text, &placed(value, block, name))))
}

/// A value's origin. One that has no place of its own is put at its argument.
fn placed(value: &Value, block: &Value, name: &str) -> Origin {
    let span = value.origin.span.or(origin_of(block, name).span);
    value.origin.clone().with_span(span)
}

/// The members of a list of strings.
pub fn strings(block: &Value, name: &str) -> Result<Vec<JsonNode>, EvalError> {
    let Some(list) = argument(block, name).filter(|list| !list.is_null()) else {
        return Ok(Vec::new());
    };
    let not_a_list = || EvalError::invalid(format!("`{name}` must be a list of strings"));
    let mut members = Vec::new();
    for segment in list.segments().ok_or_else(not_a_list)? {
        members.push(match segment {
            Segment::Gap(gap) => JsonNode::unknown(&gap, &placed(list, block, name)),
            Segment::Item(item) if item.is_null() => {
                return Err(EvalError::of_policy(
                    PolicyFaultKind::NullInList,
                    origin_of(block, name).span,
                ));
            }
            Segment::Item(item) => JsonNode::string(item.to_text()?, &placed(&item, block, name)),
        });
    }
    Ok(members)
}

/// `&{` is how a configuration writes the `${` of a policy variable.
fn with_policy_variables(member: JsonNode) -> JsonNode {
    let Some(text) = member.as_text() else {
        return member;
    };
    let document = Document::new(text, &Placeholders::default());
    let mut out = TextBuilder::default();
    let mut copied = 0;
    for (at, _) in document.text.match_indices("&{") {
        out.append(&document.slice(copied..at));
        for piece in document.slice(at..at + 1).pieces() {
            out.push_str("$", &piece.origin);
        }
        copied = at + 1;
    }
    if copied == 0 {
        return member;
    }
    out.append(&document.slice(copied..document.text.len()));
    JsonNode::string(out.finish(), &member.origin)
}

/// The blocks of a set in the provider's order, each once. `Err` is what stands for them all, if
/// some are not known.
fn in_set_order(
    blocks: &[Segment],
    serialise: impl Fn(&Value) -> String,
) -> Result<Vec<&Value>, JsonNode> {
    let mut seen = HashSet::new();
    let mut ordered = Vec::new();
    for block in blocks {
        let block = match block {
            Segment::Item(block) => block,
            Segment::Gap(_) if blocks.iter().any(|block| block.item().is_some()) => continue,
            Segment::Gap(gap) => return Err(JsonNode::unknown(gap, &Origin::default())),
        };
        let serialised = serialise(block);
        if seen.insert((
            serialised.clone(),
            (!block.is_known()).then(|| block.fingerprint()),
        )) {
            ordered.push((hash_order(&serialised), block));
        }
    }
    ordered.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(ordered.into_iter().map(|(_, block)| block).collect())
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

/// The entries of an object, and one more with an unknown key if some blocks are not known.
fn object(mut entries: Vec<(JsonNode, JsonNode)>, blocks: &[Segment], origin: &Origin) -> JsonNode {
    for block in blocks {
        if let Segment::Gap(gap) = block {
            entries.push(JsonNode::unknown_entries(gap, origin));
            break;
        }
    }
    JsonNode::new(JsonKind::Object(entries), origin)
}

fn required(block: &Value, name: &str) -> Result<JsonNode, EvalError> {
    Ok(string(block, name)?.unwrap_or_else(|| JsonNode::computed("", &origin_of(block, name))))
}

fn principals(blocks: &[Segment]) -> Result<Option<JsonNode>, EvalError> {
    let serialise = |block: &Value| {
        let mut identifiers = serialised(block, "identifiers");
        identifiers.sort_by_cached_key(|identifier| hash_order(identifier));
        identifiers.dedup();
        format!(
            "identifiers:{{{}}};type:{}",
            identifiers.concat(),
            serialised(block, "type").concat()
        )
    };
    let ordered = match in_set_order(blocks, serialise) {
        Ok(ordered) => ordered,
        Err(unknown) => return Ok(Some(unknown)),
    };
    let Some(first) = ordered.first() else {
        return Ok(None);
    };
    let mut by_type = Vec::new();
    for block in &ordered {
        let mut kind = required(block, "type")?;
        let identifiers = distinct(strings(block, "identifiers")?);
        let is_anyone = matches!(&identifiers[..], [only] if only.as_str() == Some("*"));
        if ordered.len() == 1 && kind.as_str() == Some("*") && is_anyone {
            return Ok(Some(JsonNode::computed("*", &block.origin)));
        }
        kind.origin = origin_of(block, "identifiers").with_span(kind.origin.span);
        let identifiers: Vec<JsonNode> =
            identifiers.into_iter().map(with_policy_variables).collect();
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
    Ok(Some(object(entries, blocks, &first.origin)))
}

fn conditions(blocks: &[Segment]) -> Result<Option<JsonNode>, EvalError> {
    let serialise = |block: &Value| {
        let [test, values, variable] =
            ["test", "values", "variable"].map(|name| serialised(block, name).concat());
        format!("test:{test}values:({values});variable:{variable}")
    };
    let ordered = match in_set_order(blocks, serialise) {
        Ok(ordered) => ordered,
        Err(unknown) => return Ok(Some(unknown)),
    };
    let Some(first) = ordered.first() else {
        return Ok(None);
    };
    let mut tests = Vec::new();
    for block in &ordered {
        let values = strings(block, "values")?
            .into_iter()
            .map(with_policy_variables);
        tests.push((
            required(block, "test")?,
            (required(block, "variable")?, values.collect()),
        ));
    }
    Ok(Some(object(
        condition_entries(tests),
        blocks,
        &first.origin,
    )))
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
