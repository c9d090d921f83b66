//! The passes over a root module that together find all its values.
//!
//! The first reads the sinks as they are configured. Where defaults hide something, another pass
//! takes them for holes. Text with no sink is then read in the same way. Each pass has an evaluator
//! of its own, so none changes the results or the budget of an earlier one.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::collect::collect;
use super::strays::{SeenAtSinks, collect_strays};
use super::survey::{BlockPlace, SinkAttributes, place_of};
use super::{Checker, Survey};
use crate::check::SinkUse;
use crate::eval::{Evaluator, Trace};
use crate::limits;
use crate::sinks::CarrierSearch;
use crate::syntax::Name;
use crate::value::{EvalError, Step};
use crate::workspace::Definition;

pub struct Pass<'w> {
    pub evaluator: Evaluator<'w>,
    pub uses: Vec<SinkUse<'w>>,
    /// What was run into outside the uses.
    pub trace: Trace,
}

type Collect<'a, 'w> = dyn FnMut(&mut Evaluator<'w>, &mut Survey) -> (Vec<SinkUse<'w>>, Trace) + 'a;

/// An attribute of one block, in all its instances.
type UsePlace = (BlockPlace, String);

/// What the passes so far have made of a [`UsePlace`].
#[derive(Default)]
struct Sighting {
    has_text: bool,
    is_hidden: bool,
    /// The pass and the position of each use.
    uses: Vec<(usize, usize)>,
}

impl<'s> Checker<'s> {
    pub(super) fn passes(&self, root: &Path) -> (Vec<Pass<'s>>, SinkAttributes) {
        let mut passes = Vec::new();
        let workspace = &self.session.workspace;
        let unit = self.inputs.terragrunt_unit();
        let has_unit_call = unit.is_some_and(|unit| unit.unread_source.is_some());
        let has_signs = has_unit_call || workspace.reaches_text_signs(root);
        let may_hold_sinks = self.may_hold_sinks(root);
        if !self.has_code() || !has_signs && !may_hold_sinks {
            return (passes, SinkAttributes::default());
        }
        let module = workspace.module(root);
        let mut search = CarrierSearch::new(workspace, self.resolver(&module.folder), module);
        let mut sending_calls = HashSet::default();
        if has_signs {
            let carriers = search.of_root();
            let senders = carriers
                .senders
                .iter()
                .filter(|block| carriers.may_send(block));
            sending_calls.extend(senders.map(Definition::header));
        }
        let mut survey = Survey::new(sending_calls.clone());
        if may_hold_sinks {
            let mut of_sinks =
                |evaluator: &mut _, survey: &mut _| collect(*self, evaluator, survey);
            passes = self.until_nothing_hides(root, &mut survey, &mut of_sinks);
        }
        let sink_passes = passes.len();
        let is_exhausted = passes
            .iter()
            .any(|pass| pass.evaluator.is_past_root_budget());
        if has_signs && !is_exhausted {
            let uses = passes.iter().flat_map(|pass| &pass.uses);
            let seen = SeenAtSinks::new(uses, &survey.attributes.live);
            let mut of_strays = |evaluator: &mut _, survey: &mut _| {
                collect_strays(evaluator, survey, &mut search, &seen)
            };
            let more =
                self.until_nothing_hides(root, &mut Survey::new(sending_calls), &mut of_strays);
            passes.extend(more);
        }
        for pass in passes.iter_mut().skip(sink_passes.min(1)) {
            pass.trace.is_extra = true;
            for sink_use in &mut pass.uses {
                sink_use.trace.is_extra = true;
            }
        }
        (passes, survey.attributes)
    }

    fn until_nothing_hides(
        &self,
        root: &Path,
        survey: &mut Survey,
        collect: &mut Collect<'_, 's>,
    ) -> Vec<Pass<'s>> {
        let mut passes: Vec<Pass> = Vec::new();
        let mut sightings = HashMap::default();
        while passes.len() < limits::PASSES {
            let mut evaluator = self.evaluator(root);
            evaluator.doubted_defaults = survey.doubted.clone();
            let (uses, trace) = collect(&mut evaluator, survey);
            let mut pass = Pass {
                evaluator,
                uses,
                trace,
            };
            keep_what_is_new(&mut pass, &mut passes, &mut sightings, survey);
            survey.end_pass();
            let is_last = survey.doubted == pass.evaluator.doubted_defaults
                || pass.evaluator.is_past_root_budget();
            passes.push(pass);
            if is_last {
                break;
            }
        }
        passes
    }
}

/// Drops the uses that add nothing to the earlier passes, and has one pass list each place.
fn keep_what_is_new<'w>(
    pass: &mut Pass<'w>,
    earlier_passes: &mut [Pass<'w>],
    sightings: &mut HashMap<UsePlace, Sighting>,
    survey: &mut Survey,
) {
    let mut new: HashMap<UsePlace, Sighting> = HashMap::default();
    let room = Vec::with_capacity(pass.uses.len());
    for mut sink_use in std::mem::replace(&mut pass.uses, room) {
        let Some(instance) = sink_use.instance.clone() else {
            pass.uses.push(sink_use);
            continue;
        };
        let place = (
            place_of(&pass.evaluator, &instance),
            sink_use.attribute.clone(),
        );
        let has_text = sink_use
            .value
            .to_text()
            .is_ok_and(|text| text.has_known_piece());
        let earlier = sightings.get(&place);
        if let Some(earlier) = earlier {
            if !earlier.is_hidden || !has_text && !sink_use.value.summary().may_fail {
                continue;
            }
            if earlier.has_text || !has_text {
                sink_use.is_unlisted = true;
            } else {
                for &(number, position) in &earlier.uses {
                    earlier_passes[number].uses[position].is_unlisted = true;
                }
            }
        }
        let hiding = defaults_that_hide(&sink_use);
        survey.doubt(&pass.evaluator, &instance, &hiding);
        if !earlier_passes.is_empty() {
            sink_use.switches = survey.switches_of(&place.0);
            // The called module's own analysis lists it.
            sink_use.is_unlisted |= !has_text && !sink_use.calls.is_empty();
        }
        let had_text = earlier.is_some_and(|earlier| earlier.has_text);
        let sighting = new.entry(place).or_default();
        sighting.has_text |= has_text || had_text;
        sighting.is_hidden |= !hiding.is_empty();
        sighting.uses.push((earlier_passes.len(), pass.uses.len()));
        pass.uses.push(sink_use);
    }
    sightings.extend(new);
}

/// The defaults without which more might be seen of a value.
fn defaults_that_hide(sink_use: &SinkUse) -> BTreeSet<Name> {
    let SinkUse { value, trace, .. } = sink_use;
    let is_invalid = matches!(value.as_error(), Some(EvalError::Invalid { .. }));
    // A default that arrives unchanged would only give way to a hole.
    let is_left_blank = value.is_blank() && !value.origin.has(Step::Default);
    if is_invalid || is_left_blank {
        trace.defaults.clone()
    } else if sink_use.sink.as_payload().is_some() {
        trace.switches.clone()
    } else {
        BTreeSet::new()
    }
}
