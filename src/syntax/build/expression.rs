//! Builds operations, references and numbers.

use super::SyntaxBuilder;
use crate::syntax::CHAINED_OPERATORS;
use crate::syntax::lexical::number_length;
use crate::syntax::mistake::{Mistake, ScanError};
use crate::syntax::scan::{LineBreaks, Scanned};
use crate::syntax::tree::{Access, Call, Expr, ExprKind, Operator};

/// Splats nest, and no value is deep enough for more to matter.
const MOST_NESTED_SPLATS: usize = 64;

/// Which of the accesses that follow belong together.
#[derive(Clone, Copy, PartialEq)]
enum Accesses {
    /// After a value or `[*]`.
    All,
    /// After `.*`.
    Dotted,
}

impl SyntaxBuilder<'_> {
    pub fn whole_expression(&mut self) -> Scanned<Expr> {
        self.with_line_breaks(LineBreaks::Ignored, Self::expression)
    }

    pub(super) fn expression(&mut self) -> Scanned<Expr> {
        let start = self.next_start()?;
        let outer_depth = std::mem::take(&mut self.operator_depth);
        let mut operators = 0;
        let mut expr = self.operation(0, &mut operators)?;
        self.operator_depth += operators;
        if self.eat("?")? {
            let then = self.expression()?;
            self.eat(":")?;
            let otherwise = self.expression()?;
            let operands = Box::new([expr, then, otherwise]);
            expr = self.expr_from(start, ExprKind::Conditional(operands));
        }
        self.operator_depth = self.operator_depth.max(outer_depth);
        Ok(expr)
    }

    /// Reads operands for as long as their operators bind more tightly than `precedence`.
    /// `operators` counts those of the whole chain.
    fn operation(&mut self, precedence: u8, operators: &mut usize) -> Scanned<Expr> {
        let start = self.next_start()?;
        let mut left = self.operand()?;
        while let Some((operator, length)) = self.cursor.binary_operator()?
            && precedence_of(operator) > precedence
        {
            let at = self.take(length).start;
            *operators += 1;
            let right = self.operation(precedence_of(operator), operators)?;
            // A chain is read in a loop, but its tree is as deep as it is long.
            if self.operator_depth + *operators > CHAINED_OPERATORS {
                return Err(ScanError::at(self.text, at, Mistake::TooDeep));
            }
            left = self.expr_from(start, ExprKind::Binary(operator, Box::new([left, right])));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Scanned<Expr> {
        let first = self.cursor.peek()?;
        let start = self.cursor.offset();
        let kind = match first {
            Some(b'!') => {
                self.take(1);
                ExprKind::Not(Box::new(self.operand()?))
            }
            Some(b'-') => self.negation()?,
            Some(b'"') => self.quoted_template()?,
            Some(b'<') => self.heredoc()?,
            Some(b'0'..=b'9') => ExprKind::Number(self.digits().into()),
            Some(b'(') => {
                let inner = self.enclosed(")", Self::expression)?;
                return self.traversal(start, inner);
            }
            Some(b'[') => self.enclosed("]", Self::tuple)?,
            Some(b'{') => self.enclosed("}", Self::object)?,
            _ => self.variable_or_call(start)?,
        };
        self.traversal(start, self.expr_from(start, kind))
    }

    fn negation(&mut self) -> Scanned<ExprKind> {
        self.take(1);
        if matches!(self.cursor.peek()?, Some(b'0'..=b'9')) {
            return Ok(ExprKind::Number(format!("-{}", self.digits()).into()));
        }
        Ok(ExprKind::Negate(Box::new(self.operand()?)))
    }

    fn digits(&mut self) -> &str {
        let range = self.take(number_length(self.cursor.rest()));
        &self.text[range]
    }

    fn variable_or_call(&mut self, start: usize) -> Scanned<ExprKind> {
        let word = self.name()?;
        if self.cursor.peek()? != Some(b'(') && !self.cursor.is_at("::") {
            return Ok(match word {
                "null" => ExprKind::Null,
                "true" => ExprKind::Bool(true),
                "false" => ExprKind::Bool(false),
                _ => ExprKind::Variable(word.into()),
            });
        }
        let mut name = word.to_owned();
        while self.eat("::")? {
            name += "::";
            name += self.name()?;
        }
        let name_span = self.location.span(start..self.token_end);
        let (arguments, expands_last) = self.enclosed(")", |builder| {
            let arguments = builder.comma_separated()?;
            Ok((arguments, builder.eat("...")?))
        })?;
        Ok(ExprKind::Call(Box::new(Call {
            name: name.into(),
            name_span,
            arguments,
            expands_last,
        })))
    }

    /// `base` with the accesses that follow it. It starts at `start`, or its parenthesis does.
    fn traversal(&mut self, start: usize, base: Expr) -> Scanned<Expr> {
        let accesses = self.accesses(Accesses::All, 0)?;
        if accesses.is_empty() {
            return Ok(base);
        }
        Ok(self.expr_from(start, ExprKind::Traversal(Box::new(base), accesses)))
    }

    /// `splats` is the number of those that these accesses are inside.
    fn accesses(&mut self, wanted: Accesses, splats: usize) -> Scanned<Box<[Access]>> {
        let mut accesses = Vec::new();
        loop {
            accesses.push(match self.cursor.peek()? {
                Some(b'[') if wanted == Accesses::All => self.bracketed_access(splats)?,
                Some(b'.') if !self.cursor.is_at("...") => self.dotted_access(splats)?,
                _ => return Ok(accesses.into()),
            });
        }
    }

    fn bracketed_access(&mut self, splats: usize) -> Scanned<Access> {
        let key = self.enclosed("]", |builder| {
            if builder.eat("*")? {
                return Ok(None);
            }
            builder.expression().map(Some)
        })?;
        Ok(match key {
            Some(key) => Access::Index(key),
            None if splats >= MOST_NESTED_SPLATS => Access::Splat(Box::default()),
            None => Access::Splat(self.accesses(Accesses::All, splats + 1)?),
        })
    }

    fn dotted_access(&mut self, splats: usize) -> Scanned<Access> {
        let dot = self.take(1).start;
        Ok(match self.cursor.peek()? {
            Some(b'*') => {
                self.take(1);
                Access::Splat(self.accesses(Accesses::Dotted, splats + 1)?)
            }
            Some(b'0'..=b'9') => {
                let index = ExprKind::Number(self.digits().into());
                Access::Index(self.expr_from(dot, index))
            }
            _ => Access::Attribute(self.name()?.into()),
        })
    }
}

/// A higher one binds more tightly.
fn precedence_of(operator: Operator) -> u8 {
    match operator {
        Operator::Or => 1,
        Operator::And => 2,
        Operator::Equal | Operator::NotEqual => 3,
        Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual => 4,
        Operator::Add | Operator::Subtract => 5,
        Operator::Multiply | Operator::Divide | Operator::Modulo => 6,
    }
}
