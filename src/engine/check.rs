//! Runs the rules on every variant of a site's value.

use std::collections::HashMap;
use std::path::Path;

use super::coverage::CoverageBuilder;
use super::sites::Site;
use super::triage::Verdicts;
use super::{Analysis, Checker};
use crate::check::{RelatedValue, RuleContext};
use crate::eval::{Evaluator, Trace};
use crate::guard::guarded;
use crate::limits::{self, Limit};
use crate::payload::json_member;
use crate::value::{Assumptions, Value};
use crate::workspace::Release;

/// One way that a site can turn out.
pub struct Variant {
    /// The conditions that lead to it, beyond those that the site's existence implies.
    pub conditions: Assumptions,
    pub value: Value,
    pub companions: Vec<(RelatedValue, Value)>,
}

impl Site<'_> {
    /// At most `most` variants, and whether there would have been more.
    pub fn variants(&self, most: usize) -> (Vec<Variant>, bool) {
        let Some(given) = self.assumed.merged(&self.conditions) else { return (Vec::new(), false) };
        let together = Value::tuple(
            [&self.value].into_iter().chain(self.companions.iter().map(|(_, value)| value)).cloned().collect(),
        );
        let variants = together.variants(&given, most);
        let variant = |(world, together): (Assumptions, Value)| {
            let (value, companions) = together.as_items().and_then(<[Value]>::split_first).unwrap_or((&together, &[]));
            Variant {
                conditions: Assumptions(world.0[self.assumed.len()..].to_vec()),
                value: self.sink.json_key.as_ref().map_or(value.clone(), |key| json_member(value, key)),
                companions: self.companions.iter().map(|(role, _)| *role).zip(companions.iter().cloned()).collect(),
            }
        };
        (variants.each.into_iter().map(variant).collect(), variants.were_widened)
    }
}

impl Checker<'_> {
    pub(super) fn check_sites(&self, root: &Path, evaluator: &mut Evaluator, sites: &[Site], analysis: &mut Analysis) {
        let mut releases: HashMap<&str, Option<Release>> = HashMap::new();
        for site in sites.iter().filter(|site| self.session.is_wanted(root, &site.trace)) {
            let release = site.sink.depends_on_provider_release().then(|| {
                releases
                    .entry(&site.provider)
                    .or_insert_with(|| {
                        self.session.workspace.provider_release(root, &site.provider, &mut analysis.notes)
                    })
                    .as_ref()
            });
            // Reading a variant costs about as much as building it did.
            let cost = 1 + site.value.summary().weight / limits::BYTES_PER_STEP;
            let most = if evaluator.is_past_root_budget() {
                1
            } else {
                (limits::PAYLOAD_STEPS / 4 / cost).clamp(1, limits::VARIANTS as u64)
            };
            if evaluator.is_past_root_budget() && cost > limits::LAST_RESORT_STEPS {
                let trace = Trace { limits: vec![(Limit::RootSteps, site.span)], ..site.trace.clone() };
                analysis.add_trace(&trace, &site.block_name);
                analysis.payloads.extend(CoverageBuilder::default().finish(self.session, root, site, &trace));
                continue;
            }
            evaluator.charge(cost * self.check_site(root, site, release.flatten(), most as usize, analysis) as u64);
        }
    }

    /// Says how many variants were checked.
    pub(super) fn check_site(
        &self,
        root: &Path,
        site: &Site,
        release: Option<&Release>,
        most: usize,
        analysis: &mut Analysis,
    ) -> usize {
        let (name, mut trace) = (site.name(), site.trace.clone());
        let (mut tally, mut verdicts) = (CoverageBuilder::default(), Verdicts::default());
        let outcome = guarded(site.span, || {
            let (variants, were_widened) = site.variants(most);
            trace.limits.extend(were_widened.then_some((Limit::Variants, site.span)));
            for variant in &variants {
                let subject = self.subject(site, &name, variant, release);
                verdicts.add(
                    &subject,
                    variant,
                    self.settings.rules.iter().map(|&(rule, severity)| (rule, severity, (rule.check)(&subject))),
                );
                tally.add(&subject, self.session.request.wants_detail);
                trace.limits.extend(subject.limit_reached().map(|limit| (limit, site.span)));
            }
            variants.len()
        });
        trace.problems.extend(outcome.clone().err());
        analysis.findings.extend(verdicts.findings(self.session, site));
        analysis.payloads.extend(
            tally.finish(self.session, root, site, &trace).filter(|payload| !self.session.is_excluded(payload.span)),
        );
        analysis.add_trace(&trace, &format!("{} of {}", site.attribute, site.block_name));
        outcome.unwrap_or(1)
    }

    pub(super) fn subject<'a>(
        &'a self,
        site: &'a Site,
        name: &'a str,
        variant: &'a Variant,
        release: Option<&'a Release>,
    ) -> RuleContext<'a> {
        RuleContext {
            sink: site.sink,
            name,
            span: site.span,
            value: &variant.value,
            companions: &variant.companions,
            release,
            near_limit: self.settings.near_limit,
            sources: self.sources(),
            parsed: Default::default(),
        }
    }
}
