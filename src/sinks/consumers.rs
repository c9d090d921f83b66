//! Finds the resources that refer to a launch template or a snippet, and so decide what its payload
//! must be.

use super::{BlockCursor, BlockWalker, ExistsWhen};
use crate::catalog::{Catalog, Consumer, Role};
use crate::eval::{Evaluator, Instance};
use crate::guard::guarded;
use crate::value::{Assumptions, Value};
use crate::workspace::Sought;

/// Every reference that a consumer makes in one root module.
pub struct Consumers<'w>(Vec<ConsumerReference<'w>>);

struct ConsumerReference<'w> {
    consumer: &'w Consumer,
    instance: Instance<'w>,
    /// The id or name that it refers to.
    target: Value,
    /// The conditions under which it exists, and refers to that.
    assumptions: Assumptions,
    image_type: Value,
}

/// One consumer, as the resource that it refers to sees it.
#[derive(Clone)]
pub struct ConsumerUse {
    pub role: Role,
    /// True, or a choice that is true where the consumer exists.
    pub exists: Value,
    /// Null if it names none.
    pub image_type: Value,
}

impl<'w> Consumers<'w> {
    pub fn find(catalog: &'w Catalog, evaluator: &mut Evaluator<'w>) -> Self {
        let mut references = Vec::new();
        let types = catalog.consumer_types();
        let sought = Sought {
            types,
            is_sought_address: &|_| false,
        };
        if !evaluator
            .resolver()
            .may_hold(&evaluator.root().folder, &sought)
        {
            return Self(references);
        }
        // What goes wrong on this walk costs only knowledge of a consumer, so it is not reported.
        BlockWalker::new(types).walk(evaluator, &mut |evaluator, instance, exists_when| {
            for consumer in &catalog.consumers {
                if !consumer
                    .resources
                    .iter()
                    .any(|kind| kind == instance.definition.block.label(0))
                {
                    continue;
                }
                let find = || {
                    evaluator.traced(|evaluator| {
                        references_of(evaluator, consumer, instance, exists_when)
                    })
                };
                if let Ok((found, _)) = guarded(instance.definition.header(), find) {
                    references.extend(found);
                }
            }
        });
        Self(references)
    }

    /// The uses of a resource, each distinct one once.
    pub fn of(&self, evaluator: &mut Evaluator<'w>, target: &Instance<'w>) -> Vec<ConsumerUse> {
        let mut uses: Vec<ConsumerUse> = Vec::new();
        for reference in self.references_to(evaluator, target) {
            let used = ConsumerUse {
                role: reference.consumer.role,
                exists: Value::only_if(&reference.assumptions, true.into(), &false.into()),
                image_type: Value::only_if(
                    &reference.assumptions,
                    reference.image_type.clone(),
                    &Value::null(),
                ),
            };
            if !uses.iter().any(|known| known.identity() == used.identity()) {
                uses.push(used);
            }
        }
        uses
    }

    /// The machine that is given a resource, if no other block is.
    pub fn only_machine_of(
        &self,
        evaluator: &mut Evaluator<'w>,
        target: &Instance<'w>,
    ) -> Option<Instance<'w>> {
        let references = self.references_to(evaluator, target);
        let first = &references.first()?.instance;
        let is_same = |other: &&ConsumerReference| {
            other.consumer.role == Role::Machine
                && other.instance.env.scope == first.env.scope
                && other.instance.definition.header() == first.definition.header()
        };
        references.iter().all(is_same).then(|| first.clone())
    }

    fn references_to(
        &self,
        evaluator: &mut Evaluator<'w>,
        target: &Instance<'w>,
    ) -> Vec<&ConsumerReference<'w>> {
        evaluator.charge(self.0.len() as u64);
        let kind = target.definition.block.label(0);
        let mut found = Vec::new();
        for reference in &self.0 {
            let is_of_its_type = reference.consumer.of.iter().any(|of| of == kind);
            if is_of_its_type && refers_to(evaluator, &reference.target, target) {
                found.push(reference);
            }
        }
        found
    }
}

impl ConsumerUse {
    fn identity(&self) -> (Role, u64, u64) {
        (
            self.role,
            self.exists.fingerprint(),
            self.image_type.fingerprint(),
        )
    }
}

fn references_of<'w>(
    evaluator: &mut Evaluator<'w>,
    consumer: &'w Consumer,
    instance: &Instance<'w>,
    exists_when: &ExistsWhen<'w>,
) -> Vec<ConsumerReference<'w>> {
    let image_type = match &consumer.image_type {
        Some(name) => evaluator
            .argument_of(&instance.definition, name, &instance.env)
            .into(),
        None => Value::null(),
    };
    let mut references = Vec::new();
    for path in &consumer.references {
        for cursor in BlockCursor::follow(evaluator, instance, exists_when, &path.names) {
            let values = cursor.values(evaluator);
            let Some(exists) = cursor
                .exists_when
                .assumed
                .merged(&cursor.exists_when.conditions())
            else {
                continue;
            };
            for (side_taken, target) in values.iter().flat_map(|(_, value)| value.sides()) {
                if !target.is_null()
                    && let Some(assumptions) = exists.merged(&side_taken)
                {
                    references.push(ConsumerReference {
                        consumer,
                        instance: instance.clone(),
                        target,
                        assumptions,
                        image_type: image_type.clone(),
                    });
                }
            }
        }
    }
    references
}

fn refers_to<'w>(evaluator: &mut Evaluator<'w>, reference: &Value, target: &Instance<'w>) -> bool {
    if let Some(owner) = evaluator.owner_of(reference) {
        let is_same_block = owner.env.scope == target.env.scope
            && owner.definition.header() == target.definition.header();
        return is_same_block && (owner.handle == target.handle || !target.key_was_read());
    }
    let name = evaluator.argument_of(&target.definition, "name", &target.env);
    name.is_ok_and(|name| name.as_text().is_some() && name.fingerprint() == reference.fingerprint())
}
