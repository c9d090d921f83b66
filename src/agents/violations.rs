//! Puts what a schema says of an agent's configuration into words.

use crate::check::Diagnosis;
use crate::document::{Conformance, Node, NodeType, Schema, Violation, ViolationKind};
use crate::finding::Severity;

/// Who reads a document, and what it does if the document is wrong.
pub(super) struct DocumentReader<'a> {
    /// What messages call the document.
    pub subject: &'a str,
    pub agent: &'a str,
    /// Such as `the node never joins`.
    pub outcome: &'a str,
}

impl DocumentReader<'_> {
    pub fn check(&self, schema: &Schema, root: &Node, name: &str) -> Vec<Diagnosis> {
        match schema.check(root, name) {
            Conformance::Invalid(violations) => {
                let described = violations.iter().map(|violation| self.described(violation));
                described.collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn refuses(&self, node: &Node, problem: &str, remedy: impl Into<String>) -> Diagnosis {
        let fact = format!("{} {problem}, so {}", self.subject, self.outcome);
        Diagnosis::new(fact, remedy).at(node.first_line_span())
    }

    pub fn ignores(&self, key: &Node, remedy: impl Into<String>) -> Diagnosis {
        let shown = key.quote("a key");
        let fact = format!(
            "{} has {shown} where {} ignores it",
            self.subject, self.agent
        );
        Diagnosis::new(fact, remedy)
            .at(key.first_line_span())
            .at_most(Severity::Warning)
    }

    fn described(&self, violation: &Violation) -> Diagnosis {
        let Violation { kind, node, name } = violation;
        let agent = self.agent;
        match kind {
            ViolationKind::MisspeltKey { meant } => self.ignores(node, format!("Write `{meant}`")),
            ViolationKind::RefusedKey { .. } | ViolationKind::ReservedKey => {
                self.ignores(node, "Remove it")
            }
            ViolationKind::MissingKey(key) => {
                self.refuses(node, &format!("has no `{key}` in {name}"), "Add it")
            }
            ViolationKind::WrongValue { wanted } => {
                let problem = format!("gives {name} a value that {agent} does not take");
                self.refuses(node, &problem, format!("Write {wanted}"))
            }
            ViolationKind::WrongType { wanted } => {
                let (is, needed) = (node.declared_type().described(), wanted[0].described());
                let remedy = if wanted[0] == NodeType::String && node.text().is_some() {
                    "Put it in quotes".to_owned()
                } else {
                    format!("Make it {needed}")
                };
                let problem = format!("gives {name} {is}, where {agent} needs {needed}");
                self.refuses(node, &problem, remedy)
            }
        }
    }
}

/// The key of a mapping, as a node.
pub(super) fn key_of<'n>(mapping: &'n Node, key: &str) -> Option<&'n Node> {
    let mut keys = mapping.entries().iter().map(|entry| entry.key.as_ref());
    keys.find(|own| own.text() == Some(key))
}
