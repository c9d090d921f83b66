//! What one evaluation of a root module is given from outside.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct RootInputs {
    /// Weakest first.
    pub assignments: Vec<Assignment>,
    pub process: ProcessEnvironment,
    pub calls: Calls,
}

/// A `--var` or a `--var-file`, or the same in the configuration file.
#[derive(Clone, Debug)]
pub enum Assignment {
    Value {
        name: String,
        text: String,
    },
    File(PathBuf),
    /// The `variables` block of a configuration file.
    Block(PathBuf),
}

impl Assignment {
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Value { .. } => None,
            Self::File(path) | Self::Block(path) => Some(path),
        }
    }
}

/// What Terraform reads from environment variables.
#[derive(Clone, Debug, Default)]
pub struct ProcessEnvironment {
    /// Each `TF_VAR_name`, without the prefix.
    pub variables: Vec<(String, String)>,
    pub workspace: Option<String>,
}

impl ProcessEnvironment {
    pub fn current() -> Self {
        let mut environment = Self::default();
        for (name, value) in std::env::vars_os() {
            let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else {
                continue;
            };
            if let Some(variable) = name.strip_prefix("TF_VAR_") {
                environment
                    .variables
                    .push((variable.to_owned(), value.to_owned()));
            }
        }
        environment.workspace = std::env::var("TF_WORKSPACE")
            .ok()
            .filter(|name| !name.is_empty());
        environment
    }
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
