//! Attribute access, indexing and splats.

use std::rc::Rc;

use super::comparisons::equality_guard;
use super::loops::members;
use super::operators::{Reach, revealed_by};
use super::{Env, Evaluated, Evaluator};
use crate::limits;
use crate::source::Span;
use crate::syntax::Access;
use crate::value::{EvalError, Hole, Kind, Segment, SequenceForm, Shape, Type, Value};

impl Evaluator<'_> {
    pub(super) fn traverse(
        &mut self,
        mut value: Value,
        accesses: &[Access],
        span: Span,
        env: &Env,
    ) -> Evaluated {
        for access in accesses {
            self.charge(1);
            value = match access {
                Access::Attribute(name) => self.attribute(&value, name, span)?,
                Access::Index(key) => {
                    let index = self.eval(key, env)?;
                    self.index(&value, &index, key.span)?
                }
                Access::Splat(each) => self.on_each_side(&value, &mut |evaluator, side| {
                    evaluator.splat(side, each, span, env)
                })?,
            };
        }
        Ok(value)
    }

    pub fn attribute(&mut self, value: &Value, name: &str, span: Span) -> Evaluated {
        self.on_each_side(value, &mut |evaluator, side| {
            if let Some(entry) = side.known_entries().and_then(|entries| entries.get(name)) {
                return Ok(entry.clone());
            }
            let member = match &side.kind {
                Kind::Unknown(hole) => match hole.shape {
                    Shape::Deferred(handle) => {
                        evaluator.deferred_member(handle, &name.into(), span)?
                    }
                    _ if evaluator.is_kept_loop(hole) => {
                        let label = evaluator.source_text(span);
                        evaluator.member_of_kept_loop(hole, &name.into(), &label, span)?
                    }
                    _ => evaluator.unknown_member(side, hole, &format!(".{name}"), Some(name))?,
                },
                Kind::Mapping(_) => {
                    return Err(EvalError::invalid(
                        "the object has no attribute of that name",
                    ));
                }
                Kind::Null(_) => return Err(EvalError::invalid("null has no attributes")),
                _ => {
                    return Err(EvalError::invalid(format!(
                        "a {} has no attributes",
                        side.ty().name()
                    )));
                }
            };
            Ok(member.with_secrecy(side.origin.secrecy))
        })
    }

    fn unknown_member(
        &mut self,
        whole: &Value,
        hole: &Hole,
        suffix: &str,
        name: Option<&str>,
    ) -> Evaluated {
        if let (Type::Object(fields), Some(name)) = (&hole.ty, name)
            && !fields.contains_key(name)
        {
            return Err(EvalError::invalid(
                "the object has no attribute of that name",
            ));
        }
        if hole.ty.is_primitive() {
            return Err(EvalError::invalid(format!(
                "a {} has no members",
                hole.ty.name()
            )));
        }
        self.assumed_success = true;
        let member = hole.member(suffix).of_type(hole.ty.member(name));
        Ok(Value::from(member).with_origin(whole.origin.clone()))
    }

    /// `key_span` is where the key is written.
    pub(super) fn index(&mut self, collection: &Value, key: &Value, key_span: Span) -> Evaluated {
        let member = self.split(
            std::slice::from_ref(key),
            Reach::Everywhere,
            &mut |evaluator, key| {
                evaluator.on_each_side(collection, &mut |evaluator, side| {
                    evaluator.member(side, &key[0], key_span)
                })
            },
        )?;
        Ok(member.with_secrecy(revealed_by(key)).selected())
    }

    fn member(&mut self, collection: &Value, key: &Value, key_span: Span) -> Evaluated {
        if key.is_null() {
            return Err(EvalError::invalid("the index is null"));
        }
        let key = match &collection.kind {
            Kind::Sequence(sequence) if !matches!(sequence.form, SequenceForm::Set(_)) => {
                key.convert(&Type::Number)?
            }
            Kind::Mapping(_) => key.convert(&Type::String)?,
            Kind::Unknown(hole) => return self.member_of_unknown(collection, hole, key, key_span),
            Kind::Null(_) => return Err(EvalError::invalid("null cannot be indexed")),
            _ => {
                return Err(EvalError::invalid(format!(
                    "a {} cannot be indexed",
                    collection.ty().name()
                )));
            }
        };
        let found = match (&key.kind, key.as_str()) {
            (Kind::Number(_), _) => {
                position(&key).and_then(|position| collection.as_items()?.get(position))
            }
            (_, Some(name)) => collection
                .as_entries()
                .and_then(|entries| entries.get(name)),
            _ => return self.any_member(collection, &key, key_span),
        };
        found
            .cloned()
            .ok_or_else(|| EvalError::invalid("the collection has no member with that key"))
    }

    fn member_of_unknown(
        &mut self,
        collection: &Value,
        hole: &Hole,
        key: &Value,
        key_span: Span,
    ) -> Evaluated {
        let member = if let Shape::Deferred(handle) = hole.shape {
            self.deferred_member(handle, key, key_span)?
        } else if let Some(item) = leading_item(&hole.shape, key) {
            item.clone()
        } else if !key.is_known() || key.summary().secrecy.is_secret() || self.is_kept_loop(hole) {
            self.member_at_unknown_key(collection, hole, key, key_span)?
        } else if let Some(name) = key.as_str() {
            return self.attribute(collection, name, key_span);
        } else {
            let suffix = format!("[{}]", key.to_text()?.as_str().unwrap_or(""));
            self.unknown_member(collection, hole, &suffix, None)?
        };
        Ok(member.with_secrecy(collection.origin.secrecy))
    }

    /// The member of an unknown collection at a key that does not name it.
    pub(super) fn member_at_unknown_key(
        &mut self,
        collection: &Value,
        hole: &Hole,
        key: &Value,
        key_span: Span,
    ) -> Evaluated {
        let label = format!("{}[{}]", hole.label, self.source_text(key_span));
        if self.is_kept_loop(hole) {
            return self.member_of_kept_loop(hole, key, &label, key_span);
        }
        if hole.shape.members().next().is_some() || matches!(hole.shape, Shape::Deferred(_)) {
            let unknown =
                self.unknown_result("index", &[collection.clone(), key.clone()], Type::Any);
            let unknown = unknown.with_secrecy(collection.summary().secrecy);
            return unknown.convert(&hole.ty.member(None));
        }
        self.assumed_success = true;
        Ok(self.element(hole, key, &label, key_span)?.value)
    }

    /// The member of a known collection at an unknown key.
    pub(super) fn any_member(
        &mut self,
        collection: &Value,
        key: &Value,
        key_span: Span,
    ) -> Evaluated {
        self.assumed_success = true;
        let candidates: Vec<_> = members(collection)
            .into_iter()
            .flatten()
            .take(limits::MEMBERS_TO_CHOOSE_FROM + 1)
            .collect();
        if candidates.len() > limits::MEMBERS_TO_CHOOSE_FROM
            || collection.origin.secrecy.is_secret()
        {
            let unknown =
                self.unknown_result("index", &[key.clone(), collection.clone()], Type::Any);
            return Ok(unknown.with_secrecy(collection.origin.secrecy));
        }
        let written = self.source_text(key_span);
        let mut result = Err(EvalError::unknown_key_not_found());
        for (name, member) in candidates.into_iter().rev() {
            if key.equals(&name) == Some(false) {
                continue;
            }
            let shown = match name.as_str() {
                Some(name) => format!("{name:?}"),
                None => position(&name).unwrap_or(0).to_string(),
            };
            let guard = Rc::new(equality_guard(
                key,
                &name,
                &written,
                &crate::wording::excerpt(&shown),
            ));
            result = self.choose(&guard, member, result.into());
        }
        result
    }

    fn splat(&mut self, value: &Value, each: &[Access], span: Span, env: &Env) -> Evaluated {
        let items = match &value.kind {
            Kind::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                return Err(EvalError::invalid("a splat cannot go over a null list"));
            }
            Kind::Null(_) => &[],
            Kind::Sequence(sequence) => sequence.items.as_slice(),
            Kind::Unknown(hole) if !matches!(hole.shape, Shape::Deferred(handle) if self.is_instance(handle)) =>
            {
                self.serial += 1;
                self.assumed_success = true;
                return Ok(Value::from(hole.derive(self.serial).not_null())
                    .with_secrecy(value.origin.secrecy));
            }
            _ => std::slice::from_ref(value),
        };
        if let Some(limit) = self.exhausted() {
            return Ok(self.cut_short(limit, span));
        }
        let results = items
            .iter()
            .map(|item| self.traverse(item.clone(), each, span, env));
        let results =
            Value::tuple(results.collect::<Result<_, _>>()?).with_secrecy(value.origin.secrecy);
        let is_list =
            matches!(&value.kind, Kind::Sequence(sequence) if sequence.form != SequenceForm::Tuple);
        if is_list && let Ok(list) = results.convert(&Type::list(Type::Any)) {
            return Ok(list);
        }
        Ok(results)
    }
}

/// The item of a partly known list at `key`, if no gap comes before it.
fn leading_item<'v>(shape: &'v Shape, key: &Value) -> Option<&'v Value> {
    let Shape::Sequence(segments) = shape else {
        return None;
    };
    segments.iter().map_while(Segment::item).nth(position(key)?)
}

fn position(key: &Value) -> Option<usize> {
    let Kind::Number(number) = &key.kind else {
        return None;
    };
    usize::try_from(number.as_i64()?).ok()
}
