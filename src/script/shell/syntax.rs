//! Finds the slip behind a syntax error. The parser says where it gave up, which for a missing `fi`
//! or quote is far from the cause, so the likely repairs are tried, and the one that parses is named.

use std::ops::Range;
use std::rc::Rc;

use super::parse::{ShellError, ShellErrorKind, ShellParse};
use super::repair::{Trials, gets_past, holes};
use super::tree::{BlockKind, ShellBlock};
use super::{ShellTree, here_documents};
use crate::document::{Document, is_hole};
use crate::script::{Script, ScriptFault};

const OUTCOME: &str = "so the shell stops there";

/// A word that a block cannot do without.
struct BlockWord {
    word: &'static str,
    kind: BlockKind,
    /// What is inserted to try it.
    repair: &'static str,
    is_closer: bool,
}

const fn closer(word: &'static str, kind: BlockKind, repair: &'static str) -> BlockWord {
    BlockWord {
        word,
        kind,
        repair,
        is_closer: true,
    }
}

const fn divider(word: &'static str, kind: BlockKind, repair: &'static str) -> BlockWord {
    BlockWord {
        word,
        kind,
        repair,
        is_closer: false,
    }
}

static BLOCK_WORDS: [BlockWord; 7] = [
    closer("fi", BlockKind::If, "\n:\nfi\n"),
    closer("done", BlockKind::Loop, "\n:\ndone\n"),
    closer("}", BlockKind::Braces, "\n:\n}\n"),
    closer("esac", BlockKind::Case, "\nesac\n"),
    closer(")", BlockKind::Parentheses, "\n:\n)\n"),
    divider("then", BlockKind::If, "\nthen :\n"),
    divider("do", BlockKind::Loop, "\ndo :\n"),
];

pub(super) struct SyntaxInquiry<'s> {
    pub script: &'s Script,
    /// What was parsed, with its masks.
    pub text: &'s str,
    pub error: &'s ShellError,
    pub trials: &'s Trials,
}

impl SyntaxInquiry<'_> {
    /// `None` if a hole could explain the error.
    pub fn fault(&self) -> Option<ScriptFault> {
        let document = &*self.script.document;
        if let Some(fault) = conflict_marker(document, self.error) {
            return Some(fault);
        }
        if may_be_at_end(self.text, self.error)
            && let Some(fault) = here_documents::swallowing_the_end(document, self.text)
        {
            return self.unless_hole_in(fault.range.end..self.text.len(), fault);
        }
        if let Some(fault) = self.stray_quote() {
            return Some(fault);
        }
        match self.error.kind {
            ShellErrorKind::Unclosed(opener) => Some(self.unclosed(opener)),
            ShellErrorKind::EmptyBranch if !self.ends_as_branch_opens() => self.empty_branch(),
            ShellErrorKind::NoSpace => Some(self.no_space()),
            ShellErrorKind::MissingDo => self.missing_do(),
            ShellErrorKind::Unexpected | ShellErrorKind::EmptyBranch => match self.missing_word() {
                Some((fault, block)) => self.unless_hole_in(block, fault),
                None => self.unexpected(),
            },
            ShellErrorKind::PastLimit => None,
        }
    }

    /// A hole that starts a line may be any commands, so it may open or close a block.
    fn unless_hole_in(&self, range: Range<usize>, fault: ScriptFault) -> Option<ScriptFault> {
        let document = &self.script.document;
        let found = holes(document, &document.text, range);
        let starts_line = |hole: &Range<usize>| {
            let before = self.text[..hole.start].trim_end_matches([' ', '\t']);
            before.is_empty() || before.ends_with(['\n', ';']) && !before.ends_with("\\\n")
        };
        let is_explained = self.script.has_gaps || found.iter().any(starts_line);
        (!is_explained).then_some(fault)
    }

    /// A line with a quote too many or too few, which turns the rest of the script inside out.
    fn stray_quote(&self) -> Option<ScriptFault> {
        const TRIED_LINES: usize = 8;
        let document = &self.script.document;
        let end = match self.error.kind {
            ShellErrorKind::Unclosed(_) => self.text.len(),
            _ => document.line(self.error.range.start).start,
        };
        let suspects = lines_with_odd_quotes(self.text, end);
        for (line, quote) in suspects.into_iter().take(TRIED_LINES) {
            let own = &self.text[line.clone()];
            for repaired in [format!("{own}{quote}"), own.replace(quote, "_")] {
                let mut text = self.text.to_owned();
                text.replace_range(line.clone(), &repaired);
                if self.trials.parse(&text, &text)?.error.is_none() {
                    let at = line.start + own.rfind(quote)?;
                    return Some(open_quote(at..line.end, quote, "on this line"));
                }
            }
        }
        None
    }

    fn unclosed(&self, opener: &str) -> ScriptFault {
        let line = self.script.document.rest_of_line(self.error.range.start);
        let at = line.start + self.text[line.clone()].find(opener).unwrap_or_default();
        let closer = match opener {
            "$(" | "(" => ")",
            "$((" => "))",
            "${" => "}",
            _ => {
                let quote = opener.chars().next().unwrap_or('"');
                return open_quote(at..line.end, quote, "at or before this line");
            }
        };
        ScriptFault::new(
            at..line.end,
            format!("has a `{opener}` that is never closed, {OUTCOME}"),
            format!("Add the `{closer}`"),
        )
    }

    /// Then the block lacks its closer, and not only a command.
    fn ends_as_branch_opens(&self) -> bool {
        let rest = self.text[self.error.range.start..].trim();
        ["", "then", "else", "do"].contains(&rest)
    }

    fn empty_branch(&self) -> Option<ScriptFault> {
        let fault = ScriptFault::new(
            self.error.range.clone(),
            format!("has no command before {}, {OUTCOME}", self.token()),
            "Put a command in the branch; `:` is one that does nothing",
        );
        (!self.script.has_gaps).then_some(fault)
    }

    fn no_space(&self) -> ScriptFault {
        ScriptFault::new(
            self.error.range.clone(),
            format!("has {} joined to a word, {OUTCOME}", self.token()),
            "Put a space between them",
        )
    }

    fn missing_do(&self) -> Option<ScriptFault> {
        let document = &self.script.document;
        let head = document.line(self.text[..self.error.range.start].trim_end().len());
        // bash also takes a body in braces.
        if self.text[self.error.range.start..].starts_with('{') {
            return None;
        }
        let fault = ScriptFault::new(
            trimmed(self.text, head.clone()),
            format!("has a loop with no `do`, {OUTCOME}"),
            "Put `do` after a `;`, or on a line of its own",
        );
        let line = document.line(self.error.range.start);
        self.unless_hole_in(head.start..line.end, fault)
    }

    /// The fault of a block that lacks a word, and the block's range.
    fn missing_word(&self) -> Option<(ScriptFault, Range<usize>)> {
        let (missing, at, repaired) = self.first_repair()?;
        let inserted = at..at + missing.repair.len();
        let blocks = repaired.blocks.iter();
        let same_kind: Vec<&ShellBlock> = blocks.filter(|one| one.kind == missing.kind).collect();
        let around = same_kind
            .iter()
            .filter(|one| one.start < at && one.closer >= inserted.start);
        let mut block = *around.max_by_key(|one| one.start)?;
        // A block that lacks its closer takes that of the block round it, which is indented less.
        if missing.is_closer {
            let inside = same_kind
                .iter()
                .filter(|one| one.start > block.start && one.closer < at);
            let robbers = inside.filter(|one| self.indent(one.closer) < self.indent(one.start));
            block = robbers.min_by_key(|one| one.closer).unwrap_or(&block);
        }
        let document = &self.script.document;
        let word = missing.word;
        let opener = match missing.kind {
            BlockKind::If => "an `if`",
            BlockKind::Loop => "a loop",
            BlockKind::Case => "a `case`",
            BlockKind::Braces => "a `{`",
            BlockKind::Parentheses => "a `(`",
        };
        let remedy = match missing.kind {
            BlockKind::Parentheses => "Add the `)`".to_owned(),
            _ => format!("Put `{word}` after a `;`, or on a line of its own"),
        };
        let fault = ScriptFault::new(
            document.rest_of_line(block.start),
            format!("has {opener} with no `{word}`, {OUTCOME}"),
            remedy,
        );
        Some((fault, block.start..at))
    }

    /// The first word whose insertion helps, its place, and the tree once every block is whole.
    fn first_repair(&self) -> Option<(&'static BlockWord, usize, Rc<ShellTree>)> {
        const MOST_REPAIRS: usize = 4;
        let mut text = self.text.to_owned();
        let mut error = self.error.clone();
        let mut first = None;
        for _ in 0..MOST_REPAIRS {
            let (word, at, trial) = self.insert_helpful_word(&mut text, &error)?;
            let (word, at) = *first.get_or_insert((word, at));
            let is_enclosed = |block: &ShellBlock| block.start < at && block.closer >= at;
            match trial.error {
                Some(next) if !trial.tree.blocks.iter().any(is_enclosed) => error = next,
                _ => return Some((word, at, trial.tree)),
            }
        }
        None
    }

    fn insert_helpful_word(
        &self,
        text: &mut String,
        error: &ShellError,
    ) -> Option<(&'static BlockWord, usize, ShellParse)> {
        let mut places = vec![error.range.start];
        if may_be_at_end(text, error) {
            places.push(text.len());
        }
        for at in places.into_iter().rev() {
            for word in &BLOCK_WORDS {
                let mut repaired = text.clone();
                repaired.insert_str(at, word.repair);
                let trial = self.trials.parse(&repaired, &repaired)?;
                let is_accepted = trial
                    .error
                    .as_ref()
                    .is_none_or(|next| at == text.len() && next.range.start + 1 >= repaired.len());
                if is_accepted || at < text.len() && gets_past(&trial, error, word.repair.len()) {
                    *text = repaired;
                    return Some((word, at, trial));
                }
            }
        }
        None
    }

    fn indent(&self, offset: usize) -> usize {
        let line = &self.text[self.script.document.line(offset)];
        line.len() - line.trim_start().len()
    }

    fn unexpected(&self) -> Option<ScriptFault> {
        let document = &self.script.document;
        let range = self.error.range.clone();
        let before = self.text[..range.start].trim_end();
        let token = self.text[range.clone()].trim();
        let shown = self.token();
        if before.ends_with(is_hole) && token != "(" || self.trials.are_spent() {
            return None;
        }
        let (problem, remedy) = match token {
            "fi" | "done" | "esac" | "}" | "then" | "do" | "else" | "elif" | ";;" => {
                let fault = ScriptFault::new(
                    range.clone(),
                    format!("has {shown} outside the block that it belongs to, {OUTCOME}"),
                    "Remove it, or mend the start of its block",
                );
                return self.unless_hole_in(0..range.start, fault);
            }
            "" => {
                let line = trimmed(self.text, document.line(before.len()));
                let problem = format!("has a command that breaks off, {OUTCOME}");
                let remedy = "Finish the command, or quote the operator at its end";
                return Some(ScriptFault::new(line, problem, remedy));
            }
            ")" if self.text[..range.start].contains("case ")
                && !document.start_of_line(range.start).trim().contains(' ') =>
            {
                (
                    "where the arm before it has not ended",
                    "End each arm of the `case` with `;;`",
                )
            }
            "(" | ")" => ("outside quotes", "Put the text in quotes"),
            "|" | "&&" | "||" if document.start_of_line(range.start).trim().is_empty() => (
                "at the start of a line",
                "End the line before it with a backslash",
            ),
            ";" => ("with no command before it", "Remove it"),
            _ => (
                "where it cannot stand",
                "Look for a missing `;`, `;;` or quote at or before this place",
            ),
        };
        let problem = format!("has {shown} {problem}, {OUTCOME}");
        Some(ScriptFault::new(range, problem, remedy))
    }

    fn token(&self) -> String {
        let range = trimmed(self.text, self.error.range.clone());
        self.script.document.quote(range, "a word")
    }
}

/// At the end of a script the parser points at the last token, which here-documents may follow.
fn may_be_at_end(text: &str, error: &ShellError) -> bool {
    text[error.range.clone()].trim().is_empty() || text[error.range.end..].trim().is_empty()
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let own = &text[range.clone()];
    let start = range.end - own.trim_start().len();
    start..start + own.trim().len()
}

fn open_quote(range: Range<usize>, quote: char, place: &str) -> ScriptFault {
    let name = match quote {
        '"' => "double quote",
        '\'' => "single quote",
        _ => "backtick",
    };
    ScriptFault::new(
        range,
        format!("has an unpaired {name} {place}, {OUTCOME}"),
        "Close it, remove it, or put a backslash before it",
    )
}

fn conflict_marker(document: &Document, error: &ShellError) -> Option<ScriptFault> {
    let line = document.line(error.range.start);
    let text = document.text[line.clone()].trim_start();
    if !text.starts_with("<<<<<<<") && !text.starts_with(">>>>>>>") {
        return None;
    }
    let problem = format!("holds the marker of a merge conflict, {OUTCOME}");
    Some(ScriptFault::new(line, problem, "Resolve the conflict"))
}

/// The lines before `end` with an odd number of one kind of quote. Those whose next quote looks
/// like the start of another string come first: a string that is meant to span lines ends a word.
fn lines_with_odd_quotes(text: &str, end: usize) -> Vec<(Range<usize>, char)> {
    let mut suspects = Vec::new();
    let mut start = 0;
    for line in text[..end].split('\n') {
        let range = start..start + line.len();
        start = range.end + 1;
        if let Some(quote) = quote_left_open(line) {
            let after_next = text[range.end..].split_once(quote).map(|(_, rest)| rest);
            let is_closed_later = after_next.is_some_and(|rest| {
                rest.is_empty() || rest.starts_with([' ', '\n', ')', ';', '|', '>'])
            });
            suspects.push((is_closed_later, range, quote));
        }
    }
    // The line that closes a string of several lines has an odd quote too.
    let mut closing = None;
    suspects.retain(|(is_closed_later, _, quote)| {
        let closes = closing.take_if(|open| open == quote).is_some();
        if !closes && *is_closed_later {
            closing = Some(*quote);
        }
        !closes
    });
    suspects.sort_by_key(|(is_closed_later, ..)| *is_closed_later);
    suspects
        .into_iter()
        .map(|(_, line, quote)| (line, quote))
        .collect()
}

/// Of a line that is read by itself.
fn quote_left_open(line: &str) -> Option<char> {
    let mut open = None;
    let mut previous = ' ';
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match (open, character) {
            (None, '#') if previous.is_whitespace() => break,
            (None | Some('"' | '`'), '\\') => drop(characters.next()),
            (None, '"' | '\'' | '`') => open = Some(character),
            (Some(quote), _) if quote == character => open = None,
            _ => {}
        }
        previous = character;
    }
    open
}
