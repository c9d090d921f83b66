//! Text with holes as one string that parsers can read, and the way back from it to the source.
//!
//! Each hole is one private-use character, chosen by its identity: it stays a token of the document, and the same
//! hole compares equal wherever it stands.

use std::ops::Range;

use crate::source::Span;
use crate::value::{Charset, Codec, Material, Piece, PieceKind, Step, Text, TextBuilder};

const HOLES: Range<u32> = 0xF_0000..0xF_FFF0;

pub fn is_hole(character: char) -> bool {
    HOLES.contains(&(character as u32))
}

pub fn has_hole(text: &str) -> bool {
    !text.is_ascii() && text.contains(is_hole)
}

pub struct Document {
    pub text: String,
    /// Each piece, with its range in `text`.
    segments: Vec<(Range<usize>, Piece)>,
}

/// A `${...}`, and what it put in a document.
pub struct Insertion {
    pub span: Span,
    pub range: Range<usize>,
}

impl Document {
    pub fn new(text: &Text) -> Self {
        let mut document = Self { text: String::new(), segments: Vec::new() };
        for piece in text.pieces() {
            let start = document.text.len();
            match piece.as_str() {
                Some(known) => document.text += &known,
                None => {
                    let hole = piece.as_hole();
                    let character = char::from_u32(HOLES.start + (hole.id % u64::from(HOLES.end - HOLES.start)) as u32);
                    document.text.extend(matches!(piece.kind, PieceKind::Layer(Codec::YamlNode, _)).then_some(' '));
                    document.text.extend(character);
                    // What follows whole lines starts a line itself.
                    let starts_line = start == 0 || document.text[..start].ends_with('\n');
                    document.text.extend((starts_line && hole.material == Some(Material::Lines)).then_some('\n'));
                }
            }
            document.segments.push((start..document.text.len(), piece.clone()));
        }
        document
    }

    fn index_at(&self, offset: usize) -> usize {
        self.segments.partition_point(|(range, _)| range.end <= offset).min(self.segments.len().saturating_sub(1))
    }

    pub fn piece_at(&self, offset: usize) -> Option<&Piece> {
        self.segments.get(self.index_at(offset)).map(|(_, piece)| piece)
    }

    /// The pieces that overlap a range, each with its own.
    pub fn pieces_in(&self, range: Range<usize>) -> impl Iterator<Item = &(Range<usize>, Piece)> {
        self.segments[self.index_at(range.start)..].iter().take_while(move |(own, _)| own.start < range.end)
    }

    /// The source of a range, or of as much of its start as was written in one place.
    pub fn span(&self, range: Range<usize>) -> Option<Span> {
        let (own, piece) = self.segments.get(self.index_at(range.start))?;
        let inside = |offset: usize| offset.clamp(own.start, own.end) - own.start;
        piece.span_of(inside(range.start)..inside(range.end))
    }

    /// The line that holds `offset`, without its line break.
    pub fn line(&self, offset: usize) -> Range<usize> {
        let bytes = self.text.as_bytes();
        let offset = offset.min(bytes.len());
        let start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
        let end = memchr::memchr(b'\n', &bytes[offset..]).map_or(bytes.len(), |length| offset + length);
        start..start + self.text[start..end].trim_end_matches('\r').len()
    }

    /// From `offset` to the end of its line.
    pub fn rest_of_line(&self, offset: usize) -> Range<usize> {
        offset..self.line(offset).end.max(offset)
    }

    pub fn is_secret(&self, range: Range<usize>) -> bool {
        self.pieces_in(range).any(|(_, piece)| piece.summary().secrecy.is_secret())
    }

    /// `text`, which stands at `range`, in backticks; or `otherwise` if it may not be shown.
    pub fn quote(&self, range: Range<usize>, text: &str, otherwise: &str) -> String {
        if self.is_secret(range) || has_hole(text) {
            otherwise.to_owned()
        } else {
            format!("`{}`", crate::wording::excerpt(text))
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Text {
        let mut out = TextBuilder::default();
        for (own, piece) in self.pieces_in(range.clone()) {
            let (start, end) = (range.start.max(own.start), range.end.min(own.end));
            if start < end {
                let is_whole = (start..end) == *own || !piece.summary().is_known;
                out.push(if is_whole {
                    piece.clone()
                } else {
                    piece.spelled_out().part(start - own.start..end - own.start)
                });
            }
        }
        out.finish()
    }

    /// The value of a string that was parsed out of `range`, with its holes and their layers put back.
    pub fn restore(&self, parsed: &str, range: Range<usize>) -> Text {
        if let Some(at) = self.text[range.clone()].find(parsed) {
            return unquoted(&self.slice(range.start + at..range.start + at + parsed.len()));
        }
        let Some(first) = self.piece_at(range.start) else { return Text::default() };
        let origin = first
            .origin
            .clone()
            .with_span(self.span(range.clone()))
            .with_secrecy(self.slice(range.clone()).summary().secrecy);
        let mut holes = self.pieces_in(range).map(|(_, piece)| piece).filter(|piece| !piece.summary().is_known);
        let mut out = TextBuilder::default();
        for (index, known) in parsed.split(is_hole).enumerate() {
            if let Some(hole) = (index > 0).then(|| holes.next()).flatten() {
                out.push(hole.clone());
            }
            out.push_str(known, &origin);
        }
        unquoted(&out.finish())
    }

    /// The offsets of the holes in a range that could hold syntax, as opposed to a word or base64.
    pub fn free_holes(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let is_free = |piece: &Piece| match &piece.kind {
            PieceKind::Hole(hole) => hole.charset != Charset::Word && hole.material != Some(Material::PemBody),
            PieceKind::Choice(_) | PieceKind::Failure(_) => true,
            PieceKind::Known(_) | PieceKind::Layer(..) | PieceKind::Encoded(_) => false,
        };
        self.pieces_in(range.clone())
            .filter(move |(own, piece)| own.end > range.start && is_free(piece))
            .map(|(own, _)| own.start)
    }

    /// The interpolations that put the byte at `offset` here, innermost first.
    pub fn insertions(&self, offset: usize) -> Vec<Insertion> {
        let index = self.index_at(offset);
        let Some((own, piece)) = self.segments.get(index) else { return Vec::new() };
        let spans = piece
            .origin
            .steps()
            .filter_map(|step| if let Step::Interpolation(span) = step { Some(span) } else { None });
        let insertion = |span| {
            let is_part = |(_, piece): &&(Range<usize>, Piece)| piece.origin.has(Step::Interpolation(span));
            let first = self.segments[..index].iter().rev().take_while(is_part).last();
            let last = self.segments[index..].iter().take_while(is_part).last();
            Insertion {
                span,
                range: first.map_or(own.start, |(range, _)| range.start)..last.map_or(own.end, |(range, _)| range.end),
            }
        };
        let mut insertions: Vec<Insertion> = spans.map(insertion).collect();
        insertions.reverse();
        insertions
    }
}

/// The string inside a node that `yamlencode` wrote around holes.
fn unquoted(text: &Text) -> Text {
    match text.pieces() {
        [Piece { kind: PieceKind::Layer(Codec::YamlNode, inner), .. }] => inner.clone(),
        _ => text.clone(),
    }
}
