//! A Kubernetes object, wherever it is declared.

use std::path::PathBuf;

use super::ScanView;
use crate::catalog::Sink;
use crate::eval::Trace;
use crate::sinks::members;
use crate::source::Span;
use crate::value::Value;

pub struct KubernetesObject {
    pub value: Value,
    /// Its root module, or its file's folder.
    pub folder: PathBuf,
    pub span: Span,
    /// Its address in Terraform, if that is where it is.
    pub address: Option<String>,
    pub calls: Vec<Span>,
    pub trace: Trace,
}

/// An attribute such as `customDataSecretRef`, whose value names a Secret and a key in it.
pub struct SecretReference<'s> {
    pub sink: &'s Sink,
    pub attribute: String,
    pub value: Value,
}

impl KubernetesObject {
    pub fn field(&self, path: &[&str]) -> Value {
        let mut value = self.value.clone();
        for name in path {
            value = members::entry(&value, name);
        }
        value
    }

    fn text(&self, path: &[&str]) -> String {
        self.field(path).as_str().unwrap_or_default().to_owned()
    }

    pub fn is_secret(&self) -> bool {
        self.text(&["kind"]) == "Secret"
    }

    /// What reports call it.
    pub fn name(&self) -> String {
        match &self.address {
            Some(address) => address.clone(),
            None => format!(
                "{}/{}",
                self.text(&["kind"]),
                self.text(&["metadata", "name"])
            ),
        }
    }

    pub fn sinks<'s>(&self, view: &dyn ScanView<'s>) -> Vec<&'s Sink> {
        let Some((catalog, _)) = view.settings(&self.folder) else {
            return Vec::new();
        };
        let kind = self.text(&["kind"]);
        let group = self
            .text(&["apiVersion"])
            .split('/')
            .next()
            .unwrap_or_default()
            .to_owned();
        let applies = |sink: &&Sink| {
            sink.at.api_groups.contains(&group) && sink.at.object_kinds.contains(&kind)
        };
        catalog.sinks().iter().filter(applies).collect()
    }

    pub fn secret_references<'s>(&self, view: &dyn ScanView<'s>) -> Vec<SecretReference<'s>> {
        let mut references = Vec::new();
        for sink in self.sinks(view) {
            for path in &sink.at.attributes {
                for (reached, value) in members::follow(
                    String::new(),
                    self.field(&["spec", "forProvider"]),
                    &path.names,
                ) {
                    // The path is empty where nothing is known of `forProvider`.
                    if let Some(attribute) = reached.strip_prefix('.') {
                        references.push(SecretReference {
                            sink,
                            attribute: attribute.to_owned(),
                            value,
                        });
                    }
                }
            }
        }
        references
    }
}
