//! Follows Crossplane's references to the Secrets that hold a payload, in YAML files and in
//! Terraform alike.

mod object;
mod secret;
mod terraform;
mod yaml_files;

pub use secret::SecretField;
pub use terraform::may_declare_manifests;
pub use yaml_files::is_manifest;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::PlatformValues;
use crate::catalog::{Catalog, Sink};
use crate::eval::Trace;
use crate::sinks::members;
use crate::source::{Problem, Span};
use crate::value::{Cause, Hole, Value};
use crate::workspace::{RootInputs, Workspace};
use object::{KubernetesObject, SecretReference};

/// What a search for manifests needs to know about a scan.
pub trait ScanView<'s>: Sync {
    fn workspace(&self) -> &'s Workspace;
    fn roots(&self) -> &[PathBuf];
    /// The files for which [`is_manifest`] holds.
    fn manifest_files(&self) -> &[PathBuf];
    /// What applies in a folder, unless its configuration is broken.
    fn settings(&self, folder: &Path) -> Option<(&'s Catalog, &'s RootInputs)>;
    fn is_excluded(&self, file: &Path) -> bool;
}

/// A value that reaches a sink through a manifest.
pub struct ManifestSink<'s> {
    pub sink: &'s Sink,
    /// The referring object's root module, or its file's folder.
    pub folder: PathBuf,
    pub address: String,
    pub attribute: String,
    pub span: Span,
    pub other_places: Vec<(Span, String)>,
    pub calls: Vec<Span>,
    pub value: Value,
    pub platform: PlatformValues,
    pub trace: Trace,
}

#[derive(Default)]
pub struct ManifestScan<'s> {
    pub sinks: Vec<ManifestSink<'s>>,
    pub problems: Vec<Problem>,
    pub secret_spans: Vec<Span>,
    /// The module folders and files that were looked at.
    pub touched: BTreeSet<PathBuf>,
}

pub fn scan_manifests<'s>(view: &dyn ScanView<'s>) -> ManifestScan<'s> {
    let mut scan = ManifestScan::default();
    // Most repositories have no Crossplane resource, and their Secrets are never read.
    let resource_files = yaml_files::mentioning(view, view.manifest_files(), &api_groups(view));
    if resource_files.is_empty()
        && !view
            .roots()
            .par_iter()
            .any(|root| terraform::has_resource(view, root))
    {
        return scan;
    }

    let mut objects = Vec::new();
    for root in view.roots() {
        objects.extend(terraform::objects(view, root, &mut scan));
    }
    for path in &resource_files {
        match yaml_files::objects(view, path, &mut scan) {
            Ok(read) => objects.extend(read),
            Err(problem) => scan.problems.push(problem),
        }
    }
    for path in files_of_secrets(view, &objects) {
        if !resource_files.contains(&path) {
            objects.extend(yaml_files::objects(view, &path, &mut scan).unwrap_or_default());
        }
    }

    let secrets: Vec<&KubernetesObject> =
        objects.iter().filter(|object| object.is_secret()).collect();
    for object in &objects {
        for reference in object.secret_references(view) {
            scan.sinks.push(follow(object, reference, &secrets));
        }
    }
    scan
}

/// The API groups that have a sink, in any folder with manifests.
fn api_groups<'s>(view: &dyn ScanView<'s>) -> BTreeSet<&'s str> {
    let folders: BTreeSet<&Path> = view
        .manifest_files()
        .iter()
        .filter_map(|file| file.parent())
        .collect();
    let mut groups = BTreeSet::new();
    for (catalog, _) in folders
        .into_iter()
        .filter_map(|folder| view.settings(folder))
    {
        groups.extend(
            catalog
                .sinks()
                .iter()
                .flat_map(|sink| &sink.at.api_groups)
                .map(String::as_str),
        );
    }
    groups
}

/// The files that may hold a Secret which one of the objects refers to.
fn files_of_secrets(view: &dyn ScanView, objects: &[KubernetesObject]) -> Vec<PathBuf> {
    let references = objects
        .iter()
        .flat_map(|object| object.secret_references(view));
    let names: Vec<Value> = references
        .map(|reference| members::entry(&reference.value, "name"))
        .collect();
    let with_secrets =
        yaml_files::mentioning(view, view.manifest_files(), &BTreeSet::from(["Secret"]));
    yaml_files::mentioning(
        view,
        &with_secrets,
        &names.iter().filter_map(Value::as_str).collect(),
    )
}

fn follow<'s>(
    object: &KubernetesObject,
    reference: SecretReference<'s>,
    secrets: &[&KubernetesObject],
) -> ManifestSink<'s> {
    let reference_span = reference.value.origin.span.unwrap_or(object.span);
    let mut sink = ManifestSink {
        sink: reference.sink,
        folder: object.folder.clone(),
        address: object.name(),
        attribute: reference.attribute,
        span: reference_span,
        other_places: Vec::new(),
        calls: object.calls.clone(),
        value: missing_secret(&reference.value),
        platform: PlatformValues::default(),
        trace: object.trace.clone(),
    };
    if let Some(entry) = secret::look_up(object, &reference.value, secrets) {
        sink.span = entry.span;
        sink.other_places
            .push((reference_span, "the reference to the Secret".to_owned()));
        sink.trace.merge(&entry.secret.trace);
        sink.platform.secret_field = Some(entry.field);
        sink.value = entry.value;
    }
    sink
}

fn missing_secret(reference: &Value) -> Value {
    let name = members::entry(reference, "name");
    let label = format!("the Secret {}", name.as_str().unwrap_or("that it names"));
    Hole::new(
        (),
        label,
        Cause::File("is not in the scanned files, or lacks that key".into()),
    )
    .into()
}
