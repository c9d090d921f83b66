//! Reads the tree from a value: the argument that an encoder remembers.

use std::ops::Range;
use std::rc::Rc;

use super::source_map::ScalarForm;
use super::tree::{MapEntry, NodeKind, NodeSource, Scalar, ScalarText};
use super::{Document, Node, NodeType, is_hole};
use crate::value::{Codec, Hole, Kind, Origin, Piece, PieceKind, Segment, Text, Value};

/// The node that an encoder wrote, if the text at `range` is nothing but the placeholder for one.
pub(super) fn encoded_node(document: &Document, range: Range<usize>) -> Option<Node> {
    let mut characters = document.text[range.clone()].chars();
    if !characters.next().is_some_and(is_hole) || characters.next().is_some() {
        return None;
    }
    let piece = document.piece_at(range.start)?;
    match &piece.kind {
        PieceKind::Encoded(encoded) => Some(read_value(document, &encoded.value)),
        // A lone hole may be a value of any type.
        PieceKind::Layer(Codec::YamlNode, text) if text.as_hole().is_some() => Some(scalar(
            document,
            NodeType::Unknown,
            text,
            piece.origin.clone(),
        )),
        PieceKind::Layer(Codec::YamlNode, text) => Some(scalar(
            document,
            NodeType::String,
            text,
            piece.origin.clone(),
        )),
        _ => None,
    }
}

/// `document` is the one that the value stands in.
fn read_value(document: &Document, value: &Value) -> Node {
    let source = NodeSource::Value(value.origin.clone());
    let is_open = value.is_partly_known_collection();
    if let Some(entries) = value.known_entries() {
        let mut read = Vec::new();
        for (key, member) in entries {
            let origin = value.origin_of_key(key, member);
            let key = scalar(
                document,
                NodeType::String,
                &Text::computed(key, origin.clone()),
                origin,
            );
            read.push(MapEntry {
                key: key.into(),
                value: read_value(document, member).into(),
            });
        }
        let kind = NodeKind::Map {
            entries: read,
            merged: Vec::new(),
        };
        return Node {
            is_open: value.as_hole().is_some(),
            ..Node::new(NodeType::Map, kind, source)
        };
    }
    if is_open || value.as_items().is_some() {
        let segments = value.segments().unwrap_or_default();
        let items = segments
            .iter()
            .filter_map(Segment::item)
            .map(|item| Rc::new(read_value(document, item)));
        return Node {
            is_open,
            ..Node::new(NodeType::List, NodeKind::List(items.collect()), source)
        };
    }
    let origin = value.origin.clone();
    let (ty, text) = match (&value.kind, value.to_text()) {
        (Kind::Null(_), _) => (NodeType::Null, Text::computed("null", origin.clone())),
        (Kind::Bool(_), Ok(text)) => (NodeType::Bool, text),
        (Kind::Number(_), Ok(text)) => (NodeType::Number, text),
        (Kind::Text(_), Ok(text)) => (NodeType::String, text),
        _ => (NodeType::Unknown, unknown_text(value)),
    };
    scalar(document, ty, &text, origin)
}

fn unknown_text(value: &Value) -> Text {
    let hole = match value.as_hole() {
        Some(hole) => hole.clone(),
        None => Hole::from_operands("node", std::slice::from_ref(value)).into(),
    };
    Piece {
        kind: PieceKind::Hole(hole),
        origin: value.origin.clone(),
    }
    .into()
}

fn scalar(document: &Document, ty: NodeType, text: &Text, origin: Origin) -> Node {
    let content = document.sibling(text);
    let scalar = Scalar {
        text: ScalarText::Own(content.text.clone()),
        quoting: ScalarForm::Plain,
        content: Box::new(content).into(),
    };
    let source = NodeSource::Value(origin.with_secrecy(text.summary().secrecy));
    Node::new(ty, NodeKind::Scalar(scalar), source)
}
