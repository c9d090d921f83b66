//! The files that a payload writes, with what they hold once they are on the machine.

use std::rc::Rc;

use super::Layers;
use crate::document::{Document, Node, NodeType};

/// The content of an entry of `write_files`, if it is text and its encoding fits it.
pub(super) fn decoded_content(file: &Node) -> Option<Rc<Document>> {
    let node = file.get("content")?;
    if node.has_tag || !matches!(node.ty, NodeType::String | NodeType::Unknown) {
        return None;
    }
    let content = node.content()?;
    let encoding = match file.get("encoding") {
        Some(encoding) => encoding.known_text()?.trim().to_lowercase(),
        None => String::new(),
    };
    let declared_layers = match encoding.as_str() {
        "" | "text/plain" => return Some(content.clone().into()),
        "b64" | "base64" => 1,
        "gz+b64" | "gz+base64" | "gzip+b64" | "gzip+base64" => 2,
        _ => return None,
    };
    let peeled = Layers::peel(&content.slice(0..content.text.trim_end().len()), true);
    if peeled.layers.len() != declared_layers {
        return None;
    }
    Some(content.sibling(peeled.text()?).into())
}
