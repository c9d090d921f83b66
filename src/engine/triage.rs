//! Turns what the rules said of each variant into findings: how certain, how severe, and where.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::Session;
use super::check::Variant;
use super::sites::Site;
use crate::check::{Diagnosis, RuleContext};
use crate::finding::{Certainty, Finding, Severity};
use crate::rules::Rule;
use crate::source::Span;
use crate::value::{Assumptions, Guard};
use crate::wording::listed;

/// The rules' verdicts on one site.
#[derive(Default)]
pub struct Verdicts {
    worlds: Vec<Assumptions>,
    faults: Vec<RuleHit>,
    by_place: HashMap<(&'static str, Option<Span>), usize>,
}

/// One rule at one place, and the variants in which it fires.
struct RuleHit {
    rule: &'static Rule,
    /// The mildest of the variants' diagnoses, which is the one that holds in all of them.
    diagnosis: Diagnosis,
    severity: Severity,
    variants: Vec<usize>,
}

impl Verdicts {
    pub fn add(
        &mut self,
        subject: &RuleContext,
        variant: &Variant,
        results: impl Iterator<Item = (&'static Rule, Severity, Vec<Diagnosis>)>,
    ) {
        /// More of one kind in one payload tell nobody anything.
        const MOST_PER_RULE: usize = 100;
        let index = self.worlds.len();
        self.worlds.push(variant.conditions.clone());
        for (rule, severity, diagnoses) in results {
            for diagnosis in diagnoses.into_iter().take(MOST_PER_RULE) {
                let is_placeholder = diagnosis.may_be_placeholder && subject.is_wholly_default();
                let severity = if is_placeholder {
                    Severity::Notice
                } else {
                    diagnosis.certainty.cap(severity.min(diagnosis.at_most))
                };
                let position = *self.by_place.entry((rule.info.name, diagnosis.span)).or_insert(self.faults.len());
                match self.faults.get_mut(position) {
                    None => self.faults.push(RuleHit { rule, diagnosis, severity, variants: vec![index] }),
                    Some(fault) if fault.variants.last() == Some(&index) => {}
                    Some(fault) => {
                        fault.variants.push(index);
                        if severity < fault.severity {
                            (fault.diagnosis, fault.severity) = (diagnosis, severity);
                        }
                    }
                }
            }
        }
    }

    pub fn findings(self, session: &Session, site: &Site) -> Vec<Finding> {
        let findings = self
            .faults
            .iter()
            .filter_map(|fault| Some(finding(session, site, fault, &self.conditions(fault, site)?, self.worlds.len())));
        findings
            .filter(|finding| !session.is_excluded(finding.span) && !session.ignores.cover(session.sources(), finding))
            .collect()
    }

    /// The fewest conditions under which a fault is certain. `None` if they might never hold together.
    fn conditions(&self, fault: &RuleHit, site: &Site) -> Option<Assumptions> {
        let implies_fault = |conditions: &[(Rc<Guard>, bool)]| {
            let is_possible =
                |world: &Assumptions| conditions.iter().all(|(guard, side)| world.decides(guard) != Some(!side));
            self.worlds.iter().enumerate().all(|(index, world)| fault.variants.contains(&index) || !is_possible(world))
        };
        fault.variants.iter().find_map(|&index| {
            let mut needed = self.worlds[index].0.clone();
            for position in (0..needed.len()).rev() {
                let condition = needed.remove(position);
                if site.conditions.decides(&condition.0).is_some() || !implies_fault(&needed) {
                    needed.insert(position, condition);
                }
            }
            let clashes = |(guard, _): &(Rc<Guard>, bool)| {
                guard.is_implied
                    || needed.iter().chain(&site.assumed.0).any(|(other, _)| guard.is_entangled_with(other))
            };
            (!needed.iter().any(clashes)).then_some(Assumptions(needed))
        })
    }
}

fn finding(session: &Session, site: &Site, fault: &RuleHit, conditions: &Assumptions, variants: usize) -> Finding {
    let (diagnosis, sources) = (&fault.diagnosis, session.sources());
    let certainty = if conditions.is_empty() { diagnosis.certainty } else { Certainty::Conditional };
    let cause = diagnosis.span.or(diagnosis.argument).unwrap_or(site.span);
    // Nobody can edit a downloaded module, or a flag, so the finding goes to the nearest place in the user's files.
    let is_editable = |span: &Span| sources.file(span.file).is_editable();
    let span =
        [cause, site.span].into_iter().chain(site.calls.iter().rev().copied()).find(is_editable).unwrap_or(cause);

    let mut related = diagnosis.related.clone();
    related.push((cause, "the cause".to_owned()));
    related.extend(diagnosis.argument.map(|argument| (argument, "the caller's argument".to_owned())));
    related.push((site.span, site.name()));
    related.extend(site.related.iter().cloned());
    related.extend(site.calls.iter().map(|call| (*call, "the module call".to_owned())));
    let mut seen = HashSet::from([span]);
    related.retain(|(place, _)| seen.insert(*place) && !sources.file(place.file).is_argument());

    let mut message = diagnosis.fact.clone();
    let sides: Vec<&str> = conditions.iter().map(|(guard, side)| guard.describe(*side)).collect();
    let defaults: Vec<String> = site.trace.defaults.iter().map(|name| format!("var.{name}")).collect();
    let when = (!sides.is_empty()).then(|| format!("when {}", listed(&sides, 4)));
    let with = (!defaults.is_empty())
        .then(|| format!("with the default{} of {}", if defaults.len() == 1 { "" } else { "s" }, listed(&defaults, 3)));
    if when.is_some() || with.is_some() {
        message += &format!(" ({})", when.into_iter().chain(with).collect::<Vec<_>>().join("; "));
    }
    let can_be_edited = |span: &Span| {
        is_editable(span) && !sources.file(span.file).name.ends_with(".json") && sources.file(span.file).is_utf8()
    };
    let fix = diagnosis.fix.clone().filter(|fix| {
        // A fix to the sink's own expression must suit every variant, and one to a call suits any that makes it.
        (diagnosis.span.is_some() || fault.variants.len() == variants && certainty == Certainty::Proven)
            && fix.edits.iter().all(|(span, _)| can_be_edited(span))
    });
    Finding {
        rule: &fault.rule.info,
        severity: certainty.cap(fault.severity),
        certainty,
        message: format!("{message}. {}", diagnosis.remedy),
        help: diagnosis.remedy.clone(),
        span,
        related,
        callers: if site.calls.is_empty() {
            Vec::new()
        } else {
            diagnosis.argument.into_iter().chain(site.calls.iter().copied()).chain([site.span]).collect()
        },
        address: site.address.clone(),
        attribute: site.attribute.clone(),
        fingerprint: fingerprint(session, site, fault, span),
        fix,
        is_fixed: false,
    }
}

/// Offending text is known by what it says, and a faulty sink by its name, so neither depends on a line number.
fn fingerprint(session: &Session, site: &Site, fault: &RuleHit, span: Span) -> String {
    let sources = session.sources();
    let identity = match fault.diagnosis.span {
        // A digest of a short secret could be reversed.
        Some(_) if site.value.summary().secrecy.is_secret() && site.holds_secret_at(span) => String::new(),
        Some(_) => sources.text(span).split_whitespace().collect(),
        None => format!("{} {}", site.block_name, site.attribute),
    };
    session.fingerprints.register(fault.rule.info.name, &sources.file(span.file).path, &identity)
}

impl Site<'_> {
    fn holds_secret_at(&self, span: Span) -> bool {
        let mut is_secret = false;
        if let Ok(text) = self.value.to_text() {
            text.for_each_leaf(&mut |piece| {
                is_secret |= piece.origin.secrecy.is_secret() && piece.origin.span.is_some_and(|own| own.contains(span))
            });
        }
        is_secret
    }
}
