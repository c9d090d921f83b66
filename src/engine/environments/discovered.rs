//! The environments that a root module's variable files and workspaces amount to.

use std::collections::BTreeSet;
use std::path::Path;

use super::layers;
use super::variable_file::{VariableFile, steps_from};
use crate::engine::Session;
use crate::workspace::{DiscoveredInputs, Environment, EnvironmentSource, WorkspaceName};

/// Terraform's name for the workspace that always exists, and ours for the inputs that need no flag.
const DEFAULT: &str = "default";

impl Session {
    /// Empty if nothing tells of any environment.
    pub(super) fn discovered_environments(
        &self,
        root: &Path,
        files: &[&VariableFile],
    ) -> Vec<Environment> {
        let mut by_name = layers::environments(root, files);
        let variables = files.iter().flat_map(|file| &file.variables);
        let mut without_files = DiscoveredInputs {
            layered_variables: variables.cloned().collect(),
            ..DiscoveredInputs::default()
        };
        let mentioned = self.workspaces_mentioned(root);
        if let Some(mentioned) = &mentioned {
            let existing = self.existing_workspaces(root);
            for (name, inputs) in &mut by_name {
                let is_workspace = existing.contains(name)
                    || mentioned.contains(name)
                    || is_filed_as_workspace(root, name, inputs);
                inputs.workspace = if is_workspace {
                    WorkspaceName::Known(name.clone())
                } else {
                    WorkspaceName::Tied
                };
            }
            for name in existing {
                by_name.entry(name.clone()).or_insert(DiscoveredInputs {
                    workspace: WorkspaceName::Known(name),
                    ..without_files.clone()
                });
            }
        }
        if by_name.is_empty() {
            return Vec::new();
        }

        let mut environments = Vec::new();
        // The files that Terraform loads by itself may be all that one environment has. And a fault
        // that needs only some workspace must still be found where the workspaces are not known.
        let automatic = self.workspace.automatic_variables(root);
        for name in automatic.iter().flatten() {
            without_files.layered_variables.remove(name);
        }
        if automatic.is_some() && !files.is_empty() && !by_name.contains_key(DEFAULT) {
            by_name.insert(DEFAULT.to_owned(), without_files);
        } else if mentioned.is_some() {
            environments.push(discovered(None, without_files));
        }
        for (name, inputs) in by_name {
            environments.push(discovered(Some(name), inputs));
        }
        environments
    }

    /// `None` unless the module's results may depend on a workspace that is not given.
    fn workspaces_mentioned(&self, root: &Path) -> Option<BTreeSet<String>> {
        if self.request.overrides.process.workspace.is_some() {
            return None;
        }
        let mut all: Option<BTreeSet<String>> = None;
        for module in self.workspace.reachable(root).iter() {
            if let Some(names) = &module.workspace_names {
                all.get_or_insert_default().extend(names.iter().cloned());
            }
        }
        all
    }

    /// Many modules are written to fail in the default workspace, so it counts only on request.
    fn existing_workspaces(&self, root: &Path) -> BTreeSet<String> {
        let overrides = &self.request.overrides;
        let mut names = self.workspace.workspaces_with_state(root);
        names.extend(self.workspace.selected_workspace(root, &overrides.process));
        names.remove(DEFAULT);
        if overrides.environments.iter().any(|name| name == DEFAULT) {
            names.insert(DEFAULT.to_owned());
        }
        names
    }
}

/// As `workspaces/prod.tfvars` is.
fn is_filed_as_workspace(root: &Path, name: &str, inputs: &DiscoveredInputs) -> bool {
    let Some(file) = inputs.files.last() else {
        return false;
    };
    !name.contains('/')
        && steps_from(root, file)
            .iter()
            .any(|step| step == "workspaces")
}

fn discovered(name: Option<String>, inputs: DiscoveredInputs) -> Environment {
    Environment {
        name,
        source: EnvironmentSource::Discovered(inputs),
    }
}
