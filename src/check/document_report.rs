//! What the rules about documents say: of a complaint, of their syntax and of their size.

use super::{Diagnosis, RuleContext};
use crate::catalog::SizeUnit;
use crate::document::{Document, JsonMistake, Node, NodeType, ParseError, YamlDialect, read_yaml};
use crate::finding::Severity;
use crate::limits;
use crate::payload::{ApiDocument, Measurement};
use crate::platforms::documents::Complaint;
use crate::value::Step;
use crate::wording::{counted, grouped, listed};

/// The parts or other documents that a finding points to.
const MOST_NAMED: usize = 3;

impl Diagnosis {
    /// One more than is reported, so that the cut is noted.
    pub fn of_complaints(context: &RuleContext, complaints: &[Complaint]) -> Vec<Self> {
        let reported = complaints.iter().take(limits::FINDINGS_PER_RULE + 1);
        reported
            .map(|complaint| Self::of_complaint(context, complaint))
            .collect()
    }

    fn of_complaint(context: &RuleContext, complaint: &Complaint) -> Self {
        let node = complaint.node;
        let fact = format!("in {}, {}", context.name, complaint.problem);
        let mut diagnosis = Self::new(fact, &complaint.remedy).at(node.place());
        let pieces = node
            .content()
            .into_iter()
            .flat_map(|content| content.pieces_in(0..content.text.len()));
        let mut origins = pieces.map(|(_, piece)| &piece.origin).chain(node.origin());
        if let Some(origin) = origins.find(|origin| !origin.arguments().is_empty()) {
            diagnosis = diagnosis.caused_by(origin);
        }
        if let (Some(argument), true) = (diagnosis.argument, complaint.is_of_empty_list) {
            diagnosis = diagnosis
                .related(node.place(), "the list is used here")
                .at(argument);
        }
        diagnosis.may_be_fallback = complaint.may_be_placeholder;
        // Whoever uses the module may well set the variable.
        if complaint.may_be_placeholder && context.rests_on_defaults && !is_literal(context, node) {
            return diagnosis.at_most(Severity::Notice);
        }
        diagnosis.at_most(complaint.at_most)
    }

    pub fn of_json_mistake(context: &RuleContext, mistake: &JsonMistake) -> Self {
        let fact = format!(
            "{} is not valid JSON ({}), so the provider refuses it",
            context.name, mistake.problem
        );
        Self::new(fact, mistake.remedy).at(mistake.span)
    }

    pub fn of_invalid_json(context: &RuleContext, sent: &ApiDocument, error: &ParseError) -> Self {
        let document = &sent.document;
        let mistake = JsonMistake::behind(document, error);
        let is_yaml = !document
            .text
            .trim_start_matches('\u{feff}')
            .trim_start()
            .starts_with(['{', '['])
            && read_yaml(document, YamlDialect::Libyaml)
                .root()
                .is_some_and(|root| root.text().is_none());
        if is_yaml {
            let remedy = sent
                .sink
                .if_yaml
                .as_deref()
                .unwrap_or("Wrap it in jsonencode(yamldecode(...))");
            let fact = format!(
                "{} is YAML, and {} is told that it is JSON",
                context.name,
                context.sink.platform()
            );
            return Self::new(fact, remedy).related(mistake.span, "the YAML");
        }
        let diagnosis = Self::of_json_mistake(context, &mistake).placeholder_if(true);
        if context.rests_on_defaults && follows_empty_value(context, document, error.at) {
            return diagnosis.at_most(Severity::Notice);
        }
        diagnosis
    }

    /// `{{ name }}` parses as a mapping whose key is a mapping, which JSON has no form for.
    pub fn of_braces_in_yaml(context: &RuleContext, sent: &ApiDocument) -> Option<Self> {
        let key = mapping_as_key(sent.root()?)?;
        let fact = format!(
            "{} is not valid YAML (a value starts with `{{{{`), so the provider refuses it",
            context.name
        );
        Some(Self::new(fact, "Put the value in quotes").at(key.first_line_span()))
    }

    /// `verdict` is a clause that compares the size with a limit.
    pub(super) fn of_document_size(
        context: &RuleContext,
        document: &ApiDocument,
        measurement: &Measurement,
        verdict: &str,
    ) -> Self {
        let sharers = &context.related.platform.document.sharers;
        let mut parts = document.parts(measurement.unit);
        let is_divided = parts.len() > 1;
        parts.retain(|part| is_divided && part.size * 10 >= measurement.size.min);
        parts.truncate(MOST_NAMED);
        let counted = match &document.sink.summed_for {
            Some(shared) if !sharers.is_empty() => {
                format!(
                    " together with {} of its {}",
                    counted(sharers.len(), "more inline document"),
                    shared.owner
                )
            }
            _ if parts.is_empty() => String::new(),
            _ => {
                let named = parts
                    .iter()
                    .map(|part| format!("{} ({})", part.name, grouped(part.size)));
                format!(
                    ", most of all in {}",
                    listed(&named.collect::<Vec<_>>(), MOST_NAMED)
                )
            }
        };
        let (verb, manner) = match measurement.unit {
            SizeUnit::TxtString => ("has a string of", ""),
            SizeUnit::NonBlank => ("is", " without whitespace"),
            SizeUnit::Compact | SizeUnit::CompactBytes => ("is", " as compact JSON"),
            _ => ("is", ""),
        };
        let (size, unit) = (measurement.size, measurement.unit_name());
        let fact = format!(
            "{} {verb} {size} {unit}{manner}{counted}; {verdict}",
            context.name
        );
        let mut diagnosis = Self::new(
            fact,
            document
                .sink
                .if_too_large
                .as_deref()
                .unwrap_or("Make it smaller"),
        );
        for part in parts {
            diagnosis = diagnosis.related(part.span, format!("{} {unit}", grouped(part.size)));
        }
        for sharer in sharers.iter().take(MOST_NAMED) {
            diagnosis =
                diagnosis.related(sharer.span, format!("{} adds {}", sharer.name, sharer.size));
        }
        diagnosis
    }
}

/// Whether a node is a string that stands whole between its quotes, and is no variable's default.
fn is_literal(context: &RuleContext, node: &Node) -> bool {
    let Some(content) = node.content() else {
        return false;
    };
    let mut pieces = content.pieces_in(0..content.text.len());
    let (Some((_, piece)), None) = (pieces.next(), pieces.next()) else {
        return false;
    };
    let Some(span) = piece
        .origin
        .span
        .filter(|_| !piece.origin.has(Step::Default))
    else {
        return false;
    };
    let source = context.sources.whole_text(span.file);
    let range = span.range();
    let is_key = source[range.end..]
        .trim_start_matches('"')
        .trim_start()
        .starts_with([':', '=']);
    source[..range.start].ends_with('"') && source[range.end..].starts_with('"') && !is_key
}

/// Whether a `${...}` that gave nothing stands just before an offset.
fn follows_empty_value(context: &RuleContext, document: &Document, at: usize) -> bool {
    let at = document.text.floor_char_boundary(at);
    let end = document.text[..at].trim_end().len();
    let (Some(before), Some(after)) = (
        document.span(end.saturating_sub(1)..end),
        document.span(at..at),
    ) else {
        return false;
    };
    let source = context.sources.whole_text(before.file);
    let between = source.get(before.end as usize..after.start as usize);
    before.file == after.file && between.is_some_and(|between| between.contains("${"))
}

fn mapping_as_key(node: &Node) -> Option<&Node> {
    let mut keys = node.entries().iter().map(|entry| entry.key.as_ref());
    let own = keys.find(|key| key.ty == NodeType::Map && key.parsed_from().is_some());
    own.or_else(|| node.children().find_map(mapping_as_key))
}
