//! The Kubernetes objects that a Terraform module declares, through the kubernetes provider.

use std::path::Path;

use foldhash::HashSet;

use super::object::KubernetesObject;
use super::{ManifestScan, ScanView, SecretField};
use crate::eval::{Evaluator, Instance};
use crate::guard::guarded;
use crate::sinks::{BlockWalker, address_of};
use crate::value::{EntryMap, Value};
use crate::workspace::Workspace;

const MANIFEST: &str = "kubernetes_manifest";
const ALL_TYPES: &[&str] = &[MANIFEST, "kubernetes_secret", "kubernetes_secret_v1"];

/// Whether a module, or a local one that it calls, may declare Kubernetes objects.
pub fn may_declare_manifests(workspace: &Workspace, folder: &Path) -> bool {
    has_types(workspace, folder, ALL_TYPES)
}

fn has_types(workspace: &Workspace, folder: &Path, types: &[&str]) -> bool {
    workspace
        .reachable(folder)
        .iter()
        .any(|module| types.iter().any(|name| module.types.contains(*name)))
}

/// Whether a root module declares an object that has a sink.
pub fn has_resource(view: &dyn ScanView, root: &Path) -> bool {
    let objects = objects_of_types(view, root, &[MANIFEST], &mut ManifestScan::default());
    objects.iter().any(|object| !object.sinks(view).is_empty())
}

pub fn objects(view: &dyn ScanView, root: &Path, scan: &mut ManifestScan) -> Vec<KubernetesObject> {
    objects_of_types(view, root, ALL_TYPES, scan)
}

fn objects_of_types(
    view: &dyn ScanView,
    root: &Path,
    types: &[&str],
    scan: &mut ManifestScan,
) -> Vec<KubernetesObject> {
    let workspace = view.workspace();
    if !has_types(workspace, root, types) {
        return Vec::new();
    }
    let Some((_, inputs)) = view.settings(root) else {
        return Vec::new();
    };
    let mut evaluator = Evaluator::new(workspace, workspace.module(root), inputs);
    let mut manifests = Vec::new();
    let types: HashSet<String> = types.iter().map(ToString::to_string).collect();
    BlockWalker::new(&types).walk(&mut evaluator, &mut |evaluator, instance, _| {
        let evaluate = || evaluator.traced(|evaluator| as_manifest(evaluator, instance));
        if let Ok((value, trace)) = guarded(instance.definition.header(), evaluate) {
            manifests.push((instance.clone(), value, trace));
        }
    });
    let mut objects = Vec::new();
    for (instance, value, mut trace) in manifests {
        let (address, calls) = address_of(&evaluator, &instance);
        let span = instance.definition.header();
        trace.files.insert(span.file);
        objects.push(KubernetesObject {
            value,
            folder: root.to_owned(),
            span,
            address: Some(address),
            calls,
            trace,
        });
    }
    scan.secret_spans.append(&mut evaluator.secret_spans);
    scan.touched.append(&mut evaluator.touched);
    objects
}

/// A resource as the manifest that it amounts to.
fn as_manifest<'w>(evaluator: &mut Evaluator<'w>, instance: &Instance<'w>) -> Value {
    let Instance {
        definition, env, ..
    } = instance;
    if definition.block.label(0) == MANIFEST {
        return evaluator.argument_of(definition, "manifest", env).into();
    }
    let mut entries = EntryMap::from([("kind".into(), "Secret".into())]);
    if let Ok(blocks) = evaluator.instance_attribute(instance, "metadata", definition.header())
        && let Some([metadata, ..]) = blocks.as_items()
        && let Some(known) = metadata.known_entries()
    {
        entries.insert("metadata".into(), Value::object(known.clone()));
    }
    // The provider encodes its `data` itself, as Kubernetes does `stringData`.
    for (field, argument) in [
        (SecretField::StringData, "data"),
        (SecretField::Data, "binary_data"),
    ] {
        entries.insert(
            field.name().into(),
            evaluator.argument_of(definition, argument, env).into(),
        );
    }
    Value::object(entries.into())
}
