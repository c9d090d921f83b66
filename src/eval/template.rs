//! Renders string templates, keeping the known text around what is unknown.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;

use super::loops::Round;
use super::operators::revealed_by;
use super::reuse::Site;
use super::{Env, Evaluated, Evaluator, ScopeId};
use crate::limits::{self, Limit};
use crate::source::{Span, private_key};
use crate::syntax::{Expr, ExprKind, Loop, TemplatePart};
use crate::value::{
    Bounds, Charset, ErrorSite, EvalError, Hole, Kind, Material, NameUse, Origin, Step,
    TemplateCall, TemplateText, Text, TextBuilder, Value,
};

/// Pieces of text stay in memory with the values that are remembered. Charging for each one bounds
/// that memory.
const STEPS_PER_PIECE: u64 = 5;
/// Literal text is only copied, which is cheap.
const LITERAL_BYTES_PER_STEP: u64 = 1024;

impl Evaluator<'_> {
    pub(super) fn template(&mut self, parts: &[TemplatePart], span: Span, env: &Env) -> Evaluated {
        let text = match parts {
            [TemplatePart::Interpolation(expr, _)] => return self.eval(expr, env),
            [TemplatePart::Literal(text, span)] => self.literal(text, *span, env),
            _ => self
                .render(parts, env)
                .map_err(|error| with_bare_names(error, parts, span, env))?,
        };
        let has_key = parts.iter().any(
            |part| matches!(part, TemplatePart::Literal(text, _) if private_key::is_named_in(text)),
        );
        let text = if has_key {
            text.with_private_keys_marked()
        } else {
            text
        };
        Ok(Value::from(text).with_origin(Origin::at(span)))
    }

    /// Literal text, which remembers the names that it mentions as `$name` and could have filled in.
    fn literal(&self, text: &Arc<str>, span: Span, env: &Env) -> Text {
        const MOST_NAMES: usize = 32;
        let given = self.template_variables.last().filter(|_| env.in_template);
        let given = given.and_then(Value::known_entries);
        let mut origin = Origin::at(span);
        if given.is_none() && env.bindings.is_none() {
            return Text::written(text, origin);
        }
        let mut count = 0;
        // An escaped `${` is a literal of its own, so its name starts the next one.
        for after_dollar in text.split('$') {
            let rest = after_dollar.trim_start_matches(['{', '(']);
            let mut words = rest.split(|next: char| !next.is_ascii_alphanumeric() && next != '_');
            let written = words.next().unwrap_or_default();
            if written.is_empty() {
                continue;
            }
            let mut lower_case = None;
            if written.contains(|next: char| next.is_ascii_uppercase()) {
                lower_case = Some(written.to_ascii_lowercase());
            }
            for name in std::iter::once(written).chain(lower_case.as_deref()) {
                let is_given = given.is_some_and(|entries| entries.get(name).is_some())
                    || env.bound(name).is_some();
                if is_given && count < MOST_NAMES && !origin.has(Step::unfilled(name)) {
                    origin = origin.then(&Step::unfilled(name));
                    count += 1;
                }
            }
        }
        Text::written(text, origin)
    }

    fn render(&mut self, parts: &[TemplatePart], env: &Env) -> Result<Text, EvalError> {
        let mut out = TextBuilder::default();
        for part in parts {
            let text = match part {
                TemplatePart::Literal(text, span) => {
                    self.charge(text.len() as u64 / LITERAL_BYTES_PER_STEP);
                    self.literal(text, *span, env)
                }
                TemplatePart::Interpolation(expr, span) => {
                    let value = self.eval(expr, env)?;
                    self.assumed_success |=
                        matches!(&value.kind, Kind::Unknown(hole) if hole.may_be_null);
                    let text = as_template_text(&value, expr.span)?;
                    self.charge(text.summary().choices.into());
                    text.map_origins(&mut |origin| origin.then(&Step::Interpolation(*span)))
                }
                TemplatePart::If(condition, then, otherwise) => {
                    let truth = self.truth(condition, env)?;
                    let mut side = |evaluator: &mut Self, holds| {
                        evaluator
                            .render(if holds { then } else { otherwise }, env)
                            .map(Value::from)
                    };
                    self.select(&truth, &mut side)?.to_text()?
                }
                TemplatePart::For(head, body) => self
                    .reusing(Site::of_directive(head, body), env, |evaluator, env| {
                        let collection = evaluator.eval(&head.collection, env)?;
                        evaluator.on_each_side(&collection, &mut |evaluator, side| {
                            evaluator.repeat(head, side, body, env)
                        })
                    })?
                    .to_text()?,
            };
            self.charge(STEPS_PER_PIECE * text.pieces().len() as u64);
            out.append(&text);
        }
        Ok(out.finish())
    }

    fn repeat(
        &mut self,
        head: &Loop,
        collection: &Value,
        body: &[TemplatePart],
        env: &Env,
    ) -> Evaluated {
        let span = head.collection.span;
        let mut out = TextBuilder::default();
        for round in self.rounds(head, collection, env)? {
            self.charge(1);
            let mut limit = self.exhausted();
            if limit.is_none() && out.is_cut_short() {
                limit = Some(Limit::ValueSize);
            }
            if let Some(limit) = limit {
                let rest = self.cut_short(limit, span);
                out.append(&rest.to_text()?);
                break;
            }
            match round {
                Round::Known(env) => out.append(&self.render(body, &env)?),
                Round::Unknown(hole) => {
                    self.serial += 1;
                    let hole = hole
                        .derive(self.serial)
                        .into_text(Bounds::ANY, Charset::Any);
                    let material = ends_its_lines(body).then_some(Material::Lines);
                    out.append(&Text::hole(Hole { material, ..hole }, Origin::at(span)));
                }
            }
        }
        Ok(Value::from(out.finish()).with_secrecy(revealed_by(collection)))
    }

    /// Evaluates a template with only `variables` in sight. `call` is the place that asked for it.
    pub(super) fn render_template(
        &mut self,
        template: &Expr,
        text: TemplateText,
        variables: &Value,
        call: Span,
        scope: ScopeId,
    ) -> Evaluated {
        if self.template_variables.len() >= limits::TEMPLATE_DEPTH {
            return Ok(self.cut_short(Limit::TemplateDepth, call));
        }
        let mut env = Env {
            in_template: true,
            ..Env::of(scope)
        };
        let mut uses = template.free_variables();
        self.charge(uses.len() as u64);
        let mut used = HashSet::default();
        let mut missing = HashSet::default();
        // Terraform checks every name before it renders, even in a branch that is not taken.
        for &(name, span) in &uses {
            if !used.insert(name) {
                continue;
            }
            if let Some(value) = variables
                .known_entries()
                .and_then(|entries| entries.get(name))
            {
                env = env.bind(name, value.clone());
            } else if let Kind::Unknown(_) = variables.kind {
                let value = self.attribute(variables, name, span)?;
                env = env.bind(name, value);
            } else {
                missing.insert(name);
            }
        }
        if !missing.is_empty() {
            uses.retain(|(name, _)| missing.contains(name));
            let mut call = template_call(call, text, variables);
            call.unused = call.supplied.clone();
            call.unused.retain(|name| !used.contains(name));
            return Err(EvalError::MissingVariables {
                uses: uses
                    .iter()
                    .map(|&(name, span)| (name.clone(), span))
                    .collect(),
                call: Rc::new(call),
            });
        }
        self.template_variables.push(variables.clone());
        let rendered = self.eval(template, &env);
        self.template_variables.pop();
        let rendered = rendered.map_err(|error| error.within(ErrorSite::Template(call)))?;
        Ok(rendered.with_secrecy(variables.origin.secrecy))
    }
}

/// A value as the text of a template, at the place that needs it to be text.
pub(super) fn as_template_text(value: &Value, place: Span) -> Result<Text, EvalError> {
    let site = match value.kind {
        Kind::Failed(_) => ErrorSite::Configuration,
        Kind::Null(_) => ErrorSite::NullAsText,
        _ => ErrorSite::CollectionAsText,
    };
    value
        .to_text()
        .map_err(|error| error.at(place).within(site))
}

/// What an error says about the call that renders a template.
pub(super) fn template_call(span: Span, text: TemplateText, variables: &Value) -> TemplateCall {
    let is_secret = variables.own_secrecy().is_secret();
    let mut supplied = Vec::new();
    if !is_secret && let Some(entries) = variables.known_entries() {
        supplied.extend(entries.keys().cloned());
    }
    TemplateCall {
        span,
        text,
        supplied,
        may_supply_more: is_secret || variables.as_entries().is_none(),
        unused: Vec::new(),
    }
}

/// If a string of several lines failed on a name that stands alone, as `${HOME}` does, the error
/// with all such names. A string of one line is more likely a path than a script.
fn with_bare_names(error: EvalError, parts: &[TemplatePart], string: Span, env: &Env) -> EvalError {
    let EvalError::Invalid { span: Some(at), .. } = error else {
        return error;
    };
    let has_lines = parts
        .iter()
        .any(|part| matches!(part, TemplatePart::Literal(text, _) if text.contains('\n')));
    let mut uses = Vec::new();
    collect_bare_names(parts, env, &mut uses);
    if !has_lines || uses.iter().all(|(_, span)| *span != at) {
        return error;
    }
    EvalError::BareNames {
        uses: uses.into(),
        string,
    }
}

fn collect_bare_names(parts: &[TemplatePart], env: &Env, uses: &mut Vec<NameUse>) {
    for part in parts {
        match part {
            TemplatePart::Literal(..) => {}
            TemplatePart::Interpolation(expr, _) => {
                if let ExprKind::Variable(name) = &expr.kind
                    && env.bound(name).is_none()
                {
                    uses.push((name.clone(), expr.span));
                }
            }
            TemplatePart::If(_, then, otherwise) => {
                collect_bare_names(then, env, uses);
                collect_bare_names(otherwise, env, uses);
            }
            TemplatePart::For(head, body) => {
                let mut inner = env.bind(&head.value, Value::null());
                if let Some(key) = &head.key {
                    inner = inner.bind(key, Value::null());
                }
                collect_bare_names(body, &inner, uses);
            }
        }
    }
}

/// Whether the parts always render as nothing or as text that ends in a line break.
fn ends_its_lines(body: &[TemplatePart]) -> bool {
    let Some((last, before)) = body.split_last() else {
        return true;
    };
    match last {
        TemplatePart::Literal(text, _) => text.ends_with('\n'),
        TemplatePart::Interpolation(..) => false,
        // A directive may render as nothing, so what comes before it counts too.
        TemplatePart::For(_, inner) => ends_its_lines(inner) && ends_its_lines(before),
        TemplatePart::If(_, then, otherwise) => {
            ends_its_lines(then) && ends_its_lines(otherwise) && ends_its_lines(before)
        }
    }
}
