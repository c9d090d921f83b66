//! Reads quoted strings, heredocs and template files as flat lists of text and sequences.

use std::ops::Range;

use super::SyntaxBuilder;
use super::assembly::{FlatPart, Marker, Strip, dedent, strip};
use crate::syntax::literal::{self, LiteralToken};
use crate::syntax::scan::{Enclosure, LineBreaks, Scanned, TextBoundary};
use crate::syntax::tree::{Expr, ExprKind};

impl<'t> SyntaxBuilder<'t> {
    pub fn whole_template(&mut self) -> Scanned<Expr> {
        let mut parts = self.flat_parts(Enclosure::File)?;
        // Terraform takes the rest of the file literally after a lone carriage return.
        let tail = self.cursor.offset()..self.text.len();
        if !tail.is_empty() {
            let token = LiteralToken::of(literal::verbatim(self.text, tail));
            parts.push(FlatPart::Literal(token));
        }
        strip(&mut parts);
        Ok(Expr {
            span: self.location.span(0..self.text.len()),
            kind: self.assemble(parts),
        })
    }

    pub(super) fn quoted_template(&mut self) -> Scanned<ExprKind> {
        let opening = self.take(1).start;
        if let Some(plain) = self.plain_string() {
            return Ok(plain);
        }
        let mut parts = self.flat_parts(Enclosure::Quotes { opening })?;
        self.token_end = self.cursor.offset();
        strip(&mut parts);
        Ok(self.assemble(parts))
    }

    /// The rest of a string, if it stands for itself, as most do.
    fn plain_string(&mut self) -> Option<ExprKind> {
        let rest = self.cursor.rest();
        let length = memchr::memchr3(b'"', b'\\', b'{', rest)?;
        if rest[length] != b'"' {
            return None;
        }
        let start = self.take(length + 1).start;
        if length == 0 {
            return Some(ExprKind::Template(Box::default()));
        }
        let inside = start..start + length;
        Some(Expr::literal(&self.text[inside.clone()], self.location.span(inside)).kind)
    }

    pub(super) fn heredoc(&mut self) -> Scanned<ExprKind> {
        let opening = self.cursor.offset();
        let dedents = self.cursor.is_at("<<-");
        let delimiter = self.cursor.heredoc_opening()?;
        let mut parts = Vec::new();
        if !self.cursor.eat_delimiter(delimiter) {
            parts = self.flat_parts(Enclosure::Heredoc { opening, delimiter })?;
        }
        self.token_end = self.cursor.offset();
        self.cursor.skip_space_after_delimiter();
        strip(&mut parts);
        if dedents {
            dedent(&mut parts);
        }
        Ok(self.assemble(parts))
    }

    fn flat_parts(&mut self, enclosure: Enclosure<'t>) -> Scanned<Vec<FlatPart<'t>>> {
        let mut parts = Vec::new();
        loop {
            let start = self.cursor.offset();
            let boundary = self.cursor.literal_text(enclosure)?;
            let mut range = start..self.cursor.offset();
            if boundary == TextBoundary::End {
                range = self.without_closing(range, enclosure);
            }
            match enclosure {
                _ if range.is_empty() => {}
                Enclosure::Quotes { .. } => {
                    parts.push(FlatPart::Literal(literal::quoted(self.text, range)))
                }
                _ => parts.extend(literal::unquoted(self.text, range).map(FlatPart::Literal)),
            }
            if boundary == TextBoundary::End {
                return Ok(parts);
            }
            let sequence = |builder: &mut Self| builder.sequence(boundary);
            parts.push(self.with_line_breaks(LineBreaks::Ignored, sequence)?);
        }
    }

    /// A template's last text, without the quote or the line that closes it.
    fn without_closing(&self, range: Range<usize>, enclosure: Enclosure) -> Range<usize> {
        let length = match enclosure {
            Enclosure::Quotes { .. } => range.len() - 1,
            Enclosure::Heredoc { .. } => {
                self.text[range.clone()].rfind('\n').map_or(0, |at| at + 1)
            }
            Enclosure::File => range.len(),
        };
        range.start..range.start + length
    }

    /// Reads a `${...}` or a `%{...}`.
    fn sequence(&mut self, kind: TextBoundary) -> Scanned<FlatPart<'t>> {
        let start = self.take("${".len()).start;
        let before = self.cursor.is_at("~") && self.eat("~")?;
        if kind == TextBoundary::Directive {
            let marker = self.directive()?;
            return Ok(FlatPart::Marker(marker, self.sequence_end(before)?));
        }
        let expr = Box::new(self.expression()?);
        let strip = self.sequence_end(before)?;
        let marker = Marker::Interpolation(expr, self.location.span(start..self.token_end));
        Ok(FlatPart::Marker(marker, strip))
    }

    fn sequence_end(&mut self, before: bool) -> Scanned<Strip> {
        let after = self.eat("~")?;
        self.eat("}")?;
        Ok(Strip { before, after })
    }

    fn directive(&mut self) -> Scanned<Marker> {
        Ok(match self.name()? {
            "if" => Marker::If(Box::new(self.expression()?)),
            "for" => Marker::For(Box::new(self.loop_head()?)),
            "else" => Marker::Else,
            _ => Marker::End,
        })
    }
}
