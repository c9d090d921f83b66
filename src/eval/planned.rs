//! Fills the unknown attributes of resources and data sources from a plan.

use super::{Evaluator, Instance};
use crate::limits;
use crate::plan::is_digest;
use crate::value::{Secrecy, Value};

impl<'w> Evaluator<'w> {
    /// The planned value of an attribute of which nothing is known. Anything else is better left as
    /// it is, since it knows where it was written.
    pub(super) fn planned_or(&mut self, instance: &Instance<'w>, name: &str, own: Value) -> Value {
        let (Some(plan), Some(hole)) = (&self.inputs.plan, own.as_hole()) else {
            return own;
        };
        let mut steps = self.calls_to(instance.env.scope);
        steps.push(instance);
        let names = steps
            .iter()
            .map(|step| format!("{}{}", step.name, step.key_suffix()));
        let Some(resource) = plan.resource(&Vec::from_iter(names).join(".")) else {
            return own;
        };
        let values = resource.parse();
        let cost_of_parsing = resource.length() as u64 / limits::BYTES_PER_STEP;
        let planned = values.whole().member(name);
        let is_argument = instance.definition.expr(name).is_some();
        if planned.is_unknown()
            || planned.json.is_null()
            || is_argument && planned.json.as_str().is_some_and(is_digest)
        {
            self.charge(cost_of_parsing);
            return own;
        }
        // Other instances have other values.
        for step in steps {
            step.note_key_read();
        }
        let value = planned
            .to_value(&hole.label)
            .with_secrecy(own.summary().secrecy);
        self.charge(cost_of_parsing);
        self.charge_for(&value);
        if name == "rendered" && resource.secret_rendering().is_some() {
            return value.with_secrecy(Secrecy::SENSITIVE);
        }
        value
    }
}
