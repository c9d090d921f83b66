//! Text with holes, and one tree with holes that is read from a value, from JSON or from YAML.

#[cfg(test)]
mod filling_tests;
mod from_json;
mod from_value;
mod from_yaml;
mod holes;
mod json_filling;
mod json_mistakes;
mod placeholder;
mod pyyaml;
mod schema;
mod schema_notation;
mod source_map;
mod text;
mod toml;
mod tree;

pub use from_json::{read_json, read_json_round_gaps};
pub use from_yaml::{BrokenYaml, Place, Spill, YamlDialect, read_yaml};
pub use json_mistakes::JsonMistake;
pub use placeholder::{Placeholders, has_hole, is_hole};
pub use pyyaml::remedy_for_refusal;
pub use schema::{Conformance, Schema, Violation, ViolationKind};
pub use schema_notation::from_notation;
pub use text::Document;
pub use toml::toml_error;
pub use tree::{MapEntry, Node, NodeType};

use std::rc::Rc;

use crate::limits::Limit;

/// What came of parsing a document.
pub enum Reading {
    Parsed(Tree),
    /// It is invalid for every reasonable filling of the holes.
    Invalid(ParseError),
    /// It does not parse as it stands, but a hole could explain that.
    Uncertain,
    CutShort(Limit),
}

pub struct Tree {
    /// `None` for a document with nothing in it.
    pub root: Option<Rc<Node>>,
    /// Some sections were passed over, because a hole decides their structure.
    pub has_gaps: bool,
}

pub struct ParseError {
    pub kind: ParseErrorKind,
    /// What the parser found, as a clause.
    pub problem: String,
    /// The offset in the document.
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParseErrorKind {
    Syntax,
    /// The text holds several documents, and its reader takes one.
    SeveralDocuments,
}

impl Reading {
    pub fn root(&self) -> Option<&Node> {
        match self {
            Self::Parsed(tree) => tree.root.as_deref(),
            _ => None,
        }
    }
}

#[cfg(test)]
pub mod testing {
    use super::*;
    use crate::value::{Cause, Hole, Origin, Text, TextBuilder};

    /// A document in which each `@` is a hole of its own.
    pub fn document(written: &str) -> Rc<Document> {
        let mut text = TextBuilder::default();
        for (index, known) in written.split('@').enumerate() {
            if index > 0 {
                text.append(&Text::hole(
                    Hole::new(index, "var.x", Cause::Unset),
                    Origin::default(),
                ));
            }
            text.push_str(known, &Origin::default());
        }
        Document::new(&text.finish(), &Placeholders::default()).into()
    }
}
