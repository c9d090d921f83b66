//! Where a sink is: in which blocks, and at which attributes.

use std::collections::BTreeMap;

use super::settings::{SinkError, SinkSettings};
use super::{AttributePath, Versions};

#[derive(Clone, Debug)]
pub struct Placement {
    pub resources: Vec<String>,
    pub providers: Vec<String>,
    /// Sources of modules that are not downloaded, whose inputs are then sinks themselves.
    pub modules: Vec<String>,
    pub module_versions: Option<Versions>,
    /// With `object_kinds`: Kubernetes objects, whose attributes refer to a Secret.
    pub api_groups: Vec<String>,
    pub object_kinds: Vec<String>,
    pub attributes: Vec<AttributePath>,
    /// Arguments of the same block that must have one of these values. `""` stands for none.
    pub only_if: BTreeMap<String, Vec<String>>,
    /// The attribute is a sink only where a consumer refers to its resource.
    pub needs_consumer: bool,
    /// A model in `platforms` builds the value from these attributes.
    pub is_modelled: bool,
    /// The attribute holds JSON, and the value is the string under this key.
    pub json_key: Option<String>,
}

impl Placement {
    /// The settings that `like` does not copy.
    pub(super) const NOT_INHERITED: [&str; 8] = [
        "resources",
        "providers",
        "modules",
        "versions",
        "api_groups",
        "kinds",
        "attributes",
        "only_if",
    ];

    pub(super) fn read(settings: &mut SinkSettings) -> Result<Self, SinkError> {
        Ok(Self {
            resources: settings.take("resources")?,
            providers: settings.take("providers")?,
            modules: settings.take("modules")?,
            module_versions: settings.take("versions")?,
            api_groups: settings.take("api_groups")?,
            object_kinds: settings.take("kinds")?,
            attributes: settings.take("attributes")?,
            only_if: settings.take("only_if")?,
            needs_consumer: settings.take("needs_consumer")?,
            is_modelled: settings.take("is_modelled")?,
            json_key: settings.take("json_key")?,
        })
    }

    pub(super) fn is_nowhere(&self) -> bool {
        let blocks = [
            &self.resources,
            &self.providers,
            &self.modules,
            &self.object_kinds,
        ];
        self.attributes.is_empty() || blocks.iter().all(|names| names.is_empty())
    }

    /// A listed source with no `?ref=` matches whatever revision a call asks for.
    pub fn is_input_of(&self, source: &str) -> bool {
        let any_revision = source.split('?').next().unwrap_or(source);
        let matches = |module: &String| {
            module.eq_ignore_ascii_case(source) || module.eq_ignore_ascii_case(any_revision)
        };
        self.modules.iter().any(matches)
    }
}
