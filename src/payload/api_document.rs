//! A document on its way to an API: its tree, and its size as the service counts it.

use std::cmp::Reverse;
use std::rc::Rc;

use super::counting::{count, count_node};
use super::{Measurement, Size};
use crate::catalog::{DocumentSink, DocumentSyntax, Sink, SizeUnit};
use crate::document::{
    Document, Node, NodeType, Placeholders, Reading, YamlDialect, read_json, read_yaml,
};
use crate::source::Span;
use crate::value::Text;

pub struct ApiDocument<'a> {
    pub sink: &'a DocumentSink,
    pub document: Rc<Document>,
    pub is_yaml: bool,
    /// `None` for text that has no syntax, and for an empty string, which providers take for none.
    pub reading: Option<Reading>,
}

/// A statement, a container, a state or an entry, with its size.
pub struct DocumentPart {
    pub name: String,
    pub size: u64,
    pub span: Option<Span>,
}

impl<'a> ApiDocument<'a> {
    pub fn new(sink: &'a DocumentSink, text: &Text, placeholders: &Placeholders) -> Self {
        let document = Rc::new(Document::new(text, placeholders));
        let start = document.text.trim_start();
        let is_yaml = match sink.syntax {
            DocumentSyntax::Yaml => true,
            DocumentSyntax::JsonOrYaml => !start.starts_with('{'),
            DocumentSyntax::Json | DocumentSyntax::Map | DocumentSyntax::Text => false,
        };
        let reading = if sink.syntax == DocumentSyntax::Text || start.is_empty() {
            None
        } else if is_yaml {
            Some(read_yaml(&document, YamlDialect::Libyaml))
        } else {
            Some(read_json(&document))
        };
        Self {
            sink,
            document,
            is_yaml,
            reading,
        }
    }

    pub fn root(&self) -> Option<&Node> {
        self.reading.as_ref()?.root()
    }

    /// Whether holes kept it from being parsed, so that only its size is checked.
    pub fn is_unparsed(&self) -> bool {
        matches!(self.reading, Some(Reading::Uncertain))
    }

    /// `shared` is the size of the other documents that count towards the same limit.
    pub fn measure(&self, sink: &Sink, text: &Text, shared: Size) -> Measurement {
        let unit = match sink.limit.map_or(SizeUnit::Written, |limit| limit.unit) {
            // A provider makes only JSON compact.
            SizeUnit::Compact if self.is_yaml => SizeUnit::Characters,
            SizeUnit::CompactBytes if self.is_yaml => SizeUnit::Written,
            unit => unit,
        };
        Measurement {
            size: count(text, unit, None) + shared,
            limit: sink.limit,
            unit,
            texts: vec![text.clone()],
        }
    }

    /// The members of the collection that makes up most of the document, largest first.
    pub fn parts(&self, unit: SizeUnit) -> Vec<DocumentPart> {
        let Some(root) = self.root() else {
            return Vec::new();
        };
        let collections = root.children().filter(|child| child.text().is_none());
        let collection = match collections.max_by_key(|child| count_node(child, unit)) {
            Some(largest) if root.ty == NodeType::Map => largest,
            _ => root,
        };
        let noun = if self.sink.policy.is_some() {
            "statement"
        } else {
            "entry"
        };
        let part = |name: Option<&Node>, position: usize, member: &Node| {
            let numbered = format!("{noun} {}", position + 1);
            DocumentPart {
                name: name
                    .filter(|name| !name.is_empty())
                    .map_or(numbered.clone(), |name| name.quote(&numbered)),
                size: count_node(member, unit),
                span: name.unwrap_or(member).place(),
            }
        };
        let mut parts = Vec::new();
        for (position, item) in collection.items().enumerate() {
            parts.push(part(
                item.get("Sid").or(item.get_in_any_case("name")),
                position,
                item,
            ));
        }
        for (position, entry) in collection.entries().iter().enumerate() {
            parts.push(part(Some(&entry.key), position, &entry.value));
        }
        parts.retain(|part| part.size > 0);
        parts.sort_by_key(|part| Reverse(part.size));
        parts
    }
}
