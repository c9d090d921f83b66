//! Peels base64 and gzip off a value, whether they are symbolic or already spelled out in known bytes.

use super::{Format, Size};
use crate::limits::Limit;
use crate::value::{Codec, Inflated, Origin, Piece, PieceKind, Text, decode_base64, inflate};

/// No guest removes more, and an archive can hold itself.
const MOST_LAYERS: usize = 6;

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
    pub body: Innermost,
}

impl Layer {
    pub fn is_gzip(&self) -> bool {
        self.kind == LayerKind::Gzip
    }

    pub fn has_line_breaks(&self) -> bool {
        self.kind == LayerKind::Base64 { has_line_breaks: true }
    }
}

impl Layers {
    /// With `expects_base64`, whatever decodes is taken for the outer layer. Any other layer needs evidence, since
    /// short words such as `test` decode too.
    pub fn peel(text: &Text, expects_base64: bool) -> Self {
        let mut peeled = Self { layers: Vec::new(), body: Innermost::Text(text.clone()) };
        while peeled.layers.len() < MOST_LAYERS {
            let inner = match &peeled.body {
                Innermost::Text(text) => peel_text(text, expects_base64 && peeled.layers.is_empty()),
                Innermost::Binary(bytes, origin) => peel_gzip(bytes, origin),
                Innermost::Unread(_) => None,
            };
            let Some(inner) = inner else { break };
            peeled.layers.extend(inner.layers);
            peeled.body = inner.body;
        }
        peeled
    }

    pub fn text(&self) -> Option<&Text> {
        if let Innermost::Text(text) = &self.body { Some(text) } else { None }
    }

    pub fn has_gzip(&self) -> bool {
        self.layers.iter().any(Layer::is_gzip)
    }
}

fn peel_text(text: &Text, is_expected: bool) -> Option<Layers> {
    let is_line_break = |piece: &&Piece| matches!(&piece.kind, PieceKind::Known(known) if known.as_str().bytes().all(|byte| b"\r\n".contains(&byte)));
    let mut others = text.pieces().iter().filter(|piece| !is_line_break(piece));
    let (first, is_alone) = (others.next()?, others.next().is_none());
    let layer = |kind, inner_size| Layer { kind, inner_size, origin: first.origin.clone() };
    let base64 = LayerKind::Base64 { has_line_breaks: text.pieces().len() > 1 };
    let (layers, inner) = match &first.kind {
        PieceKind::Layer(Codec::Base64, inner) if is_alone => (vec![layer(base64, Size::of(inner))], inner),
        PieceKind::Layer(Codec::Base64Gzip { flushed }, inner) if is_alone => {
            (vec![layer(base64, Size::compressed(inner, *flushed)), layer(LayerKind::Gzip, Size::of(inner))], inner)
        }
        _ => return peel_known(text.as_str()?, first.origin.clone().with_secrecy(text.summary().secrecy), is_expected),
    };
    Some(Layers { layers, body: Innermost::Text(inner.clone()) })
}

fn peel_known(text: &str, origin: Origin, is_expected: bool) -> Option<Layers> {
    let bytes = (!has_foreign_character(text)).then(|| decode_base64(text))??;
    if !is_expected && !is_recognisable(&bytes, MOST_LAYERS) {
        return None;
    }
    let kind = LayerKind::Base64 { has_line_breaks: text.contains(['\r', '\n']) };
    let layers = vec![Layer { kind, inner_size: Size::exactly(bytes.len() as u64), origin: origin.clone() }];
    Some(Layers { layers, body: body(bytes, origin) })
}

fn peel_gzip(bytes: &[u8], origin: &Origin) -> Option<Layers> {
    let (inner_size, body) = match inflate(bytes) {
        Inflated::NotGzip => return None,
        Inflated::TooLarge => {
            (Size { max: None, ..Size::exactly(crate::limits::INFLATED_BYTES) }, Innermost::Unread(Limit::InflatedSize))
        }
        Inflated::Bytes(inflated) => (Size::exactly(inflated.len() as u64), body(inflated, origin.clone())),
    };
    Some(Layers { layers: vec![Layer { kind: LayerKind::Gzip, inner_size, origin: origin.clone() }], body })
}

fn body(bytes: Vec<u8>, origin: Origin) -> Innermost {
    match String::from_utf8(bytes) {
        Ok(text) if text.is_empty() => Innermost::Text(Text::default()),
        Ok(text) => Innermost::Text(Text::from(Piece::known(text.into(), false, origin)).with_private_keys_marked()),
        Err(error) => Innermost::Binary(error.into_bytes(), origin),
    }
}

/// Whether decoded bytes are something that nobody gets by accident.
fn is_recognisable(bytes: &[u8], layers_left: usize) -> bool {
    let Ok(text) = str::from_utf8(bytes) else {
        return bytes.starts_with(b"\x1f\x8b\x08") || bytes.starts_with(b"\x30\x82");
    };
    let is_prose =
        || text.len() >= 16 && text.contains('\n') && !text.contains(|c: char| c.is_control() && !c.is_whitespace());
    let is_encoded = || {
        layers_left > 0
            && decode_base64(text).is_some_and(|inner| !inner.is_empty() && is_recognisable(&inner, layers_left - 1))
    };
    Format::of(text).is_declared() || text.starts_with("ssh-") || is_prose() || is_encoded()
}

fn has_foreign_character(text: &str) -> bool {
    text.bytes().any(|byte| !byte.is_ascii_alphanumeric() && !b"+/=\r\n".contains(&byte))
}

/// Whether the text fails to decode whatever its holes hold.
pub fn is_evidently_not_base64(text: &Text) -> bool {
    match text.as_str() {
        Some(known) => has_foreign_character(known) || decode_base64(known).is_none(),
        None => text
            .pieces()
            .iter()
            .any(|piece| matches!(&piece.kind, PieceKind::Known(known) if has_foreign_character(known.as_str()))),
    }
}
