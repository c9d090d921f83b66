//! Joins pieces into text, within the limit on a value's size.

use std::borrow::Cow;
use std::rc::Rc;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfc_quick};

use super::sharing::is_same_origin;
use super::{Bounds, Cause, Charset, Hole, Origin, Piece, PieceKind, Text, fingerprint, nfc};
use crate::limits::{self, Limit};

/// What passes the size limit is dropped, and only its length is kept.
#[derive(Default)]
pub struct TextBuilder {
    pieces: Vec<Piece>,
    weight: u64,
    dropped: Option<(Bounds, u64)>,
    /// Computed text after the last piece. An encoder writes its syntax a character at a time, and a
    /// piece takes far more room than a character, so it is gathered here while it has one origin.
    open_text: String,
    open_origin: Origin,
}

impl TextBuilder {
    pub fn is_cut_short(&self) -> bool {
        self.dropped.is_some()
    }

    pub fn append(&mut self, text: &Text) {
        if text.is_empty() && !self.is_cut_short() {
            return;
        }
        self.close_open_text();
        match self.dropped {
            Some(_) => self.drop_text(text.length(), text.pieces().len() as u64),
            None => {
                self.pieces.reserve(text.pieces().len());
                for piece in text.pieces() {
                    self.push(piece.clone());
                }
            }
        }
    }

    /// As [`Self::append`], but a little computed text may become one piece with its neighbours.
    pub fn append_merging(&mut self, text: &Text) {
        match text.pieces() {
            [
                Piece {
                    kind: PieceKind::Known(known),
                    origin,
                },
            ] if !known.is_verbatim && can_take_more(known.as_str()) => {
                self.push_str(known.as_str(), origin);
            }
            _ => self.append(text),
        }
    }

    pub fn push_str(&mut self, text: &str, origin: &Origin) {
        if text.is_empty() {
            return;
        }
        if self.open_text.is_empty() {
            self.reopen_last_piece(origin);
        }
        if !is_same_origin(&self.open_origin, origin) {
            self.close_open_text();
        }
        if self.open_text.is_empty() {
            self.open_origin = origin.clone();
        } else if !text.is_ascii() {
            self.open_text = nfc(&format!("{}{text}", self.open_text)).into_owned();
            return self.close_open_text();
        }
        self.open_text += text;
        if !can_take_more(&self.open_text) || self.is_cut_short() {
            self.close_open_text();
        }
    }

    /// Takes back the last piece, if it is a little computed text of this origin.
    fn reopen_last_piece(&mut self, origin: &Origin) {
        if let Some(last) = self.pieces.last()
            && let PieceKind::Known(known) = &last.kind
            && !known.is_verbatim
            && !self.is_cut_short()
            && is_same_origin(&last.origin, origin)
            && can_take_more(known.as_str())
        {
            self.open_text += known.as_str();
            self.open_origin = origin.clone();
            self.weight -= last.weight();
            self.pieces.pop();
        }
    }

    fn close_open_text(&mut self) {
        if self.open_text.is_empty() {
            return;
        }
        let origin = std::mem::take(&mut self.open_origin);
        let piece = Piece::known(self.open_text.as_str().into(), false, origin);
        self.open_text.clear();
        self.push(piece);
    }

    pub fn push(&mut self, piece: Piece) {
        self.close_open_text();
        // Room is left for the hole that stands for the rest.
        self.weight = self.weight.saturating_add(piece.weight());
        if self.is_cut_short() || self.weight > limits::VALUE_WEIGHT - 4 * limits::NODE_WEIGHT {
            return self.drop_text(piece.length(), 1);
        }
        if let (Some(last), PieceKind::Known(next)) = (self.pieces.last_mut(), &piece.kind)
            && next.as_str().starts_with(may_combine)
            && let Some(before) = last.as_str()
            && let Cow::Owned(joined) = nfc(&format!("{before}{}", next.as_str()))
        {
            let secrecy = last.summary().secrecy | piece.origin.secrecy;
            *last = Piece::known(
                joined.into(),
                false,
                last.origin.clone().with_secrecy(secrecy),
            );
            return;
        }
        self.pieces.push(piece);
    }

    fn drop_text(&mut self, length: Bounds, identity: u64) {
        let (sum, id) = self.dropped.unwrap_or((Bounds::exactly(0), self.weight));
        self.dropped = Some((sum + length, fingerprint((id, identity, length.min))));
    }

    /// The start of a text, which shows its format, and a hole with the length of the rest.
    pub fn abridge(text: &Text) -> Text {
        Self {
            pieces: text.pieces().to_vec(),
            weight: text.summary().weight,
            dropped: Some((Bounds::exactly(0), 0)),
            ..Self::default()
        }
        .finish()
    }

    pub fn finish(mut self) -> Text {
        self.close_open_text();
        if self.is_cut_short() {
            // Whatever is built on this text would pay for all of it again.
            let mut weight = 0;
            for piece in std::mem::take(&mut self.pieces) {
                weight += piece.weight();
                if weight <= limits::ABRIDGED_WEIGHT {
                    self.pieces.push(piece);
                } else {
                    self.drop_text(piece.length(), 1);
                }
            }
        }
        if let Some((length, id)) = self.dropped {
            let hole = Hole::new(id, "the rest", Cause::Limit(Limit::ValueSize))
                .into_text(length, Charset::Any);
            self.pieces.push(Piece {
                kind: PieceKind::Hole(Rc::new(hole)),
                origin: Origin::default(),
            });
        }
        self.pieces.shrink_to_fit();
        Text::of_pieces(self.pieces)
    }
}

fn can_take_more(open_text: &str) -> bool {
    const SHORT_BYTES: usize = 32;
    open_text.len() <= SHORT_BYTES && open_text.is_ascii()
}

/// Whether normalisation may join this character to the one before it.
fn may_combine(character: char) -> bool {
    !character.is_ascii()
        && (canonical_combining_class(character) != 0
            || is_nfc_quick([character].into_iter()) != IsNormalized::Yes)
}
