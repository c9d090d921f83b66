//! What flags and environment variables lay over every configuration file.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::plan::Plan;
use crate::workspace::{Assignment, Calls, ProcessEnvironment};

/// All paths are absolute.
#[derive(Clone, Default)]
pub struct Overrides {
    /// The one configuration file for every root module, in place of the nearest.
    pub config_file: Option<PathBuf>,
    /// Real paths of folders that may be read besides the repository.
    pub allowed_paths: Vec<PathBuf>,
    pub rules: RuleFlags,
    /// Weakest first. All are stronger than those of a configuration file.
    pub assignments: Vec<Assignment>,
    /// The names that `--environment` gives.
    pub environments: Vec<String>,
    pub plan: Option<Arc<Plan>>,
    pub process: ProcessEnvironment,
    /// The folder that `--chdir` names, and the one that the command was started in.
    pub chdir: Option<(PathBuf, PathBuf)>,
    pub calls: Calls,
}

impl Overrides {
    /// The real paths of the files that `--var-file` was given at once, as by a shell's pattern.
    pub fn alternative_files(&self) -> &[PathBuf] {
        for assignment in &self.assignments {
            if let Assignment::EachOf(files) = assignment {
                return files;
            }
        }
        &[]
    }

    pub fn asks_for_environments(&self) -> bool {
        !self.environments.is_empty() || !self.alternative_files().is_empty()
    }
}

/// The names that `--only`, `--enable-rule` and `--disable-rule` give.
#[derive(Clone, Default)]
pub struct RuleFlags {
    pub only: Vec<&'static str>,
    pub enabled: Vec<&'static str>,
    pub disabled: Vec<&'static str>,
}

/// The rules that a configuration file switches on or off, by name.
pub(super) type Switches = HashMap<&'static str, bool>;

impl RuleFlags {
    /// The precedence is tflint's.
    pub(super) fn is_on(&self, rule: &str, switches: &Switches) -> bool {
        if !self.only.is_empty() {
            return self.only.contains(&rule);
        }
        if self.disabled.contains(&rule) {
            return false;
        }
        self.enabled.contains(&rule) || switches.get(rule) != Some(&false)
    }
}
