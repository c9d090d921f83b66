//! Blocks, and the statements that start with a keyword.

use std::ops::Range;

use super::characters::{is_blank, is_dash, is_line_break, is_name_character};
use super::{ErrorKind, Parsed, Parser};
use crate::document::is_hole;
use crate::script::powershell::outline::{CommandPosition, Usage};

/// What may follow a statement on its line.
#[derive(PartialEq)]
enum Ending {
    /// It ends with a brace, so another statement may follow at once.
    Closed,
    NeedsSeparator,
}

impl Parser<'_> {
    pub(super) fn whole_text(&mut self) -> Parsed {
        self.statements()?;
        if self.peek().is_some() {
            return self.fail(ErrorKind::StrayBracket, self.next_token());
        }
        Ok(())
    }

    /// Reads up to a closing bracket or the end.
    pub(super) fn statements(&mut self) -> Parsed {
        let mut may_declare_parameters = true;
        loop {
            self.skip_separators()?;
            if self.at_statement_end() {
                return Ok(());
            }
            let keyword = self.peek_keyword();
            if keyword.as_deref() == Some("param") && !may_declare_parameters {
                self.outline.late_params.push(self.next_token());
            }
            let is_preamble =
                keyword.as_deref() == Some("using") || self.sees(is_hole) || self.sees_attribute();
            may_declare_parameters &= is_preamble;
            if self.any_statement(CommandPosition::Statement)? == Ending::NeedsSeparator {
                self.end_statement()?;
            }
        }
    }

    pub(super) fn skip_separators(&mut self) -> Parsed {
        self.skip_lines()?;
        while self.eat(";") {
            self.skip_lines()?;
        }
        Ok(())
    }

    fn end_statement(&mut self) -> Parsed {
        self.skip_blanks()?;
        if self.at_statement_end() {
            return Ok(());
        }
        self.unexpected()
    }

    /// The statement after an `=`.
    pub(super) fn assigned_value(&mut self, operator: Range<usize>) -> Parsed {
        self.skip_lines()?;
        if self.at_statement_end() {
            return self.fail(ErrorKind::Missing("a value"), operator);
        }
        self.any_statement(CommandPosition::Value)?;
        Ok(())
    }

    fn any_statement(&mut self, position: CommandPosition) -> Parsed<Ending> {
        self.nested(|parser| parser.statement(position))
    }

    fn statement(&mut self, position: CommandPosition) -> Parsed<Ending> {
        if self.sees_text(":") && self.peek_second().is_some_and(is_name_character) {
            self.advance();
            self.eat_while(is_name_character);
            return Ok(Ending::Closed);
        }
        if self.sees_attribute() {
            self.type_literal()?;
            return Ok(Ending::Closed);
        }
        if self.outline.has_configuration && self.sees_resource_property() {
            self.hash_entry()?;
            return Ok(Ending::NeedsSeparator);
        }
        let word = self.peek_keyword().unwrap_or_default();
        let start = self.at;
        self.at += word.len();
        let keyword = start..self.at;
        match word.as_str() {
            "if" => self.if_statement(keyword)?,
            "while" => self.condition_and_block(keyword)?,
            "for" => self.for_statement(keyword)?,
            "foreach" => self.foreach_statement(keyword)?,
            "do" => self.do_statement(keyword)?,
            "switch" => self.switch_statement(keyword)?,
            "try" => self.try_statement(keyword)?,
            "trap" => self.deferred(|parser| parser.handler(keyword))?,
            "function" | "filter" | "workflow" => {
                self.deferred(|parser| parser.function(keyword))?
            }
            "class" | "enum" => self.deferred(|parser| parser.type_declaration(keyword))?,
            "param" => self.param_block()?,
            "var" | "from" | "define" => return self.fail(ErrorKind::ReservedWord, keyword),
            "return" | "throw" | "exit" => {
                self.skip_blanks()?;
                if !self.at_statement_end() {
                    self.pipeline(CommandPosition::Statement)?;
                }
                return Ok(Ending::NeedsSeparator);
            }
            _ => {
                self.outline.has_configuration |= word == "configuration";
                self.at = start;
                self.pipeline(position)?;
                return Ok(Ending::NeedsSeparator);
            }
        }
        Ok(Ending::Closed)
    }

    /// Such as `Ensure = "Present"`.
    fn sees_resource_property(&self) -> bool {
        let rest = self.rest().trim_start_matches(is_name_character);
        self.sees(is_name_character) && rest.trim_start_matches(is_blank).starts_with('=')
    }

    /// Takes the bracket that must follow `after`.
    pub(super) fn open(&mut self, bracket: &str, after: Range<usize>) -> Parsed<Range<usize>> {
        self.skip_lines()?;
        if self.eat(bracket) {
            return Ok(self.at - 1..self.at);
        }
        let wanted = if bracket == "{" {
            "a block in braces"
        } else {
            "a condition in parentheses"
        };
        self.fail(ErrorKind::Missing(wanted), after)
    }

    pub(super) fn block(&mut self, after: Range<usize>) -> Parsed {
        let opening = self.open("{", after)?;
        self.rest_of_block(opening)
    }

    pub(super) fn rest_of_block(&mut self, opening: Range<usize>) -> Parsed {
        self.statements()?;
        self.close_brace(opening)
    }

    pub(super) fn close_brace(&mut self, opening: Range<usize>) -> Parsed {
        self.close("}", opening.clone())?;
        let before = self.text[..self.at - 1].trim_end_matches(is_blank);
        if before.ends_with(is_line_break)
            && self.at - 1 - before.len() < indentation(self.text, opening.start)
        {
            self.outline.outdented_blocks.push(opening.start);
        }
        Ok(())
    }

    fn condition(&mut self, keyword: Range<usize>) -> Parsed {
        let opening = self.open("(", keyword)?;
        self.rest_of_parentheses(opening)
    }

    fn condition_and_block(&mut self, keyword: Range<usize>) -> Parsed {
        self.condition(keyword.clone())?;
        self.block(keyword.start..self.at)
    }

    fn if_statement(&mut self, keyword: Range<usize>) -> Parsed {
        self.condition_and_block(keyword)?;
        while let Some(keyword) = self.eat_keyword("elseif")? {
            self.condition_and_block(keyword)?;
        }
        match self.eat_keyword("else")? {
            Some(keyword) => self.block(keyword),
            None => Ok(()),
        }
    }

    fn for_statement(&mut self, keyword: Range<usize>) -> Parsed {
        let opening = self.open("(", keyword.clone())?;
        self.statements()?;
        self.close(")", opening)?;
        self.block(keyword.start..self.at)
    }

    fn foreach_statement(&mut self, keyword: Range<usize>) -> Parsed {
        self.options()?;
        let opening = self.open("(", keyword.clone())?;
        self.skip_lines()?;
        if !self.sees_variable() {
            return self.fail(ErrorKind::Missing("a variable"), keyword.start..opening.end);
        }
        self.variable(Usage::Written)?;
        let head = keyword.start..self.at;
        self.skip_lines()?;
        let word = self.eat_while(is_name_character);
        if !self.text[word].eq_ignore_ascii_case("in") {
            return self.fail(ErrorKind::Missing("`in`"), head);
        }
        self.rest_of_parentheses(opening)?;
        self.block(keyword.start..self.at)
    }

    /// Reads what is between a keyword and its parentheses. Returns whether `-File` was among it.
    fn options(&mut self) -> Parsed<bool> {
        let mut reads_file = false;
        self.skip_lines()?;
        while self.sees(is_dash) {
            self.advance();
            let name = self.eat_while(is_name_character);
            let name = &self.text[name];
            self.skip_lines()?;
            if name.starts_with(['f', 'F', 't', 'T']) && !self.at_argument_end() {
                reads_file |= name.starts_with(['f', 'F']);
                self.argument()?;
                self.skip_lines()?;
            }
        }
        Ok(reads_file)
    }

    fn do_statement(&mut self, keyword: Range<usize>) -> Parsed {
        self.block(keyword.clone())?;
        for word in ["while", "until"] {
            if let Some(found) = self.eat_keyword(word)? {
                return self.condition(found);
            }
        }
        let wanted = "`while` or `until` after its block";
        self.fail(ErrorKind::Missing(wanted), keyword)
    }

    fn switch_statement(&mut self, keyword: Range<usize>) -> Parsed {
        if !self.options()? {
            self.condition(keyword.clone())?;
        }
        let opening = self.open("{", keyword)?;
        loop {
            self.skip_separators()?;
            if self.at_argument_end() {
                return self.close_brace(opening);
            }
            let pattern = self.argument()?;
            if !self.is_lone_hole(pattern.clone()) || self.sees_after_lines("{") {
                self.block(pattern)?;
            }
        }
    }

    fn try_statement(&mut self, keyword: Range<usize>) -> Parsed {
        self.block(keyword.clone())?;
        let mut is_handled = false;
        while let Some(catch) = self.eat_keyword("catch")? {
            self.handler(catch)?;
            is_handled = true;
        }
        match self.eat_keyword("finally")? {
            Some(finally) => self.block(finally),
            None if is_handled => Ok(()),
            None => {
                self.skip_lines()?;
                let wanted = "`catch` or `finally` after its block";
                self.fail(ErrorKind::Missing(wanted), keyword)
            }
        }
    }

    /// The types and the block after `catch` or `trap`.
    fn handler(&mut self, keyword: Range<usize>) -> Parsed {
        self.skip_lines()?;
        while self.sees_text("[") {
            self.type_literal()?;
            self.skip_lines()?;
            self.eat(",");
            self.skip_lines()?;
        }
        self.block(keyword)
    }

    /// Such a hole may stand for whole entries or clauses.
    pub(super) fn is_lone_hole(&self, range: Range<usize>) -> bool {
        !range.is_empty() && self.text[range].chars().all(is_hole)
    }

    pub(super) fn sees_after_lines(&self, text: &str) -> bool {
        self.rest().trim_start().starts_with(text)
    }
}

/// The white space at the start of the line that holds `offset`, or 0 if the line is very long.
fn indentation(text: &str, offset: usize) -> usize {
    const LONGEST_LINE: usize = 512;
    let before = &text.as_bytes()[offset.saturating_sub(LONGEST_LINE)..offset];
    let Some(line_break) = memchr::memrchr(b'\n', before) else {
        return 0;
    };
    let line = before[line_break + 1..].iter();
    line.take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}
