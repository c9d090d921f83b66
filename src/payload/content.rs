//! The text under every layer, as a guest takes it apart.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Archive, Format};
use crate::document::{Document, Node, NodeType, Reading, YamlDialect, read_json, read_yaml};

pub struct Content {
    pub whole: Part,
    pub archive: Option<Archive>,
}

/// One thing that a guest acts on: a whole payload, or a part of a MIME archive.
pub struct Part {
    pub document: Rc<Document>,
    pub format: Format,
    /// `None` outside MIME.
    pub envelope: Option<Envelope>,
    yaml: OnceCell<Reading>,
    json: OnceCell<Reading>,
}

/// What a part's MIME headers say.
pub struct Envelope {
    /// The content type says what the part is, so its first line need not.
    pub is_typed: bool,
    pub is_base64: bool,
    /// There is a header, or a hole that may be one, that says how to merge the part.
    pub may_say_how_to_merge: bool,
}

impl Content {
    pub fn new(document: Document) -> Self {
        let format = Format::of_whole(&document.text);
        let archive = if format == Format::Mime {
            Some(Archive::read(&document))
        } else {
            None
        };
        Self {
            whole: Part::new(document, format, None),
            archive,
        }
    }

    pub fn parts(&self) -> &[Part] {
        match &self.archive {
            Some(archive) => &archive.parts,
            None => std::slice::from_ref(&self.whole),
        }
    }
}

impl Part {
    pub(super) fn new(document: Document, format: Format, envelope: Option<Envelope>) -> Self {
        Self {
            document: document.into(),
            format,
            envelope,
            yaml: OnceCell::new(),
            json: OnceCell::new(),
        }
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
        let root = self.json.get_or_init(|| read_json(&self.document)).root()?;
        (root.get("ignition")?.ty == NodeType::Map).then_some(root)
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
