//! Holds a work unit with fixes applied against the same unit without them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::ProposedFix;
use super::edits::OffsetMap;
use super::observation::{Observation, PayloadKey, SentValue};

/// A reason not to apply some fixes.
pub enum Objection {
    /// Something does not parse or cannot be checked, which could before.
    NewObstacle,
    /// A payload has changed that must not, or one that may has become worse.
    Payload(PayloadKey),
    /// A finding is new, or is still there. It may have a fix of its own.
    Finding(PayloadKey, Option<ProposedFix>),
}

/// What the applied fixes are meant to do in one unit.
#[derive(Default)]
pub struct FixTargets<'a> {
    /// Positions among the findings from before.
    pub findings: BTreeSet<usize>,
    pub payloads: BTreeSet<&'a PayloadKey>,
}

pub struct BeforeAndAfter<'a> {
    pub before: &'a Observation,
    pub after: &'a Observation,
    pub intent: &'a FixTargets<'a>,
    pub offsets: &'a OffsetMap,
}

/// The former key of each payload that a fix has given another attribute or address.
type Renames<'a> = BTreeMap<&'a PayloadKey, &'a PayloadKey>;

impl BeforeAndAfter<'_> {
    pub fn objections(&self) -> Vec<Objection> {
        // Broken code hides other blocks too, so nothing else would point to the right fix.
        if self.has_new_obstacle() {
            return vec![Objection::NewObstacle];
        }
        let renames = self.renames();
        let mut objections = self.harmed_payloads(&renames);
        objections.extend(self.unexpected_findings(&renames));
        objections
    }

    fn has_new_obstacle(&self) -> bool {
        let Self { before, after, .. } = self;
        let mut allowed: HashMap<_, isize> = HashMap::new();
        for kind in &before.obstacles {
            *allowed.entry(kind).or_default() += 1;
        }
        for kind in &after.obstacles {
            *allowed.entry(kind).or_default() -= 1;
        }
        allowed.values().any(|left| *left < 0)
            || after.is_incomplete
            || !after.broken_files.is_subset(&before.broken_files)
    }

    /// A fix may rename its attribute. A payload that could not be evaluated may also turn out to
    /// be a map of several, or to differ between the instances of its block.
    fn renames(&self) -> Renames<'_> {
        let Self { before, after, .. } = self;
        let mut gone_by_address = HashMap::new();
        let mut failed_by_block: HashMap<&str, Vec<&PayloadKey>> = HashMap::new();
        for &key in &self.intent.payloads {
            if !after.values.contains_key(key) {
                gone_by_address.insert(&key.address, key);
            }
            let values = before.values.get(key).into_iter().flatten();
            for value in values.filter(|value| value.may_fail) {
                failed_by_block
                    .entry(&value.block_name)
                    .or_default()
                    .push(key);
            }
        }
        let mut renames = Renames::new();
        for (key, values) in &after.values {
            if before.values.contains_key(key) {
                continue;
            }
            let holds_it = |failed: &&PayloadKey| {
                let is_replaced = !after.values.contains_key(failed);
                key.attribute.starts_with(&failed.attribute)
                    && (failed.address == key.address || is_replaced)
            };
            let in_block = values
                .first()
                .and_then(|value| failed_by_block.get(&*value.block_name));
            let failed = in_block.into_iter().flatten().copied().find(holds_it);
            if let Some(former) = gone_by_address.get(&key.address).copied().or(failed) {
                renames.insert(key, former);
            }
        }
        renames
    }

    fn harmed_payloads(&self, renames: &Renames) -> Vec<Objection> {
        let Self { before, after, .. } = self;
        let mut fixed_findings: HashMap<&PayloadKey, usize> = HashMap::new();
        for &position in &self.intent.findings {
            let payload = &before.findings[position].payload;
            *fixed_findings.entry(payload).or_default() += 1;
        }
        let mut harmed = BTreeSet::new();
        let mut gone: BTreeSet<&PayloadKey> = before.values.keys().collect();
        for (key, new) in &after.values {
            let key = renames.get(key).copied().unwrap_or(key);
            gone.remove(key);
            let is_sound = match before.values.get(key) {
                None => false,
                Some(old) if self.intent.payloads.contains(key) => {
                    is_repair(old, new, fixed_findings.get(key).copied().unwrap_or(0))
                }
                Some(old) => old == new,
            };
            if !is_sound {
                harmed.insert(key);
            }
        }
        let keys = harmed.union(&gone);
        keys.map(|&key| Objection::Payload(key.clone())).collect()
    }

    fn unexpected_findings(&self, renames: &Renames) -> Vec<Objection> {
        let mut expected = HashMap::new();
        for (position, found) in self.before.findings.iter().enumerate() {
            if !self.intent.findings.contains(&position) {
                let anchor = self.offsets.anchor_before(&found.path, found.offset);
                let identity = (found.rule, &found.payload, &found.path, anchor);
                let severity = expected.entry(identity).or_insert(found.severity);
                *severity = found.severity.max(*severity);
            }
        }
        let mut objections = Vec::new();
        for found in &self.after.findings {
            let payload = renames.get(&found.payload).copied();
            let payload = payload.unwrap_or(&found.payload);
            let anchor = self.offsets.anchor_after(&found.path, found.offset);
            let earlier = expected.get(&(found.rule, payload, &found.path, anchor));
            if earlier.is_none_or(|severity| *severity < found.severity) {
                objections.push(Objection::Finding(payload.clone(), found.fix.clone()));
            }
        }
        objections
    }
}

/// A finding also goes when its payload can no longer be evaluated, which is no repair. Of values
/// that share a key, no more may change than had a finding.
fn is_repair(old: &[SentValue], new: &[SentValue], findings: usize) -> bool {
    if old.iter().all(|value| value.may_fail) {
        let was_there = |error| old.iter().any(|it| it.unreported_errors.contains(error));
        return new
            .iter()
            .flat_map(|it| &it.unreported_errors)
            .all(was_there);
    }
    let is_no_worse = |(old, new): (&SentValue, &SentValue)| {
        new.unreported_errors.is_subset(&old.unreported_errors)
            && (old.may_fail || !new.may_fail)
            && (old.may_fail || old.is_unknown || !new.is_unknown)
    };
    let pairs = || old.iter().zip(new);
    let changed = pairs().filter(|(old, new)| old != new && !old.is_total);
    old.len() == new.len() && pairs().all(is_no_worse) && changed.count() <= findings.max(1)
}
