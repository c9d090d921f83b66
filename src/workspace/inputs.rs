//! What one evaluation of a root module is given from outside.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Environment;
use crate::plan::Plan;

#[derive(Clone, Default)]
pub struct RootInputs {
    pub environment: Option<Arc<Environment>>,
    /// Set only in the plan's own environment. It gives the variables in place of every file.
    pub plan: Option<Arc<Plan>>,
    /// Weakest first.
    pub assignments: Vec<Assignment>,
    pub process: ProcessEnvironment,
    pub calls: Calls,
    pub local_copies: super::LocalCopies,
    /// The real paths of the folder that `--chdir` names, and of the one that the command was
    /// started in.
    pub chdir: Option<(PathBuf, PathBuf)>,
}

impl RootInputs {
    /// What `path.cwd` is for a root module. Terraform's `-chdir` leaves it where Terraform was
    /// started, and any other root module is taken to be run in its own folder.
    pub fn working_directory<'a>(&'a self, root: &'a Path) -> &'a Path {
        match &self.chdir {
            Some((target, started_in)) if target == root => started_in,
            _ => root,
        }
    }
}

/// A `--var` or a `--var-file`, or the same in the configuration file.
#[derive(Clone, Debug)]
pub enum Assignment {
    Value {
        name: String,
        text: String,
    },
    File(PathBuf),
    /// The `variables` of a configuration file, or of the environment block with this name in it.
    Block(PathBuf, Option<String>),
    /// What a shell makes of `--var-file envs/*.tfvars`. Each file is an environment, whose values
    /// take this place.
    EachOf(Vec<PathBuf>),
    /// Variables that a file may set, which is not known to be used.
    Layered(BTreeSet<String>),
}

impl Assignment {
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Value { .. } | Self::EachOf(_) | Self::Layered(_) => None,
            Self::File(path) | Self::Block(path, _) => Some(path),
        }
    }
}

/// What Terraform reads from environment variables.
#[derive(Clone, Debug, Default)]
pub struct ProcessEnvironment {
    /// Each `TF_VAR_name`, without the prefix.
    pub variables: Vec<(String, String)>,
    pub workspace: Option<String>,
    /// `TF_DATA_DIR`, which stands for `.terraform` and may be relative to each root module.
    pub data_folder: Option<PathBuf>,
}

impl ProcessEnvironment {
    /// Where Terraform keeps what it knows of a root module's downloads and workspace.
    pub fn data_folder_of(&self, root: &Path) -> PathBuf {
        let chosen = self.data_folder.as_deref();
        path_clean::clean(root.join(chosen.unwrap_or(Path::new(".terraform"))))
    }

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
        environment.data_folder = std::env::var_os("TF_DATA_DIR")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_root_that_chdir_names_keeps_the_starting_folder() {
        let inputs = RootInputs {
            chdir: Some(("/repo/env".into(), "/repo".into())),
            ..RootInputs::default()
        };
        for (root, expected) in [("/repo/env", "/repo"), ("/repo/env/a", "/repo/env/a")] {
            assert_eq!(
                inputs.working_directory(Path::new(root)),
                Path::new(expected)
            );
        }
    }
}
