//! What a hole may reasonably hold, which decides the syntax errors that it can explain.

use std::ops::Range;

use super::{Document, is_hole};
use crate::value::{Charset, Material, Notation, Piece, PieceKind, Step};

/// The length of a placeholder in UTF-8.
pub(super) const HOLE_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Filling {
    /// A number, base64 or one whole node, which holds no syntax.
    Word,
    /// What one `${...}` gives. It suits its place: text in a scalar, a value after a key, and
    /// entries on a line of its own.
    Value,
    /// What a loop or a function gives. It may end its line anywhere, and start other entries.
    Fragment,
}

impl Document {
    /// The offsets of the holes in a range that could hold syntax, as opposed to a word, base64 or
    /// one whole node.
    pub fn free_holes(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let pieces = self.pieces_in(range.clone());
        pieces
            .filter(move |(own, piece)| own.end > range.start && may_hold_syntax(piece))
            .map(|(own, _)| own.start)
    }

    /// `None` unless a placeholder starts at `offset`.
    pub(super) fn filling(&self, offset: usize) -> Option<Filling> {
        if !self.text[offset..].starts_with(is_hole) {
            return None;
        }
        let piece = self.piece_at(offset)?;
        if !may_hold_syntax(piece) {
            return Some(Filling::Word);
        }
        let is_one_value = matches!(&piece.kind, PieceKind::Hole(hole) if hole.material.is_none_or(Material::is_one_value));
        if is_one_value && self.is_whole_interpolation(piece, offset) {
            Some(Filling::Value)
        } else {
            Some(Filling::Fragment)
        }
    }

    pub(super) fn is_free_hole(&self, offset: usize) -> bool {
        self.filling(offset)
            .is_some_and(|filling| filling != Filling::Word)
    }

    /// The offset of each placeholder in a range, with what it may hold.
    pub(super) fn fillings(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Filling)> {
        let start = range.start;
        let holes = self.text[range].match_indices(is_hole);
        holes.filter_map(move |(at, _)| Some((start + at, self.filling(start + at)?)))
    }

    pub(super) fn first_fragment(&self, range: Range<usize>) -> Option<usize> {
        let mut holes = self.fillings(range);
        let (at, _) = holes.find(|(_, filling)| *filling == Filling::Fragment)?;
        Some(at)
    }

    /// Whether the text before `end`, white space aside, ends in a hole that could hold syntax.
    pub(super) fn ends_in_free_hole(&self, end: usize) -> bool {
        let last = self.text[..end].trim_end().char_indices().next_back();
        last.is_some_and(|(at, _)| self.is_free_hole(at))
    }

    /// Whether a line is nothing but a hole for whole lines.
    pub(super) fn holds_only_loop(&self, line: Range<usize>) -> bool {
        let kind = self.piece_at(line.start).map(|piece| &piece.kind);
        line.len() == HOLE_BYTES
            && matches!(kind, Some(PieceKind::Hole(hole)) if hole.material == Some(Material::Lines))
    }

    fn is_whole_interpolation(&self, piece: &Piece, offset: usize) -> bool {
        let steps = piece.origin.steps();
        let interpolations = steps.filter(|step| matches!(step, Step::Interpolation(_)));
        let Some(innermost) = interpolations.last() else {
            return false;
        };
        let around = offset.saturating_sub(1)..offset + HOLE_BYTES + 1;
        let pieces = self.pieces_in(around);
        let inserted = pieces.filter(|(_, piece)| piece.origin.has(innermost));
        inserted.count() == 1
    }
}

fn may_hold_syntax(piece: &Piece) -> bool {
    match &piece.kind {
        PieceKind::Hole(hole) => {
            let is_word = hole.charset == Charset::Word && hole.length.min > 0;
            !is_word && hole.material != Some(Material::PemBody)
        }
        PieceKind::Choice(_) | PieceKind::Failure(_) => true,
        // The root of a YAML document may be joined with more entries or items.
        PieceKind::Encoded(encoded) => encoded.notation == Notation::Yaml,
        PieceKind::Known(_) | PieceKind::Layer(..) => false,
    }
}

/// The text with a plain character in place of each backslash whose escape a hole completes.
pub(super) fn without_open_escapes(text: &str) -> String {
    let mut replaced = text.to_owned();
    let mut escaped_at = None;
    for (at, _) in text.match_indices('\\') {
        if escaped_at == Some(at) {
            continue;
        }
        escaped_at = Some(at + 1);
        let escape = &text[at + 1..];
        let rest = match escape.strip_prefix(['x', 'u', 'U']) {
            Some(digits) => digits.trim_start_matches(|c: char| c.is_ascii_hexdigit()),
            None => escape,
        };
        if rest.starts_with(is_hole) {
            replaced.replace_range(at..at + 1, "_");
        }
    }
    replaced
}

/// Whether some filling of its holes makes a number of an unquoted word.
pub(super) fn may_be_number(word: &str) -> bool {
    word.chars()
        .all(|c| is_hole(c) || c.is_ascii_digit() || "+-.eE".contains(c))
}
