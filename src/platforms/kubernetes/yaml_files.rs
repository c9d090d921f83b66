//! Reads the Kubernetes objects in YAML files, as values that know their places.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::object::KubernetesObject;
use super::{ManifestScan, ScanView, SecretField};
use crate::eval::Trace;
use crate::guard::guarded;
use crate::source::{Problem, ProblemKind, SourceFile};
use crate::value::{Cause, EntryMap, Hole, Origin, Piece, Text, Value};
use crate::yaml::{self, YamlError, YamlKind, YamlNode};

/// Whether a file of this name may hold manifests.
pub fn is_manifest(name: &OsStr) -> bool {
    [".yaml", ".yml"]
        .iter()
        .any(|ending| name.as_encoded_bytes().ends_with(ending.as_bytes()))
}

/// The files that hold any of the words, and are neither excluded nor ignored by git.
pub fn mentioning(view: &dyn ScanView, files: &[PathBuf], words: &BTreeSet<&str>) -> Vec<PathBuf> {
    let sources = &view.workspace().sources;
    let finders: Vec<Finder> = words.iter().map(Finder::new).collect();
    let if_wanted = |bytes: &mut Vec<u8>, path: &PathBuf| {
        sources.read_into(path, bytes).ok()?;
        let has_word = finders.iter().any(|finder| finder.find(bytes).is_some());
        if has_word && !view.is_excluded(path) && !sources.is_ignored(path, false) {
            Some(path.clone())
        } else {
            None
        }
    };
    files
        .par_iter()
        .map_init(Vec::new, if_wanted)
        .flatten()
        .collect()
}

pub fn objects(
    view: &dyn ScanView,
    path: &Path,
    scan: &mut ManifestScan,
) -> Result<Vec<KubernetesObject>, Problem> {
    let Ok(file) = view.workspace().sources.read(path) else {
        return Ok(Vec::new());
    };
    scan.touched.insert(file.path.clone());
    let mut objects = Vec::new();
    for value in guarded(file.span().part(0..0), || documents(file))?? {
        let object = KubernetesObject {
            folder: path.parent().unwrap_or(path).to_owned(),
            span: value.origin.span.unwrap_or(file.span()),
            address: None,
            calls: Vec::new(),
            trace: Trace {
                files: file.id.into(),
                ..Trace::default()
            },
            value,
        };
        // A snippet of one entry must not show its neighbours in the file.
        if object.is_secret() {
            for field in SecretField::ALL {
                object
                    .field(&[field.name()])
                    .for_each_member(|entry| scan.secret_spans.extend(entry.origin.span));
            }
        }
        objects.push(object);
    }
    Ok(objects)
}

/// A template for Helm or Terraform has no documents, as far as can be told here.
fn documents(file: &SourceFile) -> Result<Vec<Value>, Problem> {
    let error = match yaml::parse(file.text()).documents {
        Ok(documents) => {
            return Ok(documents
                .iter()
                .map(|document| value(file, document))
                .collect());
        }
        Err(error) => error,
    };
    if ["{{", "%{", "${"]
        .iter()
        .any(|opening| file.text().contains(opening))
    {
        return Ok(Vec::new());
    }
    let (at, message) = match error {
        YamlError::Syntax(error) => (
            error.at,
            format!("this manifest is not valid YAML: {}", error.problem),
        ),
        YamlError::Limit(limit) => (0, format!("this manifest passes {limit}")),
    };
    Err(Problem::at(
        file.span().part(at..at),
        ProblemKind::InvalidSyntax,
        message,
    ))
}

fn value(file: &SourceFile, node: &YamlNode) -> Value {
    let written = file.text()[node.range.clone()].trim_end();
    let origin = Origin::at(
        file.span()
            .part(node.range.start..node.range.start + written.len()),
    );
    if is_filled_in_later(node, written) {
        let cause = Cause::File("is filled in by another tool".into());
        let hole = Hole::new(
            (&file.name, node.range.start),
            "a template expression",
            cause,
        );
        return Value::from(hole).with_origin(origin);
    }
    let value = match &node.kind {
        YamlKind::Scalar(text, _) if text.is_empty() => Value::null(),
        YamlKind::Scalar(text, _) => {
            Text::from(Piece::known(text.as_str().into(), false, origin.clone())).into()
        }
        YamlKind::Sequence(items) => {
            Value::tuple(items.iter().map(|item| value(file, item)).collect())
        }
        YamlKind::Mapping(pairs) => {
            let mut entries = EntryMap::new();
            for (key, item) in pairs {
                if let Some(key) = key.text() {
                    entries.insert(key.into(), value(file, item));
                }
            }
            Value::object(entries.into())
        }
    };
    value.with_origin(origin)
}

/// Whether the node is an expression for Helm or envsubst, or is encrypted by SOPS.
fn is_filled_in_later(node: &YamlNode, written: &str) -> bool {
    // YAML reads an unquoted `{{ x }}` as a mapping.
    let Some(text) = node.text().map(str::trim_start) else {
        return written.starts_with("{{");
    };
    let is_one_line = !text.contains('\n');
    text.starts_with("{{")
        || text.starts_with("ENC[")
        || is_one_line && (text.contains("{{") || text.contains("${"))
}
