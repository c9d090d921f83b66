//! Finds each place in a root module where a value reaches a sink, and evaluates it.

use std::collections::HashSet;

use super::Checker;
use super::sink_paths::{SinkPath, provider_of, sink_paths};
use crate::catalog::{MemberSelector, Sink, SinkKind};
use crate::check::{RelatedValues, SinkUse};
use crate::eval::{Evaluator, Instance, Trace};
use crate::guard::guarded;
use crate::limits;
use crate::platforms::PlatformValues;
use crate::sinks::members::{self, Member};
use crate::sinks::{BlockCursor, BlockWalker, Consumers, ExistsWhen, address_of};
use crate::source::Span;
use crate::value::Value;

/// A value at a sink. Its address and conditions are known only once the whole root is walked,
/// since they depend on whether anything tells the block's instances apart.
struct FoundValue<'w> {
    sink: &'w Sink,
    member: Member,
    span: Span,
    /// The whole attribute, of which `span` may be only an entry.
    attribute_span: Span,
    related: RelatedValues,
    exists_when: ExistsWhen<'w>,
}

/// The sink uses of a root module, and what was run into outside them.
pub fn collect<'w>(
    checker: Checker<'w>,
    evaluator: &mut Evaluator<'w>,
) -> (Vec<SinkUse<'w>>, Trace) {
    let catalog = &checker.settings.catalog;
    let consumers = Consumers::find(catalog, evaluator);
    let mut found = Vec::new();
    let mut outside = Trace::default();
    let walker = BlockWalker::new(checker.settings.sink_types()).with_calls_of(catalog);
    let walk_trace = walker.walk(evaluator, &mut |evaluator, instance, exists_when| {
        for path in sink_paths(catalog, instance) {
            if crate::sinks::imports::is_never_sent(evaluator, instance, path.names) {
                continue;
            }
            let mut reader = PathReader {
                instance,
                consumers: &consumers,
                keys: Vec::new(),
                found: Vec::new(),
            };
            let read = || evaluator.traced(|evaluator| reader.read(evaluator, &path, exists_when));
            match guarded(instance.definition.header(), read) {
                Err(problem) => outside.problems.push(problem),
                Ok(((), trace)) if reader.found.is_empty() => outside.merge(&trace),
                Ok(((), trace)) => found.push((instance.clone(), reader.found, trace)),
            }
        }
    });
    outside.merge(&walk_trace);
    let mut uses = Vec::new();
    for (instance, values, trace) in found {
        uses.extend(
            values
                .into_iter()
                .map(|value| value.into_use(evaluator, &instance, trace.clone())),
        );
    }
    (uses, outside)
}

/// Reads the values at one path of one instance.
struct PathReader<'a, 'w> {
    instance: &'a Instance<'w>,
    consumers: &'a Consumers<'w>,
    /// The public keys so far, each with the fingerprint of its user.
    keys: Vec<(u64, Value)>,
    found: Vec<FoundValue<'w>>,
}

impl<'w> PathReader<'_, 'w> {
    fn read(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        path: &SinkPath<'w>,
        exists_when: &ExistsWhen<'w>,
    ) {
        for cursor in BlockCursor::follow(evaluator, self.instance, exists_when, path.names) {
            let mut sinks = path.sinks.clone();
            sinks.retain(|(sink, _)| self.applies(evaluator, sink, &cursor));
            if sinks.is_empty() {
                continue;
            }
            let minds_absence = cursor.rest.len() == 1
                && sinks
                    .iter()
                    .any(|(sink, _)| sink.refuses.unset_in.is_some());
            let attribute_span = match cursor.span() {
                Some(span) => span,
                None if minds_absence => cursor.block.header(),
                None => continue,
            };
            for (name, whole) in cursor.values(evaluator) {
                self.read_members(evaluator, &cursor, &sinks, attribute_span, &name, &whole);
            }
        }
    }

    /// Whether the block is one that the sink is about.
    fn applies(
        &self,
        evaluator: &mut Evaluator<'w>,
        sink: &Sink,
        cursor: &BlockCursor<'_, 'w>,
    ) -> bool {
        for (name, wanted) in &sink.at.only_if {
            let given = cursor.argument(evaluator, name);
            if !wanted.iter().any(|value| given.as_str() == Some(value)) {
                return false;
            }
        }
        !sink.at.needs_consumer || !self.consumers.of(evaluator, self.instance).is_empty()
    }

    /// Gives each member of an attribute's value to the first sink that selects it.
    fn read_members(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        cursor: &BlockCursor<'_, 'w>,
        sinks: &[(&'w Sink, Option<&'w MemberSelector>)],
        attribute_span: Span,
        name: &str,
        whole: &Value,
    ) {
        let mut taken = HashSet::new();
        for &(sink, selector) in sinks {
            let is_part_of_attribute = selector.is_some() || cursor.rest.len() > 1;
            for member in members::select(name, whole, selector) {
                if !taken.insert(member.identity.clone()) {
                    continue;
                }
                let span = match member.value.origin.span {
                    Some(own) if is_part_of_attribute && attribute_span.contains(own) => own,
                    _ => attribute_span,
                };
                let related = self.related(evaluator, sink, cursor, whole, &member.value);
                let exists_when = cursor.exists_when.clone();
                self.found.push(FoundValue {
                    sink,
                    member,
                    span,
                    attribute_span,
                    related,
                    exists_when,
                });
            }
        }
    }

    /// `whole` is the value of the attribute that `value` is, or is in.
    fn related(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        sink: &Sink,
        cursor: &BlockCursor<'_, 'w>,
        whole: &Value,
        value: &Value,
    ) -> RelatedValues {
        let platform =
            PlatformValues::gather(evaluator, sink, cursor, self.instance, self.consumers);
        let mut related = RelatedValues::of_platform(platform);
        match &sink.kind {
            SinkKind::Payload(payload) => {
                if let Some(key) = &payload.encoding_key {
                    related.encoding_key = members::entry(whole, &key.name);
                }
            }
            SinkKind::Total { shares_limit_with } => {
                related.shared = shares_limit_with
                    .iter()
                    .map(|name| cursor.argument(evaluator, name))
                    .collect();
            }
            SinkKind::SshKey(key) => {
                related.earlier_keys =
                    self.earlier_keys(evaluator, cursor, key.user_attribute.as_deref(), value);
            }
            SinkKind::Certificate(_) | SinkKind::KeyPairNames => {}
        }
        related.without_failures()
    }

    /// The same user's keys before this one, which is then remembered too.
    fn earlier_keys(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        cursor: &BlockCursor<'_, 'w>,
        user_attribute: Option<&str>,
        key: &Value,
    ) -> Vec<Value> {
        // Keys on different sides of a condition are never in one list.
        if key.summary().choices > 0
            || key.summary().may_fail
            || !cursor.exists_when.conditions().is_empty()
        {
            return Vec::new();
        }
        let user = user_attribute.map_or(0, |name| cursor.argument(evaluator, name).fingerprint());
        let recent = self.keys.iter().rev().take(limits::COMPARED_KEYS);
        let earlier = recent
            .filter(|(owner, _)| *owner == user)
            .map(|(_, key)| key.clone())
            .collect();
        self.keys.push((user, key.clone()));
        earlier
    }
}

impl<'w> FoundValue<'w> {
    fn into_use(
        self,
        evaluator: &Evaluator<'w>,
        instance: &Instance<'w>,
        mut trace: Trace,
    ) -> SinkUse<'w> {
        let (address, calls) = address_of(evaluator, instance);
        let mut other_places = Vec::new();
        if self.span != self.attribute_span {
            other_places.push((self.attribute_span, "the attribute".to_owned()));
        }
        trace.files.extend(&self.exists_when.files);
        let is_readable_total = self.sink.is_total() && !members::is_unreadable(&self.member.value);
        SinkUse {
            sink: self.sink,
            instance: Some(instance.clone()),
            address,
            block_name: instance.name.to_string(),
            attribute: self.member.path,
            span: self.span,
            other_places,
            calls,
            provider: provider_of(instance),
            value: self.member.value,
            related: self.related,
            conditions: self.exists_when.conditions(),
            assumed: self.exists_when.assumed,
            trace,
            listed_only_if_large: self.member.is_unnamed_entry || is_readable_total,
        }
    }
}
