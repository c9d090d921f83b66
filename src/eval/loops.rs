//! Iteration: the rounds of any loop, and `for` expressions.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::expr::object_key;
use super::operators::revealed_by;
use super::{Env, Evaluated, Evaluator};
use crate::limits::{self, Limit};
use crate::source::Span;
use crate::syntax::{ExprKind, ForExpr, Loop};
use crate::value::{
    EvalError, Hole, Key, Kind, Origin, Secrecy, Segment, SequenceForm, Shape, Text, Type, Value,
};

pub enum Round {
    Known(Env),
    /// Any number of rounds of which nothing is known.
    Unknown(Rc<Hole>),
}

/// The keys and values of a collection whose members are all there.
pub(super) fn members(collection: &Value) -> Option<Box<dyn Iterator<Item = (Value, Value)> + '_>> {
    let origin = &collection.origin;
    match &collection.kind {
        Kind::Sequence(sequence) => Some(Box::new(sequence.items.iter().enumerate().map(
            |(index, item)| {
                (
                    if matches!(sequence.form, SequenceForm::Set(_)) {
                        item.clone()
                    } else {
                        index.into()
                    },
                    item.clone(),
                )
            },
        ))),
        Kind::Mapping(mapping) => Some(Box::new(
            mapping
                .entries
                .iter()
                .map(|(key, value)| (key_value(key, origin), value.clone())),
        )),
        _ => None,
    }
}

/// A key as a value, which comes from where its collection does.
pub(super) fn key_value(key: &str, collection: &Origin) -> Value {
    Value::from(Text::computed(key, collection.clone())).with_origin(collection.clone())
}

impl Evaluator<'_> {
    pub(super) fn rounds<'a>(
        &mut self,
        head: &'a Loop,
        collection: &'a Value,
        env: &'a Env,
    ) -> Result<Box<dyn Iterator<Item = Round> + 'a>, EvalError> {
        let round = move |(key, value): (Value, Value)| {
            let env = env.bind(&head.value, value);
            Round::Known(
                head.key
                    .as_ref()
                    .map_or(env.clone(), |name| env.bind(name, key)),
            )
        };
        if let Some(members) = members(collection) {
            return Ok(Box::new(members.map(round)));
        }
        let (Kind::Unknown(hole), Some(segments)) = (&collection.kind, collection.segments())
        else {
            let found = if collection.is_null() {
                "null"
            } else {
                collection.ty().name()
            };
            return Err(
                EvalError::invalid(format!("a loop cannot go over a {found}"))
                    .at(head.collection.span),
            );
        };
        self.assumed_success = true;
        Ok(Box::new(segments.into_iter().enumerate().map(
            move |(place, segment)| match segment {
                Segment::Gap(gap) => Round::Unknown(gap),
                Segment::Item(item) => round((
                    hole.derive(place).of_type(Type::Number).not_null().into(),
                    item,
                )),
            },
        )))
    }

    pub(super) fn for_expr(
        &mut self,
        body: &std::sync::Arc<ForExpr>,
        span: Span,
        env: &Env,
    ) -> Evaluated {
        let collection = self.eval(&body.head.collection, env)?;
        self.on_each_side(&collection, &mut |evaluator, collection| {
            let mut results = LoopResults {
                secrecy: revealed_by(collection),
                ..LoopResults::default()
            };
            for round in evaluator.rounds(&body.head, collection, env)? {
                let too_large = (results.weight > limits::VALUE_WEIGHT).then_some(Limit::ValueSize);
                if let Some(limit) = evaluator.exhausted().or(too_large) {
                    results.add_unknown(evaluator.cut_short(limit, span));
                    break;
                }
                match round {
                    Round::Known(env) => evaluator.for_round(body, &env, &mut results)?,
                    Round::Unknown(hole) => results.add_unknown(Kind::Unknown(hole).into()),
                }
            }
            let secrecy = results.secrecy;
            let result = evaluator.for_result(body, results)?;
            evaluator.keep_loop(body, env, collection, &result);
            Ok(evaluator.with_secrecy(result, secrecy))
        })
    }

    fn for_round(
        &mut self,
        body: &ForExpr,
        env: &Env,
        results: &mut LoopResults,
    ) -> Result<(), EvalError> {
        if let Some(condition) = &body.condition {
            let truth = self.truth(condition, env)?;
            results.secrecy = results.secrecy | revealed_by(&truth);
            match truth.as_bool() {
                Some(true) => {}
                Some(false) => return Ok(()),
                None => {
                    match self.optional_object(body, &truth, env) {
                        Some(list) => results.add_optional(list),
                        None => results.add_unknown(truth),
                    }
                    return Ok(());
                }
            }
        }
        let key = body
            .key
            .as_ref()
            .map(|key| self.eval(key, env))
            .transpose()?;
        let value = self.eval(&body.value, env)?;
        results.weight += value.summary().weight;
        let (Some(key), Some(key_expr)) = (key, &body.key) else {
            results.segments.push(Segment::Item(value));
            return Ok(());
        };
        results.secrecy = results.secrecy | key.own_secrecy();
        match object_key(&key)? {
            Some(key) => {
                let value = value.under_key(&key, key_expr.span);
                results.groups.entry(key).or_default().push(value);
            }
            None => results.add_unknown(key),
        }
        Ok(())
    }

    /// For a loop that only filters objects, such as a policy's statements: a list that holds this
    /// round's object where the filter keeps it.
    fn optional_object(&mut self, body: &ForExpr, is_kept: &Value, env: &Env) -> Option<Value> {
        if body.key.is_some() || !matches!(body.value.kind, ExprKind::Variable(_)) {
            return None;
        }
        let member = self.eval(&body.value, env).ok()?;
        if !member
            .sides()
            .iter()
            .any(|(_, side)| side.as_entries().is_some())
        {
            return None;
        }
        self.charge_for(&member);
        Some(is_kept.map_sides(&mut |side| {
            let kept = (side.as_bool() == Some(true)).then(|| member.clone());
            Value::tuple(kept.into_iter().collect())
        }))
    }

    fn for_result(&mut self, body: &ForExpr, mut results: LoopResults) -> Evaluated {
        if !results.optional.is_empty() {
            self.assumed_success = true;
            self.serial += 1;
            return Value::joined(results.into_lists(self.serial)).into_result();
        }
        if !results.unknown.is_empty() {
            // The rounds that were left out are not part of the result's identity, so it needs one
            // of its own.
            self.serial += 1;
            self.assumed_success = true;
            results.unknown.push((self.serial as usize).into());
        }
        if body.key.is_none() {
            return Ok(match results.unknown.as_slice() {
                [] => Value::tuple(
                    results
                        .segments
                        .iter()
                        .filter_map(Segment::item)
                        .cloned()
                        .collect(),
                ),
                unknown => Hole::from_operands("for", unknown)
                    .constrained()
                    .with_shape(Shape::sequence(results.segments))
                    .into(),
            });
        }
        if !body.groups && results.groups.values().any(|group| group.len() > 1) {
            return Err(EvalError::invalid("two items have the same key"));
        }
        if body.groups && !results.unknown.is_empty() {
            results.groups.clear();
        }
        let entry = |(key, mut group): (Key, Vec<Value>)| {
            (
                key,
                if body.groups {
                    Value::tuple(group)
                } else {
                    group.swap_remove(0)
                },
            )
        };
        Ok(self.object_with_unknown_entries(
            results.groups.into_iter().map(entry).collect(),
            results.unknown,
        ))
    }
}

#[derive(Default)]
struct LoopResults {
    segments: Vec<Segment>,
    groups: BTreeMap<Key, Vec<Value>>,
    /// What kept some rounds from being known.
    unknown: Vec<Value>,
    /// Lists that are choices, each with the number of segments before it.
    optional: Vec<(usize, Value)>,
    weight: u64,
    secrecy: Secrecy,
}

impl LoopResults {
    fn add_optional(&mut self, list: Value) {
        self.weight += list.summary().weight;
        self.optional.push((self.segments.len(), list));
    }

    /// `identity` tells the gaps from those of other loops over the same unknown.
    fn into_lists(self, identity: u64) -> Vec<Value> {
        let mut optional = self.optional.into_iter().peekable();
        let mut lists = Vec::new();
        for (position, segment) in self.segments.into_iter().enumerate() {
            while let Some((_, list)) = optional.next_if(|(before, _)| *before == position) {
                lists.push(list);
            }
            lists.push(match segment {
                Segment::Item(item) => Value::tuple(vec![item]),
                Segment::Gap(gap) => gap.derive((identity, position)).into(),
            });
        }
        lists.extend(optional.map(|(_, list)| list));
        lists
    }

    fn add_unknown(&mut self, cause: Value) {
        let follows_optional = self
            .optional
            .last()
            .is_some_and(|(before, _)| *before == self.segments.len());
        if follows_optional || !matches!(self.segments.last(), Some(Segment::Gap(_))) {
            let rounds = Hole::from_operands("rounds", std::slice::from_ref(&cause));
            self.segments
                .push(Segment::Gap(Rc::new(rounds.constrained())));
        }
        if self.unknown.is_empty() {
            self.unknown.push(cause);
        }
    }
}
