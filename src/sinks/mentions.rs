//! The strings that an argument is written in terms of, found without evaluating it.
//!
//! Evaluating an argument has effects on the sink beside it: its defaults are named in findings,
//! and a key that it reads makes every instance a payload of its own.

use crate::eval::{Evaluator, ScopeId};
use crate::syntax::prescan::Section;
use crate::syntax::{Access, Body, Expr, ExprKind, TemplatePart};
use crate::workspace::Lookup;

/// Enough for a name behind a few variables and a lookup. It also ends a cycle.
const MOST_EXPRESSIONS: usize = 200;

/// The literal text in an expression, and in the locals, variables and data sources behind it.
/// `None` if there is too much to read.
pub fn mentioned_strings<'w>(
    evaluator: &Evaluator<'w>,
    expr: &'w Expr,
    scope: ScopeId,
) -> Option<Vec<&'w str>> {
    let mut strings = Vec::new();
    let mut found = vec![(expr, scope)];
    let mut next = 0;
    while let Some(&(expr, scope)) = found.get(next) {
        next += 1;
        if let ExprKind::Template(parts) = &expr.kind {
            for part in parts {
                if let TemplatePart::Literal(text, _) = part {
                    strings.push(&**text);
                }
            }
        }
        let inner = operands(expr).into_iter().map(|operand| (operand, scope));
        found.extend(inner);
        found.extend(referred_to(evaluator, expr, scope));
        if found.len() > MOST_EXPRESSIONS {
            return None;
        }
    }
    Some(strings)
}

/// The expressions inside one that can become part of its value.
fn operands(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Template(parts) => parts.iter().filter_map(interpolated).collect(),
        ExprKind::Tuple(items) => items.iter().collect(),
        ExprKind::Object(entries) => entries.iter().map(|(_, value)| value).collect(),
        ExprKind::Call(call) => call.arguments.iter().collect(),
        ExprKind::Conditional(operands) => operands[1..].iter().collect(),
        ExprKind::Traversal(base, _) => vec![base],
        _ => Vec::new(),
    }
}

fn interpolated(part: &TemplatePart) -> Option<&Expr> {
    match part {
        TemplatePart::Interpolation(expr, _) => Some(expr),
        _ => None,
    }
}

/// The expressions that define what a reference names, each with its scope.
fn referred_to<'w>(
    evaluator: &Evaluator<'w>,
    expr: &Expr,
    scope: ScopeId,
) -> Vec<(&'w Expr, ScopeId)> {
    let sources = &evaluator.workspace.sources;
    let module = evaluator.scope(scope).module;
    let mut definitions = Vec::new();
    match reference_names(expr).as_slice() {
        ["local", name, ..] => {
            if let Lookup::Found(local) = module.local(sources, name) {
                definitions.push(&local.value);
            }
        }
        ["var", name, ..] => {
            if let Some(call) = evaluator.calls_to(scope).last()
                && let Some(argument) = call.definition.expr(name)
            {
                return vec![(argument, call.env.scope)];
            }
            if let Lookup::Found(variable) = module.find(sources, Section::Variable, &[name]) {
                definitions.extend(variable.expr("default"));
            }
        }
        ["data", kind, name, ..] => {
            if let Lookup::Found(data) = module.find(sources, Section::Data, &[kind, name]) {
                definitions = arguments_in(&data.block.body);
            }
        }
        _ => {}
    }
    definitions.into_iter().map(|expr| (expr, scope)).collect()
}

/// `data`, `a` and `b` for `data.a.b[0].c`.
fn reference_names(expr: &Expr) -> Vec<&str> {
    let ExprKind::Traversal(base, accesses) = &expr.kind else {
        return Vec::new();
    };
    let ExprKind::Variable(root) = &base.kind else {
        return Vec::new();
    };
    let mut names = vec![&**root];
    for access in accesses {
        let Access::Attribute(name) = access else {
            break;
        };
        names.push(name);
    }
    names
}

fn arguments_in(body: &Body) -> Vec<&Expr> {
    let mut arguments: Vec<&Expr> = body.attributes.iter().map(|own| &own.value).collect();
    for block in &body.blocks {
        arguments.extend(arguments_in(&block.body));
    }
    arguments
}
