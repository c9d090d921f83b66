//! Pipelines, and commands with their arguments.

use std::ops::Range;

use super::characters::{ends_word, is_dash, is_double_quote, is_line_break, is_quote};
use super::expressions::{Commas, Mode};
use super::{ErrorKind, Parsed, Parser};
use crate::document::is_hole;
use crate::script::powershell::outline::{CallOperator, CommandPosition, PowerShellCommand, Usage};

impl Parser<'_> {
    pub(super) fn pipeline(&mut self, mut position: CommandPosition) -> Parsed {
        loop {
            self.pipeline_element(position)?;
            self.skip_blanks()?;
            if self.sees(is_line_break) && self.sees_after_lines("|") {
                self.skip_lines()?;
                self.outline.newer_operators.push(self.at..self.at + 1);
            }
            let start = self.at;
            if self.eat("&&") || self.eat("||") {
                self.outline.newer_operators.push(start..self.at);
                position = CommandPosition::Statement;
            } else if self.eat("|") {
                position = CommandPosition::Piped;
            } else if self.eat("&") {
                self.outline.newer_operators.push(start..self.at);
                self.skip_blanks()?;
                if self.at_statement_end() {
                    return Ok(());
                }
                position = CommandPosition::Statement;
            } else {
                return Ok(());
            }
            let operator = start..self.at;
            self.skip_lines()?;
            if self.at_statement_end() {
                return self.fail(ErrorKind::EmptyPipeElement, operator);
            }
        }
    }

    fn pipeline_element(&mut self, position: CommandPosition) -> Parsed {
        if self.sees_text("|") || self.sees_text("&&") {
            return self.fail(ErrorKind::EmptyPipeElement, self.next_token());
        }
        let start = self.at;
        let first_variable = self.outline.variables.len();
        // A hole may be a command or an operand, and the arguments of a command accept the most.
        if self.sees(is_hole) || !self.expression(Commas::Join)? {
            return self.command(position);
        }
        let expression = start..self.text[..self.at].trim_end().len();
        if position == CommandPosition::Piped {
            return self.fail(ErrorKind::ExpressionInPipeline, expression);
        }
        if let Some(operator) = self.eat_assignment_operator() {
            if !self.text[expression.clone()].contains(|c| "$[.".contains(c) || is_hole(c)) {
                return self.fail(ErrorKind::AssignmentToLiteral, expression);
            }
            for variable in &mut self.outline.variables[first_variable..] {
                if variable.usage == Usage::Read {
                    variable.usage = Usage::Written;
                }
            }
            return self.assigned_value(operator);
        }
        if self.sees(is_hole) || self.sees_redirection() {
            self.arguments()?;
        }
        Ok(())
    }

    fn command(&mut self, position: CommandPosition) -> Parsed {
        let start = self.at;
        let is_dot_operator = self.sees_text(".")
            && self
                .peek_second()
                .is_some_and(|c| ends_word(c) || c == '$' || is_quote(c));
        let call = if self.eat("&") {
            CallOperator::Invoked
        } else if is_dot_operator {
            self.advance();
            CallOperator::DotSourced
        } else {
            CallOperator::Direct
        };
        let name = if call != CallOperator::Direct {
            self.skip_blanks()?;
            if self.at_argument_end() {
                return self.fail(ErrorKind::Missing("a command"), start..start + 1);
            }
            self.argument()?
        } else if self.eat("<") {
            start..self.at
        } else if self.sees(ends_word) {
            return self.unexpected();
        } else {
            self.word()?
        };
        let arguments = self.arguments()?;
        self.outline.commands.push(PowerShellCommand {
            name,
            arguments,
            call,
            position,
            is_deferred: self.is_deferred,
        });
        Ok(())
    }

    pub(super) fn at_argument_end(&self) -> bool {
        self.at_statement_end() || self.sees(|c| c == '|' || c == '&')
    }

    fn arguments(&mut self) -> Parsed<Vec<Range<usize>>> {
        let mut arguments = Vec::new();
        loop {
            self.skip_blanks()?;
            if self.at_argument_end() {
                return Ok(arguments);
            }
            let start = self.at;
            if self.sees_text("--%") {
                self.verbatim_arguments();
            } else if self.sees_redirection() {
                self.redirection()?;
                self.eat(",");
            } else if self.eat(",") {
                if !self.may_start_list(&arguments) {
                    return self.fail(ErrorKind::UnexpectedToken, start..self.at);
                }
                self.skip_lines()?;
                if self.at_argument_end() {
                    return self.fail(ErrorKind::Missing("another item"), start..start + 1);
                }
            } else {
                arguments.push(self.argument()?);
            }
        }
    }

    /// Whether the last of the arguments is a value, as opposed to a parameter's name.
    fn may_start_list(&self, arguments: &[Range<usize>]) -> bool {
        let Some((last, earlier)) = arguments.split_last() else {
            return false;
        };
        let name = self.text[last.clone()]
            .strip_prefix('-')
            .unwrap_or_default();
        let is_parameter = !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphabetic());
        !is_parameter
            || earlier
                .iter()
                .any(|range| self.text[range.clone()] == *"--")
    }

    /// After `--%`, nothing has a meaning up to a pipe or the end of the line.
    fn verbatim_arguments(&mut self) {
        let mut is_quoted = false;
        while let Some(character) = self.peek() {
            if is_line_break(character)
                || (!is_quoted && (character == '|' || self.sees_text("&&")))
            {
                return;
            }
            is_quoted ^= is_double_quote(character);
            self.advance();
        }
    }

    pub(super) fn sees_redirection(&self) -> bool {
        matches!(
            self.rest().as_bytes(),
            [b'>' | b'<', ..] | [b'1'..=b'6' | b'*', b'>', ..]
        )
    }

    fn redirection(&mut self) -> Parsed {
        let start = self.at;
        if self.eat("<") {
            return self.fail(ErrorKind::InputRedirection, start..self.at);
        }
        let names_stream = !self.sees_text(">");
        self.at += if names_stream { 2 } else { 1 };
        if names_stream && (self.eat("&1") || self.eat("&2")) {
            return Ok(());
        }
        self.eat(">");
        let operator = start..self.at;
        self.skip_blanks()?;
        if self.at_argument_end() || self.sees_redirection() {
            return self.fail(ErrorKind::Missing("the name of a file"), operator);
        }
        self.argument()?;
        Ok(())
    }

    /// It takes at least one character, or fails.
    pub(super) fn argument(&mut self) -> Parsed<Range<usize>> {
        let start = self.at;
        if self.sees(is_dash) && self.peek_second().is_some_and(char::is_alphabetic) {
            self.eat_while(|c| !ends_word(c) && !is_quote(c) && !":.[`$".contains(c));
            if !self.eat(":") {
                self.word()?;
            }
        } else if self.sees_variable() {
            self.variable_argument()?;
        } else if self.sees(|c| "({@".contains(c) || is_quote(c)) || self.sees_text("$(") {
            self.nested(|parser| parser.primary(Mode::Argument))?;
        } else {
            self.word()?;
        }
        if self.at == start {
            return self.unexpected();
        }
        Ok(start..self.at)
    }

    /// In `$folder\name`, the variable only starts a word.
    fn variable_argument(&mut self) -> Parsed {
        self.variable(Usage::Read)?;
        if self.sees(|c| c == '.' || c == '[') || self.sees_text("::") {
            let index = self.outline.variables.len().checked_sub(1);
            return self.nested(|parser| parser.members(Mode::Argument, index));
        }
        self.word()?;
        Ok(())
    }

    /// An unquoted word, which may hold strings and variables. It may be empty.
    pub(super) fn word(&mut self) -> Parsed<Range<usize>> {
        let start = self.at;
        while let Some(character) = self.peek().filter(|c| !ends_word(*c)) {
            match character {
                '`' if self.eat("`u{") => {
                    self.eat_while(|c| c.is_ascii_hexdigit());
                    self.eat("}");
                }
                '`' => {
                    self.advance();
                    self.advance();
                }
                '$' => self.expansion()?,
                _ if is_quote(character) => self.string()?,
                _ => self.advance(),
            }
        }
        Ok(start..self.at)
    }
}
