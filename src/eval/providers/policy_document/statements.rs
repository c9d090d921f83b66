//! The JSON of a `statement` block.

use super::block_sets::{conditions, principals};
use super::sets::{distinct, one_or_array};
use crate::document::{Document, Placeholders};
use crate::eval::providers::ordered_json::{JsonKind, JsonNode, entry};
use crate::value::{
    Charset, EvalError, Origin, PolicyFaultKind, Segment, Step, TextBuilder, Value,
};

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
pub fn origin_of(block: &Value, name: &str) -> Origin {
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
pub fn with_policy_variables(member: JsonNode) -> JsonNode {
    let Some(text) = member.as_text() else {
        return member;
    };
    // A word has no `&`.
    if text.charset() == Charset::Word {
        return member;
    }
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
