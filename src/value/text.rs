//! Strings as sequences of known pieces, holes, choices and encoded layers.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::{
    Address, Bounds, Cause, Charset, Choice, Codec, EncodedValue, EvalError, Hole, Origin, Summary,
    TextBuilder, fingerprint,
};
use crate::limits;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Text(Rc<Pieces>);

#[derive(Debug)]
struct Pieces {
    /// Most strings are one piece, and so take one allocation.
    pieces: SmallVec<[Piece; 1]>,
    summary: Summary,
    length: Bounds,
    joined: OnceCell<Box<str>>,
    fingerprint: OnceCell<u64>,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub kind: PieceKind,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum PieceKind {
    Known(Known),
    Hole(Rc<Hole>),
    Choice(Rc<Choice<Text>>),
    /// The encoding of the inner text.
    Layer(Codec, Text),
    Encoded(Rc<EncodedValue>),
    /// An error on one side of a choice.
    Failure(Rc<EvalError>),
}

#[derive(Clone, Debug)]
pub struct Known {
    buffer: Arc<str>,
    range: Range<u32>,
    /// The text stands in the source exactly so, at the piece's span.
    pub is_verbatim: bool,
}

impl Known {
    pub fn as_str(&self) -> &str {
        &self.buffer[self.range.start as usize..self.range.end as usize]
    }
}

/// Terraform normalises every string.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return Cow::Borrowed(text);
    }
    let normal: String = text.nfc().collect();
    if normal == text {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(normal)
    }
}

impl Piece {
    pub fn known(buffer: Arc<str>, is_verbatim: bool, origin: Origin) -> Self {
        let range = 0..buffer.len() as u32;
        Self {
            kind: PieceKind::Known(Known {
                buffer,
                range,
                is_verbatim,
            }),
            origin,
        }
    }

    /// The text of a piece that is wholly known.
    pub fn as_str(&self) -> Option<Cow<'_, str>> {
        match &self.kind {
            PieceKind::Known(known) => Some(known.as_str().into()),
            PieceKind::Layer(codec, inner) if codec.is_exact() => {
                Some(codec.encode(inner.as_str()?).into())
            }
            _ => None,
        }
    }

    pub fn is_verbatim(&self) -> bool {
        matches!(&self.kind, PieceKind::Known(known) if known.is_verbatim)
    }

    /// The source of the bytes at `range`, as exactly as it is known.
    pub fn span_of(&self, range: Range<usize>) -> Option<Span> {
        self.origin.span.map(|span| {
            if self.is_verbatim() {
                span.part(range)
            } else {
                span
            }
        })
    }

    /// Part of a known piece. A layer must be [`Piece::spelled_out`] first.
    pub fn part(&self, range: Range<usize>) -> Self {
        let PieceKind::Known(known) = &self.kind else {
            return self.clone();
        };
        let origin = self.origin.clone().with_span(self.span_of(range.clone()));
        let range = known.range.start + range.start as u32..known.range.start + range.end as u32;
        Self {
            kind: PieceKind::Known(Known {
                range,
                ..known.clone()
            }),
            origin,
        }
    }

    /// A known layer as plain text.
    pub fn spelled_out(&self) -> Self {
        match (&self.kind, self.as_str()) {
            (PieceKind::Layer(..), Some(text)) => Self::known(
                text.into(),
                false,
                self.origin.clone().with_secrecy(self.summary().secrecy),
            ),
            _ => self.clone(),
        }
    }

    /// As [`Summary::weight`].
    pub(super) fn weight(&self) -> u64 {
        match &self.kind {
            PieceKind::Known(known) => limits::NODE_WEIGHT + known.range.len() as u64,
            _ => self.summary().weight,
        }
    }

    pub fn length(&self) -> Bounds {
        match &self.kind {
            PieceKind::Known(known) => Bounds::exactly(known.range.len() as u64),
            PieceKind::Hole(hole) => hole.length,
            PieceKind::Choice(choice) => choice.then.length().either(choice.otherwise.length()),
            PieceKind::Layer(codec, inner) => codec.length(inner),
            PieceKind::Encoded(encoded) => encoded.text.length(),
            PieceKind::Failure(_) => Bounds::exactly(0),
        }
    }

    pub fn charset(&self) -> Charset {
        match &self.kind {
            PieceKind::Known(known) => Charset::of(known.as_str()),
            PieceKind::Hole(hole) => hole.charset,
            PieceKind::Choice(choice) => choice.then.charset().max(choice.otherwise.charset()),
            PieceKind::Encoded(encoded) => encoded.text.charset(),
            PieceKind::Layer(Codec::YamlNode, _) => Charset::Any,
            PieceKind::Layer(..) | PieceKind::Failure(_) => Charset::Word,
        }
    }

    pub fn summary(&self) -> Summary {
        let summary = match &self.kind {
            PieceKind::Known(known) => Summary::LEAF.plus_bytes(known.range.len()),
            PieceKind::Hole(_) => Summary::UNKNOWN,
            PieceKind::Choice(choice) => choice.summary,
            PieceKind::Encoded(encoded) => encoded.summary(),
            PieceKind::Failure(error) => Summary::of_failure(error),
            PieceKind::Layer(codec, inner) => {
                let own = if codec.is_exact() {
                    Summary::LEAF
                } else {
                    Summary::UNKNOWN
                };
                Summary::around([
                    inner.summary(),
                    own.plus_bytes(inner.summary().weight as usize / 3),
                ])
            }
        };
        summary.with_secrecy(self.origin.secrecy)
    }

    /// The same piece with `change` applied to its origin, and to that of everything in it.
    pub fn map_origins(&self, change: &mut dyn FnMut(&Origin) -> Origin) -> Self {
        let kind = match &self.kind {
            PieceKind::Layer(codec, inner) => PieceKind::Layer(*codec, inner.map_origins(change)),
            PieceKind::Encoded(encoded) => PieceKind::Encoded(encoded.map_origins(change).into()),
            PieceKind::Choice(choice) => {
                let then = choice.then.map_origins(change);
                let otherwise = choice.otherwise.map_origins(change);
                PieceKind::Choice(Choice::of_texts(&choice.guard, then, otherwise))
            }
            other => other.clone(),
        };
        Self {
            kind,
            origin: change(&self.origin),
        }
    }

    /// The hole that a piece which is not wholly known amounts to.
    pub fn as_hole(&self) -> Rc<Hole> {
        if let PieceKind::Hole(hole) = &self.kind {
            return hole.clone();
        }
        let whole = Text::from(self.clone()).into();
        Rc::new(Hole::from_operands("piece", &[whole]).into_text(self.length(), self.charset()))
    }
}

impl From<Piece> for Text {
    fn from(piece: Piece) -> Self {
        Self::of_pieces([piece])
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::of_pieces(Vec::new())
    }
}

impl Text {
    pub(super) fn of_pieces(pieces: impl Into<SmallVec<[Piece; 1]>>) -> Self {
        let pieces = pieces.into();
        let (mut summary, mut length) = (Summary::LEAF, Bounds::exactly(0));
        for piece in &pieces {
            // Nearly all are of this kind, which changes little.
            if matches!(piece.kind, PieceKind::Known(_)) {
                summary.weight = summary.weight.saturating_add(piece.weight());
                summary.secrecy = summary.secrecy | piece.origin.secrecy;
            } else {
                summary = summary.and(piece.summary());
            }
            length = length + piece.length();
        }
        Self(Rc::new(Pieces {
            pieces,
            summary,
            length,
            joined: OnceCell::new(),
            fingerprint: OnceCell::new(),
        }))
    }

    /// Text that stands nowhere in the source.
    pub fn computed(text: &str, origin: Origin) -> Self {
        if text.is_empty() {
            Self::default()
        } else {
            Piece::known(nfc(text).into(), false, origin).into()
        }
    }

    /// Text as written at the origin's span.
    pub fn written(text: &Arc<str>, origin: Origin) -> Self {
        let is_verbatim = origin.span.is_some_and(|span| span.len() == text.len());
        let whole = Piece::known(text.clone(), is_verbatim, origin);
        if let Cow::Borrowed(_) = nfc(text) {
            return if text.is_empty() {
                Self::default()
            } else {
                whole.into()
            };
        }
        // Line by line, so that the lines that do not change keep their exact places.
        let mut pieces = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let part = whole.part(start..start + line.len());
            pieces.push(match nfc(line) {
                Cow::Owned(normal) => Piece::known(normal.into(), false, part.origin),
                Cow::Borrowed(_) => part,
            });
            start += line.len();
        }
        Self::of_pieces(pieces)
    }

    pub fn hole(hole: Hole, origin: Origin) -> Self {
        Piece {
            kind: PieceKind::Hole(Rc::new(hole)),
            origin,
        }
        .into()
    }

    pub fn layer(codec: Codec, inner: Text, origin: Origin) -> Self {
        if codec.is_exact() && inner.is_empty() {
            return inner;
        }
        Piece {
            kind: PieceKind::Layer(codec, inner),
            origin,
        }
        .into()
    }

    pub fn failure(error: EvalError) -> Self {
        Piece {
            kind: PieceKind::Failure(error.into()),
            origin: Origin::default(),
        }
        .into()
    }

    pub fn concat<'a>(texts: impl IntoIterator<Item = &'a Text>) -> Self {
        let mut out = TextBuilder::default();
        texts.into_iter().for_each(|text| out.append(text));
        out.finish()
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0.pieces
    }

    pub(super) fn shared_address(&self) -> Option<Address> {
        Address::if_shared(&self.0)
    }

    pub fn summary(&self) -> Summary {
        self.0.summary
    }

    pub fn length(&self) -> Bounds {
        self.0.length
    }

    pub fn charset(&self) -> Charset {
        self.pieces()
            .iter()
            .map(Piece::charset)
            .max()
            .unwrap_or(Charset::Word)
    }

    pub fn is_empty(&self) -> bool {
        self.pieces().is_empty()
    }

    pub fn as_str(&self) -> Option<&str> {
        if !self.summary().is_known {
            return None;
        }
        match self.pieces() {
            [
                Piece {
                    kind: PieceKind::Known(known),
                    ..
                },
            ] => Some(known.as_str()),
            pieces => Some(
                self.0
                    .joined
                    .get_or_init(|| pieces.iter().filter_map(Piece::as_str).collect()),
            ),
        }
    }

    pub fn as_hole(&self) -> Option<&Rc<Hole>> {
        if let [
            Piece {
                kind: PieceKind::Hole(hole),
                ..
            },
        ] = self.pieces()
        {
            Some(hole)
        } else {
            None
        }
    }

    /// The known text before the first hole.
    pub fn known_prefix(&self) -> String {
        self.pieces().iter().map_while(Piece::as_str).collect()
    }

    /// The known text after the last hole.
    pub fn known_suffix(&self) -> String {
        let tail: Vec<_> = self
            .pieces()
            .iter()
            .rev()
            .map_while(Piece::as_str)
            .collect();
        tail.into_iter().rev().collect()
    }

    /// Calls `visit` on every known piece and hole, inside layers and on both sides of choices.
    pub fn for_each_leaf(&self, visit: &mut dyn FnMut(&Piece)) {
        for piece in self.pieces() {
            match &piece.kind {
                PieceKind::Layer(_, inner) => inner.for_each_leaf(visit),
                PieceKind::Encoded(encoded) => encoded.text.for_each_leaf(visit),
                PieceKind::Choice(choice) => [&choice.then, &choice.otherwise]
                    .iter()
                    .for_each(|side| side.for_each_leaf(visit)),
                _ => visit(piece),
            }
        }
    }

    /// Whether any of it is known, also inside a layer or on one side of a choice.
    pub fn has_known_piece(&self) -> bool {
        let mut is_found = false;
        self.for_each_leaf(&mut |piece| is_found |= matches!(piece.kind, PieceKind::Known(_)));
        is_found
    }

    pub fn fingerprint(&self) -> u64 {
        *self
            .0
            .fingerprint
            .get_or_init(|| match (self.as_str(), self.as_hole()) {
                (Some(text), _) => fingerprint(("text", text)),
                (_, Some(hole)) => hole.id,
                _ => self
                    .pieces()
                    .iter()
                    .fold(0, |sum, piece| match &piece.kind {
                        PieceKind::Known(known) => fingerprint((sum, known.as_str())),
                        PieceKind::Hole(hole) => fingerprint((sum, hole.id)),
                        PieceKind::Layer(codec, inner) => {
                            fingerprint((sum, codec, inner.fingerprint()))
                        }
                        PieceKind::Encoded(encoded) => {
                            let undecided = encoded.rewrite.map(|_| encoded.value.fingerprint());
                            fingerprint((
                                sum,
                                encoded.notation,
                                encoded.text.fingerprint(),
                                undecided,
                            ))
                        }
                        PieceKind::Failure(error) => fingerprint((sum, error)),
                        PieceKind::Choice(choice) => fingerprint((
                            sum,
                            choice.guard.id,
                            choice.then.fingerprint(),
                            choice.otherwise.fingerprint(),
                        )),
                    }),
            })
    }

    pub fn map_origins(&self, change: &mut dyn FnMut(&Origin) -> Origin) -> Self {
        match self.pieces() {
            [only] => only.map_origins(change).into(),
            pieces => {
                let changed = pieces.iter().map(|piece| piece.map_origins(change));
                Self::of_pieces(Vec::from_iter(changed))
            }
        }
    }

    pub(super) fn collect_holes(&self, holes: &mut Vec<Rc<Hole>>) {
        for piece in self.pieces() {
            match &piece.kind {
                PieceKind::Hole(hole) => holes.push(hole.clone()),
                PieceKind::Layer(codec, inner) => {
                    inner.collect_holes(holes);
                    if codec.compresses() && inner.summary().is_known {
                        holes.push(Rc::new(Hole::new(
                            inner.fingerprint(),
                            "base64gzip()",
                            Cause::Toolchain,
                        )));
                    }
                }
                PieceKind::Choice(choice) => {
                    holes.push(choice.guard.cause.clone());
                    choice.then.collect_holes(holes);
                    choice.otherwise.collect_holes(holes);
                }
                PieceKind::Encoded(encoded) => encoded.text.collect_holes(holes),
                PieceKind::Known(_) | PieceKind::Failure(_) => {}
            }
        }
    }
}
