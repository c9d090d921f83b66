//! Gives a template Terraform's exact text: trims and dedents its flat list of parts, and nests them.

use super::SyntaxBuilder;
use crate::source::Span;
use crate::syntax::literal::{Chunk, LiteralToken};
use crate::syntax::tree::{Expr, ExprKind, Loop, TemplatePart};

pub enum FlatPart<'t> {
    Literal(LiteralToken<'t>),
    Marker(Marker, Strip),
}

/// A `${...}` or a `%{...}`.
pub enum Marker {
    Interpolation(Box<Expr>, Span),
    If(Box<Expr>),
    Else,
    For(Box<Loop>),
    End,
}

/// The sides on which a marker has a `~`.
pub struct Strip {
    pub before: bool,
    pub after: bool,
}

impl<'t> SyntaxBuilder<'t> {
    pub(super) fn assemble(&self, items: Vec<FlatPart<'t>>) -> ExprKind {
        let has_literal = items
            .iter()
            .any(|item| matches!(item, FlatPart::Literal(_)));
        let mut parts = self.nest(&mut items.into_iter()).0.into_vec();
        // A lone interpolation keeps its value's type, which one beside trimmed-away text does not.
        if has_literal && let [TemplatePart::Interpolation(_, span)] = parts.as_slice() {
            parts.push(TemplatePart::Literal("".into(), span.part(0..0)));
        }
        ExprKind::Template(parts.into())
    }

    /// Reads parts up to the end of a directive's section, and says whether an `else` follows.
    fn nest(&self, items: &mut impl Iterator<Item = FlatPart<'t>>) -> (Box<[TemplatePart]>, bool) {
        let (mut parts, mut chunks) = (Vec::new(), Vec::new());
        loop {
            let sequence = match items.next() {
                Some(FlatPart::Literal(token)) => {
                    chunks.extend(token.0);
                    continue;
                }
                Some(FlatPart::Marker(sequence, _)) => sequence,
                None => Marker::End,
            };
            self.push_literals(&mut chunks, &mut parts);
            let part = match sequence {
                Marker::End => return (parts.into(), false),
                Marker::Else => return (parts.into(), true),
                Marker::Interpolation(expr, span) => TemplatePart::Interpolation(expr, span),
                Marker::For(head) => TemplatePart::For(head, self.nest(items).0),
                Marker::If(condition) => {
                    let (then, has_else) = self.nest(items);
                    let otherwise = if has_else {
                        self.nest(items).0
                    } else {
                        Box::default()
                    };
                    TemplatePart::If(condition, then, otherwise)
                }
            };
            parts.push(part);
        }
    }

    /// Joins chunks that follow each other verbatim in the source.
    fn push_literals(&self, chunks: &mut Vec<Chunk<'t>>, parts: &mut Vec<TemplatePart>) {
        chunks.retain(|chunk| !chunk.text.is_empty());
        let is_verbatim = |chunk: &Chunk| chunk.text.len() == chunk.source.len();
        for run in chunks
            .chunk_by(|a, b| is_verbatim(a) && is_verbatim(b) && a.source.end == b.source.start)
        {
            let source = run[0].source.start..run[run.len() - 1].source.end;
            let text = if let [only] = run {
                &*only.text
            } else {
                &self.text[source.clone()]
            };
            parts.push(TemplatePart::Literal(
                text.into(),
                self.location.span(source),
            ));
        }
        chunks.clear();
    }
}

pub fn strip(items: &mut [FlatPart]) {
    for index in 1..items.len() {
        match &mut items[index - 1..=index] {
            [FlatPart::Literal(before), FlatPart::Marker(_, strip)] if strip.before => {
                before.trim_end()
            }
            [FlatPart::Marker(_, strip), FlatPart::Literal(after)] if strip.after => {
                after.trim_start(usize::MAX)
            }
            _ => {}
        }
    }
}

/// Removes the indentation that all lines share, as `<<-` does.
pub fn dedent(items: &mut [FlatPart]) {
    let mut least = usize::MAX;
    let mut starts_line = true;
    let mut indented = Vec::new();
    for item in items {
        let FlatPart::Literal(token) = item else {
            if starts_line {
                least = 0;
            }
            starts_line = false;
            continue;
        };
        let ends_line = token.chars().next_back() == Some('\n');
        let is_blank_line = ends_line && token.chars().all(char::is_whitespace);
        if starts_line && !is_blank_line {
            least = least.min(token.chars().take_while(|c| c.is_whitespace()).count());
            indented.push(token);
        }
        starts_line = ends_line;
    }
    for token in indented {
        token.trim_start(least);
    }
}
