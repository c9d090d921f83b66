//! Whether text with no known destination shows by itself that it is a script or a cloud-config.

use super::layers::is_encoded_payload;
use super::{Format, Layers};
use crate::document::{Document, Placeholders};
use crate::script::shell::interpreter::names_shell_after_comments;
use crate::source::Sources;
use crate::value::{Origin, Piece, PieceKind, Step, Text};

/// Such a first line leaves no doubt, which `#include` and `<script>` do.
const PLAIN_HEADERS: [&str; 5] = [
    "#!/",
    "#cloud-config",
    "## template: jinja",
    "<powershell>",
    "#ps1",
];

const TEMPLATE_ENDINGS: [&str; 6] = [".tftpl", ".tpl", ".tmpl", ".template", ".j2", ".jinja"];

/// The directives and escapes of Terraform's templates.
const TERRAFORM_SYNTAX: [&str; 5] = ["%{ ", "%{~", "%{if ", "%{for ", "$${"];

/// The statements of Jinja's templates, and of Go's.
const FOREIGN_SYNTAX: [&str; 7] = [
    "{% ",
    "{%- ",
    "{{- ",
    "{{ if ",
    "{{ range ",
    "{{ with ",
    "{{ end ",
];

/// Whether [`header`] could find one on some side of a text's choices. It costs far less.
pub fn may_have_header(text: &Text) -> bool {
    let mut may_have = false;
    text.for_each_leaf(&mut |piece| {
        if let PieceKind::Known(known) = &piece.kind {
            may_have = may_have || may_start_payload(known.as_str());
        }
    });
    may_have
}

/// Each header has a `#` or a `<`, except those of a MIME archive, which has lines.
fn may_start_payload(known: &str) -> bool {
    memchr::memchr3(b'#', b'<', b'\n', known.as_bytes()).is_some() || is_encoded_payload(known)
}

/// The origin of the first line of such text, under any base64 and gzip. `text` has no choice.
pub fn header(text: &Text) -> Option<Origin> {
    if !may_have_header(text) {
        return None;
    }
    let layers = Layers::peel(text, false);
    let document = Document::new(layers.text()?, &Placeholders::default());
    let start = document.text.trim_start();
    let is_evident = PLAIN_HEADERS.iter().any(|header| start.starts_with(header))
        || names_shell_after_comments(start)
        || Format::of(&document.text) == Format::Mime;
    if !is_evident {
        return None;
    }
    let piece = document.piece_at(document.text.len() - start.len())?;
    Some(piece.origin.clone())
}

/// Whether whoever receives the text may well render it first.
pub fn may_be_template(text: &Text, sources: &Sources) -> bool {
    let mut is_template = false;
    text.for_each_leaf(&mut |piece| is_template |= is_unrendered(piece, sources));
    is_template
}

fn is_unrendered(piece: &Piece, sources: &Sources) -> bool {
    let Some(text) = piece.as_str() else {
        return false;
    };
    let has_any = |syntax: &[&str]| text.contains('{') && syntax.iter().any(|it| text.contains(it));
    if has_any(&FOREIGN_SYNTAX) {
        return true;
    }
    let is_raw_file = piece
        .origin
        .steps()
        .any(|step| matches!(step, Step::Read(_)));
    if !is_raw_file {
        return false;
    }
    let name = piece
        .origin
        .span
        .map_or("", |span| &sources.file(span.file).name);
    TEMPLATE_ENDINGS.iter().any(|ending| name.contains(ending)) || has_any(&TERRAFORM_SYNTAX)
}
