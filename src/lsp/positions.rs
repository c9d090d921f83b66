//! Places in files as the editor counts them.

use lsp_types::{Position, Range};

use super::buffers::Buffers;
use crate::source::{Sources, Span};

#[derive(Clone, Copy)]
pub struct EditorFiles<'a> {
    pub sources: &'a Sources,
    pub buffers: &'a Buffers,
}

impl EditorFiles<'_> {
    /// The protocol counts columns in UTF-16 units, of the text that the editor sent.
    pub fn range(self, span: Span) -> Range {
        let file = self.sources.file(span.file);
        let position = |offset: u32| {
            let (line, before) = file.line_up_to(offset as usize);
            let is_after_bom = line == 0 && offset > 0 && self.buffers.shows_bom(&file.path);
            let column = before.encode_utf16().count() + usize::from(is_after_bom);
            Position::new(line as u32, column as u32)
        };
        Range::new(position(span.start), position(span.end))
    }
}
