//! Runs the rules on every variant of each value that reaches a sink, within the budget.

use std::collections::HashMap;
use std::path::Path;

use super::coverage::CoverageBuilder;
use super::{Analysis, Checker, PayloadPlaces};
use crate::check::{Delivery, Observations, RuleContext, SinkUse, SourceView, Triage, Truths};
use crate::eval::{Evaluator, Trace};
use crate::guard::guarded;
use crate::limits::{self, Limit};
use crate::payload::ApiDocument;
use crate::workspace::Release;

/// What checking one sink use has gathered.
#[derive(Default)]
struct UseResults {
    observations: Observations,
    coverage: CoverageBuilder,
    trace: Trace,
    variants: usize,
}

impl Checker<'_> {
    pub(super) fn check_uses<'w>(
        &self,
        root: &Path,
        evaluator: &mut Evaluator<'w>,
        uses: &[SinkUse<'w>],
        analysis: &mut Analysis,
    ) {
        let mut releases: HashMap<&str, Option<Release>> = HashMap::new();
        for sink_use in uses.iter().filter(|sink_use| {
            self.wants_all_of(root) || self.session.is_wanted(root, &sink_use.trace)
        }) {
            // Reading a variant costs about as much as building it did.
            let cost = 1 + sink_use.value.summary().weight / limits::BYTES_PER_STEP;
            let Some(most_variants) = affordable_variants(evaluator, cost) else {
                let trace = Trace {
                    limits: vec![(Limit::RootSteps, sink_use.span)],
                    ..sink_use.trace.clone()
                };
                let results = UseResults {
                    trace,
                    ..UseResults::default()
                };
                self.report(root, sink_use, results, None, analysis);
                continue;
            };
            let mut release = None;
            if sink_use.sink.depends_on_provider_release() {
                let find = || {
                    if let Some(unit) = self.inputs.terragrunt_unit() {
                        let (provider, notes) = (&sink_use.provider, &mut analysis.notes);
                        let workspace = &self.session.workspace;
                        return workspace.provider_release_of_unit(unit, root, provider, notes);
                    }
                    evaluator
                        .touched
                        .extend(self.session.workspace.indirect_callers(root));
                    self.session.workspace.provider_release(
                        root,
                        &sink_use.provider,
                        &mut analysis.notes,
                    )
                };
                release = releases
                    .entry(&sink_use.provider)
                    .or_insert_with(find)
                    .as_ref();
            }
            let results = self.run_rules(sink_use, release, most_variants);
            evaluator.charge(cost * results.variants as u64);
            self.report(root, sink_use, results, Some(evaluator), analysis);
        }
    }

    /// Checks a value that no module computes.
    pub(super) fn check_use(&self, folder: &Path, sink_use: &SinkUse, analysis: &mut Analysis) {
        let results = self.run_rules(sink_use, None, limits::VARIANTS);
        self.report(folder, sink_use, results, None, analysis);
    }

    fn run_rules(
        &self,
        sink_use: &SinkUse,
        release: Option<&Release>,
        most_variants: usize,
    ) -> UseResults {
        let mut results = UseResults {
            trace: sink_use.trace.clone(),
            ..UseResults::default()
        };
        let check = || self.check_variants(sink_use, release, most_variants, &mut results);
        if let Err(problem) = guarded(sink_use.span, check) {
            results.trace.problems.push(problem);
        }
        if results.observations.were_cut {
            results.trace.limits.push((Limit::Findings, sink_use.span));
        }
        results
    }

    fn check_variants(
        &self,
        sink_use: &SinkUse,
        release: Option<&Release>,
        most: usize,
        results: &mut UseResults,
    ) {
        let name = sink_use.name();
        let (variants, were_widened) = sink_use.variants(most);
        results.variants = variants.len();
        if were_widened {
            results.trace.limits.push((Limit::Variants, sink_use.span));
        }
        for variant in &variants {
            let delivery = Delivery::new(sink_use.sink, variant, release);
            let context = RuleContext {
                sink: sink_use.sink,
                name: &name,
                span: sink_use.span,
                value: &variant.value,
                related: &variant.related,
                delivery: &delivery,
                provider: &sink_use.provider,
                release,
                rests_on_defaults: !sink_use.trace.defaults.is_empty(),
                near_limit: self.settings.near_limit,
                sources: SourceView::new(self.sources()),
            };
            results
                .observations
                .check(&self.settings.rules, &context, variant);
            results
                .coverage
                .add(&variant.value, &delivery, self.session);
            if let Some(limit) = delivery
                .document
                .as_ref()
                .and_then(ApiDocument::limit_reached)
            {
                results.trace.limits.push((limit, sink_use.span));
            }
            for limit in delivery
                .payload
                .iter()
                .flat_map(|payload| payload.limits_reached())
            {
                results.trace.limits.push((limit, sink_use.span));
            }
        }
    }

    fn report<'w>(
        &self,
        root: &Path,
        sink_use: &SinkUse<'w>,
        results: UseResults,
        evaluator: Option<&mut Evaluator<'w>>,
        analysis: &mut Analysis,
    ) {
        let session = self.session;
        let fingerprint = |rule: &str, file: &Path, identity: &str| {
            session.fingerprints.register(rule, file, identity)
        };
        let module = self.sources().name(root);
        let may_not_exist = evaluator
            .as_ref()
            .is_some_and(|it| it.rests_on_layers(&sink_use.assumed));
        let triage = if may_not_exist {
            Triage::default()
        } else {
            triage(results.observations, sink_use, evaluator)
        };
        for mut finding in triage.findings(sink_use, self.sources(), &fingerprint) {
            if !session.is_excluded(finding.span)
                && !session.ignores.cover(self.sources(), &finding)
            {
                finding.occurrences = vec![self.occurrence(&module, &finding)];
                analysis.findings.push(finding);
            } else {
                analysis.ignored.push(finding);
            }
        }
        if !session.is_excluded(sink_use.span) {
            let payload = results.coverage.finish(module, sink_use, &results.trace);
            if let Some(payload) = &payload
                && session.request.wants_detail
            {
                analysis
                    .places
                    .push(PayloadPlaces::new(payload, sink_use, self.sources()));
            }
            analysis
                .payloads
                .extend(payload.map(|payload| self.in_environment(payload)));
        }
        analysis.add_trace(
            &results.trace,
            &format!("{} of {}", sink_use.attribute, sink_use.block_name),
        );
    }
}

/// Constraints are evaluated only where a finding could depend on them.
fn triage<'w>(
    observations: Observations,
    sink_use: &SinkUse<'w>,
    evaluator: Option<&mut Evaluator<'w>>,
) -> Triage {
    let guards = observations.guards(sink_use);
    let (Some(evaluator), Some(instance), false) =
        (evaluator, &sink_use.instance, guards.is_empty())
    else {
        return observations.triage(sink_use, Truths::default());
    };
    let gather = || evaluator.traced(|evaluator| evaluator.constraints_on(instance, &guards));
    let (truths, _) = guarded(sink_use.span, gather).unwrap_or_default();
    let mut triage = observations.triage(sink_use, Truths::new(&truths));
    if evaluator.root_is_called() {
        triage.leave_inputs_to_callers(sink_use);
    }
    triage
}

/// How many variants may be checked, if each costs this many steps. `None` if not even one.
fn affordable_variants(evaluator: &Evaluator, cost: u64) -> Option<usize> {
    const STEPS_FOR_VARIANTS: u64 = limits::PAYLOAD_STEPS / 4;
    if evaluator.is_past_root_budget() {
        return (cost <= limits::LAST_RESORT_STEPS).then_some(1);
    }
    Some((STEPS_FOR_VARIANTS / cost).clamp(1, limits::VARIANTS as u64) as usize)
}
