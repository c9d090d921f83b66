//! Gives templates Terraform's exact text: hcl-edit supplies the structure, and the source every
//! literal.

use std::ops::Range;

use hcl_edit::template::{Directive, Element, Strip, Template};

use super::literal::{self, Chunk, LiteralToken};
use super::lower::{Lowering, range_of};
use super::tree::{Expr, ExprKind, Loop, TemplatePart};

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Quoted,
    Unquoted,
}

/// A part of the flat list in which Terraform trims and dedents a template.
enum FlatPart<'t> {
    Literal(LiteralToken<'t>),
    Marker(Marker, Strip),
}

/// A `${...}` or a `%{...}`.
enum Marker {
    Interpolation(TemplatePart),
    If(Expr),
    Else,
    For(Loop),
    End,
}

impl<'t> Lowering<'t> {
    pub fn plain_string(&self, range: Range<usize>) -> ExprKind {
        self.assemble(vec![FlatPart::Literal(literal::quoted(self.text, range))])
    }

    pub fn quoted(&self, template: &Template) -> ExprKind {
        self.assemble(self.stripped(template, Quoting::Quoted))
    }

    pub fn heredoc(&self, template: &Template, dedents: bool) -> ExprKind {
        let mut items = self.stripped(template, Quoting::Unquoted);
        if dedents {
            dedent(&mut items);
        }
        self.assemble(items)
    }

    /// `parsed` is how much of the text was read as a template. The rest is literal.
    pub fn template_file(&self, template: &Template, parsed: usize) -> Expr {
        let mut items = Vec::new();
        self.flatten(template, Quoting::Unquoted, &mut items);
        if parsed < self.text.len() {
            items.push(FlatPart::Literal(LiteralToken(vec![literal::verbatim(
                self.text,
                parsed..self.text.len(),
            )])));
        }
        strip(&mut items);
        Expr {
            span: self.location.span(0..self.text.len()),
            kind: self.assemble(items),
        }
    }

    fn stripped(&self, template: &Template, quoting: Quoting) -> Vec<FlatPart<'t>> {
        let mut items = Vec::new();
        self.flatten(template, quoting, &mut items);
        strip(&mut items);
        items
    }

    fn flatten(&self, template: &Template, quoting: Quoting, items: &mut Vec<FlatPart<'t>>) {
        for element in template.iter() {
            let mut range = range_of(element);
            match element {
                Element::Literal(_) if quoting == Quoting::Quoted => {
                    items.push(FlatPart::Literal(literal::quoted(self.text, range)));
                }
                Element::Literal(_) => {
                    if range.start == 0 && self.text.starts_with('\u{feff}') {
                        range.start = '\u{feff}'.len_utf8();
                    }
                    items.extend(literal::unquoted(self.text, range).map(FlatPart::Literal));
                }
                Element::Interpolation(inner) => {
                    let part = TemplatePart::Interpolation(
                        Box::new(self.expr(&inner.expr)),
                        self.location.span(range),
                    );
                    items.push(FlatPart::Marker(Marker::Interpolation(part), inner.strip));
                }
                Element::Directive(directive) => self.flatten_directive(directive, quoting, items),
            }
        }
    }

    fn flatten_directive(
        &self,
        directive: &Directive,
        quoting: Quoting,
        items: &mut Vec<FlatPart<'t>>,
    ) {
        let mut section = |opening, strip, body| {
            items.push(FlatPart::Marker(opening, strip));
            self.flatten(body, quoting, items);
        };
        let closing = match directive {
            Directive::If(directive) => {
                let opening = &directive.if_expr;
                section(
                    Marker::If(self.expr(&opening.cond_expr)),
                    opening.strip,
                    &opening.template,
                );
                if let Some(otherwise) = &directive.else_expr {
                    section(Marker::Else, otherwise.strip, &otherwise.template);
                }
                directive.endif_expr.strip
            }
            Directive::For(directive) => {
                let opening = &directive.for_expr;
                let head = self.loop_head(
                    opening.key_var.as_ref(),
                    &opening.value_var,
                    &opening.collection_expr,
                );
                section(Marker::For(head), opening.strip, &opening.template);
                directive.endfor_expr.strip
            }
        };
        items.push(FlatPart::Marker(Marker::End, closing));
    }

    fn assemble(&self, items: Vec<FlatPart<'t>>) -> ExprKind {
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
                Marker::Interpolation(part) => part,
                Marker::For(head) => TemplatePart::For(Box::new(head), self.nest(items).0),
                Marker::If(condition) => {
                    let (then, has_else) = self.nest(items);
                    let otherwise = if has_else {
                        self.nest(items).0
                    } else {
                        Box::default()
                    };
                    TemplatePart::If(Box::new(condition), then, otherwise)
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
                &only.text
            } else {
                self.slice(source.clone())
            };
            parts.push(TemplatePart::Literal(
                text.into(),
                self.location.span(source),
            ));
        }
        chunks.clear();
    }
}

fn strip(items: &mut [FlatPart]) {
    for index in 1..items.len() {
        match &mut items[index - 1..=index] {
            [FlatPart::Literal(before), FlatPart::Marker(_, strip)] if strip.strip_start() => {
                before.trim_end()
            }
            [FlatPart::Marker(_, strip), FlatPart::Literal(after)] if strip.strip_end() => {
                after.trim_start(usize::MAX)
            }
            _ => {}
        }
    }
}

/// Removes the indentation that all lines share, as `<<-` does.
fn dedent(items: &mut [FlatPart]) {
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
