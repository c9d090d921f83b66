//! Inputs that have one value in an environment, though the repository does not say which.

use super::Evaluator;
use crate::value::{Assumptions, Cause, Hole};
use crate::workspace::WorkspaceName;

impl Evaluator<'_> {
    pub(super) fn layered_hole(&mut self, label: &str) -> Hole {
        let hole = Hole::new((), label, Cause::Layered);
        self.layered_inputs.insert(hole.id);
        hole
    }

    /// `terraform.workspace`, where no workspace is given.
    pub(super) fn unknown_workspace(&mut self) -> Hole {
        const LABEL: &str = "terraform.workspace";
        let discovered = self
            .inputs
            .environment
            .as_ref()
            .and_then(|it| it.discovered());
        let is_tied = discovered.is_some_and(|inputs| inputs.workspace == WorkspaceName::Tied);
        if is_tied || self.inputs.plan.is_some() {
            return self.layered_hole(LABEL);
        }
        Hole::new((), LABEL, Cause::Environment)
    }

    /// Whether conditions may never hold in this environment, for want of such an input's value.
    pub fn rests_on_layers(&self, conditions: &Assumptions) -> bool {
        conditions.iter().any(|(guard, _)| {
            let mut inputs = guard.cause.inputs.iter().chain(&*guard.cause.containers);
            inputs.any(|id| self.layered_inputs.contains(id))
        })
    }
}
