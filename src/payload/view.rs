//! Text as it is shown to a user: holes by name, and secrets masked.

use crate::source::private_key;
use crate::value::{Codec, Piece, PieceKind, Secrecy, Text};

#[derive(Clone, Copy, PartialEq)]
pub enum Sensitive {
    Masked,
    Shown,
}

impl Sensitive {
    /// What stands for text of this secrecy, if it may not be shown. A private key never may.
    pub fn mask(self, secrecy: Secrecy) -> Option<&'static str> {
        if secrecy.private_key {
            Some("private key")
        } else if secrecy.sensitive && self == Self::Masked {
            Some("sensitive")
        } else {
            None
        }
    }
}

#[derive(Default)]
pub struct Shown {
    pub text: String,
    /// The name of the first thing that is left out, as a hole or as a secret.
    pub first_omission: Option<String>,
}

pub fn show(text: &Text, sensitive: Sensitive) -> Shown {
    let mut shown = Shown::default();
    // A key may have been put together from parts that do not look like one, so it is looked for
    // again.
    for piece in text.clone().with_private_keys_marked().pieces() {
        shown.piece(piece, sensitive);
    }
    shown
}

/// Bytes that are not text, unless they are secret.
pub fn show_binary(bytes: &[u8], secrecy: Secrecy, sensitive: Sensitive) -> Vec<u8> {
    let has_key = !private_key::ranges(&String::from_utf8_lossy(bytes)).is_empty();
    let mask = sensitive.mask(if has_key {
        Secrecy::PRIVATE_KEY
    } else {
        secrecy
    });
    mask.map_or_else(|| bytes.to_vec(), |mask| format!("«{mask}»").into())
}

impl Shown {
    fn piece(&mut self, piece: &Piece, sensitive: Sensitive) {
        let has_text = matches!(piece.kind, PieceKind::Known(_) | PieceKind::Layer(..));
        if has_text && let Some(mask) = sensitive.mask(piece.origin.secrecy) {
            // One mask stands for all the secret pieces in a row.
            if !self.text.ends_with(&format!("{mask}»")) {
                self.omit(mask.to_owned());
            }
            return;
        }
        match &piece.kind {
            PieceKind::Known(known) => self.text += known.as_str(),
            PieceKind::Layer(codec, inner) => self.layer(*codec, show(inner, sensitive)),
            PieceKind::Encoded(encoded) => self.append(show(&encoded.text, sensitive)),
            _ => self.omit(piece.as_hole().label.to_string()),
        }
    }

    /// Base64 of text with omissions would hide them, so it is described instead.
    fn layer(&mut self, codec: Codec, inner: Self) {
        match inner.first_omission {
            Some(name) if codec != Codec::YamlNode => {
                let function = match codec {
                    Codec::Base64Gzip { .. } => "base64gzip",
                    Codec::Base64Utf16 => "textencodebase64",
                    _ => "base64encode",
                };
                let more = if inner.text == format!("«{name}»") {
                    ""
                } else {
                    "text with "
                };
                self.omit(format!("{function}({more}{name})"));
            }
            first_omission => self.append(Self {
                text: codec.encode(&inner.text),
                first_omission,
            }),
        }
    }

    fn append(&mut self, other: Self) {
        self.text += &other.text;
        if self.first_omission.is_none() {
            self.first_omission = other.first_omission;
        }
    }

    fn omit(&mut self, name: String) {
        self.text.extend(["«", &name, "»"]);
        self.first_omission.get_or_insert(name);
    }
}
