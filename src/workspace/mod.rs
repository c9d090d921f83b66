//! The modules of a repository: finding them, loading them on demand, and following their calls.

mod address;
mod callers;
mod cancellation;
mod definition;
mod environment;
mod index;
mod inputs;
mod installed;
mod kept;
mod module;
mod names;
mod resolver;
mod terragrunt;
pub mod text_signs;
mod variables;
mod versions;
mod workspaces;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use address::{LocalCopies, RemoteAddress};
pub use cancellation::Cancellation;
pub use definition::{ANY_ARGUMENT, Definition, META_ARGUMENTS};
pub use environment::{DiscoveredInputs, Environment, EnvironmentSource, WorkspaceName};
pub use index::{Index, ModuleIndex};
pub use inputs::{Assignment, Calls, ProcessEnvironment, RootInputs};
pub use module::{Lookup, Module};
pub use names::{is_automatic_values_file, is_configuration, is_json, is_values_file};
pub use resolver::{ModuleCall, ModuleResolver, ModuleSource, Sought, Unresolved};
pub use terragrunt::{TerragruntUnit, UNIT_FILE, UnitSource, is_unit_file};
pub use variables::{Given, RootValues};
pub use versions::{Constraints, LOCK_FILE, Release};

use crate::cache::Cache;
use crate::source::{FileId, Problem, ReadError, SourceFile, Sources};
use crate::syntax::{self, Block, Body, Expr, TextLocation};
use installed::Installed;

/// Whether files and values that seem not to be needed are passed over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Parsing {
    #[default]
    OnDemand,
    /// The reference that tests compare [`Parsing::OnDemand`] with.
    #[cfg(test)]
    Everything,
}

/// The parsed files of one run. It holds no inputs, so that any number of evaluations can share it.
pub struct Workspace {
    pub sources: Sources,
    pub cancellation: Cancellation,
    pub parsing: Parsing,
    index: Arc<Index>,
    modules: Cache<OsString, Module>,
    /// By root module.
    installed: Cache<OsString, Installed>,
    /// By caller, and by the path that a call gives.
    local_modules: Cache<OsString, Cache<String, Result<PathBuf, ReadError>>>,
    /// The calls that stand for Terragrunt units, by the unit's file.
    pub unit_calls: Cache<PathBuf, Block>,
    templates: Cache<FileId, Arc<Result<Expr, Problem>>>,
    /// By file, and by whether it is read as JSON, which a link's name can decide.
    values: Cache<(FileId, bool), Arc<Result<Body, Problem>>>,
}

impl Workspace {
    pub fn new(sources: Sources, index: Arc<Index>, parsing: Parsing) -> Self {
        Self {
            sources,
            cancellation: Cancellation::default(),
            parsing,
            index,
            modules: Cache::default(),
            installed: Cache::default(),
            local_modules: Cache::default(),
            unit_calls: Cache::default(),
            templates: Cache::default(),
            values: Cache::default(),
        }
    }

    /// The module in a folder, given by its real path.
    pub fn module(&self, folder: &Path) -> &Module {
        let load = || Module::load(&self.sources, folder, self.parsing, &self.index.outlines);
        self.modules.get_or_init(folder.as_os_str(), load)
    }

    /// A module in JSON that is in no file, and stands in a folder. One name has one text.
    pub fn generated_module(&self, folder: &Path, name: &str, text: &str) -> &Module {
        let file = self.sources.register_argument(name, text);
        self.modules
            .get_or_init(file.path.as_os_str(), || Module::generated(folder, file))
    }

    /// The files of the module in a folder, if it has been loaded.
    pub fn loaded_files(&self, folder: &Path) -> Vec<PathBuf> {
        self.modules
            .get(folder.as_os_str())
            .map(Module::paths)
            .unwrap_or_default()
    }

    /// A file parsed as a template, once.
    pub fn template(&self, file: &SourceFile) -> &Result<Expr, Problem> {
        let parse = || syntax::parse_template(file.text(), TextLocation::Verbatim(file.span()));
        let kept = || self.index.templates.get_or_parse(file, false, parse);
        self.templates.get_or_init(&file.id, kept).as_ref()
    }

    /// A file of values or settings, parsed once.
    pub fn values(&self, file: &SourceFile, is_json: bool) -> Result<&Body, Problem> {
        let parse = || syntax::parse_values(file, is_json);
        let kept = || self.index.values.get_or_parse(file, is_json, parse);
        let parsed = &**self.values.get_or_init(&(file.id, is_json), kept);
        parsed.as_ref().map_err(Problem::clone)
    }
}
