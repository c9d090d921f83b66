//! Draws source lines under a headline, with secrets masked and long lines cut.

use std::collections::HashMap;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use codespan_reporting::files::{Error, Files, SimpleFile};
use codespan_reporting::term::{self, termcolor};

use super::{Report, Secrets, printable, printable_lines};
use crate::source::{FileId, Position, Span};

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

    fn line_range(&'a self, id: usize, line: usize) -> Result<std::ops::Range<usize>, Error> {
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
        Self { report, secrets: HashMap::new() }
    }

    /// The first place is the primary one.
    pub fn draw(&mut self, severity: Severity, places: &[(Span, &str)]) -> String {
        let (mut excerpts, mut labels) = (Excerpts(Vec::new()), Vec::new());
        for (index, (span, label)) in places.iter().enumerate() {
            let (excerpt, range) = self.excerpt(*span);
            excerpts.0.push(excerpt);
            labels.push(
                Label::new(if index == 0 { LabelStyle::Primary } else { LabelStyle::Secondary }, index, range)
                    .with_message(printable(label)),
            );
        }
        let mut buffer = if self.report.has_color { termcolor::Buffer::ansi() } else { termcolor::Buffer::no_color() };
        let drawn = term::emit_to_write_style(
            &mut buffer,
            &term::Config::default(),
            &excerpts,
            &Diagnostic::new(severity).with_labels(labels),
        );
        // The library's own headline is replaced by tflint's.
        let text = String::from_utf8_lossy(buffer.as_slice());
        drawn.ok().and_then(|()| text.split_once('\n')).map(|(_, body)| body.to_owned()).unwrap_or_default()
    }

    fn excerpt(&mut self, span: Span) -> (Excerpt, std::ops::Range<usize>) {
        let file = self.report.sources.file(span.file);
        let secrets =
            self.secrets.entry(file.id).or_insert_with(|| Secrets::of(file, &self.report.analysis.secret_spans));
        let (text, first) = (file.text(), file.line_index(span.start as usize));
        let start = text.floor_char_boundary(span.start as usize).max(file.line_range(first).start);
        let last = file.line_index((span.end as usize).saturating_sub(1).max(start)).min(first + MOST_LINES - 1);
        let end = text.floor_char_boundary(span.end as usize).min(file.line_range(last).end).max(start);
        let clean = |range: std::ops::Range<usize>| printable_lines(&secrets.masked(range)).replace('\r', "");
        let clipped = |line: &str| {
            if line.len() > MOST_BYTES {
                format!("{}...", &line[..line.floor_char_boundary(MOST_BYTES)])
            } else {
                line.to_owned()
            }
        };

        let inside = clean(start..end).split('\n').map(clipped).collect::<Vec<_>>().join("\n");
        let (mut before, mut after) =
            (clean(file.line_range(first).start..start), clipped(&clean(end..file.line_range(last).end.max(end))));
        // In JSON and in files of values, one line may hold anything else too.
        if file.name.ends_with(".json") || crate::workspace::is_values_file(file.name.as_ref()) {
            (before, after) = ("... ".to_owned(), " ...".to_owned());
        } else if before.len() > MOST_BYTES {
            before = format!("...{}", &before[before.ceil_char_boundary(before.len() - MOST_BYTES)..]);
        }
        let range = before.len()..before.len() + inside.len();
        (
            Excerpt {
                file: SimpleFile::new(printable(&file.name), [before, inside, after].concat()),
                start: file.position(span.start),
            },
            range,
        )
    }
}
