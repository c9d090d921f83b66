//! A plan, as `terraform show -json` writes it.
//!
//! The values of a resource stay text until they are asked for, since most are never needed.

pub mod address;
mod configuration;
mod digest;
mod extent;
mod read;
mod values;

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

pub use configuration::WrittenArguments;
pub use digest::is_digest;
pub use extent::JsonExtent;
pub use values::PlannedValue;

use configuration::PlannedCode;

pub struct Plan {
    /// The real path of its file.
    pub path: PathBuf,
    /// Terraform stopped with an error, or was told to leave resources out.
    pub is_partial: bool,
    /// The resources and data sources that will exist, in the order of their addresses.
    pub resources: Vec<PlannedResource>,
    /// Positions in `resources`.
    by_address: HashMap<String, usize>,
    variables: Map<String, Json>,
    configuration: PlannedCode,
}

pub struct PlannedResource {
    pub address: String,
    pub kind: String,
    pub is_data: bool,
    values: Box<RawValue>,
    unknown: Option<Box<RawValue>>,
    sensitive: Option<Box<RawValue>>,
}

/// A resource's values with the marks that go with them, parsed.
pub struct ResourceValues {
    values: Json,
    unknown: Json,
    sensitive: Json,
}

impl Plan {
    pub fn resource(&self, address: &str) -> Option<&PlannedResource> {
        Some(&self.resources[*self.by_address.get(address)?])
    }

    /// The root module's variables, with the values that Terraform gave them.
    pub fn variables(&self) -> impl Iterator<Item = (&str, PlannedValue<'_>)> {
        self.variables.iter().map(|(name, entry)| {
            let is_sensitive = self.configuration.root_module.has_sensitive_variable(name);
            (
                name.as_str(),
                PlannedValue::known(&entry["value"], is_sensitive),
            )
        })
    }

    /// The addresses of the root module's own resources, data sources and module calls.
    pub fn root_blocks(&self) -> Vec<String> {
        self.configuration.root_module.blocks()
    }

    /// `None` if the plan does not hold the resource's configuration.
    pub fn written_arguments(&self, resource: &PlannedResource) -> Option<WrittenArguments> {
        self.configuration
            .root_module
            .arguments_of(&resource.address)
    }
}

impl PlannedResource {
    /// That of its values and their marks together.
    pub fn extent(&self) -> JsonExtent {
        let marks = self.unknown.iter().chain(&self.sensitive);
        marks.fold(JsonExtent::of(&self.values), |sum, it| {
            sum.and(JsonExtent::of(it))
        })
    }

    /// The bytes that [`Self::parse`] reads.
    pub fn length(&self) -> usize {
        let marks = self.unknown.iter().chain(&self.sensitive);
        self.values.get().len() + marks.map(|it| it.get().len()).sum::<usize>()
    }

    /// Its `rendered` attribute, if that is made from a sensitive argument. Terraform's marks do
    /// not pass through a provider, so the plan leaves it unmarked.
    pub fn secret_rendering(&self) -> Option<String> {
        if !self.sensitive.as_ref()?.get().contains("true") {
            return None;
        }
        Some(self.parse().values["rendered"].as_str()?.to_owned())
    }

    /// Values that pass a limit are unknown. Terraform wrote no sensitive marks before 0.15, and
    /// then every value counts as sensitive.
    pub fn parse(&self) -> ResourceValues {
        if self.extent().limit_passed().is_some() {
            return ResourceValues {
                values: Json::Null,
                unknown: Json::Bool(true),
                sensitive: Json::Bool(true),
            };
        }
        let parse = |text: &RawValue| serde_json::from_str::<Json>(text.get()).ok();
        let values = parse(&self.values);
        let unknown = match (&values, &self.unknown) {
            (None, _) => None,
            (Some(_), None) => Some(Json::Null),
            (Some(_), Some(marks)) => parse(marks),
        };
        ResourceValues {
            values: values.unwrap_or_default(),
            unknown: unknown.unwrap_or(Json::Bool(true)),
            sensitive: self
                .sensitive
                .as_deref()
                .and_then(parse)
                .unwrap_or(Json::Bool(true)),
        }
    }
}

impl ResourceValues {
    pub fn whole(&self) -> PlannedValue<'_> {
        PlannedValue::marked(&self.values, &self.unknown, &self.sensitive)
    }
}
