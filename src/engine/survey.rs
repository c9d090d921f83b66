//! What the passes over one root module have seen so far, and which defaults hide more.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::sink_paths::SinkPath;
use crate::eval::{Evaluator, Instance};
use crate::sinks::AbsentBlock;
use crate::source::Span;
use crate::syntax::Name;
use crate::syntax::prescan::Section;
use crate::workspace::{Definition, ModuleSource};

/// The headers of the calls that lead to a block, and then its own.
pub type BlockPlace = Vec<Span>;

#[derive(Default)]
pub struct Survey {
    /// The defaults that the next pass takes for holes.
    pub(super) doubted: BTreeSet<Name>,
    /// The root's calls that may be given a script or a cloud-config. Behind any other, a local
    /// module's own analysis sees all that another pass would.
    sending_calls: HashSet<Span>,
    /// The blocks that earlier passes have seen all of.
    settled: HashSet<BlockPlace>,
    visited: HashSet<BlockPlace>,
    hiding: HashSet<BlockPlace>,
    /// The defaults that leave each block without an instance.
    switches: HashMap<BlockPlace, BTreeSet<Name>>,
    pub(super) attributes: SinkAttributes,
}

/// The expressions of the attributes that are sinks.
#[derive(Clone, Default)]
pub struct SinkAttributes {
    /// In blocks that have an instance.
    pub live: HashSet<Span>,
    /// Those for payloads in blocks that have none.
    pub absent: HashSet<Span>,
}

pub fn place_of(evaluator: &Evaluator, instance: &Instance) -> BlockPlace {
    let mut steps = evaluator.calls_to(instance.env.scope);
    steps.push(instance);
    steps.iter().map(|step| step.definition.header()).collect()
}

impl Survey {
    pub(super) fn new(sending_calls: HashSet<Span>) -> Self {
        Self {
            sending_calls,
            ..Self::default()
        }
    }

    fn is_worth_another_pass(&self, evaluator: &Evaluator, instance: &Instance) -> bool {
        let calls = evaluator.calls_to(instance.env.scope);
        let outermost = calls.first().copied().unwrap_or(instance);
        let source = outermost.definition.literal("source");
        let is_local_call = outermost.section == Section::Module
            && source.is_some_and(|source| ModuleSource::parse(&source).is_local());
        !is_local_call || self.sending_calls.contains(&outermost.definition.header())
    }

    /// Whether this pass has anything to learn from an instance.
    pub fn visit(&mut self, evaluator: &Evaluator, instance: &Instance) -> bool {
        let place = place_of(evaluator, instance);
        if self.settled.contains(&place) {
            return false;
        }
        self.visited.insert(place);
        true
    }

    /// Notes that defaults hide something in an instance.
    pub fn doubt(&mut self, evaluator: &Evaluator, instance: &Instance, defaults: &BTreeSet<Name>) {
        if !defaults.is_empty() && self.is_worth_another_pass(evaluator, instance) {
            self.doubted.extend(defaults.iter().cloned());
            self.hiding.insert(place_of(evaluator, instance));
        }
    }

    pub fn note_attribute(&mut self, block: &Definition, path: &SinkPath) {
        self.attributes.live.extend(first_span(block, path));
    }

    pub fn note_absence(
        &mut self,
        evaluator: &Evaluator,
        absent: &AbsentBlock,
        paths: &[SinkPath],
    ) {
        let AbsentBlock { stand_in, defaults } = absent;
        for path in paths {
            if path
                .sinks
                .iter()
                .any(|(sink, _)| sink.as_payload().is_some())
            {
                self.attributes
                    .absent
                    .extend(first_span(&stand_in.definition, path));
            }
        }
        if !self.is_worth_another_pass(evaluator, stand_in) {
            return;
        }
        self.doubted.extend(defaults.iter().cloned());
        let switches = self.switches.entry(place_of(evaluator, stand_in));
        switches.or_default().extend(defaults.iter().cloned());
    }

    /// The defaults that leave a block, or a call on the way to it, without an instance.
    pub(super) fn switches_of(&self, place: &[Span]) -> Vec<Name> {
        let mut names = BTreeSet::new();
        for length in 1..=place.len() {
            names.extend(
                self.switches
                    .get(&place[..length])
                    .into_iter()
                    .flatten()
                    .cloned(),
            );
        }
        names.into_iter().collect()
    }

    pub(super) fn end_pass(&mut self) {
        let seen_whole = self
            .visited
            .drain()
            .filter(|place| !self.hiding.contains(place));
        self.settled.extend(seen_whole);
        self.hiding.clear();
    }
}

/// The attribute or the nested block that a path starts with.
fn first_span(block: &Definition, path: &SinkPath) -> Option<Span> {
    let name = path.names.first()?;
    match block.expr(name) {
        Some(expr) => Some(expr.span),
        None => Some(block.blocks(name).first()?.header),
    }
}
