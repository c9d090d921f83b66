//! Builds what stands in brackets: tuples, objects and `for` expressions.

use super::SyntaxBuilder;
use crate::syntax::scan::{LineBreaks, Scanned};
use crate::syntax::tree::{Expr, ExprKind, ForExpr, Loop};

impl SyntaxBuilder<'_> {
    /// Reads the opening bracket that is next, its contents, and the closing one.
    pub(super) fn enclosed<T>(
        &mut self,
        closing: &str,
        contents: impl FnOnce(&mut Self) -> Scanned<T>,
    ) -> Scanned<T> {
        self.cursor.peek()?;
        self.take(1);
        self.with_line_breaks(LineBreaks::Ignored, |builder| {
            let built = contents(builder)?;
            builder.eat(closing)?;
            Ok(built)
        })
    }

    pub(super) fn tuple(&mut self) -> Scanned<ExprKind> {
        if self.cursor.eat_keyword("for")? {
            return self.for_expression();
        }
        Ok(ExprKind::Tuple(self.comma_separated()?))
    }

    pub(super) fn comma_separated(&mut self) -> Scanned<Box<[Expr]>> {
        let mut items = Vec::new();
        while !matches!(self.cursor.peek()?, Some(b')' | b']')) {
            items.push(self.expression()?);
            if !self.eat(",")? {
                break;
            }
        }
        Ok(items.into())
    }

    pub(super) fn object(&mut self) -> Scanned<ExprKind> {
        if self.cursor.eat_keyword("for")? {
            return self.for_expression();
        }
        let mut items = Vec::new();
        while self.cursor.peek()? != Some(b'}') {
            items.push(self.with_line_breaks(LineBreaks::EndItems, Self::object_item)?);
        }
        Ok(ExprKind::Object(items.into()))
    }

    fn object_item(&mut self) -> Scanned<(Expr, Expr)> {
        let key = self.object_key()?;
        if !self.eat("=")? {
            self.eat(":")?;
        }
        let value = self.expression()?;
        self.eat(",")?;
        Ok((key, value))
    }

    /// A bare word stands for itself, unless it is in parentheses.
    fn object_key(&mut self) -> Scanned<Expr> {
        let start = self.next_start()?;
        let word = self.cursor.name();
        let key = self.expression()?;
        if self.token_end == start + word.len() {
            return Ok(Expr::literal(word, key.span));
        }
        Ok(key)
    }

    /// Reads from after the keyword `for`.
    fn for_expression(&mut self) -> Scanned<ExprKind> {
        let head = self.loop_head()?;
        self.eat(":")?;
        let mut key = None;
        let mut value = self.expression()?;
        if self.eat("=>")? {
            key = Some(value);
            value = self.expression()?;
        }
        let groups = self.eat("...")?;
        let mut condition = None;
        if self.cursor.eat_keyword("if")? {
            condition = Some(self.expression()?);
        }
        let body = ForExpr {
            head,
            key,
            value,
            groups,
            condition,
        };
        Ok(ExprKind::For(body.into()))
    }

    /// Reads `key, value in collection`.
    pub(super) fn loop_head(&mut self) -> Scanned<Loop> {
        let mut key = None;
        let mut value = self.name()?.into();
        if self.eat(",")? {
            key = Some(value);
            value = self.name()?.into();
        }
        self.cursor.eat_keyword("in")?;
        Ok(Loop {
            key,
            value,
            collection: self.expression()?,
        })
    }
}
