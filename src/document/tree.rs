//! The tree that rules read, whether it came from a value, from JSON or from YAML.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::source_map::{ScalarForm, scalar_text};
use super::{Document, has_hole};
use crate::source::Span;
use crate::value::{Hole, JsonType, Material, Origin, PieceKind, Type};

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeType {
    Null,
    Bool,
    Number,
    Date,
    String,
    List,
    Map,
    /// A hole decides. The node may still have some known text or members.
    Unknown,
}

pub struct Node {
    pub ty: NodeType,
    pub(super) kind: NodeKind,
    pub(super) source: NodeSource,
    /// A hole may add members to this list or mapping.
    pub is_open: bool,
    /// YAML's parser is told how to read it, as by `!!binary`.
    pub has_tag: bool,
}

pub(super) enum NodeKind {
    Scalar(Scalar),
    List(Vec<Rc<Node>>),
    Map {
        /// In the order written, repeated keys included.
        entries: Vec<MapEntry>,
        /// What YAML's `<<` brings in.
        merged: Vec<Rc<Node>>,
    },
}

pub struct MapEntry {
    pub key: Rc<Node>,
    pub value: Rc<Node>,
}

pub(super) struct Scalar {
    pub text: ScalarText,
    pub quoting: ScalarForm,
    /// Few scalars are looked into, so the source map is made on demand.
    pub content: OnceCell<Box<Document>>,
}

/// The value of a scalar, with a placeholder for each hole.
pub(super) enum ScalarText {
    Own(String),
    /// It stands exactly so between the quotes in the document that the node was parsed from.
    Quoted,
}

pub(super) enum NodeSource {
    Parsed(Rc<Document>, Range<usize>),
    /// The node comes from an encoder's argument.
    Value(Origin),
}

impl NodeKind {
    pub(super) fn scalar(text: &str, quoting: ScalarForm) -> Self {
        Self::scalar_of(ScalarText::Own(text.to_owned()), quoting)
    }

    pub(super) fn scalar_of(text: ScalarText, quoting: ScalarForm) -> Self {
        Self::Scalar(Scalar {
            text,
            quoting,
            content: OnceCell::new(),
        })
    }
}

impl NodeType {
    /// `a list or a string`
    pub fn any_of(types: &[Self]) -> String {
        let names: Vec<&str> = types.iter().map(|ty| ty.described()).collect();
        names.join(" or ")
    }

    pub fn described(self) -> &'static str {
        match self {
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::Date => "a date",
            Self::String => "a string",
            Self::List => "a list",
            Self::Map => "a mapping",
            Self::Null | Self::Unknown => "nothing",
        }
    }
}

/// What a node holds.
impl Node {
    pub(super) fn new(ty: NodeType, kind: NodeKind, source: NodeSource) -> Self {
        Self {
            ty,
            kind,
            source,
            is_open: false,
            has_tag: false,
        }
    }

    /// A scalar's value, with a placeholder for each hole.
    pub fn text(&self) -> Option<&str> {
        let NodeKind::Scalar(scalar) = &self.kind else {
            return None;
        };
        match (&scalar.text, &self.source) {
            (ScalarText::Own(text), _) => Some(text),
            (ScalarText::Quoted, NodeSource::Parsed(document, range)) => {
                document.text.get(range.start + 1..range.end - 1)
            }
            (ScalarText::Quoted, NodeSource::Value(_)) => None,
        }
    }

    pub fn is_string(&self) -> bool {
        self.ty == NodeType::String
    }

    /// Its type in words, where null is not simply nothing.
    pub fn described(&self) -> &'static str {
        if self.ty == NodeType::Null {
            "null"
        } else {
            self.ty.described()
        }
    }

    /// A scalar's value, if it has no hole.
    pub fn known_text(&self) -> Option<&str> {
        self.text().filter(|text| !has_hole(text))
    }

    /// A scalar's value as a document of its own, each part of which leads back to the source.
    pub fn content(&self) -> Option<&Document> {
        let NodeKind::Scalar(scalar) = &self.kind else {
            return None;
        };
        let NodeSource::Parsed(document, range) = &self.source else {
            return scalar.content.get().map(Box::as_ref);
        };
        let text = self.text()?;
        let map = || document.sibling(&scalar_text(document, range.clone(), scalar.quoting, text));
        Some(scalar.content.get_or_init(|| map().into()))
    }

    pub fn items(&self) -> impl Iterator<Item = &Node> {
        let items = match &self.kind {
            NodeKind::List(items) => items.as_slice(),
            _ => &[],
        };
        items.iter().map(Rc::as_ref)
    }

    pub fn entries(&self) -> &[MapEntry] {
        match &self.kind {
            NodeKind::Map { entries, .. } => entries,
            _ => &[],
        }
    }

    fn merged(&self) -> impl Iterator<Item = &Node> {
        let merged = match &self.kind {
            NodeKind::Map { merged, .. } => merged.as_slice(),
            _ => &[],
        };
        merged.iter().map(Rc::as_ref)
    }

    /// The items and values directly inside this node.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let values = self.entries().iter().map(|entry| entry.value.as_ref());
        self.items().chain(values).chain(self.merged())
    }

    /// The value that a loader keeps: the last under that key, or else one that is merged in.
    pub fn get(&self, key: &str) -> Option<&Node> {
        match self
            .entries()
            .iter()
            .rfind(|entry| entry.key.text() == Some(key))
        {
            Some(entry) => Some(&entry.value),
            None => self.merged().find_map(|other| other.get(key)),
        }
    }

    /// As [`Node::get`], for a reader that matches keys in any case.
    pub fn get_in_any_case(&self, key: &str) -> Option<&Node> {
        let is_match = |written: &str| written.eq_ignore_ascii_case(key);
        let mut entries = self.entries().iter();
        let entry = entries.rfind(|entry| entry.key.text().is_some_and(is_match))?;
        Some(&entry.value)
    }

    /// The hole whose placeholder is at an offset in a scalar's text.
    pub fn hole_at(&self, offset: usize) -> Option<&Hole> {
        match &self.content()?.piece_at(offset)?.kind {
            PieceKind::Hole(hole) => Some(hole),
            _ => None,
        }
    }

    /// The type, also of an unknown whose type is declared. Such an unknown may still be null.
    pub fn declared_type(&self) -> NodeType {
        let is_lone_hole = self.text().is_some_and(|text| text.chars().count() == 1);
        let (NodeType::Unknown, true) = (self.ty, is_lone_hole) else {
            return self.ty;
        };
        let Some(hole) = self.hole_at(0) else {
            return self.ty;
        };
        let ty = match (hole.material, &self.source) {
            (Some(Material::Json(ty)), _) => Some(ty),
            // Text that is written without quotes may be a value of any type.
            (_, NodeSource::Parsed(..)) if !matches!(hole.ty, Type::Number | Type::Bool) => None,
            _ => JsonType::of(&hole.ty),
        };
        match ty {
            Some(JsonType::Bool) => NodeType::Bool,
            Some(JsonType::Number) => NodeType::Number,
            Some(JsonType::String) => NodeType::String,
            Some(JsonType::Array) => NodeType::List,
            Some(JsonType::Object) => NodeType::Map,
            None => NodeType::Unknown,
        }
    }

    /// The items of the list under a key.
    pub fn items_of(&self, key: &str) -> impl Iterator<Item = &Node> + use<'_> {
        self.get(key).into_iter().flat_map(Node::items)
    }

    /// Whether the two hold the same, whatever their holes do.
    pub fn is_same_as(&self, other: &Self) -> bool {
        if self.text().is_some() || other.text().is_some() {
            return self.text() == other.text();
        }
        let keys = self.entries().iter().map(|entry| entry.key.text());
        let has_same_keys = keys.eq(other.entries().iter().map(|entry| entry.key.text()));
        let is_closed = !self.is_open && !other.is_open;
        is_closed
            && has_same_keys
            && self.children().count() == other.children().count()
            && self
                .children()
                .zip(other.children())
                .all(|(own, others)| own.is_same_as(others))
    }

    pub fn is_empty(&self) -> bool {
        match self.text() {
            Some(text) => text.is_empty(),
            None => self.children().next().is_none(),
        }
    }
}

/// Where a node comes from.
impl Node {
    /// The source of the node, or of as much of its start as was written in one place.
    pub fn span(&self) -> Option<Span> {
        match &self.source {
            NodeSource::Parsed(document, range) => document.span(range.clone()),
            NodeSource::Value(origin) => origin.span,
        }
    }

    /// The origin of the node, or of its first character.
    pub fn origin(&self) -> Option<&Origin> {
        match &self.source {
            NodeSource::Parsed(document, range) => Some(&document.piece_at(range.start)?.origin),
            NodeSource::Value(origin) => Some(origin),
        }
    }

    /// The best place to point at. The brackets that an encoder writes have only the place of its
    /// call, so there it is that of the first member as written.
    pub fn place(&self) -> Option<Span> {
        let own = self.first_line_span();
        if let NodeSource::Parsed(document, range) = &self.source {
            let piece = document.piece_at(range.start)?;
            let is_encoders =
                !piece.is_verbatim() && document.piece_at(0)?.origin.span == piece.origin.span;
            if !is_encoders || range.start == 0 {
                return own;
            }
        }
        if let Some(content) = self.content() {
            return content.span(0..content.text.len()).or(own);
        }
        let keys = self.entries().iter().map(|entry| entry.key.as_ref());
        let places = keys.chain(self.items().take(1)).filter_map(Node::place);
        places.min_by_key(|span| span.start).or(own)
    }

    /// The key that one of this mapping's values stands under.
    pub fn key_of(&self, value: &Node) -> Option<&Node> {
        let mut entries = self.entries().iter();
        let entry = entries.find(|entry| std::ptr::eq(entry.value.as_ref(), value))?;
        Some(&entry.key)
    }

    pub fn first_line_span(&self) -> Option<Span> {
        let NodeSource::Parsed(document, range) = &self.source else {
            return self.span();
        };
        let first_line = document.text[range.clone()].lines().next();
        let end = range.start + first_line.map_or(0, str::len);
        document.span(range.start..end)
    }

    /// The document that the node was parsed from, and its range there.
    pub fn parsed_from(&self) -> Option<(&Document, Range<usize>)> {
        match &self.source {
            NodeSource::Parsed(document, range) => Some((document, range.clone())),
            NodeSource::Value(_) => None,
        }
    }

    pub fn is_secret(&self) -> bool {
        match &self.source {
            NodeSource::Parsed(document, range) => document.is_secret(range.clone()),
            NodeSource::Value(origin) => origin.secrecy.is_secret(),
        }
    }

    /// A scalar in backticks, or `otherwise` if it is secret or not all known.
    pub fn quote(&self, otherwise: &str) -> String {
        match self.content() {
            Some(content) if !self.is_secret() => content.quote(0..content.text.len(), otherwise),
            _ => otherwise.to_owned(),
        }
    }
}
