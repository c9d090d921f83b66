//! The instances that `count` and `for_each` make of resources and module calls.
//!
//! An instance is an unknown value with a handle: its attributes are computed only when they are asked for.

use std::cell::Cell;
use std::rc::Rc;

use super::loops::members;
use super::memo::{Input, Slot};
use super::{Env, Evaluated, Evaluator, ScopeId};
use crate::limits::{self, Limit};
use crate::source::Span;
use crate::syntax::Name;
use crate::syntax::prescan::Section;
use crate::value::{Assumptions, Cause, EvalError, Handle, Hole, Key, Kind, Shape, Type, Value};
use crate::workspace::Definition;

pub struct InstanceKey {
    key: Value,
    /// `each.value`; `None` under `count`.
    value: Option<Value>,
    /// The key is unknown because there are more instances than the limit.
    is_past_limit: bool,
    was_read: Cell<bool>,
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
        match self.env.key.as_ref().map(|key| &key.key) {
            Some(Value { kind: Kind::Number(index), .. }) => format!("[{index}]"),
            Some(key) => key.as_str().map_or(String::new(), |key| format!("[{}]", serde_json::Value::from(key))),
            None => String::new(),
        }
    }

    /// Whether anything evaluated so far could tell this instance from its siblings.
    pub fn key_was_read(&self) -> bool {
        self.env.key.as_ref().is_some_and(|key| key.was_read.get())
    }
}

pub enum Deferred<'w> {
    /// With the module instance that it has opened, if it is a call.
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
        self.memoised(Slot::Resource(scope, section, kind.clone(), name.clone()), span, |evaluator| {
            let label = format!("{}{kind}.{name}", if section == Section::Data { "data." } else { "" });
            let lookup = evaluator.scope(scope).module.find(&evaluator.workspace.sources, section, &[kind, name]);
            Ok(match evaluator.declared(lookup, scope, &label) {
                Ok(definition) => evaluator.expand(section, definition, &label, scope),
                Err(unknown) => unknown,
            })
        })
    }

    /// The instances of a block, each with the conditions under which it exists.
    pub fn instances(
        &mut self,
        section: Section,
        definition: &Definition<'w>,
        scope: ScopeId,
    ) -> Vec<(Assumptions, Instance<'w>)> {
        let (block, span) = (definition.block, definition.header());
        let (first, second) = (Name::from(block.label(0)), Name::from(block.label(1)));
        let all = match section {
            Section::Module => self.memoised(Slot::Named(scope, section, first.clone()), span, |evaluator| {
                evaluator.module_call(scope, &first)
            }),
            Section::Provider => Ok(self.expand(section, definition.clone(), &format!("provider.{first}"), scope)),
            _ => self.resource(scope, section, &first, &second, span),
        };
        let mut instances = Vec::new();
        for (assumptions, side) in Value::from(all).sides() {
            let handles =
                side.as_items().map(<[Value]>::to_vec).or_else(|| Some(side.as_entries()?.values().cloned().collect()));
            for handle in handles.unwrap_or_else(|| vec![side]).iter().filter_map(handle_of) {
                instances.extend(self.representative(handle, span).map(|instance| (assumptions.clone(), instance)));
            }
        }
        instances
    }

    fn representative(&mut self, handle: Handle, span: Span) -> Option<Instance<'w>> {
        match &self.deferred[handle.0] {
            Deferred::Instance(instance, _) => Some(instance.clone()),
            Deferred::Unexpanded(block, _) => {
                let label = if block.definition.expr("count").is_some() { "count.index" } else { "each.key" };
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

    pub(super) fn module_instance(&self, value: &Value) -> Option<Instance<'w>> {
        self.instance_at(handle_of(value)?).filter(|instance| instance.section == Section::Module)
    }

    fn instance_at(&self, handle: Handle) -> Option<Instance<'w>> {
        if let Deferred::Instance(instance, _) = &self.deferred[handle.0] { Some(instance.clone()) } else { None }
    }

    pub(super) fn is_instance(&self, handle: Handle) -> bool {
        matches!(self.deferred[handle.0], Deferred::Instance(..))
    }

    /// A block as a value: one instance, or a tuple or object of them.
    pub(super) fn expand(&mut self, section: Section, definition: Definition<'w>, name: &str, scope: ScopeId) -> Value {
        self.memo.record(Input::File(definition.header().file));
        let (count, for_each) = (definition.expr("count"), definition.expr("for_each"));
        let block = Instance { handle: Handle(0), section, definition, env: Env::of(scope), name: name.into() };
        let Some(repetition) = count.or(for_each) else { return self.instantiate(&block, None) };
        let keys = self.eval(repetition, &block.env);
        let keys =
            Value::from(if count.is_some() { keys.and_then(|count| count.convert(&Type::Number)) } else { keys });
        keys.map_all_sides(&mut |keys| {
            self.expand_known(&block, keys).unwrap_or_else(|cause| {
                let handle = Handle(self.deferred.len());
                self.deferred.push(Deferred::Unexpanded(block.clone(), cause));
                Hole::new(handle, name, Cause::Instance).with_shape(Shape::Deferred(handle)).into()
            })
        })
    }

    /// Fails with the reason if the keys are not known. Keys that are invalid count as unknown: a placeholder may be why.
    fn expand_known(&mut self, block: &Instance<'w>, keys: &Value) -> Result<Value, Rc<Hole>> {
        let unknown = |cause| Rc::new(Hole::new((block.env.scope, &block.name), "each.value", cause));
        let count = match &keys.kind {
            Kind::Unknown(hole) => return Err(hole.clone()),
            Kind::Number(count) => count.as_i64().and_then(|count| usize::try_from(count).ok()),
            _ if keys.origin.secrecy.is_secret() => None,
            Kind::Mapping(mapping) => Some(mapping.entries.len()),
            _ => keys.as_items().filter(|items| items.iter().all(|item| item.as_str().is_some())).map(<[Value]>::len),
        };
        let count = count.ok_or_else(|| unknown(Cause::Instance))?;
        if count > limits::INSTANCES {
            return Err(unknown(Cause::Limit(Limit::Instances)));
        }
        self.charge(4 * count as u64);
        let mut instance = |key: Value, value| {
            self.instantiate(block, Some(InstanceKey { key, value, is_past_limit: false, was_read: Cell::default() }))
        };
        let Some(members) = members(keys) else {
            return Ok(Value::tuple((0..count).map(|index| instance(index.into(), None)).collect()));
        };
        let entries = members.map(|(key, value)| {
            let key = if key.as_str().is_some() { key } else { value.clone() };
            (Key::from(key.as_str().unwrap_or_default()), instance(key, Some(value)))
        });
        Ok(Value::object(entries.collect()))
    }

    fn instantiate(&mut self, block: &Instance<'w>, key: Option<InstanceKey>) -> Value {
        let handle = Handle(self.deferred.len());
        let instance = Instance { handle, env: Env { key: key.map(Rc::new), ..block.env.clone() }, ..block.clone() };
        let label = format!("{}{}", instance.name, instance.key_suffix());
        self.deferred.push(Deferred::Instance(instance, None));
        Hole::new(handle, label, Cause::Computed).with_shape(Shape::Deferred(handle)).into()
    }

    /// An attribute of an instance, or an instance of a block that is not expanded.
    pub(super) fn deferred_member(&mut self, handle: Handle, key: &Value, span: Span) -> Evaluated {
        // A name becomes part of a hole's label, which is shown.
        let name = key.as_str().filter(|_| !key.summary().secrecy.is_secret());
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
            let is_counted = block.definition.expr("count").is_some();
            let key = if key.summary().secrecy.is_secret() {
                evaluator.fresh_hole("each.key", Cause::Instance).into()
            } else {
                key.clone()
            };
            let value = Hole::new((handle, key.fingerprint()), "each.value", cause.cause.clone())
                .of_type(cause.ty.member(None));
            let key = InstanceKey {
                is_past_limit: cause.cause == Cause::Limit(Limit::Instances),
                key: key.convert(if is_counted { &Type::Number } else { &Type::String })?,
                value: (!is_counted).then(|| value.into()),
                was_read: Cell::default(),
            };
            Ok(evaluator.instantiate(&block, Some(key)))
        })
    }

    pub fn instance_attribute(&mut self, instance: &Instance<'w>, name: &str, span: Span) -> Evaluated {
        self.memoised(Slot::Attribute(instance.handle, name.into()), span, |evaluator| match instance.section {
            Section::Module => evaluator.output(instance, name),
            _ => evaluator.resource_attribute(instance, name),
        })
    }

    pub(super) fn instance_key(&mut self, root: &str, name: &str, span: Span, env: &Env) -> Evaluated {
        let key = env.key.as_ref().filter(|key| key.value.is_some() == (root == "each"));
        let key = key.ok_or_else(|| EvalError::invalid(format!("`{root}` has no meaning here")))?;
        key.was_read.set(true);
        if key.is_past_limit {
            self.memo.record(Input::Limit(Limit::Instances, span));
        }
        match (name, &key.value) {
            ("index", None) | ("key", Some(_)) => Ok(key.key.clone()),
            ("value", Some(value)) => Ok(value.clone()),
            _ => Err(EvalError::invalid(format!("`{root}` has no attribute of that name"))),
        }
    }
}

fn handle_of(value: &Value) -> Option<Handle> {
    if let Shape::Deferred(handle) = value.as_hole()?.shape { Some(handle) } else { None }
}
