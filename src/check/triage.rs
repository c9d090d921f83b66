//! Gathers what the rules say of each variant of a value, and decides under which conditions each
//! fault is certain.

use std::rc::Rc;

use foldhash::HashMap;

use super::{Diagnosis, Rule, RuleContext, SinkUse, Standing, Truths, Variant};
use crate::finding::Severity;
use crate::limits;
use crate::value::{Assumptions, Cause, EvalError, Guard};

/// What the rules say of each variant, before it is known which variants can occur.
#[derive(Default)]
pub struct Observations {
    variants: Vec<Observed>,
    /// A rule found more in one variant than is reported.
    pub were_cut: bool,
}

struct Observed {
    conditions: Assumptions,
    failure: Option<EvalError>,
    hits: Vec<RuleHit>,
}

/// The faults of the variants that can occur.
#[derive(Default)]
pub struct Triage {
    /// The conditions of each variant.
    variants: Vec<Assumptions>,
    hits: Vec<RuleHit>,
    constraints: Truths,
}

/// One rule at one place, and the variants in which it fires.
pub(super) struct RuleHit {
    pub rule: &'static Rule,
    /// The mildest of the variants' diagnoses, which is the one that holds in all of them.
    pub diagnosis: Diagnosis,
    pub severity: Severity,
    variants: Vec<usize>,
}

impl Observations {
    /// Runs the rules, each of which has the given severity at most, on one more variant.
    pub fn check(
        &mut self,
        rules: &[(&'static Rule, Severity)],
        context: &RuleContext,
        variant: &Variant,
    ) {
        let mut hits = Vec::new();
        for &(rule, configured) in rules {
            let mut diagnoses = rule.run(context);
            self.were_cut |= diagnoses.len() > limits::FINDINGS_PER_RULE;
            diagnoses.truncate(limits::FINDINGS_PER_RULE);
            for diagnosis in diagnoses {
                let severity = if diagnosis.may_be_placeholder && context.is_wholly_default() {
                    Severity::Notice
                } else {
                    diagnosis.certainty.cap(configured.min(diagnosis.at_most))
                };
                hits.push(RuleHit {
                    rule,
                    diagnosis,
                    severity,
                    variants: Vec::new(),
                });
            }
        }
        self.variants.push(Observed {
            conditions: variant.conditions.clone(),
            failure: variant.value.clone().into_result().err(),
            hits,
        });
    }

    /// The conditions that a finding could depend on, each once. Empty if nothing was found.
    pub fn guards(&self, sink_use: &SinkUse) -> Vec<Rc<Guard>> {
        if self.variants.iter().all(|variant| variant.hits.is_empty()) {
            return Vec::new();
        }
        let sides = self
            .variants
            .iter()
            .flat_map(|variant| variant.conditions.iter());
        let mut guards: Vec<_> = sides
            .chain(sink_use.assumed.iter())
            .map(|(guard, _)| guard.clone())
            .collect();
        guards.sort_by_key(|guard| guard.id);
        guards.dedup_by_key(|guard| guard.id);
        guards
    }

    fn drop_what_inputs_may_mend(&mut self, sink_use: &SinkUse) {
        let rests_on_defaults = !sink_use.trace.defaults.is_empty();
        let always_fails = self
            .variants
            .iter()
            .all(|variant| !variant.hits.is_empty() && variant.failure.is_some());
        for variant in &mut self.variants {
            variant.hits.retain(|hit| match hit.diagnosis.standing {
                Standing::Always => true,
                Standing::WithoutDefaults => !rests_on_defaults,
                Standing::ForEveryInput => !rests_on_defaults && always_fails,
            });
        }
    }

    pub fn triage(mut self, sink_use: &SinkUse, constraints: Truths) -> Triage {
        self.drop_what_inputs_may_mend(sink_use);
        let mut triage = Triage {
            constraints,
            ..Triage::default()
        };
        let mut by_place = HashMap::default();
        for variant in self.variants {
            let conditions = sink_use.assumed.merged(&variant.conditions);
            if variant.is_refused(sink_use)
                || conditions.is_none_or(|all| triage.constraints.rule_out(&all))
            {
                continue;
            }
            let index = triage.variants.len();
            triage.variants.push(variant.conditions);
            for mut hit in variant.hits {
                hit.variants.push(index);
                // That one image tolerates a fault does not excuse it on another.
                let is_tolerated =
                    hit.severity == Severity::Notice && hit.diagnosis.machine_defaults.is_some();
                let place = (hit.rule.info.name, hit.diagnosis.span, is_tolerated);
                let position = *by_place.entry(place).or_insert(triage.hits.len());
                match triage.hits.get_mut(position) {
                    Some(known) => known.absorb(hit),
                    None => triage.hits.push(hit),
                }
            }
        }
        triage.join_faults_on_every_side(sink_use);
        triage
    }
}

impl Observed {
    /// Whether Terraform stops here with an error of its own, so that nothing is delivered. An
    /// error that a placeholder default may have caused goes away with real inputs.
    fn is_refused(&self, sink_use: &SinkUse) -> bool {
        let Some(error @ EvalError::Invalid { .. }) = &self.failure else {
            return false;
        };
        self.hits.is_empty()
            && (sink_use.trace.defaults.is_empty() || error.is_unknown_key_not_found())
    }
}

impl RuleHit {
    fn absorb(&mut self, other: Self) {
        let count = self.variants.len();
        for index in other.variants {
            if !self.variants.contains(&index) {
                self.variants.push(index);
            }
        }
        if self.variants.len() > count && other.severity < self.severity {
            self.diagnosis = other.diagnosis;
            self.severity = other.severity;
        }
    }
}

impl Triage {
    pub(super) fn hits(&self) -> &[RuleHit] {
        &self.hits
    }

    pub(super) fn is_in_every_variant(&self, hit: &RuleHit) -> bool {
        hit.variants.len() == self.variants.len()
    }

    /// Where every variant has a fault, and none can be reported for doubt about its conditions,
    /// one of them is still certain to occur. They become one hit.
    fn join_faults_on_every_side(&mut self, sink_use: &SinkUse) {
        let is_fault = |hit: &RuleHit| hit.severity > Severity::Notice;
        let faults = || self.hits.iter().filter(|hit| is_fault(hit));
        let has_fault = |index| faults().any(|hit| hit.variants.contains(&index));
        if !(0..self.variants.len()).all(has_fault)
            || faults().any(|hit| self.conditions(hit, sink_use).is_some())
        {
            return;
        }
        let mut faults = self.hits.extract_if(.., |hit| is_fault(hit));
        let Some(mut joined) = faults.next() else {
            return;
        };
        for other in faults {
            let label = "the fault on another side of the condition".to_owned();
            let span = other.diagnosis.span.unwrap_or(sink_use.span);
            joined.diagnosis.related.push((span, label));
            joined.severity = joined.severity.min(other.severity);
        }
        joined.variants = (0..self.variants.len()).collect();
        self.hits.push(joined);
    }

    /// For a module that the repository calls. Its calls show which sides of its own inputs are
    /// taken, so a fault on one of those sides is no more than a notice here.
    pub fn leave_inputs_to_callers(&mut self, sink_use: &SinkUse) {
        for position in 0..self.hits.len() {
            let conditions = self
                .conditions(&self.hits[position], sink_use)
                .unwrap_or_default();
            if conditions
                .iter()
                .any(|(guard, _)| guard.cause.cause == Cause::Unset)
            {
                self.hits[position].severity = Severity::Notice;
            }
        }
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
            if self.constraints.allow(&needed, &sink_use.assumed) {
                return Some(needed);
            }
        }
        None
    }

    /// Whether every variant that the conditions allow has the fault.
    fn implies(&self, conditions: &Assumptions, hit: &RuleHit) -> bool {
        self.variants.iter().enumerate().all(|(index, variant)| {
            hit.variants.contains(&index) || variant.merged(conditions).is_none()
        })
    }
}
