//! The parts that cloud-init finds inside a part: under a Jinja header, and in a
//! `#cloud-config-archive`.

use super::envelope::HeaderValue;
use super::{Envelope, Format, Layers, Part, has_jinja_header, render_jinja};
use crate::document::{Node, NodeType, has_hole};
use crate::value::Text;

impl Part {
    /// Whether cloud-init renders it with Jinja.
    pub fn is_jinja_template(&self) -> bool {
        let is_typed_otherwise = self
            .content_type()
            .is_some_and(|name| !matches!(name, "text/jinja2" | "text/x-shellscript"));
        self.format == Format::OtherCloudInit
            && !is_typed_otherwise
            && has_jinja_header(&self.document.text)
    }

    pub fn is_yaml_archive(&self) -> bool {
        let has_header = || {
            self.document
                .text
                .trim_start()
                .starts_with("#cloud-config-archive")
        };
        match self.content_type() {
            Some(name) => name == "text/cloud-config-archive",
            None => has_header(),
        }
    }

    /// What the part would be without a layer of base64 that nothing removes.
    pub fn encoded_text(&self) -> Option<Text> {
        let text = &self.document.text;
        let start = text.len() - text.trim_start().len();
        let layers = Layers::peel(
            &self.document.slice(start..text.trim_end().len().max(start)),
            false,
        );
        if layers.layers.is_empty() {
            return None;
        }
        layers.text().cloned()
    }

    /// `None` if the part stands for itself, or cannot be read.
    pub(super) fn inner_parts(&self) -> Option<Vec<Self>> {
        if self.is_jinja_template() {
            return Some(vec![self.rendered()?]);
        }
        if !self.is_yaml_archive() {
            return None;
        }
        let entries = self
            .as_yaml()
            .root()
            .filter(|root| root.ty == NodeType::List)?;
        let parts = entries.items().filter_map(archive_entry);
        Some(parts.map(|part| part.rendered().unwrap_or(part)).collect())
    }

    fn rendered(&self) -> Option<Self> {
        if !self.is_jinja_template() {
            return None;
        }
        let document = render_jinja(&self.document).ok()?;
        let format = Format::of(&document.text);
        // What is rendered goes by its first line, whatever the type was.
        let envelope = self.envelope.clone().map(|envelope| Envelope {
            content_type: None,
            ..envelope
        });
        let mut part = Self::new(document, format, envelope);
        part.is_rendered = true;
        Some(part)
    }
}

/// From `_explode_archive` in user_data.py.
fn archive_entry(entry: &Node) -> Option<Part> {
    let content = entry.get("content").unwrap_or(entry);
    let document = content.content().filter(|_| !content.has_tag)?.clone();
    let header = |key| {
        let value = entry.get_in_any_case(key)?;
        Some(HeaderValue {
            text: value.text()?.to_owned(),
            span: value.span(),
        })
    };
    let mut content_type = header("type");
    if content_type.is_none() && Format::of(&document.text) == Format::Undeclared {
        content_type = Some(HeaderValue {
            text: "text/cloud-config".to_owned(),
            span: None,
        });
    }
    let envelope = Envelope {
        is_uncertain: entry.is_open
            || content_type
                .as_ref()
                .is_some_and(|name| has_hole(&name.text)),
        content_type,
        is_base64: false,
        filename: header("filename"),
        merge_type: header("merge-type").or_else(|| header("x-merge-type")),
    };
    let format = if envelope.is_uncertain {
        Format::Hidden
    } else {
        envelope.format_of(&document.text)
    };
    Some(Part::new(document, format, Some(envelope)))
}
