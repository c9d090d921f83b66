//! Evaluates what else the rules need to know about a sink's block.

use super::attributes::{self, Holder};
use super::block_walker::ExistsWhen;
use super::consumers::Consumers;
use crate::catalog::{Kind, Sink};
use crate::check::RelatedValue;
use crate::eval::{Evaluator, Instance};
use crate::syntax::prescan::Section;
use crate::value::{Cause, Hole, Value};

/// Whether the block is one that the sink is about.
pub fn applies<'w>(
    evaluator: &mut Evaluator<'w>,
    sink: &Sink,
    holder: &Holder<'_, 'w>,
    instance: &Instance<'w>,
    consumers: &Consumers<'w>,
) -> bool {
    let is_selected = sink.only_if.iter().all(|(name, values)| {
        holder.argument(evaluator, name).as_str().is_some_and(|given| values.iter().any(|value| value == given))
    });
    is_selected && (!sink.needs_consumer || !consumers.of(evaluator, instance).is_empty())
}

/// `whole` is the value of the attribute that the sink is, or is in.
pub fn gather<'w>(
    evaluator: &mut Evaluator<'w>,
    sink: &Sink,
    holder: &Holder<'_, 'w>,
    whole: &Value,
    instance: &Instance<'w>,
    consumers: &Consumers<'w>,
) -> Vec<(RelatedValue, Value)> {
    let mut found = Vec::new();
    found
        .extend(sink.encoding_key.as_ref().map(|key| (RelatedValue::EncodingKey, attributes::entry(whole, &key.name))));
    if sink.kind == Kind::Total {
        let shared = sink.shares_limit_with.iter().map(|name| or_unknown(holder.argument(evaluator, name)));
        found.push((RelatedValue::Shared, Value::tuple(shared.collect())));
    }
    if let Some(image) = &sink.image_attribute {
        let users = consumers.of(evaluator, instance);
        found.extend((!users.is_empty()).then(|| (RelatedValue::CustomImage, holder.argument(evaluator, image))));
        found.extend(users);
    }
    if sink.appends_keys || sink.kind == Kind::HarvesterKeys {
        let machine = Holder::new(&instance.definition, &instance.env, &ExistsWhen::default(), &[]);
        found.push((RelatedValue::MachineKeys, machine_keys(evaluator, &machine)));
        found.push((RelatedValue::MachineUser, attributes::entry(&machine.argument(evaluator, "tags"), "ssh-user")));
        found.extend((sink.kind == Kind::HarvesterKeys).then(|| machine_user_data(evaluator, &machine)).flatten());
    }
    found.into_iter().map(|(role, value)| (role, or_unknown(value))).collect()
}

fn unknown() -> Value {
    Hole::new((), "another argument", Cause::Computed).not_null().into()
}

/// A companion's failure is not the sink's.
fn or_unknown(value: Value) -> Value {
    value.map_all_sides(&mut |side| if side.summary().may_fail { unknown() } else { side.clone() })
}

/// The keys that have been seen in one list, each with whose it is.
#[derive(Default)]
pub struct EarlierKeys(Vec<(u64, Value)>);

impl EarlierKeys {
    /// Comparing each key with all before it is quadratic, and no real list is longer.
    const MOST: usize = 100;

    pub fn before<'w>(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        sink: &Sink,
        holder: &Holder<'_, 'w>,
        key: &Value,
    ) -> Option<(RelatedValue, Value)> {
        // Blocks on different sides of a condition are never in one list.
        if sink.kind != Kind::SshKey
            || key.summary().choices > 0
            || key.summary().may_fail
            || !holder.place.conditions().is_empty()
        {
            return None;
        }
        let user = sink.user_attribute.as_ref().map_or(0, |name| holder.argument(evaluator, name).fingerprint());
        let earlier = self
            .0
            .iter()
            .rev()
            .take(Self::MOST)
            .filter(|(owner, _)| *owner == user)
            .map(|(_, key)| key.clone())
            .collect();
        self.0.push((user, key.clone()));
        Some((RelatedValue::EarlierKeys, Value::tuple(earlier)))
    }
}

/// The resource of a type that a value names: by an attribute such as its `id`, or by `name` or `namespace/name`.
fn named_resource<'w>(
    evaluator: &mut Evaluator<'w>,
    machine: &Holder<'_, 'w>,
    kind: &str,
    reference: &Value,
) -> Option<Instance<'w>> {
    let Some(name) = reference.as_str() else {
        return evaluator.owner_of(reference).filter(|owner| owner.definition.block.label(0) == kind);
    };
    let scope = machine.env.scope;
    let (blocks, _) =
        evaluator.scope(scope).module.select(&evaluator.workspace.sources, Section::Resource, &|label| label == kind);
    let instances: Vec<_> =
        blocks.iter().flat_map(|block| evaluator.instances(Section::Resource, block, scope)).collect();
    let mut matching = instances.into_iter().map(|(_, instance)| instance).filter(|instance| {
        evaluator
            .argument_of(&instance.definition, "name", &instance.env)
            .is_ok_and(|own| own.as_str() == name.rsplit('/').next())
    });
    matching.next().filter(|_| matching.next().is_none())
}

/// The public key of each key pair in `ssh_keys`, located at its expression.
fn machine_keys<'w>(evaluator: &mut Evaluator<'w>, machine: &Holder<'_, 'w>) -> Value {
    machine.argument(evaluator, "ssh_keys").map_sides(&mut |names| {
        let public_key = |name: &Value| {
            let pair = named_resource(evaluator, machine, "harvester_ssh_key", name)?;
            let mut key = evaluator.argument_of(&pair.definition, "public_key", &pair.env).ok()?;
            key.origin.span = Some(pair.definition.expr("public_key")?.span);
            Some(key)
        };
        Value::tuple(
            attributes::elements(names).iter().map(public_key).map(|key| key.unwrap_or_else(unknown)).collect(),
        )
    })
}

fn machine_user_data<'w>(evaluator: &mut Evaluator<'w>, machine: &Holder<'_, 'w>) -> Option<(RelatedValue, Value)> {
    let blocks = evaluator.nested_blocks(&machine.block, "cloudinit", &machine.env);
    let (mut block, mut env) = match blocks.as_slice() {
        [] if machine.block.expr("cloudinit").is_none() => return None,
        [only] if only.repeats.is_none() && only.assumptions.is_empty() => (only.definition.clone(), only.env.clone()),
        _ => return Some((RelatedValue::OtherUserData, unknown())),
    };
    let is_set = |value: &Value| !value.is_null() && value.as_str() != Some("");
    let secret = Value::from(evaluator.argument_of(&block, "user_data_secret_name", &env));
    if is_set(&secret) {
        let Some(secret) = named_resource(evaluator, machine, "harvester_cloudinit_secret", &secret) else {
            return Some((RelatedValue::OtherUserData, unknown()));
        };
        (block, env) = (secret.definition, secret.env);
    }
    for (name, is_inline) in [("user_data_base64", false), ("user_data", !is_set(&secret))] {
        let mut value = Value::from(evaluator.argument_of(&block, name, &env));
        if is_set(&value) {
            value.origin.span = block.expr(name).map(|expr| expr.span);
            return Some((if is_inline { RelatedValue::InlineUserData } else { RelatedValue::OtherUserData }, value));
        }
    }
    Some((if is_set(&secret) { RelatedValue::OtherUserData } else { RelatedValue::InlineUserData }, "".into()))
}
