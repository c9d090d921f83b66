//! Runs the rules on every variant of each value that reaches a sink, within the budget.

use std::collections::HashMap;
use std::path::Path;

use super::coverage::CoverageBuilder;
use super::{Analysis, Checker};
use crate::check::{Delivery, RuleContext, SinkUse, SourceView, Triage};
use crate::eval::{Evaluator, Trace};
use crate::guard::guarded;
use crate::limits::{self, Limit};
use crate::workspace::Release;

/// What checking one sink use has gathered.
#[derive(Default)]
struct UseResults {
    triage: Triage,
    coverage: CoverageBuilder,
    trace: Trace,
    variants: usize,
}

impl Checker<'_> {
    pub(super) fn check_uses(
        &self,
        root: &Path,
        evaluator: &mut Evaluator,
        uses: &[SinkUse],
        analysis: &mut Analysis,
    ) {
        let mut releases: HashMap<&str, Option<Release>> = HashMap::new();
        for sink_use in uses
            .iter()
            .filter(|sink_use| self.session.is_wanted(root, &sink_use.trace))
        {
            // Reading a variant costs about as much as building it did.
            let cost = 1 + sink_use.value.summary().weight / limits::BYTES_PER_STEP;
            let Some(most_variants) = affordable_variants(evaluator, cost) else {
                let trace = Trace {
                    limits: vec![(Limit::RootSteps, sink_use.span)],
                    ..sink_use.trace.clone()
                };
                self.report(
                    root,
                    sink_use,
                    UseResults {
                        trace,
                        ..UseResults::default()
                    },
                    analysis,
                );
                continue;
            };
            let mut release = None;
            if sink_use.sink.depends_on_provider_release() {
                let find = || {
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
            let checked = self.check_use(root, sink_use, release, most_variants, analysis);
            evaluator.charge(cost * checked as u64);
        }
    }

    /// Says how many variants were checked.
    pub(super) fn check_use(
        &self,
        root: &Path,
        sink_use: &SinkUse,
        release: Option<&Release>,
        most_variants: usize,
        analysis: &mut Analysis,
    ) -> usize {
        let mut results = UseResults {
            trace: sink_use.trace.clone(),
            ..UseResults::default()
        };
        let check = || self.check_variants(sink_use, release, most_variants, &mut results);
        if let Err(problem) = guarded(sink_use.span, check) {
            results.trace.problems.push(problem);
        }
        let checked = results.variants;
        self.report(root, sink_use, results, analysis);
        checked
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
                near_limit: self.settings.near_limit,
                sources: SourceView::new(self.sources()),
            };
            results
                .triage
                .check(&self.settings.rules, &context, variant);
            results
                .coverage
                .add(&variant.value, &delivery, self.session);
            for limit in delivery
                .payload
                .iter()
                .flat_map(|payload| payload.limits_reached())
            {
                results.trace.limits.push((limit, sink_use.span));
            }
        }
    }

    fn report(
        &self,
        root: &Path,
        sink_use: &SinkUse,
        results: UseResults,
        analysis: &mut Analysis,
    ) {
        let session = self.session;
        let fingerprint = |rule: &str, file: &Path, identity: &str| {
            session.fingerprints.register(rule, file, identity)
        };
        for finding in results
            .triage
            .findings(sink_use, self.sources(), &fingerprint)
        {
            if !session.is_excluded(finding.span)
                && !session.ignores.cover(self.sources(), &finding)
            {
                analysis.findings.push(finding);
            }
        }
        if !session.is_excluded(sink_use.span) {
            let module = self.sources().name(root);
            analysis
                .payloads
                .extend(results.coverage.finish(module, sink_use, &results.trace));
        }
        analysis.add_trace(
            &results.trace,
            &format!("{} of {}", sink_use.attribute, sink_use.block_name),
        );
    }
}

/// How many variants may be checked, if each costs this many steps. `None` if not even one.
fn affordable_variants(evaluator: &Evaluator, cost: u64) -> Option<usize> {
    const STEPS_FOR_VARIANTS: u64 = limits::PAYLOAD_STEPS / 4;
    if evaluator.is_past_root_budget() {
        return (cost <= limits::LAST_RESORT_STEPS).then_some(1);
    }
    Some((STEPS_FOR_VARIANTS / cost).clamp(1, limits::VARIANTS as u64) as usize)
}
