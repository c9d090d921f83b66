//! Peels base64 and gzip off a value, whether they are symbolic or already spelled out in known
//! bytes.

use super::{Format, Size};
use crate::limits::{self, Limit};
use crate::value::{Codec, Inflated, Origin, Piece, PieceKind, Text, decode_base64, inflate};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LayerKind {
    Base64 { has_line_breaks: bool },
    Gzip,
}

#[derive(Debug)]
pub struct Layer {
    pub kind: LayerKind,
    /// The size of what is directly inside.
    pub inner_size: Size,
    pub origin: Origin,
}

#[derive(Debug)]
pub enum Innermost {
    Text(Text),
    Binary(Vec<u8>, Origin),
    /// A limit kept it from being unpacked.
    Unread(Limit),
}

#[derive(Debug)]
pub struct Layers {
    /// Outermost first.
    pub layers: Vec<Layer>,
    pub innermost: Innermost,
}

impl Layer {
    pub fn is_gzip(&self) -> bool {
        self.kind == LayerKind::Gzip
    }

    pub fn has_line_breaks(&self) -> bool {
        self.kind
            == LayerKind::Base64 {
                has_line_breaks: true,
            }
    }
}

impl Layers {
    /// With `expects_base64`, whatever decodes is taken for the outer layer. Any other layer needs
    /// evidence, since short words such as `test` decode too.
    pub fn peel(text: &Text, expects_base64: bool) -> Self {
        let mut peeled = Self {
            layers: Vec::new(),
            innermost: Innermost::Text(text.clone()),
        };
        loop {
            let inner = match &peeled.innermost {
                Innermost::Text(text) => {
                    peel_text(text, expects_base64 && peeled.layers.is_empty())
                }
                Innermost::Binary(bytes, origin) => peel_gzip(bytes, origin),
                Innermost::Unread(_) => None,
            };
            let Some(inner) = inner else { break };
            if peeled.layers.len() >= limits::LAYERS {
                peeled.innermost = Innermost::Unread(Limit::Layers);
                break;
            }
            peeled.layers.extend(inner.layers);
            peeled.innermost = inner.innermost;
        }
        peeled
    }

    pub fn text(&self) -> Option<&Text> {
        if let Innermost::Text(text) = &self.innermost {
            Some(text)
        } else {
            None
        }
    }

    pub fn has_gzip(&self) -> bool {
        self.layers.iter().any(Layer::is_gzip)
    }
}

fn is_line_break(piece: &Piece) -> bool {
    let PieceKind::Known(known) = &piece.kind else {
        return false;
    };
    known.as_str().trim_matches(['\r', '\n']).is_empty()
}

fn peel_text(text: &Text, is_expected: bool) -> Option<Layers> {
    let mut pieces = text.pieces().iter().filter(|piece| !is_line_break(piece));
    let first = pieces.next()?;
    let is_alone = pieces.next().is_none();
    let layer = |kind, inner_size| Layer {
        kind,
        inner_size,
        origin: first.origin.clone(),
    };
    let base64 = LayerKind::Base64 {
        has_line_breaks: text.pieces().len() > 1,
    };
    let (layers, inner) = match &first.kind {
        PieceKind::Layer(Codec::Base64, inner) if is_alone => {
            (vec![layer(base64, Size::of(inner))], inner)
        }
        PieceKind::Layer(Codec::Base64Gzip { flushed }, inner) if is_alone => {
            let outer = layer(base64, Size::compressed(inner, *flushed));
            (vec![outer, layer(LayerKind::Gzip, Size::of(inner))], inner)
        }
        _ => {
            let origin = first.origin.clone().with_secrecy(text.summary().secrecy);
            return peel_known(text.as_str()?, origin, is_expected);
        }
    };
    Some(Layers {
        layers,
        innermost: Innermost::Text(inner.clone()),
    })
}

fn peel_known(text: &str, origin: Origin, is_expected: bool) -> Option<Layers> {
    let bytes = decoded_layer(text, is_expected)?;
    let kind = LayerKind::Base64 {
        has_line_breaks: text.contains(['\r', '\n']),
    };
    let layers = vec![Layer {
        kind,
        inner_size: Size::exactly(bytes.len() as u64),
        origin: origin.clone(),
    }];
    Some(Layers {
        layers,
        innermost: innermost(bytes, origin),
    })
}

/// Whether text is base64 of something that nobody gets by accident.
pub fn is_encoded_payload(text: &str) -> bool {
    decoded_layer(text, false).is_some()
}

/// What is under the base64, if that is expected or evident.
fn decoded_layer(text: &str, is_expected: bool) -> Option<Vec<u8>> {
    if has_foreign_character(text) {
        return None;
    }
    let bytes = decode_base64(text)?;
    (is_expected || is_recognisable(&bytes, limits::LAYERS)).then_some(bytes)
}

fn peel_gzip(bytes: &[u8], origin: &Origin) -> Option<Layers> {
    let (inner_size, innermost) = match inflate(bytes) {
        Inflated::NotGzip => return None,
        Inflated::TooLarge => (
            Size {
                max: None,
                ..Size::exactly(limits::INFLATED_BYTES)
            },
            Innermost::Unread(Limit::InflatedSize),
        ),
        Inflated::Bytes(inflated) => (
            Size::exactly(inflated.len() as u64),
            innermost(inflated, origin.clone()),
        ),
    };
    Some(Layers {
        layers: vec![Layer {
            kind: LayerKind::Gzip,
            inner_size,
            origin: origin.clone(),
        }],
        innermost,
    })
}

fn innermost(bytes: Vec<u8>, origin: Origin) -> Innermost {
    match String::from_utf8(bytes) {
        Ok(text) if text.is_empty() => Innermost::Text(Text::default()),
        Ok(text) => Innermost::Text(
            Text::from(Piece::known(text.into(), false, origin)).with_private_keys_marked(),
        ),
        Err(error) => Innermost::Binary(error.into_bytes(), origin),
    }
}

/// Whether decoded bytes are something that nobody gets by accident.
fn is_recognisable(bytes: &[u8], layers_left: usize) -> bool {
    let Ok(text) = str::from_utf8(bytes) else {
        // The first bytes of gzip, and of DER.
        return bytes.starts_with(b"\x1f\x8b\x08") || bytes.starts_with(b"\x30\x82");
    };
    let has_control_character = text.contains(|c: char| c.is_control() && !c.is_whitespace());
    let is_prose = text.len() >= 16 && text.contains('\n') && !has_control_character;
    if is_prose || text.starts_with("ssh-") || Format::of(text).is_declared() {
        return true;
    }
    let Some(inner) = decode_base64(text).filter(|inner| !inner.is_empty()) else {
        return false;
    };
    // Nothing decodes that many times by accident either.
    layers_left == 0 || is_recognisable(&inner, layers_left - 1)
}

fn has_foreign_character(text: &str) -> bool {
    text.bytes()
        .any(|byte| !byte.is_ascii_alphanumeric() && !b"+/=\r\n".contains(&byte))
}

/// Whether the text fails to decode whatever its holes hold.
pub fn is_evidently_not_base64(text: &Text) -> bool {
    if let Some(known) = text.as_str() {
        return has_foreign_character(known) || decode_base64(known).is_none();
    }
    text.pieces().iter().any(|piece| match &piece.kind {
        PieceKind::Known(known) => has_foreign_character(known.as_str()),
        PieceKind::Encoded(encoded) => is_evidently_not_base64(&encoded.text),
        _ => false,
    })
}

/// What each base64 string in a text holds, if there is only punctuation around them, as in a list.
pub fn listed_base64(text: &Text) -> Option<Vec<Text>> {
    let mut listed = Vec::new();
    for piece in text.pieces() {
        match &piece.kind {
            PieceKind::Layer(Codec::Base64 | Codec::Base64Gzip { .. }, inner) => {
                listed.push(inner.clone());
            }
            PieceKind::Encoded(encoded) => listed.extend(listed_base64(&encoded.text)?),
            PieceKind::Known(known) if !known.as_str().contains(char::is_alphanumeric) => {}
            _ => return None,
        }
    }
    Some(listed)
}
