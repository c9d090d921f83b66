//! Reads HCL that holds only data: the tables of facts in `rules/data`, and the configuration's values.

pub mod literal;

use hcl::{Map, Value};
use serde::de::DeserializeOwned;

use crate::syntax::{self, Body};

/// A table that is part of the program. Tests read every one, so none can fail in a release.
///
/// It gives what `hcl::from_str` does, in a small part of the time, and every run waits for it.
pub fn built_in<T: DeserializeOwned>(text: &str) -> T {
    let body = syntax::parse_table(text).expect("a built-in table parses");
    let table = Value::Object(settings_of(&body, text));
    hcl::from_value(table).expect("a built-in table is valid")
}

/// A block's settings stand under its type and each of its labels.
fn settings_of(body: &Body, text: &str) -> Map<String, Value> {
    let mut settings = Map::new();
    for attribute in &body.attributes {
        let value = literal::to_value(&attribute.value, text);
        let value = value.expect("a built-in table holds only literals");
        settings.insert(attribute.name.to_string(), value);
    }
    for block in &body.blocks {
        let mut inner = &mut settings;
        for key in std::iter::once(&block.kind).chain(&block.labels) {
            let entry = inner
                .entry(key.to_string())
                .or_insert(Map::<String, Value>::new().into());
            inner = entry
                .as_object_mut()
                .expect("no block is named as an argument is");
        }
        inner.extend(settings_of(&block.body, text));
    }
    settings
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn every_table_is_read_as_hcl_rs_reads_it() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("rules/data");
        let mut tables = 0;
        for entry in walkdir::WalkDir::new(folder) {
            let path = entry.unwrap().into_path();
            if path.extension() != Some("hcl".as_ref()) {
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            let expected: Value = hcl::from_str(&text).unwrap();
            assert_eq!(built_in::<Value>(&text), expected, "{}", path.display());
            tables += 1;
        }
        assert!(tables > 10);
    }
}
