//! Calls built-in functions. Each family lists its functions in a table; this file does what all
//! calls share.

mod arguments;
mod attempts;
mod collections;
mod conversions;
mod dates;
mod encodings;
mod files;
mod format;
mod format_number;
mod go_regex;
mod hashes;
mod json;
mod legacy;
mod maps;
mod networks;
mod numbers;
mod optional_lists;
mod paths;
mod patterns;
mod sets;
mod signature;
mod strings;
mod terragrunt;
mod trimming;
mod yaml_decode;
mod yaml_encode;

use std::sync::LazyLock;

use foldhash::HashMap;

use super::budget::STEPS_PER_MAP;
use super::operators::Reach;
use super::{Env, Evaluated, Evaluator};
use crate::source::Span;
use crate::syntax::{Call, Expr, ExprKind};
use crate::value::{Cause, EvalError, Hole, Kind, Origin, Secrecy, Value};
use arguments::{Args, Outcome, Stop};
pub(super) use json::escaped_text as escaped_for_json;
use signature::{Cost, Function, Holes, Implementation, Returns};

static FUNCTIONS: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
    let families = [
        collections::FUNCTIONS,
        conversions::FUNCTIONS,
        dates::FUNCTIONS,
        encodings::FUNCTIONS,
        files::FUNCTIONS,
        format::FUNCTIONS,
        hashes::FUNCTIONS,
        json::FUNCTIONS,
        maps::FUNCTIONS,
        networks::FUNCTIONS,
        numbers::FUNCTIONS,
        paths::FUNCTIONS,
        patterns::FUNCTIONS,
        sets::FUNCTIONS,
        strings::FUNCTIONS,
        trimming::FUNCTIONS,
        yaml_decode::FUNCTIONS,
        yaml_encode::FUNCTIONS,
    ];
    families
        .into_iter()
        .flatten()
        .map(|function| (function.name, function))
        .collect()
});

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.keys().copied()
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Span, env: &Env) -> Evaluated {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, &*call.arguments) {
            ("try", attempts) if !call.expands_last => {
                return self.first_success(attempts, env).map(Value::selected);
            }
            ("can", [attempt]) if !call.expands_last => return self.can(attempt, env),
            ("can", _) if !call.expands_last => {
                return Err(EvalError::invalid("can() takes one argument"));
            }
            ("convert", [value, ty]) => {
                return self.eval(value, env)?.convert(&self.type_constraint(ty));
            }
            ("gzip", _) => {
                return Err(EvalError::GzipCall {
                    call: span,
                    name: call.name_span,
                    wrapper: None,
                });
            }
            (
                "base64encode",
                [
                    inner @ Expr {
                        kind: ExprKind::Call(gzip),
                        ..
                    },
                ],
            ) if &*gzip.name == "gzip" => {
                return Err(EvalError::GzipCall {
                    call: inner.span,
                    name: gzip.name_span,
                    wrapper: Some(span),
                });
            }
            _ => {}
        }
        let mut values: Vec<Value> = call
            .arguments
            .iter()
            .map(|argument| self.eval(argument, env))
            .collect::<Result<_, _>>()?;
        let function = FUNCTIONS.get(name).copied();
        let function = function.or_else(|| self.terragrunt_function(name, env.scope));
        let Some(function) = function.or_else(|| self.legacy_function(name, env.scope)) else {
            // Impure functions, providers' functions, and any that are new to us.
            self.assumed_success = true;
            let secrecy = total_secrecy(&values);
            return Ok(
                Value::from(self.fresh_hole(&format!("{name}()"), Cause::Function))
                    .with_secrecy(secrecy),
            );
        };
        let expanded = if call.expands_last {
            values.pop()
        } else {
            None
        };
        let Some(expanded) = expanded else {
            return self.apply(function, &values, span, env);
        };
        self.on_each_side(&expanded, &mut |evaluator, last| match last.as_items() {
            Some(items) => evaluator.apply(function, &[&values, items].concat(), span, env),
            None if last.as_hole().is_some() => {
                let values = [values.as_slice(), std::slice::from_ref(last)].concat();
                Ok(evaluator.unknown_call(function, "expanded", &values, span))
            }
            None => Err(EvalError::invalid(
                "only a list, tuple or set can be expanded",
            )),
        })
    }

    fn apply(&mut self, function: &Function, values: &[Value], span: Span, env: &Env) -> Evaluated {
        if !function.arity.contains(&values.len()) {
            return Err(EvalError::invalid(format!(
                "{}() has the wrong number of arguments",
                function.name
            )));
        }
        if self.exhausted().is_none()
            && let Some(joined) = optional_lists::joined_result(function.name, values)
        {
            self.charge_for(&joined);
            self.assumed_success = true;
            let secrecy = values
                .iter()
                .fold(Secrecy::NONE, |sum, value| sum | value.own_secrecy());
            return joined
                .with_origin(Origin::at(span))
                .with_secrecy(secrecy)
                .into_result();
        }
        let reach = match function.holes {
            Holes::PassedThrough | Holes::PicksMember => Reach::Top,
            Holes::ResultUnknown | Holes::Handled => Reach::Everywhere,
        };
        self.split(values, reach, &mut |evaluator, values| {
            evaluator.apply_once(function, values, span, env)
        })
    }

    fn apply_once(
        &mut self,
        function: &Function,
        values: &[Value],
        span: Span,
        env: &Env,
    ) -> Evaluated {
        if values
            .iter()
            .take(function.nullable_from)
            .any(Value::is_null)
        {
            return Err(EvalError::invalid(format!(
                "an argument of {}() is null",
                function.name
            )));
        }
        self.charge_for_arguments(function, values);
        self.assumed_success |= values
            .iter()
            .any(|value| matches!(&value.kind, Kind::Unknown(hole) if hole.may_be_null));
        // A result of one argument keeps that argument's history, such as having come from a
        // default.
        let origin = if let [only] = values {
            only.origin.clone().with_span(Some(span))
        } else {
            Origin::at(span)
        };
        let args = Args::new(function.name, values, span, origin, env.scope);
        let outer_scope = std::mem::replace(&mut self.calling_scope, env.scope);
        let outcome = self.run_function(function, &args);
        self.calling_scope = outer_scope;
        self.charge(args.steps_taken());
        match outcome {
            Ok(value) => Ok(self.finish_call(function, value, &args)),
            Err(Stop::Failed(error)) => Err(error),
            Err(Stop::Unknown) => Ok(self.unknown_call(function, "called", values, span)),
            Err(Stop::Limit(limit)) => Ok(self
                .cut_short(limit, span)
                .with_secrecy(total_secrecy(values))),
        }
    }

    fn charge_for_arguments(&mut self, function: &Function, values: &[Value]) {
        const STEPS_PER_MEMBER: u64 = 2;
        // An unknown or secret argument makes a function go through all the others.
        let is_plain =
            |value: &Value| value.as_hole().is_none() && !value.origin.secrecy.is_secret();
        match function.cost {
            Cost::Members if values.iter().all(is_plain) => {
                self.charge(STEPS_PER_MAP);
                for value in values {
                    value.for_each_member(|_| self.charge(STEPS_PER_MEMBER));
                }
            }
            Cost::Sizes | Cost::Members => values.iter().for_each(|value| self.charge_for(value)),
            Cost::Template => self.charge_for(&values[0]),
            Cost::Nothing => {}
        }
    }

    fn run_function(&mut self, function: &Function, args: &Args) -> Outcome {
        // These only wrap their argument, so they run past the budget, and text that was cut short
        // keeps its size.
        let is_free = matches!(function.name, "base64encode" | "base64gzip");
        if !is_free && let Some(limit) = self.exhausted() {
            return Err(Stop::Limit(limit));
        }
        if function.holes == Holes::ResultUnknown && !args.values.iter().all(Value::is_known) {
            return Err(Stop::Unknown);
        }
        match function.body {
            Implementation::Pure(run) => run(args),
            Implementation::Evaluating(run) => run(self, args),
        }
    }

    /// Gives a result its origin, and the secrecy of what it was made from.
    fn finish_call(&mut self, function: &Function, mut value: Value, args: &Args) -> Value {
        if matches!(function.cost, Cost::Sizes | Cost::Template) {
            self.charge_for(&value);
        }
        if value.summary().exceeded_limit().is_some() || !function.passes_secrecy {
            return value;
        }
        if function.holes == Holes::ResultUnknown {
            value = value.map_origins(&mut |origin| match origin.span {
                Some(_) => origin.clone(),
                None => args.origin.clone().with_secrecy(origin.secrecy),
            });
        } else if value.origin.span.is_none() {
            value.origin = args.origin.clone().with_secrecy(value.origin.secrecy);
        } else if value.origin.span != Some(args.span) {
            value = value.selected();
        }
        let secrecy = inherited_secrecy(function, args.values, &value);
        value.with_secrecy(secrecy)
    }

    fn unknown_call(
        &mut self,
        function: &Function,
        manner: &str,
        values: &[Value],
        span: Span,
    ) -> Value {
        self.assumed_success = true;
        for value in values {
            if !value.is_known() {
                self.charge_for(value);
            }
        }
        let mut hole = Hole::from_operands((function.name, manner), values);
        if values.iter().all(Value::is_known) {
            hole.label = format!("{}()", function.name).into();
        }
        function
            .returns
            .unknown(hole, Origin::at(span))
            .with_secrecy(total_secrecy(values))
    }
}

/// The secrecy that a whole result must take from the arguments.
fn inherited_secrecy(function: &Function, arguments: &[Value], result: &Value) -> Secrecy {
    if function.holes == Holes::PicksMember {
        // A member takes the marks of its collection and its key, but not those of the other
        // members.
        return arguments
            .iter()
            .take(2)
            .fold(Secrecy::NONE, |sum, value| sum | value.own_secrecy());
    }
    let given = total_secrecy(arguments);
    if function.holes == Holes::ResultUnknown && function.returns != Returns::Collection {
        return given;
    }
    // Where parts of the result still carry the marks, the other parts need none.
    let kept = result.summary().secrecy;
    if (given | kept) == kept {
        Secrecy::NONE
    } else {
        given
    }
}

fn total_secrecy(values: &[Value]) -> Secrecy {
    values
        .iter()
        .fold(Secrecy::NONE, |sum, value| sum | value.summary().secrecy)
}
