//! Kubernetes manifests: all that the rest of the engine asks about them, and the reading of YAML
//! files into values that know their places.

use std::ffi::OsStr;

pub use super::crossplane::{may_be_declared_in, sinks};
use crate::source::{Problem, ProblemKind, SourceFile};
use crate::value::{Cause, Hole, Origin, Piece, Text, Value};
use crate::yaml::{self, YamlKind, YamlNode};

/// Whether a file of this name may hold manifests.
pub fn is_manifest(name: &OsStr) -> bool {
    [".yaml", ".yml"].iter().any(|ending| name.as_encoded_bytes().ends_with(ending.as_bytes()))
}

/// The documents of a file. A template for Helm or Terraform has none, as far as can be told here.
pub fn read(file: &SourceFile) -> Result<Vec<Value>, Problem> {
    let is_template = || ["{{", "%{", "${"].iter().any(|opening| file.text().contains(opening));
    let (at, message) = match yaml::parse(file.text()).documents {
        Ok(documents) => return Ok(documents.iter().map(|document| value(file, document)).collect()),
        Err(_) if is_template() => return Ok(Vec::new()),
        Err(yaml::YamlError::Syntax(error)) => {
            (error.at, format!("this manifest is not valid YAML: {}", error.problem))
        }
        Err(yaml::YamlError::Limit(limit)) => (0, format!("this manifest passes {limit}")),
    };
    Err(Problem::at(file.span().part(at..at), ProblemKind::InvalidSyntax, message))
}

fn value(file: &SourceFile, node: &YamlNode) -> Value {
    let written = file.text()[node.range.clone()].trim_end();
    let origin = Origin::at(file.span().part(node.range.start..node.range.start + written.len()));
    let is_placeholder = |text: &str| {
        text.starts_with("{{")
            || !text.contains('\n') && (text.contains("{{") || text.contains("${"))
            || text.starts_with("ENC[")
    };
    let value = match &node.kind {
        // Helm, envsubst or SOPS fills it in.
        _ if is_placeholder(node.text().unwrap_or(written).trim_start())
            && (node.text().is_some() || written.starts_with("{{")) =>
        {
            Hole::new(
                (&file.name, node.range.start),
                "a template expression",
                Cause::File("is filled in by another tool".into()),
            )
            .into()
        }
        YamlKind::Scalar(text, _) if text.is_empty() => Value::null(),
        YamlKind::Scalar(text, _) => Text::from(Piece::known(text.as_str().into(), false, origin.clone())).into(),
        YamlKind::Sequence(items) => Value::tuple(items.iter().map(|item| value(file, item)).collect()),
        YamlKind::Mapping(entries) => Value::object(
            entries.iter().filter_map(|(key, item)| Some((key.text()?.into(), value(file, item)))).collect(),
        ),
    };
    Value::with_origin(value, origin)
}
