//! What a template puts into a script, or fails to, whatever the script's language.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::ScriptFault;
use crate::document::Document;
use crate::finding::Severity;
use crate::source::Span;
use crate::value::{Piece, PieceKind, Step};

/// What one `${...}` put in the middle of a line. A value that starts a line is meant as code.
pub(super) struct InlineValue {
    pub interpolation: Span,
    pub range: Range<usize>,
}

/// What is wrong with a value, as a clause, and the remedy.
pub(super) type Harm = (String, &'static str);

pub(super) fn inline_values(document: &Document) -> Vec<InlineValue> {
    let pieces: Vec<_> = document.pieces_in(0..document.text.len()).collect();
    let mut values = Vec::new();
    collect_values(document, &pieces, 0, &mut values);
    values
}

/// `depth` counts the interpolations round these pieces that hold code.
fn collect_values(
    document: &Document,
    pieces: &[(Range<usize>, &Piece)],
    depth: usize,
    values: &mut Vec<InlineValue>,
) {
    let interpolation = |piece: &Piece| interpolations(piece).nth(depth);
    for run in pieces.chunk_by(|(_, a), (_, b)| interpolation(a) == interpolation(b)) {
        let (first, piece) = &run[0];
        let Some(interpolation) = interpolation(piece) else {
            continue;
        };
        let before = document.text[..first.start].trim_end_matches([' ', '\t']);
        if before.is_empty() || before.ends_with('\n') {
            collect_values(document, run, depth + 1, values);
        } else {
            let (last, _) = &run[run.len() - 1];
            let range = first.start..last.end;
            values.push(InlineValue {
                interpolation,
                range,
            });
        }
    }
}

pub(super) fn interpolations(piece: &Piece) -> impl Iterator<Item = Span> {
    piece.origin.steps().filter_map(|step| match step {
        Step::Interpolation(span) => Some(span),
        _ => None,
    })
}

pub(super) fn value_fault(
    document: &Document,
    value: &InlineValue,
    harm: &str,
    remedy: &str,
) -> ScriptFault {
    let range = value.range.clone();
    let mut fault = ScriptFault::new(range.clone(), format!("is given a value {harm}"), remedy)
        .caused_at(value.interpolation);
    let piece = document.piece_at(range.start);
    let is_default = piece.is_some_and(|piece| piece.origin.has(Step::Default));
    // Such a default is there to be replaced.
    if is_default && document.text[range.clone()].starts_with('<') {
        fault = fault.at_most(Severity::Notice);
    }
    if document.is_secret(range.clone()) {
        return fault;
    }
    fault.related(range, "the value comes from here")
}

/// The punctuation that a generated password may hold.
pub(super) fn symbols(piece: &Piece) -> String {
    match &piece.kind {
        PieceKind::Hole(hole) => hole.symbols.characters().collect(),
        _ => String::new(),
    }
}

pub(super) fn is_json(value: &str) -> bool {
    let mut tokens = value.trim_start().chars().filter(|c| !c.is_whitespace());
    let opens = matches!(tokens.next(), Some('{' | '['));
    opens && tokens.find(|c| !matches!(c, '{' | '[')) == Some('"')
}

/// The `~}` that ends the line before some text, if that text starts its own line.
pub(super) fn marker_before(file: &str, text: Span) -> Option<Span> {
    let before = file.get(..text.range().start)?;
    let previous = before.trim_end();
    if !previous.ends_with("~}") || !before[previous.len()..].contains('\n') {
        return None;
    }
    Some(Span::new(
        text.file,
        previous.len() - "~}".len()..previous.len(),
    ))
}

/// A reference of Terraform's after a `$`, with brackets that Terraform does not fill in.
pub(super) static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    const NAMED: &str =
        r"(?:var|local|module|data|each|count|self|terraform)\.[A-Za-z_][\w.\[\]-]*";
    const RESOURCE: &str = r"(?:aws|azurerm|google|random|tls)_\w+\.[\w-]+\.[\w.\[\]-]+";
    let either = format!("{NAMED}|{RESOURCE}");
    // Unicode's classes would take milliseconds to compile.
    Regex::new(&format!(
        r"(?-u)\$(?:\(({either})\)|\{{({either})\}}|({either}))"
    ))
    .expect("the pattern is valid")
});

pub(super) fn is_from_plain_file(document: &Document, at: usize) -> bool {
    document
        .piece_at(at)
        .is_none_or(|piece| piece.origin.read_by().is_some())
}
