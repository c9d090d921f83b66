//! A document on its way to an API: its tree, and its size as the service counts it.

use std::cmp::Reverse;
use std::rc::Rc;

use super::counting::{count, count_node};
use super::{Measurement, Size};
use crate::catalog::{DocumentSink, DocumentSyntax, Sink, SizeUnit};
use crate::document::{
    Document, Node, NodeType, Placeholders, Reading, YamlDialect, read_json_round_gaps, read_yaml,
};
use crate::limits::Limit;
use crate::source::Span;
use crate::value::Text;

/// The members of a document that are listed.
const MOST_PARTS: usize = 5;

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
            Some(read_json_round_gaps(&document))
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

    /// Whether holes or doubtful syntax kept it from being parsed, so that only its size is checked.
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

    /// The largest members of the collection that makes up most of the document.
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
        let mut members = Vec::new();
        for item in collection.items() {
            members.push((item.get("Sid").or(item.get_in_any_case("name")), item));
        }
        for entry in collection.entries() {
            members.push((Some(entry.key.as_ref()), entry.value.as_ref()));
        }
        let mut sizes: Vec<(usize, u64)> = members
            .iter()
            .map(|(_, member)| count_node(member, unit))
            .enumerate()
            .collect();
        sizes.retain(|(_, size)| *size > 0);
        sizes.sort_by_key(|(_, size)| Reverse(*size));
        let mut parts = Vec::new();
        for (position, size) in sizes.into_iter().take(MOST_PARTS) {
            let (name, member) = members[position];
            let numbered = format!("{noun} {}", position + 1);
            let name = name.filter(|name| !name.is_empty());
            parts.push(DocumentPart {
                name: name.map_or(numbered.clone(), |name| name.quote(&numbered)),
                size,
                span: name.unwrap_or(member).place(),
            });
        }
        parts
    }

    pub fn limit_reached(&self) -> Option<Limit> {
        match self.reading {
            Some(Reading::CutShort(limit)) => Some(limit),
            _ => None,
        }
    }
}
