//! Follows Crossplane's references to the Secrets that hold a payload, in YAML files and in Terraform alike.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use memchr::memmem;
use rayon::prelude::*;

use super::attributes::{entry, follow};
use super::block_walker::BlockWalker;
use super::sites::{self, Site};
use super::{Analysis, Discovery, ListedSink, Session, manifests};
use crate::catalog::Sink;
use crate::check::RelatedValue;
use crate::eval::{Evaluator, Instance, Trace};
use crate::guard::guarded;
use crate::source::Span;
use crate::value::{Assumptions, Cause, Codec, Entries, Hole, Piece, PieceKind, Secrecy, Text, Value, decode_base64};
use crate::workspace::Workspace;

const MANIFEST: &str = "kubernetes_manifest";
const SECRETS: [&str; 2] = ["kubernetes_secret", "kubernetes_secret_v1"];

fn terraform_types() -> BTreeSet<String> {
    SECRETS.into_iter().chain([MANIFEST]).map(str::to_owned).collect()
}

/// Whether a module, or a local one that it calls, may declare Kubernetes objects.
pub fn may_be_declared_in(workspace: &Workspace, folder: &Path) -> bool {
    has_types(workspace, folder, &terraform_types())
}

fn has_types(workspace: &Workspace, folder: &Path, types: &BTreeSet<String>) -> bool {
    workspace.reachable(folder).any(|(_, module)| !module.types.is_disjoint(types))
}

/// Each reference to a Secret. The configuration of the referring object's folder applies to it.
pub fn sinks<'s>(session: &'s Session, discovery: &Discovery, analysis: &mut Analysis) -> Vec<ListedSink<'s>> {
    session.crossplane_sinks(discovery, analysis)
}

/// A Kubernetes object.
struct Object {
    value: Value,
    /// Its root module, or its file's folder.
    folder: PathBuf,
    span: Span,
    /// In Terraform, if that is where it is.
    address: Option<String>,
    calls: Vec<Span>,
    trace: Trace,
}

impl Object {
    fn field(&self, path: &[&str]) -> Value {
        path.iter().fold(self.value.clone(), |value, name| entry(&value, name))
    }

    fn sinks<'c>(&self, session: &'c Session) -> Vec<&'c Sink> {
        let (version, kind) = (self.field(&["apiVersion"]), self.field(&["kind"]));
        let group = version.as_str().and_then(|version| version.split('/').next());
        let lists = |names: &[String], wanted: Option<&str>| names.iter().any(|name| Some(name.as_str()) == wanted);
        let Ok(checker) = session.checker(&self.folder) else { return Vec::new() };
        checker
            .settings
            .catalog
            .sinks
            .iter()
            .filter(|sink| lists(&sink.api_groups, group) && lists(&sink.kinds, kind.as_str()))
            .collect()
    }
}

impl Session {
    fn crossplane_sinks(&self, discovery: &Discovery, analysis: &mut Analysis) -> Vec<ListedSink<'_>> {
        let folders: BTreeSet<&Path> = discovery.manifests.iter().filter_map(|file| file.parent()).collect();
        let checkers = folders.into_iter().filter_map(|folder| self.checker(folder).ok());
        let catalogued = checkers.flat_map(|checker| &checker.settings.catalog.sinks);
        let groups: BTreeSet<&str> = catalogued.flat_map(|sink| &sink.api_groups).map(String::as_str).collect();
        let files = self.mentioning(&discovery.manifests, &groups);
        let has_resource = |root: &&PathBuf| {
            let objects =
                self.terraform_objects(root, &BTreeSet::from([MANIFEST.to_owned()]), &mut Analysis::default());
            objects.iter().any(|object| !object.sinks(self).is_empty())
        };
        if files.is_empty() && !discovery.roots.par_iter().any(|root| has_resource(&root)) {
            return Vec::new();
        }
        let mut objects: Vec<Object> = discovery
            .roots
            .iter()
            .flat_map(|root| self.terraform_objects(root, &terraform_types(), analysis))
            .collect();
        for path in &files {
            objects.extend(
                self.yaml_objects(path, analysis)
                    .map_err(|problem| analysis.problems.push(problem))
                    .unwrap_or_default(),
            );
        }
        let names: Vec<Value> = objects
            .iter()
            .flat_map(|object| self.references(object))
            .map(|(.., reference)| entry(&reference, "name"))
            .collect();
        let names: BTreeSet<&str> = names.iter().filter_map(Value::as_str).collect();
        let secret_files = self.mentioning(&self.mentioning(&discovery.manifests, &BTreeSet::from(["Secret"])), &names);
        for path in secret_files.iter().filter(|path| !files.contains(path)) {
            objects.extend(self.yaml_objects(path, analysis).unwrap_or_default());
        }
        let secrets: Vec<&Object> =
            objects.iter().filter(|object| object.field(&["kind"]).as_str() == Some("Secret")).collect();
        // A snippet of one Secret must not show its neighbours in the file.
        let contents = secrets
            .iter()
            .filter(|secret| secret.address.is_none())
            .flat_map(|secret| ["data", "stringData"].map(|field| secret.field(&[field])));
        contents.for_each(|map| map.for_each_member(|value| analysis.secret_spans.extend(value.origin.span)));
        let mut sinks = Vec::new();
        for object in &objects {
            let Ok(checker) = self.checker(&object.folder) else { continue };
            for (sink, attribute, reference) in self.references(object) {
                let site = site(object, sink, attribute, &reference, &secrets);
                sinks.push(ListedSink { checker, folder: object.folder.clone(), site });
            }
        }
        sinks
    }

    /// The files that hold any of the words.
    fn mentioning(&self, files: &[PathBuf], words: &BTreeSet<&str>) -> Vec<PathBuf> {
        let finders: Vec<_> = words.iter().map(memmem::Finder::new).collect();
        let mentions = |bytes: &mut Vec<u8>, path: &PathBuf| {
            let is_found = self.sources().read_into(path, bytes).is_ok()
                && finders.iter().any(|finder| finder.find(bytes).is_some());
            (is_found && !self.excludes_file(path) && !self.sources().is_ignored(path, false)).then(|| path.clone())
        };
        files.par_iter().map_init(Vec::new, mentions).flatten().collect()
    }

    fn yaml_objects(&self, path: &Path, analysis: &mut Analysis) -> Result<Vec<Object>, crate::source::Problem> {
        let Ok(file) = self.sources().read(path) else { return Ok(Vec::new()) };
        analysis.touched.insert(file.path.clone());
        let object = |value: Value| {
            let (folder, span) = (path.parent().unwrap_or(path).to_owned(), value.origin.span.unwrap_or(file.span()));
            Object {
                value,
                folder,
                span,
                address: None,
                calls: Vec::new(),
                trace: Trace { files: [file.id].into(), ..Trace::default() },
            }
        };
        Ok(guarded(file.span().part(0..0), || manifests::read(file))??.into_iter().map(object).collect())
    }

    fn terraform_objects(&self, root: &Path, types: &BTreeSet<String>, analysis: &mut Analysis) -> Vec<Object> {
        let Ok(checker) = self.checker(root) else { return Vec::new() };
        if !has_types(&self.workspace, root, types) {
            return Vec::new();
        }
        let (mut evaluator, mut found) = (checker.evaluator(root), Vec::new());
        BlockWalker { checker, types, visits_remote_calls: false, trace: Trace::default() }.root(
            &mut evaluator,
            &mut |evaluator, instance, _| {
                found.extend(guarded(instance.definition.header(), || {
                    (instance.clone(), evaluator.traced(|evaluator| as_manifest(evaluator, instance)))
                }));
            },
        );
        let object = |(instance, (value, mut trace)): (Instance, (Value, Trace))| {
            let ((address, calls), span) = (sites::locate(&evaluator, &instance), instance.definition.header());
            trace.files.insert(span.file);
            Object { value, folder: root.to_owned(), span, address: Some(address), calls, trace }
        };
        let objects = found.into_iter().map(object).collect();
        analysis.secret_spans.append(&mut evaluator.secret_spans);
        analysis.touched.append(&mut evaluator.touched);
        objects
    }

    /// An object's references to Secrets: the sink, the attribute and its value.
    fn references(&self, object: &Object) -> Vec<(&Sink, String, Value)> {
        let mut references = Vec::new();
        for sink in object.sinks(self) {
            for path in &sink.attributes {
                let found = follow(vec![(String::new(), object.field(&["spec", "forProvider"]))], &path.names);
                references.extend(
                    found
                        .into_iter()
                        .filter_map(|(attribute, value)| Some((sink, attribute.strip_prefix('.')?.to_owned(), value))),
                );
            }
        }
        references
    }
}

/// A Terraform resource as the manifest that it amounts to.
fn as_manifest<'w>(evaluator: &mut Evaluator<'w>, instance: &Instance<'w>) -> Value {
    let (block, env) = (&instance.definition, &instance.env);
    if block.block.label(0) == MANIFEST {
        return evaluator.argument_of(block, "manifest", env).into();
    }
    let metadata = evaluator
        .instance_attribute(instance, "metadata", block.header())
        .ok()
        .and_then(|list| Some(list.as_items()?.first()?.clone()));
    let mut entries = Entries::from([("kind".into(), "Secret".into())]);
    entries.extend(
        metadata.and_then(|metadata| Some(("metadata".into(), Value::object(metadata.known_entries()?.clone())))),
    );
    // The provider encodes `data` itself, as Kubernetes does `stringData`.
    for (field, argument) in [("stringData", "data"), ("data", "binary_data")] {
        entries.insert(field.into(), evaluator.argument_of(block, argument, env).into());
    }
    Value::object(entries)
}

fn site<'c>(object: &Object, sink: &'c Sink, attribute: String, reference: &Value, secrets: &[&Object]) -> Site<'c> {
    let text = |value: Value| value.as_str().map(str::to_owned);
    let reference_span = reference.origin.span.unwrap_or(object.span);
    let own_name = format!(
        "{}/{}",
        text(object.field(&["kind"])).unwrap_or_default(),
        text(object.field(&["metadata", "name"])).unwrap_or_default()
    );
    let address = object.address.clone().unwrap_or(own_name);
    let mut site = Site {
        sink,
        block_name: address.clone(),
        address,
        attribute,
        span: reference_span,
        related: Vec::new(),
        calls: object.calls.clone(),
        provider: String::new(),
        value: Value::null(),
        companions: Vec::new(),
        assumed: Assumptions::default(),
        conditions: Assumptions::default(),
        trace: object.trace.clone(),
        listed_only_if_large: false,
    };
    let (name, key) = (entry(reference, "name"), text(entry(reference, "key")).unwrap_or_default());
    let found = find_secret(object, reference, secrets).and_then(|secret| {
        // `stringData` wins over `data`.
        let (field, value) = ["stringData", "data"]
            .into_iter()
            .map(|field| (field, secret.field(&[field, &key])))
            .find(|(_, value)| !value.is_null())?;
        Some((secret, field, value))
    });
    let Some((secret, field, value)) = found else {
        let label = format!("the Secret {}", name.as_str().unwrap_or("that it names"));
        site.value = Hole::new((), label, Cause::File("is not in the scanned files, or lacks that key".into())).into();
        return site;
    };
    site.span = value.origin.span.unwrap_or(secret.span);
    site.related.push((reference_span, "the reference to the Secret".to_owned()));
    site.trace.merge(&secret.trace);
    site.companions.extend((field == "data").then(|| (RelatedValue::SecretData, true.into())));
    site.value = if field == "data" { value.map_sides(&mut decoded) } else { value }.with_secrecy(Secrecy::SENSITIVE);
    site
}

/// Of several Secrets that fit, as overlays have, the one nearest to the object.
fn find_secret<'o>(object: &Object, reference: &Value, secrets: &[&'o Object]) -> Option<&'o Object> {
    let name = entry(reference, "name");
    let namespace = Some(entry(reference, "namespace"))
        .filter(|given| !given.is_null())
        .unwrap_or_else(|| object.field(&["metadata", "namespace"]));
    let fits = |secret: &&&Object| {
        // Tools such as Kustomize add a namespace that is left out.
        let own = secret.field(&["metadata", "namespace"]);
        name.equals(&secret.field(&["metadata", "name"])) == Some(true)
            && (own.is_null() || namespace.is_null() || own.equals(&namespace) == Some(true))
    };
    let nearness = |secret: &&&Object| {
        let shared = secret.folder.iter().zip(&object.folder).take_while(|(a, b)| a == b).count();
        (
            secret.span.file == object.span.file,
            shared,
            secret.folder == object.folder,
            !secret.field(&["metadata", "namespace"]).is_null(),
        )
    };
    secrets.iter().rev().filter(fits).max_by_key(nearness).copied()
}

/// A value under `data`, as Kubernetes hands it on. Bytes that are not text stay evidently not base64.
fn decoded(value: &Value) -> Value {
    let spelled =
        |bytes: &[u8]| Text::from(Piece::known(String::from_utf8_lossy(bytes).into(), false, value.origin.clone()));
    let inner = match value.as_text().map(|text| (text.pieces(), text.as_str().and_then(decode_base64))) {
        Some(([Piece { kind: PieceKind::Layer(Codec::Base64, inner), .. }], _)) => inner.clone(),
        Some(([Piece { kind: PieceKind::Layer(Codec::Base64Gzip { .. }, _), .. }], _)) => {
            spelled(&crate::value::gzip(b"", true))
        }
        Some((_, Some(bytes))) if !bytes.is_empty() => spelled(&bytes),
        _ => return value.clone(),
    };
    Value::from(inner).with_origin(value.origin.clone())
}
