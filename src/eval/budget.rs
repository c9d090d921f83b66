//! The steps that one root module may take.
//!
//! A fleet of a thousand machines needs more than one machine does. So the steps that each value
//! takes on its way to a sink are given back, up to an allowance that grows with the value's size.
//! Runaway work yields little for its steps and gets little back, so it ends as soon as it would
//! without this. Memory that stays in use is never given back.

use crate::limits;
use crate::value::{Footprint, Value};

/// Even the smallest map takes several allocations, and steps have to bound memory too.
pub const STEPS_PER_MAP: u64 = 16;
/// Below this many steps, memory is not worth measuring.
const UNMEASURED_STEPS: u64 = limits::ROOT_STEPS / 8;
const LEAST_ALLOWANCE: u64 = 10_000;
const ALLOWANCE_PER_BYTE: u64 = 2;

#[derive(Default)]
pub struct Budget {
    spent: u64,
    spent_at_last_value: u64,
    refunded: u64,
    /// The part of the allowances that is set aside for running the rules.
    reserved: u64,
    kept: Footprint,
    unmeasured: Vec<Value>,
}

impl Budget {
    pub fn spend(&mut self, steps: u64) {
        self.spent = self.spent.saturating_add(steps);
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn is_used_up(&self) -> bool {
        self.spent > self.total()
    }

    fn total(&self) -> u64 {
        let for_memory = self.kept.bytes() / limits::KEPT_BYTES_PER_STEP;
        limits::ROOT_STEPS.saturating_add(self.refunded.saturating_sub(for_memory))
    }

    /// Notes a value that stays in memory until the root module is done.
    pub fn keep(&mut self, value: &Value) {
        self.unmeasured.push(value.clone());
    }

    /// Gives back the steps since the last call, which led to these values of one attribute.
    pub fn refund<'v>(&mut self, values: impl Iterator<Item = &'v Value>) {
        let steps = self.spent - self.spent_at_last_value;
        self.spent_at_last_value = self.spent;
        if self.is_used_up() {
            return;
        }
        let mut allowance = LEAST_ALLOWANCE;
        let mut cost_of_rules = 0;
        for value in values {
            let summary = value.summary();
            let variants = 1 << summary.choices.min(limits::VARIANTS.ilog2());
            allowance += summary.weight * ALLOWANCE_PER_BYTE;
            cost_of_rules += variants * (1 + summary.weight / limits::BYTES_PER_STEP);
            self.keep(value);
        }
        let left = limits::FLEET_STEPS.saturating_sub(self.refunded + self.reserved);
        let allowance = allowance.min(limits::ALLOWED_STEPS).min(left);
        let reserved = cost_of_rules.min(allowance);
        self.reserved += reserved;
        self.refunded += steps.min(allowance - reserved);
        if self.spent > UNMEASURED_STEPS {
            for value in self.unmeasured.drain(..) {
                self.kept.add(&value);
            }
        }
    }

    /// Frees what was set aside for the rules, however far evaluation overran.
    pub fn start_rules(&mut self) {
        let left = self.total().saturating_sub(self.spent) + self.reserved;
        self.refunded = self.spent.saturating_add(left) - limits::ROOT_STEPS;
        self.reserved = 0;
        self.kept = Footprint::default();
    }
}
