//! The text under every layer, as a guest takes it apart.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Archive, Envelope, Format};
use crate::document::{Document, Node, NodeType, Reading, YamlDialect, read_json, read_yaml};
use crate::limits::Limit;

pub struct Content {
    pub whole: Part,
    pub archive: Option<Archive>,
    /// What is inside the whole, if that is a Jinja template or an archive in YAML.
    inner_parts: Option<Vec<Part>>,
}

/// One thing that a guest acts on: a whole payload, or a part of a MIME archive.
pub struct Part {
    pub document: Rc<Document>,
    pub format: Format,
    /// `None` outside MIME.
    pub envelope: Option<Envelope>,
    /// It is what Jinja makes of a template.
    pub is_rendered: bool,
    yaml: OnceCell<Reading>,
    json: OnceCell<Reading>,
}

impl Content {
    pub fn new(document: Document) -> Self {
        let format = Format::of_whole(&document.text);
        let archive = if format == Format::Mime {
            Some(Archive::read(&document))
        } else {
            None
        };
        let whole = Part::new(document, format, None);
        Self {
            inner_parts: whole.inner_parts(),
            whole,
            archive,
        }
    }

    pub fn parts(&self) -> &[Part] {
        match (&self.archive, &self.inner_parts) {
            (Some(archive), _) => &archive.parts,
            (None, Some(parts)) => parts,
            (None, None) => std::slice::from_ref(&self.whole),
        }
    }
}

impl Part {
    pub(super) fn new(document: Document, format: Format, envelope: Option<Envelope>) -> Self {
        Self {
            document: document.into(),
            format,
            envelope,
            is_rendered: false,
            yaml: OnceCell::new(),
            json: OnceCell::new(),
        }
    }

    /// The content type, if it and not the first line says what the part is.
    pub fn content_type(&self) -> Option<&str> {
        self.envelope.as_ref()?.type_name()
    }

    /// The part read as YAML, whatever its format.
    pub fn as_yaml(&self) -> &Reading {
        let dialect = if matches!(self.format, Format::NodeConfig | Format::Ec2LaunchTasks) {
            YamlDialect::Libyaml
        } else {
            YamlDialect::PyYaml
        };
        self.yaml.get_or_init(|| read_yaml(&self.document, dialect))
    }

    /// The root of the YAML that EC2Launch 2 reads, if that is what the part holds.
    pub fn ec2launch_tasks(&self) -> Option<&Node> {
        if self.format != Format::Ec2LaunchTasks {
            return None;
        }
        self.as_yaml()
            .root()
            .filter(|root| root.get("tasks").is_some())
    }

    /// The root of an Ignition config that parses.
    pub fn ignition_config(&self) -> Option<&Node> {
        if self.format != Format::Ignition {
            return None;
        }
        let root = self.as_json().root()?;
        (root.get("ignition")?.ty == NodeType::Map).then_some(root)
    }

    /// The limit that keeps an Ignition config from being parsed.
    pub(super) fn json_limit(&self) -> Option<Limit> {
        if self.format != Format::Ignition {
            return None;
        }
        match self.as_json() {
            Reading::CutShort(limit) => Some(*limit),
            _ => None,
        }
    }

    fn as_json(&self) -> &Reading {
        self.json.get_or_init(|| read_json(&self.document))
    }

    /// The root of a cloud-config that parses.
    pub fn cloud_config(&self) -> Option<&Node> {
        if self.format == Format::CloudConfig {
            self.as_yaml().root()
        } else {
            None
        }
    }
}
