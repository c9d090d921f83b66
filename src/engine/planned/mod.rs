//! Checks a root module with a plan.
//!
//! The code is checked as always, with the plan's values in its holes, so that findings stand where
//! their faults are written. Then the planned payloads are checked where the code could not give
//! them whole: in modules that are not here, and where holes are left.

mod matching;
mod module;
mod root;

use std::path::Path;

use super::collect::collect;
use super::{Analysis, Checker, Survey};
use crate::check::SinkUse;
use crate::eval::{Evaluator, SuppliedValues, Trace};
use crate::finding::{Certainty, Finding};
use crate::plan::address::AddressIndex;
use crate::plan::{Plan, address};
use matching::PlannedUses;
use module::PlannedModule;

pub fn variables(plan: &Plan) -> SuppliedValues {
    let mut supplied = SuppliedValues::new();
    for (name, planned) in plan.variables() {
        supplied.insert(name.to_owned(), planned.to_value(&format!("var.{name}")));
    }
    supplied
}

impl<'s> Checker<'s> {
    /// Adds what the plan shows to the analysis of the code, whose sink uses are `own`.
    pub(super) fn check_plan(&self, root: &Path, own: &[SinkUse<'s>], analysis: &mut Analysis) {
        let Some((mut evaluator, planned, trace)) = self.planned_uses(root, own) else {
            return;
        };
        let mut of_plan = Analysis::default();
        self.check_uses(root, &mut evaluator, &planned.uses, &mut of_plan);
        of_plan.add_trace(&trace, "the plan");
        // The generated module is nothing that the user could look at.
        for problem in of_plan.problems.iter_mut().chain(&mut of_plan.notes) {
            problem
                .span
                .take_if(|span| self.sources().file(span.file).is_argument());
        }

        // The plan shows what was only possible, and that an evaluation does succeed.
        analysis.findings.retain(|finding| {
            let replaced = planned.replaced(&finding.address, &finding.attribute);
            replaced.is_none_or(|it| finding.certainty == Certainty::Proven && !it.may_fail)
        });
        analysis
            .payloads
            .retain(|it| planned.replaced(&it.address, &it.attribute).is_none());
        let known = analysis.findings.iter().chain(&analysis.ignored);
        let known = AddressIndex::new(known.map(|it| (it.address.as_str(), it)));
        of_plan.findings.retain(|finding| {
            let around = known.around(&finding.address);
            !around.iter().any(|earlier| repeats(finding, earlier))
        });
        for finding in &mut of_plan.findings {
            finding.fix = None;
            finding.is_from_plan = true;
        }
        analysis.append(of_plan);
    }

    /// The sink uses of the code, with the planned ones in place of those that they complete.
    pub(super) fn with_planned_uses(&self, root: &Path, own: Vec<SinkUse<'s>>) -> Vec<SinkUse<'s>> {
        let Some((_, planned, _)) = self.planned_uses(root, &own) else {
            return own;
        };
        let mut uses = own;
        uses.retain(|it| planned.replaced(&it.address, &it.attribute).is_none());
        uses.extend(planned.uses);
        uses
    }

    /// `None` without a plan. No fix can change a plan, so proofs do without its payloads.
    fn planned_uses(
        &self,
        root: &Path,
        own: &[SinkUse<'s>],
    ) -> Option<(Evaluator<'s>, PlannedUses<'s>, Trace)> {
        let plan = self.inputs.plan.as_deref()?;
        if self.session.request.covers_everything {
            return None;
        }
        let workspace = &self.session.workspace;
        let generated = PlannedModule::of(plan, self.settings.sink_types());
        let module = workspace.generated_module(root, "plan", &generated.text);
        let mut evaluator = Evaluator::new(workspace, module, self.inputs);
        evaluator.supply(generated.variables);
        let (uses, mut trace) = collect(*self, &mut evaluator, &mut Survey::default());
        trace.problems.extend(generated.problems);
        let mut found = Vec::new();
        for sink_use in uses {
            if let Some(resource) = generated.resources.get(&sink_use.block_name) {
                found.push((*resource, sink_use));
            }
        }
        let planned = PlannedUses::select(*self, root, plan, found, own);
        Some((evaluator, planned, trace))
    }
}

/// Whether a planned payload's fault was found in the code, at its resource or at a call of the
/// module that holds it.
fn repeats(planned: &Finding, earlier: &Finding) -> bool {
    if planned.rule.name != earlier.rule.name
        || !address::is_within(&planned.address, &earlier.address)
    {
        return false;
    }
    planned.attribute == earlier.attribute
        || !address::is_instance_of(&planned.address, &earlier.address)
}
