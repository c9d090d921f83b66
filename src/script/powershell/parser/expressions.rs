//! Expressions. Precedence decides nothing that is checked, so it is left out.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::characters::{ends_word, is_dash, is_name_character, is_quote};
use super::{ErrorKind, Parsed, Parser};
use crate::document::is_hole;
use crate::script::powershell::outline::{CommandPosition, Usage};

/// These also come with `c` or `i` in front, for case.
const COMPARISONS: [&str; 16] = [
    "eq",
    "ne",
    "ge",
    "gt",
    "le",
    "lt",
    "like",
    "notlike",
    "match",
    "notmatch",
    "replace",
    "contains",
    "notcontains",
    "in",
    "notin",
    "split",
];
const OTHER_BINARY: [&str; 13] = [
    "and", "or", "xor", "band", "bor", "bxor", "shl", "shr", "is", "isnot", "as", "f", "join",
];
const UNARY: [&str; 6] = ["not", "bnot", "join", "split", "csplit", "isplit"];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let digits = r"0x[0-9a-f]+|0b[01]+|([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?";
    let pattern = format!("^(?i-u)({digits})(u?[lsy]|[udn])?([kmgtp]b)?");
    Regex::new(&pattern).expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq)]
pub enum Commas {
    /// They make a list.
    Join,
    /// They end the expression, as between a method's arguments.
    Separate,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Expression,
    Argument,
}

impl Parser<'_> {
    /// Returns whether one starts here. It also skips the blanks after it.
    pub(super) fn expression(&mut self, commas: Commas) -> Parsed<bool> {
        if !self.operand()? {
            return Ok(false);
        }
        let mut open_ternaries = 0_usize;
        loop {
            self.skip_blanks()?;
            if open_ternaries > 0 {
                self.skip_lines()?;
            }
            let start = self.at;
            if open_ternaries > 0 && self.eat(":") {
                open_ternaries -= 1;
            } else if self.sees_text("??=") {
                return Ok(true);
            } else if self.eat("??") {
                self.outline.newer_operators.push(start..self.at);
            } else if self.eat("?") {
                self.outline.newer_operators.push(start..self.at);
                open_ternaries += 1;
            } else if !self.eat_binary_operator(commas) {
                return Ok(true);
            }
            let operator = start..self.at;
            self.skip_lines()?;
            if !self.operand()? {
                return self.fail(ErrorKind::Missing("a value"), operator);
            }
        }
    }

    pub(super) fn expression_after(&mut self, operator: Range<usize>, commas: Commas) -> Parsed {
        self.skip_lines()?;
        if self.expression(commas)? {
            return Ok(());
        }
        self.fail(ErrorKind::Missing("a value"), operator)
    }

    /// The letters after a dash, in lower case.
    fn peek_operator_name(&self) -> Option<String> {
        let rest = self.rest().strip_prefix(is_dash)?;
        let length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        (length > 0).then(|| rest[..length].to_ascii_lowercase())
    }

    fn eat_binary_operator(&mut self, commas: Commas) -> bool {
        if let Some(name) = self.peek_operator_name() {
            let without_case = name.strip_prefix(['c', 'i']).unwrap_or(&name);
            let is_operator = OTHER_BINARY.contains(&name.as_str())
                || COMPARISONS.contains(&name.as_str())
                || COMPARISONS.contains(&without_case);
            if is_operator {
                self.advance();
                self.at += name.len();
            }
            return is_operator;
        }
        if self.eat("..") || (commas == Commas::Join && self.eat(",")) {
            return true;
        }
        let is_arithmetic = self.sees(|c| "+*/%".contains(c) || is_dash(c))
            && self.peek_second() != Some('=')
            && !self.sees_redirection();
        if is_arithmetic {
            self.advance();
        }
        is_arithmetic
    }

    pub(super) fn eat_assignment_operator(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        if self.eat("??=") {
            self.outline.newer_operators.push(start..self.at);
            return Some(start..self.at);
        }
        if self.sees(|c| "+*/%".contains(c) || is_dash(c)) && self.peek_second() == Some('=') {
            self.advance();
        }
        self.eat("=").then_some(start..self.at)
    }

    fn eat_unary_operator(&mut self) -> bool {
        if let Some(name) = self.peek_operator_name() {
            let is_operator = UNARY.contains(&name.as_str());
            if is_operator {
                self.advance();
                self.at += name.len();
            }
            return is_operator;
        }
        let next = self.peek_second();
        let is_operator = match self.peek() {
            Some(',') => true,
            Some('!') => !next.is_some_and(|c| c.is_alphabetic() || c == '_'),
            Some(sign) if sign == '+' || is_dash(sign) => {
                !next.is_some_and(|c| c.is_alphabetic() || "=_?".contains(c))
            }
            _ => false,
        };
        if is_operator && !self.eat("++") && !self.eat("--") {
            self.advance();
        }
        is_operator
    }

    /// A value with its prefixes and members. Returns whether one starts here.
    pub(super) fn operand(&mut self) -> Parsed<bool> {
        self.nested(|parser| {
            let start = parser.at;
            if parser.eat_unary_operator() {
                let operator = start..parser.at;
                parser.skip_lines()?;
                let first_variable = parser.outline.variables.len();
                if parser.operand()? {
                    if operator.len() == 2 {
                        parser.mark_written(first_variable);
                    }
                    return Ok(true);
                }
                // `-7z` is a word.
                if parser.at == operator.end && parser.sees(|c| c.is_ascii_digit() || c == '.') {
                    parser.at = start;
                    return Ok(false);
                }
                return parser.fail(ErrorKind::Missing("a value"), operator);
            }
            if parser.sees_text("[") {
                parser.type_or_cast()?;
                return Ok(true);
            }
            let first_variable = parser.outline.variables.len();
            if !parser.primary(Mode::Expression)? {
                return Ok(false);
            }
            parser.skip_blanks()?;
            let is_variable = parser.text[start..].starts_with('$');
            if is_variable && (parser.eat("++") || parser.eat("--")) {
                parser.mark_written(first_variable);
            }
            Ok(true)
        })
    }

    fn mark_written(&mut self, index: usize) {
        if let Some(variable) = self.outline.variables.get_mut(index) {
            variable.usage = Usage::Written;
        }
    }

    fn type_or_cast(&mut self) -> Parsed {
        let is_attribute = self.sees_attribute();
        let name = self.type_literal()?;
        if self.sees_text("::") || (self.sees_text(".") && self.number_length().is_none()) {
            return self.members(Mode::Expression, None);
        }
        self.skip_blanks()?;
        if is_attribute {
            self.skip_lines()?;
        }
        let first_variable = self.outline.variables.len();
        if !self.sees_text(",") && self.operand()? && self.text[name].eq_ignore_ascii_case("[ref]")
        {
            self.mark_written(first_variable);
        }
        Ok(())
    }

    /// Returns whether one starts here.
    pub(super) fn primary(&mut self, mode: Mode) -> Parsed<bool> {
        let start = self.at;
        let mut variable = None;
        if self.sees_text("$$(") {
            self.outline.doubled_dollars.push(start..start + 3);
            self.advance();
        }
        if self.eat("$(") || self.eat("@(") {
            let opening = start..self.at;
            self.statements()?;
            self.close(")", opening)?;
        } else if self.eat("(") {
            self.rest_of_parentheses(start..self.at)?;
        } else if self.eat("@{") {
            self.rest_of_hash(start..self.at)?;
        } else if self.eat("{") {
            self.deferred(|parser| parser.rest_of_block(start..start + 1))?;
        } else if self.sees(is_quote) {
            self.string()?;
        } else if self.sees_text("@") && self.peek_second().is_some_and(is_quote) {
            self.here_string()?;
        } else if self.sees_variable() {
            variable = Some(self.outline.variables.len());
            self.variable(Usage::Read)?;
        } else if self.sees_text("@") {
            return self.unexpected();
        } else if self.sees(is_hole) {
            self.eat_while(is_name_character);
        } else if !self.number() {
            return Ok(false);
        }
        self.members(mode, variable)?;
        Ok(true)
    }

    fn number_length(&self) -> Option<usize> {
        if !self.sees(|c| c.is_ascii_digit() || c == '.') {
            return None;
        }
        let number = NUMBER.find(self.rest())?.as_str();
        // In `1..5`, the dot is an operator's.
        let is_range = number.ends_with('.') && self.rest()[number.len()..].starts_with('.');
        Some(number.len() - usize::from(is_range))
    }

    fn number(&mut self) -> bool {
        let Some(length) = self.number_length() else {
            return false;
        };
        let start = self.at;
        let next = self.rest()[length..].chars().next();
        let ends_number =
            |c| ends_word(c) || is_dash(c) || is_hole(c) || "!#%*+./<=>]?:".contains(c);
        if !next.is_none_or(ends_number) {
            return false;
        }
        self.at += length;
        if self.sees_text(".") && self.peek_second().is_some_and(|c| c.is_ascii_digit()) {
            self.eat_while(|c| c.is_ascii_digit() || c == '.');
            self.outline.dotted_numbers.push(start..self.at);
        }
        if self.sees(is_hole) {
            self.eat_while(is_name_character);
        }
        true
    }

    /// Properties, methods and indexes. `variable` is the index of the one that they follow.
    pub(super) fn members(&mut self, mode: Mode, variable: Option<usize>) -> Parsed {
        let first = self.at;
        loop {
            let start = self.at;
            if self.sees_text("?.") || self.sees_text("?[") {
                self.outline.newer_operators.push(start..start + 2);
                self.advance();
            }
            if self.eat("[") {
                let opening = start..self.at;
                self.expression_after(opening.clone(), Commas::Join)?;
                self.close("]", opening)?;
            } else if self.sees_text("..") || !(self.eat(".") || self.eat("::")) {
                break;
            } else if !self.member(mode, start..self.at)? {
                self.at = start;
                break;
            }
        }
        if self.at > first
            && let Some(variable) = variable.and_then(|index| self.outline.variables.get_mut(index))
        {
            variable.usage = Usage::Dereferenced;
        }
        Ok(())
    }

    /// Returns whether there is one. In an argument, a dot may be plain text.
    fn member(&mut self, mode: Mode, operator: Range<usize>) -> Parsed<bool> {
        if mode == Mode::Expression {
            self.skip_lines()?;
        }
        if self.eat_while(is_name_character).is_empty()
            && !self.nested(|parser| parser.primary(mode))?
        {
            if mode == Mode::Argument {
                return Ok(false);
            }
            return self.fail(ErrorKind::Missing("the name of a member"), operator);
        }
        if self.sees_generic_arguments() {
            self.type_literal()?;
        }
        let start = self.at;
        if self.sees_text("(") {
            self.call_arguments()?;
        } else if self.eat("{") {
            self.deferred(|parser| parser.rest_of_block(start..start + 1))?;
        }
        Ok(true)
    }

    /// As in `[Array]::Empty[string]()`.
    fn sees_generic_arguments(&self) -> bool {
        let Some(rest) = self.rest().strip_prefix('[') else {
            return false;
        };
        let inside = |c| is_name_character(c) || " .,[]".contains(c);
        rest.starts_with(char::is_alphabetic) && rest.trim_start_matches(inside).starts_with('(')
    }

    pub(super) fn call_arguments(&mut self) -> Parsed {
        let opening = self.at..self.at + 1;
        self.advance();
        self.skip_lines()?;
        if self.expression(Commas::Separate)? {
            while self.eat_comma()? {
                self.expression_after(self.at - 1..self.at, Commas::Separate)?;
            }
        }
        self.close(")", opening)
    }

    /// Takes a comma, which may be on a later line.
    pub(super) fn eat_comma(&mut self) -> Parsed<bool> {
        let (at, comments) = (self.at, self.outline.comments.len());
        self.skip_lines()?;
        if self.eat(",") {
            return Ok(true);
        }
        self.at = at;
        self.outline.comments.truncate(comments);
        Ok(false)
    }

    pub(super) fn rest_of_parentheses(&mut self, opening: Range<usize>) -> Parsed {
        self.skip_lines()?;
        if self.sees_text(")") {
            return self.fail(ErrorKind::EmptyParentheses, opening.start..self.at + 1);
        }
        if !self.at_statement_end() {
            self.nested(|parser| parser.pipeline(CommandPosition::Value))?;
        }
        self.close(")", opening)
    }
}
