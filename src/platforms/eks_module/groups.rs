//! The node groups of a call, each with the inputs that decide its user data.

use std::collections::BTreeMap;

use super::recipe::{ModuleRelease, Recipe};
use crate::eval::{Evaluator, Instance};
use crate::limits;
use crate::sinks::{members, unknown_argument};
use crate::source::Span;
use crate::value::{Assumptions, Value};

/// An input whose text becomes part of the user data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hook {
    PreBootstrap,
    ExtraArguments,
    PostBootstrap,
    PreNodeadm,
    PostNodeadm,
}

impl Hook {
    pub const ALL: [Self; 5] = [
        Self::PreBootstrap,
        Self::ExtraArguments,
        Self::PostBootstrap,
        Self::PreNodeadm,
        Self::PostNodeadm,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::PreBootstrap => "pre_bootstrap_user_data",
            Self::ExtraArguments => "bootstrap_extra_args",
            Self::PostBootstrap => "post_bootstrap_user_data",
            Self::PreNodeadm => "cloudinit_pre_nodeadm",
            Self::PostNodeadm => "cloudinit_post_nodeadm",
        }
    }

    pub fn is_for_nodeadm(self) -> bool {
        matches!(self, Self::PreNodeadm | Self::PostNodeadm)
    }
}

/// The inputs that decide how the hooks are used, in the order in which `Recipe` takes them.
pub const SWITCHES: [&str; 8] = [
    "create",
    "ami_id",
    "ami_type",
    "platform",
    "enable_bootstrap_user_data",
    "user_data_template_path",
    "create_launch_template",
    "use_custom_launch_template",
];

#[derive(Clone)]
pub struct GroupInput {
    /// The way to it from the call.
    pub path: String,
    pub span: Span,
    /// Null if it is not set.
    pub value: Value,
    /// It comes from the defaults of all groups.
    pub is_inherited: bool,
}

impl GroupInput {
    /// The text itself, or the content of each part.
    pub fn texts(&self) -> Vec<Value> {
        let parts = members::elements(&self.value);
        if parts.is_empty() {
            return vec![self.value.clone()];
        }
        parts
            .iter()
            .map(|part| members::entry(part, "content"))
            .collect()
    }
}

pub struct NodeGroup {
    /// Empty if the call is of the group's own submodule.
    path: String,
    pub span: Span,
    pub is_managed: bool,
    pub exists: Assumptions,
    pub inputs: BTreeMap<Hook, GroupInput>,
    pub switches: [GroupInput; SWITCHES.len()],
    pub metadata_options: Value,
}

impl NodeGroup {
    fn new(
        path: String,
        span: Span,
        is_managed: bool,
        exists: Assumptions,
        mut input: impl FnMut(&str) -> GroupInput,
    ) -> Self {
        Self {
            path,
            span,
            is_managed,
            exists,
            inputs: Hook::ALL
                .into_iter()
                .map(|hook| (hook, input(hook.name())))
                .collect(),
            switches: SWITCHES.map(&mut input),
            metadata_options: input("metadata_options").value,
        }
    }

    pub fn hook(&self, hook: Hook) -> &Value {
        &self.inputs[&hook].value
    }

    /// The launch template's attribute, as if it were the group's own.
    pub fn payload_name(&self) -> String {
        if self.path.is_empty() {
            "user_data".to_owned()
        } else {
            format!("{}.user_data", self.path)
        }
    }

    /// The input that chooses the image.
    pub fn image_input(&self, recipe: &Recipe) -> GroupInput {
        let [_, ami_id, ami_type, ..] = &self.switches;
        if recipe.has_custom_image {
            ami_id
        } else {
            ami_type
        }
        .clone()
    }
}

#[derive(Default)]
pub struct CallGroups {
    pub known: Vec<NodeGroup>,
    pub may_be_more: bool,
    /// The maps of groups that Terraform cannot compute, on some side.
    pub failed: Vec<GroupInput>,
}

pub fn of_call<'w>(
    evaluator: &mut Evaluator<'w>,
    call: &Instance<'w>,
    address: &str,
    release: &ModuleRelease,
) -> CallGroups {
    let mut groups = CallGroups::default();
    let mut argument = |name: &str| GroupInput {
        path: name.to_owned(),
        span: call
            .definition
            .expr(name)
            .map_or(call.definition.header(), |expr| expr.span),
        value: evaluator
            .argument_of(&call.definition, name, &call.env)
            .into(),
        is_inherited: false,
    };
    if !release.is_root {
        let is_managed = address.ends_with("eks-managed-node-group");
        let group = NodeGroup::new(
            String::new(),
            call.definition.header(),
            is_managed,
            Assumptions::default(),
            argument,
        );
        groups.known.push(group);
        return groups;
    }
    if argument("create").value.as_bool() == Some(false) {
        return groups;
    }
    for (kind, is_managed) in [("eks_managed", true), ("self_managed", false)] {
        let map = argument(&format!("{kind}_node_groups"));
        let defaults = argument(&format!("{kind}_node_group_defaults"));
        groups.may_be_more |= add_entries(&mut groups.known, &map, &defaults, is_managed);
        let value = map.value.map_sides(&mut |_| Value::null());
        if !value.is_null() {
            groups.failed.push(GroupInput { value, ..map });
        }
    }
    groups
}

/// Says whether the map may have groups that were not added.
fn add_entries(
    groups: &mut Vec<NodeGroup>,
    map: &GroupInput,
    defaults: &GroupInput,
    is_managed: bool,
) -> bool {
    let mut may_be_more = false;
    for (exists, side) in map.value.sides() {
        may_be_more |= !side.is_null() && side.as_entries().is_none();
        for (key, group) in side.known_entries().into_iter().flatten() {
            if groups.len() >= limits::INSTANCES {
                return true;
            }
            let path = members::path_of_entry(&map.path, &side, key);
            let span = group.key_span(key).unwrap_or(map.span);
            let input = |name: &str| entry_or_default(group, &path, span, defaults, name);
            groups.push(NodeGroup::new(
                path.clone(),
                span,
                is_managed,
                exists.clone(),
                input,
            ));
        }
    }
    may_be_more
}

/// A group's own entry wins over the default, even if it is null.
fn entry_or_default(
    group: &Value,
    path: &str,
    span: Span,
    defaults: &GroupInput,
    name: &str,
) -> GroupInput {
    let default = members::entry(&defaults.value, name);
    let mut is_inherited = !default.is_null();
    let value = group.map_all_sides(&mut |side| {
        if let Some(own) = side.known_entries().and_then(|entries| entries.get(name)) {
            is_inherited = false;
            own.clone()
        } else if side.as_entries().is_some() {
            default.clone()
        } else {
            unknown_argument()
        }
    });
    let (path, span) = if is_inherited {
        (defaults.path.as_str(), defaults.span)
    } else {
        (path, span)
    };
    GroupInput {
        path: format!("{path}.{name}"),
        span: value.key_span(name).unwrap_or(span),
        value,
        is_inherited,
    }
}
