//! Reads a variable's `type`.

use std::rc::Rc;

use super::{Env, Evaluator, ScopeId};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Field, Key, Type, Value};

impl Evaluator<'_> {
    /// The type of a variable or an output, which is read once for all instances.
    pub(super) fn declared_type(&mut self, expr: &Expr) -> Type {
        if let Some(ty) = self.declared_types.get(&expr.span) {
            return ty.clone();
        }
        let ty = self.type_constraint(expr);
        // Past the budget, the defaults of optional attributes are holes.
        if self.exhausted().is_none() {
            self.declared_types.insert(expr.span, ty.clone());
        }
        ty
    }

    /// A constraint that cannot be read constrains nothing.
    pub(super) fn type_constraint(&mut self, expr: &Expr) -> Type {
        let ExprKind::Call(call) = &expr.kind else {
            return match expr.as_keyword().as_deref() {
                Some("string") => Type::String,
                Some("number") => Type::Number,
                Some("bool") => Type::Bool,
                Some("list") => Type::list(Type::Any),
                Some("map") => Type::map(Type::Any),
                _ => Type::Any,
            };
        };
        let Some(argument) = call.arguments.first() else {
            return Type::Any;
        };
        match (&*call.name, &argument.kind) {
            ("list", _) => Type::list(self.type_constraint(argument)),
            ("set", _) => Type::set(self.type_constraint(argument)),
            ("map", _) => Type::map(self.type_constraint(argument)),
            ("tuple", ExprKind::Tuple(elements)) => Type::Tuple(
                elements
                    .iter()
                    .map(|element| self.type_constraint(element))
                    .collect(),
            ),
            ("object", ExprKind::Object(fields)) => {
                let fields = fields.iter().filter_map(|(name, field)| {
                    Some((Key::from(name.as_literal()?), self.field(field)))
                });
                Type::Object(Rc::new(fields.collect()))
            }
            _ => Type::Any,
        }
    }

    fn field(&mut self, expr: &Expr) -> Field {
        if let ExprKind::Call(call) = &expr.kind
            && &*call.name == "optional"
            && let Some(ty) = call.arguments.first()
        {
            let default = match call.arguments.get(1) {
                Some(default) => self
                    .eval(default, &Env::of(ScopeId::ROOT))
                    .unwrap_or_else(|_| Value::null()),
                None => Value::null(),
            };
            return Field {
                ty: self.type_constraint(ty),
                default: Some(default),
            };
        }
        Field {
            ty: self.type_constraint(expr),
            default: None,
        }
    }
}
