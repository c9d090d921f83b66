//! The sinks: which attributes carry a payload, key or certificate, and what each platform expects of it.

mod path;
mod sink;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use hcl::{Map, Value};
use rayon::prelude::*;
use serde::Deserialize;

pub use path::{AttributePath, MemberSelector};
pub use sink::*;

const FILES: [&str; 8] = [
    include_str!("../../rules/data/sinks/aws.hcl"),
    include_str!("../../rules/data/sinks/azure.hcl"),
    include_str!("../../rules/data/sinks/google.hcl"),
    include_str!("../../rules/data/sinks/harvester.hcl"),
    include_str!("../../rules/data/sinks/other_clouds.hcl"),
    include_str!("../../rules/data/sinks/self_hosted.hcl"),
    include_str!("../../rules/data/sinks/registry_modules.hcl"),
    include_str!("../../rules/data/sinks/crossplane.hcl"),
];

/// What an entry does not inherit through `like`: where it applies.
const PLACEMENT: [&str; 8] =
    ["resources", "providers", "modules", "versions", "api_groups", "kinds", "attributes", "only_if"];

#[derive(Clone, Default)]
pub struct Catalog {
    pub sinks: Vec<Sink>,
    pub consumers: Vec<Consumer>,
    /// Each sink's settings as written or inherited, for `like` to copy.
    settings: BTreeMap<String, Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    sink: Map<String, Map<String, Value>>,
    #[serde(default)]
    consumer: Map<String, Consumer>,
}

impl Catalog {
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Catalog> = LazyLock::new(|| {
            let mut catalog = Catalog::default();
            // This is half of a small run's time.
            let files: Vec<File> =
                FILES.par_iter().map(|text| hcl::from_str(text).expect("the built-in catalogue parses")).collect();
            for file in files {
                catalog.consumers.extend(file.consumer.into_values());
                for (name, settings) in file.sink {
                    catalog.add(&name, settings).expect("the built-in catalogue is valid");
                }
            }
            catalog
        });
        &BUILT_IN
    }

    pub fn add(&mut self, name: &str, own: Map<String, Value>) -> Result<(), String> {
        if self.settings.contains_key(name) {
            return Err(format!("there is already a sink named {name}"));
        }
        let mut settings = Map::new();
        if let Some(model) = own.get("like") {
            let found = model.as_str().and_then(|model| self.settings.get(model));
            settings = found.ok_or_else(|| format!("`like` names no earlier sink: {model}"))?.clone();
            settings.retain(|setting, _| !PLACEMENT.contains(&setting.as_str()));
        }
        settings.extend(own.into_iter().filter(|(setting, _)| setting != "like"));
        let sink: Sink = hcl::from_value(Value::Object(settings.clone())).map_err(|error| error.to_string())?;
        if sink.attributes.is_empty()
            || [&sink.resources, &sink.providers, &sink.modules, &sink.kinds].iter().all(|names| names.is_empty())
        {
            return Err("a sink needs `attributes`, and one of `resources`, `providers` and `modules`".to_owned());
        }
        self.sinks.push(Sink { name: name.to_owned(), ..sink });
        self.settings.insert(name.to_owned(), settings);
        Ok(())
    }

    /// The resource and provider types that hold a sink.
    pub fn sink_types(&self) -> BTreeSet<String> {
        self.sinks.iter().flat_map(|sink| sink.resources.iter().chain(&sink.providers)).cloned().collect()
    }

    /// Whether any input of the module at a registry address is a sink.
    pub fn has_module(&self, address: &str) -> bool {
        self.sinks.iter().any(|sink| sink.is_input_of(address))
    }

    pub fn consumer_types(&self) -> BTreeSet<String> {
        self.consumers.iter().flat_map(|consumer| &consumer.resources).cloned().collect()
    }
}
