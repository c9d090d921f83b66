//! Dispatches on the kind of expression, and builds literals and collections.

use super::budget::STEPS_PER_MAP;
use super::reuse::Site;
use super::{Env, Evaluated, Evaluator};
use crate::limits::{self, Limit};
use crate::source::Span;
use crate::syntax::{Access, Expr, ExprKind, Name, TemplatePart};
use crate::value::{Charset, Entries, EvalError, Hole, Key, Number, Secrecy, Shape, Value};

impl Evaluator<'_> {
    pub fn eval(&mut self, expr: &Expr, env: &Env) -> Evaluated {
        self.charge(1);
        if let Some(limit) = self.exhausted() {
            return Ok(self.cut_short(limit, expr.span));
        }
        if self.depth >= limits::EXPRESSION_DEPTH {
            return Ok(self.cut_short(Limit::ExpressionDepth, expr.span));
        }
        self.depth += 1;
        let result = self.reusing(Site::of(expr), env, |evaluator, env| {
            evaluator.dispatch(expr, env)
        });
        self.depth -= 1;
        let mut value = self.within_limits(result.map_err(|error| error.at(expr.span))?, expr.span);
        value.origin.span.get_or_insert(expr.span);
        Ok(value)
    }

    fn dispatch(&mut self, expr: &Expr, env: &Env) -> Evaluated {
        match &expr.kind {
            ExprKind::Null => Ok(Value::null()),
            ExprKind::Bool(value) => Ok((*value).into()),
            ExprKind::Number(digits) => self.number(Number::parse(digits), expr.span),
            ExprKind::Template(parts) => self.template(parts, expr.span, env),
            ExprKind::Tuple(items) => items
                .iter()
                .map(|item| self.eval(item, env))
                .collect::<Result<_, _>>()
                .map(Value::tuple),
            ExprKind::Object(items) => self.object(items, env),
            ExprKind::Variable(name) => self.noted_reference(name, &[], expr.span, env),
            ExprKind::Traversal(base, accesses) => match &base.kind {
                ExprKind::Variable(name) => self.noted_reference(name, accesses, expr.span, env),
                _ => self
                    .eval(base, env)
                    .and_then(|base| self.traverse(base, accesses, expr.span, env)),
            },
            ExprKind::Call(call) => self.call(call, expr.span, env),
            ExprKind::Not(operand) => self.not(operand, env),
            ExprKind::Negate(operand) => self.negate(operand, env),
            ExprKind::Binary(operator, operands) => {
                self.binary(*operator, operands, expr.span, env)
            }
            ExprKind::Conditional(operands) => self.conditional(operands, env),
            ExprKind::For(body) => self.for_expr(body, expr.span, env),
        }
    }

    fn noted_reference(
        &mut self,
        root: &Name,
        accesses: &[Access],
        span: Span,
        env: &Env,
    ) -> Evaluated {
        self.note_read(root, accesses, span, env);
        self.reference(root, accesses, span, env)
    }

    fn object(&mut self, items: &[(Expr, Expr)], env: &Env) -> Evaluated {
        let mut entries = Vec::with_capacity(items.len());
        let mut unknown_keys = Vec::new();
        let mut secrecy = Secrecy::NONE;
        for (key_expr, value_expr) in items {
            if let Some(key) = plain_key(key_expr) {
                self.charge(1);
                let value = self.eval(value_expr, env)?.under_key(key, key_expr.span);
                entries.push((key.clone(), value));
                continue;
            }
            let key = self.eval(key_expr, env)?;
            let value = self.eval(value_expr, env)?;
            secrecy = secrecy | key.own_secrecy();
            match object_key(&key)? {
                Some(key) => {
                    let value = value.under_key(&key, key_expr.span);
                    entries.push((key, value));
                }
                None => {
                    // The unknown key may replace any entry before it that it could equal.
                    let key = Value::from(key.to_text()?);
                    entries.retain(|(name, _)| key.equals(&Value::from(&**name)) == Some(false));
                    self.charge(entries.len() as u64);
                    unknown_keys.extend([key, value]);
                }
            }
        }
        Ok(self
            .object_with_unknown_entries(entries.into(), unknown_keys)
            .with_secrecy(secrecy))
    }

    /// An object of `entries`, which is open to more if there are `unknown` keys and values.
    pub(super) fn object_with_unknown_entries(
        &mut self,
        entries: Entries,
        mut unknown: Vec<Value>,
    ) -> Value {
        self.charge(STEPS_PER_MAP);
        if unknown.is_empty() {
            return Value::object(entries);
        }
        self.assumed_success = true;
        unknown.push(Value::object(entries.clone()));
        Hole::from_operands("object", &unknown)
            .with_shape(Shape::object(entries))
            .into()
    }
}

/// A key that is written as one word, as nearly all are, and so needs no evaluating.
fn plain_key(expr: &Expr) -> Option<&Key> {
    let ExprKind::Template(parts) = &expr.kind else {
        return None;
    };
    let [TemplatePart::Literal(text, _)] = &**parts else {
        return None;
    };
    (Charset::of(text) == Charset::Word).then_some(text)
}

/// A value as the key of an object, if it is known.
pub(super) fn object_key(key: &Value) -> Result<Option<Key>, EvalError> {
    Ok(key.to_text()?.as_str().map(Key::from))
}
