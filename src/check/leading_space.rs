//! The edits that remove the white space before a payload's first line.

use super::SourceView;
use crate::document::Document;
use crate::finding::Edit;
use crate::source::Span;

impl SourceView<'_> {
    /// Turns `<<` into `<<-`, if the document is a heredoc in which no line is indented less than
    /// the first. `start` is where its text starts. Blank lines before that are removed.
    pub fn dedent_heredoc(self, document: &Document, start: usize) -> Option<Vec<Edit>> {
        let body = verbatim_span(document, 0..1)?;
        let (before, after) = self.whole_text(body.file).split_at(body.range().start);
        let opening_line = before.strip_suffix('\n')?.rsplit('\n').next()?;
        let (_, opening) = opening_line.rsplit_once("<<")?;
        let delimiter = opening.trim_end();
        let indentation = document.start_of_line(start);
        if delimiter.starts_with('-') || indentation.is_empty() {
            return None;
        }
        let length = after.lines().position(|line| line.trim() == delimiter)?;
        let mut lines = after.lines().take(length);
        if !lines.all(|line| line.starts_with(indentation) || line.trim().is_empty()) {
            return None;
        }
        let at = before.len() - 1 - opening.len();
        let mut edits = vec![(Span::new(body.file, at..at), "-".to_owned())];
        edits.extend(self.delete_start(document, start - indentation.len())?);
        Some(edits)
    }

    /// Deletes a document's first bytes, if they are written as they are at the start of a line or
    /// a string.
    pub fn delete_start(self, document: &Document, length: usize) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        for (own, _) in document.pieces_in(0..length) {
            let span = verbatim_span(document, own.start..own.end.min(length))?;
            // After a directive, a line break is there for the reader.
            if self.whole_text(span.file)[..span.range().start].ends_with('}') {
                return None;
            }
            edits.push((span, String::new()));
        }
        Some(edits)
    }
}

fn verbatim_span(document: &Document, range: std::ops::Range<usize>) -> Option<Span> {
    if !document.piece_at(range.start)?.is_verbatim() {
        return None;
    }
    document.span(range)
}
