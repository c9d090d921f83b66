//! The table of cloud-config keys and shapes in `cloud_config.hcl`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::payload::cloud_config::Type;
use crate::yaml::Node;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub distinctive: Vec<String>,
    foreign: Vec<String>,
    pub root: Shape,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shape {
    pub types: Vec<Type>,
    /// For a list.
    pub items: Option<Box<Shape>>,
    /// For a map whose keys are the user's own.
    pub values: Option<Box<Shape>>,
    pub keys: BTreeMap<String, Shape>,
    /// Known keys whose values are not looked into.
    other_keys: Vec<String>,
    /// Any other key makes the module fail.
    pub only_keys: Vec<String>,
    pub required: Vec<String>,
    /// The module reads `-` in a key as `_`.
    pub ignores_dashes: bool,
}

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    hcl::from_str(include_str!("../../rules/data/schemas/cloud_config.hcl")).expect("the built-in table is valid")
});

impl Table {
    pub fn is_for_another_program(&self, root: &Node) -> bool {
        self.foreign.iter().any(|key| {
            root.get(key).is_some_and(|value| value.text().is_none() || key == "variant" || key == "apiVersion")
        })
    }
}

impl Shape {
    pub fn known_keys(&self) -> impl Iterator<Item = &str> {
        self.keys.keys().chain(&self.other_keys).map(String::as_str)
    }
}
