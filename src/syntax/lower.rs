//! Lowers hcl-edit's tree into ours, reading literals from the original text.

use std::ops::Range;

use hcl_edit::expr::{self as hcl, BinaryOperator, Expression, TraversalOperator, UnaryOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::{Decorated, Ident};

use super::TextLocation;
use super::tree::{
    Access, Attribute, Block, Body, Call, Expr, ExprKind, ForExpr, Loop, Name, Operator,
};
use crate::source::Span;

pub struct Lowering<'t> {
    pub text: &'t str,
    pub location: TextLocation,
}

pub fn range_of(node: &impl hcl_edit::Span) -> Range<usize> {
    node.span().unwrap_or_default()
}

impl<'t> Lowering<'t> {
    pub fn new(text: &'t str, location: TextLocation) -> Self {
        Self { text, location }
    }

    pub fn slice(&self, range: Range<usize>) -> &'t str {
        self.text.get(range).unwrap_or_default()
    }

    fn span(&self, node: &impl hcl_edit::Span) -> Span {
        self.location.span(range_of(node))
    }

    pub fn body(&self, body: &structure::Body) -> Body {
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        for structure in body.iter() {
            match structure {
                Structure::Block(block) => blocks.push(self.block(block)),
                Structure::Attribute(attribute) => attributes.push(Attribute {
                    name: attribute.key.as_str().into(),
                    name_span: self.span(&attribute.key),
                    value: self.expr(&attribute.value),
                }),
            }
        }
        Body {
            attributes: attributes.into(),
            blocks: blocks.into(),
        }
    }

    fn block(&self, block: &structure::Block) -> Block {
        let kind = range_of(&block.ident);
        let end = block
            .labels
            .last()
            .map_or(kind.end, |label| range_of(label).end);
        Block {
            kind: block.ident.as_str().into(),
            labels: block
                .labels
                .iter()
                .map(|label| label.as_str().into())
                .collect(),
            header: self.location.span(kind.start..end),
            body: self.body(&block.body),
        }
    }

    pub fn expr(&self, expr: &Expression) -> Expr {
        let range = range_of(expr);
        let source = self.slice(range.clone());
        let kind = match expr {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(_) => {
                ExprKind::Number(source.replace([' ', '\t', '\r', '\n'], "").into())
            }
            // An empty heredoc, which was repaired into `""`.
            Expression::String(_) if source.starts_with('<') => ExprKind::Template(Box::default()),
            Expression::String(_) => {
                self.plain_string(range.start + 1..range.end.saturating_sub(1))
            }
            Expression::StringTemplate(template) => self.quoted(template),
            Expression::HeredocTemplate(heredoc) => {
                self.heredoc(&heredoc.template, source.starts_with("<<-"))
            }
            Expression::Array(items) if source.starts_with('{') => self.object(items),
            Expression::Array(items) => {
                ExprKind::Tuple(items.iter().map(|item| self.expr(item)).collect())
            }
            // Every object but `{for ...}` is repaired into a tuple, so none arrives here.
            Expression::Object(_) => ExprKind::Object(Box::default()),
            Expression::Parenthesis(inner) => return self.expr(inner.inner()),
            Expression::Variable(name) => ExprKind::Variable(name.as_str().into()),
            Expression::FuncCall(call) => self.call(call),
            Expression::ForExpr(body) => self.for_expr(body),
            Expression::Traversal(traversal) => ExprKind::Traversal(
                Box::new(self.expr(&traversal.expr)),
                self.accesses(&traversal.operators, 0),
            ),
            Expression::Conditional(choice) => {
                let operands = [&choice.cond_expr, &choice.true_expr, &choice.false_expr];
                ExprKind::Conditional(Box::new(operands.map(|operand| self.expr(operand))))
            }
            Expression::UnaryOp(operation) => match operation.operator.value() {
                UnaryOperator::Neg => ExprKind::Negate(Box::new(self.expr(&operation.expr))),
                UnaryOperator::Not => ExprKind::Not(Box::new(self.expr(&operation.expr))),
            },
            Expression::BinaryOp(operation) => {
                let operands =
                    [&operation.lhs_expr, &operation.rhs_expr].map(|operand| self.expr(operand));
                ExprKind::Binary(operator(*operation.operator.value()), Box::new(operands))
            }
        };
        Expr {
            span: self.location.span(range),
            kind,
        }
    }

    fn object(&self, items: &hcl::Array) -> ExprKind {
        // The scan has made sure that each key has a value.
        let (keys, values) = (items.iter().step_by(2), items.iter().skip(1).step_by(2));
        ExprKind::Object(
            keys.zip(values)
                .map(|(key, value)| (self.object_key(key), self.expr(value)))
                .collect(),
        )
    }

    fn object_key(&self, key: &Expression) -> Expr {
        match key {
            Expression::Variable(_) | Expression::Null(_) | Expression::Bool(_) => {
                Expr::literal(self.slice(range_of(key)), self.span(key))
            }
            _ => self.expr(key),
        }
    }

    fn call(&self, call: &hcl::FuncCall) -> ExprKind {
        let words: Vec<_> = call
            .name
            .namespace
            .iter()
            .chain([&call.name.name])
            .collect();
        let start = range_of(words[0]).start;
        let name = words
            .iter()
            .map(|word| word.as_str())
            .collect::<Vec<_>>()
            .join("::");
        ExprKind::Call(Box::new(Call {
            name_span: self.location.span(start..start + name.len()),
            name: name.into(),
            arguments: call
                .args
                .iter()
                .map(|argument| self.expr(argument))
                .collect(),
            expands_last: call.args.expand_final(),
        }))
    }

    fn for_expr(&self, body: &hcl::ForExpr) -> ExprKind {
        let intro = &body.intro;
        ExprKind::For(std::sync::Arc::new(ForExpr {
            head: self.loop_head(
                intro.key_var.as_ref(),
                &intro.value_var,
                &intro.collection_expr,
            ),
            key: body.key_expr.as_ref().map(|key| self.expr(key)),
            value: self.expr(&body.value_expr),
            groups: body.grouping,
            condition: body
                .cond
                .as_ref()
                .map(|condition| self.expr(&condition.expr)),
        }))
    }

    pub fn loop_head(
        &self,
        key: Option<&Decorated<Ident>>,
        value: &Decorated<Ident>,
        collection: &Expression,
    ) -> Loop {
        let name = |ident: &Decorated<Ident>| Name::from(ident.as_str());
        Loop {
            key: key.map(name),
            value: name(value),
            collection: self.expr(collection),
        }
    }

    fn accesses(
        &self,
        mut operators: &[Decorated<TraversalOperator>],
        depth: usize,
    ) -> Box<[Access]> {
        /// Splats nest, and no value is deep enough for more to matter.
        const MOST_NESTED: usize = 64;
        let mut accesses = Vec::new();
        while let Some((first, rest)) = operators.split_first() {
            // `[*]` applies everything after it to each element, and `.*` only the dotted accesses.
            let is_dotted = |next: &&Decorated<TraversalOperator>| {
                matches!(
                    next.value(),
                    TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)
                )
            };
            let taken = match first.value() {
                TraversalOperator::FullSplat(_) if depth < MOST_NESTED => rest.len(),
                TraversalOperator::AttrSplat(_) => rest.iter().take_while(is_dotted).count(),
                _ => 0,
            };
            accesses.push(match first.value() {
                TraversalOperator::GetAttr(name) => Access::Attribute(name.as_str().into()),
                TraversalOperator::Index(key) => Access::Index(self.expr(key)),
                TraversalOperator::LegacyIndex(index) => Access::Index(Expr {
                    span: self.span(first),
                    kind: ExprKind::Number(index.value().to_string().into()),
                }),
                TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => {
                    Access::Splat(self.accesses(&rest[..taken], depth + 1))
                }
            });
            operators = &rest[taken..];
        }
        accesses.into()
    }
}

fn operator(operator: BinaryOperator) -> Operator {
    match operator {
        BinaryOperator::Eq => Operator::Equal,
        BinaryOperator::NotEq => Operator::NotEqual,
        BinaryOperator::Less => Operator::Less,
        BinaryOperator::LessEq => Operator::LessOrEqual,
        BinaryOperator::Greater => Operator::Greater,
        BinaryOperator::GreaterEq => Operator::GreaterOrEqual,
        BinaryOperator::Plus => Operator::Add,
        BinaryOperator::Minus => Operator::Subtract,
        BinaryOperator::Mul => Operator::Multiply,
        BinaryOperator::Div => Operator::Divide,
        BinaryOperator::Mod => Operator::Modulo,
        BinaryOperator::And => Operator::And,
        BinaryOperator::Or => Operator::Or,
    }
}
