//! Harvester's virtual machines, whose provider adds SSH keys to the user data and then looks for
//! them there.
//!
//! From terraform-provider-harvester: `resource_virtualmachine_constructor.go` and
//! `..._validator.go`, at each tag.

mod key_search;

pub use key_search::{KeyMismatch, TRIMS_FROM};

use semver::Version;

use crate::document::{Document, is_hole};
use crate::eval::{Env, Evaluator, Instance};
use crate::sinks::{members, unknown_argument};
use crate::syntax::prescan::Section;
use crate::value::{Origin, Text, Value};
use crate::workspace::Definition;

const APPENDS_FROM: Version = Version::new(1, 6, 0);
const KEYS_LINE: &str = "ssh_authorized_keys:";

#[derive(Clone)]
pub struct HarvesterVm {
    /// A tuple of the public keys of the key pairs in `ssh_keys`, each located at its expression.
    keys: Value,
    /// The user that the provider adds, or null.
    user: Value,
    user_data: UserData,
}

#[derive(Clone)]
enum UserData {
    NoCloudInitBlock,
    /// The provider may append to this.
    Inline(Value),
    /// In base64, or in a Secret.
    Other(Value),
}

impl HarvesterVm {
    /// The keys and the user alone, which is what the user data itself needs.
    pub(super) fn without_user_data<'w>(
        evaluator: &mut Evaluator<'w>,
        machine: &Instance<'w>,
    ) -> Self {
        let tags = Value::from(evaluator.argument_of(&machine.definition, "tags", &machine.env));
        Self {
            keys: public_keys(evaluator, machine),
            user: members::entry(&tags, "ssh-user"),
            user_data: UserData::NoCloudInitBlock,
        }
    }

    pub(super) fn with_user_data<'w>(
        evaluator: &mut Evaluator<'w>,
        machine: &Instance<'w>,
    ) -> Self {
        Self {
            user_data: user_data(evaluator, machine),
            ..Self::without_user_data(evaluator, machine)
        }
    }

    pub(super) fn values_mut(&mut self) -> Vec<&mut Value> {
        let mut values = vec![&mut self.keys, &mut self.user];
        if let UserData::Inline(value) | UserData::Other(value) = &mut self.user_data {
            values.push(value);
        }
        values
    }

    pub fn keys(&self) -> &[Value] {
        self.keys.as_items().unwrap_or_default()
    }

    /// The least that this release adds to inline user data before its size is checked.
    pub(super) fn appended(&self, user_data: &Document, release: &Version) -> Vec<Text> {
        let hole_may_hold_keys = user_data.text.lines().any(|line| line.starts_with(is_hole));
        if *release < APPENDS_FROM || hole_may_hold_keys {
            return Vec::new();
        }
        let written = |text| Text::computed(text, Origin::default());
        let mut added = Vec::new();
        if let Some(user) = self.user.as_text()
            && !has_line(user_data, "user: ")
        {
            added.extend([written("\nuser: "), user.clone()]);
        }
        if !self.keys().is_empty() && !has_line(user_data, KEYS_LINE) {
            added.extend([written("\n"), written(KEYS_LINE)]);
            for key in self.keys().iter().filter_map(Value::as_text) {
                added.extend([written("\n  - "), key.clone()]);
            }
        }
        added
    }
}

fn has_line(document: &Document, start: &str) -> bool {
    document.text.lines().any(|line| line.starts_with(start))
}

fn public_keys<'w>(evaluator: &mut Evaluator<'w>, machine: &Instance<'w>) -> Value {
    let names = Value::from(evaluator.argument_of(&machine.definition, "ssh_keys", &machine.env));
    names.map_sides(&mut |names| {
        let mut keys = Vec::new();
        for name in members::elements(names) {
            let pair = named_resource(evaluator, machine, "harvester_ssh_key", &name);
            keys.push(match pair {
                Some(pair) if pair.definition.expr("public_key").is_some() => {
                    located_argument(evaluator, &pair.definition, "public_key", &pair.env)
                }
                _ => unknown_argument(),
            });
        }
        Value::tuple(keys)
    })
}

fn user_data<'w>(evaluator: &mut Evaluator<'w>, machine: &Instance<'w>) -> UserData {
    let blocks = evaluator.nested_blocks(&machine.definition, "cloudinit", &machine.env);
    let block = match blocks.as_slice() {
        [] if machine.definition.expr("cloudinit").is_none() => return UserData::NoCloudInitBlock,
        [only] if only.repeats.is_none() && only.assumptions.is_empty() => only,
        _ => return UserData::Other(unknown_argument()),
    };
    let secret_name = located_argument(
        evaluator,
        &block.definition,
        "user_data_secret_name",
        &block.env,
    );
    if !is_set(&secret_name) {
        return user_data_of(evaluator, &block.definition, &block.env);
    }
    let Some(secret) = named_resource(
        evaluator,
        machine,
        "harvester_cloudinit_secret",
        &secret_name,
    ) else {
        return UserData::Other(unknown_argument());
    };
    match user_data_of(evaluator, &secret.definition, &secret.env) {
        UserData::Inline(value) => UserData::Other(value),
        other => other,
    }
}

/// The base64 attribute wins over the plain one.
fn user_data_of(evaluator: &mut Evaluator, block: &Definition, env: &Env) -> UserData {
    let encoded = located_argument(evaluator, block, "user_data_base64", env);
    if is_set(&encoded) {
        return UserData::Other(encoded);
    }
    let plain = located_argument(evaluator, block, "user_data", env);
    UserData::Inline(if is_set(&plain) { plain } else { "".into() })
}

fn is_set(value: &Value) -> bool {
    !value.is_null() && value.as_str() != Some("")
}

/// An argument, located at its own expression instead of where its text was written.
fn located_argument(evaluator: &mut Evaluator, block: &Definition, name: &str, env: &Env) -> Value {
    let mut value = evaluator
        .argument_of(block, name, env)
        .unwrap_or_else(|_| unknown_argument());
    value.origin.span = block.expr(name).map(|expr| expr.span);
    value
}

/// The resource of a type that a value names: by an attribute such as its `id`, or by `name` or
/// `namespace/name`.
fn named_resource<'w>(
    evaluator: &mut Evaluator<'w>,
    machine: &Instance<'w>,
    kind: &str,
    reference: &Value,
) -> Option<Instance<'w>> {
    let Some(qualified_name) = reference.as_str() else {
        return evaluator
            .owner_of(reference)
            .filter(|owner| owner.definition.block.label(0) == kind);
    };
    let name = qualified_name.rsplit('/').next();
    let scope = machine.env.scope;
    let module = evaluator.scope(scope).module;
    let (blocks, _) = module.select(&evaluator.workspace.sources, Section::Resource, &|label| {
        label == kind
    });
    let mut matching = Vec::new();
    for block in &blocks {
        for (_, instance) in evaluator.instances(Section::Resource, block, scope) {
            let own_name = evaluator.argument_of(&instance.definition, "name", &instance.env);
            if own_name.is_ok_and(|own| own.as_str() == name) {
                matching.push(instance);
            }
        }
    }
    if matching.len() == 1 {
        matching.pop()
    } else {
        None
    }
}
