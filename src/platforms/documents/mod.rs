//! What AWS's services demand of the documents that they are given.

mod arns;
mod containers;
mod event_pattern;
mod policy;
mod policy_conditions;
mod policy_keys;
mod policy_principals;
mod related;
mod state_machine;

pub use policy::policy_complaints;
pub use related::{DocumentValues, LimitSharer};

use crate::catalog::Grammar;
use crate::document::{Node, NodeType, has_hole};
use crate::finding::Severity;
use crate::payload::ApiDocument;

/// Something that a service refuses, at one node of a document.
pub struct Complaint<'d> {
    pub node: &'d Node,
    /// A clause that says what is wrong and what comes of it.
    pub problem: String,
    pub remedy: String,
    pub at_most: Severity,
    /// A variable's placeholder default, such as `""` or `[]`, would look just like this.
    pub may_be_placeholder: bool,
    /// The node only shows where an empty list ended up. The cause is whoever gave that list.
    pub is_of_empty_list: bool,
}

impl<'d> Complaint<'d> {
    pub fn new(node: &'d Node, problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            node,
            problem: problem.into(),
            remedy: remedy.into(),
            at_most: Severity::Error,
            may_be_placeholder: false,
            is_of_empty_list: false,
        }
    }

    pub fn at_most(self, at_most: Severity) -> Self {
        Self { at_most, ..self }
    }

    pub fn of_empty_list(self) -> Self {
        Self {
            is_of_empty_list: true,
            ..self.placeholder_if(true)
        }
    }

    pub fn placeholder_if(self, may_be_placeholder: bool) -> Self {
        Self {
            may_be_placeholder,
            ..self
        }
    }
}

/// What a document's grammar refuses, beyond its schema.
pub fn grammar_complaints<'d>(
    document: &'d ApiDocument,
    related: &DocumentValues,
) -> Vec<Complaint<'d>> {
    let (Some(grammar), Some(root)) = (document.sink.grammar, document.root()) else {
        return Vec::new();
    };
    match grammar {
        Grammar::ContainerDefinitions => containers::complaints(root, related),
        Grammar::EventPattern => event_pattern::complaints(root),
        Grammar::StateMachine => state_machine::complaints(root),
        Grammar::ParameterValue => Vec::new(),
    }
}

/// The value under a key, unless it is null.
fn given<'d>(object: &'d Node, key: &str) -> Option<&'d Node> {
    object.get(key).filter(|value| value.ty != NodeType::Null)
}

/// The text of a string that has no hole.
fn known_string(node: &Node) -> Option<&str> {
    node.known_text().filter(|_| node.is_string())
}

/// A noun with the node's text, or alone if that is secret or not all known.
fn called(noun: &str, node: &Node) -> String {
    match node.quote("").as_str() {
        "" => format!("a {noun}"),
        quoted => format!("the {noun} {quoted}"),
    }
}

/// Whether text holds a `${name}` that is no policy variable, as when a template is read with `file()`.
fn has_unfilled_name(text: &str) -> bool {
    let names = text
        .split("${")
        .skip(1)
        .filter_map(|rest| rest.split_once('}'));
    let mut names = names.map(|(name, _)| name);
    names.any(|name| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && !name.contains(':')
            && !has_hole(name)
    })
}

const FILL_IT_IN: &str = "Fill in the `${...}`, as by reading the file with templatefile()";

/// For a string that can mean nothing with a template's syntax left in it.
fn unfilled_template<'d>(noun: &str, node: &'d Node) -> Option<Complaint<'d>> {
    if !has_unfilled_name(node.text()?) {
        return None;
    }
    let problem = format!(
        "{} holds a `${{...}}` that nothing fills in, so it names nothing",
        called(noun, node)
    );
    Some(Complaint::new(node, problem, FILL_IT_IN).at_most(Severity::Warning))
}
