use std::collections::HashMap;

use serde_json::value::RawValue;

use super::Document;
use crate::value::{Hole, Value};

/// The string under a key of the JSON object in a value.
pub fn json_member(value: &Value, key: &str) -> Value {
    let Some(document) = value.as_text().map(Document::new) else { return value.clone() };
    let Ok(members) = serde_json::from_str::<HashMap<String, &RawValue>>(&document.text) else {
        let may_hold_it =
            !value.is_known() && (value.as_hole().is_some() || document.text.contains(&format!("\"{key}\"")));
        return if may_hold_it { Hole::from_operands(key, std::slice::from_ref(value)).into() } else { Value::null() };
    };
    let member = members.get(key).and_then(|raw| {
        let start = raw.get().as_ptr().addr() - document.text.as_ptr().addr();
        Some(document.restore(&serde_json::from_str::<String>(raw.get()).ok()?, start..start + raw.get().len()))
    });
    member.map_or(Value::null(), |text| Value::from(text).with_origin(value.origin.clone()))
}
