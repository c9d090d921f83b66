//! The tree that the rest of the program reads.

use std::sync::Arc;

use crate::source::Span;

pub type Name = Arc<str>;

#[derive(Debug, Default)]
pub struct Body {
    pub attributes: Box<[Attribute]>,
    pub blocks: Box<[Block]>,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes
            .iter()
            .find(|attribute| &*attribute.name == name)
    }
}

#[derive(Debug)]
pub struct Attribute {
    pub name: Name,
    pub name_span: Span,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Block {
    pub kind: Name,
    pub labels: Box<[Name]>,
    /// From the block's type to its last label.
    pub header: Span,
    pub body: Body,
}

impl Block {
    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", |label| label)
    }

    pub fn is_dynamic(&self) -> bool {
        &*self.kind == "dynamic"
    }

    /// The type of the blocks that this one stands for.
    pub fn generated_kind(&self) -> &str {
        if self.is_dynamic() {
            self.label(0)
        } else {
            &self.kind
        }
    }
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// The digits as written, since they may not fit a machine number.
    Number(Box<str>),
    Template(Box<[TemplatePart]>),
    Tuple(Box<[Expr]>),
    Object(Box<[(Expr, Expr)]>),
    Variable(Name),
    Call(Box<Call>),
    Traversal(Box<Expr>, Box<[Access]>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// The condition, then the two results.
    Conditional(Box<[Expr; 3]>),
    /// Shared, since a loop over an unknown collection is kept and run when a member is needed.
    For(Arc<ForExpr>),
}

#[derive(Debug)]
pub struct Call {
    pub name: Name,
    pub name_span: Span,
    pub arguments: Box<[Expr]>,
    pub expands_last: bool,
}

#[derive(Debug)]
pub enum Access {
    Attribute(Name),
    Index(Expr),
    /// A splat, with the accesses that it applies to each element.
    Splat(Box<[Access]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    And,
    Or,
}

/// `for key, value in collection`
#[derive(Debug)]
pub struct Loop {
    pub key: Option<Name>,
    pub value: Name,
    pub collection: Expr,
}

#[derive(Debug)]
pub struct ForExpr {
    pub head: Loop,
    pub key: Option<Expr>,
    pub value: Expr,
    pub groups: bool,
    pub condition: Option<Expr>,
}

#[derive(Debug)]
pub enum TemplatePart {
    /// Text after trimming and unescaping. It stands verbatim in the source if it is as long as its
    /// span.
    Literal(Arc<str>, Span),
    /// An expression, and the span of the `${...}` around it.
    Interpolation(Box<Expr>, Span),
    If(Box<Expr>, Box<[TemplatePart]>, Box<[TemplatePart]>),
    For(Box<Loop>, Box<[TemplatePart]>),
}

impl Expr {
    pub fn literal(text: &str, span: Span) -> Self {
        Self {
            span,
            kind: ExprKind::Template(Box::new([TemplatePart::Literal(text.into(), span)])),
        }
    }

    /// The text of a string with nothing to evaluate in it.
    pub fn as_literal(&self) -> Option<String> {
        let ExprKind::Template(parts) = &self.kind else {
            return None;
        };
        let mut text = String::new();
        for part in parts {
            let TemplatePart::Literal(literal, _) = part else {
                return None;
            };
            text.push_str(literal);
        }
        Some(text)
    }

    /// The literal text that a string ends with, such as a path's last name. Empty if there is none.
    pub fn literal_ending(&self) -> &str {
        match &self.kind {
            ExprKind::Template(parts)
                if let Some(TemplatePart::Literal(text, _)) = parts.last() =>
            {
                text
            }
            _ => "",
        }
    }

    /// Whether it is a literal or an empty collection.
    pub fn is_constant(&self) -> bool {
        match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) => true,
            ExprKind::Tuple(items) => items.is_empty(),
            ExprKind::Object(items) => items.is_empty(),
            _ => self.as_literal().is_some(),
        }
    }

    /// A bare word, which JSON and old configurations write as a string.
    pub fn as_keyword(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Variable(name) => Some(name.to_string()),
            _ => self.as_literal(),
        }
    }

    /// Whether `templatefile` is called anywhere in it.
    pub fn renders_template(&self) -> bool {
        if let ExprKind::Call(call) = &self.kind
            && &*call.name == "templatefile"
        {
            return true;
        }
        self.has_operand(&mut Self::renders_template)
    }

    /// Whether an expression directly inside this one passes a test. Conditions and indexes are
    /// left out, since they cannot become part of its value.
    pub fn has_operand(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        match &self.kind {
            ExprKind::Template(parts) => has_interpolation(parts, test),
            ExprKind::Tuple(items) => items.iter().any(test),
            ExprKind::Object(entries) => entries.iter().any(|(_, value)| test(value)),
            ExprKind::Call(call) => call.arguments.iter().any(test),
            ExprKind::Traversal(base, _) => test(base),
            ExprKind::Conditional(operands) => operands[1..].iter().any(test),
            ExprKind::For(body) => test(&body.head.collection) || test(&body.value),
            _ => false,
        }
    }

    /// The names that this expression needs from its scope, each with the place of its use.
    pub fn free_variables(&self) -> Vec<(&Name, Span)> {
        let mut search = FreeVariables::default();
        search.expr(self);
        search.found
    }
}

fn has_interpolation(parts: &[TemplatePart], test: &mut dyn FnMut(&Expr) -> bool) -> bool {
    parts.iter().any(|part| match part {
        TemplatePart::Literal(..) => false,
        TemplatePart::Interpolation(expr, _) => test(expr),
        TemplatePart::If(_, then, otherwise) => {
            has_interpolation(then, test) || has_interpolation(otherwise, test)
        }
        TemplatePart::For(head, body) => test(&head.collection) || has_interpolation(body, test),
    })
}

#[derive(Default)]
struct FreeVariables<'t> {
    bound: Vec<&'t Name>,
    found: Vec<(&'t Name, Span)>,
}

impl<'t> FreeVariables<'t> {
    fn expr(&mut self, expr: &'t Expr) {
        match &expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) => {}
            ExprKind::Variable(name) if self.bound.contains(&name) => {}
            ExprKind::Variable(name) => self.found.push((name, expr.span)),
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Tuple(items) => self.all(items.iter()),
            ExprKind::Object(items) => self.all(items.iter().flat_map(|(key, value)| [key, value])),
            ExprKind::Call(call) => self.all(call.arguments.iter()),
            ExprKind::Not(operand) | ExprKind::Negate(operand) => self.expr(operand),
            ExprKind::Binary(_, operands) => self.all(operands.iter()),
            ExprKind::Conditional(operands) => self.all(operands.iter()),
            ExprKind::Traversal(base, accesses) => {
                self.expr(base);
                self.accesses(accesses);
            }
            ExprKind::For(body) => self.looping(&body.head, |search| {
                search.all(body.key.iter().chain([&body.value]).chain(&body.condition));
            }),
        }
    }

    fn all(&mut self, exprs: impl Iterator<Item = &'t Expr>) {
        for expr in exprs {
            self.expr(expr);
        }
    }

    fn accesses(&mut self, accesses: &'t [Access]) {
        for access in accesses {
            match access {
                Access::Attribute(_) => {}
                Access::Index(key) => self.expr(key),
                Access::Splat(each) => self.accesses(each),
            }
        }
    }

    fn parts(&mut self, parts: &'t [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Literal(..) => {}
                TemplatePart::Interpolation(expr, _) => self.expr(expr),
                TemplatePart::For(head, body) => self.looping(head, |search| search.parts(body)),
                TemplatePart::If(condition, then, otherwise) => {
                    self.expr(condition);
                    self.parts(then);
                    self.parts(otherwise);
                }
            }
        }
    }

    fn looping(&mut self, head: &'t Loop, body: impl FnOnce(&mut Self)) {
        self.expr(&head.collection);
        let outer = self.bound.len();
        self.bound.extend(head.key.iter().chain([&head.value]));
        body(self);
        self.bound.truncate(outer);
    }
}
