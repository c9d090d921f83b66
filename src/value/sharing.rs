//! What values share in memory, and when one can stand for another.

use std::rc::Rc;

use foldhash::HashSet;

use super::{Hole, Key, Kind, Origin, Piece, PieceKind, Shape, Text, Value};

/// Larger values are interchangeable only if they are one allocation, so that asking is cheap.
const COMPARED_WEIGHT: u64 = 8 << 10;
/// A reference count, a summary and a cached fingerprint.
const HEADER_BYTES: usize = 128;
/// An origin's latest step, which is seldom shared.
const STEP_BYTES: usize = 32;

/// Where the contents of a value are. It identifies them for as long as they are kept alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address(usize);

impl Address {
    pub(super) fn of<T: ?Sized>(contents: &Rc<T>) -> Self {
        Self(Rc::as_ptr(contents).cast::<()>() as usize)
    }

    pub(super) fn if_shared<T>(contents: &Rc<T>) -> Option<Self> {
        (Rc::strong_count(contents) > 1).then(|| Self::of(contents))
    }
}

impl Value {
    /// The address of the contents, if another value holds them too.
    pub fn shared_address(&self) -> Option<Address> {
        match &self.kind {
            Kind::Text(text) => text.shared_address(),
            Kind::Sequence(sequence) => Address::if_shared(sequence),
            Kind::Mapping(mapping) => Address::if_shared(mapping),
            Kind::Unknown(hole) => Address::if_shared(hole),
            Kind::Choice(choice) => Address::if_shared(choice),
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) | Kind::Failed(_) => None,
        }
    }

    /// Whether nothing can tell the two apart, down to their origins. It may say no in doubt.
    pub fn is_interchangeable_with(&self, other: &Self) -> bool {
        if !is_same_origin(&self.origin, &other.origin) {
            return false;
        }
        if self.shared_address().is_some() && self.shared_address() == other.shared_address() {
            return true;
        }
        if self.summary().weight > COMPARED_WEIGHT {
            return false;
        }
        match (&self.kind, &other.kind) {
            (Kind::Null(a), Kind::Null(b)) => a == b,
            (Kind::Bool(a), Kind::Bool(b)) => a == b,
            (Kind::Number(a), Kind::Number(b)) => a.to_string() == b.to_string(),
            (Kind::Text(a), Kind::Text(b)) => is_same_text(a, b),
            (Kind::Unknown(a), Kind::Unknown(b)) => is_same_hole(a, b),
            (Kind::Sequence(a), Kind::Sequence(b)) => {
                a.form == b.form && are_pairwise(&a.items, &b.items, Self::is_interchangeable_with)
            }
            (Kind::Mapping(a), Kind::Mapping(b)) => {
                let mut pairs = a.entries.values().zip(b.entries.values());
                a.element == b.element
                    && a.entries.keys().eq(b.entries.keys())
                    && pairs.all(|(a, b)| a.is_interchangeable_with(b))
            }
            (Kind::Choice(a), Kind::Choice(b)) => {
                a.guard.id == b.guard.id
                    && a.then.is_interchangeable_with(&b.then)
                    && a.otherwise.is_interchangeable_with(&b.otherwise)
            }
            _ => false,
        }
    }
}

fn are_pairwise<T>(a: &[T], b: &[T], test: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| test(a, b))
}

pub(super) fn is_same_origin(a: &Origin, b: &Origin) -> bool {
    a.span == b.span && a.secrecy == b.secrecy && a.has_steps_of(b)
}

fn is_same_text(a: &Text, b: &Text) -> bool {
    are_pairwise(a.pieces(), b.pieces(), is_same_piece)
}

fn is_same_piece(a: &Piece, b: &Piece) -> bool {
    let is_same_kind = match (&a.kind, &b.kind) {
        (PieceKind::Known(a), PieceKind::Known(b)) => {
            a.as_str() == b.as_str() && a.is_verbatim == b.is_verbatim
        }
        (PieceKind::Hole(a), PieceKind::Hole(b)) => is_same_hole(a, b),
        _ => false,
    };
    is_same_kind && is_same_origin(&a.origin, &b.origin)
}

fn is_same_hole(a: &Hole, b: &Hole) -> bool {
    let is_same_shape = match (&a.shape, &b.shape) {
        (Shape::Opaque, Shape::Opaque) => true,
        (Shape::Deferred(a), Shape::Deferred(b)) => a == b,
        _ => false,
    };
    is_same_shape
        && (a.id, &a.ty, a.may_be_null) == (b.id, &b.ty, b.may_be_null)
        && (a.length, a.charset, a.material) == (b.length, b.charset, b.material)
        && (a.is_constrained, a.whole_within) == (b.is_constrained, b.whole_within)
}

/// An estimate of the memory that some values take together, with what they share counted once.
#[derive(Default)]
pub struct Footprint {
    bytes: usize,
    counted: HashSet<Address>,
}

impl Footprint {
    pub fn bytes(&self) -> u64 {
        self.bytes as u64
    }

    /// The value must stay alive for as long as others are added.
    pub fn add(&mut self, value: &Value) {
        if let Kind::Text(text) = &value.kind {
            return self.add_text(text);
        }
        if self.is_counted(value.shared_address()) {
            return;
        }
        self.bytes += match &value.kind {
            Kind::Sequence(sequence) => HEADER_BYTES + size_of_val(&*sequence.items),
            Kind::Mapping(mapping) => {
                HEADER_BYTES + mapping.entries.len() * size_of::<(Key, Value)>()
            }
            Kind::Unknown(hole) => {
                size_of::<Hole>() + hole.shape.members().count() * size_of::<(Key, Value)>()
            }
            Kind::Choice(_) => HEADER_BYTES + 2 * size_of::<Value>(),
            _ => 0,
        };
        value.for_each_member(|member| {
            self.bytes += STEP_BYTES;
            self.add(member);
        });
    }

    fn add_text(&mut self, text: &Text) {
        if self.is_counted(text.shared_address()) {
            return;
        }
        self.bytes += HEADER_BYTES;
        for piece in text.pieces() {
            self.bytes += size_of::<Piece>() + STEP_BYTES;
            match &piece.kind {
                PieceKind::Known(known) if !known.is_verbatim => self.bytes += known.as_str().len(),
                PieceKind::Hole(hole) if Address::if_shared(hole).is_none() => {
                    self.bytes += size_of::<Hole>();
                }
                PieceKind::Layer(_, inner) => self.add_text(inner),
                PieceKind::Choice(choice) => {
                    self.add_text(&choice.then);
                    self.add_text(&choice.otherwise);
                }
                PieceKind::Encoded(encoded) => {
                    self.add(&encoded.value);
                    self.add_text(&encoded.text);
                }
                _ => {}
            }
        }
    }

    /// Whether shared contents have been met before. From here on they have.
    fn is_counted(&mut self, address: Option<Address>) -> bool {
        address.is_some_and(|address| !self.counted.insert(address))
    }
}

impl super::Type {
    /// What tells this type of collection from any other, for as long as it is kept alive.
    pub fn identity(&self) -> Option<(&'static str, Address)> {
        let address = match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Address::of(element),
            Self::Tuple(elements) => Address::of(elements),
            Self::Object(fields) => Address::of(fields),
            Self::Any | Self::String | Self::Number | Self::Bool => return None,
        };
        Some((self.name(), address))
    }
}
