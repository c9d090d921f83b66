//! Operators and conditionals. An unknown truth value is a choice between `true` and `false`.

use super::comparisons::{equality_guard, less_guard, negated};
use super::memo::Input;
use super::{Env, Evaluated, Evaluator};
use crate::limits::{self, Limit};
use crate::source::Span;
use crate::syntax::{Expr, Operator};
use crate::value::{
    Assumptions, Comparison, EvalError, Guard, Hole, Kind, Number, NumberError, Relation, Secrecy,
    Type, Value,
};

/// Arithmetic on a number that does not fit in 64 bits is far slower than a step.
pub(super) const STEPS_PER_BIG_NUMBER: u64 = 100;

/// How far into its operands an operation needs choices resolved.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Top,
    Everywhere,
}

impl Evaluator<'_> {
    /// Runs `operation` once for each combination of the operands' choices. Past the limit, choices
    /// become holes.
    pub(super) fn split(
        &mut self,
        operands: &[Value],
        reach: Reach,
        operation: &mut dyn FnMut(&mut Self, &[Value]) -> Evaluated,
    ) -> Evaluated {
        self.split_within(operands, reach, limits::OPERAND_VARIANTS, operation)
    }

    fn split_within(
        &mut self,
        operands: &[Value],
        reach: Reach,
        most: usize,
        operation: &mut dyn FnMut(&mut Self, &[Value]) -> Evaluated,
    ) -> Evaluated {
        for operand in operands {
            if let Some(error) = operand.as_error() {
                return Err(error.clone());
            }
        }
        let is_reached = |operand: &&Value| {
            reach == Reach::Everywhere || matches!(operand.kind, Kind::Choice(_))
        };
        let Some(guard) = operands
            .iter()
            .filter(is_reached)
            .find_map(Value::first_guard)
        else {
            return operation(self, operands);
        };
        for operand in operands {
            if operand.summary().choices > 0 {
                self.charge_for(operand);
            }
        }
        if most < 2 || self.exhausted().is_some() {
            let place = operands.iter().find_map(|operand| operand.origin.span);
            if let (None, Some(span)) = (self.exhausted(), place) {
                self.memo.record(Input::Limit(Limit::OperandVariants, span));
            }
            let widened = operands.iter().map(|operand| {
                if is_reached(&operand) {
                    operand.widen()
                } else {
                    operand.clone()
                }
            });
            return operation(self, &widened.collect::<Vec<_>>());
        }
        let [then, otherwise] = [true, false].map(|side| {
            let assumptions = Assumptions::default().and(&guard, side);
            let operands: Vec<Value> = operands
                .iter()
                .map(|operand| operand.restrict(&assumptions))
                .collect();
            Value::from(self.split_within(&operands, reach, most / 2, operation))
        });
        self.choose(&guard, then, otherwise)
    }

    pub(super) fn number(&mut self, result: Result<Number, NumberError>, span: Span) -> Evaluated {
        match result {
            Ok(number) => {
                if number.as_i64().is_none() {
                    self.charge(STEPS_PER_BIG_NUMBER);
                }
                Ok(number.into())
            }
            Err(NumberError::TooLarge) => Ok(self.cut_short(Limit::NumberSize, span)),
            Err(NumberError::NotANumber) => Err(EvalError::invalid("the result is not a number")),
        }
    }

    /// A condition as `true`, `false`, or choices between them.
    pub(super) fn truth(&mut self, condition: &Expr, env: &Env) -> Evaluated {
        let value = self.eval(condition, env)?;
        self.as_truth(&value, condition.span)
    }

    pub(super) fn as_truth(&mut self, value: &Value, span: Span) -> Evaluated {
        let is_bool = value.ty() == Type::Bool;
        self.on_each_side(
            &value.convert(&Type::Bool)?,
            &mut |evaluator, side| match &side.kind {
                Kind::Bool(_) => Ok(side.clone()),
                Kind::Unknown(hole) => {
                    evaluator.assumed_success |= hole.may_be_null;
                    let name = if hole.is_input() {
                        hole.label.to_string()
                    } else {
                        evaluator.source_text(span)
                    };
                    let mut guard = Guard::new(hole.clone(), &name);
                    // Text can be a condition too, but it never equals a bool.
                    if is_bool {
                        let either = Relation::Either([true.into(), false.into()]);
                        guard.comparison = Some(Comparison::new(side, either));
                    }
                    Ok(guard.into_truth().with_secrecy(side.origin.secrecy))
                }
                _ => Err(EvalError::invalid("the condition is null").at(span)),
            },
        )
    }

    /// Picks by a [`Evaluator::truth`]. Each side is computed at most once, and only if it can be
    /// taken.
    pub(super) fn select(
        &mut self,
        truth: &Value,
        side: &mut dyn FnMut(&mut Self, bool) -> Evaluated,
    ) -> Evaluated {
        let mut computed: [Option<Evaluated>; 2] = [None, None];
        let result = self.on_each_side(truth, &mut |evaluator, leaf| {
            let holds = leaf.as_bool() == Some(true);
            computed[usize::from(holds)]
                .get_or_insert_with(|| side(evaluator, holds))
                .clone()
        })?;
        Ok(result.with_secrecy(revealed_by(truth)))
    }

    pub(super) fn conditional(
        &mut self,
        [condition, then, otherwise]: &[Expr; 3],
        env: &Env,
    ) -> Evaluated {
        let truth = if then.renders_template() || otherwise.renders_template() {
            let passes_template_over = |truth: &Evaluated| match truth.as_ref().map(Value::as_bool)
            {
                Ok(Some(true)) => otherwise.renders_template(),
                Ok(Some(false)) => then.renders_template(),
                _ => false,
            };
            self.as_switch(
                |evaluator| evaluator.truth(condition, env),
                passes_template_over,
            )?
        } else {
            self.truth(condition, env)?
        };
        let (chosen, other) = match truth.as_bool() {
            Some(true) => (then, otherwise),
            Some(false) => (otherwise, then),
            None => return self.undecided_conditional(&truth, then, otherwise, env),
        };
        let mut value = self.eval(chosen, env)?;
        // The other result matters only for its type, which cannot change a string.
        if value.as_text().is_none() {
            let (other, _) = self.isolated(|evaluator| evaluator.eval(other, env));
            if let Ok(other) = other {
                self.charge_for_comparing(&value, &other);
                value = unified(&value, &other)?;
            }
        }
        Ok(value.with_secrecy(revealed_by(&truth)).selected())
    }

    fn undecided_conditional(
        &mut self,
        truth: &Value,
        then: &Expr,
        otherwise: &Expr,
        env: &Env,
    ) -> Evaluated {
        let otherwise = Value::from(self.eval(otherwise, env));
        let then = Value::from(self.eval(then, env));
        for side in [&otherwise, &then] {
            if side.as_text().is_none() {
                self.charge_for(side);
            }
        }
        self.select(truth, &mut |_, holds| {
            if holds {
                unified(&then, &otherwise)
            } else {
                unified(&otherwise, &then)
            }
        })
    }

    /// Walking two values side by side stops at the end of the smaller one.
    fn charge_for_comparing(&mut self, a: &Value, b: &Value) {
        let weight = a.summary().weight.min(b.summary().weight);
        self.charge(weight / limits::NODE_WEIGHT);
    }

    pub(super) fn not(&mut self, operand: &Expr, env: &Env) -> Evaluated {
        let truth = self.truth(operand, env)?;
        self.select(&truth, &mut |_, holds| Ok((!holds).into()))
    }

    pub(super) fn negate(&mut self, operand: &Expr, env: &Env) -> Evaluated {
        let value = self.eval(operand, env)?.convert(&Type::Number)?;
        self.on_each_side(&value, &mut |evaluator, side| {
            let negated = match &side.kind {
                Kind::Number(number) => number.negated().into(),
                Kind::Unknown(_) => {
                    evaluator.unknown_result("negate", std::slice::from_ref(side), Type::Number)
                }
                _ => return Err(EvalError::invalid("the operand is null")),
            };
            Ok(Value::with_secrecy(negated, side.origin.secrecy))
        })
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        [left, right]: &[Expr; 2],
        span: Span,
        env: &Env,
    ) -> Evaluated {
        if let Operator::And | Operator::Or = operator {
            return self.logical(operator == Operator::Or, left, right, env);
        }
        let operands = [self.eval(left, env)?, self.eval(right, env)?];
        let secrecy = operands[0].summary().secrecy | operands[1].summary().secrecy;
        let result =
            self.split(
                &operands,
                Reach::Everywhere,
                &mut |evaluator, operands| match operator {
                    Operator::Equal => {
                        Ok(evaluator.equality(operands, [left.span, right.span], true))
                    }
                    Operator::NotEqual => {
                        Ok(evaluator.equality(operands, [left.span, right.span], false))
                    }
                    _ => evaluator.arithmetic(operator, operands, span),
                },
            )?;
        Ok(result.with_secrecy(secrecy))
    }

    /// `&&` and `||`. `decisive` is the value that settles the result: `false` for `&&` and `true`
    /// for `||`. An operand with that value hides an error in the other one.
    fn logical(&mut self, decisive: bool, left: &Expr, right: &Expr, env: &Env) -> Evaluated {
        let first = match self.eval(left, env) {
            Ok(value) => {
                value.convert(&Type::Bool)?;
                self.logical_operand(&value, decisive, left.span)
            }
            Err(error) => Err(error),
        };
        let first = Value::from(first);
        let is_decisive = |side: &Value| side.as_bool() == Some(decisive);
        // The right operand is evaluated at most once, and only if some side of the left one needs
        // it.
        let mut second = None;
        let result = first.map_all_sides(&mut |side| {
            if is_decisive(side) {
                return side.clone();
            }
            let second = second.get_or_insert_with(|| {
                let value = self.eval(right, env);
                Value::from(
                    value.and_then(|value| self.logical_operand(&value, decisive, right.span)),
                )
            });
            if let Kind::Failed(_) = side.kind {
                second.map_all_sides(&mut |other| {
                    if is_decisive(other) {
                        other.clone()
                    } else {
                        side.clone()
                    }
                })
            } else {
                second.clone()
            }
        });
        Ok(result.into_result()?.with_secrecy(revealed_by(&first)))
    }

    fn logical_operand(&mut self, value: &Value, decisive: bool, span: Span) -> Evaluated {
        // Null settles `&&` as false does.
        let value = value.map_sides(&mut |side| {
            if side.is_null() && !decisive {
                false.into()
            } else {
                side.clone()
            }
        });
        self.as_truth(&value, span)
    }

    fn equality(&mut self, operands: &[Value], spans: [Span; 2], when_equal: bool) -> Value {
        self.charge_for_comparing(&operands[0], &operands[1]);
        if let Some(is_equal) = operands[0].equals(&operands[1]) {
            return (is_equal == when_equal).into();
        }
        let [left, right] = spans.map(|span| self.source_text(span));
        let is_equal = equality_guard(&operands[0], &operands[1], &left, &right).into_truth();
        if when_equal {
            is_equal
        } else {
            negated(&is_equal)
        }
    }

    fn arithmetic(&mut self, operator: Operator, operands: &[Value], span: Span) -> Evaluated {
        use Operator::{
            Add, Divide, Greater, GreaterOrEqual, Less, LessOrEqual, Modulo, Multiply, Subtract,
        };
        let operands = [
            operands[0].convert(&Type::Number)?,
            operands[1].convert(&Type::Number)?,
        ];
        let (a, b) = match (&operands[0].kind, &operands[1].kind, operator) {
            (Kind::Null(_), ..) | (_, Kind::Null(_), _) => {
                return Err(EvalError::invalid("an operand is null"));
            }
            (Kind::Number(a), Kind::Number(b), _) => (a, b),
            (.., Less | Greater | LessOrEqual | GreaterOrEqual) => {
                return Ok(self.unknown_order(operator, operands, span));
            }
            _ => return Ok(self.unknown_result(operator, &operands, Type::Number)),
        };
        let result = match operator {
            Add => a.add(b),
            Subtract => a.subtract(b),
            Multiply => a.multiply(b),
            Divide => a.divide(b),
            Modulo => a.remainder(b),
            _ => return Ok(is_ordered(operator, a, b).into()),
        };
        self.number(result, span)
    }

    /// Every comparison is phrased as `<`, so that `a < b` and `a >= b` share a guard.
    fn unknown_order(&mut self, operator: Operator, mut operands: [Value; 2], span: Span) -> Value {
        self.assumed_success = true;
        if matches!(operator, Operator::Greater | Operator::LessOrEqual) {
            operands.reverse();
        }
        let is_strict = matches!(operator, Operator::Less | Operator::Greater);
        let mut guard = less_guard(&operands, &self.source_text(span));
        if is_strict {
            return guard.into_truth();
        }
        guard.sides.reverse();
        negated(&guard.into_truth())
    }

    pub(super) fn unknown_result(
        &mut self,
        operation: impl std::hash::Hash,
        operands: &[Value],
        ty: Type,
    ) -> Value {
        self.assumed_success = true;
        for operand in operands {
            if !operand.is_known() {
                self.charge_for(operand);
            }
        }
        let hole = Hole::from_operands(operation, operands);
        if ty == Type::Any {
            hole.into()
        } else {
            hole.of_type(ty).not_null().into()
        }
    }
}

/// The result of `<`, `<=`, `>` or `>=`.
fn is_ordered(operator: Operator, a: &Number, b: &Number) -> bool {
    if a.equals(b) {
        matches!(operator, Operator::LessOrEqual | Operator::GreaterOrEqual)
    } else if a.compare(b).is_lt() {
        matches!(operator, Operator::Less | Operator::LessOrEqual)
    } else {
        matches!(operator, Operator::Greater | Operator::GreaterOrEqual)
    }
}

/// The secrecy that a result takes from its condition. Terraform makes it sensitive if the
/// condition is, but it holds none of the text of a private key that the condition tested.
pub(super) fn revealed_by(condition: &Value) -> Secrecy {
    Secrecy {
        private_key: false,
        ..condition.own_secrecy()
    }
}

/// One result of a conditional, converted to the type that it shares with the other.
fn unified(value: &Value, other: &Value) -> Evaluated {
    let value = value.clone().into_result()?;
    let own = value.ty();
    let Some(shared) = Type::unify(&[own.clone(), other.ty()]) else {
        if value.is_known() && other.is_known() {
            return Err(EvalError::invalid(
                "the two results have inconsistent types",
            ));
        }
        return Ok(value);
    };
    // Converting an unknown of no particular type would lose what is known of its members.
    let is_untyped_unknown = own == Type::Any && !value.is_null();
    if shared == own || is_untyped_unknown {
        Ok(value)
    } else {
        value.convert(&shared)
    }
}
