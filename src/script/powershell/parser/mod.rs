//! A reader of PowerShell's grammar. It builds no tree: it stops at the first syntax error, and
//! notes the strings, variables and commands on its way.
//!
//! What a character means depends on whether an expression or a command's argument is being read,
//! so there is no separate tokenizer. Where the grammar is intricate, the reader accepts too much.

mod characters;
mod commands;
mod declarations;
mod expressions;
mod hash_tables;
mod statements;
mod strings;

use std::ops::Range;

use characters::{ends_word, is_blank, is_line_break};
pub use characters::{is_dash, is_double_quote, is_name_character, is_single_quote};

use super::outline::ScriptOutline;
use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub struct GrammarError {
    pub kind: ErrorKind,
    /// What is left open, or else the offending token.
    pub range: Range<usize>,
    /// How far the reader came.
    pub stopped_at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    UnclosedString,
    UnclosedHereString,
    UnclosedComment,
    UnclosedBracket,
    /// Text follows `@"` on its line.
    HereStringHeader,
    StrayBracket,
    UnexpectedToken,
    /// The token must be followed by this.
    Missing(&'static str),
    /// As in `"$name: text"`, where the name is taken for a drive.
    ColonAfterVariable,
    InputRedirection,
    EmptyParentheses,
    EmptyPipeElement,
    ExpressionInPipeline,
    ReservedWord,
    DuplicateKey,
    AssignmentToLiteral,
}

pub enum Halt {
    Error(GrammarError),
    TooDeep,
}

type Parsed<T = ()> = Result<T, Halt>;

struct Parser<'t> {
    /// It ends early while a `$(...)` in a string is read.
    text: &'t str,
    at: usize,
    depth: usize,
    /// A function or a script block is being read.
    is_deferred: bool,
    outline: ScriptOutline,
}

/// The outline goes as far as the reader came.
pub fn parse(text: &str) -> (ScriptOutline, Option<Halt>) {
    let mut parser = Parser {
        text,
        at: text.len() - text.trim_start_matches('\u{feff}').len(),
        depth: 0,
        is_deferred: false,
        outline: ScriptOutline::default(),
    };
    let stop = parser.whole_text().err();
    let mut outline = parser.outline;
    outline.strings.sort_by_key(|string| string.range.start);
    (outline, stop)
}

impl<'t> Parser<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn peek_second(&self) -> Option<char> {
        self.rest().chars().nth(1)
    }

    fn sees(&self, test: impl Fn(char) -> bool) -> bool {
        self.peek().is_some_and(test)
    }

    fn sees_text(&self, text: &str) -> bool {
        self.rest().starts_with(text)
    }

    fn advance(&mut self) {
        self.at += self.peek().map_or(0, char::len_utf8);
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees_text(text);
        if is_there {
            self.at += text.len();
        }
        is_there
    }

    fn eat_while(&mut self, test: impl Fn(char) -> bool) -> Range<usize> {
        let start = self.at;
        self.at = self.text.len() - self.rest().trim_start_matches(test).len();
        start..self.at
    }

    /// The word that starts here, in lower case, if it could be a keyword.
    fn peek_keyword(&self) -> Option<String> {
        let rest = self.rest();
        let length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let is_whole = rest[length..].chars().next().is_none_or(ends_word);
        (length > 0 && is_whole).then(|| rest[..length].to_ascii_lowercase())
    }

    /// Takes a keyword, which may be on a later line.
    fn eat_keyword(&mut self, keyword: &str) -> Parsed<Option<Range<usize>>> {
        let (at, comments) = (self.at, self.outline.comments.len());
        self.skip_lines()?;
        if self.peek_keyword().as_deref() == Some(keyword) {
            self.at += keyword.len();
            return Ok(Some(self.at - keyword.len()..self.at));
        }
        self.at = at;
        self.outline.comments.truncate(comments);
        Ok(None)
    }

    /// Skips white space, comments and continued line ends.
    fn skip_blanks(&mut self) -> Parsed {
        loop {
            self.eat_while(is_blank);
            let start = self.at;
            if self.sees_text("`") && self.peek_second().is_some_and(char::is_whitespace) {
                self.advance();
                if !self.eat("\r\n") {
                    self.advance();
                }
            } else if self.sees_text("#") {
                let comment = self.eat_while(|c| !is_line_break(c));
                self.outline.comments.push(comment);
            } else if self.eat("<#") {
                let Some(length) = self.rest().find("#>") else {
                    return self.fail(ErrorKind::UnclosedComment, start..self.at);
                };
                self.at += length + 2;
                self.outline.comments.push(start..self.at);
            } else {
                return Ok(());
            }
        }
    }

    fn skip_lines(&mut self) -> Parsed {
        loop {
            self.skip_blanks()?;
            if self.eat_while(is_line_break).is_empty() {
                return Ok(());
            }
        }
    }

    fn at_statement_end(&self) -> bool {
        self.peek()
            .is_none_or(|c| is_line_break(c) || matches!(c, ';' | ')' | '}'))
    }

    /// The word that starts here, or else one character.
    fn next_token(&self) -> Range<usize> {
        let first = self.peek().map_or(0, char::len_utf8);
        if self.sees(ends_word) {
            return self.at..self.at + first;
        }
        self.at..self.at + self.rest().find(ends_word).unwrap_or(self.rest().len())
    }

    fn fail<T>(&self, kind: ErrorKind, range: Range<usize>) -> Parsed<T> {
        Err(Halt::Error(GrammarError {
            kind,
            range,
            stopped_at: self.at,
        }))
    }

    fn unexpected<T>(&self) -> Parsed<T> {
        self.fail(ErrorKind::UnexpectedToken, self.next_token())
    }

    /// Takes the bracket that closes `opening`.
    fn close(&mut self, closer: &str, opening: Range<usize>) -> Parsed {
        let before = self.at;
        self.skip_lines()?;
        if self.eat(closer) {
            return Ok(());
        }
        let is_on_same_line = !self.text[before..self.at].contains(is_line_break);
        if is_on_same_line && !self.at_statement_end() && !self.sees_text("{") {
            return self.unexpected();
        }
        self.fail(ErrorKind::UnclosedBracket, opening)
    }

    fn deferred(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let outer = std::mem::replace(&mut self.is_deferred, true);
        let result = read(self);
        self.is_deferred = outer;
        result
    }

    /// Every cycle of calls goes through here.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == limits::POWERSHELL_DEPTH {
            return Err(Halt::TooDeep);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
