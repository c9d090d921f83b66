//! Adds up the documents that count towards one limit, such as the inline policies of a role.

use std::collections::{BTreeMap, HashSet};

use crate::check::SinkUse;
use crate::eval::{Evaluator, Instance, ScopeId};
use crate::limits;
use crate::payload::{Size, count_document};
use crate::platforms::documents::LimitSharer;
use crate::value::Assumptions;

/// A document with an owner.
struct OwnedDocument {
    /// Its position among the sink uses.
    position: usize,
    size: Size,
    exists_when: Assumptions,
    /// The blocks on the way to it that may have no instance at all.
    unknown_repetitions: Vec<(ScopeId, String)>,
}

impl OwnedDocument {
    /// Whether it exists wherever `other` does.
    fn comes_with(&self, other: &Self) -> bool {
        let mut conditions = self.exists_when.iter();
        let mut repetitions = self.unknown_repetitions.iter();
        conditions.all(|(guard, side)| other.exists_when.decides(guard) == Some(*side))
            && repetitions.all(|block| other.unknown_repetitions.contains(block))
    }
}

/// Of the documents that certainly exist together, the largest is given the sizes of the others.
pub fn share_limits(evaluator: &Evaluator, uses: &mut [SinkUse]) {
    let mut by_owner: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
    let mut names = HashSet::new();
    for (position, sink_use) in uses.iter().enumerate() {
        if let Some(owner) = sink_use.related.platform.document.owner
            && owner
                .policy_name
                .is_none_or(|name| names.insert((owner.identity, name)))
        {
            by_owner.entry(owner.identity).or_default().push(position);
        }
    }
    for positions in by_owner.values().filter(|positions| positions.len() > 1) {
        let positions = positions.iter().take(limits::INSTANCES);
        let owned = |&position: &usize| owned_document(evaluator, &uses[position], position);
        let mut documents: Vec<OwnedDocument> = positions.filter_map(owned).collect();
        documents.sort_by_key(|document| document.size.min);
        for (rank, document) in documents.iter().enumerate() {
            let is_twin =
                |other: &OwnedDocument| other.comes_with(document) && document.comes_with(other);
            if documents[rank + 1..].iter().any(is_twin) {
                continue;
            }
            let mut sharers = Vec::new();
            for other in documents.iter().rev() {
                if other.position != document.position && other.comes_with(document) {
                    sharers.push(LimitSharer {
                        name: uses[other.position].name(),
                        span: uses[other.position].span,
                        size: other.size,
                    });
                }
            }
            uses[document.position].related.platform.document.sharers = sharers;
        }
    }
}

fn owned_document(
    evaluator: &Evaluator,
    sink_use: &SinkUse,
    position: usize,
) -> Option<OwnedDocument> {
    let exists_when = sink_use.assumed.merged(&sink_use.conditions)?;
    let text = sink_use
        .value
        .restrict(&exists_when)
        .widen()
        .to_text()
        .ok()?;
    let instance = sink_use.instance.as_ref()?;
    let mut blocks = evaluator.calls_to(instance.env.scope);
    blocks.push(instance);
    blocks.retain(|block| block.stands_for_unknown_number());
    let identity = |block: &Instance| (block.env.scope, block.name.to_string());
    Some(OwnedDocument {
        position,
        size: count_document(&text, sink_use.sink.limit?.unit, None),
        exists_when,
        unknown_repetitions: blocks.into_iter().map(identity).collect(),
    })
}
