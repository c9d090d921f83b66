//! Interpolated values that change the shape of the statement that they are put in.
//!
//! The script is parsed again with each value masked as a number, which fits nearly everywhere and
//! so shows the shape that its author wrote.

use std::ops::Range;

use super::outline::{CallOperator, CommandPosition, OwnNames, ScriptOutline};
use super::parser::{self, GrammarError, is_name_character};
use super::variables::is_supplied;
use super::{has_verb, is_cmdlet};
use crate::document::{Document, is_hole};
use crate::script::insertions::{
    Harm, InlineValue, interpolations, is_json, marker_before, symbols, value_fault,
};
use crate::script::{Script, ScriptFault};
use crate::source::FileId;
use crate::value::Piece;

const USE_SINGLE_QUOTES: &str = "Put it in single quotes";
const COMPARE_AS_TEXT: &str = "Put it in quotes, and for a Boolean write (\"${...}\" -eq \"true\")";

pub(super) struct ValueFaults {
    pub faults: Vec<ScriptFault>,
    /// The script parses without its values, and one of them is blamed.
    pub explain_the_error: bool,
}

/// `outline` and `error` are those of the script as it is.
pub(super) fn find(
    document: &Document,
    values: &[InlineValue],
    outline: &ScriptOutline,
    error: Option<&GrammarError>,
) -> ValueFaults {
    let mut found = ValueFaults {
        faults: Vec::new(),
        explain_the_error: false,
    };
    let text = &document.text;
    let known: Vec<&InlineValue> = values
        .iter()
        .filter(|value| !text[value.range.clone()].chars().all(is_hole))
        .collect();
    let mut masked = None;
    if !known.is_empty() {
        let mut shape = text.clone();
        for value in &known {
            shape.replace_range(value.range.clone(), &"1".repeat(value.range.len()));
        }
        let (shape, stop) = parser::parse(&shape);
        masked = stop.is_none().then_some(shape);
    }
    let names = outline.own_names(text);
    let bare_words = bare_words(document, outline);
    for value in &known {
        let by_quotes = masked
            .as_ref()
            .and_then(|shape| harm(document, shape, &names, value.range.clone()));
        let as_bare_word = || bare_word(document, &names, &bare_words, value.range.clone());
        if let Some((harm, remedy)) = by_quotes.or_else(as_bare_word) {
            found
                .faults
                .push(value_fault(document, value, &harm, remedy));
        }
    }
    if let Some(error) = error.filter(|_| masked.is_some()) {
        let line = document.line(error.range.start);
        let mut before = known
            .iter()
            .filter(|value| value.range.start <= error.stopped_at);
        if found.faults.is_empty()
            && let Some(value) = before
                .next_back()
                .filter(|value| value.range.end >= line.start)
        {
            let harm = "that PowerShell cannot parse in its place, so it runs none of the script";
            let remedy = remedy_for_bare(&text[value.range.clone()]);
            found
                .faults
                .push(value_fault(document, value, harm, remedy));
        }
        found.explain_the_error = !found.faults.is_empty();
    }
    if let Some(shape) = masked.as_ref().or(error.is_none().then_some(outline)) {
        for (range, piece) in document.pieces_in(0..text.len()) {
            found
                .faults
                .extend(password_fault(shape, range.clone(), piece));
        }
    }
    found
}

fn remedy_for_bare(value: &str) -> &'static str {
    match value {
        "true" | "false" => COMPARE_AS_TEXT,
        _ if is_json(value) => "Put it in single quotes, and pipe that into ConvertFrom-Json",
        _ => "Put it in quotes",
    }
}

/// `shape` is the outline with the values masked.
fn harm(
    document: &Document,
    shape: &ScriptOutline,
    names: &OwnNames,
    range: Range<usize>,
) -> Option<Harm> {
    let value = &document.text[range.clone()];
    let expansion = || expanded_word(names, value);
    match shape.string_at(range.start) {
        _ if shape.is_comment(range.start) => None,
        Some(string) if string.is_here_string => expansion().filter(|_| string.expands),
        Some(string) if string.expands => ended_quotes(value, '"').or_else(expansion),
        Some(_) => ended_quotes(value, '\''),
        None => split_line(document, range)
            .or_else(|| operator_in_word(value))
            .or_else(expansion),
    }
}

fn ended_quotes(value: &str, quote: char) -> Option<Harm> {
    if quote == '"' && is_json(value) && value.replace("\"\"", "").contains('"') {
        let harm = "that is JSON, whose first double quote ends the quotes round it";
        return Some((harm.to_owned(), USE_SINGLE_QUOTES));
    }
    // Pairs are escapes, or the separators of a joined list.
    let bare = value.replace("``", "").replace("`\"", "");
    if bare.matches(quote).count().is_multiple_of(2) {
        return None;
    }
    let name = if quote == '"' { "double" } else { "single" };
    let harm = format!("with a {name} quote in it, which ends the quotes round it");
    Some((
        harm,
        "Double each such quote with replace(), or pass the value in a here-string with @'",
    ))
}

/// One word, such as a password, with a dollar sign that is meant as itself.
fn expanded_word(names: &OwnNames, value: &str) -> Option<Harm> {
    if value.contains(char::is_whitespace) || value.contains(['`', '\'', '"', '(']) {
        return None;
    }
    let (before, after) = value.split_once('$')?;
    let name = after.split(|c| !is_name_character(c) && c != ':').next()?;
    let is_set = |name: &str| names.variables.contains(&name.to_lowercase());
    let is_meant =
        name.is_empty() || name.contains(':') || name.contains(is_hole) || is_supplied(name);
    let is_hash =
        before.is_empty() && after.contains('$') && name.starts_with(|c: char| c.is_ascii_digit());
    let is_lost =
        after.starts_with('$') || is_hash || (!before.is_empty() && !is_meant && !is_set(name));
    let harm = "with a dollar sign in it, which PowerShell reads as the start of a variable";
    is_lost.then(|| (harm.to_owned(), USE_SINGLE_QUOTES))
}

fn split_line(document: &Document, value: Range<usize>) -> Option<Harm> {
    let (first, later) = document.text[value.clone()].split_once('\n')?;
    let rest = document.text[document.rest_of_line(value.end)].trim();
    let is_harmless = !later.trim().is_empty()
        || first.trim_end().ends_with(['`', ',', '|'])
        || rest.is_empty()
        || rest.starts_with([')', '}', '#', ';'])
        || rest.starts_with(is_hole)
        || starts_statement(rest);
    let harm = "that ends in a line break, so the rest of this line becomes another statement";
    (!is_harmless).then(|| (harm.to_owned(), "Wrap the value in trimspace()"))
}

fn starts_statement(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default();
    let is_assignment =
        first.starts_with('$') && (first.contains('=') || words.next() == Some("="));
    is_cmdlet(first) || is_assignment || ["if", "foreach", "try"].contains(&first)
}

/// One word, such as a URL with a query, that holds a separator of statements.
fn operator_in_word(value: &str) -> Option<Harm> {
    let is_code =
        value.contains(char::is_whitespace) || value.contains(['\'', '"', '`', '$', '{', '>']);
    let inside = value.trim_matches(['&', ';', '|']);
    let harm = "outside quotes that holds `&` or `;`, at which PowerShell cuts the command";
    (!is_code && inside.contains(['&', ';'])).then(|| (harm.to_owned(), USE_SINGLE_QUOTES))
}

#[derive(Clone, Copy)]
enum BareWord {
    /// It is run as a command, which ends here.
    Command(usize),
    Number,
    /// It follows a colon, as in `-Force:true`.
    Switch,
}

/// The words that are not read as text, by their offsets, in order.
fn bare_words(document: &Document, outline: &ScriptOutline) -> Vec<(usize, BareWord)> {
    let text = &document.text;
    let mut words = Vec::new();
    for command in &outline.commands {
        if command.call == CallOperator::Direct && command.position == CommandPosition::Value {
            words.push((command.name.start, BareWord::Command(command.range().end)));
        }
        for pair in command.arguments.windows(2) {
            if text[pair[0].clone()].ends_with(':')
                && text[pair[0].clone()].starts_with('-')
                && is_cmdlet(&text[command.name.clone()])
            {
                words.push((pair[1].start, BareWord::Switch));
            }
        }
    }
    words.extend(
        outline
            .dotted_numbers
            .iter()
            .map(|number| (number.start, BareWord::Number)),
    );
    words.sort_by_key(|(at, _)| *at);
    words
}

fn bare_word(
    document: &Document,
    names: &OwnNames,
    words: &[(usize, BareWord)],
    range: Range<usize>,
) -> Option<Harm> {
    let index = words
        .binary_search_by_key(&range.start, |(at, _)| *at)
        .ok()?;
    let value = document.text[range.clone()].trim_end();
    let is_bool = matches!(value, "true" | "false");
    let is_program = || {
        has_verb(value)
            || ["hostname", "whoami", ".exe", ".ps1", ".cmd", ".bat"]
                .iter()
                .any(|end| value.ends_with(end))
            || names.functions.contains(&value.to_lowercase())
    };
    let is_alone = |end: usize| end <= range.end && !value.contains(char::is_whitespace);
    let harm = match words[index].1 {
        BareWord::Command(_) if is_bool => {
            "that is a bare `true` or `false`, which PowerShell runs as a command"
        }
        BareWord::Command(end) if is_alone(end) && !value.starts_with(is_hole) && !is_program() => {
            "outside quotes, which PowerShell runs as a command"
        }
        BareWord::Number => {
            "outside quotes, an address or a version, which PowerShell reads as $null"
        }
        BareWord::Switch if is_bool => {
            let harm = "that is a bare `true` or `false`, which is text that a switch refuses";
            return Some((harm.to_owned(), COMPARE_AS_TEXT));
        }
        _ => return None,
    };
    Some((harm.to_owned(), remedy_for_bare(value)))
}

fn password_fault(
    shape: &ScriptOutline,
    range: Range<usize>,
    piece: &Piece,
) -> Option<ScriptFault> {
    let mut symbols = symbols(piece);
    if symbols.is_empty() || shape.is_comment(range.start) {
        return None;
    }
    let special = match shape.string_at(range.start) {
        Some(string) if string.is_here_string && string.expands => "$`",
        Some(string) if string.is_here_string => "",
        Some(string) if string.expands => "$`\"",
        Some(_) => "'",
        None => "$`\"'&;|(){},",
    };
    let remedy = if symbols.contains('\'') {
        "Take these out of override_special"
    } else {
        "Put it in single quotes, or set special = false"
    };
    symbols.retain(|symbol| special.contains(symbol));
    if symbols.is_empty() {
        return None;
    }
    let label = &piece.as_hole().label;
    let problem = format!(
        "is given {label}, which may hold `{symbols}`, so PowerShell may change it or fail"
    );
    Some(ScriptFault::new(range, problem, remedy).caused_at(interpolations(piece).last()?))
}

/// The faults of values, and the statements that a `~}` joins to the line before them. `source`
/// gives the text of a file.
pub fn faults<'s>(script: &Script, source: impl Fn(FileId) -> &'s str) -> Vec<ScriptFault> {
    let Some(reading) = script.as_powershell() else {
        return Vec::new();
    };
    let document = &script.document;
    let mut faults = reading.value_faults.clone();
    for (range, piece) in document.pieces_in(0..document.text.len()) {
        let Some(span) = piece.origin.span.filter(|_| piece.is_verbatim()) else {
            continue;
        };
        let Some(marker) = marker_before(source(span.file), span) else {
            continue;
        };
        let (first, second) = (
            document.start_of_line(range.start),
            document.rest_of_line(range.start),
        );
        // A space before the directive shows that the line is meant to go on.
        let goes_on = first.ends_with([' ', '\t', ';', '|', '(', '{', '}', '=', ',', '`'])
            || first.ends_with(is_hole);
        let is_joined = !first.trim().is_empty()
            && reading.outline.string_at(range.start).is_none()
            && (reading.outline.is_comment(range.start) || !goes_on);
        if is_joined && starts_statement(&document.text[second.clone()]) {
            let problem = "has two lines joined by `~}`, which removes the line break after it, so the second statement never runs";
            let fault = ScriptFault::new(second.clone(), problem, "Remove the `~`");
            faults.push(
                fault
                    .caused_at(marker)
                    .related(second, "this joins the line before"),
            );
        }
    }
    faults
}
