//! Makes sink uses of the scripts and cloud-configs that reach no sink, and of the templates that
//! fail.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::Survey;
use crate::catalog::Sink;
use crate::check::{RelatedValues, SinkUse};
use crate::eval::{Evaluator, Instance, Trace};
use crate::limits::{self, Limit};
use crate::payload::evident;
use crate::platforms::PlatformValues;
use crate::sinks::{CarrierSearch, Leaf, Purpose, Stray, StrayReader, address_of, walk_carriers};
use crate::source::{Sources, Span};
use crate::value::{Assumptions, EvalError, Kind, Piece, PieceKind, Text, Type, Value};
use crate::workspace::{Parsing, text_signs};

/// The variants of a value that are searched for a first line.
const SAMPLED_VARIANTS: usize = 8;

/// What the sinks of a root module have had already.
pub struct SeenAtSinks {
    attributes: HashSet<Span>,
    values: Vec<Value>,
    /// The places of their known text. Most modules have nothing to compare with these.
    contents: OnceCell<HashSet<Span>>,
    failures: OnceCell<HashSet<Span>>,
}

impl SeenAtSinks {
    pub fn new<'a>(
        uses: impl Iterator<Item = &'a SinkUse<'a>>,
        attributes: &HashSet<Span>,
    ) -> Self {
        let mut seen = Self {
            attributes: attributes.clone(),
            values: Vec::new(),
            contents: OnceCell::new(),
            failures: OnceCell::new(),
        };
        for sink_use in uses {
            seen.attributes.insert(sink_use.span);
            seen.values.push(sink_use.value.clone());
        }
        seen
    }

    fn has_content_at(&self, span: Option<Span>) -> bool {
        let gather = || {
            let mut places = HashSet::default();
            for text in self.values.iter().flat_map(Value::to_text) {
                text.for_each_leaf(&mut |piece| {
                    if matches!(piece.kind, PieceKind::Known(_)) {
                        places.extend(piece.origin.span);
                    }
                });
            }
            places
        };
        span.is_some_and(|span| self.contents.get_or_init(gather).contains(&span))
    }

    fn has_failure(&self, error: &EvalError) -> bool {
        let gather = || {
            let errors = self.values.iter().flat_map(failures);
            errors.filter_map(|error| error.span()).collect()
        };
        let span = error.span();
        span.is_some_and(|span| self.failures.get_or_init(gather).contains(&span))
            || self.has_content_at(span)
    }
}

/// A part of a stray value that is worth checking.
struct ChosenPart {
    leaf: Leaf,
    sink: &'static Sink,
    is_listed: bool,
}

struct StrayChooser<'a> {
    seen: &'a SeenAtSinks,
    sources: &'a Sources,
    /// The fingerprints of the texts that have been chosen, since one may go to several places.
    chosen: HashSet<u64>,
}

pub fn collect_strays<'w>(
    evaluator: &mut Evaluator<'w>,
    survey: &mut Survey,
    search: &mut CarrierSearch<'w>,
    seen: &SeenAtSinks,
) -> (Vec<SinkUse<'w>>, Trace) {
    let mut chooser = StrayChooser {
        seen,
        sources: &evaluator.workspace.sources,
        chosen: HashSet::default(),
    };
    let mut found = Vec::new();
    let mut outside = Trace::default();
    let walk = walk_carriers(evaluator, search, &mut |evaluator, carrier| {
        if !survey.visit(evaluator, carrier.instance) {
            return;
        }
        let is_sink = |span| seen.attributes.contains(&span);
        let reader = StrayReader::read(evaluator, carrier, &is_sink);
        survey.doubt(evaluator, carrier.instance, &reader.trace.switches);
        outside.merge(&reader.trace);
        let trusts_names = reader.trusts_names();
        for stray in reader.found {
            let may_matter = |part: &Value| {
                evaluator.workspace.parsing != Parsing::OnDemand
                    || chooser.may_matter(part, stray.purpose, trusts_names)
            };
            let (leaves, are_cut) = stray.leaves(limits::STRAY_MEMBERS, &may_matter);
            if are_cut {
                outside.limits.push((Limit::StrayMembers, stray.span));
            }
            let choose = |leaf| chooser.choose(leaf, stray.purpose, trusts_names);
            let parts: Vec<ChosenPart> = leaves.into_iter().filter_map(choose).collect();
            if parts.is_empty() {
                survey.doubt(evaluator, carrier.instance, &stray.trace.switches);
            }
            found.push((carrier.instance.clone(), stray, parts));
        }
    });
    for absent in &walk.absent {
        survey.note_absence(evaluator, absent, &[]);
    }
    outside.merge(&walk.trace);
    // Most of these blocks hold no payload, so lost precision there is not worth a note.
    outside
        .limits
        .retain(|(limit, _)| *limit == Limit::StrayMembers || !limit.only_widens());
    evaluator.budget.start_rules();
    let mut uses = Vec::new();
    for (instance, stray, parts) in found {
        for part in parts {
            uses.push(part.into_use(evaluator, &instance, &stray));
        }
    }
    (uses, outside)
}

impl StrayChooser<'_> {
    /// Whether [`Self::choose`] could take anything inside a value. Asking costs far less than
    /// taking apart the large maps of settings that modules are given.
    fn may_matter(&self, value: &Value, purpose: Purpose, trusts_names: bool) -> bool {
        match purpose {
            _ if value.summary().may_fail_reportably => true,
            Purpose::Passing => false,
            Purpose::Unstated | Purpose::Boot => self.may_hold_payload(value, trusts_names),
            Purpose::ScriptFile | Purpose::Commands | Purpose::BatchCommands => true,
        }
    }

    fn may_hold_payload(&self, value: &Value, trusts_names: bool) -> bool {
        if let Some(text) = value.as_text() {
            return evident::may_have_header(text) || self.is_powershell_file(value);
        }
        if trusts_names
            && let Some(entries) = value.known_entries()
            && entries.keys().any(|key| text_signs::names_payload(key))
        {
            return true;
        }
        let mut is_found = false;
        value.for_each_member(|member| {
            is_found = is_found || self.may_hold_payload(member, trusts_names);
        });
        is_found
    }

    fn choose(&mut self, leaf: Leaf, purpose: Purpose, trusts_names: bool) -> Option<ChosenPart> {
        let is_named = leaf.is_named && trusts_names && purpose != Purpose::Passing;
        let is_powershell = purpose == Purpose::Unstated && self.is_powershell_file(&leaf.value);
        let sink = match purpose {
            _ if is_powershell => Sink::of_powershell_file(),
            Purpose::BatchCommands => Sink::of_batch_commands(),
            Purpose::Commands => Sink::of_commands(),
            Purpose::ScriptFile => Sink::of_script_file(),
            _ if is_named => Sink::of_named_payload(),
            _ => Sink::of_evident_text(),
        };
        let is_declared = match purpose {
            Purpose::Commands | Purpose::BatchCommands => true,
            _ if is_powershell => !self.is_known_to_sinks(&leaf.value),
            Purpose::ScriptFile => !self.is_known_to_sinks(&leaf.value),
            _ => is_named && may_be_text(&leaf.value),
        };
        let is_listed = match purpose {
            Purpose::Passing => false,
            _ => self.is_payload(&leaf.value, is_declared),
        };
        if is_listed {
            return Some(ChosenPart {
                leaf,
                sink,
                is_listed,
            });
        }
        let value = self.only_new_failures(&leaf.value, purpose)?;
        Some(ChosenPart {
            leaf: Leaf { value, ..leaf },
            sink,
            is_listed,
        })
    }

    /// PowerShell has no header, so the name of the file that the text is read from must tell.
    fn is_powershell_file(&self, value: &Value) -> bool {
        let Some(text) = value.as_text() else {
            return false;
        };
        let file_of = |piece: &Piece| Some(piece.origin.span?.file);
        let Some(file) = text.pieces().first().and_then(file_of) else {
            return false;
        };
        let mut endings = self.sources.file(file).name.split('.').skip(1);
        text.pieces().last().and_then(file_of) == Some(file)
            && endings.any(|ending| ending == "ps1")
            && evident::header(text).is_none()
    }

    fn is_known_to_sinks(&self, value: &Value) -> bool {
        let first = value.as_text().and_then(|text| text.pieces().first());
        first.is_some_and(|piece| self.seen.has_content_at(piece.origin.span))
    }

    /// `is_declared` if its place says so, whatever its text.
    fn is_payload(&mut self, value: &Value, is_declared: bool) -> bool {
        let texts = sampled_texts(value);
        if texts
            .iter()
            .any(|text| evident::may_be_template(text, self.sources))
        {
            return false;
        }
        let headers: Vec<_> = texts.iter().filter_map(evident::header).collect();
        let is_new = |span| !self.seen.has_content_at(span);
        let has_new_header = headers.iter().any(|header| is_new(header.span));
        if !is_declared && !has_new_header {
            return false;
        }
        self.chosen.insert(value.fingerprint()) || is_declared
    }

    /// The value with nothing left but its failures, if it has one that no sink has had.
    fn only_new_failures(&self, value: &Value, purpose: Purpose) -> Option<Value> {
        let is_new = |error: &EvalError| !self.seen.has_failure(error);
        // Any certain failure counts, since a default may be its cause and hide what is behind it.
        if !value.summary().may_fail_reportably && value.as_error().is_none() {
            return None;
        }
        let variants = value.variants(&Assumptions::default(), SAMPLED_VARIANTS);
        let mut failing = Value::null();
        for (assumptions, variant) in variants.each {
            if matches!(&variant.kind, Kind::Failed(error) if is_new(error) && self.is_in_scope(error, purpose))
            {
                failing = Value::only_if(&assumptions, variant, &failing);
            }
        }
        (!failing.is_null()).then_some(failing)
    }

    /// A missing file that would only be read may be a key or anything else.
    fn is_in_scope(&self, error: &EvalError, purpose: Purpose) -> bool {
        let EvalError::MissingFile { file, meant: None } = error else {
            return true;
        };
        purpose != Purpose::Unstated || self.sources.text(file.call).starts_with("templatefile")
    }
}

fn may_be_text(value: &Value) -> bool {
    value.any_side(&mut |side| match &side.kind {
        Kind::Text(text) => !text.is_empty(),
        // Such as the id of a disk, which is checked where that is declared.
        Kind::Unknown(hole) if hole.label.ends_with(".id") => false,
        Kind::Unknown(hole) => matches!(hole.ty, Type::Any | Type::String),
        Kind::Failed(_) => true,
        _ => false,
    })
}

fn sampled_texts(value: &Value) -> Vec<Text> {
    if !value.any_side(&mut |side| side.as_text().is_some()) {
        return Vec::new();
    }
    let variants = value.variants(&Assumptions::default(), SAMPLED_VARIANTS);
    let texts = variants
        .each
        .iter()
        .filter_map(|(_, variant)| variant.as_text());
    texts.cloned().collect()
}

fn failures(value: &Value) -> Vec<EvalError> {
    if !value.summary().may_fail {
        return Vec::new();
    }
    let variants = value.variants(&Assumptions::default(), SAMPLED_VARIANTS);
    let outcomes = variants
        .each
        .into_iter()
        .map(|(_, variant)| variant.into_result());
    outcomes.filter_map(Result::err).collect()
}

impl ChosenPart {
    fn into_use<'w>(
        self,
        evaluator: &Evaluator<'w>,
        instance: &Instance<'w>,
        stray: &Stray<'w>,
    ) -> SinkUse<'w> {
        let (address, calls) = address_of(evaluator, instance);
        let span = match self.leaf.value.origin.span {
            Some(own) if self.leaf.path != stray.path && stray.span.contains(own) => own,
            _ => stray.span,
        };
        let mut trace = stray.trace.clone();
        trace
            .limits
            .retain(|(limit, _)| self.is_listed || !limit.only_widens());
        trace.files.add_all(&stray.exists_when.files);
        SinkUse {
            sink: self.sink,
            instance: Some(instance.clone()),
            address,
            block_name: instance.name.to_string(),
            attribute: self.leaf.path,
            span,
            other_places: Vec::new(),
            calls,
            provider: String::new(),
            value: self.leaf.value,
            related: RelatedValues::of_platform(PlatformValues::default()),
            conditions: stray.exists_when.conditions(),
            assumed: stray.exists_when.assumed.clone(),
            trace,
            listed_only_if_large: false,
            is_unlisted: !self.is_listed,
            switches: Vec::new(),
        }
    }
}
