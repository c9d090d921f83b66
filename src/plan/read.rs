//! Reads a plan's file, and says what else a file is if it is none.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use super::{JsonExtent, Plan, PlannedCode, PlannedResource};
use crate::limits::{self, Limit};
use crate::source::{Problem, disk};

const HOW_TO_WRITE: &str =
    "Write one with `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json`";

#[derive(Deserialize)]
struct PlanFile {
    format_version: Option<String>,
    planned_values: Option<IgnoredAny>,
    resource_changes: Option<Vec<ResourceChange>>,
    prior_state: Option<State>,
    variables: Option<Box<RawValue>>,
    configuration: Option<PlannedCode>,
    errored: Option<bool>,
    complete: Option<bool>,
    /// Only a state has these.
    values: Option<IgnoredAny>,
    lineage: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct ResourceChange {
    address: String,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    change: PlannedChange,
}

#[derive(Deserialize)]
struct PlannedChange {
    /// Null if the resource is deleted.
    after: Option<Box<RawValue>>,
    after_unknown: Option<Box<RawValue>>,
    after_sensitive: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct State {
    values: Option<StateValues>,
}

#[derive(Deserialize)]
struct StateValues {
    root_module: StateModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StateModule {
    resources: Vec<StateResource>,
    child_modules: Vec<StateModule>,
}

#[derive(Deserialize)]
struct StateResource {
    address: String,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    values: Option<Box<RawValue>>,
    sensitive_values: Option<Box<RawValue>>,
}

impl Plan {
    /// `name` is the path as the user gave it. `-` stands for standard input.
    pub fn read(name: &Path, working_directory: &Path) -> Result<Self, Problem> {
        let refuse = |why: String| Problem::new(format!("--plan: {} {why}", name.display()));
        let (path, bytes) = if name == Path::new("-") {
            let bytes = disk::read_at_most(std::io::stdin(), limits::PLAN_BYTES);
            (working_directory.join("<stdin>"), bytes)
        } else {
            let path = working_directory.join(name);
            let bytes = disk::read_file_at_most(&path, limits::PLAN_BYTES);
            (path, bytes)
        };
        match bytes {
            Ok(Some(bytes)) => Self::parse(&bytes, disk::real_path(&path)).map_err(refuse),
            Ok(None) => Err(refuse(format!(
                "passes the plan size limit of {} MiB. Plan fewer resources at a time, with -target",
                limits::PLAN_BYTES >> 20
            ))),
            Err(error) => Err(refuse(format!("cannot be read: {error}"))),
        }
    }

    /// An error is a clause about the file, and quotes nothing from it.
    pub fn parse(bytes: &[u8], path: PathBuf) -> Result<Self, String> {
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(not_a_plan("it is a plan in Terraform's own format"));
        }
        // Windows PowerShell's `>` writes UTF-16, and its `-Encoding utf8` a byte order mark.
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let file = parse_file(&text)?;
        if is_malformed {
            let name = encoding.name();
            return Err(format!("is not {name} throughout. Save it as UTF-8"));
        }
        let Some(version) = &file.format_version else {
            let is_state = file.lineage.is_some();
            return Err(not_a_plan(if is_state {
                "it is a state"
            } else {
                "it has no format_version"
            }));
        };
        if file.planned_values.is_none() && file.resource_changes.is_none() {
            return Err(not_a_plan(if file.values.is_some() {
                "it is a state, which `terraform show -json` prints when it is given no plan"
            } else {
                "it has no planned values"
            }));
        }
        if !version.starts_with("0.") && !version.starts_with("1.") {
            return Err("has a format_version after 1, which this release cannot read".to_owned());
        }
        let variables = match &file.variables {
            Some(text) => parse_variables(text)?,
            None => Map::new(),
        };
        Ok(file.into_plan(path, variables))
    }
}

fn not_a_plan(why: &str) -> String {
    format!("is not a plan in JSON: {why}. {HOW_TO_WRITE}")
}

fn parse_variables(text: &RawValue) -> Result<Map<String, Json>, String> {
    let extent = JsonExtent::of(text);
    if extent.is_too_deep() {
        return Err(format!("has variables that pass {}", Limit::PlanDepth));
    }
    if extent.members > limits::PLAN_MEMBERS {
        return Err(format!("has variables that pass {}", Limit::PlanMembers));
    }
    serde_json::from_str(text.get())
        .map_err(|_| not_a_plan("its variables are not what a plan has there"))
}

fn parse_file(text: &str) -> Result<PlanFile, String> {
    let start = text.trim_start();
    if start.is_empty() {
        return Err(not_a_plan("it is empty"));
    }
    if start.starts_with("{\"@level\"") {
        return Err(not_a_plan(
            "it is the log that `terraform plan -json` prints",
        ));
    }
    if !start.starts_with('{') {
        return Err(not_a_plan("it does not start with `{`"));
    }
    serde_json::from_str(text).map_err(|error| {
        let place = format!("line {}, column {}", error.line(), error.column());
        if error.is_eof() {
            not_a_plan("it is cut short")
        } else if error.is_data() {
            not_a_plan(&format!(
                "the value at {place} is not what a plan has there"
            ))
        } else if error.to_string().starts_with("recursion limit") {
            format!("passes {} at {place}", Limit::PlanDepth)
        } else {
            not_a_plan(&format!("its JSON is broken at {place}"))
        }
    })
}

impl PlanFile {
    fn into_plan(self, path: PathBuf, variables: Map<String, Json>) -> Plan {
        let mut resources = Vec::new();
        for ResourceChange {
            address,
            mode,
            kind,
            change,
        } in self.resource_changes.unwrap_or_default()
        {
            let Some(values) = change.after else { continue };
            resources.push(PlannedResource {
                address,
                kind,
                is_data: mode == "data",
                values,
                unknown: change.after_unknown,
                sensitive: change.after_sensitive,
            });
        }
        if let Some(values) = self.prior_state.and_then(|state| state.values) {
            add_data_sources(values.root_module, &mut resources);
        }
        // The sort is stable, so a data source that is to be read again displaces its old values.
        resources.sort_by(|a, b| a.address.cmp(&b.address));
        resources.dedup_by(|later, kept| later.address == kept.address);
        let addresses = resources.iter().map(|resource| resource.address.clone());
        Plan {
            path,
            is_partial: self.errored == Some(true) || self.complete == Some(false),
            by_address: addresses.zip(0..).collect(),
            resources,
            variables,
            configuration: self.configuration.unwrap_or_default().sorted(),
        }
    }
}

/// Data sources that were read while planning are only in the prior state.
fn add_data_sources(module: StateModule, resources: &mut Vec<PlannedResource>) {
    for resource in module.resources {
        if resource.mode == "data"
            && let Some(values) = resource.values
        {
            resources.push(PlannedResource {
                address: resource.address,
                kind: resource.kind,
                is_data: true,
                values,
                unknown: None,
                sensitive: resource.sensitive_values,
            });
        }
    }
    for child in module.child_modules {
        add_data_sources(child, resources);
    }
}
