//! Finds each place in a root module where a value reaches a sink, and evaluates it.

use foldhash::HashSet;

use super::module_calls::CallReading;
use super::sink_paths::{SinkPath, module_call, provider_of, sink_paths};
use super::{Checker, Survey};
use crate::catalog::{DocumentSyntax, MemberSelector, Sink, SinkKind};
use crate::check::{EarlierKeys, RelatedValues, SinkUse};
use crate::eval::{Evaluator, Instance, Trace};
use crate::guard::guarded;
use crate::limits::Limit;
use crate::machine::Images;
use crate::platforms::PlatformValues;
use crate::sinks::members::{self, Member};
use crate::sinks::{BlockCursor, BlockWalker, Consumers, ExistsWhen, address_of};
use crate::source::Span;
use crate::syntax::prescan::Section;
use crate::value::{Cause, Value};

/// A value at a sink. Its address and conditions are known only once the whole root is walked,
/// since they depend on whether anything tells the block's instances apart.
pub(super) struct FoundValue<'w> {
    pub sink: &'w Sink,
    pub member: Member,
    pub span: Span,
    /// The whole attribute, of which `span` may be only an entry.
    pub attribute_span: Span,
    pub related: RelatedValues,
    pub exists_when: ExistsWhen<'w>,
}

/// The sink uses of a root module, and what was run into outside them.
pub fn collect<'w>(
    checker: Checker<'w>,
    evaluator: &mut Evaluator<'w>,
    survey: &mut Survey,
) -> (Vec<SinkUse<'w>>, Trace) {
    let catalog = checker.settings.catalog();
    let consumers = Consumers::find(catalog, evaluator);
    let mut found = Vec::new();
    let mut outside = Trace::default();
    let walker = BlockWalker::new(checker.settings.sink_types()).with_calls_of(catalog);
    let walk = walker.walk_noting_absences(evaluator, &mut |evaluator, instance, exists_when| {
        if !survey.visit(evaluator, instance) {
            return;
        }
        let call = module_call(evaluator, instance);
        let mut absorbed = Vec::new();
        if let Some(request) = &call {
            let reading = CallReading::of(checker, evaluator, instance, request, exists_when);
            if reading.found.is_empty() {
                outside.merge(&reading.trace);
            } else {
                found.push((
                    instance.clone(),
                    provider_of(instance, call.as_ref()),
                    reading.found,
                    reading.trace,
                ));
            }
            if reading.is_open {
                return;
            }
            absorbed = reading.absorbed;
        }
        for path in sink_paths(catalog, instance, call.as_ref()) {
            survey.note_attribute(&instance.definition, &path);
            if crate::sinks::imports::is_never_sent(evaluator, instance, path.names) {
                continue;
            }
            let mut reader = PathReader {
                instance,
                consumers: &consumers,
                images: &checker.settings.images,
                keys: EarlierKeys::default(),
                found: Vec::new(),
            };
            let read = || evaluator.traced(|evaluator| reader.read(evaluator, &path, exists_when));
            let outcome = guarded(instance.definition.header(), read);
            let values = reader.found.iter().map(|found| &found.member.value);
            evaluator.budget.refund(values);
            reader
                .found
                .retain(|found| !absorbed.contains(&found.member.value.fingerprint()));
            match outcome {
                Err(problem) => outside.problems.push(problem),
                Ok(((), trace)) if reader.found.is_empty() => {
                    survey.doubt(evaluator, instance, &trace.switches);
                    outside.merge(&trace);
                }
                Ok(((), trace)) => {
                    let provider = provider_of(instance, call.as_ref());
                    found.push((instance.clone(), provider, reader.found, trace));
                }
            }
        }
    });
    for absent in &walk.absent {
        let paths = sink_paths(catalog, &absent.stand_in, None);
        if absent.stand_in.section == Section::Module || !paths.is_empty() {
            survey.note_absence(evaluator, absent, &paths);
        }
    }
    let walk_trace = walk.trace;
    outside.merge(&walk_trace);
    let unopened = walk_trace
        .limits
        .iter()
        .filter(|(limit, _)| matches!(limit, Limit::ModuleInstances | Limit::ModuleDepth));
    outside.instances_left_out += unopened.count();
    evaluator.budget.start_rules();
    let mut uses = Vec::with_capacity(found.len());
    for (instance, provider, values, trace) in found {
        uses.extend(
            values
                .into_iter()
                .map(|value| value.into_use(evaluator, &instance, &provider, trace.clone())),
        );
    }
    super::shared_limits::share_limits(evaluator, &mut uses);
    (uses, outside)
}

/// Reads the values at one path of one instance.
struct PathReader<'a, 'w> {
    instance: &'a Instance<'w>,
    consumers: &'a Consumers<'w>,
    images: &'a Images,
    keys: EarlierKeys,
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
            let given = if given.is_null() {
                Some("")
            } else {
                given.as_str()
            };
            if !wanted.iter().any(|value| given == Some(value)) {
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
        let mut taken = HashSet::default();
        for &(sink, selector) in sinks {
            let is_part_of_attribute = selector.is_some() || cursor.rest.len() > 1;
            for mut member in members::select(name, whole, selector) {
                let part = (member.identity.clone(), &sink.at.json_key);
                if !sink.is_setting() && !taken.insert(part) {
                    continue;
                }
                match sink.as_document().map(|document| document.syntax) {
                    Some(DocumentSyntax::Map) => {
                        member.value = crate::eval::string_map_as_json(&member.value)
                    }
                    Some(DocumentSyntax::Text) => {
                        member.value =
                            evaluator.as_provider_marks(self.instance, name, member.value)
                    }
                    _ => {}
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
        let platform = PlatformValues::gather(
            evaluator,
            self.images,
            sink,
            cursor,
            self.instance,
            self.consumers,
        );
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
            SinkKind::Certificate(_)
            | SinkKind::Document(_)
            | SinkKind::KeyPairNames
            | SinkKind::Setting(_) => {}
        }
        related.without_failures()
    }

    /// The same user's key that this one repeats, if any.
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
        self.keys.add(user, key).into_iter().collect()
    }
}

/// A limit that left a hole in the value. What selects members, or joins text, has no trace to
/// record one in.
fn limit_within(value: &Value) -> Option<Limit> {
    value.holes().iter().find_map(|hole| match hole.cause {
        Cause::Limit(limit) => Some(limit),
        _ => None,
    })
}

impl<'w> FoundValue<'w> {
    fn into_use(
        self,
        evaluator: &Evaluator<'w>,
        instance: &Instance<'w>,
        provider: &str,
        mut trace: Trace,
    ) -> SinkUse<'w> {
        let (address, calls) = address_of(evaluator, instance);
        let mut other_places = Vec::new();
        if self.span != self.attribute_span {
            other_places.push((self.attribute_span, "the attribute".to_owned()));
        }
        trace.files.add_all(&self.exists_when.files);
        // Key pairs are looked up by their names, of which there may be too many.
        let has_many_names = matches!(self.sink.kind, SinkKind::KeyPairNames)
            && members::is_long_list(&self.member.value);
        if has_many_names {
            trace.limits.push((Limit::Members, self.span));
        }
        if trace.limits.is_empty()
            && let Some(limit) = limit_within(&self.member.value)
        {
            trace.limits.push((limit, self.span));
        }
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
            provider: provider.to_owned(),
            value: self.member.value,
            related: self.related,
            conditions: self.exists_when.conditions(),
            assumed: self.exists_when.assumed,
            trace,
            listed_only_if_large: self.member.is_unnamed_entry || is_readable_total,
            is_unlisted: false,
            switches: Vec::new(),
        }
    }
}
