//! Functions, parameters, classes, types and attributes.

use std::ops::Range;

use super::characters::{is_blank, is_line_break, is_name_character};
use super::expressions::Commas;
use super::{ErrorKind, Parsed, Parser};
use crate::document::is_hole;
use crate::script::powershell::outline::Usage;

fn is_type_character(character: char) -> bool {
    is_name_character(character) || ".`+#\\".contains(character)
}

impl Parser<'_> {
    pub(super) fn function(&mut self, keyword: Range<usize>) -> Parsed {
        self.skip_lines()?;
        let name = self.word()?;
        if name.is_empty() {
            return self.fail(ErrorKind::Missing("a name"), keyword);
        }
        self.outline.functions.push(name.clone());
        self.param_block()?;
        self.block(keyword.start..name.end)
    }

    /// The parameters in parentheses, if there are any.
    pub(super) fn param_block(&mut self) -> Parsed {
        self.skip_lines()?;
        if !self.eat("(") {
            return Ok(());
        }
        let opening = self.at - 1..self.at;
        let mut comma = None;
        loop {
            self.skip_lines()?;
            let start = self.at;
            if !self.parameter()? {
                return match comma {
                    Some(comma) => self.fail(ErrorKind::Missing("another parameter"), comma),
                    None => self.close(")", opening),
                };
            }
            let parameter = start..self.text[..self.at].trim_end().len();
            self.skip_lines()?;
            if self.sees(|c| c == '[' || c == '$') {
                return self.fail(ErrorKind::Missing("a comma"), parameter);
            }
            if !self.eat(",") {
                return self.close(")", opening);
            }
            comma = Some(self.at - 1..self.at);
        }
    }

    /// Returns whether there is one.
    fn parameter(&mut self) -> Parsed<bool> {
        let mut last_type = None;
        while self.sees_text("[") {
            last_type = Some(self.type_literal()?);
            self.skip_lines()?;
        }
        if !self.sees_variable() {
            return match last_type {
                Some(last) => self.fail(ErrorKind::Missing("a parameter's name"), last),
                None => Ok(false),
            };
        }
        self.variable(Usage::Written)?;
        self.skip_lines()?;
        if self.eat("=") {
            self.expression_after(self.at - 1..self.at, Commas::Separate)?;
        }
        Ok(true)
    }

    /// A class or an enumeration. The order of a member's parts is not checked.
    pub(super) fn type_declaration(&mut self, keyword: Range<usize>) -> Parsed {
        self.skip_lines()?;
        while !self
            .eat_while(|c| is_type_character(c) || ":,[]".contains(c))
            .is_empty()
        {
            self.skip_lines()?;
        }
        let opening = self.open("{", keyword)?;
        loop {
            self.skip_separators()?;
            let start = self.at;
            match self.peek() {
                Some('[') => {
                    self.type_literal()?;
                }
                Some('$') if self.sees_variable() => self.variable(Usage::Written)?,
                Some('(') => self.param_block()?,
                Some('{') => self.block(start..start)?,
                Some('=') => {
                    self.advance();
                    self.expression_after(start..self.at, Commas::Join)?;
                }
                Some(':') => {
                    self.advance();
                    self.eat_keyword("base")?;
                    self.skip_lines()?;
                    if self.sees_text("(") {
                        self.call_arguments()?;
                    }
                }
                _ if self.eat_while(is_name_character).is_empty() => {
                    return self.close_brace(opening);
                }
                _ => {}
            }
        }
    }

    /// Such as `[CmdletBinding()]`.
    pub(super) fn sees_attribute(&self) -> bool {
        let Some(rest) = self.rest().strip_prefix('[') else {
            return false;
        };
        let rest = rest.trim_start().trim_start_matches(is_type_character);
        rest.trim_start_matches(is_blank).starts_with('(')
    }

    /// A type or an attribute, with its brackets.
    pub(super) fn type_literal(&mut self) -> Parsed<Range<usize>> {
        let opening = self.at..self.at + 1;
        self.advance();
        self.skip_lines()?;
        if !self.sees(|c| c.is_alphabetic() || c == '_' || is_hole(c)) {
            return self.fail(ErrorKind::Missing("the name of a type"), opening);
        }
        self.eat_while(is_type_character);
        self.skip_blanks()?;
        if self.sees_text("(") {
            self.attribute_arguments()?;
        } else if self.sees_text(",") {
            // The name of an assembly.
            self.eat_while(|c| c != ']' && !is_line_break(c));
        } else if self.sees_text("[") {
            self.type_arguments();
        }
        self.close("]", opening.clone())?;
        Ok(opening.start..self.at)
    }

    /// Generic arguments, array dimensions and an assembly's name.
    fn type_arguments(&mut self) {
        let mut depth = 0_usize;
        while let Some(character) = self.peek() {
            match character {
                '[' => depth += 1,
                ']' if depth > 0 => depth -= 1,
                _ if is_line_break(character) && depth == 0 => return,
                ']' | '(' | ')' | '{' | '}' | '$' => return,
                _ => {}
            }
            self.advance();
        }
    }

    fn attribute_arguments(&mut self) -> Parsed {
        let opening = self.at..self.at + 1;
        self.advance();
        loop {
            self.skip_lines()?;
            if self.sees(|c| c.is_alphabetic() || c == '_') {
                self.eat_while(is_name_character);
                self.skip_blanks()?;
                if self.eat("=") {
                    self.expression_after(self.at - 1..self.at, Commas::Separate)?;
                }
            } else if !self.sees_text(",") {
                self.expression(Commas::Separate)?;
            }
            if !self.eat_comma()? {
                return self.close(")", opening);
            }
        }
    }
}
