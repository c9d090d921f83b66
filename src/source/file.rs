//! One file's contents, and its lines and columns.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use unicode_segmentation::UnicodeSegmentation;

use super::{FileId, Span};

#[derive(Clone)]
pub struct Contents {
    text: Arc<str>,
    /// The bytes, where they are not UTF-8.
    raw: Option<Arc<[u8]>>,
}

impl Contents {
    /// Stands for each byte that is not UTF-8. It is one byte long, so offsets in the text are
    /// offsets in the file.
    pub const SUBSTITUTE: char = '\x1a';

    pub fn new(bytes: &[u8]) -> Self {
        if let Ok(text) = str::from_utf8(bytes) {
            return Self {
                text: text.into(),
                raw: None,
            };
        }
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| Self::SUBSTITUTE));
        }
        Self {
            text: text.into(),
            raw: Some(bytes.into()),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text.as_bytes())
    }
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some_and(|(_, length)| length == 2)
}

/// Counted from 1, as tflint does: a column is a grapheme cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SourceKind {
    File,
    /// Part of a module under `TF_DATA_DIR`.
    Download,
    /// Text from the command line or an environment variable.
    Argument,
}

pub struct SourceFile {
    pub id: FileId,
    pub path: PathBuf,
    /// The path as reports show it.
    pub name: String,
    kind: SourceKind,
    contents: Contents,
    line_starts: OnceLock<Vec<u32>>,
    /// Whether git ignores it.
    pub(super) is_ignored: OnceLock<bool>,
}

impl SourceFile {
    pub(super) fn new(
        id: FileId,
        path: PathBuf,
        name: String,
        kind: SourceKind,
        contents: Contents,
    ) -> Self {
        Self {
            id,
            path,
            name,
            kind,
            contents,
            line_starts: OnceLock::new(),
            is_ignored: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.contents.text
    }

    pub fn bytes(&self) -> &[u8] {
        self.contents.bytes()
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// Whether this is a file of the user's own, as opposed to a flag's value or part of a
    /// downloaded module.
    pub fn is_editable(&self) -> bool {
        self.kind == SourceKind::File && self.path.iter().all(|name| name != ".terraform")
    }

    pub fn is_argument(&self) -> bool {
        self.kind == SourceKind::Argument
    }

    pub fn is_utf8(&self) -> bool {
        self.contents.raw.is_none()
    }

    pub fn is_utf16(&self) -> bool {
        is_utf16(self.bytes())
    }

    pub fn span(&self) -> Span {
        Span::new(self.id, 0..self.text().len())
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let first = if self.text().starts_with('\u{feff}') {
                '\u{feff}'.len_utf8()
            } else {
                0
            };
            let rest = memchr::memchr_iter(b'\n', self.text().as_bytes()).map(|end| end + 1);
            std::iter::once(first)
                .chain(rest)
                .map(|start| start as u32)
                .collect()
        })
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts()
            .partition_point(|&start| start as usize <= offset)
            .saturating_sub(1)
    }

    /// A line without its line break, or a byte order mark.
    pub fn line_range(&self, index: usize) -> Range<usize> {
        let start_of = |index: usize| match self.line_starts().get(index) {
            Some(&start) => start as usize,
            None => self.text().len(),
        };
        let (start, end) = (start_of(index), start_of(index + 1));
        start..start + self.text()[start..end].trim_end_matches(['\n', '\r']).len()
    }

    /// The index of the line that holds `offset`, and the text before `offset` on it.
    pub fn line_up_to(&self, offset: usize) -> (usize, &str) {
        let offset = self.text().floor_char_boundary(offset);
        let index = self.line_index(offset);
        (
            index,
            self.text()
                .get(self.line_starts()[index] as usize..offset)
                .unwrap_or_default(),
        )
    }

    pub fn position(&self, offset: u32) -> Position {
        let (index, before) = self.line_up_to(offset as usize);
        let width = if before.is_ascii() {
            before.len()
        } else {
            before.graphemes(true).count()
        };
        Position {
            line: index + 1,
            column: width + 1,
        }
    }
}
