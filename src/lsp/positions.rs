//! Places in files as the editor counts them.

use lsp_types::{Location, Position, Range};

use super::buffers::Buffers;
use crate::source::{SourceFile, Sources, Span};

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

    pub fn location(self, span: Span) -> Option<Location> {
        let file = self.sources.file(span.file);
        if file.is_argument() {
            return None;
        }
        let address = self.buffers.address_of(&file.path)?;
        Some(Location::new(address, self.range(span)))
    }

    /// A column past the end of its line stands for that end.
    pub fn offset(self, file: &SourceFile, at: Position) -> usize {
        let line = file.line_range(at.line as usize);
        let mut column = usize::from(at.line == 0 && self.buffers.shows_bom(&file.path));
        for (index, character) in file.text()[line.clone()].char_indices() {
            column += character.len_utf16();
            if column > at.character as usize {
                return line.start + index;
            }
        }
        line.end
    }
}
