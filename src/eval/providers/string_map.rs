//! An argument of type `map(string)`, as the JSON in which a provider sends it.

use super::ordered_json::{JsonKind, JsonNode, Layout};
use crate::value::{EncodedValue, EvalError, Kind, Text, Value};

/// A side of the value that is no map, or of which no entry is known, stays as it is.
pub fn string_map_as_json(map: &Value) -> Value {
    map.map_sides(&mut |side| {
        if side
            .known_entries()
            .is_none_or(|entries| entries.is_empty())
        {
            return if side.as_entries().is_some() {
                Value::null()
            } else {
                side.clone()
            };
        }
        let text = EncodedValue::written_by(write, side);
        Value::from(text.map(|text| Value::from(text).with_origin(side.origin.clone())))
    })
}

/// The provider leaves out an entry that is null.
fn write(map: &Value) -> Result<Text, EvalError> {
    let mut entries = Vec::new();
    for (name, value) in map.known_entries().into_iter().flatten() {
        if value.is_null() {
            continue;
        }
        let origin = map.origin_of_key(name, value);
        let key = JsonNode::string(Text::computed(name, origin.clone()), &origin);
        let member = JsonNode::string(value.to_text()?, &value.origin);
        entries.push(match &value.kind {
            Kind::Unknown(hole) if hole.may_be_null => (key.unsure(), member.unsure()),
            _ => (key, member),
        });
    }
    if let Some(others) = map.as_hole() {
        entries.push(JsonNode::unknown_entries(others, &map.origin));
    }
    Ok(JsonNode::new(JsonKind::Object(entries), &map.origin).write(Layout::Minified))
}
