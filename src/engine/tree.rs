//! Walks a root module and the instances of the modules that it calls, looking for blocks of some types.

use std::collections::{BTreeSet, HashSet};

use super::Session;
use crate::eval::{Callee, Evaluator, Instance, ScopeId, Trace};
use crate::guard::guarded;
use crate::limits::Limit;
use crate::source::{FileId, Span};
use crate::syntax::prescan::Section;
use crate::value::Assumptions;
use crate::workspace::{Calls, Definition, is_local_source, registry_address};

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
    /// The place of one of several things that are generated under `worlds`, unless it cannot exist.
    pub fn within<'a>(
        &self,
        world: &Assumptions,
        worlds: impl Iterator<Item = &'a Assumptions>,
        instance: Option<&Instance<'w>>,
    ) -> Option<Self> {
        let sides = |world: &Assumptions| world.iter().map(|(guard, side)| (guard.id, *side)).collect::<Vec<_>>();
        let assumed = self.assumed.merged(world)?;
        let mut place = self.clone();
        if world.is_empty() || worlds.into_iter().all(|other| sides(other) == sides(world)) {
            place.assumed = assumed;
        } else {
            place.alternatives.push((world.clone(), instance.cloned()));
        }
        Some(place)
    }

    pub fn conditions(&self) -> Assumptions {
        let relevant =
            self.alternatives.iter().filter(|(_, instance)| instance.as_ref().is_none_or(Instance::key_was_read));
        Assumptions(relevant.flat_map(|(world, _)| world.iter().cloned()).collect())
    }
}

pub type Visit<'a, 'w> = dyn FnMut(&mut Evaluator<'w>, &Instance<'w>, &ExistsWhen<'w>) + 'a;

pub struct Walk<'a, 'w> {
    pub session: &'w Session<'w>,
    pub types: &'a BTreeSet<String>,
    /// Also visit calls of the catalogue's modules that are not downloaded.
    pub visits_remote_calls: bool,
    /// What the walk itself ran into.
    pub trace: Trace,
}

impl<'w> Walk<'_, 'w> {
    pub fn root(&mut self, evaluator: &mut Evaluator<'w>, visit: &mut Visit<'_, 'w>) {
        self.trace.problems.extend_from_slice(&evaluator.root().unreadable);
        self.scope(evaluator, ScopeId::ROOT, &ExistsWhen::default(), visit);
    }

    fn scope(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        scope: ScopeId,
        place: &ExistsWhen<'w>,
        visit: &mut Visit<'_, 'w>,
    ) {
        let (session, module) = (self.session, evaluator.scope(scope).module);
        for section in [Section::Resource, Section::Provider] {
            let (blocks, problems) = module.select(session.sources(), section, &|kind| self.types.contains(kind));
            self.trace.problems.extend(problems.into_iter().cloned());
            for block in blocks {
                self.instances(evaluator, section, &block, scope, place, &mut |_, evaluator, instance, place| {
                    visit(evaluator, instance, place)
                });
            }
        }
        if session.workspace.inputs.calls == Calls::None {
            return;
        }
        let has_downloads = !evaluator.installed().is_empty();
        let leads_somewhere = |source: &str| match session.workspace.local_module(&module.folder, source) {
            _ if !is_local_source(source) => {
                has_downloads
                    || self.visits_remote_calls && session.settings.catalog.has_module(&registry_address(source))
            }
            Ok(folder) => has_downloads || session.may_hold(&folder, self.types, self.visits_remote_calls),
            Err(_) => false,
        };
        let (calls, problems) = module.calls(session.sources(), &leads_somewhere);
        self.trace.problems.extend(problems.into_iter().cloned());
        for call in calls {
            self.instances(evaluator, Section::Module, &call, scope, place, &mut |walk, evaluator, instance, place| {
                match walk.traced(evaluator, call.header(), |evaluator| evaluator.enter(instance)) {
                    Some((Callee::Open(inner), _)) => walk.scope(evaluator, inner, place, visit),
                    Some(_) if walk.visits_remote_calls => visit(evaluator, instance, place),
                    _ => {}
                }
            });
        }
    }

    fn traced<T>(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        span: Span,
        work: impl FnOnce(&mut Evaluator<'w>) -> T,
    ) -> Option<(T, Trace)> {
        let outcome =
            guarded(span, || evaluator.traced(work)).map_err(|problem| self.trace.problems.push(problem)).ok()?;
        self.trace.merge(&outcome.1);
        Some(outcome)
    }

    /// Visits the first instance of a block, and the others only if they could differ from it.
    fn instances(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        section: Section,
        block: &Definition<'w>,
        scope: ScopeId,
        place: &ExistsWhen<'w>,
        visit: &mut dyn FnMut(&mut Self, &mut Evaluator<'w>, &Instance<'w>, &ExistsWhen<'w>),
    ) {
        /// What a visit costs even if it evaluates nothing.
        const STEPS_PER_VISIT: u64 = 100;
        let (sources, header) = (self.session.sources(), block.header());
        if scope == ScopeId::ROOT && sources.is_ignored(&sources.file(header.file).path, false) {
            return;
        }
        let Some((instances, trace)) =
            self.traced(evaluator, header, |evaluator| evaluator.instances(section, block, scope))
        else {
            return;
        };
        for (world, instance) in &instances {
            let Some(mut place) = place.within(world, instances.iter().map(|(world, _)| world), Some(instance)) else {
                continue;
            };
            place.files.extend(trace.files.iter().chain([&header.file]));
            evaluator.charge(STEPS_PER_VISIT);
            visit(self, evaluator, instance, &place);
            if !instance.key_was_read() {
                break;
            }
            if evaluator.is_past_root_budget() {
                self.trace.limits.push((Limit::RootSteps, header));
                break;
            }
        }
    }
}
