//! One parse of a script, by shuck-parser.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use memchr::{memchr3_iter, memmem};
use shuck_parser::parser::Parser;

use super::ShellTree;
use super::lower::TreeLowering;
use super::section::ShellSection;
use crate::limits::{self, Limit};

#[derive(Clone)]
pub(super) struct ShellParse {
    /// After an error, it lacks the statement at the top level that holds the error.
    pub tree: Rc<ShellTree>,
    pub error: Option<ShellError>,
}

#[derive(Clone, Debug)]
pub(super) struct ShellError {
    pub kind: ShellErrorKind,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ShellErrorKind {
    /// The text of the range cannot stand there.
    Unexpected,
    /// This quote or bracket, which the range holds, is never closed.
    Unclosed(&'static str),
    /// The range is the word that ends a branch with no command in it.
    EmptyBranch,
    /// The range is a bracket that needs a space beside it.
    NoSpace,
    MissingDo,
    PastLimit,
}

/// The limit that a script is past, if parsing it could take long or exhaust the stack.
pub(super) fn limit_reached(script: &str) -> Option<Limit> {
    if script.len() > limits::SCRIPT_BYTES {
        return Some(Limit::ScriptSize);
    }
    let commands = most_commands(script);
    if is_too_deep(script) {
        return Some(Limit::ScriptDepth);
    }
    let is_too_long = |line| most_commands(line) > limits::SCRIPT_LINE_COMMANDS;
    if commands > limits::SCRIPT_LINE_COMMANDS && script.lines().any(is_too_long) {
        return Some(Limit::ScriptLine);
    }
    if commands > limits::SCRIPT_COMMANDS {
        return Some(Limit::ScriptCommands);
    }
    has_too_many_prefixes(script).then_some(Limit::ScriptDepth)
}

fn is_too_deep(script: &str) -> bool {
    let mut depth: usize = 0;
    let mut deepest = 0;
    // With no branch, this takes a fraction of the time.
    for byte in script.bytes() {
        depth += usize::from(matches!(byte, b'(' | b'{' | b'['));
        deepest = deepest.max(depth);
        depth = depth.saturating_sub(matches!(byte, b')' | b'}' | b']').into());
    }
    deepest > limits::SCRIPT_DEPTH
}

/// Each of these words holds the rest of its command.
fn has_too_many_prefixes(script: &str) -> bool {
    const PREFIXES: [&str; 5] = ["time", "-p", "!", "coproc", "\\"];
    let count = |prefix: &&str| memmem::find_iter(script.as_bytes(), prefix).count();
    if PREFIXES.iter().map(count).sum::<usize>() <= limits::SCRIPT_DEPTH {
        return false;
    }
    let mut run = 0;
    for word in script.split_ascii_whitespace() {
        run = if PREFIXES.contains(&word) { run + 1 } else { 0 };
        if run > limits::SCRIPT_DEPTH {
            return true;
        }
    }
    false
}

/// How many commands a text can hold, going by the characters that could separate them.
pub(super) fn most_commands(text: &str) -> usize {
    let bytes = text.as_bytes();
    memchr3_iter(b'\n', b';', b'|', bytes).count() + memchr3_iter(b'&', b'(', b'`', bytes).count()
}

/// The text with every line ending in a line feed alone, and no byte moved. Carriage returns have
/// a rule of their own.
pub(super) fn without_returns(script: &str) -> String {
    if !script.contains('\r') {
        return script.to_owned();
    }
    script.replace("\\\r\n", " \\\n").replace("\r\n", "\n\n")
}

/// Parses `text`. Words are read from `written`, of which `text` is a copy with some bytes masked.
pub(super) fn parse(text: &str, written: &str) -> ShellParse {
    let lowered = lower(text, written);
    ShellParse {
        tree: lowered.section.into_tree().into(),
        error: lowered.error,
    }
}

/// Where a section of a script ends.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum SectionEnd {
    WithScript,
    /// At the start of a line, which must be able to start a statement of the top level.
    BeforeMore,
}

/// `None` if the section has an error, or leaves something open for the text after it.
pub(super) fn parse_section(text: &str, written: &str, end: SectionEnd) -> Option<ShellSection> {
    if end == SectionEnd::WithScript {
        let lowered = lower(text, written);
        return lowered.error.is_none().then_some(lowered.section);
    }
    // The parser lets some things run to the end of the text, as a here-document may. Whatever is
    // left open takes this command in.
    const PROBE: &str = "true\n";
    let mut lowered = lower(&[text, PROBE].concat(), &[written, PROBE].concat());
    if lowered.error.is_some() || lowered.last_statement != Some(text.len()) {
        return None;
    }
    lowered.section.tree.commands.pop();
    Some(lowered.section)
}

struct LoweredText {
    section: ShellSection,
    error: Option<ShellError>,
    /// Where the last statement of the top level starts, unless one of them ends the script.
    last_statement: Option<usize>,
}

fn lower(text: &str, written: &str) -> LoweredText {
    const FUEL: usize = 10_000_000;
    let ascii = as_ascii(text);
    let result = Parser::with_fuel(&ascii, FUEL).parse();
    let mut error = result.diagnostics.first().map(|diagnostic| {
        let start = text.floor_char_boundary(diagnostic.span.start.offset());
        let end = text.floor_char_boundary(diagnostic.span.end.offset());
        ShellError {
            kind: error_kind(&diagnostic.message),
            range: start..end.max(start),
        }
    });
    let body = &result.file.body;
    let mut last_statement = body.stmts.last().map(|last| last.span.start.offset());
    let mut lowering = TreeLowering::new(text, written);
    // The shell never reads what follows an `exit`, which may be an archive or another language.
    if let Some(exit) = lowering.script(body) {
        error = error.filter(|error| error.range.start < exit);
        last_statement = None;
    }
    let (section, overlooked) = lowering.finish();
    let errors = error.into_iter().chain(overlooked);
    LoweredText {
        section,
        error: errors.min_by_key(|error| error.range.start),
        last_statement,
    }
}

/// shuck-parser miscounts some offsets, and panics if one falls inside a character. So each byte of
/// a longer character becomes a control character, which is just as much a part of a word and of no
/// name. Different characters mostly stay different, as the delimiters of here-documents must.
fn as_ascii(text: &str) -> Cow<'_, str> {
    const STAND_INS: RangeInclusive<u8> = 0x0E..=0x1A;
    if text.is_ascii() {
        return text.into();
    }
    let stand_in = |byte: u8| match byte {
        0..0x80 => char::from(byte),
        _ => char::from(STAND_INS.start() + byte % STAND_INS.len() as u8),
    };
    text.bytes().map(stand_in).collect()
}

fn error_kind(message: &str) -> ShellErrorKind {
    const KINDS: [(&str, ShellErrorKind); 11] = [
        ("too deep", ShellErrorKind::PastLimit),
        ("too long", ShellErrorKind::PastLimit),
        ("fuel", ShellErrorKind::PastLimit),
        ("unterminated double", ShellErrorKind::Unclosed("\"")),
        ("unterminated single", ShellErrorKind::Unclosed("'")),
        ("unterminated backtick", ShellErrorKind::Unclosed("`")),
        ("unterminated command", ShellErrorKind::Unclosed("$(")),
        ("unterminated arithmetic", ShellErrorKind::Unclosed("$((")),
        ("unterminated parameter", ShellErrorKind::Unclosed("${")),
        ("syntax error: empty", ShellErrorKind::EmptyBranch),
        ("expected 'do'", ShellErrorKind::MissingDo),
    ];
    let known = KINDS.iter().find(|(words, _)| message.contains(words));
    known.map_or(ShellErrorKind::Unexpected, |(_, kind)| *kind)
}
