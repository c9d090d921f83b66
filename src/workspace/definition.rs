//! A block, with the override files' versions of it laid on top.

use std::collections::{BTreeSet, HashSet};

use crate::source::Span;
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind};

/// A `module` block gives these a meaning of their own.
pub const META_ARGUMENTS: [&str; 6] = [
    "source",
    "version",
    "count",
    "for_each",
    "providers",
    "depends_on",
];

/// The name of an argument that stands for all that are not written. Only the call for a Terragrunt
/// unit whose inputs are not all known has it.
pub const ANY_ARGUMENT: &str = "*";

#[derive(Clone, Debug)]
pub struct Definition<'w> {
    pub block: &'w Block,
    overrides: Vec<&'w Body>,
}

impl<'w> Definition<'w> {
    pub fn new(block: &'w Block) -> Self {
        Self {
            block,
            overrides: Vec::new(),
        }
    }

    pub(super) fn override_with(&mut self, block: &'w Block) {
        self.overrides.push(&block.body);
    }

    pub fn header(&self) -> Span {
        self.block.header
    }

    /// The strongest first.
    fn layers(&self) -> impl Iterator<Item = &'w Body> {
        self.overrides
            .iter()
            .rev()
            .copied()
            .chain([&self.block.body])
    }

    pub fn attribute(&self, name: &str) -> Option<&'w Attribute> {
        let written = self.layers().find_map(|body| body.attribute(name));
        if written.is_none() && &*self.block.kind == "unit" && !META_ARGUMENTS.contains(&name) {
            return self.block.body.attribute(ANY_ARGUMENT);
        }
        written
    }

    /// Every argument, in the version that takes effect.
    pub fn attributes(&self) -> Vec<&'w Attribute> {
        if self.overrides.is_empty() {
            return self.block.body.attributes.iter().collect();
        }
        let mut seen = HashSet::new();
        let all = self.layers().flat_map(|body| &body.attributes);
        all.filter(|attribute| seen.insert(&attribute.name))
            .collect()
    }

    /// The types of its static and dynamic blocks, each once.
    pub fn block_kinds(&self) -> BTreeSet<&'w str> {
        let all = self.layers().flat_map(|body| &body.blocks);
        all.map(Block::generated_kind).collect()
    }

    pub fn expr(&self, name: &str) -> Option<&'w Expr> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    pub fn literal(&self, name: &str) -> Option<String> {
        self.expr(name)?.as_literal()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        match self.expr(name)? {
            Expr {
                kind: ExprKind::Bool(value),
                ..
            } => Some(*value),
            other => other.as_literal()?.parse().ok(),
        }
    }

    /// For a variable or an output.
    pub fn is_sensitive(&self) -> bool {
        self.flag("sensitive") == Some(true) || self.flag("ephemeral") == Some(true)
    }

    /// The static and dynamic blocks of one type. An override replaces them all.
    pub fn blocks(&self, kind: &str) -> Vec<&'w Block> {
        for body in self.layers() {
            let blocks: Vec<_> = body
                .blocks
                .iter()
                .filter(|block| block.generated_kind() == kind)
                .collect();
            if !blocks.is_empty() {
                return blocks;
            }
        }
        Vec::new()
    }
}
