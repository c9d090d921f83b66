//! The files that a payload writes, with what they hold once they are on the machine.

use std::rc::Rc;

use super::{BootPayload, Layers};
use crate::document::{Document, Node, NodeType};
use crate::script::shell;
use crate::written::WrittenFile;

/// Those that are written whole, in one place.
pub fn written_files(payload: &BootPayload) -> Vec<WrittenFile> {
    let mut files = Vec::new();
    let mut appended_to = Vec::new();
    for config in payload
        .parts()
        .iter()
        .filter_map(|part| part.cloud_config())
    {
        for file in config
            .items_of("write_files")
            .chain(config.get("write_files"))
        {
            let Some(path) = file.get("path") else {
                continue;
            };
            if file
                .get("append")
                .is_some_and(|append| append.text() != Some("false"))
            {
                appended_to.extend(path.text());
            }
            files.extend(written_file(path, decoded_content(file)));
        }
    }
    for part in payload.parts() {
        files.extend(
            part.ignition_config()
                .map(ignition_units)
                .unwrap_or_default(),
        );
    }
    for file in payload.scripts().iter().flat_map(shell::written_files) {
        if !file.is_partial {
            files.push(WrittenFile {
                path: file.path,
                may_show_path: file.is_path_shown,
                content: file.content.into(),
            });
        }
    }
    files.retain(|file| !appended_to.contains(&file.path.as_str()));
    files
}

fn ignition_units(config: &Node) -> Vec<WrittenFile> {
    let mut files = Vec::new();
    for unit in config
        .get("systemd")
        .into_iter()
        .flat_map(|systemd| systemd.items_of("units"))
    {
        let Some(name) = unit
            .get("name")
            .filter(|name| !name.is_secret())
            .and_then(Node::known_text)
        else {
            continue;
        };
        let mut add = |path: String, entry: &Node| {
            if let Some(content) = entry.get("contents").and_then(Node::content) {
                files.push(WrittenFile {
                    path: format!("/etc/systemd/system/{path}"),
                    may_show_path: true,
                    content: content.clone().into(),
                });
            }
        };
        add(name.to_owned(), unit);
        for drop_in in unit.items_of("dropins") {
            if let Some(own) = drop_in
                .get("name")
                .filter(|own| !own.is_secret())
                .and_then(Node::known_text)
            {
                add(format!("{name}.d/{own}"), drop_in);
            }
        }
    }
    files
}

fn written_file(path: &Node, content: Option<Rc<Document>>) -> Option<WrittenFile> {
    Some(WrittenFile {
        path: path.text()?.to_owned(),
        may_show_path: path.known_text().is_some() && !path.is_secret(),
        content: content?,
    })
}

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
