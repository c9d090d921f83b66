use crate::check::{Diagnosis, RuleContext};
use crate::payload::cloud_config::{Type, type_of};
use crate::payload::{Document, Format, Innermost, Layers, has_hole};
use crate::value::{PieceKind, Text, decode_base64};
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
enum Declared {
    Base64,
    Gzip,
    Both,
    /// cloud-init writes the content as it is.
    Unrecognised,
}

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let files = context
        .cloud_configs()
        .flat_map(|(part, config)| config.items("write_files").iter().map(move |file| (part, file)));
    files.filter_map(|(part, file)| diagnose(context, &part.document, file)).collect()
}

fn diagnose(context: &RuleContext, document: &Document, file: &Node) -> Option<Diagnosis> {
    let encoding = file.get("encoding").filter(|encoding| type_of(encoding) == Type::String)?;
    let declared = match encoding.text().filter(|name| !has_hole(name))?.trim().to_lowercase().as_str() {
        "b64" | "base64" => Declared::Base64,
        "gz" | "gzip" => Declared::Gzip,
        "gz+b64" | "gz+base64" | "gzip+b64" | "gzip+base64" => Declared::Both,
        "" | "text/plain" => return None,
        _ => Declared::Unrecognised,
    };
    // `!!binary` is decoded by the YAML parser, which the layers here would not show.
    let content = file.get("content").filter(|content| content.tag.is_none() && type_of(content) != Type::Null)?;
    let text = document.restore(content.text().map(str::trim).filter(|text| !text.is_empty())?, content.range.clone());
    let peeled = Layers::peel(&text, declared != Declared::Unrecognised);
    let layers: Vec<bool> = peeled.layers.iter().map(|layer| layer.is_gzip()).collect();
    let inner = peeled.text().map(Document::new);
    let (is, remedy) = match (declared, layers.as_slice()) {
        (Declared::Unrecognised, []) => return None,
        (_, []) if is_plain_text(&text) => ("plain text", "Encode the content, or remove `encoding`"),
        (Declared::Base64, [false, true, ..]) if stays_packed(context, file) => return None,
        (Declared::Base64 | Declared::Gzip | Declared::Unrecognised, [false, true, ..]) => {
            ("base64 of gzip", "Set `encoding: gz+b64`")
        }
        (Declared::Gzip | Declared::Unrecognised, [false, ..]) => ("base64", "Set `encoding: b64`"),
        (Declared::Both, [false]) if matches!(&peeled.body, Innermost::Text(inner) if inner.as_hole().is_none()) => {
            ("base64 with no gzip", "Set `encoding: b64`, or use base64gzip()")
        }
        (_, [false, false, ..] | [false, true, false, ..])
            if !stays_packed(context, file)
                && (layers.contains(&true)
                    || inner.as_ref().is_some_and(|inner| Format::of(&inner.text).is_declared())) =>
        {
            ("encoded as base64 twice", "Remove one base64encode()")
        }
        _ => return None,
    };
    let shown = document.quote(encoding.range.clone(), encoding.text()?, "another");
    let fact = format!(
        "{} declares the encoding {shown} for a file whose content is {is}, so the file is not written as meant",
        context.name
    );
    Some(Diagnosis::new(fact, remedy).in_document(document, encoding.range.clone()))
}

/// Python's decoder skips white space, which folded YAML leaves in base64.
fn is_plain_text(text: &Text) -> bool {
    let is_foreign = |c: char| !c.is_ascii_alphanumeric() && !c.is_whitespace() && !"+/=".contains(c);
    let has_foreign = text
        .pieces()
        .iter()
        .any(|piece| matches!(&piece.kind, PieceKind::Known(known) if known.as_str().contains(is_foreign)));
    // Documentation cuts long content short with dots.
    let is_undecodable =
        text.as_str().is_some_and(|known| decode_base64(&known.split_whitespace().collect::<String>()).is_none());
    (has_foreign || is_undecodable) && !text.known_suffix().ends_with("...")
}

/// Whether the file is meant to be unpacked later, going by its name or by a command that names it.
fn stays_packed(context: &RuleContext, file: &Node) -> bool {
    const ENDINGS: [&str; 6] = [".gz", ".tgz", ".gzip", ".b64", ".base64", ".svgz"];
    const COMMANDS: [&str; 6] = ["gunzip", "gzip ", "zcat", "tar ", "base64 -d", "base64 --decode"];
    let Some(path) = file.get("path").and_then(Node::text) else { return true };
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut lines = context.parts().iter().flat_map(|part| part.document.text.lines());
    name.ends_with(crate::payload::is_hole)
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || lines.any(|line| line.contains(name) && COMMANDS.iter().any(|command| line.contains(command)))
}
