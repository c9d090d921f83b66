//! A file's `inputs`, with those of its includes. Each input is evaluated by itself where the code
//! allows, so that only what reaches a sink is computed.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::includes::MergeStrategy;
use super::merge::deep_merge;
use crate::eval::memo::Input;
use crate::eval::{Env, Evaluator, ScopeId};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Entries, EntryMap, Hole, Key, Kind, Shape, Value};

/// The inputs of one file and its includes.
#[derive(Clone, Default)]
pub(super) struct InputTable<'w> {
    pub entries: BTreeMap<Key, InputEntry<'w>>,
    /// What any other input is: an unknown, or the error that keeps it from being known.
    pub rest: Option<Value>,
}

#[derive(Clone)]
pub(super) struct InputEntry<'w> {
    /// The value's expression, or else the nearest place to it.
    pub span: Span,
    /// To be merged deeply, weakest first.
    layers: Vec<InputLayer<'w>>,
}

#[derive(Clone)]
enum InputLayer<'w> {
    Written(&'w Expr, ScopeId),
    Computed(Value),
}

impl<'w> InputTable<'w> {
    fn unknown(rest: Value) -> Self {
        Self {
            entries: BTreeMap::new(),
            rest: Some(rest),
        }
    }

    fn set(&mut self, key: Key, span: Span, layer: InputLayer<'w>) {
        let layers = vec![layer];
        self.entries.insert(key, InputEntry { span, layers });
    }

    fn overlay(&mut self, stronger: Self) {
        // Inputs that are not known may replace any that are.
        if stronger.rest.is_some() {
            *self = stronger;
        } else {
            self.entries.extend(stronger.entries);
        }
    }

    fn overlay_deeply(&mut self, mut stronger: Self) {
        for (key, entry) in &mut stronger.entries {
            let weaker = match (self.entries.remove(key), &self.rest) {
                (Some(weaker), _) => weaker.layers,
                (None, Some(rest)) => vec![InputLayer::Computed(member_of(rest, key))],
                (None, None) => continue,
            };
            entry.layers.splice(..0, weaker);
        }
        self.overlay(stronger);
    }
}

fn member_of(rest: &Value, name: &str) -> Value {
    match rest.as_hole() {
        Some(hole) => Value::from(hole.derive(name)).with_secrecy(rest.origin.secrecy),
        None => rest.clone(),
    }
}

impl<'w> Evaluator<'w> {
    /// An input, which may be an error, and its place if it has one. `None` if it is not given.
    pub(super) fn input(&mut self, scope: ScopeId, name: &str) -> Option<(Value, Option<Span>)> {
        let table = self.input_table(scope);
        match table.entries.get(name) {
            Some(entry) => Some((self.entry_value(entry), Some(entry.span))),
            None => Some((member_of(table.rest.as_ref()?, name), None)),
        }
    }

    pub(super) fn all_inputs(&mut self, scope: ScopeId) -> Value {
        let table = self.input_table(scope);
        self.charge_for_entries(table.entries.len());
        let mut entries = EntryMap::new();
        for (name, entry) in &table.entries {
            entries.insert(name.clone(), self.entry_value(entry));
        }
        let Some(rest) = &table.rest else {
            return Value::object(entries.into());
        };
        match rest.as_hole() {
            Some(hole) => hole
                .derive(scope)
                .with_shape(Shape::object(entries.into()))
                .into(),
            None => rest.clone(),
        }
    }

    fn entry_value(&mut self, entry: &InputEntry<'w>) -> Value {
        self.memo.record(Input::File(entry.span.file));
        let mut merged = Value::null();
        for layer in &entry.layers {
            let value = match layer {
                InputLayer::Written(expr, scope) => self.eval(expr, &Env::of(*scope)).into(),
                InputLayer::Computed(value) => value.clone(),
            };
            if !merged.is_null() {
                self.charge_for(&merged);
                self.charge_for(&value);
            }
            merged = deep_merge(&merged, &value);
        }
        merged
    }

    pub(super) fn input_table(&mut self, scope: ScopeId) -> Rc<InputTable<'w>> {
        let (table, inputs) = match self.terragrunt.inputs.get(&scope) {
            Some(remembered) => remembered.clone(),
            None => self.isolated(|evaluator| Rc::new(evaluator.merged_table(scope))),
        };
        self.depend_on(inputs.clone());
        if self.exhausted().is_none() {
            let remembered = (table.clone(), inputs);
            self.terragrunt.inputs.insert(scope, remembered);
        }
        table
    }

    /// Terragrunt starts from the file's own inputs, and merges them over each include in turn,
    /// from the last to the first.
    fn merged_table(&mut self, scope: ScopeId) -> InputTable<'w> {
        let file = self.terragrunt_file(scope);
        let mut merged = match file.and_then(|file| file.body.attribute("inputs")) {
            Some(inputs) => self.table_of(&inputs.value, scope),
            None => InputTable::default(),
        };
        for include in self.includes(scope).iter().rev() {
            self.charge_for_entries(merged.entries.len());
            let mut weaker = match &include.scope {
                _ if include.strategy == MergeStrategy::NoMerge => continue,
                Ok(included) => self.merged_table(*included),
                Err(unknown) => InputTable::unknown(unknown.clone()),
            };
            if include.strategy == MergeStrategy::Deep {
                weaker.overlay_deeply(merged);
            } else {
                weaker.overlay(merged);
            }
            merged = weaker;
        }
        merged
    }

    fn table_of(&mut self, expr: &'w Expr, scope: ScopeId) -> InputTable<'w> {
        if let Some(limit) = self.exhausted() {
            return InputTable::unknown(self.cut_short(limit, expr.span));
        }
        let mut table = InputTable::default();
        match &expr.kind {
            ExprKind::Object(items) if items.iter().all(|(key, _)| key.as_literal().is_some()) => {
                self.charge_for_entries(items.len());
                for (key, value) in items {
                    let key = key.as_literal().unwrap_or_default().into();
                    table.set(key, value.span, InputLayer::Written(value, scope));
                }
            }
            ExprKind::Call(call) if &*call.name == "merge" && !call.expands_last => {
                for argument in &call.arguments {
                    table.overlay(self.table_of(argument, scope));
                }
            }
            _ => {
                let value = Value::from(self.eval(expr, &Env::of(scope)));
                table = self.table_of_value(&value, expr.span);
            }
        }
        table
    }

    fn table_of_value(&mut self, value: &Value, span: Span) -> InputTable<'w> {
        if let Kind::Failed(_) = value.kind {
            return InputTable::unknown(value.clone());
        }
        let unknown = Hole::from_operands("inputs", std::slice::from_ref(value));
        let unknown = Value::from(unknown).with_secrecy(value.origin.secrecy);
        let mut table = InputTable::default();
        let mut keys = BTreeSet::new();
        for (_, side) in value.sides() {
            keys.extend(
                side.known_entries()
                    .into_iter()
                    .flat_map(Entries::keys)
                    .cloned(),
            );
            if side.as_entries().is_none() && !side.is_null() {
                table.rest = Some(unknown.clone());
            }
        }
        self.charge_for_entries(keys.len());
        for key in keys {
            // Where a side lacks the key, it has a weaker value or the variable's default.
            let member = value.map_all_sides(&mut |side| match side
                .known_entries()
                .and_then(|entries| entries.get(&key))
            {
                Some(member) => member.clone(),
                None => member_of(&unknown, &key),
            });
            let place = self.place_of(&key, &member).unwrap_or(span);
            table.set(key, place, InputLayer::Computed(member));
        }
        table
    }

    /// The expression of an object's member if it stands beside its key, and else the key.
    fn place_of(&self, key: &str, member: &Value) -> Option<Span> {
        let Some(key_span) = member.key_span(key) else {
            return member.origin.span;
        };
        let follows_key = |value: &Span| {
            let between = Span::new(key_span.file, key_span.end as usize..value.start as usize);
            value.file == key_span.file
                && matches!(self.workspace.sources.text(between).trim(), "=" | ":")
        };
        Some(member.origin.span.filter(follows_key).unwrap_or(key_span))
    }
}
