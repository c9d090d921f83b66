//! Text with holes as one string that parsers can read, and the way back from it to the source.
//!
//! Each hole is one placeholder character, so it stays a token of the document.

use std::ops::Range;

use super::placeholder::{Placeholders, has_hole, without_placeholders};
use crate::source::Span;
use crate::value::{Codec, Material, Notation, Piece, PieceKind, Step, Text, TextBuilder};

#[derive(Clone)]
pub struct Document {
    pub text: String,
    source: Text,
    /// Where each piece of the source ends in `text`.
    ends: Vec<usize>,
    placeholders: Placeholders,
}

/// A `${...}`, and what it put in a document.
pub struct Insertion {
    pub span: Span,
    pub range: Range<usize>,
}

/// A range of a document, and the text that takes its place.
pub(super) type Replacement = (Range<usize>, String);

/// Enough bytes for the document of nearly any text.
fn room_for(text: &Text) -> usize {
    // A hole may be known to be far longer than its placeholder.
    let known = text.length().min.min(text.summary().weight);
    known as usize + char::MAX_LEN_UTF8 * text.pieces().len()
}

impl Document {
    pub fn new(text: &Text, placeholders: &Placeholders) -> Self {
        let mut document = Self {
            text: String::with_capacity(room_for(text)),
            source: text.clone(),
            ends: Vec::with_capacity(text.pieces().len()),
            placeholders: placeholders.clone(),
        };
        for piece in text.pieces() {
            match piece.as_str() {
                Some(known) => document.text += &without_placeholders(&known),
                None => document.push_placeholder(piece),
            }
            document.ends.push(document.text.len());
        }
        document
    }

    /// A document of other text, which can be compared with this one.
    pub fn sibling(&self, text: &Text) -> Self {
        Self::new(text, &self.placeholders)
    }

    fn push_placeholder(&mut self, piece: &Piece) {
        let hole = piece.as_hole();
        let starts_line = self.text.is_empty() || self.text.ends_with('\n');
        let (before, after) = match &piece.kind {
            PieceKind::Layer(Codec::YamlNode, _) => (" ", ""),
            PieceKind::Encoded(encoded) if encoded.notation == Notation::Yaml => {
                (if starts_line { "" } else { " " }, "\n")
            }
            // What follows whole lines starts a line itself.
            _ if starts_line && hole.material == Some(Material::Lines) => ("", "\n"),
            _ => ("", ""),
        };
        self.text += before;
        self.text.push(self.placeholders.for_hole(hole.id));
        self.text += after;
    }

    fn index_at(&self, offset: usize) -> usize {
        let index = self.ends.partition_point(|&end| end <= offset);
        index.min(self.ends.len().saturating_sub(1))
    }

    fn range_of(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        start..self.ends[index]
    }

    pub fn piece_at(&self, offset: usize) -> Option<&Piece> {
        self.source.pieces().get(self.index_at(offset))
    }

    /// The pieces that overlap a range, each with its own.
    pub fn pieces_in(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, &Piece)> {
        let pieces = self.source.pieces();
        (self.index_at(range.start)..pieces.len())
            .map(|index| (self.range_of(index), &pieces[index]))
            .take_while(move |(own, _)| own.start < range.end)
    }

    /// The source of a range, or of as much of its start as was written in one place.
    pub fn span(&self, range: Range<usize>) -> Option<Span> {
        let index = self.index_at(range.start);
        let piece = self.source.pieces().get(index)?;
        let own = self.range_of(index);
        let in_piece = |offset: usize| offset.clamp(own.start, own.end) - own.start;
        piece.span_of(in_piece(range.start)..in_piece(range.end))
    }

    /// The line that holds `offset`, without its line break.
    pub fn line(&self, offset: usize) -> Range<usize> {
        let bytes = self.text.as_bytes();
        let offset = offset.min(bytes.len());
        let start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
        let end =
            memchr::memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |length| offset + length);
        start..start + self.text[start..end].trim_end_matches('\r').len()
    }

    /// From `offset` to the end of its line.
    pub fn rest_of_line(&self, offset: usize) -> Range<usize> {
        let offset = self.text.floor_char_boundary(offset);
        offset..self.line(offset).end.max(offset)
    }

    /// What stands before `offset` on its line.
    pub fn start_of_line(&self, offset: usize) -> &str {
        &self.text[self.line(offset).start..self.text.floor_char_boundary(offset)]
    }

    pub fn is_secret(&self, range: Range<usize>) -> bool {
        self.pieces_in(range)
            .any(|(_, piece)| piece.summary().secrecy.is_secret())
    }

    /// The text of a range in backticks, or `otherwise` if it is secret or not all known.
    pub fn quote(&self, range: Range<usize>, otherwise: &str) -> String {
        match self.slice(range.clone()).as_str() {
            Some(known) if !self.is_secret(range) => {
                format!("`{}`", crate::wording::excerpt(known))
            }
            _ => otherwise.to_owned(),
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Text {
        let mut out = TextBuilder::default();
        self.copy(range, &mut out);
        out.finish()
    }

    pub(super) fn copy(&self, range: Range<usize>, out: &mut TextBuilder) {
        for (own, piece) in self.pieces_in(range.clone()) {
            let overlap = range.start.max(own.start)..range.end.min(own.end);
            if overlap.is_empty() {
                continue;
            }
            if overlap == own {
                out.push(piece.clone());
            } else if piece.summary().is_known {
                out.push(
                    piece
                        .spelled_out()
                        .part(overlap.start - own.start..overlap.end - own.start),
                );
            } else if self.text.get(overlap.clone()).is_none_or(has_hole) {
                // A parser that was given a mask for the placeholder may point inside it.
                out.push(piece.clone());
            } else {
                // This is only the white space beside a placeholder.
                out.push_str(&self.text[overlap], &piece.origin);
            }
        }
    }

    /// A copy with some replacements, which are in order. New text takes the origin of the old.
    pub(super) fn edited(&self, replacements: &[Replacement]) -> Self {
        let mut out = TextBuilder::default();
        let mut copied = 0;
        for (range, text) in replacements {
            self.copy(copied..range.start, &mut out);
            if let Some(piece) = self.piece_at(range.start) {
                out.push_str(text, &piece.origin);
            }
            copied = range.end;
        }
        self.copy(copied..self.text.len(), &mut out);
        self.sibling(&out.finish())
    }

    /// The interpolations that put the byte at `offset` here, innermost first.
    pub fn insertions(&self, offset: usize) -> Vec<Insertion> {
        let index = self.index_at(offset);
        let pieces = self.source.pieces();
        let Some(piece) = pieces.get(index) else {
            return Vec::new();
        };
        let mut insertions = Vec::new();
        for step in piece.origin.steps() {
            let Step::Interpolation(span) = step else {
                continue;
            };
            let is_inserted = |piece: &&Piece| piece.origin.has(step);
            let before = pieces[..index].iter().rev().take_while(is_inserted).count();
            let after = pieces[index + 1..].iter().take_while(is_inserted).count();
            insertions.push(Insertion {
                span,
                range: self.range_of(index - before).start..self.ends[index + after],
            });
        }
        insertions.reverse();
        insertions
    }
}
