//! The attributes of resources and data sources: their arguments, and what some providers compute
//! from them.

mod aws_names;
mod cloudinit;
mod ignition;
mod keys;
mod ordered_json;
mod policy_document;
mod random;
mod schemas;
mod string_map;
mod text_sources;

pub use string_map::string_map_as_json;

use super::instances::Instance;
use super::{Evaluated, Evaluator};
use crate::syntax::Block;
use crate::syntax::prescan::Section;
use crate::value::{Cause, EntryMap, Hole, Origin, Shape, Text, Value};

impl<'w> Evaluator<'w> {
    pub(super) fn resource_attribute(&mut self, instance: &Instance<'w>, name: &str) -> Evaluated {
        let kind = instance.definition.block.label(0);
        let label = format!("{}{}.{name}", instance.name, instance.key_suffix());
        let computed = Hole {
            material: aws_names::material(instance, name),
            ..Hole::new(instance.handle, label, Cause::Computed)
        };
        self.owners.insert(computed.id, instance.handle);
        let is_data = instance.section == Section::Data;
        match (kind, name) {
            ("cloudinit_config" | "template_cloudinit_config", "rendered") => {
                self.cloudinit_config(instance)
            }
            ("aws_iam_policy_document", "json" | "minified_json") => {
                self.policy_document(instance, name)
            }
            ("template_file", "rendered") => self.template_file(instance),
            ("ct_config", "rendered") => self.ct_config(instance, computed),
            ("ignition_config", "rendered") => self.ignition_config(instance, computed),
            ("ignition_file" | "ignition_systemd_unit", "rendered") => {
                self.ignition_entry(instance, computed)
            }
            ("local_file" | "local_sensitive_file", "content" | "content_base64") if is_data => {
                self.local_file(instance, name, computed)
            }
            ("random_password" | "random_string", "result") => {
                self.random_result(instance, computed)
            }
            // The image's name decides these, so no finding may rest on one of their values.
            ("aws_ami", "platform" | "platform_details") => Ok(computed.constrained().into()),
            ("terraform_data", "output") => {
                self.argument_of(&instance.definition, "input", &instance.env)
            }
            _ => match self.key_material(instance, name, &computed)? {
                Some(material) => Ok(material),
                None => self.configured(instance, name, computed),
            },
        }
    }

    /// An argument's value, marked if the provider is likely to take it for sensitive.
    pub fn as_provider_marks(&mut self, instance: &Instance, name: &str, value: Value) -> Value {
        if schemas::is_secret_argument(instance.definition.block.label(0), name) {
            return self.mark_sensitive(value);
        }
        value
    }

    /// An argument as it is written. Where it is left out or null, the provider may fill it in.
    fn configured(&mut self, instance: &Instance<'w>, name: &str, computed: Hole) -> Evaluated {
        let definition = &instance.definition;
        if name == schemas::KUBERNETES_METADATA
            && definition.expr(name).is_none()
            && let [block] = definition.blocks(name).as_slice()
            && !block.is_dynamic()
        {
            return self.kubernetes_metadata(instance, block, &computed);
        }
        let value = self.argument_of(definition, name, &instance.env)?;
        let value = value.map_sides(&mut |side| {
            if side.is_null() {
                computed.clone().into()
            } else {
                side.clone()
            }
        });
        Ok(self.as_provider_marks(instance, name, value))
    }

    /// A list of one object, of which only the name and the namespace are known.
    fn kubernetes_metadata(
        &mut self,
        instance: &Instance<'w>,
        block: &Block,
        computed: &Hole,
    ) -> Evaluated {
        let mut entries = EntryMap::new();
        for attribute in &block.body.attributes {
            if schemas::KUBERNETES_IDENTITY.contains(&&*attribute.name) {
                let value = self.eval(&attribute.value, &instance.env)?;
                entries.insert(attribute.name.clone(), value);
            }
        }
        let metadata = computed
            .member("[0]")
            .with_shape(Shape::object(entries.into()));
        Ok(Value::tuple(vec![metadata.into()]))
    }
}

/// Text that a provider writes, around a hole.
fn framed(before: &str, hole: Hole, after: &str, origin: &Origin) -> Text {
    let known = |text| Text::computed(text, origin.clone());
    Text::concat([
        &known(before),
        &Text::hole(hole, origin.clone()),
        &known(after),
    ])
}
