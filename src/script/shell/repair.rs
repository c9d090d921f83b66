//! Decides whether a syntax error is real, by parsing again with the doubtful text masked.
//!
//! A mask is as long as the text that it hides, so no offset changes.

use std::cell::Cell;
use std::ops::Range;

use super::parse::{ShellError, ShellErrorKind, ShellParse, most_commands, parse};
use super::recall::parse_or_recall;
use super::word::{is_name_character, leading_name};
use crate::document::{Document, is_hole};
use crate::limits;

const CLOSERS: [&str; 8] = ["fi", "done", "esac", "then", "do", "else", "elif", "}"];

/// Parses variations of one script, until they have cost too much.
pub(super) struct Trials {
    cost_left: Cell<usize>,
}

impl Trials {
    pub fn new(script: &str) -> Self {
        const LEAST_COST: usize = 128 << 10;
        const MOST_COST: usize = 8 * limits::SCRIPT_BYTES;
        let cost = cost_of_parsing(script).saturating_mul(limits::SCRIPT_TRIALS);
        Self {
            cost_left: Cell::new(cost.clamp(LEAST_COST, MOST_COST)),
        }
    }

    pub fn parse(&self, text: &str, written: &str) -> Option<ShellParse> {
        let left = self.cost_left.get().checked_sub(cost_of_parsing(text));
        self.cost_left.set(left.unwrap_or_default());
        left.map(|_| parse(text, written))
    }

    pub fn are_spent(&self) -> bool {
        self.cost_left.get() == 0
    }
}

/// In bytes of plain text that take as long.
fn cost_of_parsing(text: &str) -> usize {
    const BYTES_PER_COMMAND: usize = 64;
    1 + text.len() + BYTES_PER_COMMAND * most_commands(text)
}

/// Whether `parse` gets further than the one that ended in `error`, with `added` more bytes.
pub(super) fn gets_past(parse: &ShellParse, error: &ShellError, added: usize) -> bool {
    let next = parse.error.as_ref();
    next.is_none_or(|next| next.range.start > error.range.start + added)
}

/// Masks every error that a hole explains, or that is no error to bash. Gives the last parse, and
/// leaves what was parsed in `text`.
pub(super) fn excuse(document: &Document, text: &mut String, trials: &Trials) -> ShellParse {
    let mut current = parse_or_recall(text, &document.text);
    'errors: while let Some(error) = &current.error
        && error.kind != ShellErrorKind::PastLimit
    {
        for masked in maskings(document, text, error) {
            let Some(trial) = trials.parse(&masked, &document.text) else {
                break 'errors;
            };
            // An error inside a hole is in its filling, which the author never wrote.
            let is_in_hole = |next: &ShellError| !document.text.is_char_boundary(next.range.start);
            if gets_past(&trial, error, 0) && !trial.error.as_ref().is_some_and(is_in_hole) {
                *text = masked;
                current = trial;
                continue 'errors;
            }
        }
        break;
    }
    current
}

fn maskings(document: &Document, text: &str, error: &ShellError) -> Vec<String> {
    let mut maskings = vec![
        without_braces_in_words(text),
        without_doubled_dollars(document, text),
        with_terminators_alone(text),
    ];
    maskings.retain(|masked| masked != text);
    for (holes, filling) in fillings(document, text, error) {
        let mut masked = text.to_owned();
        for hole in holes {
            masked.replace_range(hole, filling);
        }
        maskings.push(masked);
    }
    maskings
}

/// The parser takes the `}` of `echo a}` for the end of a block, `{(` for a word, and the `{` of
/// `echo {a` for the start of a word that runs to the next `}`.
fn without_braces_in_words(text: &str) -> String {
    #[derive(PartialEq)]
    enum Brace {
        InWord,
        OfBlock,
        Masked,
    }
    let mut masked = String::with_capacity(text.len());
    let mut open = Vec::new();
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_joined = !before.ends_with([' ', '\t', '\n', ';', '&'])
            || after.starts_with(char::is_alphanumeric);
        let mut kept = character;
        match character {
            '{' | '}' if before.ends_with('\\') => kept = '_',
            '{' if before.ends_with('$') && !before.ends_with("$$") => open.push(Brace::InWord),
            '{' if after.starts_with('(') => {
                open.push(Brace::Masked);
                kept = ' ';
            }
            '{' if after.starts_with(char::is_whitespace) => open.push(Brace::OfBlock),
            '{' if is_closed_in_word(after) => open.push(Brace::InWord),
            '{' => kept = '_',
            '}' if open.pop_if(|last| *last == Brace::Masked).is_some() => kept = ' ',
            '}' if is_joined && open.last() != Some(&Brace::InWord) => kept = '_',
            '}' => drop(open.pop()),
            _ => {}
        }
        masked.push(kept);
    }
    masked
}

fn is_closed_in_word(after_brace: &str) -> bool {
    const SEARCHED: usize = 256;
    let word = after_brace.chars().take(SEARCHED);
    word.take_while(|next| !next.is_whitespace())
        .any(|next| next == '}')
}

/// `$$(` in a template is reported as a needless escape.
fn without_doubled_dollars(document: &Document, text: &str) -> String {
    let mut masked = text.to_owned();
    for (at, _) in text.match_indices("$$(") {
        let piece = document.piece_at(at);
        if piece.is_some_and(|piece| piece.origin.read_by().is_none()) {
            masked.replace_range(at..at + 1, "_");
        }
    }
    masked
}

/// bash lets `EOF)` end both a here-document and a substitution. The line before it gives up a
/// byte, to make room for a line break.
fn with_terminators_alone(text: &str) -> String {
    let mut masked = text.to_owned();
    for (at, _) in text.match_indices('\n') {
        let word = leading_name(&text[at + 1..]);
        let end = at + 1 + word.len();
        let has_room = text[..at].ends_with(|last: char| last.is_ascii());
        let is_delimiter = word.len() > 1 && !word.contains(char::is_lowercase);
        if has_room && is_delimiter && text[end..].starts_with(')') && text.contains("<<") {
            masked.replace_range(at - 1..end, &format!("\n{word}\n"));
        }
    }
    masked
}

/// What the holes near an error could reasonably hold, other than a word.
fn fillings(
    document: &Document,
    text: &str,
    error: &ShellError,
) -> Vec<(Vec<Range<usize>>, &'static str)> {
    const NEAREST: usize = 3;
    let line = document.line(error.range.start);
    let previous = document.line(text[..line.start].trim_end().len());
    let near = holes(document, text, previous.start..line.end);
    let mut fillings = Vec::new();
    for hole in near.into_iter().rev().take(NEAREST) {
        let before = document.start_of_line(hole.start).trim();
        let mut options = Vec::new();
        if before.is_empty() || before.ends_with(" in") || before.ends_with(";;") {
            options.extend(["x);;", "    ", "x)  "]);
        }
        if before.is_empty() && text[..hole.start].trim_end().ends_with('\\') {
            options.push("x  \\");
        }
        if before.contains("[[") {
            options.extend([" == ", " -n ", "    "]);
        }
        if text[hole.end..].starts_with(['=', '+']) {
            options.push("name");
        }
        fillings.extend(options.into_iter().map(|one| (vec![hole.clone()], one)));
    }
    let mut before_keywords = holes(document, text, 0..text.len());
    before_keywords.retain(|hole| {
        let rest = text[hole.end..].trim_start_matches([' ', '\t']);
        let word = rest
            .split(|next| next != '}' && !is_name_character(next))
            .next();
        word.is_some_and(|word| CLOSERS.contains(&word))
    });
    if !before_keywords.is_empty() {
        fillings.push((before_keywords, "x\n\n\n"));
    }
    fillings
}

/// The holes in a range that could hold syntax, and are not masked yet.
pub(super) fn holes(document: &Document, text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for start in document.free_holes(range) {
        let hole = text.get(start..).and_then(|rest| rest.chars().next());
        if let Some(hole) = hole.filter(|character| is_hole(*character)) {
            found.push(start..start + hole.len_utf8());
        }
    }
    found
}
