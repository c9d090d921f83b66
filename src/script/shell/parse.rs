//! One parse of a script, by shuck-parser.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use shuck_parser::parser::Parser;

use super::ShellTree;
use super::lower::TreeLowering;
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
    let mut depth: usize = 0;
    for byte in script.bytes() {
        match byte {
            b'(' | b'{' | b'[' => depth += 1,
            b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::SCRIPT_DEPTH {
            return Some(Limit::ScriptDepth);
        }
    }
    if script
        .lines()
        .any(|line| most_commands(line) > limits::SCRIPT_LINE_COMMANDS)
    {
        return Some(Limit::ScriptLine);
    }
    if most_commands(script) > limits::SCRIPT_COMMANDS {
        return Some(Limit::ScriptCommands);
    }
    // Each of these words holds the rest of its command.
    let mut prefixes = 0;
    for word in script.split_ascii_whitespace() {
        let is_prefix = matches!(word, "time" | "-p" | "!" | "coproc" | "\\");
        prefixes = if is_prefix { prefixes + 1 } else { 0 };
        if prefixes > limits::SCRIPT_DEPTH {
            return Some(Limit::ScriptDepth);
        }
    }
    None
}

/// How many commands a text can hold, going by the characters that could separate them.
pub(super) fn most_commands(text: &str) -> usize {
    let is_separator = |byte: &u8| matches!(byte, b'\n' | b';' | b'|' | b'&' | b'(' | b'`');
    text.bytes().filter(is_separator).count()
}

/// The text with every line ending in a line feed alone, and no byte moved. Carriage returns have
/// a rule of their own.
pub(super) fn without_returns(script: &str) -> String {
    script.replace("\\\r\n", " \\\n").replace("\r\n", "\n\n")
}

/// As [`parse`]. The variants and instances of a payload mostly hold the same scripts, so the
/// latest results are kept.
pub(super) fn parse_or_recall(text: &str, written: &str) -> ShellParse {
    const KEPT: usize = 32;
    const LARGEST_KEPT: usize = 64 << 10;
    thread_local! {
        static LATEST: RefCell<VecDeque<(String, String, ShellParse)>> = RefCell::default();
    }
    if text.len() > LARGEST_KEPT {
        return parse(text, written);
    }
    LATEST.with_borrow_mut(|latest| {
        let same = latest
            .iter()
            .position(|(own, original, _)| own == text && original == written);
        let entry = match same.and_then(|index| latest.remove(index)) {
            Some(entry) => entry,
            None => (text.to_owned(), written.to_owned(), parse(text, written)),
        };
        let parsed = entry.2.clone();
        latest.push_front(entry);
        latest.truncate(KEPT);
        parsed
    })
}

/// Parses `text`. Words are read from `written`, of which `text` is a copy with some bytes masked.
pub(super) fn parse(text: &str, written: &str) -> ShellParse {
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
    let mut lowering = TreeLowering::new(text, written);
    // The shell never reads what follows an `exit`, which may be an archive or another language.
    if let Some(exit) = lowering.script(&result.file.body) {
        error = error.filter(|error| error.range.start < exit);
    }
    let (tree, overlooked) = lowering.finish();
    let errors = error.into_iter().chain(overlooked);
    ShellParse {
        tree: tree.into(),
        error: errors.min_by_key(|error| error.range.start),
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
