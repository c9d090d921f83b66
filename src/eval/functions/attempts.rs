//! `try` and `can`, which see their arguments' errors.

use std::rc::Rc;

use crate::eval::operators::Reach;
use crate::eval::{Env, Evaluated, Evaluator};
use crate::source::Span;
use crate::syntax::Expr;
use crate::value::{EvalError, Guard, Hole, Kind, Value};

impl Evaluator<'_> {
    /// Evaluates an argument of `try` or `can`, and says whether it might yet fail once its
    /// unknowns are known.
    fn attempt(&mut self, expr: &Expr, env: &Env) -> (Value, bool) {
        let outer = std::mem::take(&mut self.assumed_success);
        let value = Value::from(self.eval(expr, env));
        let might_fail = std::mem::replace(&mut self.assumed_success, outer);
        (value, might_fail)
    }

    /// Runs `on_outcome` for each way that an attempt can turn out. It gets `None` for a failure.
    fn on_each_outcome(
        &mut self,
        value: &Value,
        on_outcome: &mut dyn FnMut(&mut Self, Option<&Value>) -> Evaluated,
    ) -> Evaluated {
        if let Kind::Failed(_) = value.kind {
            return on_outcome(self, None);
        }
        if let Kind::Choice(choice) = &value.kind {
            let then = Value::from(self.on_each_outcome(&choice.then, on_outcome));
            let otherwise = Value::from(self.on_each_outcome(&choice.otherwise, on_outcome));
            return self.choose(&choice.guard, then, otherwise);
        }
        if !value.summary().may_fail {
            return on_outcome(self, Some(value));
        }
        // The failure lies deeper, so the choices around it are brought to the top.
        let hoisted = self.split(
            std::slice::from_ref(value),
            Reach::Everywhere,
            &mut |_, split| Ok(split[0].clone()),
        );
        let hoisted = Value::from(hoisted);
        match hoisted.kind {
            Kind::Choice(_) | Kind::Failed(_) => self.on_each_outcome(&hoisted, on_outcome),
            _ => on_outcome(self, Some(&hoisted)),
        }
    }

    pub(super) fn first_success(&mut self, attempts: &[Expr], env: &Env) -> Evaluated {
        let mut attempts = attempts;
        loop {
            let [first, rest @ ..] = attempts else {
                return Err(EvalError::invalid("no expression of try() succeeded"));
            };
            let (value, might_fail) = self.attempt(first, env);
            if rest.is_empty() {
                self.assumed_success |= might_fail;
                return value.into_result();
            }
            if let Kind::Failed(_) = value.kind {
                attempts = rest;
                continue;
            }
            let mut fallback = None;
            return self.on_each_outcome(&value, &mut |evaluator, outcome| match outcome {
                None => fallback
                    .get_or_insert_with(|| evaluator.first_success(rest, env))
                    .clone(),
                Some(value) if !might_fail || value.is_known() => Ok(value.clone()),
                Some(value) => Ok(evaluator
                    .member_or_constant(value, rest, env)
                    .unwrap_or_else(|| evaluator.unless_it_fails(value, first.span))),
            });
        }
    }

    /// The result of `try(input.member, constant)`, which is the same wherever it is written.
    fn member_or_constant(&mut self, value: &Value, rest: &[Expr], env: &Env) -> Option<Value> {
        let (Some(member), [fallback]) = (value.as_hole(), rest) else {
            return None;
        };
        if !member.is_input() || !fallback.is_constant() {
            return None;
        }
        let fallback = self.eval(fallback, env).ok()?;
        Some(Value::from(member.or_else(&fallback)).with_secrecy(value.summary().secrecy))
    }

    /// The result of `try`, where the attempt that gave `value` may still fail.
    fn unless_it_fails(&mut self, value: &Value, span: Span) -> Value {
        let secrecy = value.summary().secrecy;
        let cause = Hole::from_test("succeeds", std::slice::from_ref(value));
        self.serial += 1;
        let instead = Value::from(cause.derive(self.serial)).with_secrecy(secrecy);
        if value
            .as_hole()
            .is_some_and(|hole| hole.shape.members().next().is_none())
        {
            return instead;
        }
        let attempt = self.source_text(span);
        let guard = Guard {
            sides: [
                format!("{attempt} succeeds").into(),
                format!("{attempt} fails").into(),
            ],
            ..Guard::new(Rc::new(cause), "")
        };
        Value::choice(&Rc::new(guard), value.clone(), instead)
    }

    pub(super) fn can(&mut self, attempt: &Expr, env: &Env) -> Evaluated {
        let (value, might_fail) = self.attempt(attempt, env);
        let condition = format!("can({})", self.source_text(attempt.span));
        self.on_each_outcome(&value, &mut |_, outcome| {
            let Some(value) = outcome else {
                return Ok(false.into());
            };
            if !might_fail || value.is_known() {
                return Ok(true.into());
            }
            let cause = Hole::from_test("succeeds", std::slice::from_ref(value));
            Ok(Guard::new(Rc::new(cause), &condition).into_truth())
        })
    }
}
