//! The instances that `count` and `for_each` make of resources and module calls.
//!
//! An instance is an unknown value with a handle: its attributes are computed only when they are
//! asked for.

use std::cell::Cell;
use std::rc::Rc;

use super::comparisons::{less_guard, unknown_length};
use super::loops::members;
use super::memo::{Input, Slot};
use super::{Env, Evaluated, Evaluator, ScopeId};
use crate::limits::{self, Limit};
use crate::source::Span;
use crate::syntax::Name;
use crate::syntax::prescan::Section;
use crate::value::{Assumptions, Cause, EvalError, Handle, Hole, Key, Kind, Shape, Type, Value};
use crate::workspace::Definition;

/// The cost of making one instance of a block.
pub(super) const STEPS_PER_INSTANCE: u64 = 4;

pub struct InstanceKey {
    key: Value,
    /// `each.value`; `None` under `count`.
    value: Option<Value>,
    /// The key is unknown because there are more instances than the limit.
    is_past_limit: bool,
    was_read: Cell<bool>,
    /// Set if the instance stands for an unknown number of them.
    unknown_repetition: Option<UnknownRepetition>,
}

struct UnknownRepetition {
    /// The count, or the length of the collection.
    count: Value,
    /// The truth of the filters that `each.value` has passed.
    is_kept: Value,
}

#[derive(Clone)]
pub struct Instance<'w> {
    pub handle: Handle,
    pub section: Section,
    pub definition: Definition<'w>,
    pub env: Env,
    /// Within its module and without a key, such as `data.local_file.script`.
    pub name: Rc<str>,
}

impl Instance<'_> {
    /// `[0]` or `["a"]`, if the instance has a known key.
    pub fn key_suffix(&self) -> String {
        let Some(InstanceKey { key, .. }) = self.env.key.as_deref() else {
            return String::new();
        };
        if let Kind::Number(index) = &key.kind {
            return format!("[{index}]");
        }
        match key.as_str() {
            Some(name) => format!("[{}]", serde_json::Value::from(name)),
            None => String::new(),
        }
    }

    /// Whether its block's `count` or `for_each` is unknown, so that there may be any number like it.
    pub fn stands_for_unknown_number(&self) -> bool {
        self.env
            .key
            .as_ref()
            .is_some_and(|key| key.unknown_repetition.is_some())
    }

    pub(super) fn note_key_read(&self) {
        if let Some(key) = &self.env.key {
            key.was_read.set(true);
        }
    }

    /// Whether anything evaluated so far could tell this instance from its siblings.
    pub fn key_was_read(&self) -> bool {
        self.env.key.as_ref().is_some_and(|key| key.was_read.get())
    }
}

pub enum Deferred<'w> {
    /// One instance. A module call also holds the called module, once that has been opened.
    Instance(Instance<'w>, Option<super::Callee>),
    /// A block whose instances are not known, and the `count` or `for_each` that says why.
    Unexpanded(Instance<'w>, Rc<Hole>),
}

impl<'w> Evaluator<'w> {
    pub(super) fn resource(
        &mut self,
        scope: ScopeId,
        section: Section,
        kind: &Name,
        name: &Name,
        span: Span,
    ) -> Evaluated {
        self.memoised(
            Slot::Resource(scope, section, kind.clone(), name.clone()),
            span,
            |evaluator| {
                let label = format!(
                    "{}{kind}.{name}",
                    if section == Section::Data {
                        "data."
                    } else {
                        ""
                    }
                );
                let lookup = evaluator.scope(scope).module.find(
                    &evaluator.workspace.sources,
                    section,
                    &[kind, name],
                );
                Ok(match evaluator.declared(lookup, scope, &label) {
                    Ok(definition) => evaluator.expand(section, definition, &label, scope),
                    Err(unknown) => unknown,
                })
            },
        )
    }

    /// The value of a block, as a reference to it gives it.
    fn block_value(
        &mut self,
        section: Section,
        definition: &Definition<'w>,
        scope: ScopeId,
    ) -> Value {
        let span = definition.header();
        let first = Name::from(definition.block.label(0));
        let second = Name::from(definition.block.label(1));
        let all = match section {
            Section::Module => self.memoised(
                Slot::Named(scope, section, first.clone()),
                span,
                |evaluator| evaluator.module_call(scope, &first),
            ),
            Section::Provider => Ok(self.expand(
                section,
                definition.clone(),
                &format!("provider.{first}"),
                scope,
            )),
            Section::Output | Section::Locals => {
                let block = sole_instance(section, definition, scope);
                Ok(self.instantiate(&block, None))
            }
            _ => self.resource(scope, section, &first, &second, span),
        };
        all.into()
    }

    /// Truths that hold wherever this instance, or one that nothing tells from it, exists.
    pub(super) fn existence_of(&mut self, instance: &Instance<'w>) -> Vec<Value> {
        let all = self.block_value(instance.section, &instance.definition, instance.env.scope);
        let mut truths = vec![all.map_all_sides(&mut |side| (!side.is_blank()).into())];
        if let Some(key) = &instance.env.key
            && let Some(repetition) = &key.unknown_repetition
        {
            let operands = [0.into(), repetition.count.clone()];
            truths.push(less_guard(&operands, "it has an instance").into_truth());
            truths.push(repetition.is_kept.clone());
        }
        truths
    }

    /// The instances of a block, each with the conditions under which it exists.
    pub fn instances(
        &mut self,
        section: Section,
        definition: &Definition<'w>,
        scope: ScopeId,
    ) -> Vec<(Assumptions, Instance<'w>)> {
        let span = definition.header();
        let all = self.block_value(section, definition, scope);
        let mut instances = Vec::new();
        for (assumptions, side) in all.sides() {
            let values = match &side.kind {
                Kind::Sequence(sequence) => sequence.items.clone(),
                Kind::Mapping(mapping) => mapping.entries.values().cloned().collect(),
                _ => vec![side],
            };
            for handle in values.iter().filter_map(handle_of) {
                if let Some(instance) = self.representative(handle, span) {
                    instances.push((assumptions.clone(), instance));
                }
            }
        }
        instances
    }

    /// The instance itself or, where a block's instances are not known, one that stands for them
    /// all.
    fn representative(&mut self, handle: Handle, span: Span) -> Option<Instance<'w>> {
        match &self.deferred[handle.0] {
            Deferred::Instance(instance, _) => Some(instance.clone()),
            Deferred::Unexpanded(block, _) => {
                let label = if block.definition.expr("count").is_some() {
                    "count.index"
                } else {
                    "each.key"
                };
                let any_key = Hole::new(handle, label, Cause::Instance).not_null().into();
                let member = self.deferred_member(handle, &any_key, span).ok()?;
                self.instance_at(handle_of(&member)?)
            }
        }
    }

    /// The resource whose unknown attribute a value is, such as its `id`.
    pub fn owner_of(&self, value: &Value) -> Option<Instance<'w>> {
        self.instance_at(*self.owners.get(&value.as_hole()?.id)?)
    }

    /// The resources from whose attributes a hole was computed. None if another unknown had a part
    /// in it.
    pub fn blocks_behind(&self, hole: &Hole) -> Vec<Instance<'w>> {
        let ids = hole.inputs.iter().chain(&*hole.containers);
        let handles: Vec<Handle> = ids.filter_map(|id| self.owners.get(id).copied()).collect();
        if handles.len() < hole.inputs.len() {
            return Vec::new();
        }
        handles
            .into_iter()
            .filter_map(|handle| self.instance_at(handle))
            .collect()
    }

    pub(super) fn module_instance(&self, value: &Value) -> Option<Instance<'w>> {
        self.instance_at(handle_of(value)?)
            .filter(|instance| instance.section == Section::Module)
    }

    fn instance_at(&self, handle: Handle) -> Option<Instance<'w>> {
        if let Deferred::Instance(instance, _) = &self.deferred[handle.0] {
            Some(instance.clone())
        } else {
            None
        }
    }

    pub(super) fn is_instance(&self, handle: Handle) -> bool {
        matches!(self.deferred[handle.0], Deferred::Instance(..))
    }

    /// A block as a value: one instance, or a tuple or object of them.
    pub(super) fn expand(
        &mut self,
        section: Section,
        definition: Definition<'w>,
        name: &str,
        scope: ScopeId,
    ) -> Value {
        self.memo.record(Input::File(definition.header().file));
        let count = definition.expr("count");
        let for_each = definition.expr("for_each");
        let block = Instance {
            handle: Handle(0),
            section,
            definition,
            env: Env::of(scope),
            name: name.into(),
        };
        let Some(repetition) = count.or(for_each) else {
            return self.single_instance(&block);
        };
        let mut keys = self.eval(repetition, &block.env);
        if count.is_some() {
            keys = keys.and_then(|count| count.convert(&Type::Number));
        }
        Value::from(keys).map_all_sides(&mut |keys| match self.expand_known(&block, keys) {
            Ok(instances) => instances,
            Err(cause) => {
                let handle = Handle(self.deferred.len());
                self.deferred
                    .push(Deferred::Unexpanded(block.clone(), cause));
                Hole::new(handle, name, Cause::Instance)
                    .with_shape(Shape::Deferred(handle))
                    .into()
            }
        })
    }

    /// The instance of a block that is not repeated, or null where OpenTofu's `enabled` is false.
    fn single_instance(&mut self, block: &Instance<'w>) -> Value {
        let instance = self.instantiate(block, None);
        let lifecycle = block.definition.blocks("lifecycle");
        let Some(enabled) = lifecycle
            .first()
            .and_then(|lifecycle| lifecycle.body.attribute("enabled"))
        else {
            return instance;
        };
        let truth = Value::from(self.truth(&enabled.value, &block.env));
        truth.map_all_sides(&mut |side| {
            if side.as_bool() == Some(false) {
                Value::null()
            } else {
                instance.clone()
            }
        })
    }

    /// Makes an instance for each key, or fails with the reason why the keys are not known.
    /// Invalid keys count as unknown, because a variable's placeholder default may have caused
    /// them.
    fn expand_known(&mut self, block: &Instance<'w>, keys: &Value) -> Result<Value, Rc<Hole>> {
        let unknown = |cause| {
            Rc::new(Hole::new(
                (block.env.scope, &block.name),
                "each.value",
                cause,
            ))
        };
        if let Kind::Unknown(hole) = &keys.kind {
            return Err(hole.clone());
        }
        let count = instance_count(keys).ok_or_else(|| unknown(Cause::Instance))?;
        if count > limits::INSTANCES {
            return Err(unknown(Cause::Limit(Limit::Instances)));
        }
        self.charge(STEPS_PER_INSTANCE * count as u64);
        let mut instance = |key: Value, value| {
            self.instantiate(
                block,
                Some(InstanceKey {
                    key,
                    value,
                    is_past_limit: false,
                    was_read: Cell::default(),
                    unknown_repetition: None,
                }),
            )
        };
        let Some(members) = members(keys) else {
            return Ok(Value::tuple(
                (0..count)
                    .map(|index| instance(index.into(), None))
                    .collect(),
            ));
        };
        let entries = members.map(|(key, value)| {
            let key = if key.as_str().is_some() {
                key
            } else {
                value.clone()
            };
            (
                Key::from(key.as_str().unwrap_or_default()),
                instance(key, Some(value)),
            )
        });
        Ok(Value::object(entries.collect()))
    }

    fn instantiate(&mut self, block: &Instance<'w>, key: Option<InstanceKey>) -> Value {
        let handle = Handle(self.deferred.len());
        let instance = Instance {
            handle,
            env: Env {
                key: key.map(Rc::new),
                ..block.env.clone()
            },
            ..block.clone()
        };
        let label = format!("{}{}", instance.name, instance.key_suffix());
        self.deferred.push(Deferred::Instance(instance, None));
        Hole::new(handle, label, Cause::Computed)
            .with_shape(Shape::Deferred(handle))
            .into()
    }

    /// An attribute of an instance, or an instance of a block that is not expanded.
    pub(super) fn deferred_member(&mut self, handle: Handle, key: &Value, span: Span) -> Evaluated {
        // A name becomes part of a hole's label, which is shown, so a secret one counts as unknown.
        let is_secret = key.summary().secrecy.is_secret();
        let name = if is_secret { None } else { key.as_str() };
        let (block, cause) = match (&self.deferred[handle.0], name) {
            (Deferred::Unexpanded(block, cause), _) => (block.clone(), cause.clone()),
            (Deferred::Instance(instance, _), Some(name)) => {
                return self.instance_attribute(&instance.clone(), name, span);
            }
            (Deferred::Instance(..), None) => {
                return Ok(self.unknown_result(handle, std::slice::from_ref(key), Type::Any));
            }
        };
        self.assumed_success = true;
        self.memoised(Slot::Member(handle, key.fingerprint()), span, |evaluator| {
            let key = if is_secret {
                evaluator.fresh_hole("each.key", Cause::Instance).into()
            } else {
                key.clone()
            };
            let key = evaluator.key_among_unknown(&block, &cause, &key, span)?;
            Ok(evaluator.instantiate(&block, Some(key)))
        })
    }

    /// The key of an instance of a block whose `count` or `for_each` is the hole `keys`.
    fn key_among_unknown(
        &mut self,
        block: &Instance<'w>,
        keys: &Hole,
        key: &Value,
        span: Span,
    ) -> Result<InstanceKey, EvalError> {
        let all = Value::from(keys.clone());
        let (key, value, repetition) = if block.definition.expr("count").is_some() {
            let repetition = UnknownRepetition {
                count: all,
                is_kept: true.into(),
            };
            (key.convert(&Type::Number)?, None, repetition)
        } else {
            let key = key.convert(&Type::String)?;
            let mut element = self.element(keys, &key, "each.value", span)?;
            if matches!(keys.ty, Type::Set(_)) {
                element.value = key;
            }
            let repetition = UnknownRepetition {
                count: unknown_length(&all),
                is_kept: element.is_kept,
            };
            (
                element.key.convert(&Type::String)?,
                Some(element.value),
                repetition,
            )
        };
        Ok(InstanceKey {
            key,
            value,
            is_past_limit: keys.cause == Cause::Limit(Limit::Instances),
            was_read: Cell::default(),
            unknown_repetition: Some(repetition),
        })
    }

    pub fn instance_attribute(
        &mut self,
        instance: &Instance<'w>,
        name: &str,
        span: Span,
    ) -> Evaluated {
        self.memoised(
            Slot::Attribute(instance.handle, name.into()),
            span,
            |evaluator| match instance.section {
                Section::Module => evaluator.output(instance, name),
                _ => {
                    let own = evaluator.resource_attribute(instance, name)?;
                    Ok(evaluator.planned_or(instance, name, own))
                }
            },
        )
    }

    pub(super) fn instance_key(
        &mut self,
        root: &str,
        name: &str,
        span: Span,
        env: &Env,
    ) -> Evaluated {
        let key = match (root, &env.key) {
            ("each", Some(key)) if key.value.is_some() => key,
            ("count", Some(key)) if key.value.is_none() => key,
            _ => return Err(EvalError::invalid(format!("`{root}` has no meaning here"))),
        };
        key.was_read.set(true);
        if key.is_past_limit {
            self.memo.record(Input::Limit(Limit::Instances, span));
        }
        match (name, &key.value) {
            ("index", None) | ("key", Some(_)) => Ok(key.key.clone()),
            ("value", Some(value)) => value.clone().into_result(),
            _ => Err(EvalError::invalid(format!(
                "`{root}` has no attribute of that name"
            ))),
        }
    }
}

/// A block as if it had no `count` or `for_each`. It has no handle, so nothing can refer to it.
pub fn sole_instance<'w>(
    section: Section,
    definition: &Definition<'w>,
    scope: ScopeId,
) -> Instance<'w> {
    let name = match section {
        Section::Locals => "locals".to_owned(),
        _ => format!(
            "{}.{}",
            definition.block.kind,
            definition.block.labels.join(".")
        ),
    };
    Instance {
        handle: Handle(0),
        section,
        definition: definition.clone(),
        env: Env::of(scope),
        name: name.into(),
    }
}

/// How many instances a `count` or `for_each` of this value makes, if Terraform accepts it.
fn instance_count(keys: &Value) -> Option<usize> {
    if let Kind::Number(count) = &keys.kind {
        return usize::try_from(count.as_i64()?).ok();
    }
    if keys.origin.secrecy.is_secret() {
        return None;
    }
    if let Some(entries) = keys.as_entries() {
        return Some(entries.len());
    }
    let items = keys.as_items()?;
    let are_strings = items.iter().all(|item| item.as_str().is_some());
    are_strings.then_some(items.len())
}

fn handle_of(value: &Value) -> Option<Handle> {
    if let Shape::Deferred(handle) = value.as_hole()?.shape {
        Some(handle)
    } else {
        None
    }
}
