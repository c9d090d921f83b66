//! Draws source lines under a headline, with secrets masked and long lines cut.

use std::collections::HashMap;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use codespan_reporting::files::{Error, Files, SimpleFile};
use codespan_reporting::term::{self, termcolor};

use super::{Report, Secrets, printable, printable_lines};
use crate::source::{FileId, Position, SourceFile, Span};

const MOST_LINES: usize = 4;
/// Of each of the text before a span, in it and after it on one line.
const MOST_BYTES: usize = 120;

/// A few lines of a file, numbered as they are in it.
struct Excerpt {
    file: SimpleFile<String, String>,
    start: Position,
}

struct Excerpts(Vec<Excerpt>);

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<String, Error> {
        Ok(self.0[id].file.name().clone())
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(self.0[id].file.source())
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, Error> {
        self.0[id].file.line_index((), offset)
    }

    fn line_range(&'a self, id: usize, line: usize) -> Result<Range<usize>, Error> {
        self.0[id].file.line_range((), line)
    }

    fn line_number(&'a self, id: usize, line: usize) -> Result<usize, Error> {
        Ok(self.0[id].start.line + line)
    }

    fn column_number(&'a self, id: usize, _line: usize, _offset: usize) -> Result<usize, Error> {
        Ok(self.0[id].start.column)
    }
}

pub struct Snippets<'a> {
    report: &'a Report<'a>,
    secrets: HashMap<FileId, Secrets<'a>>,
}

impl<'a> Snippets<'a> {
    pub fn new(report: &'a Report<'a>) -> Self {
        Self {
            report,
            secrets: HashMap::new(),
        }
    }

    /// The first place is the primary one.
    pub fn draw(&mut self, severity: Severity, places: &[(Span, &str)]) -> String {
        let mut excerpts = Excerpts(Vec::new());
        let mut labels = Vec::new();
        for (index, (span, label)) in places.iter().enumerate() {
            let (excerpt, range) = self.excerpt(*span);
            excerpts.0.push(excerpt);
            let style = if index == 0 {
                LabelStyle::Primary
            } else {
                LabelStyle::Secondary
            };
            labels.push(Label::new(style, index, range).with_message(printable(label)));
        }
        let diagnostic = Diagnostic::new(severity).with_labels(labels);
        let mut buffer = if self.report.has_color {
            termcolor::Buffer::ansi()
        } else {
            termcolor::Buffer::no_color()
        };
        let drawn = term::emit_to_write_style(
            &mut buffer,
            &term::Config::default(),
            &excerpts,
            &diagnostic,
        );
        if drawn.is_err() {
            return String::new();
        }
        // The library's own headline is replaced by tflint's.
        let text = String::from_utf8_lossy(buffer.as_slice());
        let (_, body) = text.split_once('\n').unwrap_or_default();
        body.to_owned()
    }

    /// The lines of a span, and where the span is in them.
    fn excerpt(&mut self, span: Span) -> (Excerpt, Range<usize>) {
        let file = self.report.sources.file(span.file);
        let secret_spans = &self.report.analysis.secret_spans;
        let secrets = self
            .secrets
            .entry(file.id)
            .or_insert_with(|| Secrets::of(file, secret_spans));
        let clean = |range: Range<usize>| printable_lines(&secrets.masked(range)).replace('\r', "");

        let (lines, marked) = shown_ranges(file, span);
        let inside: Vec<String> = clean(marked.clone()).split('\n').map(clip_end).collect();
        let inside = inside.join("\n");
        let (before, after) = if Secrets::may_share_lines(file) {
            ("... ".to_owned(), " ...".to_owned())
        } else {
            (
                clip_start(&clean(lines.start..marked.start)),
                clip_end(&clean(marked.end..lines.end)),
            )
        };
        let range = before.len()..before.len() + inside.len();
        let text = SimpleFile::new(printable(&file.name), [before, inside, after].concat());
        (
            Excerpt {
                file: text,
                start: file.position(span.start),
            },
            range,
        )
    }
}

/// The first few lines that a span touches, and the part of the span that is in them.
fn shown_ranges(file: &SourceFile, span: Span) -> (Range<usize>, Range<usize>) {
    let Range { start, end } = span.range();
    let first_line = file.line_index(start);
    let lines_start = file.line_range(first_line).start;
    let start = file.text().floor_char_boundary(start).max(lines_start);
    let last_line = file.line_index(end.saturating_sub(1).max(start));
    let lines_end = file
        .line_range(last_line.min(first_line + MOST_LINES - 1))
        .end;
    let end = file
        .text()
        .floor_char_boundary(end)
        .min(lines_end)
        .max(start);
    (lines_start..lines_end.max(end), start..end)
}

fn clip_start(line: &str) -> String {
    if line.len() <= MOST_BYTES {
        return line.to_owned();
    }
    format!(
        "...{}",
        &line[line.ceil_char_boundary(line.len() - MOST_BYTES)..]
    )
}

fn clip_end(line: &str) -> String {
    if line.len() <= MOST_BYTES {
        return line.to_owned();
    }
    format!("{}...", &line[..line.floor_char_boundary(MOST_BYTES)])
}
