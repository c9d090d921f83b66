//! Which entries of the catalogue apply to a block.

use crate::catalog::{Catalog, MemberSelector, Placement, Sink};
use crate::eval::{Evaluator, Instance};
use crate::syntax::prescan::Section;
use crate::workspace::ModuleCall;

/// The way to one attribute, with every sink that reads it, so that it is evaluated once.
pub struct SinkPath<'w> {
    pub names: &'w [String],
    /// Each sink with the members that it selects. Of two that select one member, the first takes
    /// it.
    pub sinks: Vec<(&'w Sink, Option<&'w MemberSelector>)>,
}

/// The paths of a block whose first attribute or nested block is there.
pub fn sink_paths<'w>(
    catalog: &'w Catalog,
    instance: &Instance,
    call: Option<&ModuleCall>,
) -> Vec<SinkPath<'w>> {
    let definition = &instance.definition;
    let mut paths: Vec<SinkPath> = Vec::new();
    for sink in catalog
        .sinks
        .iter()
        .filter(|sink| !sink.at.is_modelled && is_placed_in(&sink.at, instance, call))
    {
        for attribute in &sink.at.attributes {
            let first = &attribute.names[0];
            if definition.expr(first).is_none() && definition.blocks(first).is_empty() {
                continue;
            }
            let entry = (sink, attribute.member.as_ref());
            match paths.iter_mut().find(|path| path.names == attribute.names) {
                Some(path) => path.sinks.push(entry),
                None => paths.push(SinkPath {
                    names: &attribute.names,
                    sinks: vec![entry],
                }),
            }
        }
    }
    for path in &mut paths {
        // A user's sink is added later than a built-in one, and wins over it.
        path.sinks.reverse();
        path.sinks.sort_by_key(|(_, selector)| match selector {
            None => 0,
            Some(MemberSelector::Named(_)) => 1,
            Some(MemberSelector::Every) => 2,
        });
    }
    paths
}

fn is_placed_in(at: &Placement, instance: &Instance, call: Option<&ModuleCall>) -> bool {
    let label = instance.definition.block.label(0);
    match instance.section {
        Section::Provider => at.providers.iter().any(|name| name == label),
        Section::Module => call.is_some_and(|call| is_input_of(at, call)),
        _ => at.resources.iter().any(|name| name == label),
    }
}

/// Whether a sink is an input of the release that a call selects.
fn is_input_of(at: &Placement, call: &ModuleCall) -> bool {
    if !at.is_input_of(call.source.address()) && !at.is_input_of(&call.source.registry_address()) {
        return false;
    }
    let Some(versions) = &at.module_versions else {
        return true;
    };
    call.versions
        .newest()
        .is_some_and(|release| versions.contain(&release.version))
}

/// What a module call asks for. The walk has reported anything that is wrong with it.
pub fn module_call<'w>(
    evaluator: &mut Evaluator<'w>,
    instance: &Instance<'w>,
) -> Option<ModuleCall> {
    if instance.section != Section::Module {
        return None;
    }
    let (call, _) = evaluator.traced(|evaluator| evaluator.requested_module(instance));
    call.ok()
}

/// A registry address ends with its provider, and a resource type starts with it.
pub fn provider_of(instance: &Instance, call: Option<&ModuleCall>) -> String {
    match call {
        Some(call) => call
            .source
            .registry_address()
            .split('/')
            .nth(2)
            .unwrap_or_default()
            .to_owned(),
        None => instance
            .definition
            .block
            .label(0)
            .split('_')
            .next()
            .unwrap_or_default()
            .to_owned(),
    }
}
