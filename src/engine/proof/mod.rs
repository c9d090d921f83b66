//! Proves fixes before they are offered.
//!
//! The fixes are applied to copies in memory, and every work unit that reads an edited file is
//! analysed again. A fix is proven if the result parses, its findings are gone, no finding is new,
//! and only the payloads that had its findings have changed.

mod comparison;
mod digest;
mod edits;
mod isolation;
mod observation;
mod prover;
mod scope;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

pub use edits::{EditSet, FileEdit, ProposedFix};

use super::{Analysis, Session, WorkUnit};
use crate::limits;
use crate::source::{Problem, ProblemKind};
use prover::{Prover, UnforeseenFiles};
use scope::ProofScope;

/// What a unit touched when it was last analysed, if it has been. It saves evaluating the unit only
/// to learn that it does not read a file.
pub type KnownReads<'a> = &'a (dyn Fn(&WorkUnit) -> Option<&'a BTreeSet<PathBuf>> + Sync);

struct ProofOutcome {
    /// For each proposal, the fix that is proven.
    fixes: Vec<Option<ProposedFix>>,
    is_cut_short: bool,
}

impl Session {
    /// For each finding, the fix that its rule proposes.
    pub fn proposed_fixes(&self, analysis: &Analysis) -> Vec<Option<ProposedFix>> {
        let mut proposals = Vec::new();
        for finding in &analysis.findings {
            let fix = finding.fix.as_ref();
            proposals.push(fix.map(|fix| ProposedFix::new(fix, self.sources())));
        }
        proposals
    }

    /// Takes from the findings the fixes that cannot be proven together. Gives, for each finding,
    /// what is to be applied. That can be more than its rule proposed, since it includes the fixes
    /// of the faults that it uncovers.
    pub fn prove_fixes(&self, analysis: &mut Analysis) -> Vec<Option<ProposedFix>> {
        let proposals = self.proposed_fixes(analysis);
        let outcome = self.prove(proposals, &|unit| analysis.touched_by_unit.get(unit));
        for (finding, proven) in analysis.findings.iter_mut().zip(&outcome.fixes) {
            match (&mut finding.fix, proven) {
                (Some(fix), Some(proven)) => {
                    fix.changes_applied_value = proven.changes_applied_value;
                }
                _ => finding.fix = None,
            }
        }
        if outcome.is_cut_short {
            let message = format!(
                "some fixes are not offered: proving them reaches the fix limit of {} trials for \
                 one root module. Use --filter to take fewer at a time",
                limits::FIX_TRIALS
            );
            analysis.notes.push(Problem {
                kind: ProblemKind::LimitReached,
                ..Problem::new(message)
            });
        }
        outcome.fixes
    }

    /// What is to be applied for one fix by itself, if that can be proven.
    pub fn prove_fix(&self, proposal: &ProposedFix, known: KnownReads) -> Option<ProposedFix> {
        self.prove(vec![Some(proposal.clone())], known)
            .fixes
            .pop()?
    }

    fn prove(&self, proposals: Vec<Option<ProposedFix>>, known: KnownReads) -> ProofOutcome {
        let mut outcome = ProofOutcome {
            fixes: vec![None; proposals.len()],
            is_cut_short: false,
        };
        if proposals.iter().all(Option::is_none) {
            return outcome;
        }
        let Some(scope) = ProofScope::around(self) else {
            return outcome;
        };

        // Several findings may propose the same edits.
        let mut distinct = Vec::new();
        let mut by_edits = HashMap::new();
        let mut positions = Vec::new();
        for proposal in proposals {
            positions.push(proposal.map(|proposal| {
                let fix = proposal.normalised(scope.sources());
                *by_edits.entry(fix.edits.clone()).or_insert_with(|| {
                    distinct.push(fix);
                    distinct.len() - 1
                })
            }));
        }

        let edits = distinct.iter().flat_map(|fix| &fix.edits);
        let mut files: BTreeSet<PathBuf> = edits.map(|edit| edit.path.clone()).collect();
        loop {
            let readers = scope.readers_of(&files, known);
            let mut prover = Prover::new(&scope, &files, &readers, &distinct);
            if let Err(UnforeseenFiles(more)) = prover.run() {
                files.extend(more);
                continue;
            }
            for (fix, position) in outcome.fixes.iter_mut().zip(positions) {
                let candidate = position.map(|position| &prover.candidates[position]);
                if let Some(candidate) = candidate.filter(|candidate| candidate.is_proven) {
                    *fix = Some(candidate.fix.clone());
                }
            }
            outcome.is_cut_short = prover.is_cut_short;
            return outcome;
        }
    }
}
