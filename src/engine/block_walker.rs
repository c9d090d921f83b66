//! Walks a root module and the instances of the modules that it calls, looking for blocks of some types.

use std::collections::{BTreeSet, HashSet};

use super::Checker;
use crate::eval::{Callee, Evaluator, Instance, ScopeId, Trace};
use crate::guard::guarded;
use crate::limits::Limit;
use crate::source::{FileId, Span};
use crate::syntax::prescan::Section;
use crate::value::Assumptions;
use crate::workspace::{Definition, Sought};

/// The circumstances in which a block exists.
#[derive(Clone, Default)]
pub struct ExistsWhen<'w> {
    /// What must hold for it to exist at all.
    pub assumed: Assumptions,
    /// Conditions that choose between it and others like it. For an instance, they matter only if its key is read.
    alternatives: Vec<(Assumptions, Option<Instance<'w>>)>,
    /// The files that decide these.
    pub files: HashSet<FileId>,
}

impl<'w> ExistsWhen<'w> {
    /// Narrows this to one of several instances or dynamic blocks, which exists under `own`.
    /// `all` holds the conditions of each of them. `None` if it cannot exist here.
    pub fn within<'a>(
        &self,
        own: &Assumptions,
        mut all: impl Iterator<Item = &'a Assumptions>,
        instance: Option<&Instance<'w>>,
    ) -> Option<Self> {
        let assumed = self.assumed.merged(own)?;
        let mut narrowed = self.clone();
        if own.is_empty() || all.all(|other| sides(other).eq(sides(own))) {
            narrowed.assumed = assumed;
        } else {
            narrowed.alternatives.push((own.clone(), instance.cloned()));
        }
        Some(narrowed)
    }

    pub fn conditions(&self) -> Assumptions {
        let mut conditions = Vec::new();
        for (assumptions, instance) in &self.alternatives {
            if instance.as_ref().is_none_or(Instance::key_was_read) {
                conditions.extend(assumptions.iter().cloned());
            }
        }
        Assumptions(conditions)
    }
}

/// Each condition's identity, with the side that is assumed.
fn sides(assumptions: &Assumptions) -> impl Iterator<Item = (u64, bool)> {
    assumptions.iter().map(|(guard, side)| (guard.id, *side))
}

pub type Visit<'a, 'w> = dyn FnMut(&mut Evaluator<'w>, &Instance<'w>, &ExistsWhen<'w>) + 'a;

pub struct BlockWalker<'a, 'w> {
    pub checker: Checker<'w>,
    pub types: &'a BTreeSet<String>,
    /// Also visit calls of the catalogue's modules that are not downloaded.
    pub visits_remote_calls: bool,
    /// What the walk itself ran into.
    pub trace: Trace,
}

impl<'w> BlockWalker<'_, 'w> {
    pub fn root(&mut self, evaluator: &mut Evaluator<'w>, visit: &mut Visit<'_, 'w>) {
        self.trace.problems.extend_from_slice(&evaluator.root().unreadable);
        self.scope(evaluator, ScopeId::ROOT, &ExistsWhen::default(), visit);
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
            let (blocks, problems) = module.select(self.checker.sources(), section, &is_sought);
            self.trace.problems.extend(problems.into_iter().cloned());
            for block in blocks {
                self.instances(evaluator, section, &block, scope, exists, visit);
            }
        }
        for call in self.calls_to_follow(evaluator, scope) {
            self.instances(evaluator, Section::Module, &call, scope, exists, visit);
        }
    }

    /// The calls in a scope that may lead to what is sought.
    fn calls_to_follow(&mut self, evaluator: &Evaluator<'w>, scope: ScopeId) -> Vec<Definition<'w>> {
        let resolver = evaluator.resolver();
        if !resolver.follows_calls() {
            return Vec::new();
        }
        let module = evaluator.scope(scope).module;
        let catalog = &self.checker.settings.catalog;
        let is_visited = |address: &str| self.visits_remote_calls && catalog.has_module(address);
        let sought = Sought { types: self.types, is_sought_address: &is_visited };
        let is_followed = |source: &str| resolver.may_lead_to(&module.folder, source, &sought);
        let (calls, problems) = module.calls(self.checker.sources(), &is_followed);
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
        let sources = self.checker.sources();
        let header = block.header();
        if scope == ScopeId::ROOT && sources.is_ignored(&sources.file(header.file).path, false) {
            return;
        }
        let expand = |evaluator: &mut Evaluator<'w>| evaluator.instances(section, block, scope);
        let Some((instances, trace)) = self.traced(evaluator, header, expand) else { return };
        for (assumptions, instance) in &instances {
            let all = instances.iter().map(|(assumptions, _)| assumptions);
            let Some(mut exists) = exists.within(assumptions, all, Some(instance)) else { continue };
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
                break;
            }
        }
    }

    /// Walks the module that a call leads to. If there is none, the call itself may be visited.
    fn enter(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        call: &Instance<'w>,
        exists: &ExistsWhen<'w>,
        visit: &mut Visit<'_, 'w>,
    ) {
        let header = call.definition.header();
        let Some((callee, _)) = self.traced(evaluator, header, |evaluator| evaluator.enter(call)) else { return };
        match callee {
            Callee::Open(inner) => self.scope(evaluator, inner, exists, visit),
            Callee::Unavailable(_) if self.visits_remote_calls => visit(evaluator, call, exists),
            Callee::Unavailable(_) => {}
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
