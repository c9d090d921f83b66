//! What follows from the arguments of a module call, beyond the sinks that they reach.

use super::obstacle::{Obstacle, SettingValues};
use super::{PlatformValues, eks_module, metadata_keys};
use crate::catalog::{Catalog, Sink};
use crate::eval::{Callee, Evaluator, Instance};
use crate::machine::Images;
use crate::source::Span;
use crate::value::Value;
use crate::workspace::{Module, ModuleCall};

/// Only an argument with one of these in its name is looked for in the module.
const PAYLOAD_WORDS: [&str; 7] = [
    "userdata",
    "customdata",
    "cloudinit",
    "cloudconfig",
    "script",
    "ignition",
    "bootstrap",
];

/// A value that no single attribute holds.
pub struct DerivedValue<'w> {
    pub sink: &'w Sink,
    /// What messages call it.
    pub path: String,
    pub span: Span,
    pub value: Value,
    pub platform: PlatformValues,
}

#[derive(Default)]
pub struct CallValues<'w> {
    pub derived: Vec<DerivedValue<'w>>,
    /// The fingerprints of arguments that are checked as a part of a derived payload.
    pub absorbed: Vec<u64>,
    /// The module's own code is read, so its inputs are not sinks themselves.
    pub is_open: bool,
}

impl DerivedValue<'_> {
    /// The obstacle holds on the sides where `holds` is true.
    pub(super) fn of_obstacle(path: String, span: Span, holds: Value, obstacle: Obstacle) -> Self {
        Self {
            sink: Sink::of_obstacles(),
            path,
            span,
            value: holds,
            platform: PlatformValues {
                setting: Some(SettingValues::Settled(obstacle).into()),
                ..PlatformValues::default()
            },
        }
    }
}

impl<'w> CallValues<'w> {
    pub fn of(
        evaluator: &mut Evaluator<'w>,
        catalog: &'w Catalog,
        images: &Images,
        call: &Instance<'w>,
        request: &ModuleCall,
    ) -> Self {
        let mut values = Self::default();
        let mut release = request.versions.newest();
        if let Callee::Open(scope) = evaluator.enter(call) {
            values.is_open = true;
            if !request.source.is_local() {
                release = evaluator.downloaded_release(scope).or(release);
            }
            let module = evaluator.scope(scope).module;
            values.add_unread_arguments(evaluator, call, module);
        }
        if let Some(release) = release.filter(|_| !request.source.is_local()) {
            eks_module::add(
                &mut values,
                evaluator,
                catalog,
                images,
                call,
                request,
                release,
            );
        }
        values
    }

    fn add_unread_arguments(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        call: &Instance<'w>,
        module: &Module,
    ) {
        for argument in &call.definition.block.body.attributes {
            let name = &*argument.name;
            let plain = name.to_lowercase().replace(['_', '-'], "");
            let may_be_payload = PAYLOAD_WORDS.iter().any(|word| plain.contains(word));
            if !may_be_payload
                || plain.contains("description")
                || !module.may_have_variable(name)
                || module.may_read_variable(name)
            {
                continue;
            }
            let (value, _) = evaluator
                .aside(|evaluator| evaluator.argument_of(&call.definition, name, &call.env));
            let is_payload = Value::from(value)
                .map_all_sides(&mut |side| metadata_keys::evident_format(side).is_some().into());
            let obstacle = Obstacle::ignored(
                format!(
                    "never reaches a machine: the module declares var.{name}, and nothing in it reads that"
                ),
                "Pass the variable on to the machine in the module, or remove the argument",
            );
            self.derived.push(DerivedValue::of_obstacle(
                name.to_owned(),
                argument.value.span,
                is_payload,
                obstacle,
            ));
        }
    }
}
