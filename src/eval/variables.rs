//! Input variables, of the root and of called modules.

use super::memo::Input;
use super::{Env, Evaluated, Evaluator, ScopeId};
use crate::syntax::prescan::Section;
use crate::syntax::{self, Name, TextLocation};
use crate::value::{Cause, EvalError, Hole, Kind, Origin, Step, Text, Type, Value};
use crate::workspace::{Definition, Given, RootValues};

impl<'w> Evaluator<'w> {
    pub(super) fn values_of_root(&self) -> &RootValues<'w> {
        let load = || RootValues::new(self.workspace, self.root(), self.inputs);
        self.root_values.get_or_init(load)
    }

    pub(super) fn variable(&mut self, scope: ScopeId, name: &Name) -> Evaluated {
        let label = format!("var.{name}");
        let lookup =
            self.scope(scope)
                .module
                .find(&self.workspace.sources, Section::Variable, &[name]);
        let declaration = match self.declared(lookup, scope, &label) {
            Ok(declaration) => declaration,
            Err(unknown) => return Ok(unknown),
        };
        self.memo.record(Input::File(declaration.header().file));
        let value = self.variable_value(scope, name, &declaration);
        if declaration.is_sensitive() {
            // A finding may show the assignment, even if it gave no text to mark.
            if scope == ScopeId::ROOT {
                let assignment = self.values_of_root().assignment(name);
                let written = assignment.map(|(_, value)| value);
                self.secret_spans.extend(written);
            }
            self.conceal(value, scope, &label, declaration.header())
        } else {
            value
        }
    }

    /// What the variable is given, or else its default, converted to its type.
    fn variable_value(
        &mut self,
        scope: ScopeId,
        name: &Name,
        declaration: &Definition,
    ) -> Evaluated {
        let ty = declaration
            .expr("type")
            .map_or(Type::Any, |constraint| self.declared_type(constraint));
        let is_nullable = declaration.flag("nullable") != Some(false);
        let given = if scope == ScopeId::ROOT {
            self.root_value(name, declaration, &ty)?
                .map(|value| self.given_from_outside(name, &value))
        } else {
            self.argument(scope, name)?
        };
        let default = |evaluator: &mut Self| evaluator.default(scope, name, declaration);
        let value = match given {
            Some(given) if is_nullable => given,
            Some(given) => self.on_each_side(&given, &mut |evaluator, side| match &side.kind {
                Kind::Null(_) => default(evaluator),
                Kind::Unknown(hole) if hole.may_be_null => {
                    Ok(Value::from(Hole::clone(hole).not_null()).with_origin(side.origin.clone()))
                }
                _ => Ok(side.clone()),
            })?,
            None => default(self)?,
        };
        self.converted(&value, &ty)
            .map_err(|fault| fault.at(declaration.header()))
    }

    /// Notes that other inputs could give another value, and which assignment gave this one.
    fn given_from_outside(&self, name: &str, value: &Value) -> Value {
        let values = self.root_values.get();
        let assignment = values.and_then(|values| values.assignment(name));
        value.map_origins(&mut |origin| match assignment {
            Some((place, _)) => origin.then(&Step::Assigned(place)).then(&Step::Selected),
            None => origin.then(&Step::Selected),
        })
    }

    fn default(&mut self, scope: ScopeId, name: &Name, declaration: &Definition) -> Evaluated {
        let unset = Hole {
            may_be_null: declaration.flag("nullable") != Some(false),
            ..Hole::new(scope, format!("var.{name}"), Cause::Unset)
        };
        let Some(default) = declaration.expr("default") else {
            return Ok(unset.into());
        };
        let value = self.eval(default, &Env::of(scope))?;
        if scope != ScopeId::ROOT {
            return Ok(value);
        }
        let is_doubted = !self.doubted_defaults.is_empty()
            && (value.is_blank() || self.doubted_defaults.contains(name));
        if is_doubted
            || self.every_call_sets(name)
            || self.refuses_default(scope, declaration, &value)
        {
            return Ok(unset.into());
        }
        self.memo.record(Input::Default(name.clone()));
        Ok(value.passed_through(&Step::Default))
    }

    fn argument(&mut self, scope: ScopeId, name: &str) -> Result<Option<Value>, EvalError> {
        let Some(call) = self.scope(scope).call.clone() else {
            return Ok(None);
        };
        let Some(argument) = call.definition.expr(name) else {
            return Ok(None);
        };
        self.memo.record(Input::File(argument.span.file));
        let value = self.eval(argument, &call.env)?;
        Ok(Some(self.passed_as_argument(&value, argument.span)))
    }

    fn root_value(
        &mut self,
        name: &str,
        declaration: &Definition,
        ty: &Type,
    ) -> Result<Option<Value>, EvalError> {
        let values = self.values_of_root();
        let env = Env::of(ScopeId::ROOT);
        let takes_text = ty.is_primitive() || declaration.expr("type").is_none();
        let problem = match values.get(name) {
            None if self.inputs.terragrunt_unit().is_some() => {
                return self.variable_from_unit(name, takes_text);
            }
            None => return Ok(self.supplied_value(name)),
            Some(Given::Layered) => {
                return Ok(Some(self.layered_hole(&format!("var.{name}")).into()));
            }
            Some(Given::Broken(problem)) => problem,
            Some(Given::Raw(text)) if takes_text => {
                let string = Text::written(text.text(), Origin::at(text.span()));
                return Ok(Some(string.with_private_keys_marked().into()));
            }
            Some(Given::Raw(text)) => {
                match syntax::parse_expression(text.text(), TextLocation::Verbatim(text.span())) {
                    Ok(expr) => return self.eval(&expr, &env).map(Some),
                    Err(problem) => problem,
                }
            }
            Some(Given::Written(expr)) => {
                self.memo.record(Input::File(expr.span.file));
                return self.eval(expr, &env).map(Some);
            }
        };
        self.memo.record(Input::Problem(problem));
        Ok(Some(
            Hole::new((), format!("var.{name}"), Cause::BrokenFile).into(),
        ))
    }
}
