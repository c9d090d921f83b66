//! How much of each value could be known, and how large it is.

use std::collections::HashSet;
use std::rc::Rc;

use super::Session;
use crate::catalog::{DocumentSyntax, SinkKind};
use crate::check::{Delivery, SinkUse, SourceView};
use crate::eval::Trace;
use crate::machine::Machine;
use crate::payload::{ApiDocument, Size};
use crate::source::{ProblemKind, Sources, Span};
use crate::value::{Cause, EvalError, Hole, Kind, Text, Value};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    Exact,
    Partial,
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum PayloadKind {
    Payload,
    #[value(name = "ssh_key", alias = "ssh-key")]
    SshKey,
    Certificate,
    /// What an API reads, such as a policy.
    Document,
}

/// What `inspect` lists of one sink use.
#[derive(Clone, Debug, PartialEq)]
pub struct Payload {
    /// The root module, as reports show it.
    pub module: String,
    /// The environments in which it is as described here. `None` if the module has none.
    pub environments: Option<Vec<String>>,
    pub address: String,
    pub attribute: String,
    pub kind: PayloadKind,
    pub span: Span,
    pub coverage: Coverage,
    pub reason: Option<String>,
    /// A limit kept some or all of it from being checked.
    pub is_cut_short: bool,
    pub size: Size,
    pub unit: &'static str,
    pub limit: Option<u64>,
    pub size_if_compressed: Option<Size>,
    pub sources: Vec<(String, u64)>,
    /// The largest statements or other members of a document, with their sizes.
    pub parts: Vec<(String, u64)>,
    /// The other documents that its size includes, with theirs.
    pub sharers: Vec<(String, u64)>,
    pub unknowns: Vec<String>,
    /// One for each image that it can be given to.
    pub machines: Vec<Machine>,
}

impl Payload {
    pub fn environment_names(&self) -> &[String] {
        self.environments.as_deref().unwrap_or_default()
    }
}

impl Payload {
    /// Whether anything is known of its size.
    pub fn has_size(&self) -> bool {
        self.coverage != Coverage::Skipped || self.size.min > 0
    }

    /// The least share of its limit that it fills, in thousandths.
    pub fn usage(&self) -> Option<u64> {
        let limit = self.limit.filter(|_| self.has_size())?;
        Some(self.size.min.saturating_mul(1000) / limit.max(1))
    }
}

/// Sums up the variants of one sink use.
#[derive(Default)]
pub struct CoverageBuilder {
    /// The bounds over all variants, with their unit.
    size: Option<(Size, &'static str)>,
    largest: LargestVariant,
    has_known_text: bool,
    failure: Option<String>,
    is_set: bool,
    is_unparsed: bool,
    machines: Vec<Machine>,
}

#[derive(Default)]
struct LargestVariant {
    size: u64,
    sources: Vec<(String, u64)>,
    parts: Vec<(String, u64)>,
    size_if_compressed: Option<Size>,
}

impl CoverageBuilder {
    pub fn add(&mut self, value: &Value, delivery: &Delivery, session: &Session) {
        self.is_set |= !value.is_null();
        if let Some(family) = delivery.machine.family() {
            let mut listed = self.machines.iter().filter_map(Machine::family);
            if !value.is_null() && !listed.any(|other| other.name == family.name) {
                self.machines.push(delivery.machine.clone());
            }
        }
        if let Kind::Failed(error) = &value.kind {
            self.failure
                .get_or_insert_with(|| describe_failure(error, session.sources()));
        }
        let Some(measurement) = &delivery.measurement else {
            return;
        };
        self.has_known_text |= measurement.texts.iter().any(has_known_text);
        self.is_unparsed |= delivery
            .document
            .as_ref()
            .is_some_and(ApiDocument::is_unparsed);
        let size = measurement.size;
        let bounds = self.size.map_or(size, |(earlier, _)| earlier.either(size));
        self.size = Some((bounds, measurement.unit_name()));
        if size.min < self.largest.size {
            return;
        }
        self.largest.size = size.min;
        if session.request.wants_detail {
            if let (Some(document), Some(_)) = (&delivery.document, measurement.limit) {
                let parts = document.parts(measurement.unit).into_iter();
                self.largest.parts = parts.map(|part| (part.name, part.size)).collect();
            }
            let sources = delivery.contributors(SourceView::new(session.sources()));
            self.largest.sources = sources
                .into_iter()
                .map(|(name, bytes)| (name.to_owned(), bytes))
                .collect();
            self.largest.size_if_compressed = delivery
                .size_if_compressed()
                .filter(|smaller| smaller.min < size.min);
        }
    }

    /// `None` for what is not worth listing.
    pub fn finish(self, module: String, sink_use: &SinkUse, trace: &Trace) -> Option<Payload> {
        let kind = match sink_use.sink.kind {
            SinkKind::Payload(_) | SinkKind::Total { .. } => PayloadKind::Payload,
            SinkKind::SshKey(_) => PayloadKind::SshKey,
            SinkKind::Certificate(_) => PayloadKind::Certificate,
            SinkKind::Document(_) => PayloadKind::Document,
            SinkKind::KeyPairNames | SinkKind::Setting(_) => return None,
        };
        if sink_use.is_unlisted {
            return None;
        }
        let stopped = why_stopped(trace);
        let is_cut_short = !trace.limits.is_empty();
        let is_small = self.largest.size < least_listed_size(sink_use);
        if !self.is_set && stopped.is_none() || is_small && !is_cut_short {
            return None;
        }
        let holes = unknown_inputs(&sink_use.value.restrict(&sink_use.assumed));
        let (coverage, reason) = match stopped {
            Some(reason) => (Coverage::Skipped, Some(reason)),
            None => self.coverage(&holes, trace),
        };
        let (size, unit) = self.size.unwrap_or((
            Size {
                max: None,
                ..Size::exactly(0)
            },
            "bytes",
        ));
        let sharers = &sink_use.related.platform.document.sharers;
        Some(Payload {
            module,
            environments: None,
            address: sink_use.address.clone(),
            attribute: sink_use.attribute.clone(),
            kind,
            span: sink_use.span,
            coverage,
            reason,
            is_cut_short,
            size,
            unit,
            limit: sink_use.sink.limit.map(|limit| limit.lowest()),
            size_if_compressed: self.largest.size_if_compressed,
            sources: self.largest.sources,
            parts: self.largest.parts,
            sharers: sharers
                .iter()
                .map(|sharer| (sharer.name.clone(), sharer.size.min))
                .collect(),
            unknowns: distinct_labels(&holes),
            machines: self.machines,
        })
    }

    /// The coverage of a value whose evaluation ran to its end, and the reason for it.
    fn coverage(&self, holes: &[Rc<Hole>], trace: &Trace) -> (Coverage, Option<String>) {
        if !self.has_known_text {
            let reason = match (&self.failure, holes.first()) {
                (Some(failure), _) => failure.clone(),
                (None, Some(hole)) => hole.reason(),
                (None, None) => "it is not a string".to_owned(),
            };
            return (Coverage::Skipped, Some(reason));
        }
        if self.is_unparsed && trace.limits.is_empty() {
            let cause = if holes.is_empty() {
                "its syntax is one that readers disagree about"
            } else {
                "holes decide its syntax"
            };
            return (
                Coverage::Partial,
                Some(format!("{cause}, so only its size is checked")),
            );
        }
        if holes.is_empty() {
            return (Coverage::Exact, None);
        }
        (
            Coverage::Partial,
            trace
                .limits
                .first()
                .map(|(limit, _)| format!("it reaches {limit}")),
        )
    }
}

fn least_listed_size(sink_use: &SinkUse) -> u64 {
    /// A map's entry of this size is more than a setting.
    const NOTABLE_BYTES: u64 = 1024;
    let document = sink_use.sink.as_document();
    if document.is_some_and(|document| document.syntax == DocumentSyntax::Text) {
        // Most parameters and records are a few words.
        sink_use
            .sink
            .limit
            .map_or(0, |limit| NOTABLE_BYTES.min(limit.lowest() / 2))
    } else if !sink_use.listed_only_if_large {
        0
    } else if sink_use.sink.is_total() {
        sink_use.sink.limit.map_or(0, |limit| limit.lowest() / 2)
    } else {
        NOTABLE_BYTES
    }
}

fn why_stopped(trace: &Trace) -> Option<String> {
    if let Some((limit, _)) = trace.limits.iter().find(|(limit, _)| !limit.only_widens()) {
        return Some(format!("evaluation stopped at {limit}"));
    }
    let internal_error = trace
        .problems
        .iter()
        .find(|problem| problem.kind == ProblemKind::InternalError)?;
    Some(internal_error.message.clone())
}

fn describe_failure(error: &EvalError, sources: &Sources) -> String {
    let Some(span) = error.span() else {
        return format!("evaluation fails: {error}");
    };
    let file = sources.file(span.file);
    format!(
        "evaluation fails at {}:{}: {error}",
        file.name,
        file.position(span.start).line
    )
}

/// The holes of a value, apart from the exact bytes of gzip.
fn unknown_inputs(value: &Value) -> Vec<Rc<Hole>> {
    let mut holes = value.holes();
    holes.retain(|hole| hole.cause != Cause::Toolchain);
    holes
}

/// An empty string counts as known.
fn has_known_text(text: &Text) -> bool {
    text.has_known_piece() || unknown_inputs(&text.clone().into()).is_empty()
}

fn distinct_labels(holes: &[Rc<Hole>]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut labels = Vec::new();
    for hole in holes {
        if seen.insert(&hole.label) {
            labels.push(hole.label.to_string());
        }
    }
    labels
}
