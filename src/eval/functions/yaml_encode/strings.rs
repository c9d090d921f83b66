//! How `yamlencode` lays out a known string: as a block, or quoted and folded.

use std::fmt::Write;

use super::YamlWriter;
use crate::value::Text;

/// A quoted string is folded at the first space past this column.
const FOLD_COLUMN: usize = 80;

impl YamlWriter<'_> {
    pub(super) fn string(&mut self, text: &Text, indent: usize) {
        let whole = text.as_str().unwrap_or_default();
        let has_space_before_break = whole.split(is_break).any(|line| line.ends_with(' '));
        if whole.contains('\n') && !has_space_before_break && whole.chars().all(is_printable) {
            self.block(text, indent);
        } else {
            self.quoted(text, Some(indent));
        }
    }

    fn block(&mut self, text: &Text, indent: usize) {
        let whole = text.as_str().unwrap_or_default();
        let mut backwards = whole.chars().rev().map(is_break);
        let chomping = match (backwards.next(), backwards.next()) {
            (Some(false), _) => "-",
            (_, Some(false)) => "",
            _ => "+",
        };
        self.write(&format!(
            "|{}{chomping}\n",
            if whole.starts_with(|c| c == ' ' || is_break(c)) {
                "2"
            } else {
                ""
            }
        ));
        for run in text.runs() {
            let crate::value::Run::Known(known) = run else {
                continue;
            };
            let mut start = 0;
            for line in known.as_str().split_inclusive(is_break) {
                if !line.starts_with(is_break) {
                    self.write(&" ".repeat(indent));
                }
                known.copy(start..start + line.len(), &mut self.out);
                self.advance(line);
                start += line.len();
            }
        }
    }

    /// Folds to `indent`, where there is one.
    pub(super) fn quoted(&mut self, text: &Text, indent: Option<usize>) {
        let whole = text.as_str().unwrap_or_default();
        let first_origin = text.pieces().first().map_or(self.syntax.clone(), |piece| {
            piece.origin.clone().without_secrecy()
        });
        self.write_from("\"", &first_origin);
        let mut offset = 0;
        for piece in text.pieces() {
            let known = piece.as_str().unwrap_or_default();
            let (mut written, mut column) = (String::new(), self.column);
            for (at, character) in known
                .char_indices()
                .map(|(at, character)| (offset + at, character))
            {
                let may_fold = character == ' '
                    && column > FOLD_COLUMN
                    && at > 0
                    && at + 1 < whole.len()
                    && !whole[..at].ends_with(' ');
                let length = written.len();
                match indent {
                    Some(indent) if may_fold && !whole.starts_with('\u{feff}') => {
                        let guard = if whole[at + 1..].starts_with(' ') {
                            "\\"
                        } else {
                            ""
                        };
                        written.extend(["\n", &" ".repeat(indent), guard]);
                        column = indent + guard.len();
                    }
                    _ => {
                        escape(character, whole.starts_with('\u{feff}'), &mut written);
                        column += written[length..].chars().count();
                    }
                }
            }
            if written == known {
                self.out.push(piece.clone())
            } else {
                self.out.push_str(&written, &piece.origin)
            }
            (self.column, offset) = (column, offset + known.len());
        }
        self.write_from("\"", &first_origin);
    }
}

pub(super) fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fefe}' | '\u{ff00}'..='\u{fffd}')
}

/// Terraform's encoder escapes every character of a string that starts with a byte order mark.
fn escape(character: char, escapes_all: bool, out: &mut String) {
    const ESCAPED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}";
    const LETTERS: &str = "0abtnvfre\"\\N_LP";
    if !escapes_all
        && is_printable(character)
        && !is_break(character)
        && !matches!(character, '"' | '\\')
    {
        return out.push(character);
    }
    let short = ESCAPED
        .chars()
        .zip(LETTERS.chars())
        .find(|(escaped, _)| *escaped == character);
    _ = match (short, character as u32) {
        (Some((_, letter)), _) => write!(out, "\\{letter}"),
        (None, code @ ..=0xff) => write!(out, "\\x{code:02X}"),
        (None, code @ ..=0xffff) => write!(out, "\\u{code:04X}"),
        (None, code) => write!(out, "\\U{code:08X}"),
    };
}
