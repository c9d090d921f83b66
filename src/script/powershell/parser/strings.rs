//! Strings, here-strings and variables.

use std::ops::Range;

use super::characters::{
    is_blank, is_double_quote, is_line_break, is_name_character, is_single_quote,
};
use super::{ErrorKind, Halt, Parsed, Parser};
use crate::document::is_hole;
use crate::script::powershell::outline::{Quoted, Usage, Variable};

fn starts_variable(character: char) -> bool {
    is_name_character(character) || "$?^:".contains(character)
}

/// The test for the quotes of a string's kind.
fn quotes(expands: bool) -> fn(char) -> bool {
    if expands {
        is_double_quote
    } else {
        is_single_quote
    }
}

impl Parser<'_> {
    pub(super) fn string(&mut self) -> Parsed {
        let start = self.at;
        let expands = self.sees(is_double_quote);
        let is_quote = quotes(expands);
        self.advance();
        let opening = start..self.at;
        loop {
            match self.peek() {
                None => return self.fail(ErrorKind::UnclosedString, opening),
                Some(character) if is_quote(character) => {
                    self.advance();
                    if !self.sees(is_quote) {
                        break;
                    }
                    self.advance();
                }
                Some(_) => self.string_character(expands)?,
            }
        }
        self.outline.strings.push(Quoted {
            range: start..self.at,
            expands,
            is_here_string: false,
        });
        Ok(())
    }

    fn string_character(&mut self, expands: bool) -> Parsed {
        if expands && self.sees_text("$") {
            return self.expansion();
        }
        if expands {
            self.eat("`");
        }
        self.advance();
        Ok(())
    }

    pub(super) fn here_string(&mut self) -> Parsed {
        let start = self.at;
        self.advance();
        let expands = self.sees(is_double_quote);
        self.advance();
        let opening = start..self.at;
        self.eat_while(is_blank);
        if self.sees(|c| !is_line_break(c) && !is_hole(c)) {
            return self.fail(ErrorKind::HereStringHeader, opening);
        }
        loop {
            // A hole may end with the line break that the terminator needs.
            let may_start_line = self.text[..self.at].ends_with(|c| is_line_break(c) || is_hole(c));
            if may_start_line && self.sees(quotes(expands)) && self.peek_second() == Some('@') {
                break;
            }
            if self.peek().is_none() {
                return self.fail(ErrorKind::UnclosedHereString, opening);
            }
            self.string_character(expands)?;
        }
        self.advance();
        self.advance();
        self.outline.strings.push(Quoted {
            range: start..self.at,
            expands,
            is_here_string: true,
        });
        Ok(())
    }

    /// What starts with a dollar sign in a string or a word.
    pub(super) fn expansion(&mut self) -> Parsed {
        if self.sees_text("$$(") {
            self.outline.doubled_dollars.push(self.at..self.at + 3);
            self.at += 2;
        } else if self.sees_text("$(") {
            self.nested(Self::subexpression_in_string)?;
        } else if self.sees_variable() {
            self.variable(Usage::Read)?;
            if let Some(variable) = self.outline.variables.last_mut() {
                variable.is_in_string = true;
            }
        } else {
            self.advance();
        }
        Ok(())
    }

    /// PowerShell finds its end by counting parentheses, even those in inner strings.
    fn subexpression_in_string(&mut self) -> Parsed {
        let opening = self.at..self.at + 2;
        let mut depth = 0_usize;
        let length = self.rest().bytes().position(|byte| {
            depth += usize::from(byte == b'(');
            depth -= usize::from(byte == b')');
            byte == b')' && depth == 0
        });
        let Some(length) = length else {
            return self.fail(ErrorKind::UnclosedBracket, opening);
        };
        let (whole, end) = (self.text, self.at + length);
        self.text = &whole[..end];
        self.at = opening.end;
        let inner = self.rest();
        let result = self.whole_text();
        self.text = whole;
        self.at = end + 1;
        match result {
            // The outer string's escapes are removed before the inner code is parsed.
            Err(Halt::Error(_)) if inner.contains("`\"") || inner.contains("\"\"") => Ok(()),
            other => other,
        }
    }

    /// It may be splatted, with `@`.
    pub(super) fn sees_variable(&self) -> bool {
        match (self.peek(), self.peek_second()) {
            (Some('$'), Some('$')) => !self.sees_text("$$("),
            (Some('$'), Some('{')) => true,
            (Some('$' | '@'), Some(next)) => starts_variable(next),
            _ => false,
        }
    }

    pub(super) fn variable(&mut self, usage: Usage) -> Parsed {
        let start = self.at;
        self.advance();
        let is_doubled = self.sees_text("$")
            && self
                .peek_second()
                .is_some_and(|c| c.is_ascii_alphabetic() || c == '_' || c == '{');
        if is_doubled {
            self.advance();
        }
        let name = if self.eat("{") {
            self.braced_name(start..self.at)?
        } else if self.sees(|c| "$?^".contains(c)) {
            self.advance();
            self.at - 1..self.at
        } else {
            self.plain_name()
        };
        if is_doubled {
            self.outline.doubled_dollars.push(start..self.at);
        }
        let written = &self.text[name.clone()];
        if written.len() > 1 && written.find(':') == Some(written.len() - 1) {
            return self.fail(ErrorKind::ColonAfterVariable, start..self.at);
        }
        self.outline.variables.push(Variable {
            range: start..self.at,
            name,
            usage,
            is_in_string: false,
        });
        Ok(())
    }

    fn plain_name(&mut self) -> Range<usize> {
        let start = self.at;
        self.advance();
        while self.sees(|c| is_name_character(c) || c == '?' || c == ':') && !self.sees_text("::") {
            self.advance();
        }
        start..self.at
    }

    fn braced_name(&mut self, opening: Range<usize>) -> Parsed<Range<usize>> {
        loop {
            match self.peek() {
                None | Some('{') => return self.fail(ErrorKind::UnclosedBracket, opening),
                Some('}') => break,
                Some('`') if self.eat("`u{") => {
                    self.eat_while(|c| c.is_ascii_hexdigit());
                }
                Some('`') => self.advance(),
                Some(_) => {}
            }
            self.advance();
        }
        self.advance();
        Ok(opening.end..self.at - 1)
    }
}
