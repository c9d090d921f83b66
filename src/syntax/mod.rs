//! HCL, its JSON form and templates, lowered into one compact tree. No type of hcl-edit leaves this module.

mod json;
mod literal;
mod lower;
pub mod prescan;
mod repair;
mod template;
mod tree;

use std::ops::Range;

pub use json::parse_json_value;
pub use tree::*;

use crate::source::{Contents, Problem, SourceFile, Span};
use lower::Lowering;
use repair::Start;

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

/// Parses a configuration file, in JSON if its name says so.
pub fn parse_configuration(file: &SourceFile, is_json: bool) -> Result<Body, Problem> {
    reject_utf16(file)?;
    if is_json { json::parse_configuration(file) } else { parse_body(file) }
}

/// Parses a file of variable values.
pub fn parse_values(file: &SourceFile, is_json: bool) -> Result<Body, Problem> {
    reject_utf16(file)?;
    if is_json { json::parse_values(file) } else { parse_body(file) }
}

fn parse_body(file: &SourceFile) -> Result<Body, Problem> {
    let lowering = Lowering::new(file.text(), TextLocation::Verbatim(file.span()));
    let repaired = repair::repair(file.text(), Start::Body);
    if let Some(at) = repaired.text.find(Contents::SUBSTITUTE).filter(|_| !file.is_utf8()) {
        return Err(not_utf8(file, at));
    }
    Ok(lowering.body(&parse(&lowering, &repaired, hcl_edit::parser::parse_body)?))
}

pub fn parse_expression(text: &str, place: TextLocation) -> Result<Expr, Problem> {
    let padding = text.len() - text.trim_start().len();
    let place = match place {
        TextLocation::Verbatim(span) => TextLocation::Verbatim(span.part(padding..text.len())),
        within @ TextLocation::Within(_) => within,
    };
    let lowering = Lowering::new(&text[padding..], place);
    let mut repaired = repair::repair(&text[padding..], Start::Expression);
    repaired.text.truncate(repaired.text.trim_end().len());
    Ok(lowering.expr(&parse(&lowering, &repaired, hcl_edit::parser::parse_expr)?))
}

/// Parses text as `templatefile` does.
pub fn parse_template(text: &str, place: TextLocation) -> Result<Expr, Problem> {
    let lowering = Lowering::new(text, place);
    let repaired = repair::repair(text, Start::Template);
    let template = parse(&lowering, &repaired, hcl_edit::parser::parse_template)?;
    Ok(lowering.template_file(&template, repaired.text.len()))
}

/// The comments of a file in HCL's native syntax.
pub fn comments(text: &str) -> Vec<Range<usize>> {
    repair::repair(text, Start::Body).comments
}

fn parse<T>(
    lowering: &Lowering,
    repaired: &repair::Repaired,
    parser: fn(&str) -> Result<T, hcl_edit::parser::Error>,
) -> Result<T, Problem> {
    let parsed = parser(&repaired.text).map_err(|error| (error.location().offset(), explain(error.message())));
    // The parser runs on past some faults that the scan sees at their cause.
    match (parsed, repaired.fault) {
        (Ok(tree), None) => Ok(tree),
        (Err((at, message)), Some(fault)) if at < fault.at && !fault.is_unclosed => Err(lowering.problem(at, message)),
        (Err((at, message)), None) => Err(lowering.problem(at, message)),
        (_, Some(fault)) => Err(lowering.problem(fault.at, fault.message.to_owned())),
    }
}

/// Rewords the parser's message where it would mislead.
fn explain(message: &str) -> String {
    if message.contains("nested levels") || message.contains("operator depth") || message.contains("chained") {
        "this passes the nesting limit of 64 levels, or of 128 chained operators".to_owned()
    } else if message.contains("expected `]`") {
        // Objects reach the parser as tuples.
        "expected a comma, the next item or a closing bracket".to_owned()
    } else if message.starts_with("invalid expression") {
        "expected an expression".to_owned()
    } else {
        message.replace('\n', "\\n")
    }
}

fn reject_utf16(file: &SourceFile) -> Result<(), Problem> {
    if file.is_utf16() {
        let message = "the file is saved as UTF-16, and Terraform reads only UTF-8";
        return Err(Problem::at(file.span().part(0..0), "Invalid character encoding", message));
    }
    Ok(())
}

fn not_utf8(file: &SourceFile, at: usize) -> Problem {
    let message = "this byte is not UTF-8, and Terraform reads only UTF-8";
    Problem::at(file.span().part(at..at + 1), "Invalid character encoding", message)
}
