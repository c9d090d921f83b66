//! Names the slip behind an error in JSON, and finds where it was made.

use super::{Document, Node, NodeType, ParseError};
use crate::source::Span;
use crate::value::Material;

pub struct JsonMistake {
    /// A clause.
    pub problem: String,
    pub remedy: &'static str,
    pub span: Option<Span>,
}

const ENCODE_IT: &str = "Wrap it in jsonencode(...), with no quotes round it";

impl JsonMistake {
    pub fn behind(document: &Document, error: &ParseError) -> Self {
        let text = &document.text;
        let at = text.floor_char_boundary(error.at);
        let mistake = |problem: &str, remedy, at: usize| Self {
            problem: problem.to_owned(),
            remedy,
            span: document.span(document.rest_of_line(at)),
        };
        if text.starts_with('\u{feff}') {
            return mistake(
                "it starts with a byte order mark",
                "Save it as UTF-8 without one",
                0,
            );
        }
        if !text.contains(char::is_whitespace) && !text.contains('{') && text.contains(".json") {
            return mistake(
                "it is the path of a file",
                "Read it with file() or templatefile()",
                0,
            );
        }
        if let Some(span) = value_at_fault(document, at) {
            return Self {
                problem: "a value is put in as it is, and breaks the syntax".to_owned(),
                remedy: ENCODE_IT,
                span: Some(span),
            };
        }
        let (before, rest) = (text[..at].trim_end(), &text[at..]);
        if before.ends_with(',') && rest.starts_with([']', '}']) {
            let remedy =
                "Remove it. For a list that a loop writes, use jsonencode(...) of the whole list";
            return mistake("a comma follows the last member", remedy, before.len() - 1);
        }
        let (problem, remedy) = if rest.starts_with(['#', '/']) {
            ("JSON has no comments", "Remove the comment")
        } else if rest.starts_with("${") || rest.starts_with("%{") {
            (
                "a template's syntax is left in it",
                "Read the file with templatefile()",
            )
        } else if rest.starts_with(['\'', '“', '”']) {
            ("JSON takes only straight double quotes", "Write `\"`")
        } else if rest.starts_with('=') {
            (
                "JSON has `:` where HCL has `=`",
                "Write `:`, or build it with jsonencode()",
            )
        } else if error.problem.starts_with("expected `,`") && rest.starts_with(['"', '{', '[']) {
            ("a comma is missing", "Add one before this")
        } else if error.problem.starts_with("trailing characters") {
            (
                "text follows its end",
                "Remove the closing bracket that is one too many, or join the documents",
            )
        } else {
            (
                error.problem.as_str(),
                "Correct it, or build the document with jsonencode()",
            )
        };
        mistake(problem, remedy, at)
    }

    /// An ARN or a name that stands without quotes. Such JSON parses only while that is a hole.
    pub fn unquoted_identifier(node: &Node) -> Option<Self> {
        if node.ty != NodeType::Unknown {
            return node.children().find_map(Self::unquoted_identifier);
        }
        let (document, range) = node.parsed_from()?;
        if !node
            .hole_at(0)?
            .material
            .is_some_and(Material::is_identifier)
        {
            return None;
        }
        let insertion = document.insertions(range.start).into_iter().next();
        Some(match insertion {
            Some(insertion) => Self {
                problem: "a string has no quotes".to_owned(),
                remedy: "Put it in quotes",
                span: Some(insertion.span),
            },
            None => Self {
                problem: "it is an ARN or a name".to_owned(),
                remedy: "Give the document itself",
                span: None,
            },
        })
    }
}

/// The `${...}` whose value holds the error, if that value is not itself a piece of JSON.
fn value_at_fault(document: &Document, at: usize) -> Option<Span> {
    let insertion = document.insertions(at).into_iter().next()?;
    let is_in_string = document.text[..insertion.range.start].ends_with('"') || {
        let line = document.start_of_line(insertion.range.start);
        line.matches('"').count() % 2 == 1
    };
    let is_word = !document.text[insertion.range.clone()].contains(['"', '{', '[', ',']);
    let is_whole_document = insertion.range.len() == document.text.len();
    (!is_whole_document && (is_in_string || is_word)).then_some(insertion.span)
}
