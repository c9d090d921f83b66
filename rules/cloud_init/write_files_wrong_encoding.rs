//! A file's `encoding` does not match its content, so cloud-init fails on it or writes it still
//! encoded.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Node, NodeType, is_hole};
use crate::payload::{BootPayload, Format, Layers};
use crate::value::{PieceKind, Text, decode_base64};

#[derive(Clone, Copy, PartialEq)]
enum Declared {
    Base64,
    Gzip,
    Both,
    /// cloud-init writes the content as it is.
    Unrecognised,
}

/// What the content is, and the remedy.
type Mismatch = (&'static str, &'static str);

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (_, config) in payload.cloud_configs() {
        for file in config.items_of("write_files") {
            let Some(encoding) = file.get("encoding") else {
                continue;
            };
            let (Some(declared), Some(content)) = (declared(encoding), content(file)) else {
                continue;
            };
            let Some((is, remedy)) = mismatch(declared, &content, || stays_packed(payload, file))
            else {
                continue;
            };
            let fact = format!(
                "{} declares the encoding {} for a file whose content is {is}, so the file is not written as meant",
                context.name,
                encoding.quote("another")
            );
            found.push(Diagnosis::new(fact, remedy).at(encoding.span()));
        }
    }
    found
}

fn declared(encoding: &Node) -> Option<Declared> {
    if encoding.ty != NodeType::String {
        return None;
    }
    match encoding.known_text()?.trim().to_lowercase().as_str() {
        "b64" | "base64" => Some(Declared::Base64),
        "gz" | "gzip" => Some(Declared::Gzip),
        "gz+b64" | "gz+base64" | "gzip+b64" | "gzip+base64" => Some(Declared::Both),
        "" | "text/plain" => None,
        _ => Some(Declared::Unrecognised),
    }
}

/// The content without the white space around it, unless that leaves nothing.
fn content(file: &Node) -> Option<Text> {
    let node = file.get("content")?;
    // `!!binary` is decoded by the YAML parser, which the layers here would not show.
    if node.has_tag || node.ty == NodeType::Null {
        return None;
    }
    let content = node.content()?;
    let start = content.text.len() - content.text.trim_start().len();
    let end = content.text.trim_end().len();
    if start < end {
        Some(content.slice(start..end))
    } else {
        None
    }
}

fn mismatch(
    declared: Declared,
    content: &Text,
    stays_packed: impl Fn() -> bool,
) -> Option<Mismatch> {
    let peeled = Layers::peel(content, declared != Declared::Unrecognised);
    let [_, inner_layers @ ..] = peeled.layers.as_slice() else {
        let is_wrong = declared != Declared::Unrecognised && is_plain_text(content);
        let remedy = match declared {
            Declared::Base64 => "Wrap the content in base64encode(), or remove `encoding`",
            Declared::Both => "Wrap the content in base64gzip(), or remove `encoding`",
            Declared::Gzip | Declared::Unrecognised => "Remove `encoding`",
        };
        return is_wrong.then_some(("plain text", remedy));
    };
    let is_compressed = inner_layers.first().is_some_and(|layer| layer.is_gzip());
    if is_compressed && declared != Declared::Both {
        let is_meant = declared == Declared::Base64 && stays_packed();
        return (!is_meant).then_some(("base64 of gzip", "Set `encoding: gz+b64`"));
    }
    if matches!(declared, Declared::Gzip | Declared::Unrecognised) {
        return Some(("base64", "Set `encoding: b64`"));
    }
    if declared == Declared::Both && inner_layers.is_empty() {
        let may_be_gzip = peeled.text().is_none_or(|inner| inner.as_hole().is_some());
        return (!may_be_gzip).then_some((
            "base64 with no gzip",
            "Set `encoding: b64`, or use base64gzip()",
        ));
    }
    let is_encoded_again = inner_layers
        .get(usize::from(is_compressed))
        .is_some_and(|layer| !layer.is_gzip());
    let has_header = peeled
        .text()
        .is_some_and(|inner| Format::of(&inner.known_prefix()).is_declared());
    let is_wrong = is_encoded_again && (peeled.has_gzip() || has_header) && !stays_packed();
    is_wrong.then_some(("encoded as base64 twice", "Remove one base64encode()"))
}

fn is_plain_text(text: &Text) -> bool {
    // Documentation cuts long content short with dots.
    if text.known_suffix().ends_with("...") {
        return false;
    }
    // Python's decoder skips white space, which folded YAML leaves in base64.
    let is_foreign =
        |c: char| !c.is_ascii_alphanumeric() && !c.is_whitespace() && !"+/=".contains(c);
    for piece in text.pieces() {
        if matches!(&piece.kind, PieceKind::Known(known) if known.as_str().contains(is_foreign)) {
            return true;
        }
    }
    let Some(known) = text.as_str() else {
        return false;
    };
    decode_base64(&known.split_whitespace().collect::<String>()).is_none()
}

/// Whether the file is meant to be unpacked later, going by its name or by a command that names it.
fn stays_packed(payload: &BootPayload, file: &Node) -> bool {
    const ENDINGS: [&str; 6] = [".gz", ".tgz", ".gzip", ".b64", ".base64", ".svgz"];
    const COMMANDS: [&str; 6] = [
        "gunzip",
        "gzip ",
        "zcat",
        "tar ",
        "base64 -d",
        "base64 --decode",
    ];
    let Some(path) = file.get("path").and_then(Node::text) else {
        return true;
    };
    let name = path.rsplit('/').next().unwrap_or(path);
    if name.ends_with(is_hole) || ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return true;
    }
    let parts = payload.parts().iter().map(|part| &*part.document);
    let mut lines = parts
        .chain(payload.scripts().iter().map(|script| &*script.document))
        .flat_map(|document| document.text.lines());
    lines.any(|line| line.contains(name) && COMMANDS.iter().any(|command| line.contains(command)))
}
