//! What is lowered from some whole statements of a script, and how such sections become one tree.

use std::ops::Range;

use super::ShellTree;
use super::tree::{ControlFlow, Redirection, Region, ShellCommand, flatten};

#[derive(Default)]
pub(super) struct ShellSection {
    /// Its lists are in the order of lowering, and its functions are not resolved.
    pub tree: ShellTree,
    pub regions: Vec<(Range<usize>, Region)>,
}

/// How far a section's places move when it is put after others.
#[derive(Clone, Copy)]
struct Shift {
    bytes: usize,
    functions: usize,
}

impl ShellSection {
    /// Adds a copy of a later section, which starts at `offset`.
    pub fn append(&mut self, later: &Self, offset: usize) {
        let tree = &mut self.tree;
        let shift = Shift {
            bytes: offset,
            functions: tree.functions.len(),
        };
        for mut command in later.tree.commands.iter().cloned() {
            shift.command(&mut command);
            tree.commands.push(command);
        }
        for mut block in later.tree.blocks.iter().cloned() {
            block.start += offset;
            block.closer += offset;
            tree.blocks.push(block);
        }
        for mut function in later.tree.functions.iter().cloned() {
            move_range(&mut function.range, offset);
            tree.functions.push(function);
        }
        for mut read in later.tree.reads.iter().cloned() {
            move_range(&mut read.range, offset);
            shift.flow(&mut read.flow);
            tree.reads.push(read);
        }
        tree.bound_names.extend_from_slice(&later.tree.bound_names);
        for (mut range, what) in later.tree.bash_syntax.iter().cloned() {
            move_range(&mut range, offset);
            tree.bash_syntax.push((range, what));
        }
        for (mut range, region) in later.regions.iter().cloned() {
            move_range(&mut range, offset);
            self.regions.push((range, region));
        }
    }

    /// The tree of a script that has no more than this.
    pub fn into_tree(self) -> ShellTree {
        let mut tree = self.tree;
        tree.commands.sort_by_key(|command| command.range.start);
        tree.reads.sort_by_key(|read| read.range.start);
        tree.resolve_functions();
        tree.stretches = flatten(self.regions);
        tree
    }
}

impl Shift {
    fn command(self, command: &mut ShellCommand) {
        move_range(&mut command.range, self.bytes);
        self.flow(&mut command.flow);
        for assignment in &mut command.assignments {
            move_range(&mut assignment.range, self.bytes);
            if let Some(value) = &mut assignment.value {
                value.move_by(self.bytes);
            }
        }
        for word in &mut command.words {
            word.move_by(self.bytes);
        }
        for redirection in &mut command.redirections {
            match redirection {
                Redirection::Input => {}
                Redirection::Output { target, .. } => target.move_by(self.bytes),
                Redirection::HereDocument(document) => {
                    move_range(&mut document.opening, self.bytes);
                    document.body.move_by(self.bytes);
                }
            }
        }
    }

    fn flow(self, flow: &mut ControlFlow) {
        if let Some(function) = &mut flow.function {
            *function += self.functions;
        }
        if let Some(reader) = &mut flow.piped_to {
            *reader += self.bytes;
        }
    }
}

pub(super) fn move_range(range: &mut Range<usize>, bytes: usize) {
    range.start += bytes;
    range.end += bytes;
}
