//! The settings of a sink that takes a document for an API, such as a policy.

use serde::Deserialize;

use super::settings::{SinkError, SinkSettings};
use crate::document::Schema;

#[derive(Clone, Debug)]
pub struct DocumentSink {
    pub syntax: DocumentSyntax,
    pub schema: Option<Box<Schema>>,
    pub grammar: Option<Grammar>,
    pub policy: Option<PolicyUse>,
    pub quota: Quota,
    /// What the service may count beyond the limit's unit.
    pub may_count: Option<Disputed>,
    /// The limit is for all such documents of one owner together.
    pub summed_for: Option<SharedLimit>,
    /// The remedy for a document that is too large.
    pub if_too_large: Option<String>,
    /// The remedy for YAML where JSON is expected.
    pub if_yaml: Option<String>,
}

impl DocumentSink {
    pub(super) fn read(settings: &mut SinkSettings) -> Result<Self, SinkError> {
        Ok(Self {
            syntax: settings.take("syntax")?,
            schema: settings.take("schema")?,
            grammar: settings.take("grammar")?,
            policy: settings.take("policy")?,
            quota: settings.take("quota")?,
            may_count: settings.take("may_count")?,
            summed_for: settings.take("summed_for")?,
            if_too_large: settings.take("if_too_large")?,
            if_yaml: settings.take("if_yaml")?,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DocumentSyntax {
    #[default]
    Json,
    Yaml,
    /// JSON if it starts with `{`.
    JsonOrYaml,
    /// The attribute is a map of strings, which is sent as JSON.
    Map,
    /// It has no syntax.
    Text,
}

/// What a service demands beyond a schema. `platforms` says what follows from each.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grammar {
    ContainerDefinitions,
    EventPattern,
    StateMachine,
    ParameterValue,
}

/// What an AWS policy is attached to, which decides its grammar.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PolicyUse {
    Managed,
    Inline,
    Trust,
    Bucket,
    Key,
    /// Any other resource. Only what every service refuses is known.
    Resource,
}

/// How firm a limit is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quota {
    #[default]
    Fixed,
    /// `warn_above` is an account's default, which can be raised to `max`.
    Adjustable,
    /// How the service counts is not known exactly.
    Approximate,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Disputed {
    Whitespace,
    /// The backslash before a quote or a line break.
    Escapes,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SharedLimit {
    /// What messages call the owner, such as `role`. Sinks with the same word share the limit.
    pub owner: String,
    /// The argument that names the owner. Without one, it is the resource itself.
    pub argument: Option<String>,
}
