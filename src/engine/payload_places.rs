//! The parts of files that each payload is made from, by which an editor finds what to preview.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Payload, PayloadKind};
use crate::check::SinkUse;
use crate::source::{FileId, Sources};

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
        let trace = &sink_use.trace;
        let mut spans = HashSet::from([sink_use.span]);
        spans.extend(&sink_use.calls);
        spans.extend(sink_use.value.origin.span);
        if let Ok(text) = sink_use.value.to_text() {
            text.for_each_leaf(&mut |piece| spans.extend(piece.origin.span));
        }
        let mut parts: HashMap<FileId, Vec<Range<usize>>> = HashMap::new();
        for span in spans {
            parts.entry(span.file).or_default().push(span.range());
        }
        // All of a template counts, so that moving the cursor in it does not reorder its payloads.
        for file in trace.files.iter().map(|id| sources.file(id)) {
            if trace.paths.contains(file.path.as_os_str()) || !parts.contains_key(&file.id) {
                parts.insert(file.id, vec![file.span().range()]);
            }
        }
        let by_path = |(file, parts)| (sources.file(file).path.clone(), parts);
        Self {
            address: payload.address.clone(),
            attribute: payload.attribute.clone(),
            module: payload.module.clone(),
            kind: payload.kind,
            is_called: !sink_use.calls.is_empty(),
            by_file: parts.into_iter().map(by_path).collect(),
        }
    }

    /// The bytes between a place and the nearest part of the payload, if the file has any.
    pub fn distance(&self, file: &Path, offset: usize) -> Option<usize> {
        let distance = |part: &Range<usize>| offset.clamp(part.start, part.end).abs_diff(offset);
        self.by_file.get(file)?.iter().map(distance).min()
    }
}
