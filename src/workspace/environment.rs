//! An environment: one set of inputs for a root module, and where that set comes from.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::TerragruntUnit;

/// It holds names and paths only, so it outlives a session and can be sent between threads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Environment {
    /// What reports and `--environment` call it. `None` for inputs that nobody is known to apply.
    pub name: Option<String>,
    pub source: EnvironmentSource,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EnvironmentSource {
    Discovered(DiscoveredInputs),
    /// The `environment` block with this name in the root module's configuration, with the real
    /// paths of its variable files.
    Configured(Vec<PathBuf>),
    /// The plan that `--plan` names, which was made from this root module.
    Plan,
    /// The same, for a plan whose code is not here. The root module is only a folder to list it under.
    PlanWithoutCode,
    /// Nothing but this workspace.
    Workspace(String),
    Terragrunt(TerragruntUnit),
}

/// What the files round a root module say of one of its environments.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DiscoveredInputs {
    /// The real paths of its variable files, weakest first.
    pub files: Vec<PathBuf>,
    /// The variables whose values are not known: they have placeholders, or only other files set
    /// them, which may be laid over or under these.
    pub layered_variables: BTreeSet<String>,
    pub workspace: WorkspaceName,
}

/// What `terraform.workspace` is.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WorkspaceName {
    #[default]
    Any,
    /// It probably goes with the variable files, so it cannot be just any name.
    Tied,
    Known(String),
}

impl Environment {
    /// The files that Terraform would be given with `-var-file`, weakest first.
    pub fn variable_files(&self) -> &[PathBuf] {
        match &self.source {
            EnvironmentSource::Discovered(_) | EnvironmentSource::Configured(_) => self.files(),
            EnvironmentSource::Terragrunt(unit) => &unit.var_files,
            _ => &[],
        }
    }

    pub fn terragrunt_unit(&self) -> Option<&TerragruntUnit> {
        match &self.source {
            EnvironmentSource::Terragrunt(unit) => Some(unit),
            _ => None,
        }
    }

    pub fn discovered(&self) -> Option<&DiscoveredInputs> {
        match &self.source {
            EnvironmentSource::Discovered(inputs) => Some(inputs),
            _ => None,
        }
    }

    /// The files whose being named on the command line selects this environment.
    pub fn files(&self) -> &[PathBuf] {
        match &self.source {
            EnvironmentSource::Discovered(inputs) => &inputs.files,
            EnvironmentSource::Configured(files) => files,
            EnvironmentSource::Workspace(_)
            | EnvironmentSource::Plan
            | EnvironmentSource::PlanWithoutCode => &[],
            EnvironmentSource::Terragrunt(unit) => std::slice::from_ref(&unit.file),
        }
    }
}
