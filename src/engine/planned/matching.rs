//! Picks the planned payloads that say more than the code did, and gives each a place in the code.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::check::SinkUse;
use crate::engine::Checker;
use crate::eval::{Callee, Evaluator, ScopeId};
use crate::guard::guarded;
use crate::plan::address::AddressIndex;
use crate::plan::{Plan, PlannedResource, address};
use crate::sinks::imports::ignores_changes_to;
use crate::source::{Contents, Span};
use crate::syntax::prescan::Section;
use crate::workspace::Lookup;

#[derive(Default)]
pub struct PlannedUses<'s> {
    pub uses: Vec<SinkUse<'s>>,
    /// The sink uses of the code that these stand in for, by address and attribute.
    replaced: HashMap<(String, String), ReplacedUse>,
}

pub struct ReplacedUse {
    pub may_fail: bool,
}

/// How much of the way to a planned resource is in the code.
#[derive(Default)]
struct Whereabouts {
    /// The module calls on the way, outermost first.
    calls: Vec<Span>,
    has_block: bool,
}

impl<'s> PlannedUses<'s> {
    /// `own` are the sink uses of the code.
    pub fn select(
        checker: Checker<'s>,
        root: &Path,
        plan: &Plan,
        planned: Vec<(&PlannedResource, SinkUse<'s>)>,
        own: &[SinkUse<'s>],
    ) -> Self {
        let own_by_step = AddressIndex::new(own.iter().map(|it| (it.address.as_str(), it)));
        let mut own_by_address: HashMap<&str, Vec<&SinkUse>> = HashMap::new();
        for sink_use in own {
            own_by_address
                .entry(&sink_use.address)
                .or_default()
                .push(sink_use);
        }
        // A plan holds every secret in the clear, so reports get its name and none of its text.
        let plan_file = checker.sources().register(&plan.path, Contents::new(b""));
        let plan_place = plan_file.span().part(0..0);
        let mut evaluator = checker.has_code().then(|| checker.evaluator(root));
        let mut whereabouts: HashMap<String, Whereabouts> = HashMap::new();
        let mut selected = Self::default();
        let mut still_open = HashSet::new();
        for (resource, mut sink_use) in planned {
            let block = address::without_keys(&resource.address);
            let found = whereabouts.entry(block.clone()).or_insert_with(|| {
                let Some(evaluator) = &mut evaluator else {
                    return Whereabouts::default();
                };
                let search = || evaluator.traced(|evaluator| locate(evaluator, &block)).0;
                guarded(plan_place, search).unwrap_or_default()
            });
            sink_use.address = resource.address.clone();
            sink_use.other_places.clear();
            if !found.has_block {
                sink_use.calls = found.calls.clone();
                sink_use.span = sink_use.calls.pop().unwrap_or(plan_place);
                sink_use.block_name = block;
                selected.uses.push(sink_use);
                continue;
            }
            let of_block = match own_by_address.get(resource.address.as_str()) {
                Some(exact) => exact.clone(),
                None => own_by_step.around(&resource.address),
            };
            let open = open_counterparts(&sink_use, &of_block);
            if sink_use.value.is_known() {
                selected.complete(sink_use, &open);
            } else {
                still_open.extend(open.into_iter().map(key_of));
            }
        }
        selected.replaced.retain(|key, _| !still_open.contains(key));
        selected
    }

    pub fn replaced(&self, address: &str, attribute: &str) -> Option<&ReplacedUse> {
        self.replaced
            .get(&(address.to_owned(), attribute.to_owned()))
    }

    /// Takes a planned payload in place of those that the code gives only in part.
    fn complete(&mut self, mut planned: SinkUse<'s>, open: &[&SinkUse]) {
        let Some(first) = open.first() else { return };
        planned.span = first.span;
        planned.calls = first.calls.clone();
        planned.block_name = first.block_name.clone();
        for own in open {
            // Terraform's marks do not pass through a provider, as ours do.
            planned.value = planned.value.with_secrecy(own.value.summary().secrecy);
            let may_fail = own.value.summary().may_fail;
            self.replaced.insert(key_of(own), ReplacedUse { may_fail });
        }
        self.uses.push(planned);
    }
}

fn key_of(sink_use: &SinkUse) -> (String, String) {
    (sink_use.address.clone(), sink_use.attribute.clone())
}

/// Those sink uses of a block in the code that are the planned one, and are not known in full.
fn open_counterparts<'a, 's>(
    planned: &SinkUse,
    of_block: &[&'a SinkUse<'s>],
) -> Vec<&'a SinkUse<'s>> {
    let argument = address::names(&planned.attribute)
        .first()
        .map(|name| name.to_string());
    let mut found = of_block.to_vec();
    found.retain(|own| {
        address::is_instance_of(&planned.address, &own.address)
            && address::names(&own.attribute).first().copied() == argument.as_deref()
    });
    // Else the code gave a whole map or list as one hole.
    if found.iter().any(|own| own.attribute == planned.attribute) {
        found.retain(|own| own.attribute == planned.attribute);
    }
    found.retain(|own| {
        let is_settled =
            own.value.is_known() && own.assumed.is_empty() && own.conditions.is_empty();
        // Then the plan may hold an older payload than the code does.
        let is_frozen = own
            .instance
            .as_ref()
            .is_some_and(|it| ignores_changes_to(it, argument.as_slice()));
        !is_settled && !is_frozen
    });
    found
}

/// Follows an address without keys from the root module, as far as there is code.
fn locate(evaluator: &mut Evaluator, block: &str) -> Whereabouts {
    let sources = &evaluator.workspace.sources;
    let names = address::names(block);
    let mut found = Whereabouts::default();
    let (mut scope, mut rest) = (ScopeId::ROOT, &names[..]);
    while let ["module", name, inner @ ..] = rest {
        let module = evaluator.scope(scope).module;
        let Lookup::Found(call) = module.find(sources, Section::Module, &[name]) else {
            return found;
        };
        found.calls.push(call.header());
        let instances = evaluator.instances(Section::Module, &call, scope);
        let Some(Callee::Open(opened)) = instances.first().map(|(_, it)| evaluator.enter(it))
        else {
            return found;
        };
        (scope, rest) = (opened, inner);
    }
    let lookup = evaluator
        .scope(scope)
        .module
        .find(sources, Section::Resource, rest);
    found.has_block = matches!(lookup, Lookup::Found(_));
    found
}
