//! What is particular to one platform: the other values that its sinks depend on, and sinks outside
//! Terraform's blocks.
//!
//! The engine knows only this file's own items, which name no vendor.

mod azure;
mod azure_settings;
pub mod documents;
mod ec2;
mod eks;
mod eks_module;
pub mod harvester;
mod image_names;
pub mod kubernetes;
mod machine;
mod metadata_keys;
mod module_call;
mod obstacle;
mod proxmox;
mod siblings;

pub use kubernetes::{
    ManifestScan, ManifestSink, ScanView, is_manifest, may_declare_manifests, scan_manifests,
};
pub use module_call::CallValues;
pub use obstacle::{Obstacle, ObstacleKind};

use semver::Version;

use crate::catalog::{Requirement, Sink, SinkKind, WindowsAgent};
use crate::document::Document;
use crate::eval::{Evaluator, Instance};
use crate::machine::{Agent, Images, Machine};
use crate::payload::Receiver;
use crate::sinks::{BlockCursor, Consumers};
use crate::source::Span;
use crate::value::{Text, Value};

/// The values that platforms need beside a sink's own. Most sinks have none, so the large ones are
/// boxed.
#[derive(Clone, Default)]
pub struct PlatformValues {
    pub document: documents::DocumentValues,
    pub harvester: Option<Box<harvester::HarvesterVm>>,
    launch_template: Option<Box<eks::LaunchTemplate>>,
    custom_script: Option<Box<azure::CustomScript>>,
    machine: machine::MachineValues,
    setting: Option<Box<obstacle::SettingValues>>,
    is_windows: bool,
    /// A service reads the payload before the guest does.
    is_for_service: bool,
    /// Whether each attribute that can take the payload's place is set.
    rivals: Vec<Value>,
    /// The attribute's name, if the name of the attribute for base64 can stand there instead.
    pub replaceable_name: Option<Span>,
    /// Where in a Secret the value is.
    pub secret_field: Option<kubernetes::SecretField>,
}

impl PlatformValues {
    /// `cursor` is at the block that holds the sink's attribute, in `instance`.
    pub fn gather<'w>(
        evaluator: &mut Evaluator<'w>,
        images: &Images,
        sink: &Sink,
        cursor: &BlockCursor<'_, 'w>,
        instance: &Instance<'w>,
        consumers: &Consumers<'w>,
    ) -> Self {
        let mut values = Self::default();
        if let SinkKind::KeyPairNames = sink.kind {
            values.harvester =
                Some(harvester::HarvesterVm::with_user_data(evaluator, instance).into());
        }
        if let SinkKind::Setting(setting) = &sink.kind {
            let gathered = obstacle::SettingValues::gather(evaluator, setting, cursor, instance);
            values.setting = gathered.map(Box::new);
            if setting.requirement == Some(Requirement::ExtensionSuitsSystem) {
                values.machine = machine::MachineValues::gather(
                    evaluator, images, sink, cursor, instance, consumers,
                );
            }
        }
        if let Some(document) = sink.as_document() {
            values.document =
                documents::DocumentValues::gather(evaluator, document, cursor, instance);
        }
        let Some(payload) = sink.as_payload() else {
            return values;
        };
        values.custom_script = azure::CustomScript::of(evaluator, sink, cursor).map(Box::new);
        values.machine =
            machine::MachineValues::gather(evaluator, images, sink, cursor, instance, consumers);
        values.is_windows =
            payload.windows_agent == WindowsAgent::None && azure::is_windows(cursor, instance);
        values.rivals = siblings::rivals(evaluator, payload, instance);
        values.replaceable_name = siblings::replaceable_name(payload, cursor);
        if payload.appends_keys {
            let machine = harvester::HarvesterVm::without_user_data(evaluator, instance);
            values.harvester = Some(machine.into());
        }
        if let Some(image_attribute) = &payload.image_attribute {
            let uses = consumers.of(evaluator, instance);
            if !uses.is_empty() {
                let custom_image = cursor.argument(evaluator, image_attribute);
                values.launch_template = Some(Box::new(eks::LaunchTemplate {
                    custom_image,
                    uses,
                    block: instance.definition.header(),
                }));
            }
        }
        values
    }

    pub fn values_mut(&mut self) -> Vec<&mut Value> {
        let mut values: Vec<&mut Value> = self.rivals.iter_mut().collect();
        values.extend(self.machine.values_mut());
        if let Some(setting) = &mut self.setting {
            values.extend(setting.values_mut());
        }
        values.extend(self.document.values_mut());
        if let Some(extension) = &mut self.custom_script {
            values.push(&mut extension.settings);
        }
        if let Some(machine) = &mut self.harvester {
            values.extend(machine.values_mut());
        }
        if let Some(template) = &mut self.launch_template {
            values.extend(template.values_mut());
        }
        values
    }

    pub fn machine(&self) -> Machine {
        let template = self.launch_template.as_deref();
        self.machine
            .machine(template.and_then(eks::LaunchTemplate::assigned_image))
    }

    /// What the platform has against a setting with this value.
    pub fn obstacle(&self, value: &Value, platform: &str) -> Option<Obstacle> {
        self.setting
            .as_ref()?
            .obstacle(value, platform, &self.machine())
    }

    pub fn receiver(&self) -> Receiver {
        let machine = self.machine();
        let mut receiver = Receiver {
            is_windows: self.is_windows || machine.is_windows(),
            is_bottlerocket: machine.agent == Some(Agent::Bottlerocket),
            machine,
            is_displaced: self.rivals.iter().any(|set| set.as_bool() != Some(false)),
            is_replaced: self.rivals.iter().any(|set| set.as_bool() == Some(true)),
            is_service: self.is_for_service,
            crlf: self.custom_script.as_deref().map(azure::CustomScript::crlf),
            ..Receiver::default()
        };
        if let Some(template) = &self.launch_template {
            template.describe(&mut receiver);
        }
        receiver
    }

    /// The least that this release of the provider adds to a payload before its size is checked.
    pub fn appended(&self, payload: &Document, release: &Version) -> Vec<Text> {
        match &self.harvester {
            Some(machine) => machine.appended(payload, release),
            None => Vec::new(),
        }
    }
}
