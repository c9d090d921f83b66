//! The attributes of resources and data sources: their arguments, and what some providers compute from them.

mod cloudinit;
mod keys;
mod text_sources;

use super::instances::Instance;
use super::{Evaluated, Evaluator};
use crate::syntax::prescan::Section;
use crate::value::{Cause, Entries, Hole, Kind, Origin, Shape, Text, Value};

/// Providers mark such arguments sensitive in their schemas, which are not at hand.
const SECRET_ARGUMENTS: [&str; 5] = ["password", "secret", "token", "private_key", "sensitive"];

impl<'w> Evaluator<'w> {
    pub(super) fn resource_attribute(&mut self, instance: &Instance<'w>, name: &str) -> Evaluated {
        let kind = instance.definition.block.label(0);
        let computed =
            Hole::new(instance.handle, format!("{}{}.{name}", instance.name, instance.key_suffix()), Cause::Computed);
        self.owners.insert(computed.id, instance.handle);
        let is_data = instance.section == Section::Data;
        match (kind, name) {
            ("cloudinit_config" | "template_cloudinit_config", "rendered") => self.cloudinit_config(instance),
            ("template_file", "rendered") => self.template_file(instance),
            ("ct_config", "rendered") => self.ct_config(instance, computed),
            ("local_file" | "local_sensitive_file", "content" | "content_base64") if is_data => {
                self.local_file(instance, name, computed)
            }
            ("terraform_data", "output") => self.argument_of(&instance.definition, "input", &instance.env),
            _ => match self.key_material(instance, name, &computed)? {
                Some(material) => Ok(material),
                None => self.configured(instance, name, computed),
            },
        }
    }

    /// An argument as it is written. Where it is left out or null, the provider may fill it in.
    fn configured(&mut self, instance: &Instance<'w>, name: &str, computed: Hole) -> Evaluated {
        let definition = &instance.definition;
        if let (None, [block]) = (definition.expr(name), definition.blocks(name).as_slice())
            && !block.is_dynamic()
            && name == "metadata"
        {
            // Kubernetes objects are referred to as `x.metadata[0].name`.
            let names =
                block.body.attributes.iter().filter(|attribute| matches!(&*attribute.name, "name" | "namespace"));
            let entries =
                names.map(|attribute| Ok((attribute.name.clone(), self.eval(&attribute.value, &instance.env)?)));
            let shape = Shape::object(entries.collect::<Result<Entries, _>>()?);
            return Ok(Value::tuple(vec![computed.member("[0]").with_shape(shape).into()]));
        }
        let value = self.argument_of(definition, name, &instance.env)?;
        let value = value
            .map_sides(&mut |side| if let Kind::Null(_) = side.kind { computed.clone().into() } else { side.clone() });
        let kind = definition.block.label(0);
        let is_secret = SECRET_ARGUMENTS.iter().any(|word| {
            let names_a_secret = name.ends_with("name") || name.ends_with("id") || name.ends_with("arn");
            name.contains(word) && !names_a_secret
                || kind.contains(word) && matches!(name, "value" | "data" | "content")
        });
        Ok(if is_secret || (kind, name) == ("aws_ssm_parameter", "value") { self.mark_sensitive(value) } else { value })
    }
}

/// Text that a provider writes, around a hole.
fn framed(before: &str, hole: Hole, after: &str, origin: &Origin) -> Text {
    let known = |text| Text::computed(text, origin.clone());
    Text::concat([&known(before), &Text::hole(hole, origin.clone()), &known(after)])
}
