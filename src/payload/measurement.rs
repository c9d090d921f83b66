//! Measures a sink's value in the unit of its limit.

use std::collections::HashMap;

use super::{BootPayload, Size, is_evidently_not_base64};
use crate::catalog::{Encoding, Sink, SizeLimit, SizeUnit};
use crate::source::FileId;
use crate::value::{Kind, Origin, PieceKind, Text, Value};

pub struct Measurement {
    pub size: Size,
    pub limit: Option<SizeLimit>,
    pub unit: SizeUnit,
    /// Every string that counts towards the limit.
    pub texts: Vec<Text>,
}

impl Measurement {
    /// `appended` is the least that the provider adds to the text.
    pub fn of_text(
        sink: &Sink,
        text: &Text,
        appended: Vec<Text>,
        payload: Option<&BootPayload>,
    ) -> Self {
        let mut written = Size::of(text);
        for added in &appended {
            written = Size {
                max: None,
                ..written + Size::of(added)
            };
        }
        let texts = [vec![text.clone()], appended].concat();
        let transported = payload
            .and_then(BootPayload::transport)
            .map(|layer| layer.inner_size);
        Self::new(sink, texts, written, transported)
    }

    /// The keys and strings of several values together. `None` if they hold nothing.
    pub fn of_total<'a>(sink: &Sink, values: impl IntoIterator<Item = &'a Value>) -> Option<Self> {
        let mut texts = Vec::new();
        for value in values {
            collect_texts(value, &mut texts);
        }
        let written = texts.iter().map(Size::of).reduce(|sum, next| sum + next)?;
        Some(Self::new(sink, texts, written, None))
    }

    /// `transported` is the size of what is inside the layer that the platform removes, if there is
    /// one.
    fn new(sink: &Sink, texts: Vec<Text>, written: Size, transported: Option<Size>) -> Self {
        let unit = match (sink.limit, sink.encoding) {
            (Some(limit), _) => limit.unit,
            (None, Encoding::Text) => SizeUnit::Written,
            (None, _) => SizeUnit::Decoded,
        };
        let may_be_encoded =
            sink.encoding != Encoding::Text && !texts.iter().any(is_evidently_not_base64);
        let size = match (unit, transported) {
            (SizeUnit::Decoded, Some(inner)) => inner,
            (SizeUnit::Base64, Some(inner)) => inner.encoded(),
            (SizeUnit::Decoded, None) if may_be_encoded => Size {
                max: written.max,
                ..written.decoded()
            },
            (SizeUnit::Base64, None) if may_be_encoded => Size {
                max: written.encoded().max,
                ..written
            },
            (SizeUnit::Base64, None) => written.encoded(),
            _ => written,
        };
        Self {
            size,
            limit: sink.limit,
            unit,
            texts,
        }
    }

    pub fn unit_name(&self) -> &'static str {
        match self.unit {
            SizeUnit::Written | SizeUnit::Decoded | SizeUnit::CompactBytes => "bytes",
            _ => "characters",
        }
    }

    /// The size that gzip would give, where the guest could unpack it.
    pub fn size_if_compressed(&self, payload: &BootPayload) -> Option<Size> {
        let compressed = payload.size_if_compressed()?;
        let limit_counts_base64 = self
            .limit
            .is_some_and(|limit| limit.unit != SizeUnit::Decoded);
        // The attribute for base64, to which the payload would move, counts the decoded bytes.
        let stays_here = payload.sink.base64_attribute.is_none();
        Some(if limit_counts_base64 && stays_here {
            compressed.encoded()
        } else {
            compressed
        })
    }

    /// How many known bytes each file supplies, before any encoding.
    pub fn bytes_by_file(&self) -> HashMap<FileId, u64> {
        let mut bytes = HashMap::new();
        for text in &self.texts {
            text.for_each_leaf(&mut |piece| {
                if let (PieceKind::Known(known), Some(span)) = (&piece.kind, piece.origin.span) {
                    *bytes.entry(span.file).or_default() += known.as_str().len() as u64;
                }
            });
        }
        bytes
    }
}

fn collect_texts(value: &Value, texts: &mut Vec<Text>) {
    for (key, entry) in value.known_entries().into_iter().flatten() {
        if !entry.is_null() {
            texts.push(Text::computed(key, Origin::default()));
            collect_texts(entry, texts);
        }
    }
    for item in value.as_items().unwrap_or_default() {
        collect_texts(item, texts);
    }
    if let Kind::Unknown(hole) = &value.kind {
        texts.push(Text::hole(hole.derive("rest"), value.origin.clone()));
    } else if let Ok(text) = value.to_text() {
        texts.push(text);
    }
}
