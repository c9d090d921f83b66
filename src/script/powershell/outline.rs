//! What the parser notes about a script. Every range is in the script's document.

use std::collections::HashSet;
use std::ops::Range;

#[derive(Default)]
pub struct ScriptOutline {
    pub variables: Vec<Variable>,
    /// In the order of their starts.
    pub strings: Vec<Quoted>,
    pub comments: Vec<Range<usize>>,
    /// An inner command comes before the one that holds it.
    pub commands: Vec<PowerShellCommand>,
    /// The names of the functions that the script defines.
    pub functions: Vec<Range<usize>>,
    /// Unquoted addresses and versions, such as `10.0.0.1`, where an expression is expected.
    pub dotted_numbers: Vec<Range<usize>>,
    /// The operators that Windows PowerShell 5.1 does not have.
    pub newer_operators: Vec<Range<usize>>,
    /// Each `$$` before a name or a parenthesis, which is read as if it were one dollar sign.
    pub doubled_dollars: Vec<Range<usize>>,
    /// Each `param` that comes after a statement, where it is no keyword.
    pub late_params: Vec<Range<usize>>,
    /// Blocks whose `}` is indented less than their first line, as the offsets of their `{`.
    pub outdented_blocks: Vec<usize>,
    /// The script declares a DSC configuration, whose resources have syntax of their own.
    pub has_configuration: bool,
}

pub struct Variable {
    /// With the dollar sign and any braces.
    pub range: Range<usize>,
    /// With any scope or drive.
    pub name: Range<usize>,
    pub usage: Usage,
    pub is_in_string: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Read,
    /// A property, an element or a method of it is used.
    Dereferenced,
    Written,
}

pub struct Quoted {
    /// With its quotes.
    pub range: Range<usize>,
    pub expands: bool,
    pub is_here_string: bool,
}

pub struct PowerShellCommand {
    pub name: Range<usize>,
    pub arguments: Vec<Range<usize>>,
    pub call: CallOperator,
    pub position: CommandPosition,
    /// It is in a function or a script block, which may run later.
    pub is_deferred: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CallOperator {
    Direct,
    /// After `&`.
    Invoked,
    /// After `.`, so that it runs in the caller's scope.
    DotSourced,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommandPosition {
    Statement,
    /// After `=`, or in parentheses.
    Value,
    /// After `|`.
    Piped,
}

impl PowerShellCommand {
    pub fn range(&self) -> Range<usize> {
        self.name.start..self.arguments.last().unwrap_or(&self.name).end
    }
}

impl Variable {
    pub fn is_written(&self) -> bool {
        self.usage == Usage::Written
    }
}

/// What a script sets and defines, in lower case.
pub struct OwnNames {
    pub variables: HashSet<String>,
    pub functions: HashSet<String>,
}

impl ScriptOutline {
    pub fn own_names(&self, text: &str) -> OwnNames {
        let name = |range: &Range<usize>| text[range.clone()].to_lowercase();
        let written = self
            .variables
            .iter()
            .filter(|variable| variable.is_written());
        OwnNames {
            variables: written.map(|variable| name(&variable.name)).collect(),
            functions: self.functions.iter().map(name).collect(),
        }
    }
}
