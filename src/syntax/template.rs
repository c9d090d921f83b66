//! Gives templates Terraform's exact text: hcl-edit supplies the structure, and the source every literal.

use std::ops::Range;

use hcl_edit::template::{Directive, Element, Strip, Template};

use super::literal::{self, Chunk, Token};
use super::lower::{Lowering, range_of};
use super::tree::{Expr, ExprKind, Loop, TemplatePart};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Quoted,
    Unquoted,
}

/// A template as the flat list in which Terraform trims and dedents.
enum Item<'t> {
    Literal(Token<'t>),
    Sequence(Sequence, Strip),
}

enum Sequence {
    Interpolation(TemplatePart),
    If(Expr),
    Else,
    For(Loop),
    End,
}

impl<'t> Lowering<'t> {
    pub fn plain_string(&self, range: Range<usize>) -> ExprKind {
        ExprKind::Template(self.nest(&mut [Item::Literal(literal::quoted(self.text, range))].into_iter()).0)
    }

    pub fn quoted(&self, template: &Template) -> ExprKind {
        self.assemble(self.items(template, Form::Quoted), false)
    }

    pub fn heredoc(&self, template: &Template, dedents: bool) -> ExprKind {
        self.assemble(self.items(template, Form::Unquoted), dedents)
    }

    /// `parsed` is how much of the text was read as a template. The rest is literal.
    pub fn template_file(&self, template: &Template, parsed: usize) -> Expr {
        let mut items = self.items(template, Form::Unquoted);
        if parsed < self.text.len() {
            items.push(Item::Literal(Token(vec![literal::verbatim(self.text, parsed..self.text.len())])));
        }
        Expr { span: self.place.span(0..self.text.len()), kind: self.assemble(items, false) }
    }

    fn items(&self, template: &Template, form: Form) -> Vec<Item<'t>> {
        let mut items = Vec::new();
        self.flatten(template, form, &mut items);
        items
    }

    fn flatten(&self, template: &Template, form: Form, items: &mut Vec<Item<'t>>) {
        for element in template.iter() {
            let mut range = range_of(element);
            match element {
                Element::Literal(_) if form == Form::Quoted => {
                    items.push(Item::Literal(literal::quoted(self.text, range)));
                }
                Element::Literal(_) => {
                    if range.start == 0 && self.text.starts_with('\u{feff}') {
                        range.start = '\u{feff}'.len_utf8();
                    }
                    items.extend(literal::unquoted(self.text, range).map(Item::Literal));
                }
                Element::Interpolation(inner) => {
                    let part = TemplatePart::Interpolation(Box::new(self.expr(&inner.expr)), self.place.span(range));
                    items.push(Item::Sequence(Sequence::Interpolation(part), inner.strip));
                }
                Element::Directive(directive) => self.flatten_directive(directive, form, items),
            }
        }
    }

    fn flatten_directive(&self, directive: &Directive, form: Form, items: &mut Vec<Item<'t>>) {
        let mut section = |opening, strip, body| {
            items.push(Item::Sequence(opening, strip));
            self.flatten(body, form, items);
        };
        let closing = match directive {
            Directive::If(directive) => {
                let opening = &directive.if_expr;
                section(Sequence::If(self.expr(&opening.cond_expr)), opening.strip, &opening.template);
                if let Some(otherwise) = &directive.else_expr {
                    section(Sequence::Else, otherwise.strip, &otherwise.template);
                }
                directive.endif_expr.strip
            }
            Directive::For(directive) => {
                let opening = &directive.for_expr;
                let head = self.loop_head(opening.key_var.as_ref(), &opening.value_var, &opening.collection_expr);
                section(Sequence::For(head), opening.strip, &opening.template);
                directive.endfor_expr.strip
            }
        };
        items.push(Item::Sequence(Sequence::End, closing));
    }

    fn assemble(&self, mut items: Vec<Item<'t>>, dedents: bool) -> ExprKind {
        let has_literal = items.iter().any(|item| matches!(item, Item::Literal(_)));
        strip(&mut items);
        if dedents {
            dedent(&mut items);
        }
        let mut parts = self.nest(&mut items.into_iter()).0.into_vec();
        // A lone interpolation keeps its value's type, which one beside trimmed-away text does not.
        if let (true, [TemplatePart::Interpolation(_, span)]) = (has_literal, parts.as_slice()) {
            parts.push(TemplatePart::Literal("".into(), span.part(0..0)));
        }
        ExprKind::Template(parts.into())
    }

    /// Reads parts up to the end of a directive's section, and says whether an `else` follows.
    fn nest(&self, items: &mut impl Iterator<Item = Item<'t>>) -> (Box<[TemplatePart]>, bool) {
        let (mut parts, mut chunks) = (Vec::new(), Vec::new());
        loop {
            let sequence = match items.next() {
                Some(Item::Literal(token)) => {
                    chunks.extend(token.0);
                    continue;
                }
                Some(Item::Sequence(sequence, _)) => sequence,
                None => Sequence::End,
            };
            self.push_literals(&mut chunks, &mut parts);
            parts.push(match sequence {
                Sequence::End => return (parts.into(), false),
                Sequence::Else => return (parts.into(), true),
                Sequence::Interpolation(part) => part,
                Sequence::For(head) => TemplatePart::For(Box::new(head), self.nest(items).0),
                Sequence::If(condition) => {
                    let (then, has_else) = self.nest(items);
                    TemplatePart::If(
                        Box::new(condition),
                        then,
                        if has_else { self.nest(items).0 } else { Box::default() },
                    )
                }
            });
        }
    }

    /// Joins chunks that follow each other verbatim in the source.
    fn push_literals(&self, chunks: &mut Vec<Chunk<'t>>, parts: &mut Vec<TemplatePart>) {
        chunks.retain(|chunk| !chunk.text.is_empty());
        let is_verbatim = |chunk: &Chunk| chunk.text.len() == chunk.source.len();
        for run in chunks.chunk_by(|a, b| is_verbatim(a) && is_verbatim(b) && a.source.end == b.source.start) {
            let source = run[0].source.start..run[run.len() - 1].source.end;
            let text = if let [only] = run { &only.text } else { self.slice(source.clone()) };
            parts.push(TemplatePart::Literal(text.into(), self.place.span(source)));
        }
        chunks.clear();
    }
}

fn strip(items: &mut [Item]) {
    for index in 1..items.len() {
        match &mut items[index - 1..=index] {
            [Item::Literal(before), Item::Sequence(_, strip)] if strip.strip_start() => before.trim_end(),
            [Item::Sequence(_, strip), Item::Literal(after)] if strip.strip_end() => after.trim_start(usize::MAX),
            _ => {}
        }
    }
}

fn dedent(items: &mut [Item]) {
    let (mut least, mut starts_line, mut indented) = (usize::MAX, true, Vec::new());
    for item in items {
        let Item::Literal(token) = item else {
            if std::mem::take(&mut starts_line) {
                least = 0;
            }
            continue;
        };
        let ends_line = token.chars().next_back() == Some('\n');
        let is_blank_line = ends_line && token.chars().all(char::is_whitespace);
        if std::mem::replace(&mut starts_line, ends_line) && !is_blank_line {
            least = least.min(token.chars().take_while(|c| c.is_whitespace()).count());
            indented.push(token);
        }
    }
    indented.into_iter().for_each(|token| token.trim_start(least));
}
