//! How a unit's inputs reach its module's variables: as `TF_VAR_` values, which are text.

use crate::eval::{Env, Evaluated, Evaluator, ScopeId};
use crate::source::Span;
use crate::syntax::{self, Expr, TextLocation};
use crate::value::{Cause, EvalError, Hole, Kind, Piece, Type, Value};

impl Evaluator<'_> {
    /// What the unit gives a variable, if anything. Terraform takes the text as it is if
    /// `takes_text`, and else parses it as an expression.
    pub(in crate::eval) fn variable_from_unit(
        &mut self,
        name: &str,
        takes_text: bool,
    ) -> Result<Option<Value>, EvalError> {
        let Some((value, place)) = self.unit_input(name) else {
            return Ok(None);
        };
        let Some(place) = place else {
            return value.into_result().map(Some);
        };
        let received = self.on_each_side(&value, &mut |evaluator, side| {
            evaluator.through_environment(side, takes_text, place)
        })?;
        Ok(Some(self.passed_as_argument(&received, place)))
    }

    /// An input of the unit and its place, after all that may replace it.
    pub(super) fn unit_input(&mut self, name: &str) -> Option<(Value, Option<Span>)> {
        let unit = self.inputs.terragrunt_unit()?;
        let set_elsewhere = || {
            let cause = Cause::File("may be set by a flag or a file that Terragrunt adds".into());
            (Hole::new((), format!("var.{name}"), cause).into(), None)
        };
        let scope = match self.unit_scope()? {
            Ok(_) if unit.overridden.contains(name) => return Some(set_elsewhere()),
            Ok(scope) => scope,
            Err(unknown) => return Some((unknown.as_hole()?.derive(name).into(), None)),
        };
        let Some((value, place)) = self.input(scope, name) else {
            return unit.may_set_others.then(set_elsewhere);
        };
        // Rules report the other errors. No placeholder explains this kind here, as it may in a
        // module, so the unit is broken.
        if let Some(error @ EvalError::Invalid { span, .. }) = value.as_error()
            && let Some(span) = span.or(place)
        {
            return Some((self.failed_in_unit(error, span), None));
        }
        Some((value, place))
    }

    /// Terragrunt writes a string as it is and anything else as JSON. A null goes into a file.
    fn through_environment(&mut self, value: &Value, takes_text: bool, place: Span) -> Evaluated {
        let unknown = || {
            let hole = Hole::from_operands("TF_VAR_", std::slice::from_ref(value));
            Value::from(hole).with_secrecy(value.summary().secrecy)
        };
        match &value.kind {
            Kind::Bool(_) | Kind::Number(_) if takes_text => value.convert(&Type::String),
            Kind::Sequence(_) | Kind::Mapping(_) if has_template_syntax(value, takes_text) => {
                Ok(unknown())
            }
            Kind::Sequence(_) | Kind::Mapping(_) if takes_text => self.as_json(value, place),
            Kind::Text(_) if !takes_text => {
                Ok(self.parsed_text(value, place).unwrap_or_else(unknown))
            }
            _ => Ok(value.clone()),
        }
    }

    fn parsed_text(&mut self, text: &Value, place: Span) -> Option<Value> {
        if has_template_syntax(text, true) {
            return None;
        }
        self.charge_for(text);
        let expr = syntax::parse_expression(text.as_str()?, TextLocation::Within(place)).ok()?;
        let value = self.eval_constant(&expr).ok()?;
        Some(value.with_secrecy(text.summary().secrecy))
    }

    /// Evaluates an expression that may refer to nothing.
    pub(super) fn eval_constant(&mut self, expr: &Expr) -> Evaluated {
        if let Some((_, span)) = expr.free_variables().first() {
            return Err(EvalError::invalid("a file of values cannot hold a reference").at(*span));
        }
        self.eval(expr, &Env::of(ScopeId::ROOT))
    }
}

/// Whether a string in the value may not survive being escaped and parsed again. Terragrunt
/// escapes `${` alone, which Terraform undoes only if it parses the text.
fn has_template_syntax(value: &Value, is_escape_kept: bool) -> bool {
    let interpolation = if is_escape_kept { "${" } else { "$${" };
    let mut is_found = false;
    if let Some(text) = value.as_text() {
        for known in text.pieces().iter().filter_map(Piece::as_str) {
            is_found |= known.contains(interpolation) || known.contains("%{");
        }
    }
    value.for_each_member(|member| is_found |= has_template_syntax(member, is_escape_kept));
    is_found
}
