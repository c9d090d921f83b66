//! Fills the holes of JSON with whatever their places lack, so that an error that remains is one
//! that no reasonable filling would mend.
//!
//! A hole in a string is text. One outside may hold any keys, values and commas.

use std::ops::Range;

use super::holes::{Filling, may_be_number, without_open_escapes};
use super::{Document, has_hole, is_hole};

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// One of `{}[]:,`.
    Mark(char),
    String,
    /// A number, a keyword, or a hole that is one value.
    Word,
    /// Holes that may hold syntax.
    Splice,
}

/// What comes next in an object. A list has only values and commas.
#[derive(Clone, Copy, PartialEq)]
enum JsonPosition {
    Key,
    Colon,
    Value,
    Comma,
}

pub(super) struct FilledJson {
    /// It has no hole outside its strings, and the same offsets as the document.
    pub text: String,
    /// What was filled in, in order.
    pub fillings: Vec<Range<usize>>,
}

/// `None` if a hole may hold a quote or a bracket that is missing.
pub(super) fn filled(document: &Document) -> Option<FilledJson> {
    let tokens = tokens(document)?;
    let kind = |index: usize| tokens.get(index).map(|(token, _)| *token);
    let mut text = without_open_escapes(&document.text);
    let mut fillings = Vec::new();
    let mut brackets = Vec::new();
    let mut slot = JsonPosition::Value;
    let mut has_loose_splice = false;
    for (index, (token, range)) in tokens.iter().enumerate() {
        let in_object = brackets.last() == Some(&'}');
        let mut filling = String::new();
        match token {
            Token::Mark(opener @ ('{' | '[')) => {
                brackets.push(if *opener == '{' { '}' } else { ']' });
                slot = if *opener == '{' {
                    JsonPosition::Key
                } else {
                    JsonPosition::Value
                };
            }
            Token::Mark(closer @ ('}' | ']')) => {
                let follows_splice = index > 0 && kind(index - 1) == Some(Token::Splice);
                if brackets.pop() != Some(*closer) && (has_loose_splice || follows_splice) {
                    return None;
                }
                slot = JsonPosition::Comma;
            }
            Token::Mark(':') => slot = JsonPosition::Value,
            Token::Mark(_) => slot = JsonPosition::Comma.next(in_object),
            Token::String if slot == JsonPosition::Key => slot = JsonPosition::Colon,
            Token::String => slot = JsonPosition::Comma,
            Token::Word => {
                filling.push('0');
                slot = JsonPosition::Comma;
            }
            Token::Splice => {
                let wanted = JsonPosition::before(kind(index + 1), kind(index + 2), in_object);
                let is_one_value = slot == JsonPosition::Value && wanted == JsonPosition::Comma;
                has_loose_splice |= !is_one_value || kind(index + 1).is_none();
                // It may hold the opening bracket of all that follows.
                if index == 0 && !matches!(kind(1), Some(Token::Mark('{' | '['))) {
                    return None;
                }
                while slot != wanted {
                    filling += slot.example();
                    slot = slot.next(in_object);
                }
            }
        }
        if *token != Token::String && has_hole(&text[range.clone()]) {
            overwrite(&mut text, range.clone(), &filling);
            fillings.push(range.clone());
        }
    }
    (brackets.is_empty() || !has_loose_splice).then_some(FilledJson { text, fillings })
}

/// No filling is longer than a placeholder. Line breaks stay, since the
/// parser counts them.
fn overwrite(text: &mut String, range: Range<usize>, filling: &str) {
    let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
    let rest = text.as_bytes()[range.start + filling.len()..range.end].iter();
    let replaced: String = filling.chars().chain(rest.copied().map(blank)).collect();
    text.replace_range(range, &replaced);
}

impl JsonPosition {
    fn next(self, in_object: bool) -> Self {
        match self {
            Self::Key => Self::Colon,
            Self::Colon => Self::Value,
            Self::Value => Self::Comma,
            Self::Comma if in_object => Self::Key,
            Self::Comma => Self::Value,
        }
    }

    fn example(self) -> &'static str {
        match self {
            Self::Key => "\"\"",
            Self::Colon => ":",
            Self::Value => "0",
            Self::Comma => ",",
        }
    }

    /// The slot that a token fits, given the token after it.
    fn before(token: Option<Token>, next: Option<Token>, in_object: bool) -> Self {
        match token {
            Some(Token::Mark(':')) if in_object => Self::Colon,
            Some(Token::String) if in_object && next == Some(Token::Mark(':')) => Self::Key,
            Some(Token::String | Token::Word | Token::Mark('{' | '[')) => Self::Value,
            _ => Self::Comma,
        }
    }
}

/// `None` if a string is open at the end of its line, and a hole there may close it.
fn tokens(document: &Document) -> Option<Vec<(Token, Range<usize>)>> {
    let text = &document.text;
    let mut tokens: Vec<(Token, Range<usize>)> = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (token, length) = match first {
            ' ' | '\t' | '\r' | '\n' => {
                at += 1;
                continue;
            }
            '{' | '}' | '[' | ']' | ':' | ',' => (Token::Mark(first), 1),
            '"' => match string_length(rest) {
                Some(length) => (Token::String, length),
                None if document.ends_in_free_hole(document.line(at).end) => return None,
                None => (Token::String, rest.len()),
            },
            _ => word(document, at),
        };
        match tokens.last_mut() {
            Some((Token::Splice, range)) if token == Token::Splice => range.end = at + length,
            _ => tokens.push((token, at..at + length)),
        }
        at += length;
    }
    Some(tokens)
}

fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\n') => return None,
            (_, b'\\') => _ = bytes.next(),
            _ => {}
        }
    }
}

/// The unquoted token at an offset, and its length.
fn word(document: &Document, at: usize) -> (Token, usize) {
    let rest = &document.text[at..];
    let in_number = |c: char| may_be_number(c.encode_utf8(&mut [0; 4]));
    let number = rest.len() - rest.trim_start_matches(in_number).len();
    if number > 0 {
        let mut holes = document.fillings(at..at + number);
        let is_splice = holes.any(|(_, filling)| filling != Filling::Word);
        return (
            if is_splice {
                Token::Splice
            } else {
                Token::Word
            },
            number,
        );
    }
    let ends_word = |c: char| is_hole(c) || " \t\r\n{}[]:,\"".contains(c);
    let length = rest.find(ends_word).unwrap_or(rest.len());
    (Token::Word, length)
}
