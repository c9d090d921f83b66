//! Proves that no fix changes a payload which only another fix is meant to change.
//!
//! A trial of all fixes at once cannot show that, and a trial of each would take quadratic time.
//! So each fix gets a code that says which of a few trials it is in. No code lies within another,
//! so for any two fixes there is a trial with the first and without the second. Thirteen trials
//! tell 1,716 fixes in one work unit apart.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::EditSet;
use super::observation::{PayloadKey, sent_values};
use super::prover::{Prover, halves};

/// One bit for each trial.
type TrialSet = u32;

struct TrialOutcome {
    /// The payloads that differ, each with its unit.
    changed: Vec<(usize, PayloadKey)>,
    /// The fixes that could not be applied.
    untried: Vec<usize>,
}

impl Prover<'_> {
    /// The fixes that change only their own payloads.
    pub fn isolated(&mut self, fixes: Vec<usize>) -> Vec<usize> {
        let (mut cleared, crowded): (Vec<_>, Vec<_>) =
            fixes.into_iter().partition(|&fix| self.is_alone(fix));
        let mut groups = self.layers(crowded);
        while let Some(group) = groups.pop() {
            let group = self.affordable(group);
            let mut suspected = BTreeSet::new();
            let mut refused = BTreeSet::new();
            let mut untried = BTreeSet::new();
            for suspects in self.suspects(&group, &mut untried) {
                if let [culprit] = suspects[..] {
                    refused.insert(culprit);
                }
                suspected.extend(suspects);
            }
            // A fix that was in the way of another is tried again in a smaller group.
            suspected.extend(&untried);
            if group.len() == 1 {
                refused.extend(untried);
            }
            cleared.extend(group.iter().filter(|fix| !suspected.contains(fix)));
            groups.extend(halves(suspected.difference(&refused).copied().collect()));
        }
        cleared.sort_unstable();
        cleared
    }

    /// Whether every fix in its units is for the same payloads, so that one trial of all is enough.
    fn is_alone(&self, fix: usize) -> bool {
        let candidate = &self.candidates[fix];
        let mut neighbours = candidate
            .readers
            .iter()
            .flat_map(|&reader| &self.fixes_by_reader[reader]);
        neighbours.all(|&other| self.candidates[other].family == candidate.family)
    }

    /// Divides fixes so that, within a layer, only one family is meant to change each payload.
    fn layers(&self, fixes: Vec<usize>) -> Vec<Vec<usize>> {
        let mut layers: Vec<Vec<usize>> = Vec::new();
        let mut layer_of_family = HashMap::new();
        let mut claimed = HashSet::new();
        for fix in fixes {
            let candidate = &self.candidates[fix];
            let layer = *layer_of_family.entry(candidate.family).or_insert_with(|| {
                let claims = |layer| candidate.payloads.iter().map(move |key| (layer, key));
                let is_free = |layer: &usize| claims(*layer).all(|it| !claimed.contains(&it));
                let layer = (0..layers.len()).find(is_free).unwrap_or(layers.len());
                claimed.extend(claims(layer));
                layer
            });
            layers.resize_with(layers.len().max(layer + 1), Vec::new);
            layers[layer].push(fix);
        }
        layers
    }

    /// For each payload that changed though its own fix was left out, the fixes that may be why.
    fn suspects(&mut self, group: &[usize], untried: &mut BTreeSet<usize>) -> Vec<Vec<usize>> {
        let codes = self.codes(group);
        let mut own_trials: HashMap<(usize, PayloadKey), TrialSet> = HashMap::new();
        for (&fix, &code) in &codes {
            for payload in &self.candidates[fix].payloads {
                own_trials.insert(payload.clone(), code);
            }
        }
        let mut changed_in: BTreeMap<(usize, PayloadKey), TrialSet> = BTreeMap::new();
        let mut trials = Vec::new();
        for trial in (0..TrialSet::BITS).map(|bit| 1 << bit) {
            let mut fixes = group.to_vec();
            fixes.retain(|fix| codes[fix] & trial != 0);
            if !fixes.is_empty() {
                self.charge(&self.readers_of(&fixes));
                trials.push((trial, fixes));
            }
        }
        let run = |(trial, fixes): &(TrialSet, Vec<usize>)| (*trial, self.apply(fixes));
        let outcomes: Vec<_> = trials.par_iter().map(run).collect();
        for (trial, outcome) in outcomes {
            untried.extend(outcome.untried);
            for payload in outcome.changed {
                *changed_in.entry(payload).or_default() |= trial;
            }
        }
        let mut suspects = Vec::new();
        for (payload, changed) in changed_in {
            let own = own_trials.get(&payload).copied().unwrap_or(0);
            if changed & !own == 0 {
                continue;
            }
            let mut others = Vec::from_iter(self.fixes_by_reader[payload.0].iter().copied());
            others.retain(|fix| codes.get(fix).is_some_and(|code| *code != own));
            let mut fitting = others.clone();
            fitting.retain(|fix| codes[fix] & !own & !changed == 0);
            suspects.push(if fitting.is_empty() { others } else { fitting });
        }
        suspects
    }

    /// A family has one code. Families that share no unit may have the same.
    fn codes(&self, group: &[usize]) -> BTreeMap<usize, TrialSet> {
        let mut next_in_reader: HashMap<usize, usize> = HashMap::new();
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &fix in group {
            let family = self.candidates[fix].family;
            members.entry(family).or_default().push(fix);
        }
        let mut numbers = BTreeMap::new();
        for fixes in members.into_values() {
            let readers = self.readers_of(&fixes);
            let taken = readers.iter().filter_map(|it| next_in_reader.get(it));
            let number = taken.copied().max().unwrap_or(0);
            next_in_reader.extend(readers.into_iter().map(|reader| (reader, number + 1)));
            numbers.extend(fixes.into_iter().map(|fix| (fix, number)));
        }
        let codes = incomparable_sets(next_in_reader.into_values().max().unwrap_or(0));
        let coded = numbers.into_iter().map(|(fix, n)| (fix, codes[n]));
        coded.collect()
    }

    fn apply(&self, fixes: &[usize]) -> TrialOutcome {
        let mut edits = EditSet::default();
        let mut untried = fixes.to_vec();
        untried.retain(|&fix| !edits.add(&self.candidates[fix].fix.edits));
        let Some(session) = self.scope.edited(&edits) else {
            return TrialOutcome {
                changed: Vec::new(),
                untried: fixes.to_vec(),
            };
        };
        let readers = self.readers_of(fixes);
        let changed_in = |&reader: &usize| {
            let unit = &self.readers[reader];
            let after = sent_values(&session, &unit.unit, &self.scope.discovery);
            let mut changed = Vec::new();
            for (key, old) in &unit.before.values {
                if after.get(key) != Some(old) {
                    changed.push((reader, key.clone()));
                }
            }
            changed
        };
        TrialOutcome {
            changed: readers.par_iter().flat_map_iter(changed_in).collect(),
            untried,
        }
    }
}

/// At least `count` sets of as few trials as possible, of which none is empty or within another.
fn incomparable_sets(count: usize) -> Vec<TrialSet> {
    let mut sets = Vec::new();
    for trials in 1..TrialSet::BITS {
        if sets.len() >= count {
            break;
        }
        let is_half = |set: &TrialSet| set.count_ones() == (trials / 2).max(1);
        sets = (0..1 << trials).filter(is_half).collect();
    }
    sets
}

#[cfg(test)]
mod tests {
    use super::incomparable_sets;

    #[test]
    fn few_trials_tell_many_fixes_apart() {
        for (fixes, trials) in [(1, 1), (2, 2), (3, 3), (6, 4), (7, 5), (1_716, 13)] {
            let sets = incomparable_sets(fixes);
            assert!(sets.len() >= fixes);
            assert_eq!(sets.iter().fold(0, |all, set| all | set), (1 << trials) - 1);
            for (index, first) in sets.iter().enumerate() {
                assert!(sets[..index].iter().all(|second| {
                    let shared = first & second;
                    shared != *first && shared != *second
                }));
            }
        }
    }
}
