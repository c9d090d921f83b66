//! Terraform's values, extended with holes, choices and provenance.

mod assumptions;
mod candidates;
mod choice;
mod convert;
mod encoded;
mod entries;
mod error;
mod guard;
mod hole;
mod joined;
mod layer;
mod number;
mod order;
mod origin;
mod runs;
mod sharing;
mod summary;
mod symbols;
mod text;
mod text_builder;
mod topics;
mod types;
mod visits;

use std::cell::OnceCell;
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};
use std::rc::Rc;

pub use assumptions::Assumptions;
pub use choice::Choice;
pub use encoded::{EncodedValue, Notation, ValueWriter};
pub use entries::{Entries, EntryMap, Key};
pub use error::{
    ErrorSite, EvalError, FileUse, MeantFile, NameUse, PathCorrection, PolicyFaultKind,
    TemplateCall, TemplateText,
};
pub use guard::{Comparison, Guard, Relation, are_entangled};
pub use hole::{Bounds, Cause, Charset, Handle, Hole, JsonType, Material, Segment, Shape};
pub use layer::{Codec, Inflated, base64_length, decode_base64, gzip, gzip_length, inflate};
pub use number::{Number, NumberError};
pub use origin::{Origin, Secrecy, Step};
pub use runs::Run;
pub use sharing::{Address, Footprint};
pub use summary::Summary;
pub use symbols::Symbols;
pub use text::{Piece, PieceKind, Text, nfc};
pub use text_builder::TextBuilder;
pub use types::{Field, Type};

use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    /// Where the value came from as a whole. Members and pieces of text have their own origins too.
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null(Type),
    Bool(bool),
    Number(Number),
    Text(Text),
    Sequence(Rc<Sequence>),
    Mapping(Rc<Mapping>),
    Unknown(Rc<Hole>),
    Choice(Rc<Choice<Value>>),
    /// An error on one side of a choice. Held in place, it would make every value larger.
    Failed(Rc<EvalError>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SequenceForm {
    Tuple,
    List(Type),
    Set(Type),
}

#[derive(Debug)]
pub struct Sequence {
    pub form: SequenceForm,
    pub items: Vec<Value>,
    summary: Summary,
    fingerprint: OnceCell<u64>,
}

#[derive(Debug)]
pub struct Mapping {
    /// The element type of a map; `None` for an object.
    pub element: Option<Type>,
    pub entries: Entries,
    summary: Summary,
    fingerprint: OnceCell<u64>,
}

/// A hash that is the same on every run. Equal fingerprints mean the same value, even when it is
/// unknown. The quicker hashers will not do, since they give `false` and `(0, 0)` one hash.
pub fn fingerprint(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

/// Every entry takes one, and it only tells apart the few keys that one value was given under, so it
/// may be weaker than a fingerprint.
fn key_hash(key: &str) -> u64 {
    foldhash::fast::FixedState::default().hash_one(key)
}

impl Value {
    pub fn null() -> Self {
        Kind::Null(Type::Any).into()
    }

    pub fn sequence(form: SequenceForm, items: Vec<Value>) -> Self {
        let summary = Summary::around(items.iter().map(Value::summary));
        Kind::Sequence(Rc::new(Sequence {
            form,
            items,
            summary,
            fingerprint: OnceCell::new(),
        }))
        .into()
    }

    pub fn tuple(items: Vec<Value>) -> Self {
        Self::sequence(SequenceForm::Tuple, items)
    }

    pub fn list(element: Type, items: Vec<Value>) -> Self {
        Self::sequence(SequenceForm::List(element), items)
    }

    pub fn mapping(element: Option<Type>, entries: Entries) -> Self {
        let summary = Summary::around(
            entries
                .iter()
                .map(|(key, value)| value.summary().plus_bytes(key.len())),
        );
        Kind::Mapping(Rc::new(Mapping {
            element,
            entries,
            summary,
            fingerprint: OnceCell::new(),
        }))
        .into()
    }

    pub fn object(entries: Entries) -> Self {
        Self::mapping(None, entries)
    }

    pub fn with_origin(self, origin: Origin) -> Self {
        Self {
            kind: self.kind,
            origin,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null(_))
    }

    /// Whether there is no hole or choice anywhere in the value.
    pub fn is_known(&self) -> bool {
        self.summary().is_known
    }

    /// Whether it is null, or a string or a collection with nothing in it.
    pub fn is_blank(&self) -> bool {
        self.is_null()
            || self.as_text().is_some_and(Text::is_empty)
            || self.as_items().is_some_and(<[Value]>::is_empty)
            || self.as_entries().is_some_and(Entries::is_empty)
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Kind::Text(text) = &self.kind {
            Some(text)
        } else {
            None
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_text()?.as_str()
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind {
            Some(value)
        } else {
            None
        }
    }

    pub fn as_items(&self) -> Option<&[Value]> {
        if let Kind::Sequence(sequence) = &self.kind {
            Some(&sequence.items)
        } else {
            None
        }
    }

    pub fn as_entries(&self) -> Option<&Entries> {
        if let Kind::Mapping(mapping) = &self.kind {
            Some(&mapping.entries)
        } else {
            None
        }
    }

    /// The hole of a value, or of a string, of which nothing else is known.
    pub fn as_hole(&self) -> Option<&Rc<Hole>> {
        match &self.kind {
            Kind::Unknown(hole) => Some(hole),
            Kind::Text(text) => text.as_hole(),
            _ => None,
        }
    }

    /// The entries that are certainly there, though there may be more.
    pub fn known_entries(&self) -> Option<&Entries> {
        if let Kind::Unknown(hole) = &self.kind
            && let Shape::Object(entries) = &hole.shape
        {
            return Some(entries);
        }
        self.as_entries()
    }

    /// The elements, with a gap wherever an unknown number of others may stand.
    pub fn segments(&self) -> Option<Vec<Segment>> {
        match &self.kind {
            Kind::Sequence(sequence) => {
                Some(sequence.items.iter().cloned().map(Segment::Item).collect())
            }
            Kind::Unknown(hole) => Some(match &hole.shape {
                Shape::Sequence(segments) => segments.to_vec(),
                _ => vec![Segment::Gap(hole.clone())],
            }),
            _ => None,
        }
    }

    /// The error, if this side of a choice is one.
    pub fn into_result(self) -> Result<Self, EvalError> {
        if let Kind::Failed(error) = self.kind {
            Err(Rc::unwrap_or_clone(error))
        } else {
            Ok(self)
        }
    }

    pub fn as_error(&self) -> Option<&EvalError> {
        if let Kind::Failed(error) = &self.kind {
            Some(error)
        } else {
            None
        }
    }

    pub fn fingerprint(&self) -> u64 {
        let all = |values: &mut dyn Iterator<Item = u64>| {
            values.fold(0, |sum, next| fingerprint((sum, next)))
        };
        match &self.kind {
            Kind::Null(_) => fingerprint("null"),
            Kind::Bool(value) => fingerprint(value),
            Kind::Number(number) => number.fingerprint(),
            Kind::Text(text) => text.fingerprint(),
            Kind::Unknown(hole) => hole.id,
            Kind::Failed(error) => fingerprint(error),
            Kind::Choice(choice) => fingerprint((
                choice.guard.id,
                choice.then.fingerprint(),
                choice.otherwise.fingerprint(),
            )),
            Kind::Sequence(sequence) => *sequence.fingerprint.get_or_init(|| {
                let items = all(&mut sequence.items.iter().map(Value::fingerprint));
                fingerprint((std::mem::discriminant(&sequence.form), items))
            }),
            Kind::Mapping(mapping) => *mapping.fingerprint.get_or_init(|| {
                let entries = all(&mut mapping
                    .entries
                    .iter()
                    .map(|(key, value)| fingerprint((key, value.fingerprint()))));
                fingerprint((mapping.element.is_some(), entries))
            }),
        }
    }

    /// Calls `visit` on the values directly inside this one.
    pub fn for_each_member(&self, mut visit: impl FnMut(&Value)) {
        match &self.kind {
            Kind::Sequence(sequence) => sequence.items.iter().for_each(visit),
            Kind::Mapping(mapping) => mapping.entries.values().for_each(visit),
            Kind::Choice(choice) => [&choice.then, &choice.otherwise]
                .into_iter()
                .for_each(visit),
            Kind::Unknown(hole) => match hole.shape.joined_lists() {
                Some(lists) => lists.iter().for_each(visit),
                None => hole.shape.members().for_each(&mut visit),
            },
            _ => {}
        }
    }

    /// The same value with `change` applied to the values directly inside it.
    pub fn map_members(&self, mut change: impl FnMut(&Value) -> Value) -> Self {
        let changed = match &self.kind {
            Kind::Sequence(sequence) => Self::sequence(
                sequence.form.clone(),
                sequence.items.iter().map(change).collect(),
            ),
            Kind::Mapping(mapping) => {
                let entries = &mapping.entries;
                let changed = entries.with_values(entries.values().map(change));
                Self::mapping(mapping.element.clone(), changed)
            }
            Kind::Choice(choice) => Kind::Choice(Choice::of_values(
                &choice.guard,
                change(&choice.then),
                change(&choice.otherwise),
            ))
            .into(),
            Kind::Unknown(hole) if let Some(lists) = hole.shape.joined_lists() => {
                Self::joined(lists.iter().map(change).collect())
            }
            Kind::Unknown(hole) if hole.shape.members().next().is_some() => Hole {
                shape: hole.shape.map(change),
                ..Hole::clone(hole)
            }
            .into(),
            _ => return self.clone(),
        };
        changed.with_origin(self.origin.clone())
    }

    /// The same value with `change` applied to its origin, and to that of everything in it.
    pub fn map_origins(&self, change: &mut dyn FnMut(&Origin) -> Origin) -> Self {
        let origin = change(&self.origin);
        match &self.kind {
            Kind::Text(text) => Self {
                kind: Kind::Text(text.map_origins(change)),
                origin,
            },
            _ => self
                .map_members(|member| member.map_origins(change))
                .with_origin(origin),
        }
    }

    /// Notes that other inputs could have given another value here.
    pub fn selected(mut self) -> Self {
        if self.origin.steps().next() != Some(Step::Selected) {
            self.origin = self.origin.then(&Step::Selected);
        }
        self
    }

    /// Notes where the key is written that this value is given under.
    pub fn under_key(self, key: &str, span: Span) -> Self {
        if let Kind::Choice(_) = self.kind {
            return self.map_members(|side| side.clone().under_key(key, span));
        }
        let origin = self.origin.then(&Step::Entry {
            key: key_hash(key),
            span,
        });
        self.with_origin(origin)
    }

    /// Where `key` is written, if this value was given under it.
    pub fn key_span(&self, key: &str) -> Option<Span> {
        self.first_side().origin.key_span(key_hash(key))
    }

    /// The origin of one of this object's keys. A key that a function made is located at its
    /// member.
    pub fn origin_of_key(&self, key: &str, member: &Value) -> Origin {
        let origin = member.first_side().origin.clone();
        let span = member.key_span(key).or(origin.span);
        origin
            .with_span(span)
            .without_secrecy()
            .with_secrecy(self.origin.secrecy)
    }

    fn first_side(&self) -> &Self {
        match &self.kind {
            Kind::Choice(choice) => choice.then.first_side(),
            _ => self,
        }
    }

    pub fn passed_through(&self, step: &Step) -> Self {
        self.map_origins(&mut |origin| origin.then(step))
    }

    pub fn with_secrecy(self, secrecy: Secrecy) -> Self {
        if secrecy.is_secret() {
            self.map_origins(&mut |origin| origin.clone().with_secrecy(secrecy))
        } else {
            self
        }
    }

    /// The holes in the value, in order, once for each place.
    pub fn holes(&self) -> Vec<Rc<Hole>> {
        let mut holes = Vec::new();
        self.collect_holes(&mut holes);
        holes
    }

    fn collect_holes(&self, holes: &mut Vec<Rc<Hole>>) {
        if self.is_known() {
            return;
        }
        match &self.kind {
            Kind::Text(text) => text.collect_holes(holes),
            Kind::Unknown(hole) => holes.push(hole.clone()),
            Kind::Choice(choice) => holes.push(choice.guard.cause.clone()),
            _ => {}
        }
        self.for_each_member(|member| member.collect_holes(holes));
    }
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            origin: Origin::default(),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Kind::Bool(value).into()
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Kind::Number(number).into()
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Number::from(count as i64).into()
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Kind::Text(text).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Text::computed(text, Origin::default()).into()
    }
}

impl From<Hole> for Value {
    fn from(hole: Hole) -> Self {
        Kind::Unknown(Rc::new(hole)).into()
    }
}

impl From<Result<Value, EvalError>> for Value {
    fn from(result: Result<Value, EvalError>) -> Self {
        result.unwrap_or_else(|error| Kind::Failed(error.into()).into())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_smallest_values_of_each_kind_have_fingerprints_of_their_own() {
        let values = [
            Value::null(),
            false.into(),
            true.into(),
            0.into(),
            1.into(),
            "".into(),
            Value::tuple(Vec::new()),
            Value::list(Type::String, Vec::new()),
            Value::object(Entries::default()),
            Value::mapping(Some(Type::String), Entries::default()),
        ];
        let fingerprints: HashSet<u64> = values.iter().map(Value::fingerprint).collect();
        assert_eq!(fingerprints.len(), values.len());
    }
}
