//! Visits the instances of blocks, and keeps what that runs into.

use std::collections::BTreeSet;

use super::ExistsWhen;
use crate::eval::{Callee, Evaluator, Instance, ScopeId, Trace, sole_instance};
use crate::guard::guarded;
use crate::limits::Limit;
use crate::source::Span;
use crate::syntax::Name;
use crate::syntax::prescan::Section;
use crate::workspace::Definition;

/// What a visit costs even if it evaluates nothing.
const STEPS_PER_VISIT: u64 = 100;

#[derive(Default)]
pub struct InstanceWalk<'w> {
    pub trace: Trace,
    pub absent: Vec<AbsentBlock<'w>>,
}

/// A block that has no instance.
pub struct AbsentBlock<'w> {
    pub stand_in: Instance<'w>,
    /// The root variables whose defaults have a part in that.
    pub defaults: BTreeSet<Name>,
}

type VisitInstance<'a, 'w> =
    dyn FnMut(&mut InstanceWalk<'w>, &mut Evaluator<'w>, &Instance<'w>, &ExistsWhen<'w>) + 'a;

impl<'w> InstanceWalk<'w> {
    /// Visits the first instance of a block, and the others only if they could differ from it.
    pub(super) fn instances(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        block: &Definition<'w>,
        scope: ScopeId,
        exists: &ExistsWhen<'w>,
        visit: &mut VisitInstance<'_, 'w>,
    ) {
        let sources = &evaluator.workspace.sources;
        let header = block.header();
        // The call that stands for a Terragrunt unit has a keyword of its own.
        let section = Section::named(block.block.kind.as_bytes()).unwrap_or(Section::Module);
        if scope == ScopeId::ROOT && sources.is_ignored_file(header.file) {
            return;
        }
        let expand = |evaluator: &mut Evaluator<'w>| evaluator.instances(section, block, scope);
        let Some((instances, trace)) = self.traced(evaluator, header, expand) else {
            return;
        };
        if instances.is_empty() {
            self.absent.push(AbsentBlock {
                stand_in: sole_instance(section, block, scope),
                defaults: trace.defaults.clone(),
            });
        }
        for (index, (assumptions, instance)) in instances.iter().enumerate() {
            let all = instances.iter().map(|(assumptions, _)| assumptions);
            let Some(mut exists) = exists.within(assumptions, all, Some(instance)) else {
                continue;
            };
            exists.files.add_all(&trace.files);
            exists.files.insert(header.file);
            evaluator.charge(STEPS_PER_VISIT);
            visit(self, evaluator, instance, &exists);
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

    /// What a call leads to. `None` if finding out panicked.
    pub(super) fn enter(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        call: &Instance<'w>,
    ) -> Option<Callee> {
        let header = call.definition.header();
        let (callee, _) = self.traced(evaluator, header, |evaluator| evaluator.enter(call))?;
        Some(callee)
    }

    /// Runs `work`, and keeps what it ran into. `None` if it panicked.
    fn traced<T>(
        &mut self,
        evaluator: &mut Evaluator<'w>,
        span: Span,
        work: impl FnOnce(&mut Evaluator<'w>) -> T,
    ) -> Option<(T, Trace)> {
        let (result, trace) = guarded_work(evaluator, span, &mut self.trace, work)?;
        self.trace.merge(&trace);
        Some((result, trace))
    }
}

/// Runs `work` with a trace of its own. If it panics, that becomes a problem of `outside`.
pub(super) fn guarded_work<'w, T>(
    evaluator: &mut Evaluator<'w>,
    span: Span,
    outside: &mut Trace,
    work: impl FnOnce(&mut Evaluator<'w>) -> T,
) -> Option<(T, Trace)> {
    match guarded(span, || evaluator.traced(work)) {
        Ok(done) => Some(done),
        Err(problem) => {
            outside.problems.push(problem);
            None
        }
    }
}
