//! Finds the assignments in `.tfvars` files that a finding rests on.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::source::{Sources, Span};
use crate::value::{Kind, Origin, Step, Value};

/// A payload may be made of dozens of variables, and a report has room for a few.
const MOST_SHOWN: usize = 5;

/// The names of the assignments that went into the lines of `offending_text`, or into any part of
/// the value if the fault is in the whole. The one that gave the most text comes first.
pub fn behind(value: &Value, offending_text: Option<Span>, sources: &Sources) -> Vec<Span> {
    let lines = offending_text.map(|span| whole_lines(span, sources));
    let mut search = AssignmentSearch {
        lines,
        weights: HashMap::new(),
    };
    search.value(value);
    let mut found: Vec<(Span, u64)> = search.weights.into_iter().collect();
    // A finding that stands in the file of values needs no second place there.
    found.retain(|(name, _)| lines.is_none_or(|lines| lines.file != name.file));
    found.sort_by_key(|(name, weight)| {
        (Reverse(*weight), &sources.file(name.file).name, name.start)
    });
    found.truncate(MOST_SHOWN);
    found.into_iter().map(|(name, _)| name).collect()
}

struct AssignmentSearch {
    lines: Option<Span>,
    weights: HashMap<Span, u64>,
}

impl AssignmentSearch {
    fn value(&mut self, value: &Value) {
        // An assignment that gave the whole value, or named its file, is behind every line of it.
        self.add(value.origin.assignments(), 0);
        match &value.kind {
            Kind::Text(text) => text.for_each_leaf(&mut |piece| {
                if self.lines.is_none_or(|lines| passes(&piece.origin, lines)) {
                    self.add(piece.origin.assignments(), piece.summary().weight);
                }
            }),
            Kind::Failed(error) => self.add(error.assignments().iter().copied(), 0),
            _ => value.for_each_member(|member| self.value(member)),
        }
    }

    fn add(&mut self, names: impl Iterator<Item = Span>, weight: u64) {
        for name in names {
            *self.weights.entry(name).or_default() += weight;
        }
    }
}

/// Whether text with this origin was written on the lines, or put in on them.
fn passes(origin: &Origin, lines: Span) -> bool {
    let overlaps =
        |span: Span| span.file == lines.file && span.start <= lines.end && lines.start < span.end;
    origin.span.is_some_and(overlaps)
        || origin.steps().any(|step| match step {
            Step::Interpolation(span) | Step::Argument(span) | Step::Entry { span, .. } => {
                overlaps(span)
            }
            _ => false,
        })
}

fn whole_lines(span: Span, sources: &Sources) -> Span {
    let file = sources.file(span.file);
    let line_at = |offset: u32| file.line_range(file.line_index(offset as usize));
    let last = span.end.saturating_sub(1).max(span.start);
    Span::new(span.file, line_at(span.start).start..line_at(last).end)
}
