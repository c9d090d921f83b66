//! What an environment gives its root module.

use std::path::Path;
use std::sync::Arc;

use crate::config::{EnvironmentBlock, Settings};
use crate::engine::{Analysis, Checker, Session};
use crate::source::Problem;
use crate::workspace::{Assignment, Environment, EnvironmentSource, RootInputs, WorkspaceName};

impl Session {
    /// What checks a root module in one environment, unless its configuration is broken.
    pub(in crate::engine) fn checker_in(
        &self,
        root: &Path,
        environment: &Option<Arc<Environment>>,
    ) -> Result<Checker<'_>, &Problem> {
        let unit = environment.as_ref().and_then(|it| it.terragrunt_unit());
        let checker = self.checker(unit.map_or(root, |unit| unit.folder()))?;
        let Some(environment) = environment else {
            return Ok(checker);
        };
        let key = (root.to_owned(), environment.clone());
        let inputs = self
            .inputs
            .get_or_init(&key, || self.inputs_in(checker.settings, environment));
        Ok(Checker { inputs, ..checker })
    }

    /// An environment's own values are stronger than those that a configuration gives every
    /// environment, and weaker than the flags.
    fn inputs_in(&self, settings: &Settings, environment: &Arc<Environment>) -> RootInputs {
        let overrides = &self.request.overrides;
        let mut inputs = RootInputs {
            environment: Some(environment.clone()),
            ..settings.inputs.clone()
        };
        let first_flag = inputs.assignments.len() - overrides.assignments.len();
        let mut flags = inputs.assignments.split_off(first_flag);
        let mut own: Vec<_> = environment
            .variable_files()
            .iter()
            .cloned()
            .map(Assignment::File)
            .collect();
        match &environment.source {
            EnvironmentSource::Discovered(discovered) => {
                own.push(Assignment::Layered(discovered.layered_variables.clone()));
                if let WorkspaceName::Known(name) = &discovered.workspace {
                    inputs.process.workspace = Some(name.clone());
                }
                // Then `--var-file` describes another environment than this one.
                if !overrides.asks_for_environments() {
                    flags.retain(|flag| flag.file().is_none());
                }
            }
            EnvironmentSource::Plan | EnvironmentSource::PlanWithoutCode => {
                inputs.plan = overrides.plan.clone()
            }
            EnvironmentSource::Workspace(name) => inputs.process.workspace = Some(name.clone()),
            EnvironmentSource::Terragrunt(_) => {}
            EnvironmentSource::Configured(_) => {
                let is_own =
                    |block: &&EnvironmentBlock| Some(&block.name) == environment.name.as_ref();
                if let Some(block) = settings.environments.iter().find(is_own) {
                    own.extend(block.variables.clone());
                    inputs.process.workspace = block.workspace.clone().or(inputs.process.workspace);
                }
            }
        }
        let place = flags
            .iter()
            .position(|flag| matches!(flag, Assignment::EachOf(_)));
        let place = place.unwrap_or(0);
        flags.splice(place..place, own);
        inputs.assignments.extend(flags);
        inputs
    }
}

impl<'s> Checker<'s> {
    pub fn environment(&self) -> Option<&'s Environment> {
        self.inputs.environment.as_deref()
    }

    pub fn environment_name(&self) -> Option<&'s str> {
        self.environment()?.name.as_deref()
    }

    /// Whether every payload of a root module was asked about, in this environment.
    pub(in crate::engine) fn wants_all_of(&self, root: &Path) -> bool {
        self.session.selection.wants_all_of(root)
            || self.inputs.plan.is_some()
            || self
                .environment()
                .is_some_and(|it| self.session.is_pointed_at(it))
    }

    /// Terraform refuses a broken variable file even if no payload needs it.
    pub(in crate::engine) fn check_variable_files(&self, analysis: &mut Analysis) {
        for file in self
            .environment()
            .into_iter()
            .flat_map(Environment::variable_files)
        {
            analysis.touched.insert(file.clone());
            analysis
                .problems
                .extend(self.session.workspace.problem_of_values(file));
        }
    }
}
