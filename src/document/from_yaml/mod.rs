//! Reads the tree from YAML with holes. A section whose structure a hole decides is left out, and
//! the rest is read.

mod faults;
mod gaps;
mod lexical;
mod mistakes;
mod outline;
mod spill;

pub use mistakes::BrokenYaml;
pub use spill::{Place, Spill};

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::from_value::encoded_node;
use super::source_map::ScalarForm;
use super::tree::{MapEntry, NodeKind, NodeSource};
use super::{
    Document, Node, NodeType, ParseError, ParseErrorKind, Reading, Tree, has_hole, is_hole, pyyaml,
};
use crate::limits::{self, Limit};
use crate::yaml::{
    self, ScalarStyle, SyntaxError, SyntaxErrorKind, YamlError, YamlKind, YamlNode, YamlStream,
};
use outline::YamlOutline;

/// Whose parser reads a document.
#[derive(Clone, Copy, PartialEq)]
pub enum YamlDialect {
    /// cloud-init's: one document, and no tabs between tokens.
    PyYaml,
    /// libyaml, or Go's port of it. Only the first document is given.
    Libyaml,
}

pub fn read_yaml(document: &Rc<Document>, dialect: YamlDialect) -> Reading {
    let mut text = document.text.clone();
    let mut gaps = Vec::new();
    while gaps.len() <= limits::YAML_GAPS {
        let stream = parse(&text, dialect);
        let error = match stream.documents {
            Err(YamlError::Limit(limit)) => return Reading::CutShort(limit),
            Err(YamlError::Syntax(error)) => error,
            Ok(roots) if dialect == YamlDialect::Libyaml => {
                return build(document, roots.first(), &gaps);
            }
            Ok(roots) => return only_document(document, &text, &roots, &gaps),
        };
        if may_be_accepted(&error, dialect) {
            return Reading::Uncertain;
        }
        if error.kind == SyntaxErrorKind::ControlCharacter || !has_hole(&document.text) {
            return invalid(document, &error);
        }
        if gaps.is_empty()
            && let Some(verdict) = whatever_holes_hold(document, dialect)
        {
            return verdict;
        }
        let Some(hole) = gaps::explaining_hole(document, &text, &error, &stream.tokens) else {
            return Reading::Uncertain;
        };
        gaps.push(gaps::blank_section(document, &mut text, hole));
    }
    Reading::CutShort(Limit::YamlGaps)
}

/// Whether the document's real reader may be more lenient than the parser here.
fn may_be_accepted(error: &SyntaxError, dialect: YamlDialect) -> bool {
    match error.kind {
        // PyYAML accepts `{a:}`.
        SyntaxErrorKind::ColonInBrackets => true,
        SyntaxErrorKind::CommaAfterTag => dialect == YamlDialect::Libyaml,
        _ => false,
    }
}

fn parse(text: &str, dialect: YamlDialect) -> YamlStream {
    let mut stream = yaml::parse(text);
    if dialect == YamlDialect::PyYaml
        && let Ok(roots) = &stream.documents
        && let Some(error) = pyyaml::refusal(text, &stream, roots)
    {
        stream.documents = Err(YamlError::Syntax(error));
    }
    stream
}

/// The reading of a document that no reasonable filling of its holes makes readable.
fn whatever_holes_hold(document: &Document, dialect: YamlDialect) -> Option<Reading> {
    // A lone carriage return is a line break to the parser, and not to the outline.
    if document.text.lines().any(|line| line.contains('\r')) {
        return None;
    }
    let outline = YamlOutline::of(document);
    match faults::first_fault(document, &outline, dialect) {
        Some(YamlError::Syntax(error)) => Some(invalid(document, &error)),
        Some(YamlError::Limit(limit)) => Some(Reading::CutShort(limit)),
        None if dialect == YamlDialect::PyYaml => outline.second_document.map(several_documents),
        None => None,
    }
}

fn invalid(document: &Document, error: &SyntaxError) -> Reading {
    let at = error.cause_offset().min(document.text.trim_end().len());
    Reading::Invalid(ParseError {
        kind: ParseErrorKind::Syntax,
        problem: error.problem.to_owned(),
        at: document.text.floor_char_boundary(at),
    })
}

fn several_documents(separator: usize) -> Reading {
    Reading::Invalid(ParseError {
        kind: ParseErrorKind::SeveralDocuments,
        problem: "cloud-init reads one document only".to_owned(),
        at: separator,
    })
}

/// `text` is the document's, with the gaps blank.
fn only_document(
    document: &Rc<Document>,
    text: &str,
    roots: &[Rc<YamlNode>],
    gaps: &[Range<usize>],
) -> Reading {
    let [first, second, ..] = roots else {
        return build(document, roots.first(), gaps);
    };
    let has_earlier_hole = has_hole(&document.text[..second.range.start.max(first.range.end)]);
    let first_is_collection = !first.entries().is_empty() || !first.items().is_empty();
    // A hole may leave the first document empty, or take the separator into a scalar.
    if has_earlier_hole && !(first_is_collection && gaps.is_empty()) {
        return Reading::Uncertain;
    }
    let separator = text[..second.range.start].rfind("---");
    several_documents(separator.unwrap_or(second.range.start))
}

fn build(document: &Rc<Document>, root: Option<&Rc<YamlNode>>, gaps: &[Range<usize>]) -> Reading {
    let mut builder = TreeBuilder {
        document,
        gaps,
        shared: HashMap::new(),
    };
    let has_gaps = !gaps.is_empty();
    let root = root.map(|root| {
        let mut node = builder.new_node(root);
        node.is_open |= has_gaps;
        Rc::new(node)
    });
    Reading::Parsed(Tree { root, has_gaps })
}

struct TreeBuilder<'a> {
    document: &'a Rc<Document>,
    /// The sections that were left out, each with the white space before it.
    gaps: &'a [Range<usize>],
    /// The nodes that aliases refer to, each of which is built once.
    shared: HashMap<*const YamlNode, Rc<Node>>,
}

impl TreeBuilder<'_> {
    fn node(&mut self, parsed: &Rc<YamlNode>) -> Rc<Node> {
        if let Some(node) = self.shared.get(&Rc::as_ptr(parsed)) {
            return node.clone();
        }
        let node = Rc::new(self.new_node(parsed));
        if Rc::strong_count(parsed) > 1 {
            self.shared.insert(Rc::as_ptr(parsed), node.clone());
        }
        node
    }

    fn new_node(&mut self, parsed: &YamlNode) -> Node {
        let range = parsed.range.clone();
        let mut is_open = self
            .gaps
            .iter()
            .any(|gap| gap.start <= range.end && gap.end >= range.start);
        let kind = match &parsed.kind {
            YamlKind::Scalar(text, style) => match encoded_node(self.document, range.clone()) {
                Some(encoded) => return encoded,
                None => NodeKind::scalar(text, quoting(*style)),
            },
            YamlKind::Sequence(items) => {
                NodeKind::List(items.iter().map(|item| self.node(item)).collect())
            }
            YamlKind::Mapping(pairs) => {
                let (entries, merged) = self.entries(pairs);
                is_open |= entries
                    .iter()
                    .any(|entry| entry.key.text().is_some_and(has_hole));
                is_open |= merged
                    .iter()
                    .any(|other| other.ty == NodeType::Unknown || other.is_open);
                NodeKind::Map { entries, merged }
            }
        };
        let source = NodeSource::Parsed(self.document.clone(), range);
        Node {
            ty: node_type(parsed),
            kind,
            source,
            is_open,
            has_tag: parsed.tag.is_some(),
        }
    }

    /// A mapping's own entries, and the mappings that `<<` merges into it.
    fn entries(
        &mut self,
        pairs: &[(Rc<YamlNode>, Rc<YamlNode>)],
    ) -> (Vec<MapEntry>, Vec<Rc<Node>>) {
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        for (key, value) in pairs {
            if !key.is_merge_key() {
                entries.push(MapEntry {
                    key: self.node(key),
                    value: self.node(value),
                });
            } else if let YamlKind::Sequence(others) = &value.kind {
                merged.extend(others.iter().map(|other| self.node(other)));
            } else {
                merged.push(self.node(value));
            }
        }
        (entries, merged)
    }
}

fn quoting(style: ScalarStyle) -> ScalarForm {
    match style {
        ScalarStyle::Plain => ScalarForm::Plain,
        ScalarStyle::SingleQuoted => ScalarForm::Single,
        ScalarStyle::DoubleQuoted => ScalarForm::Double,
        ScalarStyle::Block => ScalarForm::Block,
    }
}

fn node_type(node: &YamlNode) -> NodeType {
    if node.tag.is_some() {
        let is_string =
            node.text().is_some() && matches!(node.standard_tag(), Some("str" | "binary"));
        return if is_string {
            NodeType::String
        } else {
            NodeType::Unknown
        };
    }
    match &node.kind {
        YamlKind::Scalar(text, ScalarStyle::Plain) => pyyaml::plain_type(text),
        YamlKind::Scalar(..) => NodeType::String,
        YamlKind::Sequence(_) => NodeType::List,
        YamlKind::Mapping(entries) => {
            let first_key = entries
                .first()
                .and_then(|(key, _)| key.text())
                .unwrap_or_default();
            // The hole may open a quote that takes in the colon.
            if first_key.starts_with(is_hole) {
                NodeType::Unknown
            } else {
                NodeType::Map
            }
        }
    }
}
