//! What a plan repeats of the code that it was made from.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use super::{JsonExtent, address};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PlannedCode {
    pub root_module: ConfiguredModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConfiguredModule {
    resources: Vec<ConfiguredResource>,
    module_calls: BTreeMap<String, ConfiguredCall>,
    variables: HashMap<String, ConfiguredVariable>,
}

#[derive(Deserialize)]
struct ConfiguredResource {
    /// Within its module.
    address: String,
    expressions: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfiguredCall {
    module: ConfiguredModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfiguredVariable {
    sensitive: bool,
}

/// The arguments and the static blocks that a resource's code sets.
pub struct WrittenArguments(Map<String, Json>);

impl WrittenArguments {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The text of an argument that refers to nothing.
    pub fn constant(&self, name: &str) -> Option<&Json> {
        self.0.get(name)?.get("constant_value")
    }
}

impl PlannedCode {
    /// Makes lookups by address possible.
    pub fn sorted(mut self) -> Self {
        let mut pending = vec![&mut self.root_module];
        while let Some(module) = pending.pop() {
            module.resources.sort_by(|a, b| a.address.cmp(&b.address));
            pending.extend(
                module
                    .module_calls
                    .values_mut()
                    .map(|call| &mut call.module),
            );
        }
        self
    }
}

impl ConfiguredModule {
    pub fn has_sensitive_variable(&self, name: &str) -> bool {
        self.variables.get(name).is_some_and(|it| it.sensitive)
    }

    pub fn blocks(&self) -> Vec<String> {
        let resources = self.resources.iter().map(|it| it.address.clone());
        let calls = self
            .module_calls
            .keys()
            .map(|name| format!("module.{name}"));
        resources.chain(calls).collect()
    }

    pub fn arguments_of(&self, resource: &str) -> Option<WrittenArguments> {
        let names = address::names(resource);
        let (mut module, mut rest) = (self, &names[..]);
        while let ["module", call, inner @ ..] = rest {
            module = &module.module_calls.get(*call)?.module;
            rest = inner;
        }
        let wanted = rest.join(".");
        let position = module
            .resources
            .binary_search_by(|it| it.address.cmp(&wanted));
        let arguments = match &module.resources[position.ok()?].expressions {
            Some(text) if JsonExtent::of(text).limit_passed().is_some() => return None,
            Some(text) => serde_json::from_str(text.get()).ok()?,
            None => Map::new(),
        };
        Some(WrittenArguments(arguments))
    }
}
