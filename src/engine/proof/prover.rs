//! Searches for as many fixes as can be proven together.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::comparison::{BeforeAndAfter, FixTargets, Objection};
use super::edits::OffsetMap;
use super::observation::{Observation, PayloadKey};
use super::scope::{ProofScope, ReadingUnit};
use super::{EditSet, FileEdit, ProposedFix};
use crate::limits;

/// A fix, and what it is meant to do. Fixes and units go by their positions in the [`Prover`].
pub struct CandidateFix {
    pub fix: ProposedFix,
    /// The units that read a file which it edits.
    pub readers: BTreeSet<usize>,
    /// The findings that propose it, by unit and position.
    findings: BTreeSet<(usize, usize)>,
    /// The payloads that it may change, by unit.
    pub payloads: BTreeSet<(usize, PayloadKey)>,
    /// Fixes for the same payloads share this number.
    pub family: usize,
    pub is_proven: bool,
}

pub struct Prover<'a> {
    pub scope: &'a ProofScope,
    pub readers: &'a [ReadingUnit],
    pub candidates: Vec<CandidateFix>,
    pub fixes_by_reader: Vec<BTreeSet<usize>>,
    /// The files whose readers are known.
    readers_by_file: BTreeMap<&'a Path, Vec<usize>>,
    trials_by_reader: Vec<usize>,
    pub is_cut_short: bool,
}

/// What a trial says of the fixes that were new in it.
#[derive(Default)]
struct TrialVerdict {
    refused: BTreeSet<usize>,
    /// At least one of these is at fault.
    suspected: BTreeSet<usize>,
    /// These have taken over the fix of a finding that they uncover.
    extended: BTreeSet<usize>,
    follow_ups: HashSet<ProposedFix>,
}

/// Files that a proof has to edit, and whose readers it was not given.
pub struct UnforeseenFiles(pub BTreeSet<PathBuf>);

impl<'a> Prover<'a> {
    /// `readers` are all the units that read one of `files`.
    pub fn new(
        scope: &'a ProofScope,
        files: &'a BTreeSet<PathBuf>,
        readers: &'a [ReadingUnit],
        fixes: &[ProposedFix],
    ) -> Self {
        let mut prover = Self {
            scope,
            readers,
            candidates: fixes.iter().cloned().map(CandidateFix::new).collect(),
            fixes_by_reader: vec![BTreeSet::new(); readers.len()],
            readers_by_file: files.iter().map(|it| (it.as_path(), Vec::new())).collect(),
            trials_by_reader: vec![0; readers.len()],
            is_cut_short: false,
        };
        let by_edits = fixes.iter().map(|fix| fix.edits.as_slice());
        let by_edits: HashMap<&[FileEdit], usize> = by_edits.zip(0..).collect();
        for (reader, unit) in readers.iter().enumerate() {
            for file in &unit.files {
                prover.readers_by_file.entry(file).or_default().push(reader);
            }
            for (position, found) in unit.before.findings.iter().enumerate() {
                let Some(proposed) = &found.fix else { continue };
                if let Some(&fix) = by_edits.get(proposed.edits.as_slice()) {
                    prover.candidates[fix].add_finding(reader, position, &unit.before);
                }
            }
        }
        prover.admit_stand_ins();
        let mut families = BTreeMap::new();
        for fix in 0..fixes.len() {
            prover.find_readers(fix);
            let candidate = &mut prover.candidates[fix];
            candidate.family = *families.entry(candidate.payloads.clone()).or_insert(fix);
        }
        prover
    }

    /// A called module is judged by its calls. By itself it has holes for their arguments, which
    /// can hide the finding. Such a payload stands for those of the calls, and may change as they
    /// do.
    fn admit_stand_ins(&mut self) {
        let mut stand_ins: HashMap<_, Vec<(usize, PayloadKey)>> = HashMap::new();
        for (reader, unit) in self.readers.iter().enumerate() {
            for (key, values) in &unit.before.values {
                for value in values
                    .iter()
                    .filter(|it| unit.lacks_arguments && !it.is_known)
                {
                    stand_ins
                        .entry(&value.place)
                        .or_default()
                        .push((reader, key.clone()));
                }
            }
        }
        for candidate in &mut self.candidates {
            let mut admitted = BTreeSet::new();
            for (reader, key) in &candidate.payloads {
                let values = self.readers[*reader].before.values.get(key);
                for value in values.into_iter().flatten() {
                    let at_place = stand_ins.get(&value.place).into_iter().flatten();
                    admitted.extend(at_place);
                }
            }
            // Where the finding shows without any call, the module's other instances are real.
            admitted.retain(|(unit, _)| {
                candidate
                    .findings
                    .range((*unit, 0)..(unit + 1, 0))
                    .next()
                    .is_none()
            });
            candidate.payloads.extend(admitted.into_iter().cloned());
        }
    }

    fn find_readers(&mut self, fix: usize) {
        let candidate = &mut self.candidates[fix];
        for edit in &candidate.fix.edits {
            let readers = self.readers_by_file.get(edit.path.as_path());
            for &reader in readers.into_iter().flatten() {
                candidate.readers.insert(reader);
                self.fixes_by_reader[reader].insert(fix);
            }
        }
    }

    /// Sets `is_proven`. Each trial adds a batch of fixes to those that are proven already, so the
    /// ones that are left at the end have been seen together.
    pub fn run(&mut self) -> Result<(), UnforeseenFiles> {
        let all = self.provable((0..self.candidates.len()).collect());
        let mut batches = VecDeque::from([all]);
        while let Some(batch) = batches.pop_front() {
            let batch = self.affordable(batch);
            let (mut edits, mut batch, postponed) = self.combine(batch);
            if !postponed.is_empty() {
                batches.push_back(postponed);
            }
            if batch.is_empty() {
                continue;
            }
            let verdict = self.trial(&batch, &mut edits);
            self.require_readers(&edits)?;
            if !verdict.refused.is_empty() || !verdict.extended.is_empty() {
                let extended = verdict.extended.difference(&verdict.refused);
                batch.retain(|it| !verdict.refused.contains(it) && !verdict.extended.contains(it));
                batch.extend(self.provable(extended.copied().collect()));
                batches.push_front(batch.into_iter().collect());
            } else if !verdict.suspected.is_empty() {
                batches.push_front(batch.difference(&verdict.suspected).copied().collect());
                batches.extend(halves(verdict.suspected.into_iter().collect()));
            } else {
                for fix in batch {
                    self.candidates[fix].is_proven = true;
                }
            }
        }
        Ok(())
    }

    /// Leaves out the fixes that fail whatever is applied beside them.
    fn provable(&mut self, mut fixes: Vec<usize>) -> Vec<usize> {
        fixes.retain(|&fix| {
            let candidate = &self.candidates[fix];
            let can_judge = |&reader: &usize| {
                let before = &self.readers[reader].before;
                let is_broken = |edit: &FileEdit| before.broken_files.contains(&edit.path);
                !before.is_incomplete && !candidate.fix.edits.iter().any(is_broken)
            };
            let is_read_by = |(reader, _): &(usize, usize)| candidate.readers.contains(reader);
            candidate.findings.iter().any(is_read_by) && candidate.readers.iter().all(can_judge)
        });
        self.isolated(fixes)
    }

    /// The edits of a batch and of the proven fixes in its units, the fixes of the batch that found
    /// room, and those that may yet.
    fn combine(&self, batch: Vec<usize>) -> (EditSet, BTreeSet<usize>, Vec<usize>) {
        let mut edits = EditSet::default();
        let readers = self.readers_of(&batch);
        let neighbours = readers.iter().flat_map(|&it| &self.fixes_by_reader[it]);
        for &fix in neighbours.collect::<BTreeSet<_>>() {
            if self.candidates[fix].is_proven {
                edits.add(&self.candidates[fix].fix.edits);
            }
        }
        let (mut applied, mut postponed) = (BTreeSet::new(), Vec::new());
        for fix in batch {
            if edits.add(&self.candidates[fix].fix.edits) {
                applied.insert(fix);
            } else if !applied.is_empty() {
                postponed.push(fix);
            }
        }
        (edits, applied, postponed)
    }

    /// Analyses the batch's units with the edits made. `edits` gains those of follow-up fixes.
    fn trial(&mut self, batch: &BTreeSet<usize>, edits: &mut EditSet) -> TrialVerdict {
        let mut verdict = TrialVerdict::default();
        let Some(session) = self.scope.edited(edits) else {
            verdict.refused = batch.clone();
            return verdict;
        };
        let readers = self.readers_of(batch);
        self.charge(&readers);
        let offsets = edits.offsets();
        let compare = |&reader: &usize| {
            let ReadingUnit { unit, before, .. } = &self.readers[reader];
            let comparison = BeforeAndAfter {
                before,
                after: &Observation::of(
                    &session,
                    unit,
                    &self.scope.discovery,
                    self.scope.sources(),
                ),
                intent: &self.intent(reader, batch),
                offsets: &offsets,
            };
            (reader, comparison.objections())
        };
        let objections: Vec<_> = readers.par_iter().map(compare).collect();
        for (reader, objections) in objections {
            for objection in objections {
                let suspects = self.blame(reader, &objection, batch);
                if let Objection::Finding(_, Some(follow_up)) = objection
                    && let Some(&fix) = suspects.first()
                    && self.extend(fix, follow_up, &offsets, edits, &mut verdict)
                {
                    continue;
                }
                if let [culprit] = suspects[..] {
                    verdict.refused.insert(culprit);
                }
                verdict.suspected.extend(suspects);
            }
        }
        verdict
    }

    fn intent(&self, reader: usize, batch: &BTreeSet<usize>) -> FixTargets<'_> {
        let mut intent = FixTargets::default();
        for fix in &self.fixes_by_reader[reader] {
            let candidate = &self.candidates[*fix];
            if !candidate.is_proven && !batch.contains(fix) {
                continue;
            }
            let findings = candidate.findings.range((reader, 0)..(reader + 1, 0));
            intent.findings.extend(findings.map(|(_, found)| found));
            let payloads = candidate.payloads.range((reader, PayloadKey::default())..);
            let payloads = payloads.take_while(|(unit, _)| *unit == reader);
            intent.payloads.extend(payloads.map(|(_, key)| key));
        }
        intent
    }

    /// The batch's fixes for the payload in question, or else all of them in its unit.
    fn blame(&self, reader: usize, objection: &Objection, batch: &BTreeSet<usize>) -> Vec<usize> {
        let in_unit = self.fixes_by_reader[reader].intersection(batch);
        let in_unit: Vec<usize> = in_unit.copied().collect();
        let (Objection::Payload(key) | Objection::Finding(key, _)) = objection else {
            return in_unit;
        };
        let payload = (reader, key.clone());
        let mut owners = in_unit.clone();
        owners.retain(|&fix| self.candidates[fix].payloads.contains(&payload));
        if owners.is_empty() { in_unit } else { owners }
    }

    /// A repair can uncover the next fault. That fault's fix then becomes part of the first, and
    /// the whole is tried again. Says whether there was room for it.
    fn extend(
        &mut self,
        fix: usize,
        follow_up: ProposedFix,
        offsets: &OffsetMap,
        edits: &mut EditSet,
        verdict: &mut TrialVerdict,
    ) -> bool {
        if verdict.follow_ups.contains(&follow_up) {
            return true;
        }
        let Some(rebased) = offsets.rebase(&follow_up.edits) else {
            return false;
        };
        if !edits.add(&rebased) {
            return false;
        }
        let extended = &mut self.candidates[fix].fix;
        extended.edits.extend(rebased);
        extended.edits.sort();
        extended.changes_applied_value |= follow_up.changes_applied_value;
        self.find_readers(fix);
        verdict.extended.insert(fix);
        verdict.follow_ups.insert(follow_up);
        true
    }

    fn require_readers(&self, edits: &EditSet) -> Result<(), UnforeseenFiles> {
        let mut files: BTreeSet<PathBuf> = edits.files().map(Path::to_owned).collect();
        files.retain(|file| !self.readers_by_file.contains_key(file.as_path()));
        if files.is_empty() {
            Ok(())
        } else {
            Err(UnforeseenFiles(files))
        }
    }

    pub fn readers_of<'f>(&self, fixes: impl IntoIterator<Item = &'f usize>) -> BTreeSet<usize> {
        let mut readers = BTreeSet::new();
        for &fix in fixes {
            readers.extend(&self.candidates[fix].readers);
        }
        readers
    }

    pub fn charge(&mut self, readers: &BTreeSet<usize>) {
        for &reader in readers {
            self.trials_by_reader[reader] += 1;
        }
    }

    /// Gives up the fixes in units that have had their share of trials.
    pub fn affordable(&mut self, mut fixes: Vec<usize>) -> Vec<usize> {
        let wanted = fixes.len();
        let has_trials_left = |&reader: &usize| self.trials_by_reader[reader] < limits::FIX_TRIALS;
        fixes.retain(|&fix| self.candidates[fix].readers.iter().all(has_trials_left));
        self.is_cut_short |= fixes.len() < wanted;
        fixes
    }
}

impl CandidateFix {
    fn new(fix: ProposedFix) -> Self {
        Self {
            fix,
            readers: BTreeSet::new(),
            findings: BTreeSet::new(),
            payloads: BTreeSet::new(),
            family: 0,
            is_proven: false,
        }
    }

    fn add_finding(&mut self, reader: usize, position: usize, before: &Observation) {
        let found = &before.findings[position];
        self.findings.insert((reader, position));
        self.payloads.insert((reader, found.payload.clone()));
        let changes_applied_value = found.fix.iter().any(|fix| fix.changes_applied_value);
        self.fix.changes_applied_value |= changes_applied_value;
        let block_start = PayloadKey {
            address: found.payload.address.clone(),
            attribute: String::new(),
        };
        for (key, values) in before.values.range(block_start..) {
            if key.address != found.payload.address {
                break;
            }
            if values.iter().all(|value| value.is_total) {
                self.payloads.insert((reader, key.clone()));
            }
        }
    }
}

/// Leaves out a half that would be empty.
pub fn halves(mut fixes: Vec<usize>) -> impl Iterator<Item = Vec<usize>> {
    let second = fixes.split_off(fixes.len() / 2);
    [fixes, second].into_iter().filter(|half| !half.is_empty())
}
