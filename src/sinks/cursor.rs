//! Follows a catalogue path from a block, through nested blocks, to the attribute that it names.

use super::{ExistsWhen, members};
use crate::eval::{Env, Evaluator, Instance};
use crate::source::Span;
use crate::value::Value;
use crate::workspace::Definition;

/// A block on a path, and what is left of the path there.
pub struct BlockCursor<'p, 'w> {
    pub block: Definition<'w>,
    pub env: Env,
    pub exists_when: ExistsWhen<'w>,
    /// The blocks passed so far, each followed by a dot.
    prefix: String,
    /// In the innermost block, this is an attribute's name and then names inside its value.
    pub rest: &'p [String],
}

impl<'p, 'w> BlockCursor<'p, 'w> {
    /// The innermost blocks that a path leads to from an instance.
    pub fn follow(
        evaluator: &mut Evaluator<'w>,
        instance: &Instance<'w>,
        exists_when: &ExistsWhen<'w>,
        names: &'p [String],
    ) -> Vec<Self> {
        let start = Self {
            block: instance.definition.clone(),
            env: instance.env.clone(),
            exists_when: exists_when.clone(),
            prefix: String::new(),
            rest: names,
        };
        start.descend(evaluator)
    }

    fn descend(self, evaluator: &mut Evaluator<'w>) -> Vec<Self> {
        let [kind, next, ..] = self.rest else {
            return vec![self];
        };
        if next == "*" || self.block.blocks(kind).is_empty() {
            return vec![self];
        }
        let blocks = evaluator.nested_blocks(&self.block, kind, &self.env);
        let mut cursors = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let siblings = blocks.iter().map(|sibling| &sibling.assumptions);
            let Some(exists_when) = self.exists_when.within(&block.assumptions, siblings, None)
            else {
                continue;
            };
            let position = if blocks.len() == 1 {
                String::new()
            } else {
                format!("[{index}]")
            };
            let inner = Self {
                block: block.definition.clone(),
                env: block.env.clone(),
                exists_when,
                prefix: format!("{}{kind}{position}.", self.prefix),
                rest: &self.rest[1..],
            };
            cursors.extend(inner.descend(evaluator));
        }
        cursors
    }

    /// Another argument of the same block, or null.
    pub fn argument(&self, evaluator: &mut Evaluator<'w>, name: &str) -> Value {
        evaluator.argument_of(&self.block, name, &self.env).into()
    }

    /// The attribute's expression, if it is set.
    pub fn span(&self) -> Option<Span> {
        Some(self.block.expr(self.rest.first()?)?.span)
    }

    /// The values at the end of the path, each with the way to it.
    pub fn values(&self, evaluator: &mut Evaluator<'w>) -> Vec<(String, Value)> {
        let Some((attribute, inside)) = self.rest.split_first() else {
            return Vec::new();
        };
        let value = self.argument(evaluator, attribute);
        members::follow(format!("{}{attribute}", self.prefix), value, inside)
    }
}
