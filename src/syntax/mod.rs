//! HCL, its JSON form and templates, as one compact tree.
//!
//! Native syntax goes through two steps: `scan` finds mistakes, and `build` makes the tree. An
//! [`Outline`] takes only the first step for a block that nothing needs.

mod build;
mod cursor;
mod json;
mod lexical;
mod literal;
mod mistake;
mod outline;
pub mod prescan;
mod recovery;
mod scan;
mod split;
mod tree;

use std::ops::Range;

pub use cursor::{CursorWord, TemplateCursor, WordRole};
pub use json::parse_json_value;
pub use lexical::leading_name;
pub use outline::{LazyBlock, Outline};
pub use tree::*;

use crate::source::{FileId, Problem, ProblemKind, SourceFile, Span};
use build::SyntaxBuilder;
use scan::{Scanner, SourceEncoding};

/// The levels of blocks, brackets and directives. This and the next bound the depth of a tree.
pub const NESTING_DEPTH: usize = 64;
/// The binary operators on one path through an expression.
pub const CHAINED_OPERATORS: usize = 128;

/// Where text that is being parsed came from.
#[derive(Clone, Copy)]
pub enum TextLocation {
    /// The text stands in the file exactly as it is parsed.
    Verbatim(Span),
    /// The text was computed or unescaped, so every part of it is located at the whole span.
    Within(Span),
}

impl TextLocation {
    fn span(self, range: Range<usize>) -> Span {
        match self {
            Self::Verbatim(span) => span.part(range),
            Self::Within(span) => span,
        }
    }
}

/// Parses a whole configuration file, up to its first error. Tests hold an [`Outline`] against
/// this.
#[cfg(any(test, fuzzing))]
pub fn parse_configuration(file: &SourceFile, is_json: bool) -> Result<Body, Problem> {
    reject_utf16(file)?;
    if is_json {
        json::parse_configuration(file)
    } else {
        parse_body(file.text(), SourceEncoding::of(file), file.span())
    }
}

/// Parses a file of variable values.
pub fn parse_values(file: &SourceFile, is_json: bool) -> Result<Body, Problem> {
    reject_utf16(file)?;
    if is_json {
        return json::parse_values(file);
    }
    let body = parse_body(file.text(), SourceEncoding::of(file), file.span())?;
    reject_final_heredoc(file, &body)?;
    Ok(body)
}

/// HCL ends a heredoc only at a delimiter with a line break after it.
fn reject_final_heredoc(file: &SourceFile, body: &Body) -> Result<(), Problem> {
    let Some(last) = body.attributes.last() else {
        return Ok(());
    };
    let (text, value) = (file.text(), last.value.span);
    let (start, end) = (value.start as usize, value.end as usize);
    if !text[start..].starts_with("<<") || text[end..].contains('\n') {
        return Ok(());
    }
    let last_line = file.line_range(file.line_index(text.len()));
    Err(Problem::at(
        file.span().part(last_line),
        ProblemKind::InvalidSyntax,
        "a heredoc's closing delimiter needs a line break after it. Add one at the end of the file",
    ))
}

/// Parses text that is part of the program, and that tests have shown to be valid. Its spans are
/// offsets in the text, and in no file.
pub fn parse_table(text: &str) -> Result<Body, Problem> {
    build_body(text, Span::new(FileId::NONE, 0..text.len()))
}

fn parse_body(text: &str, encoding: SourceEncoding, span: Span) -> Result<Body, Problem> {
    if let Err(error) = Scanner::new(text, encoding).whole_body() {
        return Err(error.into_problem(text, TextLocation::Verbatim(span)));
    }
    build_body(text, span)
}

/// The tree of blocks and arguments that have passed the scan.
fn build_body(text: &str, span: Span) -> Result<Body, Problem> {
    let location = TextLocation::Verbatim(span);
    let body = SyntaxBuilder::new(text, location).body();
    body.map_err(|error| error.into_problem(text, location))
}

pub fn parse_expression(text: &str, location: TextLocation) -> Result<Expr, Problem> {
    let parse = || {
        Scanner::new(text, SourceEncoding::Utf8).whole_expression()?;
        SyntaxBuilder::new(text, location).whole_expression()
    };
    parse().map_err(|error| error.into_problem(text, location))
}

/// Parses text as `templatefile` does. The message of an error reads `what is wrong. What to do`.
pub fn parse_template(text: &str, location: TextLocation) -> Result<Expr, Problem> {
    let parse = || {
        Scanner::new(text, SourceEncoding::Utf8).whole_template()?;
        SyntaxBuilder::new(text, location).whole_template()
    };
    parse().map_err(|error| error.into_problem(text, location))
}

/// The comments of a file in HCL's native syntax, including those in and after broken code.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    split::FileParts::new(text, SourceEncoding::Utf8).into_comments()
}

fn reject_utf16(file: &SourceFile) -> Result<(), Problem> {
    if file.is_utf16() {
        let message =
            "the file is saved as UTF-16, and Terraform reads only UTF-8. Save it as UTF-8";
        return Err(Problem::at(
            file.span().part(0..0),
            ProblemKind::InvalidEncoding,
            message,
        ));
    }
    Ok(())
}
