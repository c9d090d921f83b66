//! What an environment gives its root module.

use std::path::Path;
use std::sync::Arc;

use crate::engine::{Checker, Session};
use crate::eval::Evaluator;
use crate::source::Problem;
use crate::workspace::{Environment, EnvironmentSource, RootInputs};

impl Session {
    /// What checks a root module in one environment, unless its configuration is broken.
    pub(in crate::engine) fn checker_in(
        &self,
        root: &Path,
        environment: &Option<Arc<Environment>>,
    ) -> Result<Checker<'_>, &Problem> {
        let checker = self.checker(root)?;
        let Some(environment) = environment else {
            return Ok(checker);
        };
        let key = (root.to_owned(), environment.clone());
        let inputs = self.inputs.get_or_init(&key, || RootInputs {
            environment: Some(environment.clone()),
            ..checker.inputs.clone()
        });
        Ok(Checker { inputs, ..checker })
    }
}

impl<'s> Checker<'s> {
    pub fn environment(&self) -> Option<&'s Environment> {
        self.inputs.environment.as_deref()
    }

    /// Gives the evaluator the values that no flag or variable file holds.
    pub(in crate::engine) fn supply_values(&self, _evaluator: &mut Evaluator<'s>) {
        let Some(environment) = self.environment() else {
            return;
        };
        match &environment.source {
            EnvironmentSource::Discovered(_) | EnvironmentSource::Configured => {}
        }
    }
}
