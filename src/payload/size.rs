//! Sizes, of which the compressed share is only an estimate.

use std::ops::{Add, RangeInclusive};

use crate::value::{Codec, Piece, PieceKind, Text, base64_length, gzip_length};

/// The least and the most that our gzip's length can be, in thousandths of Terraform's.
/// `docs/testing.md` has the measurements.
const GZIP_BAND: RangeInclusive<u64> = 980..=1_035;
/// On small input the two differ by a few bytes, which is more than that share.
const GZIP_SLACK_BYTES: u64 = 16;

/// No text compresses better, which bounds what is too long to be kept.
const BEST_GZIP_RATIO: u64 = 1_032;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub min: u64,
    pub max: Option<u64>,
    /// How much of `min` comes from compressing.
    pub estimated: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Fits,
    /// The limit is within the error of a compressed size.
    MayExceed,
    Exceeds,
}

impl Size {
    pub fn exactly(bytes: u64) -> Self {
        Self {
            min: bytes,
            max: Some(bytes),
            estimated: 0,
        }
    }

    pub fn of(text: &Text) -> Self {
        if text.summary().is_known {
            return Self::exactly(text.length().min);
        }
        text.pieces()
            .iter()
            .map(Self::of_piece)
            .fold(Self::exactly(0), Add::add)
    }

    fn of_piece(piece: &Piece) -> Self {
        match &piece.kind {
            PieceKind::Layer(Codec::Base64, inner) => Self::of(inner).encoded(),
            PieceKind::Layer(Codec::Base64Gzip { flushed }, inner) => {
                Self::compressed(inner, *flushed).encoded()
            }
            PieceKind::Layer(Codec::YamlNode, inner) => Self {
                max: None,
                ..Self::of(inner)
            },
            PieceKind::Encoded(encoded) => Self::of(&encoded.text),
            _ => Self {
                min: piece.length().min,
                max: piece.length().max,
                estimated: 0,
            },
        }
    }

    /// The gzip of the bytes that are known.
    pub fn compressed(text: &Text, flushed: bool) -> Self {
        let mut is_whole = true;
        let length = gzip_length(&known_bytes(text, &mut is_whole), flushed);
        let length = length.max(text.length().min / BEST_GZIP_RATIO);
        Self {
            min: length,
            max: is_whole.then_some(length),
            estimated: length,
        }
    }

    /// As base64.
    pub fn encoded(self) -> Self {
        Self {
            min: base64_length(self.min),
            max: self.max.map(base64_length),
            estimated: (self.estimated / 3).saturating_mul(4),
        }
    }

    /// What base64 of this size holds, if it has no line breaks.
    pub fn decoded(self) -> Self {
        Self {
            min: (self.min / 4 * 3).saturating_sub(2),
            max: self.max.map(|max| max / 4 * 3),
            estimated: self.estimated / 4 * 3,
        }
    }

    /// The bounds that cover both.
    pub fn either(self, other: Self) -> Self {
        let smaller = if other.min < self.min { other } else { self };
        Self {
            max: self.max.zip(other.max).map(|(a, b)| a.max(b)),
            ..smaller
        }
    }

    pub fn is_exact(self) -> bool {
        self.max == Some(self.min)
    }

    pub fn against(self, limit: u64) -> Verdict {
        let certain = self.min - self.estimated;
        let slack = if self.estimated > 0 {
            GZIP_SLACK_BYTES
        } else {
            0
        };
        let true_size = |thousandths: u64| {
            certain.saturating_add(self.estimated.saturating_mul(1_000) / thousandths)
        };
        if true_size(*GZIP_BAND.end()).saturating_sub(slack) > limit {
            Verdict::Exceeds
        } else if true_size(*GZIP_BAND.start()).saturating_add(slack) > limit {
            Verdict::MayExceed
        } else {
            Verdict::Fits
        }
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let max = self.max.zip(other.max).and_then(|(a, b)| a.checked_add(b));
        Self {
            min: self.min.saturating_add(other.min),
            max,
            estimated: self.estimated.saturating_add(other.estimated),
        }
    }
}

/// `17,204`, `at least 17,204` or `about 17,204`.
impl std::fmt::Display for Size {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let qualifier = match (self.estimated > 0, self.is_exact()) {
            (true, true) => "about ",
            (true, false) => "at least about ",
            (false, true) => "",
            (false, false) => "at least ",
        };
        write!(out, "{qualifier}{}", crate::wording::grouped(self.min))
    }
}

/// The text with its holes left empty.
fn known_bytes(text: &Text, is_whole: &mut bool) -> String {
    let mut bytes = String::new();
    for piece in text.pieces() {
        match &piece.kind {
            PieceKind::Known(known) => bytes += known.as_str(),
            PieceKind::Layer(Codec::YamlNode, inner) => bytes += &known_bytes(inner, is_whole),
            PieceKind::Layer(codec, inner) => bytes += &codec.encode(&known_bytes(inner, is_whole)),
            PieceKind::Encoded(encoded) => bytes += &known_bytes(&encoded.text, is_whole),
            _ => *is_whole = false,
        }
    }
    bytes
}
