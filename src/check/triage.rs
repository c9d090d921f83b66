//! Gathers what the rules say of each variant of a value, and decides under which conditions each
//! fault is certain.

use std::collections::HashMap;

use super::{Diagnosis, Rule, RuleContext, SinkUse, Variant};
use crate::finding::Severity;
use crate::limits;
use crate::source::Span;
use crate::value::Assumptions;

#[derive(Default)]
pub struct Triage {
    /// The conditions of each variant.
    variants: Vec<Assumptions>,
    hits: Vec<RuleHit>,
    by_place: HashMap<(&'static str, Option<Span>), usize>,
}

/// One rule at one place, and the variants in which it fires.
pub(super) struct RuleHit {
    pub rule: &'static Rule,
    /// The mildest of the variants' diagnoses, which is the one that holds in all of them.
    pub diagnosis: Diagnosis,
    pub severity: Severity,
    variants: Vec<usize>,
}

impl Triage {
    /// Runs the rules, each of which has the given severity at most, on one more variant.
    pub fn check(
        &mut self,
        rules: &[(&'static Rule, Severity)],
        context: &RuleContext,
        variant: &Variant,
    ) {
        let index = self.variants.len();
        self.variants.push(variant.conditions.clone());
        for &(rule, configured) in rules {
            for diagnosis in rule
                .run(context)
                .into_iter()
                .take(limits::FINDINGS_PER_RULE)
            {
                let severity = if diagnosis.may_be_placeholder && context.is_wholly_default() {
                    Severity::Notice
                } else {
                    diagnosis.certainty.cap(configured.min(diagnosis.at_most))
                };
                self.add(RuleHit {
                    rule,
                    diagnosis,
                    severity,
                    variants: vec![index],
                });
            }
        }
    }

    fn add(&mut self, hit: RuleHit) {
        let place = (hit.rule.info.name, hit.diagnosis.span);
        let Some(&position) = self.by_place.get(&place) else {
            self.by_place.insert(place, self.hits.len());
            self.hits.push(hit);
            return;
        };
        let known = &mut self.hits[position];
        if known.variants.ends_with(&hit.variants) {
            return;
        }
        known.variants.extend(hit.variants);
        if hit.severity < known.severity {
            known.diagnosis = hit.diagnosis;
            known.severity = hit.severity;
        }
    }

    pub(super) fn hits(&self) -> &[RuleHit] {
        &self.hits
    }

    pub(super) fn is_in_every_variant(&self, hit: &RuleHit) -> bool {
        hit.variants.len() == self.variants.len()
    }

    /// The fewest conditions under which a fault is certain. `None` if they might never hold
    /// together.
    pub(super) fn conditions(&self, hit: &RuleHit, sink_use: &SinkUse) -> Option<Assumptions> {
        for &index in &hit.variants {
            let mut needed = self.variants[index].clone();
            for (guard, _) in self.variants[index].iter().rev() {
                let fewer = needed.without(guard);
                if sink_use.conditions.decides(guard).is_none() && self.implies(&fewer, hit) {
                    needed = fewer;
                }
            }
            if can_hold_together(&needed, &sink_use.assumed) {
                return Some(needed);
            }
        }
        None
    }

    /// Whether every variant that the conditions allow has the fault.
    fn implies(&self, conditions: &Assumptions, hit: &RuleHit) -> bool {
        self.variants.iter().enumerate().all(|(index, variant)| {
            let is_ruled_out = conditions
                .iter()
                .any(|(guard, side)| variant.decides(guard) == Some(!side));
            is_ruled_out || hit.variants.contains(&index)
        })
    }
}

fn can_hold_together(needed: &Assumptions, assumed: &Assumptions) -> bool {
    needed.iter().all(|(guard, _)| {
        let mut others = needed.iter().chain(assumed.iter());
        !guard.is_implied && !others.any(|(other, _)| guard.is_entangled_with(other))
    })
}
