//! The members of unknown collections. A `for` over an unknown collection is kept, and one round of
//! it is run when a member of its result is needed.

use std::rc::Rc;
use std::sync::Arc;

use super::memo::Slot;
use super::{Env, Evaluated, Evaluator};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, ForExpr};
use crate::value::{EvalError, Guard, Hole, Kind, Shape, Type, Value};

/// A `for` expression whose collection is not known.
pub struct KeptLoop {
    body: Arc<ForExpr>,
    env: Env,
    collection: Value,
}

/// One member of an unknown collection.
pub(super) struct Element {
    pub key: Value,
    pub value: Value,
    /// The truth of the filters that it has to pass.
    pub is_kept: Value,
}

impl Evaluator<'_> {
    /// Remembers how `result` was made, if nothing is known of the members of `collection`.
    pub(super) fn keep_loop(
        &mut self,
        body: &Arc<ForExpr>,
        env: &Env,
        collection: &Value,
        result: &Value,
    ) {
        let (Kind::Unknown(source), Some(result)) = (&collection.kind, result.as_hole()) else {
            return;
        };
        if body.groups || source.shape.members().next().is_some() {
            return;
        }
        // Its body has yet to read its inputs, so no other evaluation may share the result.
        self.fresh_holes += 1;
        let kept = KeptLoop {
            body: body.clone(),
            env: env.clone(),
            collection: collection.clone(),
        };
        self.kept_loops.insert(result.id, Rc::new(kept));
    }

    pub(super) fn is_kept_loop(&self, collection: &Hole) -> bool {
        self.kept_loops.contains_key(&collection.id)
    }

    /// The member at `key`, which is called `label` if nothing is known of it.
    pub(super) fn element(
        &mut self,
        collection: &Hole,
        key: &Value,
        label: &str,
        span: Span,
    ) -> Result<Element, EvalError> {
        let Some(kept) = self.kept_loops.get(&collection.id).cloned() else {
            return Ok(Element {
                key: key.clone(),
                value: self.plain_element(collection, key, label, span)?,
                is_kept: true.into(),
            });
        };
        let slot = Slot::Element(collection.id, key.fingerprint());
        let round = self.memoised(slot, span, |evaluator| {
            evaluator.run_round(&kept, key, label, span)
        })?;
        let Some([key, value, is_kept]) = round.as_items() else {
            // The work was cut short.
            return Ok(Element {
                key: key.clone(),
                value: round,
                is_kept: true.into(),
            });
        };
        Ok(Element {
            key: key.clone(),
            value: value.convert(&collection.ty.member(None)).into(),
            is_kept: is_kept.clone(),
        })
    }

    fn plain_element(
        &mut self,
        collection: &Hole,
        key: &Value,
        label: &str,
        span: Span,
    ) -> Evaluated {
        if let Shape::Deferred(handle) = collection.shape {
            return self.deferred_member(handle, key, span);
        }
        let ty = collection.ty.member(None);
        let member = match key.as_str() {
            Some(name) if !key.summary().secrecy.is_secret() => {
                collection.member(&format!(".{name}"))
            }
            _ => collection.member_input(key.fingerprint(), label),
        };
        Ok(member.of_type(ty).into())
    }

    /// The round that makes the member at `key`, as its key, its value and its filter.
    fn run_round(&mut self, kept: &KeptLoop, key: &Value, label: &str, span: Span) -> Evaluated {
        let (body, Kind::Unknown(source)) = (&kept.body, &kept.collection.kind) else {
            return Err(EvalError::invalid("the collection is known"));
        };
        let source_key = if keeps_keys(body) {
            key.clone()
        } else {
            let identity = ("key", body.value.span, key.fingerprint());
            source
                .member_input(identity, "the loop's key")
                .not_null()
                .into()
        };
        let mut element = self.element(source, &source_key, label, span)?;
        // The keys of a set are its members.
        if matches!(source.ty, Type::Set(_)) {
            if body.key.is_some() && keeps_keys(body) {
                element.value = key.clone();
            }
            element.key = element.value.clone();
        }
        let secrecy = kept.collection.origin.secrecy;
        let mut env = kept
            .env
            .bind(&body.head.value, element.value.with_secrecy(secrecy));
        if let Some(name) = &body.head.key {
            env = env.bind(name, element.key.with_secrecy(secrecy));
        }
        let is_kept = self.select(&element.is_kept, &mut |evaluator, was_kept| match &body
            .condition
        {
            Some(condition) if was_kept => evaluator.truth(condition, &env),
            _ => Ok(was_kept.into()),
        })?;
        let own_key = match &body.key {
            Some(expr) if !key.is_known() => self.eval(expr, &env)?,
            _ => key.clone(),
        };
        let value = Value::from(self.eval(&body.value, &env));
        Ok(Value::tuple(vec![own_key, value, is_kept]))
    }

    /// What indexing the result of a kept loop gives. It fails where there is no such member.
    pub(super) fn member_of_kept_loop(
        &mut self,
        collection: &Hole,
        key: &Value,
        label: &str,
        span: Span,
    ) -> Evaluated {
        self.assumed_success = true;
        let element = self.element(collection, key, label, span)?;
        let absent = EvalError::unknown_key_not_found;
        let member = self.select(&element.is_kept, &mut |_, is_kept| {
            if is_kept {
                element.value.clone().into_result()
            } else {
                Err(absent())
            }
        })?;
        if !member.any_side(&mut |side| side.is_known()) {
            return Ok(member);
        }
        // `try` and `can` take a known value as proof of success, so the doubt needs a guard.
        let cause = collection.member_input(("has", key.fingerprint()), label);
        let guard = Guard {
            sides: [
                format!("{label} exists").into(),
                format!("{label} does not exist").into(),
            ],
            ..Guard::new(Rc::new(cause), "")
        };
        self.choose(&Rc::new(guard), member, Err(absent()).into())
    }
}

/// Whether each result has the key or the position of the member that it is made from.
fn keeps_keys(body: &ForExpr) -> bool {
    match &body.key {
        None => body.condition.is_none() && body.head.key.is_none(),
        Some(Expr {
            kind: ExprKind::Variable(name),
            ..
        }) => body.head.key.as_ref() == Some(name),
        Some(_) => false,
    }
}
