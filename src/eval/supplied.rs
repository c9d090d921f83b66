//! Values for a root module's variables that come from a plan.

use std::collections::HashMap;

use super::Evaluator;
use crate::value::{Cause, Hole, Value};

pub type SuppliedValues = HashMap<String, Value>;

impl Evaluator<'_> {
    /// Call it before any variable is evaluated.
    pub fn supply(&mut self, values: SuppliedValues) {
        self.supplied = Some(values);
    }

    /// A plan leaves out ephemeral variables, so one that it lacks need not have its default.
    pub(super) fn supplied_value(&self, name: &str) -> Option<Value> {
        let unknown = || {
            Hole::new((), format!("var.{name}"), Cause::Unset)
                .constrained()
                .into()
        };
        Some(
            self.supplied
                .as_ref()?
                .get(name)
                .cloned()
                .unwrap_or_else(unknown),
        )
    }
}
