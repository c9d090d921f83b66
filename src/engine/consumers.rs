//! Finds the resources that refer to a launch template or a snippet, and so decide what its payload must be.

use super::Checker;
use super::attributes::Holder;
use super::block_walker::{BlockWalker, ExistsWhen};
use crate::catalog::{Consumer, Role};
use crate::check::RelatedValue;
use crate::eval::{Evaluator, Instance, Trace};
use crate::guard::guarded;
use crate::value::{Assumptions, Value};
use crate::workspace::Sought;

#[derive(Default)]
pub struct Consumers<'w>(Vec<Use<'w>>);

struct Use<'w> {
    consumer: &'w Consumer,
    /// The id or name that it refers to.
    reference: Value,
    /// The conditions under which it exists, and refers to that.
    world: Assumptions,
    image_type: Value,
}

impl<'w> Consumers<'w> {
    pub fn find(checker: Checker<'w>, evaluator: &mut Evaluator<'w>) -> Self {
        let (catalog, mut uses) = (&checker.settings.catalog, Vec::new());
        let types = catalog.consumer_types();
        let sought = Sought { types: &types, is_sought_address: &|_| false };
        if evaluator.resolver().may_hold(&evaluator.root().folder, &sought) {
            // What goes wrong on this walk costs only knowledge of a consumer, so it is not reported.
            let mut walk = BlockWalker { checker, types: &types, visits_remote_calls: false, trace: Trace::default() };
            walk.root(evaluator, &mut |evaluator, instance, place| {
                for consumer in catalog
                    .consumers
                    .iter()
                    .filter(|consumer| consumer.resources.iter().any(|kind| kind == instance.definition.block.label(0)))
                {
                    let found = guarded(instance.definition.header(), || {
                        evaluator.traced(|evaluator| uses_by(evaluator, consumer, instance, place))
                    });
                    uses.extend(found.map(|(found, _)| found).unwrap_or_default());
                }
            });
        }
        Self(uses)
    }

    /// A companion for each use of a resource.
    pub fn of(&self, evaluator: &mut Evaluator<'w>, target: &Instance<'w>) -> Vec<(RelatedValue, Value)> {
        let candidates =
            self.0.iter().filter(|used| used.consumer.of.iter().any(|kind| kind == target.definition.block.label(0)));
        evaluator.charge(self.0.len() as u64);
        let mut companions: Vec<(Role, Value)> = Vec::new();
        for used in candidates.filter(|used| refers_to(evaluator, &used.reference, target)) {
            let when_used =
                used.world.iter().rev().fold(Value::tuple(vec![used.image_type.clone()]), |value, (guard, side)| {
                    if *side {
                        Value::choice(guard, value, Value::null())
                    } else {
                        Value::choice(guard, Value::null(), value)
                    }
                });
            if !companions
                .iter()
                .any(|(role, known)| *role == used.consumer.role && known.fingerprint() == when_used.fingerprint())
            {
                companions.push((used.consumer.role, when_used));
            }
        }
        companions.into_iter().map(|(role, value)| (RelatedValue::UsedBy(role), value)).collect()
    }
}

fn uses_by<'w>(
    evaluator: &mut Evaluator<'w>,
    consumer: &'w Consumer,
    instance: &Instance<'w>,
    place: &ExistsWhen<'w>,
) -> Vec<Use<'w>> {
    let image_type = consumer
        .image_type
        .as_ref()
        .map_or(Ok(Value::null()), |name| evaluator.argument_of(&instance.definition, name, &instance.env));
    let mut uses = Vec::new();
    for path in &consumer.references {
        for holder in Holder::new(&instance.definition, &instance.env, place, &path.names).descend(evaluator) {
            let sides = holder.values(evaluator).into_iter().flat_map(|(_, value)| value.sides());
            for (world, reference) in sides.filter(|(_, reference)| !reference.is_null()) {
                let world =
                    holder.place.assumed.merged(&holder.place.conditions()).and_then(|exists| exists.merged(&world));
                uses.extend(world.map(|world| Use {
                    consumer,
                    reference,
                    world,
                    image_type: image_type.clone().into(),
                }));
            }
        }
    }
    uses
}

fn refers_to<'w>(evaluator: &mut Evaluator<'w>, reference: &Value, target: &Instance<'w>) -> bool {
    if let Some(owner) = evaluator.owner_of(reference) {
        let is_same_block =
            owner.env.scope == target.env.scope && owner.definition.header() == target.definition.header();
        return is_same_block && (owner.handle == target.handle || !target.key_was_read());
    }
    let name = evaluator.argument_of(&target.definition, "name", &target.env);
    name.is_ok_and(|name| name.as_text().is_some() && name.fingerprint() == reference.fingerprint())
}
