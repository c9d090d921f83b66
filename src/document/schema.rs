//! Checks a tree against a table of facts. With holes there are three answers: valid, invalid and
//! not known.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Node, NodeType};

/// What a reader accepts in one place. Null and empty values are accepted everywhere.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Schema {
    types: Vec<NodeType>,
    /// For a list.
    items: Option<Box<Schema>>,
    /// For a mapping whose keys are the user's own.
    values: Option<Box<Schema>>,
    keys: BTreeMap<String, Schema>,
    /// Known keys whose values are not looked into.
    other_keys: Vec<String>,
    /// If there are any, every other key is refused.
    only_keys: Vec<String>,
    required: Vec<String>,
    /// The reader takes `-` in a key for `_`.
    ignores_dashes: bool,
}

pub enum Conformance<'a> {
    Valid,
    /// Nothing that is known is wrong, and a hole decides about the rest.
    Unknown,
    /// These hold whatever the holes do.
    Invalid(Vec<Violation<'a>>),
}

pub struct Violation<'a> {
    pub kind: ViolationKind<'a>,
    /// The value or the key at fault.
    pub node: &'a Node,
    /// What a message calls the value, or the key's mapping.
    pub name: String,
}

pub enum ViolationKind<'a> {
    WrongType {
        wanted: &'a [NodeType],
    },
    MissingKey(&'a str),
    RefusedKey {
        allowed: &'a [String],
    },
    /// The key is not read, and is nearly one that would be.
    MisspeltKey {
        meant: &'a str,
    },
}

impl Schema {
    /// `name` is what a message calls the node.
    pub fn check<'a>(&'a self, node: &'a Node, name: &str) -> Conformance<'a> {
        let mut validator = Validator::default();
        validator.node(node, self, name);
        if !validator.violations.is_empty() {
            Conformance::Invalid(validator.violations)
        } else if validator.met_hole {
            Conformance::Unknown
        } else {
            Conformance::Valid
        }
    }

    pub fn known_keys(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().chain(&self.other_keys).map(String::as_str)
    }

    /// The known key that an unknown one is most likely meant to be.
    fn near_miss(&self, key: &str) -> Option<&str> {
        const LONGEST_KEY: usize = 64;
        /// Shorter words are too often one letter apart by chance.
        const SHORTEST_WITH_TYPO: usize = 5;
        const SHORTEST_WITH_TWO_TYPOS: usize = 12;
        if key.len() > LONGEST_KEY || self.known_keys().any(|known| known == key) {
            return None;
        }
        let bare = |key: &str| key.to_lowercase().replace(['-', '_'], "");
        let most_typos = usize::from(key.len() >= SHORTEST_WITH_TYPO)
            + usize::from(key.len() >= SHORTEST_WITH_TWO_TYPOS);
        let mut candidates = Vec::new();
        for known in self.known_keys() {
            let typos = strsim::osa_distance(&bare(key), &bare(known));
            if typos == 0 || typos <= most_typos && known.len() >= SHORTEST_WITH_TYPO {
                candidates.push((typos, known));
            }
        }
        let (_, nearest) = candidates.into_iter().min()?;
        Some(nearest)
    }
}

#[derive(Default)]
struct Validator<'a> {
    violations: Vec<Violation<'a>>,
    met_hole: bool,
}

impl<'a> Validator<'a> {
    fn report(&mut self, kind: ViolationKind<'a>, node: &'a Node, name: &str) {
        self.violations.push(Violation {
            kind,
            node,
            name: name.to_owned(),
        });
    }

    fn node(&mut self, node: &'a Node, schema: &'a Schema, name: &str) {
        self.met_hole |= node.is_open || node.ty == NodeType::Unknown;
        if matches!(node.ty, NodeType::Unknown | NodeType::Null) || node.is_empty() {
            return;
        }
        if !schema.types.contains(&node.ty) {
            return self.report(
                ViolationKind::WrongType {
                    wanted: &schema.types,
                },
                node,
                name,
            );
        }
        if let Some(item_schema) = &schema.items {
            let item_name = format!("an entry of {name}");
            for item in node.items() {
                self.node(item, item_schema, &item_name);
            }
        }
        if node.ty == NodeType::Map {
            self.mapping(node, schema, name);
        }
    }

    fn mapping(&mut self, node: &'a Node, schema: &'a Schema, name: &str) {
        for required in &schema.required {
            if !node.is_open && node.get(required).is_none() {
                self.report(ViolationKind::MissingKey(required), node, name);
            }
        }
        for entry in node.entries() {
            let Some(written) = entry.key.known_text() else {
                continue;
            };
            let key = if schema.ignores_dashes {
                written.replace('-', "_")
            } else {
                written.to_owned()
            };
            if let Some(value_schema) = &schema.values {
                self.node(&entry.value, value_schema, &format!("an entry of {name}"));
            } else if let Some(value_schema) = schema.keys.get(&key) {
                // Of a repeated key, only the last value is read.
                if node
                    .get(written)
                    .is_some_and(|kept| std::ptr::eq(kept, entry.value.as_ref()))
                {
                    self.node(&entry.value, value_schema, &format!("`{key}`"));
                }
            } else if !schema.only_keys.is_empty() && !schema.only_keys.contains(&key) {
                self.report(
                    ViolationKind::RefusedKey {
                        allowed: &schema.only_keys,
                    },
                    &entry.key,
                    name,
                );
            } else if let Some(meant) = schema.near_miss(&key)
                && node.get(meant).is_none()
            {
                self.report(ViolationKind::MisspeltKey { meant }, &entry.key, name);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::testing::document;
    use crate::document::{YamlDialect, read_json, read_yaml};

    const SCHEMA: &str = r#"
        types    = ["map"]
        required = ["files"]
        keys     = { files = { types = ["list"], items = { types = ["string"] } } }
    "#;

    #[test]
    fn json_and_yaml_get_the_same_three_answers() {
        let schema: Schema = hcl::from_str(SCHEMA).unwrap();
        let cases = [
            (r#"{"files": ["a", "b@"]}"#, "valid"),
            (r#"{"files": @}"#, "unknown"),
            (r#"{"a@": 1}"#, "unknown"),
            (r#"{"files": [@, 1]}"#, "invalid"),
            (r#"{"other": @}"#, "invalid"),
        ];
        for (text, expected) in cases {
            for reading in [
                read_json(&document(text)),
                read_yaml(&document(text), YamlDialect::PyYaml),
            ] {
                let answer = match schema.check(reading.root().unwrap(), "it") {
                    Conformance::Valid => "valid",
                    Conformance::Unknown => "unknown",
                    Conformance::Invalid(_) => "invalid",
                };
                assert_eq!(answer, expected, "{text}");
            }
        }
    }

    #[test]
    fn only_a_close_spelling_is_a_near_miss() {
        let schema: Schema =
            hcl::from_str(r#"other_keys = ["runcmd", "package_update", "ntp"]"#).unwrap();
        let cases = [
            ("runcmd", None),
            ("run_cmd", Some("runcmd")),
            ("runcmds", Some("runcmd")),
            ("packages_updates", Some("package_update")),
            ("NTP", Some("ntp")),
            ("ntpd", None),
            ("commands", None),
        ];
        for (key, meant) in cases {
            assert_eq!(schema.near_miss(key), meant, "{key}");
        }
    }
}
