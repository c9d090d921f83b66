//! The modules that `terraform init` has downloaded for one root, as `modules.json` lists them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{ModuleCall, ModuleSource, RemoteAddress};
use crate::source::{Problem, ProblemKind, ReadError, Sources};

#[derive(Default)]
pub struct Installed {
    /// By the names of the calls that lead to each, joined with dots.
    by_key: HashMap<String, InstalledModule>,
    /// Says why the list could not be read.
    pub note: Option<Problem>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ModulesFile {
    modules: Option<Vec<InstalledModule>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct InstalledModule {
    key: String,
    source: String,
    version: Option<String>,
    dir: PathBuf,
}

impl Installed {
    pub fn list_path(data_folder: &Path) -> PathBuf {
        data_folder.join("modules/modules.json")
    }

    /// Init is never required, so a list that is absent or damaged counts as no downloads.
    pub fn load(sources: &Sources, root: &Path, data_folder: &Path) -> Self {
        let modules = match read_list(sources, data_folder) {
            Ok(modules) => modules,
            Err(note) => {
                return Self {
                    by_key: HashMap::new(),
                    note: Some(note),
                };
            }
        };
        let mut by_key = HashMap::new();
        for mut module in modules {
            // The root lists itself under an empty key.
            if !module.key.is_empty() && !ModuleSource::parse(&module.source).is_local() {
                module.dir = root.join(&module.dir);
                by_key.insert(module.key.clone(), module);
            }
        }
        Self { by_key, note: None }
    }

    pub fn is_empty(&self) -> bool {
        self.by_key.is_empty()
    }

    pub fn version(&self, key: &str) -> Option<semver::Version> {
        self.by_key.get(key)?.version.as_deref()?.parse().ok()
    }

    /// Whether any revision of a module is downloaded.
    pub fn has(&self, address: &RemoteAddress) -> bool {
        let wanted = address.without_revision();
        let mut sources = self.by_key.values().map(|module| &module.source);
        sources.any(|source| RemoteAddress::parse(source).without_revision() == wanted)
    }

    /// The download for a call, unless the call has since been changed to another module or
    /// version.
    pub fn folder(&self, key: &str, call: &ModuleCall) -> Option<&Path> {
        let module = self.by_key.get(key)?;
        if let Some(Ok(version)) = module.version.as_deref().map(str::parse) {
            let is_same_module = ModuleSource::parse(&module.source) == call.source;
            if !is_same_module || !call.versions.allow(&version) {
                return None;
            }
        }
        // Terraform rewrites other addresses before it records them, but keeps their revisions.
        let revision = |source: &str| RemoteAddress::parse(source).revision;
        if revision(&module.source) != revision(call.source.address()) {
            return None;
        }
        Some(&module.dir)
    }
}

fn read_list(sources: &Sources, data_folder: &Path) -> Result<Vec<InstalledModule>, Problem> {
    if !sources.has_entry(data_folder) {
        return Ok(Vec::new());
    }
    let path = Installed::list_path(data_folder);
    let note = |span, cause: &dyn std::fmt::Display| Problem {
        kind: ProblemKind::FileNotRead,
        message: format!(
            "{} {cause}, so downloaded modules are not checked",
            sources.name(&path)
        ),
        span,
    };
    let file = match sources.read(&path) {
        Ok(file) => file,
        Err(ReadError::Missing | ReadError::MissingAndIgnored) => return Ok(Vec::new()),
        Err(error) => return Err(note(None, &error)),
    };
    // Terraform takes an empty file for an empty list.
    if file.bytes().is_empty() {
        return Ok(Vec::new());
    }
    match serde_json::from_str::<ModulesFile>(file.text()) {
        Ok(list) => Ok(list.modules.unwrap_or_default()),
        Err(_) => Err(note(Some(file.span().part(0..0)), &"is damaged")),
    }
}
