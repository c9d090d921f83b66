//! Checks the syntax of TOML with holes.
//!
//! Each hole outside a string is filled with what its place lacks: a key, a value or a comma. A
//! statement in which a hole may be more than that is left out, and a new table takes its place.

use std::ops::Range;

use super::holes::{Filling, without_open_escapes};
use super::{Document, ParseError, ParseErrorKind, has_hole, is_hole};
use crate::limits;

/// The first error that no reasonable filling of the holes would mend.
pub fn toml_error(document: &Document) -> Option<ParseError> {
    if document.text.len() > limits::PARSED_BYTES {
        return None;
    }
    let filled = Filler::fill(document);
    let error = toml::de::DeTable::parse(&filled.text).err()?;
    let at = filled.offset_in_document(error.span()?.start);
    let at = document.text.floor_char_boundary(at);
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

#[derive(Default)]
struct Filled {
    text: String,
    /// The offset of each part of the text, with the range of the document that it stands for.
    parts: Vec<(usize, Range<usize>)>,
}

impl Filled {
    fn push(&mut self, text: &str, range: Range<usize>) {
        self.parts.push((self.text.len(), range));
        self.text += text;
    }

    fn offset_in_document(&self, offset: usize) -> usize {
        let earlier = &self.parts[..self.parts.partition_point(|(start, _)| *start <= offset)];
        earlier.last().map_or(0, |(start, range)| {
            (range.start + offset - start).min(range.end)
        })
    }
}

/// A header, or a key with its value, up to the end of its last line.
struct TomlStatement {
    /// Strings, unquoted words and single marks, without white space and comments.
    tokens: Vec<Range<usize>>,
    end: usize,
    /// A quote or a bracket is open, and a hole stands where it should be closed.
    hole_may_close_it: bool,
}

struct Filler<'a> {
    document: &'a Document,
    text: &'a str,
}

impl Filler<'_> {
    fn fill(document: &Document) -> Filled {
        let text = without_open_escapes(&document.text);
        let filler = Filler {
            document,
            text: &text,
        };
        let mut filled = Filled::default();
        let mut start = 0;
        while start < text.len() {
            let statement = filler.statement(start);
            let end = statement.end;
            let fillings = filler.fillings(&statement);
            let starts_with_hole = statement
                .tokens
                .first()
                .is_some_and(|first| document.is_free_hole(first.start));
            if fillings.is_none() || starts_with_hole {
                filled.push(&format!("[unknown-table-{start}]\n"), start..start);
            }
            if let Some(fillings) = fillings {
                for (range, filling) in fillings {
                    filled.push(&text[start..range.start], start..range.start);
                    start = range.end;
                    filled.push(&filling, range);
                }
                filled.push(&text[start..end], start..end);
            }
            start = end;
        }
        filled
    }

    fn statement(&self, start: usize) -> TomlStatement {
        let mut tokens = Vec::new();
        let mut depth = 0_usize;
        let mut hole_ends_a_line = false;
        let mut at = start;
        while let Some(first) = self.text[at..].chars().next() {
            let rest = &self.text[at..];
            let line_length = || rest.find('\n').unwrap_or(rest.len());
            let length = match first {
                '\n' if depth == 0 => break,
                '#' => line_length(),
                '"' | '\'' => string_length(rest).unwrap_or_else(|| {
                    hole_ends_a_line |= self.document.ends_in_free_hole(at + line_length());
                    line_length()
                }),
                _ => rest.find(ends_word).unwrap_or(rest.len()).max(1),
            };
            match first {
                '[' | '{' => depth += 1,
                ']' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if !" \t\r\n#".contains(first) {
                tokens.push(at..at + length);
            }
            at += length;
        }
        let ends_line = |token: &Range<usize>| {
            let after = self.text[token.end..].trim_start_matches([' ', '\r']);
            self.document.ends_in_free_hole(token.end)
                && (after.is_empty() || after.starts_with('\n'))
        };
        // A later key with a hole as its value does not close an earlier bracket.
        let own = tokens.iter().scan(0, |signs, token| {
            *signs += usize::from(&self.text[token.clone()] == "=");
            (*signs < 2).then_some(token)
        });
        let hole_may_close_it = hole_ends_a_line || depth > 0 && own.into_iter().any(ends_line);
        TomlStatement {
            tokens,
            end: (at + 1).min(self.text.len()),
            hole_may_close_it,
        }
    }

    /// What takes the place of each unquoted word with a hole. `None` if one may be more than a
    /// key, a value or items of a list.
    fn fillings(&self, statement: &TomlStatement) -> Option<Vec<(Range<usize>, String)>> {
        if statement.hole_may_close_it {
            return None;
        }
        let token = |index: usize| {
            statement
                .tokens
                .get(index)
                .map_or("", |range| &self.text[range.clone()])
        };
        let is_header = token(0) == "[";
        let mut fillings = Vec::new();
        let mut brackets = Vec::new();
        let mut previous = "";
        let mut is_in_key = true;
        for (index, range) in statement.tokens.iter().enumerate() {
            let word = token(index);
            match word {
                "[" | "{" => brackets.push(word),
                "]" | "}" => _ = brackets.pop(),
                _ => {}
            }
            is_in_key = match word {
                "=" | "]" | "}" => false,
                "{" | "," => brackets.last() == Some(&"{"),
                _ => is_in_key,
            };
            if !has_hole(word) || word.starts_with(['"', '\'']) {
                previous = word;
                continue;
            }
            let next = token(index + 1);
            let mut holes = self.document.fillings(range.clone());
            let is_free = holes.any(|(_, filling)| filling != Filling::Word);
            let starts = ["", "=", "[", "{", ","].contains(&previous);
            let ends = ["", ",", "]", "}"].contains(&next);
            let filling = if is_in_key {
                let is_joined = word.ends_with('.') || next.starts_with('.');
                let is_key = next == "=" || is_joined || is_header && next == "]";
                let follows_key = !starts && !word.starts_with('.') && !previous.ends_with('.');
                if is_free && (!is_key || follows_key) {
                    return None;
                }
                word.replace(is_hole, &format!("unknown-key-{}", range.start))
            } else if !may_be_value(word) && next != "=" {
                continue;
            } else if starts && ends || !is_free {
                "0".to_owned()
            } else if brackets.last() != Some(&"[") {
                return None;
            } else if starts || ends {
                String::new()
            } else {
                ",".to_owned()
            };
            previous = match filling.as_str() {
                "" => previous,
                "," => ",",
                _ => word,
            };
            fillings.push((range.clone(), filling));
        }
        Some(fillings)
    }
}

fn ends_word(character: char) -> bool {
    " \t\r\n#\"'[]{}=,".contains(character)
}

/// Whether some filling of its holes makes a number, a date or a boolean of an unquoted word.
fn may_be_value(word: &str) -> bool {
    let known = word.replace(is_hole, "");
    let in_number = |c: char| c.is_ascii_digit() || "+-._:eExoTZ".contains(c);
    known == "true" || known == "false" || known.chars().all(in_number)
}

/// The length of the string that starts `text`, if it is closed where it must be.
fn string_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = bytes[0];
    let has_lines = bytes.starts_with(&[quote; 3]);
    let delimiter = &bytes[..if has_lines { 3 } else { 1 }];
    let mut at = delimiter.len();
    while !bytes.get(at..)?.starts_with(delimiter) {
        match bytes.get(at) {
            None if has_lines => return Some(at),
            Some(b'\n') if !has_lines => return None,
            Some(b'\\') if quote == b'"' => at += 2,
            _ => at += 1,
        }
    }
    // Up to two more quotes before the closing ones are text.
    let quotes = bytes[at..].iter().take_while(|byte| **byte == quote);
    Some(at + if has_lines { quotes.count() } else { 1 })
}
