//! Walks a root module and the instances of the modules that it calls, looking for blocks of some
//! types.

use foldhash::HashSet;

use super::{ExistsWhen, InstanceWalk};
use crate::catalog::Catalog;
use crate::eval::{Callee, Evaluator, Instance, ScopeId, Trace};
use crate::source::Span;
use crate::syntax::prescan::Section;
use crate::workspace::{Definition, Sought};

pub type Visit<'a, 'w> = dyn FnMut(&mut Evaluator<'w>, &Instance<'w>, &ExistsWhen<'w>) + 'a;

pub struct BlockWalker<'a> {
    /// The resource and provider types to visit.
    types: &'a HashSet<String>,
    /// If set, calls are visited too, and so are those of its modules that are not downloaded.
    catalog: Option<&'a Catalog>,
}

/// An instance's address from the root, and the calls on the way. Keys that nothing has read are
/// left out.
pub fn address_of(evaluator: &Evaluator, instance: &Instance) -> (String, Vec<Span>) {
    let calls = evaluator.calls_to(instance.env.scope);
    let mut names = Vec::new();
    for step in calls.iter().copied().chain([instance]) {
        let key = if step.key_was_read() {
            step.key_suffix()
        } else {
            String::new()
        };
        names.push(format!("{}{key}", step.name));
    }
    (
        names.join("."),
        calls.iter().map(|call| call.definition.header()).collect(),
    )
}

impl<'a, 'w> BlockWalker<'a> {
    pub fn new(types: &'a HashSet<String>) -> Self {
        Self {
            types,
            catalog: None,
        }
    }

    pub fn with_calls_of(self, catalog: &'a Catalog) -> Self {
        Self {
            catalog: Some(catalog),
            ..self
        }
    }

    /// Gives what the walk itself ran into.
    pub fn walk(self, evaluator: &mut Evaluator<'w>, visit: &mut Visit<'_, 'w>) -> Trace {
        self.walk_noting_absences(evaluator, visit).trace
    }

    pub fn walk_noting_absences(
        self,
        evaluator: &mut Evaluator<'w>,
        visit: &mut Visit<'_, 'w>,
    ) -> InstanceWalk<'w> {
        let mut walk = InstanceWalk::default();
        walk.trace
            .problems
            .extend_from_slice(&evaluator.root().unreadable);
        let exists = ExistsWhen::default();
        self.scope(&mut walk, evaluator, ScopeId::ROOT, &exists, visit);
        walk
    }

    fn scope(
        &self,
        walk: &mut InstanceWalk<'w>,
        evaluator: &mut Evaluator<'w>,
        scope: ScopeId,
        exists: &ExistsWhen<'w>,
        visit: &mut Visit<'_, 'w>,
    ) {
        let module = evaluator.scope(scope).module;
        let mut blocks = Vec::new();
        for section in [Section::Resource, Section::Provider] {
            let is_sought = |kind: &str| self.types.contains(kind);
            let (found, problems) =
                module.select(&evaluator.workspace.sources, section, &is_sought);
            walk.trace.problems.extend(problems.into_iter().cloned());
            blocks.extend(found);
        }
        blocks.extend(self.calls_to_follow(walk, evaluator, scope));
        if scope == ScopeId::ROOT {
            let (unit, trace) = evaluator.traced(Evaluator::unit_call);
            walk.trace.merge(&trace);
            blocks.extend(unit);
        }
        for block in &blocks {
            walk.instances(
                evaluator,
                block,
                scope,
                exists,
                &mut |walk, evaluator, instance, exists| {
                    if instance.section != Section::Module {
                        return visit(evaluator, instance, exists);
                    }
                    let Some(callee) = walk.enter(evaluator, instance) else {
                        return;
                    };
                    if self.catalog.is_some() {
                        visit(evaluator, instance, exists);
                    }
                    if let Callee::Open(inner) = callee {
                        self.scope(walk, evaluator, inner, exists, visit);
                    }
                },
            );
        }
    }

    /// The calls in a scope that may lead to what is sought.
    fn calls_to_follow(
        &self,
        walk: &mut InstanceWalk<'w>,
        evaluator: &Evaluator<'w>,
        scope: ScopeId,
    ) -> Vec<Definition<'w>> {
        let resolver = evaluator.resolver();
        if !resolver.follows_calls() {
            return Vec::new();
        }
        let module = evaluator.scope(scope).module;
        let is_visited = |address: &str| {
            self.catalog
                .is_some_and(|catalog| catalog.has_module(address))
        };
        let sought = Sought {
            types: self.types,
            is_sought_address: &is_visited,
        };
        let is_followed = |source: &str| resolver.may_lead_to(&module.folder, source, &sought);
        let (calls, problems) = module.calls(&evaluator.workspace.sources, &is_followed);
        walk.trace.problems.extend(problems.into_iter().cloned());
        calls
    }
}
