//! What analysing gives, and how the results of several units become one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::environments::{merge_payloads, message_naming};
use super::{Payload, PayloadPlaces, Unseen, WorkUnit};
use crate::eval::Trace;
use crate::finding::{Certainty, Finding, Severity};
use crate::source::{Problem, ProblemKind, Sources, Span};

#[derive(Default)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    /// The findings of one unit that a comment or `exclude` keeps from being reported.
    pub ignored: Vec<Finding>,
    pub payloads: Vec<Payload>,
    /// Where the payloads of one unit are written, if detail is wanted.
    pub places: Vec<PayloadPlaces>,
    /// What kept something from being checked. Any of these fails the run.
    pub problems: Vec<Problem>,
    /// What only cost precision.
    pub notes: Vec<Problem>,
    /// The instances of resources and modules that a limit kept from being visited.
    pub instances_left_out: usize,
    pub unseen: Unseen,
    pub secret_spans: Vec<Span>,
    /// The module folders and files that one unit looked at.
    pub touched: BTreeSet<PathBuf>,
    /// The same, for each unit of a whole scan.
    pub touched_by_unit: BTreeMap<WorkUnit, BTreeSet<PathBuf>>,
}

impl Analysis {
    /// The names of the environments in which any value was looked at.
    pub fn environments(&self) -> BTreeSet<&str> {
        let names = self.payloads.iter().flat_map(Payload::environment_names);
        names.map(String::as_str).collect()
    }

    /// Takes over what an evaluation ran into. `what` names the thing that was evaluated.
    pub(super) fn add_trace(&mut self, trace: &Trace, what: &str) {
        for problem in &trace.problems {
            if trace.is_extra && problem.kind != ProblemKind::InternalError {
                self.notes.push(problem.clone());
            } else {
                self.problems.push(problem.clone());
            }
        }
        self.notes.extend_from_slice(&trace.notes);
        self.instances_left_out += trace.instances_left_out;
        for (limit, span) in &trace.limits {
            let (list, outcome) = if limit.only_widens() || trace.is_extra {
                (&mut self.notes, "is checked in part")
            } else {
                (&mut self.problems, "is not fully checked")
            };
            let message = format!("{what} {outcome}: it reaches {limit}");
            list.push(Problem::at(*span, ProblemKind::LimitReached, message));
        }
    }

    /// Takes over all that is reported of another analysis.
    pub(super) fn append(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.payloads.extend(other.payloads);
        self.problems.extend(other.problems);
        self.notes.extend(other.notes);
        self.instances_left_out += other.instances_left_out;
        self.unseen.append(other.unseen);
        self.secret_spans.extend(other.secret_spans);
    }

    /// Filters both the problems and the notes.
    pub(super) fn retain_problems(&mut self, is_kept: impl Fn(&Problem) -> bool) {
        self.problems.retain(&is_kept);
        self.notes.retain(&is_kept);
    }

    /// Sorts everything, and keeps one of each thing that several roots or instances gave.
    pub(super) fn sort_and_dedup(&mut self, sources: &Sources) {
        let place = |span: Span| (sources.file(span.file).name.as_str(), span.start, span.end);
        keep_strongest(
            &mut self.findings,
            |finding| {
                let planned = finding.is_from_plan.then(|| finding.fingerprint.clone());
                (place(finding.span), finding.rule.name, planned)
            },
            Rank::of,
            |kept, other| kept.occurrences.append(&mut other.occurrences),
        );
        for finding in &mut self.findings {
            let mut seen = HashSet::new();
            finding.occurrences.retain(|it| seen.insert(it.clone()));
            finding.message = message_naming(&finding.occurrences, &finding.message, &finding.help);
        }
        self.payloads = merge_payloads(std::mem::take(&mut self.payloads));
        self.payloads
            .sort_by(|a, b| (&a.module, place(a.span)).cmp(&(&b.module, place(b.span))));
        let failures: HashSet<&Problem> = self.problems.iter().collect();
        self.notes.retain(|note| !failures.contains(note));
        for problems in [&mut self.problems, &mut self.notes] {
            let mut seen = HashSet::new();
            problems.retain(|problem| seen.insert(problem.clone()));
            problems.sort_by(|a, b| {
                (a.span.map(place), &a.message).cmp(&(b.span.map(place), &b.message))
            });
        }
    }
}

/// Decides between findings of one rule at one place. The least is the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    severity: Reverse<Severity>,
    certainty: Certainty,
    lacks_environment: bool,
    callers: usize,
}

impl Rank {
    pub fn of(finding: &Finding) -> Self {
        Self {
            severity: Reverse(finding.severity),
            certainty: finding.certainty,
            lacks_environment: finding.environments().is_empty(),
            callers: finding.callers.len(),
        }
    }
}

/// Sorts items by identity, and of those that share one keeps the first with the least rank, which
/// absorbs the others. The command merges findings with it, and
/// the language server what it has made of them.
pub fn keep_strongest<T, I: Ord, R: Ord>(
    items: &mut Vec<T>,
    identity: impl Fn(&T) -> I,
    rank: impl Fn(&T) -> R,
    absorb: impl Fn(&mut T, &mut T),
) {
    items.sort_by_key(|item| (identity(item), rank(item)));
    items.dedup_by(|later, kept| {
        let is_same = identity(later) == identity(kept);
        if is_same {
            absorb(kept, later);
        }
        is_same
    });
}
