//! Where a module call's source leads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Workspace;
use crate::source::{ReadError, Sources};

pub fn is_local_source(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|prefix| source.starts_with(prefix))
}

/// A source without the public registries' host, in the case that the registry ignores.
pub fn registry_address(source: &str) -> String {
    let hosts = ["registry.terraform.io/", "registry.opentofu.org/"];
    hosts.iter().find_map(|host| source.strip_prefix(host)).unwrap_or(source).to_lowercase()
}

impl Workspace {
    /// The real folder of a local source.
    pub fn local_module(&self, caller: &Path, source: &str) -> Result<PathBuf, ReadError> {
        self.sources.resolve(&path_clean::clean(caller.join(source.replace('\\', "/"))))
    }
}

/// The modules that `terraform init` has downloaded for one root.
#[derive(Default)]
pub struct Installed {
    /// By the names of the calls that lead to each, joined with dots.
    by_key: HashMap<String, Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    key: String,
    source: String,
    version: Option<String>,
    dir: PathBuf,
}

impl Installed {
    /// A manifest that is absent or damaged counts as no downloads, since init is never required.
    pub fn load(sources: &Sources, root: &Path) -> Self {
        let path = root.join(".terraform/modules/modules.json");
        let file = path.exists().then(|| sources.read(&path).ok()).flatten();
        let manifest: Option<Manifest> = file.and_then(|file| serde_json::from_str(file.text()).ok());
        let records =
            manifest.into_iter().flat_map(|manifest| manifest.modules).filter(|record| !record.key.is_empty());
        Self {
            by_key: records
                .map(|record| (record.key.clone(), Record { dir: root.join(&record.dir), ..record }))
                .collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_key.values().all(|record| is_local_source(&record.source))
    }

    /// The download for a call, unless the call has since been changed to another module or version.
    pub fn folder(&self, key: &str, source: &str, versions: &super::Constraints) -> Option<&Path> {
        let record = self.by_key.get(key)?;
        let version = record.version.as_deref().and_then(|version| version.parse().ok());
        // Terraform rewrites other addresses before it records them, so only a registry's can be compared.
        let is_current = version.is_none_or(|version| {
            registry_address(&record.source) == registry_address(source) && versions.allow(&version)
        });
        (is_current && !is_local_source(&record.source)).then_some(&record.dir)
    }
}
