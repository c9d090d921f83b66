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
        let sensitive = (secrecy.sensitive && self == Self::Masked).then_some("sensitive");
        secrecy.private_key.then_some("private key").or(sensitive)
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
    // A key may have been put together from parts that do not look like one, so it is looked for again.
    for piece in text.clone().with_private_keys_marked().pieces() {
        shown.piece(piece, sensitive);
    }
    shown
}

/// Bytes that are not text, unless they are secret.
pub fn show_binary(bytes: &[u8], secrecy: Secrecy, sensitive: Sensitive) -> Vec<u8> {
    let has_key = !private_key::ranges(&String::from_utf8_lossy(bytes)).is_empty();
    let mask = sensitive.mask(if has_key { Secrecy::PRIVATE_KEY } else { secrecy });
    mask.map_or_else(|| bytes.to_vec(), |mask| format!("«{mask}»").into())
}

impl Shown {
    fn piece(&mut self, piece: &Piece, sensitive: Sensitive) {
        match (&piece.kind, sensitive.mask(piece.origin.secrecy)) {
            (PieceKind::Known(_) | PieceKind::Layer(..), Some(mask))
                if self.text.strip_suffix('»').is_some_and(|text| text.ends_with(mask)) => {}
            (PieceKind::Known(_) | PieceKind::Layer(..), Some(mask)) => self.omit(mask.to_owned()),
            (PieceKind::Known(known), None) => self.text += known.as_str(),
            (PieceKind::Layer(codec, inner), None) => match (show(inner, sensitive), codec) {
                (Shown { text, first_omission }, _) if first_omission.is_none() || *codec == Codec::YamlNode => {
                    self.text += &codec.encode(&text);
                    self.first_omission = self.first_omission.take().or(first_omission);
                }
                (Shown { text, first_omission }, _) => {
                    let (function, name) = (
                        if codec.compresses() { "base64gzip" } else { "base64encode" },
                        first_omission.unwrap_or_default(),
                    );
                    let more = if text == format!("«{name}»") { "" } else { "text with " };
                    self.omit(format!("{function}({more}{name})"));
                }
            },
            (PieceKind::Encoded(encoded), _) => {
                let inner = show(&encoded.text, sensitive);
                self.text += &inner.text;
                self.first_omission = self.first_omission.take().or(inner.first_omission);
            }
            _ => self.omit(piece.as_hole().label.to_string()),
        }
    }

    fn omit(&mut self, name: String) {
        self.text.extend(["«", &name, "»"]);
        self.first_omission.get_or_insert(name);
    }
}
