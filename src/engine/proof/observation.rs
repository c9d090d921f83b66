//! What a work unit sends and what is found in it, in terms that hold across sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::ProposedFix;
use super::digest::ValueDigest;
use crate::check::SinkUse;
use crate::engine::{Analysis, Discovery, Session, WorkUnit};
use crate::finding::Severity;
use crate::limits::Limit;
use crate::source::{Problem, ProblemKind, Sources};
use crate::value::Kind;
use crate::workspace::{is_configuration, is_values_file};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PayloadKey {
    pub address: String,
    pub attribute: String,
}

/// Several values share a key where an unknown condition chooses between blocks.
pub type SentValues = BTreeMap<PayloadKey, Vec<SentValue>>;

pub struct SentValue {
    pub digest: u64,
    /// The file and the offset of the sink's expression.
    pub place: (PathBuf, u32),
    pub block_name: String,
    /// It sums up other payloads of its block, and so changes with them.
    pub is_total: bool,
    pub is_known: bool,
    /// Nothing at all is known of it.
    pub is_unknown: bool,
    pub may_fail: bool,
    pub unreported_errors: BTreeSet<String>,
}

impl PartialEq for SentValue {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

pub struct SeenFinding {
    pub rule: &'static str,
    pub severity: Severity,
    pub payload: PayloadKey,
    pub path: PathBuf,
    pub offset: usize,
    pub fix: Option<ProposedFix>,
}

pub struct Observation {
    pub values: SentValues,
    pub findings: Vec<SeenFinding>,
    /// The kind of each problem and note.
    pub obstacles: Vec<ProblemKind>,
    /// The files that do not parse.
    pub broken_files: BTreeSet<PathBuf>,
    /// Terraform may send payloads that are not among the values.
    pub is_incomplete: bool,
}

impl Observation {
    /// `names` says which paths are hard links to one file.
    pub fn of(session: &Session, unit: &WorkUnit, discovery: &Discovery, names: &Sources) -> Self {
        let sources = session.sources();
        let path_of = |file| names.first_name(&sources.file(file).path).to_owned();
        let (analysis, uses) = session.analyse_with_uses(unit, discovery);
        let mut findings = Vec::new();
        for finding in &analysis.findings {
            let fix = finding.fix.as_ref();
            findings.push(SeenFinding {
                rule: finding.rule.name,
                severity: finding.severity,
                payload: PayloadKey {
                    address: finding.address.clone(),
                    attribute: finding.attribute.clone(),
                },
                path: path_of(finding.span.file),
                offset: finding.span.start as usize,
                fix: fix.map(|fix| ProposedFix::new(fix, sources).normalised(names)),
            });
        }
        let syntax_errors = analysis.problems.iter().filter(|it| is_syntax_error(it));
        let obstacles = analysis.problems.iter().chain(&analysis.notes);
        let lacks_settings = unit
            .root()
            .is_some_and(|root| session.configuration_error(root).is_some());
        Self {
            values: values_of(uses.iter(), sources),
            findings,
            obstacles: obstacles.map(|problem| problem.kind).collect(),
            broken_files: syntax_errors
                .filter_map(|problem| Some(path_of(problem.span?.file)))
                .collect(),
            is_incomplete: lacks_settings || may_miss_payloads(&analysis),
        }
    }
}

fn is_syntax_error(problem: &Problem) -> bool {
    matches!(
        problem.kind,
        ProblemKind::InvalidSyntax | ProblemKind::InvalidEncoding
    )
}

/// A syntax error does not count, since it keeps Terraform from sending anything.
fn may_miss_payloads(analysis: &Analysis) -> bool {
    let limit = Limit::Members.to_string();
    let is_cut = |note: &Problem| note.message.contains(&limit);
    !analysis.problems.iter().all(is_syntax_error) || analysis.notes.iter().any(is_cut)
}

/// Evaluates a unit's sinks, and runs no rule.
pub fn sent_values(session: &Session, unit: &WorkUnit, discovery: &Discovery) -> SentValues {
    let sinks = session.all_sinks(unit, discovery, &mut Analysis::default());
    values_of(sinks.iter().map(|it| &it.sink_use), session.sources())
}

fn values_of<'u>(uses: impl Iterator<Item = &'u SinkUse<'u>>, sources: &Sources) -> SentValues {
    let mut values = SentValues::new();
    for sink_use in uses {
        let key = PayloadKey {
            address: sink_use.address.clone(),
            attribute: sink_use.attribute.clone(),
        };
        let value = SentValue::of(sink_use, sources);
        values.entry(key).or_default().push(value);
    }
    values
}

impl SentValue {
    fn of(sink_use: &SinkUse, sources: &Sources) -> Self {
        let value = &sink_use.value;
        let mut digest = ValueDigest::default();
        digest.add_value(value);
        let may_fail = value.summary().may_fail;
        if may_fail {
            digest.add(templates_read(sink_use, sources));
        }
        Self {
            digest: digest.finish(),
            place: (
                sources.file(sink_use.span.file).path.clone(),
                sink_use.span.start,
            ),
            is_known: value.summary().is_known,
            block_name: sink_use.block_name.clone(),
            is_total: sink_use.sink.is_total(),
            is_unknown: matches!(value.kind, Kind::Unknown(_)),
            may_fail,
            unreported_errors: digest.unreported_errors,
        }
    }
}

/// An error hides what a template would give, so any edit to the template counts as a change.
fn templates_read<'s>(sink_use: &SinkUse, sources: &'s Sources) -> BTreeSet<&'s [u8]> {
    let mut contents = BTreeSet::new();
    for id in sink_use.trace.files.iter() {
        let file = sources.file(id);
        let name = file.path.file_name().unwrap_or_default();
        if !is_configuration(name) && !is_values_file(name) {
            contents.insert(file.bytes());
        }
    }
    contents
}
