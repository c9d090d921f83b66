//! Checks a file that a payload writes, as its path says that it will be read.

mod data;
mod unit;
mod unit_commands;

use std::ops::Range;
use std::rc::Rc;

use crate::document::Document;

pub struct WrittenFile {
    /// It may hold placeholders.
    pub path: String,
    /// The path is known, and no secret.
    pub may_show_path: bool,
    pub content: Rc<Document>,
}

pub struct ContentFault {
    pub range: Range<usize>,
    /// What follows the file's name in the message.
    pub problem: String,
    pub remedy: String,
}

impl ContentFault {
    fn new(range: Range<usize>, problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            range,
            problem: problem.into(),
            remedy: remedy.into(),
        }
    }
}

impl WrittenFile {
    pub fn faults(&self) -> Vec<ContentFault> {
        let (folder, name) = self
            .path
            .rsplit_once(['/', '\\'])
            .unwrap_or(("", &self.path));
        if folder.ends_with("templates") || self.content.text.trim().is_empty() {
            return Vec::new();
        }
        let fault = match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
            "json" => data::json_fault(self),
            "yaml" | "yml" => data::yaml_fault(&self.content),
            "toml" => data::toml_fault(&self.content),
            _ if unit::is_unit_path(&self.path) => return unit::faults(&self.content),
            _ => None,
        };
        fault.into_iter().collect()
    }
}
