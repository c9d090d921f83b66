//! Renders string templates, keeping the known text around what is unknown.

use std::rc::Rc;

use super::loops::Round;
use super::{Env, Evaluated, Evaluator};
use crate::source::Span;
use crate::syntax::{Expr, Loop, Name, TemplatePart};
use crate::value::{Bounds, Charset, EvalError, Hole, Kind, Material, Origin, Step, Text, TextBuilder, Value};

/// A piece takes memory for as long as its value is remembered, which this keeps within the budget too.
const STEPS_PER_PIECE: u64 = 5;

impl Evaluator<'_> {
    pub(super) fn template(&mut self, parts: &[TemplatePart], span: Span, env: &Env) -> Evaluated {
        let text = match parts {
            [TemplatePart::Interpolation(expr, _)] => return self.eval(expr, env),
            [TemplatePart::Literal(text, span)] => Text::written(text, Origin::at(*span)),
            _ => self.render(parts, env)?,
        };
        let has_key =
            parts.iter().any(|part| matches!(part, TemplatePart::Literal(text, _) if text.contains("PRIVATE KEY")));
        Ok(Value::from(if has_key { text.with_private_keys_marked() } else { text }).with_origin(Origin::at(span)))
    }

    fn render(&mut self, parts: &[TemplatePart], env: &Env) -> Result<Text, EvalError> {
        let mut out = TextBuilder::default();
        for part in parts {
            let text = match part {
                TemplatePart::Literal(text, span) => {
                    self.charge(text.len() as u64 / 1024);
                    Text::written(text, Origin::at(*span))
                }
                TemplatePart::Interpolation(expr, span) => {
                    let value = self.eval(expr, env)?;
                    self.assumed_success |= matches!(&value.kind, Kind::Unknown(hole) if hole.may_be_null);
                    let text = value.to_text().map_err(|fault| fault.at(expr.span))?;
                    self.charge(text.summary().choices.into());
                    text.map_origins(&mut |origin| origin.then(&Step::Interpolation(*span)))
                }
                TemplatePart::If(condition, then, otherwise) => {
                    let truth = self.truth(condition, env)?;
                    let mut side = |evaluator: &mut Self, holds| {
                        evaluator.render(if holds { then } else { otherwise }, env).map(Value::from)
                    };
                    self.select(&truth, &mut side)?.to_text()?
                }
                TemplatePart::For(head, body) => {
                    let collection = self.eval(&head.collection, env)?;
                    self.on_each_side(&collection, &mut |evaluator, side| evaluator.repeat(head, side, body, env))?
                        .to_text()?
                }
            };
            self.charge(STEPS_PER_PIECE * text.pieces().len() as u64);
            out.append(&text);
        }
        Ok(out.finish())
    }

    fn repeat(&mut self, head: &Loop, collection: &Value, body: &[TemplatePart], env: &Env) -> Evaluated {
        let span = head.collection.span;
        let mut out = TextBuilder::default();
        for round in self.rounds(head, collection, env)? {
            self.charge(1);
            let round = match self.exhausted().or(out.is_cut_short().then_some(crate::limits::Limit::ValueSize)) {
                Some(limit) => {
                    out.append(&self.cut_short(limit, span).to_text()?);
                    break;
                }
                None => round,
            };
            match round {
                Round::Known(env) => out.append(&self.render(body, &env)?),
                Round::Unknown(hole) => {
                    self.serial += 1;
                    let hole = hole.derive(self.serial).into_text(Bounds::ANY, Charset::Any);
                    let material = ends_its_lines(body).then_some(Material::Lines);
                    out.append(&Text::hole(Hole { material, ..hole }, Origin::at(span)));
                }
            }
        }
        Ok(Value::from(out.finish()).with_secrecy(super::operators::revealed_by(collection)))
    }

    /// Evaluates a template with only `variables` in sight. `call` is the place that asked for it.
    pub(super) fn render_template(
        &mut self,
        template: &Expr,
        variables: &Value,
        call: Span,
        scope: super::ScopeId,
    ) -> Evaluated {
        if self.template_depth >= crate::limits::TEMPLATE_DEPTH {
            return Ok(self.cut_short(crate::limits::Limit::TemplateDepth, call));
        }
        let mut env = Env { in_template: true, ..Env::of(scope) };
        let mut missing: Vec<(Name, Span)> = Vec::new();
        let mut seen = std::collections::HashSet::new();
        let uses = template.free_variables();
        self.charge(uses.len() as u64);
        // Terraform checks every name before it renders, even in a branch that is not taken.
        for (name, span) in uses.into_iter().filter(|(name, _)| seen.insert(*name)) {
            match (variables.known_entries().and_then(|entries| entries.get(name)), &variables.kind) {
                (Some(value), _) => env = env.bind(name, value.clone()),
                (None, Kind::Unknown(_)) => env = env.bind(name, self.attribute(variables, name, span)?),
                (None, _) => missing.push((name.clone(), span)),
            }
        }
        if !missing.is_empty() {
            return Err(EvalError::MissingVariables { uses: Rc::from(missing), call });
        }
        self.template_depth += 1;
        let rendered = self.eval(template, &env);
        self.template_depth -= 1;
        Ok(rendered?.with_secrecy(variables.origin.secrecy))
    }
}

fn ends_its_lines(body: &[TemplatePart]) -> bool {
    match body.last() {
        Some(TemplatePart::Literal(text, _)) => text.ends_with('\n'),
        Some(TemplatePart::For(_, inner)) => ends_its_lines(inner) && ends_its_lines(&body[..body.len() - 1]),
        Some(TemplatePart::If(_, then, otherwise)) => {
            [then, otherwise, &body[..body.len() - 1]].into_iter().all(ends_its_lines)
        }
        Some(TemplatePart::Interpolation(..)) => false,
        None => true,
    }
}
