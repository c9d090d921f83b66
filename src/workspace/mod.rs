//! The modules of a repository: finding them, loading them on demand, and their inputs.

mod definition;
mod index;
mod installed;
mod module;
mod names;
mod variables;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;

pub use definition::Definition;
pub use index::Index;
pub use installed::{Installed, is_local_source, registry_address};
pub use module::{Lookup, Module};
pub use names::{is_configuration, is_values_file};
pub use variables::{Assignment, Given, RootValues};
pub use versions::{Constraints, Release};

use crate::source::{FileId, Problem, SourceFile, Sources};
use crate::syntax::{self, Expr, TextLocation};

/// Whether files that seem not to be needed are passed over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Parsing {
    #[default]
    OnDemand,
    /// The reference that tests compare [`Parsing::OnDemand`] with.
    #[cfg(test)]
    Everything,
}

/// Which module calls are followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Calls {
    /// Local modules, and remote ones that `terraform init` has downloaded
    #[default]
    All,
    /// Local modules only
    Local,
    /// None
    None,
}

pub struct Workspace {
    pub sources: Sources,
    pub inputs: Inputs,
    index: Arc<Index>,
    modules: FrozenMap<PathBuf, Box<OnceLock<Module>>>,
    templates: FrozenMap<FileId, Box<OnceLock<Result<Expr, Problem>>>>,
}

/// What comes from outside the modules.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Weakest first.
    pub assignments: Vec<Assignment>,
    pub environment: Environment,
    pub calls: Calls,
    pub parsing: Parsing,
}

/// What Terraform reads from environment variables.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub variables: Vec<(String, String)>,
    pub workspace: Option<String>,
}

impl Environment {
    pub fn of_process() -> Self {
        let all =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let variables =
            all.filter_map(|(name, value)| Some((name.strip_prefix("TF_VAR_")?.to_owned(), value))).collect();
        Self { variables, workspace: std::env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty()) }
    }
}

impl Workspace {
    pub fn new(sources: Sources, index: Arc<Index>, inputs: Inputs) -> Self {
        Self { sources, inputs, index, modules: FrozenMap::new(), templates: FrozenMap::new() }
    }

    /// The module in a folder, given by its real path.
    pub fn module(&self, folder: &Path) -> &Module {
        let slot = self.modules.get(folder).unwrap_or_else(|| self.modules.insert(folder.to_owned(), Box::default()));
        slot.get_or_init(|| Module::load(&self.sources, folder, self.inputs.parsing))
    }

    /// The files of the module in a folder, if it has been loaded.
    pub fn loaded_files(&self, folder: &Path) -> Vec<PathBuf> {
        self.modules.get(folder).and_then(OnceLock::get).map(Module::paths).unwrap_or_default()
    }

    /// A file parsed as a template, once.
    pub fn template(&self, file: &SourceFile) -> &Result<Expr, Problem> {
        let slot = self.templates.get(&file.id).unwrap_or_else(|| self.templates.insert(file.id, Box::default()));
        slot.get_or_init(|| syntax::parse_template(file.text(), TextLocation::Verbatim(file.span())))
    }
}
