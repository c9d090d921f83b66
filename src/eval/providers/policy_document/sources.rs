//! Reads a source or override document as the provider does, which keeps only what it knows.

use std::rc::Rc;

use super::block_sets::{condition_entries, grouped};
use super::merge::Policy;
use crate::document::{Document, Node, NodeType, Placeholders, Reading, read_json};
use crate::eval::providers::ordered_json::{JsonKind, JsonNode, entry};
use crate::value::{EvalError, Hole, Origin, PolicyFaultKind, Text};

pub fn read(text: &Text, origin: &Origin) -> Result<Policy, EvalError> {
    let document = Rc::new(Document::new(text, &Placeholders::default()));
    let reader = SourceReader { text, origin };
    let reading = read_json(&document);
    if let Reading::Invalid(error) = &reading {
        return Err(EvalError::of_policy(
            PolicyFaultKind::NotJson(error.problem.clone()),
            document
                .span(document.rest_of_line(error.at))
                .or(origin.span),
        ));
    }
    match reading.root() {
        Some(root) if root.ty == NodeType::Map => Ok(reader.policy(root)),
        Some(root) if root.ty == NodeType::Null => Ok(Policy::default()),
        Some(root) if root.ty != NodeType::Unknown => {
            Err(EvalError::invalid("a policy document must be an object"))
        }
        _ => Ok(Policy::unknown(reader.unknown())),
    }
}

struct SourceReader<'a> {
    text: &'a Text,
    origin: &'a Origin,
}

impl SourceReader<'_> {
    fn unknown(&self) -> JsonNode {
        let cause = Hole::from_operands("source", &[self.text.clone().into()]);
        JsonNode::unknown(
            &cause,
            &self
                .origin
                .clone()
                .with_secrecy(self.text.summary().secrecy),
        )
    }

    fn origin_of(&self, node: &Node) -> Origin {
        node.origin()
            .unwrap_or(self.origin)
            .clone()
            .with_span(node.place())
    }

    /// Go matches keys in any case, and leaves out what is null or an empty string.
    fn member<'n>(&self, object: &'n Node, key: &str) -> Option<&'n Node> {
        let member = object.get_in_any_case(key)?;
        let is_text = matches!(key, "Version" | "Id" | "Sid" | "Effect");
        let is_left_out = member.ty == NodeType::Null || is_text && member.is_empty();
        (!is_left_out).then_some(member)
    }

    fn policy(&self, root: &Node) -> Policy {
        let mut statements = Vec::new();
        match self.member(root, "Statement") {
            Some(list) if list.ty == NodeType::List => {
                statements.extend(list.items().map(|item| self.statement(item)));
                if list.is_open && !statements.iter().any(JsonNode::is_unknown) {
                    statements.push(self.unknown());
                }
            }
            Some(only) => statements.push(self.statement(only)),
            None if root.is_open => statements.push(self.unknown()),
            None => {}
        }
        Policy {
            version: self
                .member(root, "Version")
                .map(|version| self.as_written(version)),
            id: self.member(root, "Id").map(|id| self.as_written(id)),
            statements,
        }
    }

    fn statement(&self, node: &Node) -> JsonNode {
        const KEYS: [&str; 9] = [
            "Sid",
            "Effect",
            "Action",
            "NotAction",
            "Resource",
            "NotResource",
            "Principal",
            "NotPrincipal",
            "Condition",
        ];
        if node.ty != NodeType::Map {
            return self.as_written(node);
        }
        if node.is_open {
            return self.unknown();
        }
        let mut entries = Vec::new();
        for key in KEYS {
            let Some(member) = self.member(node, key) else {
                continue;
            };
            let value = match key {
                "Principal" | "NotPrincipal" => self.principals(member),
                "Condition" => self.conditions(member),
                _ => Some(self.as_written(member)),
            };
            let origin = self.origin_of(node.key_of(member).unwrap_or(member));
            entries.extend(value.map(|value| entry(key, &origin, value)));
        }
        JsonNode::new(JsonKind::Object(entries), &self.origin_of(node))
    }

    fn principals(&self, node: &Node) -> Option<JsonNode> {
        let anyone = JsonNode::computed("*", &self.origin_of(node));
        if node.ty == NodeType::String {
            return Some(anyone);
        }
        let mut json = self.as_written(node);
        let JsonKind::Object(entries) = &mut json.kind else {
            return Some(json);
        };
        for (_, identifiers) in entries.iter_mut() {
            if let JsonKind::Array(items) = &mut identifiers.kind {
                items.sort_by(|a, b| b.as_str().cmp(&a.as_str()));
            }
        }
        let is_star = |json: &JsonNode| match &json.kind {
            JsonKind::Array(items) => matches!(&items[..], [only] if only.as_str() == Some("*")),
            _ => json.as_str() == Some("*"),
        };
        match &entries[..] {
            [] => None,
            [(kind, identifiers)] if is_star(kind) && is_star(identifiers) => Some(anyone),
            _ => Some(json),
        }
    }

    fn conditions(&self, node: &Node) -> Option<JsonNode> {
        let is_plain = |node: &Node| node.ty == NodeType::Map && !node.is_open;
        if !is_plain(node) || !node.children().all(is_plain) {
            return Some(self.as_written(node));
        }
        let mut tests = Vec::new();
        for test in node.entries() {
            for variable in test.value.entries() {
                let given = self.as_written(&variable.value);
                let values = match (variable.value.ty, given.kind.clone()) {
                    (NodeType::Number | NodeType::Null | NodeType::Map, _) => continue,
                    (_, JsonKind::Word(text)) => vec![JsonNode::string(text, &given.origin)],
                    (_, JsonKind::Array(items)) => items,
                    _ => vec![given],
                };
                tests.push((
                    self.as_written(&test.key),
                    (self.as_written(&variable.key), values),
                ));
            }
        }
        if tests.is_empty() {
            return None;
        }
        Some(JsonNode::new(
            JsonKind::Object(condition_entries(tests)),
            &self.origin_of(node),
        ))
    }

    /// The node itself, with the keys of its objects sorted.
    fn as_written(&self, node: &Node) -> JsonNode {
        let text = || {
            let content = node.content();
            content.map_or_else(Text::default, |content| {
                content.slice(0..content.text.len())
            })
        };
        let kind = match node.ty {
            NodeType::String => JsonKind::String(text()),
            NodeType::Unknown => JsonKind::Unknown(text()),
            NodeType::List => {
                let mut items: Vec<JsonNode> =
                    node.items().map(|item| self.as_written(item)).collect();
                if node.is_open && !items.iter().any(JsonNode::is_unknown) {
                    items.push(self.unknown());
                }
                JsonKind::Array(items)
            }
            NodeType::Map if node.is_open => return self.unknown(),
            NodeType::Map => {
                let entries = node.entries().iter();
                let entries = entries
                    .map(|entry| (self.as_written(&entry.key), self.as_written(&entry.value)));
                let last =
                    |(key, mut values): (JsonNode, Vec<JsonNode>)| Some((key, values.pop()?));
                JsonKind::Object(
                    grouped(entries.collect())
                        .into_iter()
                        .filter_map(last)
                        .collect(),
                )
            }
            NodeType::Null | NodeType::Bool | NodeType::Number | NodeType::Date => {
                JsonKind::Word(text())
            }
        };
        JsonNode::new(kind, &self.origin_of(node))
    }
}
