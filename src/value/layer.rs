//! The encodings that stay symbolic, and the bytes that they stand for.

use std::cell::RefCell;
use std::io::{Read, Write};

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use foldhash::HashMap;

use super::{Bounds, PieceKind, Text, fingerprint};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Codec {
    Base64,
    /// UTF-16LE, then base64, as PowerShell takes an encoded command.
    Base64Utf16,
    /// gzip, then base64. `base64gzip()` flushes the stream before closing it, and the cloudinit
    /// provider does not.
    Base64Gzip {
        flushed: bool,
    },
    /// What `yamlencode()` writes after a key or a dash for a value with holes, whose quoting is
    /// not known.
    YamlNode,
}

/// The level whose lengths are nearest to Terraform's. `docs/testing.md` has the measurements.
const GZIP_LEVEL: u32 = 7;

/// The header and trailer of a gzip stream.
const GZIP_FRAME: u64 = 18;

impl Codec {
    pub fn compresses(self) -> bool {
        matches!(self, Self::Base64Gzip { .. })
    }

    pub fn is_exact(self) -> bool {
        matches!(self, Self::Base64 | Self::Base64Utf16)
    }

    /// One valid encoding of `text`. It is certain to be Terraform's if [`Codec::is_exact`].
    pub fn encode(self, text: &str) -> String {
        match self {
            Self::Base64 => BASE64_STANDARD.encode(text),
            Self::Base64Utf16 => {
                let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
                BASE64_STANDARD.encode(bytes)
            }
            Self::Base64Gzip { flushed } => BASE64_STANDARD.encode(gzip(text.as_bytes(), flushed)),
            Self::YamlNode => format!(" {}", serde_json::Value::from(text)),
        }
    }

    /// The certain bounds on the encoded length.
    pub fn length(self, text: &Text) -> Bounds {
        let inner = text.length();
        match self {
            Self::Base64 => inner.map(base64_length),
            Self::Base64Utf16 => utf16_length(text).map(base64_length),
            Self::Base64Gzip { .. } => {
                // Stored blocks are the worst case, and cost five bytes each.
                let most = inner.max.map(|length| {
                    base64_length(length.saturating_add(length / 256 + GZIP_FRAME + 32))
                });
                Bounds {
                    min: base64_length(GZIP_FRAME),
                    max: most,
                }
            }
            // The shortest escapes of U+2028 and U+2029 are shorter than the characters, but the
            // quotes are extra.
            Self::YamlNode => Bounds::at_least(inner.min),
        }
    }
}

/// In bytes. A character of one to three bytes in UTF-8 has two in UTF-16.
fn utf16_length(text: &Text) -> Bounds {
    let lengths = text.pieces().iter().map(|piece| match &piece.kind {
        PieceKind::Known(known) => {
            Bounds::exactly(known.as_str().encode_utf16().count() as u64 * 2)
        }
        PieceKind::Layer(codec, _) if codec.is_exact() => {
            piece.length().map(|length| length.saturating_mul(2))
        }
        _ => Bounds {
            min: piece.length().min / 3 * 2,
            max: piece.length().max.map(|length| length.saturating_mul(2)),
        },
    });
    lengths.fold(Bounds::exactly(0), std::ops::Add::add)
}

pub fn base64_length(bytes: u64) -> u64 {
    bytes.div_ceil(3).saturating_mul(4)
}

/// Decodes as Go does: line breaks are skipped, padding is required, and stray final bits are
/// allowed.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    const GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    let symbols = text.bytes().filter(|byte| !matches!(byte, b'\r' | b'\n'));
    // Most words that are tried end here, before anything is copied.
    if !symbols.clone().count().is_multiple_of(4) {
        return None;
    }
    GO.decode(Vec::from_iter(symbols)).ok()
}

pub fn gzip(bytes: &[u8], flushed: bool) -> Vec<u8> {
    const IN_MEMORY: &str = "writing to memory cannot fail";
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Compression::new(GZIP_LEVEL));
    encoder.write_all(bytes).expect(IN_MEMORY);
    if flushed {
        encoder.flush().expect(IN_MEMORY);
    }
    encoder.finish().expect(IN_MEMORY)
}

/// The length of [`gzip`]. Several rules ask it of one text, and so do instances that share one.
pub fn gzip_length(text: &str, flushed: bool) -> u64 {
    const MOST_KEPT: usize = 4_096;
    thread_local! {
        static BY_FINGERPRINT: RefCell<HashMap<u64, u64>> = RefCell::default();
    }
    BY_FINGERPRINT.with_borrow_mut(|lengths| {
        if lengths.len() >= MOST_KEPT {
            lengths.clear();
        }
        let length = lengths.entry(fingerprint((text, flushed)));
        *length.or_insert_with(|| gzip(text.as_bytes(), flushed).len() as u64)
    })
}

pub enum Inflated {
    NotGzip,
    TooLarge,
    Bytes(Vec<u8>),
}

pub fn inflate(bytes: &[u8]) -> Inflated {
    if !bytes.starts_with(b"\x1f\x8b") {
        return Inflated::NotGzip;
    }
    let mut inflated = Vec::new();
    let mut decoder = flate2::read::MultiGzDecoder::new(bytes).take(limits::INFLATED_BYTES + 1);
    match decoder.read_to_end(&mut inflated) {
        Ok(length) if length as u64 > limits::INFLATED_BYTES => Inflated::TooLarge,
        Ok(_) => Inflated::Bytes(inflated),
        Err(_) => Inflated::NotGzip,
    }
}
