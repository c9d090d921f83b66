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
    for sink in sinks_in(catalog, instance, call) {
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

fn sinks_in<'w>(
    catalog: &'w Catalog,
    instance: &Instance,
    call: Option<&ModuleCall>,
) -> Vec<&'w Sink> {
    let label = instance.definition.block.label(0);
    let is_listed = |types: &[String]| types.iter().any(|name| name == label);
    let mut sinks = match instance.section {
        Section::Module => call.map_or(Vec::new(), |call| inputs_of(catalog, call)),
        _ => catalog.sinks_in(label),
    };
    sinks.retain(|sink| match instance.section {
        _ if sink.at.is_modelled => false,
        Section::Module => true,
        Section::Provider => is_listed(&sink.at.providers),
        _ => is_listed(&sink.at.resources),
    });
    sinks
}

/// The sinks that are inputs of the release that a call selects.
fn inputs_of<'w>(catalog: &'w Catalog, call: &ModuleCall) -> Vec<&'w Sink> {
    let addresses = [call.source.address(), &call.source.registry_address()];
    let mut sinks = catalog.module_sinks();
    sinks.retain(|sink| addresses.iter().any(|address| sink.at.is_input_of(address)));
    sinks.retain(|sink| covers_release(&sink.at, call));
    sinks
}

fn covers_release(at: &Placement, call: &ModuleCall) -> bool {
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
