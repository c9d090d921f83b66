//! Reads the tree from JSON with holes.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind as JsonErrorKind;

use super::from_value::encoded_node;
use super::source_map::ScalarForm;
use super::tree::{MapEntry, NodeKind, NodeSource, ScalarText};
use super::{
    Document, Node, NodeType, ParseError, ParseErrorKind, Reading, Tree, has_hole, is_hole,
    json_filling,
};
use crate::limits::{self, Limit};

pub fn read_json(document: &Rc<Document>) -> Reading {
    if document.text.len() > limits::PARSED_BYTES {
        return Reading::CutShort(Limit::ParsedSize);
    }
    let text = with_holes_as_null(&document.text);
    if strict_error(&text).is_some() {
        return match json_filling::filled(document).and_then(|filled| strict_error(&filled.text)) {
            Some(error) => Reading::Invalid(located(document, &error)),
            None => Reading::Uncertain,
        };
    }
    read_tree(document, &text, &[])
}

/// `text` is that of the document with its holes filled, and `gaps` are as for [`node`].
fn read_tree(document: &Rc<Document>, text: &str, gaps: &[Range<usize>]) -> Reading {
    match jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()) {
        Ok(parsed) => Reading::Parsed(Tree {
            root: parsed.value.map(|value| node(document, &value, gaps)),
            has_gaps: false,
        }),
        Err(error) if matches!(error.kind(), JsonErrorKind::NestingDepthExceeded) => {
            Reading::CutShort(Limit::JsonDepth)
        }
        Err(_) => Reading::Uncertain,
    }
}

/// As [`read_json`], but holes that hold commas or whole entries, as those of a loop do, are passed
/// over. The list or the object that they stand in is open.
pub fn read_json_round_gaps(document: &Rc<Document>) -> Reading {
    let reading = read_json(document);
    if !matches!(reading, Reading::Uncertain) {
        return reading;
    }
    let Some(filled) = json_filling::filled(document) else {
        return reading;
    };
    match read_tree(document, &filled.text, &filled.fillings) {
        Reading::Parsed(Tree { root: None, .. }) => reading,
        Reading::Parsed(Tree { root, .. }) => Reading::Parsed(Tree {
            root,
            has_gaps: true,
        }),
        other => other,
    }
}

/// serde_json is as strict as the programs that read these documents, and jsonc-parser gives
/// ranges.
fn strict_error(text: &str) -> Option<serde_json::Error> {
    serde_json::from_str::<serde::de::IgnoredAny>(text).err()
}

/// A hole outside a string stands for a value. `null` is as long as a placeholder, so no offset
/// changes.
fn with_holes_as_null(text: &str) -> Cow<'_, str> {
    let mut replaced = Cow::Borrowed(text);
    if !has_hole(text) {
        return replaced;
    }
    let mut is_in_string = false;
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'"' if !is_escaped => is_in_string = !is_in_string,
            // The first bytes of the longest characters.
            0xF0.. if !is_in_string && text[at..].starts_with(is_hole) => {
                let hole = at..at + "null".len();
                replaced.to_mut().replace_range(hole, "null");
            }
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    replaced
}

fn located(document: &Document, error: &serde_json::Error) -> ParseError {
    let earlier_lines = document
        .text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let line_start: usize = earlier_lines.map(str::len).sum();
    let at = document
        .text
        .floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let problem = message
        .split(" at line")
        .next()
        .unwrap_or_default()
        .to_owned();
    ParseError {
        kind: ParseErrorKind::Syntax,
        problem,
        at: at.min(document.text.trim_end().len()),
    }
}

/// The gaps that overlap a range.
fn gaps_in(gaps: &[Range<usize>], range: Range<usize>) -> &[Range<usize>] {
    let first = gaps.partition_point(|gap| gap.end <= range.start);
    let count = gaps[first..].partition_point(|gap| gap.start < range.end);
    &gaps[first..first + count]
}

/// `gaps` are the ranges of the parsed text that were made up for holes.
fn node(document: &Rc<Document>, value: &ast::Value, gaps: &[Range<usize>]) -> Rc<Node> {
    let gap_at = |offset: usize| gaps_in(gaps, offset..offset + 1).first();
    let range = gap_at(value.start())
        .cloned()
        .unwrap_or(value.start()..value.end());
    if let Some(encoded) = encoded_node(document, range.clone()) {
        return encoded.into();
    }
    let written = &document.text[range.clone()];
    let bare = |ty| (ty, NodeKind::scalar(written, ScalarForm::Plain));
    // The gaps that lie between its members, and not inside one.
    let mut own_gaps = gaps_in(gaps, range.clone()).len();
    let mut member = |value: &ast::Value| {
        own_gaps = own_gaps.saturating_sub(gaps_in(gaps, value.start()..value.end()).len());
        node(document, value, gaps)
    };
    let (ty, kind) = match value {
        _ if gap_at(value.start()).is_some() => bare(NodeType::Unknown),
        ast::Value::StringLit(string) => return string_node(document, &string.value, range),
        ast::Value::NumberLit(_) => bare(NodeType::Number),
        ast::Value::BooleanLit(_) => bare(NodeType::Bool),
        ast::Value::NullKeyword(_) if has_hole(written) => bare(NodeType::Unknown),
        ast::Value::NullKeyword(_) => bare(NodeType::Null),
        ast::Value::Array(array) => {
            let items = array.elements.iter().map(&mut member);
            (NodeType::List, NodeKind::List(items.collect()))
        }
        ast::Value::Object(object) => {
            let written = object
                .properties
                .iter()
                .filter(|property| gap_at(property.start()).is_none());
            let entries = written.map(|property| MapEntry {
                key: string_node(
                    document,
                    property.name.as_str(),
                    property.name.start()..property.name.end(),
                ),
                value: member(&property.value),
            });
            (
                NodeType::Map,
                NodeKind::Map {
                    entries: entries.collect(),
                    merged: Vec::new(),
                },
            )
        }
    };
    let mut node = Node::new(ty, kind, NodeSource::Parsed(document.clone(), range));
    // A hole between brackets may hold any number of items.
    let has_unknown_item = node.items().any(|item| item.ty == NodeType::Unknown);
    // A gap for a value may go on with more entries.
    let has_loose_value =
        !gaps.is_empty() && node.children().any(|member| member.ty == NodeType::Unknown);
    node.is_open = has_unknown_item
        || node.text().is_none() && (own_gaps > 0 || has_loose_value)
        || node
            .entries()
            .iter()
            .any(|entry| entry.key.known_text().is_none());
    node.into()
}

fn string_node(document: &Rc<Document>, value: &str, range: Range<usize>) -> Rc<Node> {
    let written = document
        .text
        .get(range.start + 1..range.end.saturating_sub(1));
    let kind = if written == Some(value) {
        NodeKind::scalar_of(ScalarText::Quoted, ScalarForm::Double)
    } else {
        NodeKind::scalar(value, ScalarForm::Double)
    };
    Node::new(
        NodeType::String,
        kind,
        NodeSource::Parsed(document.clone(), range),
    )
    .into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::testing::document;

    #[test]
    fn a_hole_is_a_node_or_part_of_a_string() {
        let reading = read_json(&document(
            r#"{"a": @, "b": "x\"@", "c": [1, @], "d": null}"#,
        ));
        let root = reading.root().unwrap();
        let types = ["a", "b", "c", "d"].map(|key| root.get(key).unwrap().ty);
        assert_eq!(
            types,
            [
                NodeType::Unknown,
                NodeType::String,
                NodeType::List,
                NodeType::Null
            ]
        );
        assert_eq!(
            [root.is_open, root.get("c").unwrap().is_open],
            [false, true]
        );
    }

    #[test]
    fn what_stands_round_a_loop_is_read() {
        let reading = read_json_round_gaps(&document(
            r#"{"a": [@ "b"], "c": {@ "d": 1}, "e": {"f": 2}}"#,
        ));
        let root = reading.root().unwrap();
        assert_eq!(
            ["a", "c", "e"].map(|key| root.get(key).unwrap().is_open),
            [true, true, false]
        );
        assert!(!root.is_open);
        assert_eq!(root.items_of("a").last().unwrap().text(), Some("b"));
        assert_eq!(root.get("c").unwrap().entries().len(), 1);
    }

    #[test]
    fn an_error_counts_only_if_no_hole_could_explain_it() {
        let cases = [
            ("{\"a\": 1,}", true),
            ("{\"a\": @,\n\"b\": 1,\n\"c\": 2,}", true),
            ("{\"a\": 1 @}", false),
            ("{\n@\n\"b\": 1,\n\"c\": 2}", false),
        ];
        for (text, is_invalid) in cases {
            assert_eq!(
                matches!(read_json(&document(text)), Reading::Invalid(_)),
                is_invalid,
                "{text}"
            );
        }
    }
}
