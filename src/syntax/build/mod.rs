//! Builds the tree of text that has passed the scan. The scan has found every mistake, so this only
//! follows the grammar, with the scanner's cursor.
//!
//! This file builds blocks and arguments.

mod assembly;
mod collection;
mod expression;
mod template;

use std::ops::Range;

use super::scan::{LineBreaks, Scanned, Scanner, SourceEncoding};
use super::tree::{Attribute, Block, Body, Expr, ExprKind, Name};
use super::{TextLocation, literal};

pub struct SyntaxBuilder<'t> {
    text: &'t str,
    location: TextLocation,
    cursor: Scanner<'t>,
    /// Where the latest token ends. The cursor may have moved on over spaces and comments.
    token_end: usize,
    /// The most binary operators on one path through the expression so far.
    operator_depth: usize,
}

impl<'t> SyntaxBuilder<'t> {
    pub fn new(text: &'t str, location: TextLocation) -> Self {
        Self {
            text,
            location,
            cursor: Scanner::new(text, SourceEncoding::Utf8),
            token_end: 0,
            operator_depth: 0,
        }
    }

    /// Reads up to a closing brace or the end of the text.
    pub fn body(&mut self) -> Scanned<Body> {
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        while !matches!(self.cursor.skip_blank_lines()?, None | Some(b'}')) {
            let start = self.cursor.offset();
            let name = self.name()?;
            let name_span = self.location.span(start..self.token_end);
            if self.eat("=")? {
                attributes.push(Attribute {
                    name: name.into(),
                    name_span,
                    value: self.expression()?,
                });
            } else {
                blocks.push(self.block(name, start)?);
            }
        }
        Ok(Body {
            attributes: attributes.into(),
            blocks: blocks.into(),
        })
    }

    /// Reads from after the block's type, which stands at `start`.
    fn block(&mut self, kind: &str, start: usize) -> Scanned<Block> {
        let mut labels = Vec::new();
        while self.cursor.peek()? != Some(b'{') {
            labels.push(self.label()?);
        }
        let header = self.location.span(start..self.token_end);
        self.eat("{")?;
        let body = self.body()?;
        self.eat("}")?;
        Ok(Block {
            kind: kind.into(),
            labels: labels.into(),
            header,
            body,
        })
    }

    fn label(&mut self) -> Scanned<Name> {
        if !self.cursor.is_at("\"") {
            return Ok(self.name()?.into());
        }
        let start = self.cursor.offset();
        self.cursor.quoted_label()?;
        self.token_end = self.cursor.offset();
        Ok(literal::label(&self.text[start..self.token_end]))
    }

    /// Where the next token starts.
    fn next_start(&mut self) -> Scanned<usize> {
        self.cursor.peek()?;
        Ok(self.cursor.offset())
    }

    /// Moves past the next token if it starts with `symbol`.
    fn eat(&mut self, symbol: &str) -> Scanned<bool> {
        let is_next = self.cursor.eat(symbol)?;
        if is_next {
            self.token_end = self.cursor.offset();
        }
        Ok(is_next)
    }

    /// Moves past this many bytes, which end a token, and gives their range.
    fn take(&mut self, length: usize) -> Range<usize> {
        let start = self.cursor.offset();
        self.cursor.advance(length);
        self.token_end = start + length;
        start..self.token_end
    }

    /// Moves past a name. It fails if there is none, so that no loop can stand still.
    fn name(&mut self) -> Scanned<&'t str> {
        let name = self.cursor.required_name()?;
        self.token_end = self.cursor.offset();
        Ok(name)
    }

    fn with_line_breaks<T>(
        &mut self,
        inner: LineBreaks,
        build: impl FnOnce(&mut Self) -> Scanned<T>,
    ) -> Scanned<T> {
        let outer = self.cursor.set_line_breaks(inner);
        let built = build(self);
        self.cursor.set_line_breaks(outer);
        built
    }

    /// An expression from `start` to the latest token.
    fn expr_from(&self, start: usize, kind: ExprKind) -> Expr {
        Expr {
            span: self.location.span(start..self.token_end),
            kind,
        }
    }
}
