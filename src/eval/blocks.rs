//! Nested blocks, static and dynamic.

use super::instances::STEPS_PER_INSTANCE;
use super::loops::members;
use super::memo::Input;
use super::{Env, Evaluated, Evaluator};
use crate::limits::{self, Limit};
use crate::source::Span;
use crate::syntax::{Block, Name};
use crate::value::{Assumptions, Cause, Entries, Hole, Kind, Segment, Value};
use crate::workspace::Definition;

#[derive(Clone)]
pub struct Nested<'w> {
    pub definition: Definition<'w>,
    pub env: Env,
    /// The conditions under which the block exists.
    pub assumptions: Assumptions,
    /// Set if this stands for an unknown number of blocks, with the reason.
    pub repeats: Option<Hole>,
}

impl<'w> Evaluator<'w> {
    pub fn nested_blocks(
        &mut self,
        parent: &Definition<'w>,
        kind: &str,
        env: &Env,
    ) -> Vec<Nested<'w>> {
        let mut nested = Vec::new();
        for block in parent.blocks(kind) {
            if block.is_dynamic() {
                self.generate(block, env, &mut nested);
            } else {
                nested.push(Nested {
                    definition: Definition::new(block),
                    env: env.clone(),
                    assumptions: Assumptions::default(),
                    repeats: None,
                });
            }
        }
        nested
    }

    fn generate(&mut self, dynamic: &'w Block, env: &Env, nested: &mut Vec<Nested<'w>>) {
        let settings = Definition::new(dynamic);
        let (Some(for_each), Some(&content)) = (
            settings.expr("for_each"),
            settings.blocks("content").first(),
        ) else {
            return;
        };
        let iterator = settings.expr("iterator").and_then(|name| name.as_keyword());
        let iterator = Name::from(iterator.as_deref().unwrap_or(dynamic.label(0)));
        let collections = self.as_switch(
            |evaluator| Value::from(evaluator.eval(for_each, env)),
            Value::is_blank,
        );
        for (assumptions, collection) in collections.sides() {
            for (key, value, repeats) in self.block_members(&collection, &iterator, for_each.span) {
                let member = Value::object(Entries::from([
                    ("key".into(), key),
                    ("value".into(), value),
                ]));
                nested.push(Nested {
                    definition: Definition::new(content),
                    env: env.bind(&iterator, member),
                    assumptions: assumptions.clone(),
                    repeats,
                });
            }
        }
    }

    /// The key and value of each generated block, and whether it stands for an unknown number of
    /// them.
    fn block_members(
        &mut self,
        collection: &Value,
        iterator: &str,
        span: Span,
    ) -> Vec<(Value, Value, Option<Hole>)> {
        let known: Option<Vec<_>> =
            members(collection).map(|members| members.take(limits::INSTANCES + 1).collect());
        let segments = match (known, &collection.kind) {
            (Some(known), _) if known.len() <= limits::INSTANCES && self.exhausted().is_none() => {
                self.charge(STEPS_PER_INSTANCE * known.len() as u64);
                return known
                    .into_iter()
                    .map(|(key, value)| (key, value, None))
                    .collect();
            }
            (Some(_), _) => {
                let limit = self.exhausted().unwrap_or(Limit::Instances);
                self.cut_short(limit, span).segments()
            }
            (None, Kind::Unknown(_)) => collection.segments(),
            (None, _) => {
                let unknown = self.fresh_hole(&format!("{iterator}.value"), Cause::Instance);
                Value::from(unknown).segments()
            }
        };
        let member = |segment| {
            let key = self
                .fresh_hole(&format!("{iterator}.key"), Cause::Instance)
                .not_null()
                .into();
            match segment {
                Segment::Item(value) => (key, value, None),
                Segment::Gap(gap) => {
                    let value = Value::from(gap.member("[*]").of_type(gap.ty.member(None)));
                    (
                        key,
                        value.with_secrecy(collection.origin.secrecy),
                        Some(Hole::clone(&gap)),
                    )
                }
            }
        };
        segments
            .unwrap_or_default()
            .into_iter()
            .map(member)
            .collect()
    }

    /// An argument of a block, or null if it is not set.
    pub fn argument_of(&mut self, block: &Definition, name: &str, env: &Env) -> Evaluated {
        let Some(expr) = block.expr(name) else {
            return Ok(Value::null());
        };
        self.memo.record(Input::File(expr.span.file));
        self.eval(expr, env)
    }
}
