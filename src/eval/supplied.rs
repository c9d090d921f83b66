//! Values for a root module's variables that were computed outside it.

use std::collections::HashMap;

use super::memo::Input;
use super::{Evaluator, Trace};
use crate::source::Span;
use crate::value::{Hole, Step, Value};

/// They are weaker than every flag and file, as Terragrunt's inputs are.
#[derive(Default)]
pub struct SuppliedValues {
    pub by_name: HashMap<String, SuppliedValue>,
    /// Set if any other variable may be given too. Each is then a member of this hole.
    pub unknown_rest: Option<Hole>,
}

pub struct SuppliedValue {
    pub value: Value,
    /// Where the variable is named.
    pub place: Option<Span>,
    /// What computing the value read and ran into.
    pub trace: Trace,
}

impl Evaluator<'_> {
    /// Call it before any variable is evaluated.
    pub fn supply(&mut self, values: SuppliedValues) {
        self.supplied = values;
    }

    pub(super) fn supplied_value(&mut self, name: &str) -> Option<Value> {
        let Some(supplied) = self.supplied.by_name.get(name) else {
            let rest = self.supplied.unknown_rest.as_ref()?;
            return Some(rest.member_input(name, &format!("var.{name}")).into());
        };
        let trace = &supplied.trace;
        let memo = &mut self.memo;
        memo.record_all(trace.files.iter().copied().map(Input::File));
        memo.record_all(trace.paths.iter().cloned().map(Input::Path));
        memo.record_all(trace.problems.iter().cloned().map(Input::Problem));
        memo.record_all(trace.notes.iter().cloned().map(Input::Note));
        for (limit, span) in &trace.limits {
            memo.record(Input::Limit(*limit, *span));
        }
        let Some(place) = supplied.place else {
            return Some(supplied.value.clone());
        };
        memo.record(Input::File(place.file));
        let assigned = Step::Assigned(place);
        Some(
            supplied
                .value
                .map_origins(&mut |origin| origin.then(&assigned)),
        )
    }
}
