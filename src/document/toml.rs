//! Checks the syntax of TOML with holes.

use super::{Document, ParseError, ParseErrorKind};

/// The first error, if no hole could explain it.
pub fn toml_error(document: &Document) -> Option<ParseError> {
    let error = toml::de::DeTable::parse(&document.text).err()?;
    let at = document.text.floor_char_boundary(error.span()?.start);
    if document.hole_may_explain(at) {
        return None;
    }
    // The parser's message may quote a key.
    let problem = if document.is_secret(document.line(at)) {
        "in a sensitive value"
    } else {
        error.message()
    };
    Some(ParseError {
        kind: ParseErrorKind::Syntax,
        problem: crate::wording::excerpt(problem),
        at,
    })
}
