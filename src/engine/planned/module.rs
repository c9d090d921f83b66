//! Writes the resources of a plan as a module, so that their sinks are found as any others are.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldhash::HashSet;
use serde_json::{Map, Value as Json, json};

use crate::eval::SuppliedValues;
use crate::limits::{self, Limit};
use crate::plan::{Plan, PlannedResource, PlannedValue, WrittenArguments, address, is_digest};
use crate::source::{Problem, ProblemKind};
use crate::value::{Cause, Hole, Secrecy, Value};

/// The text gives only the blocks and their arguments' names. Each argument refers to a variable,
/// so that no planned text is ever parsed as code.
pub struct PlannedModule<'p> {
    /// In Terraform's JSON syntax.
    pub text: String,
    pub variables: SuppliedValues,
    /// By the addresses that they have in the module.
    pub resources: HashMap<String, &'p PlannedResource>,
    /// The limits that kept resources out of it.
    pub problems: Vec<Problem>,
}

impl<'p> PlannedModule<'p> {
    /// Only resources of these types are written.
    pub fn of(plan: &'p Plan, types: &HashSet<String>) -> Self {
        let mut module = json!({ "resource": {}, "variable": {} });
        let mut variables = SuppliedValues::default();
        let mut resources = HashMap::new();
        let secrets = secret_texts(plan);
        let mut problems = Vec::new();
        let mut written_by_block = HashMap::new();
        for (position, resource) in resources_to_check(plan, types, &mut problems) {
            let name = format!("planned_{position}");
            let mut writer = BlockWriter {
                variable: &name,
                secrets: &secrets,
                values: Vec::new(),
            };
            let written = written_by_block
                .entry(address::without_keys(&resource.address))
                .or_insert_with(|| plan.written_arguments(resource));
            let body = writer.body(
                resource.parse().whole(),
                &resource.address,
                written.as_ref(),
            );
            let value = Value::tuple(writer.values);
            module["resource"][&resource.kind][&name] = body;
            module["variable"][&name] = json!({});
            resources.insert(format!("{}.{name}", resource.kind), resource);
            variables.insert(name, value);
        }
        Self {
            text: module.to_string(),
            variables,
            resources,
            problems,
        }
    }
}

/// The resources of these types that are within the limits, with their positions in the plan.
fn resources_to_check<'p>(
    plan: &'p Plan,
    types: &HashSet<String>,
    problems: &mut Vec<Problem>,
) -> Vec<(usize, &'p PlannedResource)> {
    let mut report = |message: String| {
        problems.push(Problem {
            kind: ProblemKind::LimitReached,
            ..Problem::new(message)
        });
    };
    let mut found = Vec::new();
    let mut members = 0;
    for (position, resource) in plan.resources.iter().enumerate() {
        if resource.is_data || !types.contains(&resource.kind) {
            continue;
        }
        let extent = resource.extent();
        if let Some(limit) = extent.limit_passed() {
            let address = crate::wording::excerpt(&resource.address);
            report(format!(
                "{address} in the plan is not checked: it reaches {limit}"
            ));
            continue;
        }
        members += extent.members;
        found.push((position, resource));
    }
    let limit = if found.len() > limits::PLAN_RESOURCES {
        Limit::PlanResources
    } else if members > limits::PLAN_MEMBERS {
        Limit::PlanMembers
    } else {
        return found;
    };
    report(format!(
        "the planned payloads are not checked: they reach {limit}. Plan fewer resources at a time, with -target"
    ));
    Vec::new()
}

struct BlockWriter<'a> {
    /// The name of the variable that lists `values`.
    variable: &'a str,
    secrets: &'a HashSet<String>,
    values: Vec<Value>,
}

impl BlockWriter<'_> {
    /// Arguments that `written` lacks are left out, since the provider filled them in. It says
    /// nothing of dynamic blocks.
    fn body(
        &mut self,
        block: PlannedValue,
        address: &str,
        written: Option<&WrittenArguments>,
    ) -> Json {
        let mut body = Map::new();
        for name in block
            .keys()
            .into_iter()
            .filter(|name| is_argument_name(name))
        {
            let mut planned = block.member(name);
            let label = format!("{address}.{name}");
            if let Some(count) = block_count(planned) {
                let nested = |index| self.body(planned.member(index), &label, None);
                body.insert(name.to_owned(), (0..count).map(nested).collect());
                continue;
            }
            if is_unset(planned) || written.is_some_and(|it| !it.has(name)) {
                continue;
            }
            if holds_digest(planned)
                && let Some(constant) = written.and_then(|it| it.constant(name))
            {
                planned.json = constant;
            }
            let reference = format!("${{var.{}[{}]}}", self.variable, self.values.len());
            body.insert(name.to_owned(), reference.into());
            let mut value = value_of(planned, &label);
            if !self.secrets.is_empty() {
                value = self.with_secrets_marked(&value);
            }
            self.values.push(value);
        }
        body.into()
    }

    fn with_secrets_marked(&self, value: &Value) -> Value {
        match value.as_str() {
            Some(text) if self.secrets.contains(text) => {
                value.clone().with_secrecy(Secrecy::SENSITIVE)
            }
            _ => value.map_members(|member| self.with_secrets_marked(member)),
        }
    }
}

/// What data sources have rendered from sensitive values, as it is and in base64.
fn secret_texts(plan: &Plan) -> HashSet<String> {
    let mut texts = HashSet::default();
    let data_sources = plan.resources.iter().filter(|resource| resource.is_data);
    for text in data_sources.filter_map(PlannedResource::secret_rendering) {
        texts.insert(BASE64_STANDARD.encode(&text));
        texts.insert(text);
    }
    texts
}

fn value_of(planned: PlannedValue, label: &str) -> Value {
    if holds_digest(planned) {
        let cause = Cause::File("is only a digest in the plan".into());
        return Hole::new((), label, cause).constrained().into();
    }
    planned.to_value(label)
}

fn holds_digest(planned: PlannedValue) -> bool {
    planned.json.as_str().is_some_and(is_digest)
}

/// Whether a provider's schema could have this name, and it means nothing more to Terraform.
fn is_argument_name(name: &str) -> bool {
    const RESERVED: [&str; 7] = [
        "connection",
        "count",
        "dynamic",
        "for_each",
        "lifecycle",
        "provider",
        "provisioner",
    ];
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    name.chars().all(is_allowed) && !RESERVED.contains(&name)
}

/// A plan does not tell nested blocks from a list of objects.
fn block_count(planned: PlannedValue) -> Option<usize> {
    let items = planned.json.as_array()?;
    let is_block = |item: &Json| {
        item.as_object()
            .is_some_and(|it| it.keys().all(|key| is_argument_name(key)))
    };
    (!items.is_empty() && items.iter().all(is_block)).then_some(items.len())
}

/// Many providers keep an empty value in the state for an argument that is null.
fn is_unset(planned: PlannedValue) -> bool {
    match planned.json {
        _ if planned.is_unknown() => false,
        Json::Null => true,
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(_) => planned.keys().is_empty(),
        Json::Bool(_) | Json::Number(_) => false,
    }
}
