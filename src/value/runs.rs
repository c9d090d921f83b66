//! Cutting text apart without losing where each part came from.

use std::ops::Range;

use super::{Piece, PieceKind, Secrecy, Text, TextBuilder};
use crate::source::private_key;

pub enum Run {
    /// As much known text as stands together.
    Known(Slicer),
    /// A piece that is not wholly known.
    Gap(Piece),
}

/// Known text, indexed for taking many parts of it.
pub struct Slicer {
    text: Text,
    /// Each piece's end offset, and the piece as plain text.
    index: Vec<(usize, Piece)>,
}

impl Slicer {
    fn new(text: Text) -> Self {
        let mut end = 0;
        let entries = text.pieces().iter().map(|piece| {
            end += piece.length().min as usize;
            (end, piece.spelled_out())
        });
        Self {
            index: entries.collect(),
            text,
        }
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    pub fn as_str(&self) -> &str {
        self.text.as_str().unwrap_or_default()
    }

    pub fn copy(&self, range: Range<usize>, out: &mut TextBuilder) {
        let first = self.index.partition_point(|(end, _)| *end <= range.start);
        for ((end, plain), piece) in self.index[first..].iter().zip(&self.text.pieces()[first..]) {
            let start = end - plain.length().min as usize;
            let (from, to) = (range.start.max(start), range.end.min(*end));
            if from >= to {
                break;
            }
            // A layer stays one for as long as it is whole.
            out.push(if (from, to) == (start, *end) {
                piece.clone()
            } else {
                plain.part(from - start..to - start)
            });
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Text {
        let mut out = TextBuilder::default();
        self.copy(range, &mut out);
        out.finish()
    }
}

impl Text {
    pub fn runs(&self) -> Vec<Run> {
        if self.summary().is_known {
            return vec![Run::Known(Slicer::new(self.clone()))];
        }
        if self
            .pieces()
            .iter()
            .any(|piece| matches!(piece.kind, PieceKind::Encoded(_)))
        {
            return self.without_encoded_values().runs();
        }
        let is_known = |piece: &Piece| piece.summary().is_known;
        let groups = self.pieces().chunk_by(|a, b| is_known(a) && is_known(b));
        let run = |group: &[Piece]| match group {
            [gap] if !is_known(gap) => Run::Gap(gap.clone()),
            _ => Run::Known(Slicer::new(Text::of_pieces(group.to_vec()))),
        };
        groups.map(run).collect()
    }

    /// Text that is cut apart or changed no longer stands for an encoder's argument.
    fn without_encoded_values(&self) -> Self {
        let mut out = TextBuilder::default();
        for piece in self.pieces() {
            match &piece.kind {
                PieceKind::Encoded(encoded) => out.append(&encoded.text),
                _ => out.push(piece.clone()),
            }
        }
        out.finish()
    }

    /// The same text, with the private keys in it marked so that nothing made from them is printed.
    pub fn with_private_keys_marked(self) -> Self {
        if self
            .as_str()
            .is_some_and(|text| private_key::ranges(text).is_empty())
        {
            return self;
        }
        let mut out = TextBuilder::default();
        for run in self.runs() {
            match run {
                Run::Gap(piece) => out.push(piece),
                Run::Known(known) => {
                    let mut copied = 0;
                    for key in private_key::ranges(known.as_str()) {
                        known.copy(copied..key.start, &mut out);
                        copied = key.end;
                        let mut mark = |origin: &super::Origin| {
                            origin.clone().with_secrecy(Secrecy::PRIVATE_KEY)
                        };
                        out.append(&known.slice(key).map_origins(&mut mark));
                    }
                    known.copy(copied..known.as_str().len(), &mut out);
                }
            }
        }
        out.finish()
    }
}
