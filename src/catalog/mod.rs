//! The sinks: which attributes carry a payload, key or certificate, and what each platform expects
//! of it.

mod certificate;
mod consumer;
mod document;
mod path;
mod payload;
mod placement;
mod setting;
mod settings;
mod sink;
mod ssh_key;
mod stray;
mod versions;

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};
use hcl::{Map, Value};
use serde::Deserialize;

pub use certificate::{CertificateForm, CertificateSink};
pub use consumer::{Consumer, Role};
pub use document::{
    Disputed, DocumentSink, DocumentSyntax, Grammar, PolicyUse, Quota, SharedLimit,
};
pub use path::{AttributePath, MemberSelector};
pub use payload::{Guest, Leftover, PayloadSink, WindowsAgent, WindowsScript, Wrapping};
pub use placement::Placement;
pub use setting::{Requirement, SettingSink};
pub use settings::SinkError;
pub use sink::{Encoding, Sink, SinkKind, SizeLimit, SizeUnit};
pub use ssh_key::{KeyForm, KeySink, KeyType};
pub use stray::{Knowledge, has_no_payload};
pub use versions::Versions;

use settings::SinkSettings;

use crate::tables;

const FILES: [&str; 11] = [
    include_str!("../../rules/data/sinks/aws.hcl"),
    include_str!("../../rules/data/sinks/azure.hcl"),
    include_str!("../../rules/data/sinks/google.hcl"),
    include_str!("../../rules/data/sinks/harvester.hcl"),
    include_str!("../../rules/data/sinks/other_clouds.hcl"),
    include_str!("../../rules/data/sinks/self_hosted.hcl"),
    include_str!("../../rules/data/sinks/settings.hcl"),
    include_str!("../../rules/data/sinks/registry_modules.hcl"),
    include_str!("../../rules/data/sinks/crossplane.hcl"),
    include_str!("../../rules/data/sinks/aws_policies.hcl"),
    include_str!("../../rules/data/sinks/documents.hcl"),
];

#[derive(Clone, Default)]
pub struct Catalog {
    sinks: Vec<Sink>,
    pub consumers: Vec<Consumer>,
    consumer_types: OnceLock<HashSet<String>>,
    /// Each sink's settings as written or inherited, for `like` to copy.
    settings: BTreeMap<String, Map<String, Value>>,
    /// The positions of the sinks, by the resource or provider type that holds them.
    by_type: HashMap<String, Vec<usize>>,
    /// The positions of the sinks that are inputs of modules.
    of_modules: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CatalogFile {
    #[serde(default)]
    sink: Map<String, Map<String, Value>>,
    #[serde(default)]
    consumer: Map<String, Consumer>,
}

impl Catalog {
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Catalog> = LazyLock::new(|| {
            let mut catalog = Catalog::default();
            for text in FILES {
                let file: CatalogFile = tables::built_in(text);
                catalog.consumers.extend(file.consumer.into_values());
                for (name, settings) in file.sink {
                    catalog
                        .add(&name, settings)
                        .expect("the built-in catalogue is valid");
                }
            }
            catalog
        });
        &BUILT_IN
    }

    /// Adds a sink, given its name and the settings that its block holds.
    pub fn add(&mut self, name: &str, mut own: Map<String, Value>) -> Result<(), SinkError> {
        if self.settings.contains_key(name) {
            return Err(SinkError::of_block(format!(
                "there is already a sink named {name}"
            )));
        }
        let mut settings = match own.shift_remove("like") {
            Some(model) => self.inherited_from(&model)?,
            None => Map::new(),
        };
        settings.extend(own);
        self.push(Sink::read(name, SinkSettings::new(settings.clone()))?);
        self.settings.insert(name.to_owned(), settings);
        Ok(())
    }

    fn push(&mut self, sink: Sink) {
        let position = self.sinks.len();
        for kind in sink.at.resources.iter().chain(&sink.at.providers) {
            let positions = self.by_type.entry(kind.clone()).or_default();
            if positions.last() != Some(&position) {
                positions.push(position);
            }
        }
        if !sink.at.modules.is_empty() {
            self.of_modules.push(position);
        }
        self.sinks.push(sink);
    }

    /// The built-in consumers, and one sink.
    #[cfg(test)]
    pub fn of_only(sink: &Sink) -> Self {
        let mut catalog = Self {
            consumers: Self::built_in().consumers.clone(),
            ..Self::default()
        };
        catalog.push(sink.clone());
        catalog
    }

    pub fn sinks(&self) -> &[Sink] {
        &self.sinks
    }

    fn inherited_from(&self, model: &Value) -> Result<Map<String, Value>, SinkError> {
        let Some(settings) = model.as_str().and_then(|name| self.settings.get(name)) else {
            return Err(SinkError::of_block(format!(
                "`like` names no earlier sink: {model}"
            )));
        };
        let mut inherited = settings.clone();
        inherited.retain(|setting, _| !Placement::NOT_INHERITED.contains(&setting.as_str()));
        // Providers decide this attribute by attribute.
        inherited.shift_remove("refuses_empty");
        Ok(inherited)
    }

    /// The resource and provider types that hold a sink.
    pub fn sink_types(&self) -> HashSet<String> {
        self.by_type.keys().cloned().collect()
    }

    /// The sinks in resources or providers of one type.
    pub fn sinks_in(&self, kind: &str) -> Vec<&Sink> {
        self.sinks_at(self.by_type.get(kind).map_or(&[], Vec::as_slice))
    }

    pub fn module_sinks(&self) -> Vec<&Sink> {
        self.sinks_at(&self.of_modules)
    }

    fn sinks_at(&self, positions: &[usize]) -> Vec<&Sink> {
        positions.iter().map(|&at| &self.sinks[at]).collect()
    }

    /// Whether any input of the module at a registry address is a sink.
    pub fn has_module(&self, address: &str) -> bool {
        let takes_input = |&position: &usize| self.sinks[position].at.is_input_of(address);
        self.of_modules.iter().any(takes_input)
    }

    pub fn consumer_types(&self) -> &HashSet<String> {
        self.consumer_types.get_or_init(|| {
            let types = self.consumers.iter().flat_map(|it| &it.resources);
            types.cloned().collect()
        })
    }
}
