//! Takes a payload out of the JSON that some attributes wrap it in.

use crate::document::{Document, NodeType, Placeholders, Reading, read_json};
use crate::value::{Hole, Value};

/// The string under a key of the JSON object in a value: null if there is none, and a hole if there
/// may be.
pub fn json_member(value: &Value, key: &str) -> Value {
    let Some(text) = value.as_text() else {
        return value.clone();
    };
    let unknown = || Hole::from_operands(key, std::slice::from_ref(value)).into();
    let document = Document::new(text, &Placeholders::default()).into();
    let reading = read_json(&document);
    let Some(root) = reading.root() else {
        let may_hold_it = matches!(reading, Reading::Uncertain | Reading::CutShort(_))
            && document.text.contains(&format!("\"{key}\""));
        return if may_hold_it {
            unknown()
        } else {
            Value::null()
        };
    };
    let Some(member) = root.get(key) else {
        let may_hold_it = root.is_open || root.ty == NodeType::Unknown;
        return if may_hold_it {
            unknown()
        } else {
            Value::null()
        };
    };
    match (member.ty, member.content()) {
        (NodeType::String, Some(content)) => {
            Value::from(content.slice(0..content.text.len())).with_origin(value.origin.clone())
        }
        (NodeType::Unknown, _) => unknown(),
        _ => Value::null(),
    }
}
