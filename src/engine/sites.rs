//! Finds each place where a value reaches a sink, and evaluates it.

use std::collections::HashSet;

use super::attributes::{self, Holder};
use super::block_walker::{BlockWalker, ExistsWhen};
use super::consumers::Consumers;
use super::{Checker, companions};
use crate::catalog::{Kind, MemberSelector, Sink};
use crate::check::RelatedValue;
use crate::eval::{Evaluator, Instance, ScopeId, Trace};
use crate::guard::guarded;
use crate::source::Span;
use crate::syntax::prescan::Section;
use crate::value::{Assumptions, Value};
use crate::workspace::ModuleCall;

pub struct Site<'w> {
    pub sink: &'w Sink,
    /// From the root module, with the keys of the instances that differ.
    pub address: String,
    /// The block's own name, which no caller or key changes.
    pub block_name: String,
    pub attribute: String,
    /// The sink's expression.
    pub span: Span,
    /// Other places that belong to the sink, each with a label.
    pub related: Vec<(Span, String)>,
    /// The module calls that lead here, outermost first.
    pub calls: Vec<Span>,
    pub provider: String,
    pub value: Value,
    pub companions: Vec<(RelatedValue, Value)>,
    pub assumed: Assumptions,
    pub conditions: Assumptions,
    pub trace: Trace,
    /// It is one of a map's entries or a total, which are of interest only when they are large.
    pub listed_only_if_large: bool,
}

/// A value at a sink, before the block around it is known to the full.
pub struct Reached<'w> {
    pub sink: &'w Sink,
    pub attribute: String,
    pub span: Span,
    /// The whole attribute, if `span` is only an entry in it.
    pub attribute_span: Span,
    pub value: Value,
    pub companions: Vec<(RelatedValue, Value)>,
    pub place: ExistsWhen<'w>,
    pub listed_only_if_large: bool,
}

/// The sites of a root module, and what was run into outside them.
pub fn collect<'w>(checker: Checker<'w>, evaluator: &mut Evaluator<'w>) -> (Vec<Site<'w>>, Trace) {
    let consumers = Consumers::find(checker, evaluator);
    let mut walk = BlockWalker {
        checker,
        types: checker.settings.sink_types(),
        visits_remote_calls: true,
        trace: Trace::default(),
    };
    let (mut found, mut outside) = (Vec::new(), Trace::default());
    walk.root(evaluator, &mut |evaluator, instance, place| {
        for (names, sinks) in paths_of(checker, instance) {
            let reach = |evaluator: &mut Evaluator<'w>| reach(evaluator, instance, place, names, &sinks, &consumers);
            match guarded(instance.definition.header(), || evaluator.traced(reach)) {
                Ok((reached, trace)) if reached.is_empty() => outside.merge(&trace),
                Ok((reached, trace)) => {
                    found.extend(reached.into_iter().map(|reached| (instance.clone(), reached, trace.clone())))
                }
                Err(problem) => outside.problems.push(problem),
            }
        }
    });
    outside.merge(&walk.trace);
    // Only now is it known which instances were told apart.
    (
        found.into_iter().map(|(instance, reached, trace)| Site::new(evaluator, &instance, reached, trace)).collect(),
        outside,
    )
}

/// An instance's address from the root, and the calls on the way.
pub fn locate(evaluator: &Evaluator, instance: &Instance) -> (String, Vec<Span>) {
    let call_of = |scope: ScopeId| evaluator.scope(scope).call.as_ref();
    let mut chain: Vec<&Instance> = std::iter::successors(Some(instance), |inner| call_of(inner.env.scope)).collect();
    chain.reverse();
    let name = |instance: &&Instance| {
        format!("{}{}", instance.name, if instance.key_was_read() { instance.key_suffix() } else { String::new() })
    };
    let calls = chain[..chain.len() - 1].iter().map(|call| call.definition.header());
    (chain.iter().map(name).collect::<Vec<_>>().join("."), calls.collect())
}

impl<'w> Site<'w> {
    fn new(evaluator: &Evaluator<'w>, instance: &Instance<'w>, reached: Reached<'w>, mut trace: Trace) -> Self {
        let Reached { sink, attribute, span, attribute_span, value, companions, place, listed_only_if_large } = reached;
        let (address, calls) = locate(evaluator, instance);
        // A registry address ends with its provider, and a resource type starts with it.
        let provider = match module_call(instance) {
            Some(call) => call.source.address().split('/').nth(2).unwrap_or_default().to_owned(),
            None => instance.definition.block.label(0).split('_').next().unwrap_or_default().to_owned(),
        };
        let related =
            (span != attribute_span).then(|| (attribute_span, "the attribute".to_owned())).into_iter().collect();
        trace.files.extend(&place.files);
        let (block_name, conditions, assumed) = (instance.name.to_string(), place.conditions(), place.assumed);
        Self {
            sink,
            address,
            block_name,
            attribute,
            span,
            related,
            calls,
            provider,
            value,
            companions,
            assumed,
            conditions,
            trace,
            listed_only_if_large,
        }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        format!("{} of {}", self.attribute, self.address)
    }
}

fn module_call(instance: &Instance) -> Option<ModuleCall> {
    if instance.section != Section::Module {
        return None;
    }
    ModuleCall::of(&instance.definition)
}

/// Whether a sink is an input of the release that a call selects.
fn is_input_of(sink: &Sink, call: &ModuleCall) -> bool {
    if !sink.is_input_of(call.source.address()) {
        return false;
    }
    let Some(versions) = &sink.versions else { return true };
    call.versions.newest().is_some_and(|release| versions.contain(&release.version))
}

type Sinks<'w> = Vec<(&'w Sink, Option<&'w MemberSelector>)>;

/// The sinks of a block, grouped by the attribute that they read so that each is evaluated once.
fn paths_of<'w>(checker: Checker<'w>, instance: &Instance) -> Vec<(&'w [String], Sinks<'w>)> {
    let (definition, kind) = (&instance.definition, instance.definition.block.label(0));
    let call = module_call(instance);
    let applies = |sink: &&Sink| match instance.section {
        Section::Provider => sink.providers.iter().any(|name| name == kind),
        Section::Module => call.as_ref().is_some_and(|call| is_input_of(sink, call)),
        _ => sink.resources.iter().any(|name| name == kind),
    };
    let mut groups: Vec<(&[String], Sinks)> = Vec::new();
    for sink in checker.settings.catalog.sinks.iter().filter(applies) {
        for path in sink
            .attributes
            .iter()
            .filter(|path| definition.expr(&path.names[0]).is_some() || !definition.blocks(&path.names[0]).is_empty())
        {
            match groups.iter_mut().find(|(names, _)| *names == path.names) {
                Some((_, sinks)) => sinks.push((sink, path.key.as_ref())),
                None => groups.push((&path.names, vec![(sink, path.key.as_ref())])),
            }
        }
    }
    // The whole first, then named entries, then the rest. A user's sink comes before a built-in one.
    for (_, sinks) in &mut groups {
        sinks.reverse();
        sinks.sort_by_key(|(_, key)| key.map(|key| *key == MemberSelector::Every));
    }
    groups
}

fn reach<'w>(
    evaluator: &mut Evaluator<'w>,
    instance: &Instance<'w>,
    place: &ExistsWhen<'w>,
    names: &'w [String],
    sinks: &Sinks<'w>,
    consumers: &Consumers<'w>,
) -> Vec<Reached<'w>> {
    let mut reached = Vec::new();
    let mut earlier_keys = companions::EarlierKeys::default();
    for holder in Holder::new(&instance.definition, &instance.env, place, names).descend(evaluator) {
        let sinks: Sinks = sinks
            .iter()
            .copied()
            .filter(|(sink, _)| companions::applies(evaluator, sink, &holder, instance, consumers))
            .collect();
        let minds_absence = holder.rest.len() == 1 && sinks.iter().any(|(sink, _)| sink.sends_empty_in.is_some());
        let Some(attribute_span) =
            holder.span().or(minds_absence.then(|| holder.block.header())).filter(|_| !sinks.is_empty())
        else {
            continue;
        };
        for (path, whole) in holder.values(evaluator) {
            let mut taken = HashSet::new();
            for &(sink, key) in &sinks {
                for Member { identity, attribute, value, listed_only_if_large } in members(&path, &whole, key) {
                    if !taken.insert(identity) {
                        continue;
                    }
                    let is_inside =
                        |span: &Span| (key.is_some() || holder.rest.len() > 1) && attribute_span.contains(*span);
                    let span = value.origin.span.filter(is_inside).unwrap_or(attribute_span);
                    let mut companions = companions::gather(evaluator, sink, &holder, &whole, instance, consumers);
                    companions.extend(earlier_keys.before(evaluator, sink, &holder, &value));
                    let listed_only_if_large =
                        listed_only_if_large || sink.kind == Kind::Total && !attributes::is_unreadable(&value);
                    reached.push(Reached {
                        sink,
                        attribute,
                        span,
                        attribute_span,
                        value,
                        companions,
                        place: holder.place.clone(),
                        listed_only_if_large,
                    });
                }
            }
        }
    }
    reached
}

struct Member {
    /// The key or index; `None` for the whole value.
    identity: Option<String>,
    attribute: String,
    value: Value,
    listed_only_if_large: bool,
}

/// The parts of an attribute's value that a sink's key selects. A collection that cannot be read stands for them.
fn members(path: &str, whole: &Value, key: Option<&MemberSelector>) -> Vec<Member> {
    let keys = attributes::keys(whole);
    let entry = |name: &String, attribute, listed_only_if_large| Member {
        identity: Some(name.clone()),
        attribute,
        value: attributes::entry(whole, name),
        listed_only_if_large,
    };
    let mut members: Vec<Member> = match key {
        None => Vec::new(),
        Some(MemberSelector::Named(name)) => {
            keys.get(name).map(|name| entry(name, format!("{path}[\"{name}\"]"), false)).into_iter().collect()
        }
        Some(MemberSelector::Every) => {
            let element = |(index, value)| Member {
                identity: Some(format!("{index}")),
                attribute: format!("{path}[{index}]"),
                value,
                listed_only_if_large: false,
            };
            let entries = keys
                .iter()
                .take(crate::limits::INSTANCES)
                .map(|name| entry(name, attributes::keyed(path, whole, name), true));
            entries.chain(attributes::elements(whole).into_iter().enumerate().map(element)).collect()
        }
    };
    if key.is_none() || members.is_empty() && attributes::is_unreadable(whole) {
        members.push(Member {
            identity: None,
            attribute: path.to_owned(),
            value: whole.clone(),
            listed_only_if_large: false,
        });
    }
    members
}
