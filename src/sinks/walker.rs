//! Walks a root module and the instances of the modules that it calls, looking for blocks of some
//! types.

use std::collections::BTreeSet;

use super::ExistsWhen;
use crate::catalog::Catalog;
use crate::eval::{Callee, Evaluator, Instance, ScopeId, Trace};
use crate::guard::guarded;
use crate::limits::Limit;
use crate::source::Span;
use crate::syntax::prescan::Section;
use crate::workspace::{Definition, Sought};

pub type Visit<'a, 'w> = dyn FnMut(&mut Evaluator<'w>, &Instance<'w>, &ExistsWhen<'w>) + 'a;

pub struct BlockWalker<'a> {
    /// The resource and provider types to visit.
    types: &'a BTreeSet<String>,
    /// If set, calls are visited too, and so are those of its modules that are not downloaded.
    catalog: Option<&'a Catalog>,
    trace: Trace,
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
    pub fn new(types: &'a BTreeSet<String>) -> Self {
        Self {
            types,
            catalog: None,
            trace: Trace::default(),
        }
    }

    pub fn with_calls_of(self, catalog: &'a Catalog) -> Self {
        Self {
            catalog: Some(catalog),
            ..self
        }
    }

    /// Gives what the walk itself ran into.
    pub fn walk(mut self, evaluator: &mut Evaluator<'w>, visit: &mut Visit<'_, 'w>) -> Trace {
        self.trace
            .problems
            .extend_from_slice(&evaluator.root().unreadable);
        self.scope(evaluator, ScopeId::ROOT, &ExistsWhen::default(), visit);
        self.trace
    }

    fn scope(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        scope: ScopeId,
        exists: &ExistsWhen<'w>,
        visit: &mut Visit<'_, 'w>,
    ) {
        let module = evaluator.scope(scope).module;
        for section in [Section::Resource, Section::Provider] {
            let is_sought = |kind: &str| self.types.contains(kind);
            let (blocks, problems) =
                module.select(&evaluator.workspace.sources, section, &is_sought);
            self.trace.problems.extend(problems.into_iter().cloned());
            for block in blocks {
                self.instances(evaluator, section, &block, scope, exists, visit);
            }
        }
        let mut calls = self.calls_to_follow(evaluator, scope);
        if scope == ScopeId::ROOT {
            let (unit, trace) = evaluator.traced(Evaluator::unit_call);
            self.trace.merge(&trace);
            calls.extend(unit);
        }
        for call in calls {
            self.instances(evaluator, Section::Module, &call, scope, exists, visit);
        }
    }

    /// The calls in a scope that may lead to what is sought.
    fn calls_to_follow(
        &mut self,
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
        self.trace.problems.extend(problems.into_iter().cloned());
        calls
    }

    /// Visits the first instance of a block, and the others only if they could differ from it.
    fn instances(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        section: Section,
        block: &Definition<'w>,
        scope: ScopeId,
        exists: &ExistsWhen<'w>,
        visit: &mut Visit<'_, 'w>,
    ) {
        /// What a visit costs even if it evaluates nothing.
        const STEPS_PER_VISIT: u64 = 100;
        let sources = &evaluator.workspace.sources;
        let header = block.header();
        if scope == ScopeId::ROOT && sources.is_ignored(&sources.file(header.file).path, false) {
            return;
        }
        let expand = |evaluator: &mut Evaluator<'w>| evaluator.instances(section, block, scope);
        let Some((instances, trace)) = self.traced(evaluator, header, expand) else {
            return;
        };
        for (index, (assumptions, instance)) in instances.iter().enumerate() {
            let all = instances.iter().map(|(assumptions, _)| assumptions);
            let Some(mut exists) = exists.within(assumptions, all, Some(instance)) else {
                continue;
            };
            exists.files.extend(&trace.files);
            exists.files.insert(header.file);
            evaluator.charge(STEPS_PER_VISIT);
            if section == Section::Module {
                self.enter(evaluator, instance, &exists, visit);
            } else {
                visit(evaluator, instance, &exists);
            }
            if !instance.key_was_read() {
                break;
            }
            if evaluator.is_past_root_budget() {
                self.trace.limits.push((Limit::RootSteps, header));
                self.trace.instances_left_out += instances.len() - index - 1;
                break;
            }
        }
    }

    /// Walks the module that a call leads to, if any. The call itself may be visited first.
    fn enter(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        call: &Instance<'w>,
        exists: &ExistsWhen<'w>,
        visit: &mut Visit<'_, 'w>,
    ) {
        let header = call.definition.header();
        let Some((callee, _)) = self.traced(evaluator, header, |evaluator| evaluator.enter(call))
        else {
            return;
        };
        if self.catalog.is_some() {
            visit(evaluator, call, exists);
        }
        if let Callee::Open(inner) = callee {
            self.scope(evaluator, inner, exists, visit);
        }
    }

    /// Runs `work`, and keeps what it ran into. `None` if it panicked.
    fn traced<T>(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        span: Span,
        work: impl FnOnce(&mut Evaluator<'w>) -> T,
    ) -> Option<(T, Trace)> {
        match guarded(span, || evaluator.traced(work)) {
            Ok((result, trace)) => {
                self.trace.merge(&trace);
                Some((result, trace))
            }
            Err(problem) => {
                self.trace.problems.push(problem);
                None
            }
        }
    }
}
