//! What one variant of a value turns into at its sink. It is worked out once, for the rules and for
//! `inspect` alike.

use std::cmp::Reverse;

use super::{SourceView, Variant};
use crate::catalog::{Sink, SinkKind};
use crate::document::{Document, Placeholders};
use crate::machine::Machine;
use crate::payload::{ApiDocument, BootPayload, Measurement, Size};
use crate::value::Text;
use crate::workspace::Release;

#[derive(Default)]
pub struct Delivery<'a> {
    /// The value as a string, if the sink takes one.
    pub text: Option<Text>,
    pub payload: Option<BootPayload<'a>>,
    pub document: Option<ApiDocument<'a>>,
    pub measurement: Option<Measurement>,
    pub machine: Machine,
    pub(super) placeholders: Placeholders,
}

impl<'a> Delivery<'a> {
    pub fn new(sink: &'a Sink, variant: &Variant, release: Option<&Release>) -> Self {
        let Variant { value, related, .. } = variant;
        if sink.is_total() {
            let values = std::iter::once(value).chain(&related.shared);
            return Self {
                measurement: Measurement::of_total(sink, values),
                ..Self::default()
            };
        }
        let machine = related.platform.machine();
        let Ok(text) = value.to_text() else {
            return Self {
                machine,
                ..Self::default()
            };
        };
        let placeholders = Placeholders::default();
        if let Some(settings) = sink.as_document() {
            let document = ApiDocument::new(settings, &text, &placeholders);
            let shared = related.platform.document.shared_size();
            return Self {
                measurement: Some(document.measure(sink, &text, shared)),
                text: Some(text),
                document: Some(document),
                placeholders,
                ..Self::default()
            };
        }
        let mut payload = None;
        let mut appended = Vec::new();
        if let SinkKind::Payload(settings) = &sink.kind {
            let receiver = related.platform.receiver();
            let encoding_key = &related.encoding_key;
            payload = Some(BootPayload::new(
                settings,
                sink.encoding,
                &text,
                encoding_key,
                receiver,
                &placeholders,
            ));
            if settings.appends_keys
                && let Some(release) = release
            {
                appended = related
                    .platform
                    .appended(&Document::new(&text, &placeholders), &release.version);
            }
        }
        let measurement = Measurement::of_text(sink, &text, appended, payload.as_ref());
        Self {
            text: Some(text),
            payload,
            document: None,
            measurement: Some(measurement),
            machine,
            placeholders,
        }
    }

    /// The size in the limit's unit after gzip, where the guest could unpack it and it is not
    /// compressed yet.
    pub fn size_if_compressed(&self) -> Option<Size> {
        self.measurement
            .as_ref()?
            .size_if_compressed(self.payload.as_ref()?)
    }

    /// The names of the files that supply known text, with their bytes, largest first.
    pub fn contributors<'s>(&self, sources: SourceView<'s>) -> Vec<(&'s str, u64)> {
        let Some(measurement) = &self.measurement else {
            return Vec::new();
        };
        let mut files = Vec::new();
        for (file, bytes) in measurement.bytes_by_file() {
            files.push((sources.name(file), bytes));
        }
        files.sort_by_key(|&(name, bytes)| (Reverse(bytes), name));
        files
    }
}
