//! What a value turns into on its way to a guest: layers, sizes, and documents that may have holes.

pub mod cloud_config;
mod document;
mod format;
mod json_member;
pub mod keys;
mod layers;
mod mime;
pub mod shell;
mod size;
pub mod view;

use std::cell::OnceCell;

pub use document::{Document, has_hole, is_hole};
pub use format::Format;
pub use json_member::json_member;
pub use layers::{Innermost, Layer, Layers, is_evidently_not_base64};
pub use mime::{Archive, MimeFault};
pub use size::{Size, Verdict, contributors};

use crate::value::Text;
use cloud_config::Reading;

/// One thing that a guest acts on: a whole payload, or a part of a MIME archive.
pub struct Part {
    pub document: Document,
    pub format: Format,
    /// `None` outside MIME.
    pub envelope: Option<Envelope>,
    reading: OnceCell<Reading>,
}

/// What a part's MIME headers say.
pub struct Envelope {
    /// The content type says what the part is, so its first line need not.
    pub is_typed: bool,
    pub is_base64: bool,
    /// There is a header, or a hole that may be one, that says how to merge the part.
    pub may_say_how_to_merge: bool,
}

impl Part {
    fn new(document: Document, format: Format, envelope: Option<Envelope>) -> Self {
        Self { document, format, envelope, reading: OnceCell::new() }
    }

    /// The part read as YAML, whatever its format.
    pub fn as_yaml(&self) -> &Reading {
        self.reading.get_or_init(|| cloud_config::read(&self.document))
    }

    pub fn cloud_config(&self) -> Option<&cloud_config::CloudConfig> {
        match (self.format == Format::CloudConfig).then(|| self.as_yaml())? {
            Reading::Parsed(config) => Some(config),
            _ => None,
        }
    }
}

/// The text under every layer, as the guest takes it apart.
pub struct Content {
    pub whole: Part,
    pub archive: Option<Archive>,
}

impl Content {
    pub fn new(text: &Text) -> Self {
        let document = Document::new(text);
        let format = Format::of(&document.text);
        let archive = (format == Format::Mime).then(|| Archive::read(&document));
        Self { whole: Part::new(document, format, None), archive }
    }

    pub fn parts(&self) -> &[Part] {
        self.archive.as_ref().map_or(std::slice::from_ref(&self.whole), |archive| &archive.parts)
    }
}
