//! The parts of files that each payload is made from, by which an editor finds what to preview.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Payload, PayloadKind};
use crate::check::SinkUse;
use crate::source::{Sources, Span};

pub struct PayloadPlaces {
    pub address: String,
    pub attribute: String,
    /// The root module, as reports show it.
    pub module: String,
    pub kind: PayloadKind,
    /// It is in a module that the root calls.
    pub is_called: bool,
    by_file: BTreeMap<PathBuf, Vec<Range<usize>>>,
}

impl PayloadPlaces {
    pub(super) fn new(payload: &Payload, sink_use: &SinkUse, sources: &Sources) -> Self {
        let read = &sink_use.trace.files;
        let mut spans = HashSet::from([sink_use.span]);
        spans.extend(&sink_use.calls);
        spans.extend(sink_use.value.origin.span);
        spans.extend(read.iter().map(|file| sources.file(*file).span()));
        if let Ok(text) = sink_use.value.to_text() {
            let is_new = |span: &Span| !read.contains(&span.file);
            text.for_each_leaf(&mut |piece| spans.extend(piece.origin.span.filter(is_new)));
        }
        let mut by_file: BTreeMap<PathBuf, Vec<_>> = BTreeMap::new();
        for span in spans {
            let path = sources.file(span.file).path.clone();
            by_file.entry(path).or_default().push(span.range());
        }
        Self {
            address: payload.address.clone(),
            attribute: payload.attribute.clone(),
            module: payload.module.clone(),
            kind: payload.kind,
            is_called: !sink_use.calls.is_empty(),
            by_file,
        }
    }

    /// The bytes between a place and the nearest part of the payload, if the file has any.
    pub fn distance(&self, file: &Path, offset: usize) -> Option<usize> {
        let distance = |part: &Range<usize>| offset.clamp(part.start, part.end).abs_diff(offset);
        self.by_file.get(file)?.iter().map(distance).min()
    }
}
