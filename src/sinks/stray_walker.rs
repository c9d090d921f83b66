//! Walks a root module and its local modules, to the blocks that may carry a script or a
//! cloud-config to somewhere other than a sink.

use super::carriers::Carriers;
use super::{CarrierSearch, ExistsWhen, InstanceWalk};
use crate::eval::{Callee, Evaluator, Instance, ScopeId};
use crate::syntax::prescan::Section;
use crate::workspace::Module;

/// An instance of such a block.
pub struct Carrier<'a, 'w> {
    pub instance: &'a Instance<'w>,
    pub exists_when: &'a ExistsWhen<'w>,
    /// Those of its module.
    pub carriers: &'a Carriers<'w>,
    /// The module that it calls, if that can be read.
    pub callee: Option<&'w Module>,
}

type VisitCarrier<'a, 'w> = dyn FnMut(&mut Evaluator<'w>, &Carrier<'_, 'w>) + 'a;

struct StrayWalker<'a, 'w> {
    search: &'a mut CarrierSearch<'w>,
    visit: &'a mut VisitCarrier<'a, 'w>,
}

/// A call is visited after the blocks of its module.
pub fn walk_carriers<'a, 'w>(
    evaluator: &mut Evaluator<'w>,
    search: &'a mut CarrierSearch<'w>,
    visit: &'a mut VisitCarrier<'a, 'w>,
) -> InstanceWalk<'w> {
    let carriers = search.of_root();
    evaluator.followed_outputs = Some(search.outputs());
    evaluator.touched.extend(search.files_read());
    let mut walk = InstanceWalk::default();
    let exists = ExistsWhen::default();
    StrayWalker { search, visit }.scope(&mut walk, evaluator, ScopeId::ROOT, &carriers, &exists);
    walk
}

impl<'w> StrayWalker<'_, 'w> {
    fn scope(
        &mut self,
        walk: &mut InstanceWalk<'w>,
        evaluator: &mut Evaluator<'w>,
        scope: ScopeId,
        carriers: &Carriers<'w>,
        exists: &ExistsWhen<'w>,
    ) {
        walk.trace
            .problems
            .extend(carriers.problems.iter().copied().cloned());
        let mut blocks: Vec<_> = carriers.senders.iter().collect();
        let unit_call;
        if scope == ScopeId::ROOT {
            (unit_call, _) = evaluator.traced(Evaluator::unit_call);
            blocks.extend(carriers.others.iter().chain(&unit_call));
        }
        for block in blocks {
            walk.instances(
                evaluator,
                block,
                scope,
                exists,
                &mut |walk, evaluator, instance, exists_when| {
                    let callee = match instance.section {
                        Section::Module => {
                            self.enter(walk, evaluator, instance, carriers, exists_when)
                        }
                        _ => None,
                    };
                    let carrier = Carrier {
                        instance,
                        exists_when,
                        carriers,
                        callee,
                    };
                    (self.visit)(evaluator, &carrier);
                },
            );
        }
    }

    /// The call's module, if it can be read. Only one in the repository is walked.
    fn enter(
        &mut self,
        walk: &mut InstanceWalk<'w>,
        evaluator: &mut Evaluator<'w>,
        call: &Instance<'w>,
        carriers: &Carriers<'w>,
        exists: &ExistsWhen<'w>,
    ) -> Option<&'w Module> {
        let Some(Callee::Open(scope)) = walk.enter(evaluator, call) else {
            return None;
        };
        if let Some(inner) = self.search.of_call(carriers, &call.definition) {
            self.scope(walk, evaluator, scope, &inner, exists);
        }
        Some(evaluator.scope(scope).module)
    }
}
