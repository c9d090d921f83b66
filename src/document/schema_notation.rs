//! A short way to write a schema in a table of facts.
//!
//! `"string|[string]"` stands for a schema that takes a string or a list of strings, and
//! `"{string}"` for a mapping with any keys and such values. `closed = true` refuses every key that
//! is not listed.

use hcl::{Map, Value};
use serde::{Deserialize, Deserializer};

use super::Schema;

/// For `#[serde(deserialize_with)]`.
pub fn from_notation<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Schema, D::Error> {
    let written = Value::deserialize(deserializer)?;
    hcl::from_value(expanded(written)).map_err(serde::de::Error::custom)
}

fn expanded(written: Value) -> Value {
    let mut schema = match written {
        Value::String(types) => of_types(&types),
        Value::Object(schema) => schema,
        other => return other,
    };
    for setting in ["items", "values"] {
        if let Some(inner) = schema.get_mut(setting) {
            *inner = expanded(std::mem::take(inner));
        }
    }
    let mut listed = Vec::new();
    if let Some(Value::Object(keys)) = schema.get_mut("keys") {
        for (key, inner) in keys {
            *inner = expanded(std::mem::take(inner));
            listed.push(Value::from(key.as_str()));
        }
        schema
            .entry("types".to_owned())
            .or_insert(vec!["map"].into());
    }
    if schema.contains_key("items") {
        schema
            .entry("types".to_owned())
            .or_insert(vec!["list"].into());
    }
    if schema.contains_key("values") {
        schema
            .entry("types".to_owned())
            .or_insert(vec!["map"].into());
    }
    if schema.shift_remove("closed").is_some() {
        listed.extend(
            schema
                .get("other_keys")
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .cloned(),
        );
        schema.insert("only_keys".to_owned(), listed.into());
    }
    Value::Object(schema)
}

/// Brackets may nest, and what is inside them may have alternatives of its own.
fn of_types(written: &str) -> Map<String, Value> {
    let mut schema = Map::new();
    let mut types = Vec::new();
    let mut depth = 0;
    let is_separator = |character| {
        match character {
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            _ => {}
        }
        character == '|' && depth == 0
    };
    for alternative in written.split(is_separator) {
        let inside = |open, close| alternative.strip_prefix(open)?.strip_suffix(close);
        if let Some(items) = inside('[', ']') {
            types.push("list");
            schema.insert("items".to_owned(), items.into());
        } else if let Some(values) = inside('{', '}') {
            types.push("map");
            schema.insert("values".to_owned(), values.into());
        } else if alternative != "any" {
            types.push(alternative);
        }
    }
    schema.insert("types".to_owned(), types.into());
    schema
}
