//! Scans operators, references and numbers.

use super::collection::Bracket;
use super::{LineBreaks, Scanned, Scanner};
use crate::syntax::lexical::{number_length, word_length};
use crate::syntax::mistake::{Mistake, ScanError};
use crate::syntax::tree::Operator;

impl Scanner<'_> {
    pub fn whole_expression(&mut self) -> Scanned {
        self.line_breaks = LineBreaks::Ignored;
        self.expression(Mistake::ExpectedExpression)?;
        match self.peek()? {
            None => Ok(()),
            Some(_) => Err(self.unexpected_after_value(Mistake::TextAfterValue)),
        }
    }

    /// Scans an expression, and moves to the token after it. `if_missing` is the mistake if none
    /// starts here.
    pub(super) fn expression(&mut self, if_missing: Mistake) -> Scanned {
        self.operand(if_missing)?;
        while let Some((_, length)) = self.binary_operator()? {
            self.at += length;
            self.operand(Mistake::MissingOperand)?;
        }
        if self.eat("?")? {
            self.inner_expression(Mistake::MissingOperand)?;
            if !self.eat(":")? {
                return Err(self.unexpected_after_value(Mistake::MissingElse));
            }
            self.inner_expression(Mistake::MissingOperand)?;
        }
        Ok(())
    }

    pub(super) fn inner_expression(&mut self, if_missing: Mistake) -> Scanned {
        self.nested(|scanner| scanner.expression(if_missing))
    }

    /// The error for a token that cannot follow a complete value.
    pub(super) fn unexpected_after_value(&self, otherwise: Mistake) -> ScanError {
        let before = &self.text[..self.at];
        let touches_quote =
            before.ends_with('"') && (word_length(self.rest()) > 0 || self.is_at("$"));
        let is_word_operator =
            matches!(self.name(), "and" | "or") || before.trim_end().ends_with(" not");
        if touches_quote {
            return self.error(Mistake::QuoteEndsEarly);
        }
        if is_word_operator {
            return self.error(Mistake::WordForOperator);
        }
        self.unexpected(match self.rest() {
            [b'=', b'>', ..] => Mistake::MisplacedArrow,
            [b'=', ..] if otherwise != Mistake::MissingArrow => Mistake::EqualsForComparison,
            [b'.', b'.', b'.', ..] => Mistake::MisplacedEllipsis,
            [b']' | b')', ..] if otherwise == Mistake::TextAfterValue => {
                Mistake::StrayClosingBracket
            }
            _ => otherwise,
        })
    }

    /// Moves to the next token, and gives it with its length if it is a binary operator.
    pub fn binary_operator(&mut self) -> Scanned<Option<(Operator, usize)>> {
        self.peek()?;
        Ok(Some(match self.rest() {
            [b'=', b'=', ..] => (Operator::Equal, 2),
            [b'!', b'=', ..] => (Operator::NotEqual, 2),
            [b'<', b'=', ..] => (Operator::LessOrEqual, 2),
            [b'>', b'=', ..] => (Operator::GreaterOrEqual, 2),
            [b'&', b'&', ..] => (Operator::And, 2),
            [b'|', b'|', ..] => (Operator::Or, 2),
            // A heredoc.
            [b'<', b'<', ..] => return Ok(None),
            [b'<', ..] => (Operator::Less, 1),
            [b'>', ..] => (Operator::Greater, 1),
            [b'+', ..] => (Operator::Add, 1),
            [b'-', ..] => (Operator::Subtract, 1),
            [b'*', ..] => (Operator::Multiply, 1),
            [b'/', ..] => (Operator::Divide, 1),
            [b'%', ..] => (Operator::Modulo, 1),
            _ => return Ok(None),
        }))
    }

    fn operand(&mut self, if_missing: Mistake) -> Scanned {
        match self.peek()? {
            Some(b'-' | b'!') => return self.unary_operation(),
            Some(b'"') => self.quoted_template()?,
            Some(b'<') if !self.is_at("<<<") => self.heredoc()?,
            Some(b'0'..=b'9') => self.number()?,
            Some(b'(') => self.enclosed(Bracket::Round, Self::parenthesised)?,
            Some(b'[') => self.enclosed(Bracket::Square, Self::tuple)?,
            Some(b'{') => self.enclosed(Bracket::Curly, Self::object)?,
            _ => self.variable_or_call(if_missing)?,
        }
        self.accesses()
    }

    fn unary_operation(&mut self) -> Scanned {
        let is_minus = self.is_at("-");
        self.at += 1;
        // A negative number is one term, and no level of nesting.
        if is_minus && matches!(self.peek()?, Some(b'0'..=b'9')) {
            return self.operand(Mistake::MissingOperand);
        }
        self.nested(|scanner| scanner.operand(Mistake::MissingOperand))
    }

    fn number(&mut self) -> Scanned {
        let range = self.at..self.at + number_length(self.rest());
        if self.is_at("0x") || self.is_at("0X") {
            return Err(self.error(Mistake::HexadecimalNumber));
        }
        if self.text[range.clone()].parse::<f64>().is_err() {
            return Err(self.error(Mistake::BadNumber));
        }
        self.at = range.end;
        // `[for n in list : 1if n]` is valid.
        if !matches!(self.name(), "" | "if") {
            return Err(self.error_at(range.start, Mistake::BadNumber));
        }
        Ok(())
    }

    fn variable_or_call(&mut self, if_missing: Mistake) -> Scanned {
        if self.eat_name()?.is_empty() {
            return Err(self.unexpected(if_missing));
        }
        while self.eat("::")? {
            let is_named = !self.eat_name()?.is_empty();
            let goes_on = self.peek()? == Some(b'(') || self.is_at("::");
            if !is_named || !goes_on {
                return Err(self.unexpected(Mistake::MissingCall));
            }
        }
        if self.is_at("(") {
            self.enclosed(Bracket::Round, Self::call_arguments)?;
        }
        Ok(())
    }

    /// Scans the attributes, indexes and splats after a value.
    fn accesses(&mut self) -> Scanned {
        let mut in_dotted_splat = false;
        loop {
            match self.peek()? {
                Some(b'[') => {
                    self.enclosed(Bracket::Square, Self::index)?;
                    in_dotted_splat = false;
                }
                Some(b'.') if !self.is_at("...") => {
                    let dot = self.at;
                    self.at += 1;
                    match self.peek()? {
                        Some(b'*') if in_dotted_splat => {
                            return Err(self.error(Mistake::NestedSplat));
                        }
                        Some(b'*') => {
                            self.at += 1;
                            in_dotted_splat = true;
                        }
                        Some(b'0'..=b'9') => self.legacy_index()?,
                        _ => self.attribute_name(dot)?,
                    }
                }
                _ => return Ok(()),
            }
        }
    }

    fn attribute_name(&mut self, dot: usize) -> Scanned {
        if !self.eat_name()?.is_empty() {
            return Ok(());
        }
        Err(match self.foreign_character() {
            Some(mistake) => self.error(mistake),
            None => self.error_at(dot, Mistake::MissingAttributeName),
        })
    }

    /// Scans the number in `list.0`.
    fn legacy_index(&mut self) -> Scanned {
        let start = self.at;
        self.at += number_length(self.rest());
        if self.text[start..self.at].contains('.') {
            return Err(self.error_at(start, Mistake::ChainedLegacyIndex));
        }
        if !self.name().is_empty() {
            return Err(self.error_at(start, Mistake::NameWithDigit));
        }
        Ok(())
    }
}
