//! How much of each payload could be known, and how large it is.

use std::collections::HashSet;
use std::path::Path;

use super::Session;
use super::sites::Site;
use crate::catalog::Kind;
use crate::check::{Measure, RuleContext};
use crate::eval::Trace;
use crate::payload::Size;
use crate::source::{ProblemKind, Span};
use crate::value::{self, Cause, PieceKind};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    Exact,
    Partial,
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PayloadKind {
    Payload,
    SshKey,
    Certificate,
}

#[derive(Clone, Debug)]
pub struct Payload {
    /// The root module, as reports show it.
    pub module: String,
    pub address: String,
    pub attribute: String,
    pub kind: PayloadKind,
    pub span: Span,
    pub coverage: Coverage,
    pub reason: Option<String>,
    pub size: Size,
    pub unit: &'static str,
    pub limit: Option<u64>,
    pub size_if_compressed: Option<Size>,
    pub sources: Vec<(String, u64)>,
    pub unknowns: Vec<String>,
}

/// Sums up the variants of one site.
#[derive(Default)]
pub struct CoverageBuilder {
    /// The bounds over all variants.
    measure: Option<Measure>,
    /// Of the largest variant.
    largest: u64,
    sources: Vec<(String, u64)>,
    size_if_compressed: Option<Size>,
    has_known_text: bool,
    failure: Option<String>,
    is_set: bool,
}

impl CoverageBuilder {
    pub fn add(&mut self, subject: &RuleContext, wants_detail: bool) {
        self.is_set |= !subject.value.is_null();
        if let value::Kind::Failed(fault) = &subject.value.kind {
            let place = fault
                .span()
                .map(|span| (subject.sources.file(span.file), span))
                .map(|(file, span)| format!(" at {}:{}", file.name, file.position(span.start).line));
            self.failure.get_or_insert_with(|| format!("evaluation fails{}: {fault}", place.unwrap_or_default()));
        }
        let Some(measure) = subject.measure() else { return };
        for text in subject.measured_texts() {
            self.has_known_text |=
                value::Value::from(text.clone()).holes().iter().all(|hole| hole.cause == Cause::Toolchain);
            text.for_each_leaf(&mut |piece| self.has_known_text |= matches!(piece.kind, PieceKind::Known(_)));
        }
        if wants_detail && measure.size.min >= self.largest {
            self.sources = subject.contributors().into_iter().map(|(name, bytes)| (name.to_owned(), bytes)).collect();
            self.size_if_compressed =
                subject.size_if_compressed().filter(|compressed| compressed.min < measure.size.min);
        }
        self.largest = self.largest.max(measure.size.min);
        let size = self.measure.as_ref().map_or(measure.size, |earlier| earlier.size.either(measure.size));
        self.measure = Some(Measure { size, ..measure });
    }

    pub fn finish(self, session: &Session, root: &Path, site: &Site, trace: &Trace) -> Option<Payload> {
        /// A map's entry of this size is more than a setting.
        const NOTABLE_BYTES: u64 = 1024;
        let limit = site.sink.limit.map(|limit| limit.lowest());
        let stopped = trace
            .limits
            .iter()
            .map(|(limit, _)| *limit)
            .find(|limit| !limit.only_widens())
            .map(|limit| format!("evaluation stopped at {limit}"));
        let stopped = stopped.or_else(|| {
            trace
                .problems
                .iter()
                .find(|problem| problem.kind == ProblemKind::InternalError)
                .map(|problem| problem.message.clone())
        });
        let notable = if site.sink.kind == Kind::Total { limit.unwrap_or(0) / 2 } else { NOTABLE_BYTES };
        let is_listed = (self.is_set || stopped.is_some()) && (!site.listed_only_if_large || self.largest >= notable);
        let kind = match site.sink.kind {
            _ if !is_listed => return None,
            Kind::HarvesterKeys => return None,
            Kind::Payload | Kind::Total => PayloadKind::Payload,
            Kind::SshKey => PayloadKind::SshKey,
            Kind::Certificate => PayloadKind::Certificate,
        };
        let mut holes = site.value.restrict(&site.assumed).holes();
        holes.retain(|hole| hole.cause != Cause::Toolchain);
        let mut labels = HashSet::new();
        let unknowns =
            holes.iter().filter(|hole| labels.insert(&hole.label)).map(|hole| hole.label.to_string()).collect();
        let widened = trace.limits.first().map(|(limit, _)| format!("it reaches {limit}"));
        let (coverage, reason) = match self.has_known_text {
            _ if stopped.is_some() => (Coverage::Skipped, stopped),
            false => (
                Coverage::Skipped,
                self.failure
                    .or_else(|| holes.first().map(|hole| hole.reason()))
                    .or(Some("it is not a string".to_owned())),
            ),
            true if holes.is_empty() => (Coverage::Exact, None),
            true => (Coverage::Partial, widened),
        };
        let (size, unit) = self
            .measure
            .map_or((Size { max: None, ..Size::exactly(0) }, "bytes"), |measure| (measure.size, measure.unit));
        Some(Payload {
            module: session.sources().name(root),
            address: site.address.clone(),
            attribute: site.attribute.clone(),
            kind,
            span: site.span,
            coverage,
            reason,
            size,
            unit,
            limit,
            size_if_compressed: self.size_if_compressed,
            sources: self.sources,
            unknowns,
        })
    }
}
