//! Checks a tree against a table of facts. With holes there are three answers: valid, invalid and
//! not known.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;

use super::{Node, NodeType, is_hole};

/// What a reader accepts in one place. Null is accepted everywhere.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Schema {
    /// If there are none, any type is accepted.
    types: Vec<NodeType>,
    /// For a string. If there are any, every other value is refused.
    one_of: Vec<String>,
    /// For a string: it holds only ASCII letters, digits and these.
    characters: Option<String>,
    starts_with_letter: bool,
    /// For a number.
    whole: bool,
    /// For a list.
    items: Option<Box<Schema>>,
    /// For a mapping whose keys are the user's own: the values, and the keys as strings.
    values: Option<Box<Schema>>,
    names: Option<Box<Schema>>,
    keys: BTreeMap<String, Schema>,
    /// Known keys whose values are not looked into.
    other_keys: Vec<String>,
    /// If there are any, every other key is refused.
    only_keys: Vec<String>,
    /// Keys that the reader keeps for itself.
    reserved_keys: Vec<String>,
    required: Vec<String>,
    /// The reader takes `-` in a key for `_`.
    ignores_dashes: bool,
    /// The reader matches keys in any case. It is set at the root, and holds throughout.
    ignores_case: bool,
    /// The reader decodes into fixed types, so an empty value and an unknown of a declared type can
    /// be wrong, and null is no value. It is set at the root, and holds throughout.
    strict: bool,
    /// Every unknown key is compared with all of these.
    #[serde(skip)]
    spellings: OnceLock<Vec<KeySpelling>>,
}

/// A key, with what is compared to tell whether another is a slip for it.
#[derive(Clone, Debug)]
struct KeySpelling {
    key: String,
    /// In lower case, and without dashes and underscores.
    bare: String,
    /// A bit for each ASCII letter or digit that it has, in either case.
    letters: u64,
}

impl KeySpelling {
    fn of(key: &str) -> Self {
        let letters = key.chars().filter_map(|letter| letter.to_digit(36));
        Self {
            key: key.to_owned(),
            bare: key.to_lowercase().replace(['-', '_'], ""),
            letters: letters.fold(0, |set, letter| set | 1 << letter),
        }
    }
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
    ReservedKey,
    /// The value has the right type. `wanted` says what else it must be, such as "a whole number".
    WrongValue {
        wanted: String,
    },
}

impl Schema {
    /// `name` is what a message calls the node.
    pub fn check<'a>(&'a self, node: &'a Node, name: &str) -> Conformance<'a> {
        let mut validator = Validator {
            violations: Vec::new(),
            met_hole: false,
            root: self,
        };
        validator.node(node, self, name);
        if !validator.violations.is_empty() {
            Conformance::Invalid(validator.violations)
        } else if validator.met_hole {
            Conformance::Unknown
        } else {
            Conformance::Valid
        }
    }

    /// What is wrong whatever the holes hold.
    pub fn violations<'a>(&'a self, node: &'a Node, name: &str) -> Vec<Violation<'a>> {
        match self.check(node, name) {
            Conformance::Invalid(violations) => violations,
            Conformance::Valid | Conformance::Unknown => Vec::new(),
        }
    }

    /// The schema of what is under a key, or of the items there if that is a list.
    pub fn of_members(&self, key: &str) -> Option<&Self> {
        let value = self.keys.get(key)?;
        Some(value.items.as_deref().unwrap_or(value))
    }

    /// What a scalar must be, if its known text shows that it is not.
    fn unmet_by(&self, ty: NodeType, text: &str) -> Option<String> {
        let is_known = !text.contains(is_hole);
        if ty == NodeType::Number {
            let has_fraction = text
                .parse::<f64>()
                .is_ok_and(|number| number.fract() != 0.0);
            return (self.whole && has_fraction).then(|| "a whole number".to_owned());
        }
        if ty != NodeType::String {
            return None;
        }
        if is_known && !self.one_of.is_empty() && !self.one_of.iter().any(|value| value == text) {
            let values: Vec<String> = self
                .one_of
                .iter()
                .map(|value| format!("`{value}`"))
                .collect();
            return Some(crate::wording::alternatives(&values));
        }
        if self.starts_with_letter
            && text.starts_with(|c: char| !c.is_ascii_alphabetic() && !is_hole(c))
        {
            return Some("a name that starts with a letter".to_owned());
        }
        let others = self.characters.as_ref()?;
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || is_hole(c) || others.contains(c);
        if text.chars().all(is_allowed) {
            return None;
        }
        let mut kinds = vec!["letters".to_owned(), "digits".to_owned()];
        kinds.extend(others.chars().map(|other| format!("`{other}`")));
        Some(format!(
            "a name of only {}",
            crate::wording::listed(&kinds, kinds.len())
        ))
    }

    pub fn known_keys(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().chain(&self.other_keys).map(String::as_str)
    }

    pub fn knows_key(&self, key: &str) -> bool {
        self.keys.contains_key(key) || self.other_keys.iter().any(|known| known == key)
    }

    /// The known key that an unknown one is most likely meant to be.
    fn near_miss(&self, key: &str) -> Option<&str> {
        const LONGEST_KEY: usize = 64;
        /// Shorter words are too often one letter apart by chance.
        const SHORTEST_WITH_TYPO: usize = 5;
        const SHORTEST_WITH_TWO_TYPOS: usize = 12;
        if key.len() > LONGEST_KEY || self.knows_key(key) {
            return None;
        }
        let most_typos = usize::from(key.len() >= SHORTEST_WITH_TYPO)
            + usize::from(key.len() >= SHORTEST_WITH_TWO_TYPOS);
        let mut candidates = Vec::new();
        let wanted = KeySpelling::of(key);
        let spell_all = || self.known_keys().map(KeySpelling::of).collect();
        for known in self.spellings.get_or_init(spell_all) {
            // A typo brings in one letter and takes out another at most, which is quick to count.
            if (known.letters ^ wanted.letters).count_ones() as usize > 2 * most_typos {
                continue;
            }
            let typos = strsim::osa_distance(&wanted.bare, &known.bare);
            if typos == 0 || typos <= most_typos && known.key.len() >= SHORTEST_WITH_TYPO {
                candidates.push((typos, known.key.as_str()));
            }
        }
        let (_, nearest) = candidates.into_iter().min()?;
        Some(nearest)
    }
}

struct Validator<'a> {
    violations: Vec<Violation<'a>>,
    met_hole: bool,
    root: &'a Schema,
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
        let ty = if self.root.strict {
            node.declared_type()
        } else {
            node.ty
        };
        if matches!(ty, NodeType::Unknown | NodeType::Null) || !self.root.strict && node.is_empty()
        {
            return;
        }
        if !schema.types.is_empty() && !schema.types.contains(&ty) {
            let wanted = &schema.types;
            return self.report(ViolationKind::WrongType { wanted }, node, name);
        }
        if let Some(wanted) = node.text().and_then(|text| schema.unmet_by(ty, text)) {
            return self.report(ViolationKind::WrongValue { wanted }, node, name);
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

    fn member(&self, node: &'a Node, key: &str) -> Option<&'a Node> {
        if self.root.ignores_case {
            node.get_in_any_case(key)
        } else {
            node.get(key)
        }
    }

    /// A key as the schema spells it.
    fn spelling(&self, schema: &Schema, written: &str) -> String {
        if schema.ignores_dashes {
            return written.replace('-', "_");
        }
        if self.root.ignores_case
            && let Some(known) = schema
                .known_keys()
                .find(|known| known.eq_ignore_ascii_case(written))
        {
            return known.to_owned();
        }
        written.to_owned()
    }

    fn mapping(&mut self, node: &'a Node, schema: &'a Schema, name: &str) {
        let is_strict = self.root.strict;
        let is_unset = |value: &Node| is_strict && value.ty == NodeType::Null;
        for required in &schema.required {
            if !node.is_open && self.member(node, required).is_none_or(is_unset) {
                self.report(ViolationKind::MissingKey(required), node, name);
            }
        }
        for entry in node.entries() {
            if is_unset(&entry.value) {
                continue;
            }
            if let Some(key_schema) = &schema.names {
                self.node(&entry.key, key_schema, &format!("a key of {name}"));
            }
            let Some(written) = entry.key.known_text() else {
                continue;
            };
            let key = self.spelling(schema, written);
            if schema.reserved_keys.contains(&key) {
                self.report(ViolationKind::ReservedKey, &entry.key, name);
            } else if let Some(value_schema) = &schema.values
                && !schema.keys.contains_key(&key)
            {
                self.node(&entry.value, value_schema, &format!("an entry of {name}"));
            } else if let Some(value_schema) = schema.keys.get(&key) {
                // Of a repeated key, only the last value is read.
                let kept = self.member(node, written);
                if kept.is_some_and(|kept| std::ptr::eq(kept, entry.value.as_ref())) {
                    self.node(&entry.value, value_schema, &format!("`{key}`"));
                }
            } else if !schema.only_keys.is_empty() && !schema.only_keys.contains(&key) {
                let allowed = &schema.only_keys;
                self.report(ViolationKind::RefusedKey { allowed }, &entry.key, name);
            } else if let Some(meant) = schema.near_miss(&key)
                && self.member(node, meant).is_none()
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
    fn values_and_keys_are_judged_by_their_known_text() {
        let schema = r#"
            strict        = true
            ignores_case  = true
            reserved_keys = ["own"]
            names         = { characters = "_", starts_with_letter = true }
            keys = {
              mode  = { one_of = ["on", "off"] }
              count = { types = ["number"], whole = true }
            }
        "#;
        let schema: Schema = hcl::from_str(schema).unwrap();
        let cases = [
            (r#"{"MODE": "on", "count": 2.0, "@_a": 1}"#, false),
            (r#"{"mode": "x@", "count": null, "own": null}"#, false),
            (r#"{"Mode": "On"}"#, true),
            (r#"{"count": 2.5}"#, true),
            (r#"{"count": ""}"#, true),
            (r#"{"own": 1}"#, true),
            (r#"{"a-@": 1}"#, true),
            (r#"{"_a": 1}"#, true),
        ];
        for (text, is_invalid) in cases {
            let reading = read_json(&document(text));
            let answer = schema.check(reading.root().unwrap(), "it");
            assert_eq!(
                matches!(answer, Conformance::Invalid(_)),
                is_invalid,
                "{text}"
            );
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
