//! Interpolated values that change the shape of the command that they are put in.
//!
//! The script is parsed with each value masked as one word, which shows the shape that its author
//! wrote. Each value is then judged by the quotes round it.

use std::ops::Range;

use super::repair::{Trials, excuse};
use super::vocabulary::{is_assignment, starts_with_command};
use super::word::leading_name;
use super::{Region, ShellCommand, ShellTree};
use crate::document::{Document, is_hole};
use crate::script::insertions::{
    Harm, inline_values, interpolations, is_json, symbols, value_fault,
};
use crate::script::{Script, ScriptFault};
use crate::value::Piece;

const SPECIAL: &str = "\n'\"`$&;|<>()";
const USE_SINGLE_QUOTES: &str = "Put it in single quotes, or in a here-document with <<'END'";
const USE_HERE_DOCUMENT: &str = "Pass it in a here-document with <<'END', or as base64";

/// Finds the values that break a command, and masks each of them in `text`.
pub(super) fn mask_faulty(script: &Script, text: &mut String, trials: &Trials) -> Vec<ScriptFault> {
    let document = &*script.document;
    let pieces: Vec<_> = document.pieces_in(0..text.len()).collect();
    let mut values = inline_values(document);
    values.retain(|value| may_harm(document, value.range.clone()));
    let has_password = pieces.iter().any(|(_, piece)| !symbols(piece).is_empty());
    if values.is_empty() && !has_password {
        return Vec::new();
    }
    let mut shape = text.clone();
    for value in &values {
        mask(&mut shape, value.range.clone());
    }
    let parsed = excuse(document, &mut shape, trials);
    if parsed.error.is_some() {
        return Vec::new();
    }
    let tree = parsed.tree;

    let mut faults = Vec::new();
    for value in &values {
        if let Some((harm, remedy)) = harm(document, &tree, value.range.clone()) {
            mask(text, value.range.clone());
            faults.push(value_fault(document, value, &harm, remedy));
        }
    }
    for (range, piece) in pieces {
        faults.extend(password_fault(&tree, range, piece));
    }
    faults
}

/// Most scripts have no such value, and are parsed only once.
fn may_harm(document: &Document, range: Range<usize>) -> bool {
    let value = &document.text[range.clone()];
    let before = &document.text[..range.start];
    let is_in_sed = || document.start_of_line(range.start).contains("sed ");
    let word = before
        .rsplit([' ', '\t', '\n', '"', '\''])
        .next()
        .unwrap_or_default();
    value.contains(|character| SPECIAL.contains(character))
        || value.contains(' ') && is_assignment(word)
        || value.contains('/') && is_in_sed()
}

fn mask(text: &mut String, range: Range<usize>) {
    text.replace_range(range.clone(), &"_".repeat(range.len()));
}

fn harm(document: &Document, tree: &ShellTree, range: Range<usize>) -> Option<Harm> {
    let value = &document.text[range.clone()];
    let command = tree.command_at(range.start)?;
    let is_shown = tree.only_prints(command) && !command.flow.is_in_redirected_block;
    if let Some(harm) = delimiter_of_sed(document, command, range.clone()) {
        return Some(harm);
    }
    let is_written = !is_shown && command.call().is_some_and(|call| call.name() == "echo");
    let expanded = || expanded_hash(value).or(expanded_word(&document.text, value));
    match tree.region_at(range.start) {
        Region::Comment | Region::Heredoc { is_quoted: true } => None,
        Region::Heredoc { is_quoted: false } => expanded(),
        Region::SingleQuoted => ended_quotes(value, '\'', is_shown),
        Region::DoubleQuoted => ended_quotes(value, '"', is_shown)
            .or_else(expanded)
            .or(dropped_quotes(value).filter(|_| is_written)),
        Region::Code if !is_operand(command, range.start) => None,
        Region::Code => {
            let rest = &document.text[document.rest_of_line(range.end)];
            let is_assigned = command
                .assignments
                .iter()
                .any(|one| one.range.contains(&range.start));
            split_lines(value, rest)
                .or_else(expanded)
                .or(lost_quotes(value, is_shown))
                .or(operator_in_word(value))
                .or(split_assignment(value).filter(|_| is_assigned && command.words.is_empty()))
        }
    }
}

/// Whether a place is in an argument or in the value of a variable, and not in a command's name.
fn is_operand(command: &ShellCommand, offset: usize) -> bool {
    let values = command
        .assignments
        .iter()
        .filter_map(|one| one.value.as_ref());
    let arguments = command.call().map_or(&[][..], |call| call.arguments);
    let target = command.output().map(|(path, _)| path);
    let mut operands = values.chain(arguments).chain(target);
    operands.any(|word| word.range.contains(&offset))
}

/// `rest` is what follows the value on its line.
fn split_lines(value: &str, rest: &str) -> Option<Harm> {
    let value = value.replace("\r\n", "\n").replace("\\\n", " ");
    let (first, later) = value.split_once('\n')?;
    if later.trim().is_empty() {
        let rest = rest.trim();
        let is_harmless = rest.is_empty()
            || rest.starts_with([')', '`', '#'])
            || rest.starts_with(is_hole)
            || starts_with_command(rest);
        let harm = "that ends in a line break, so the rest of this line becomes another command";
        return (!is_harmless).then(|| (harm.to_owned(), "Wrap the value in trimspace()"));
    }
    let is_data = first.starts_with("-----BEGIN")
        || first.starts_with(['{', '['])
        || later.trim_start().starts_with("--")
        || later.starts_with("ssh-");
    let harm = "of several lines outside quotes, so each later line runs as a command";
    is_data.then(|| (harm.to_owned(), "Put it in quotes, or join its lines"))
}

fn ended_quotes(value: &str, quote: char, is_shown: bool) -> Option<Harm> {
    // These are written on purpose: escapes, and the separators of a joined list.
    let mut bare = value.replace("'\\''", "").replace("'\"'\"'", "");
    if quote == '"' {
        bare = bare.replace("\\\\", "").replace("\\\"", "");
    }
    bare = bare.replace(&format!("{quote} {quote}"), "");
    let parts: Vec<&str> = bare.split(quote).collect();
    let is_unpaired = parts.len().is_multiple_of(2);
    let mut unquoted = parts.iter().skip(1).step_by(2);
    let exposes_syntax = unquoted.any(|part| part.contains(|c| " \n&;|<>()".contains(c)));
    let is_data = quote == '"' && is_json(&bare);
    let name = if quote == '"' { "double" } else { "single" };
    if is_unpaired || !is_shown && exposes_syntax && !is_data {
        let harm = format!("with a {name} quote in it, which ends the quotes round it");
        return Some((harm, USE_HERE_DOCUMENT));
    }
    lost_quotes(&bare, is_shown).filter(|_| is_data)
}

fn lost_quotes(value: &str, is_shown: bool) -> Option<Harm> {
    if is_json(value) && !is_shown {
        let harm = "that is JSON, from which the shell removes every double quote";
        return Some((harm.to_owned(), USE_SINGLE_QUOTES));
    }
    let is_unpaired = value.matches('\'').count() == 1 && !value.contains(['"', '\\']);
    let harm = "with a single quote in it, which opens a string that it does not close";
    is_unpaired.then(|| (harm.to_owned(), "Put it in double quotes"))
}

/// Quotes in the middle of text that `echo "..."` writes.
fn dropped_quotes(value: &str) -> Option<Harm> {
    let is_deliberate =
        value.contains(['\\', '$', '`']) || value.starts_with('"') || value.contains("\" \"");
    let harm = "with double quotes in it, which the shell removes from the text";
    // Most of YAML's strings mean the same without their quotes.
    (value.contains('"') && !is_deliberate && !value.contains(": \""))
        .then(|| (harm.to_owned(), USE_HERE_DOCUMENT))
}

/// A `$` in the middle of one word, such as a password.
fn expanded_word(script: &str, value: &str) -> Option<Harm> {
    let (before, after) = value.split_once('$')?;
    let name = leading_name(after.trim_start_matches('$'));
    let is_word = !value.contains([' ', '\n', '/', '\\', '{', '(']);
    let is_variable = !name.contains(char::is_lowercase) || script.contains(&format!("{name}="));
    let harm = "with a `$` in it, which the shell reads as a variable";
    (is_word && before.ends_with(char::is_alphanumeric) && !is_variable)
        .then(|| (harm.to_owned(), USE_SINGLE_QUOTES))
}

/// A path or a URL in `sed s/old/new/`.
fn delimiter_of_sed(
    document: &Document,
    command: &ShellCommand,
    range: Range<usize>,
) -> Option<Harm> {
    let call = command.call().filter(|call| call.name() == "sed")?;
    let word = call
        .arguments
        .iter()
        .find(|word| word.range.contains(&range.start))?;
    let before = &document.text[word.range.start..range.start];
    let after = document.text.get(range.end..word.range.end)?;
    let slashes = |text: &str| text.replace("\\/", "").matches('/').count();
    let is_substitution = before.trim_start_matches(['"', '\'']).starts_with("s/");
    let is_inside = slashes(before) < 3 && slashes(before) + slashes(after) == 3;
    let harm = "with a `/` in it, which ends that part of sed's `s` command";
    (is_substitution && is_inside && slashes(&document.text[range]) > 0)
        .then(|| (harm.to_owned(), "Use another delimiter, as in s|old|new|"))
}

/// A password hash, such as `$6$salt$hash`.
fn expanded_hash(value: &str) -> Option<Harm> {
    const SCHEMES: [&str; 9] = [
        "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2",
    ];
    let hash = value.split_once(':').map_or(value, |(_, hash)| hash);
    let is_hash = SCHEMES.iter().any(|scheme| hash.starts_with(scheme));
    let harm = "that is a password hash, each `$` of which the shell reads as a variable";
    is_hash.then(|| (harm.to_owned(), USE_SINGLE_QUOTES))
}

/// One word, such as a URL with a query, that holds an operator.
fn operator_in_word(value: &str) -> Option<Harm> {
    let value = value.trim();
    let is_placeholder = value.starts_with('<') && value.ends_with('>');
    let is_code = value.contains(['\'', '"', '\\', '`', '$', ' ', '\n'])
        || value
            .trim_start_matches(['1', '2'])
            .starts_with(['&', ';', '|', '>', '<', '('])
        || value.ends_with([';', '&']);
    if is_code && !is_placeholder || !value.contains(|c| "&;|<>()".contains(c)) {
        return None;
    }
    let harm = "outside quotes that holds one of `&;|<>()`, at which the shell cuts the command";
    Some((harm.to_owned(), "Put it in single quotes"))
}

/// `NAME=two words` runs `words`.
fn split_assignment(value: &str) -> Option<Harm> {
    let second = value.split_whitespace().nth(1)?;
    if value.contains(['\'', '"', '\\', '`', '(', ';', '&', '\n']) || is_assignment(second) {
        return None;
    }
    let harm = "with a space in it outside quotes, so the variable is not set and the next word \
                runs as a command";
    Some((harm.to_owned(), "Put it in quotes"))
}

fn password_fault(tree: &ShellTree, range: Range<usize>, piece: &Piece) -> Option<ScriptFault> {
    let mut symbols = symbols(piece);
    if symbols.is_empty() {
        return None;
    }
    let (special, remedy) = match tree.region_at(range.start) {
        Region::Comment | Region::Heredoc { is_quoted: true } => return None,
        Region::Code => (
            "$&;|<>()'\"`\\",
            "Put it in single quotes, or set special = false",
        ),
        Region::DoubleQuoted => ("$\"`\\", "Put it in single quotes, or set special = false"),
        Region::Heredoc { .. } => ("$`\\", "Quote the delimiter, or set special = false"),
        Region::SingleQuoted => ("'", "Take it out of override_special"),
    };
    let remedy = if symbols.contains('\'') {
        "Take these out of override_special"
    } else {
        remedy
    };
    symbols.retain(|symbol| special.contains(symbol));
    if symbols.is_empty() {
        return None;
    }
    let problem = format!(
        "is given {}, which may hold `{symbols}`, so the shell may change it or fail",
        piece.as_hole().label
    );
    Some(ScriptFault::new(range, problem, remedy).caused_at(interpolations(piece).last()?))
}
