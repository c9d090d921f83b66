//! Walks the native syntax once and builds no tree. It finds the first mistake and the comments, and
//! costs a small part of what building does.
//!
//! This file holds the cursor. The others follow the grammar, a method for each construct.

mod body;
mod collection;
mod expression;
mod template;

use std::ops::Range;

pub use body::{Argument, Structure};
pub use template::{Enclosure, TextBoundary};

use super::NESTING_DEPTH;
use super::lexical::{comment_length, leading_name};
use super::mistake::{Mistake, ScanError};
use crate::source::{Contents, SourceFile};

pub type Scanned<T = ()> = Result<T, ScanError>;

#[derive(Clone, Copy, PartialEq)]
pub enum SourceEncoding {
    Utf8,
    /// [`Contents::SUBSTITUTE`] stands for a byte that is not UTF-8, which only a comment may hold.
    Substituted,
}

impl SourceEncoding {
    pub fn of(file: &SourceFile) -> Self {
        if file.is_utf8() {
            Self::Utf8
        } else {
            Self::Substituted
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum LineBreaks {
    /// In a block or an object.
    EndItems,
    /// In brackets, parentheses and template sequences.
    Ignored,
}

pub struct Scanner<'t> {
    text: &'t str,
    encoding: SourceEncoding,
    at: usize,
    line_breaks: LineBreaks,
    depth: usize,
    comments: Vec<Range<usize>>,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str, encoding: SourceEncoding) -> Self {
        Self::starting_at(text, 0, encoding)
    }

    pub fn starting_at(text: &'t str, at: usize, encoding: SourceEncoding) -> Self {
        let mut scanner = Self {
            text,
            encoding,
            at,
            line_breaks: LineBreaks::EndItems,
            depth: 0,
            comments: Vec::new(),
        };
        if at == 0 && text.starts_with('\u{feff}') {
            scanner.advance('\u{feff}'.len_utf8());
        }
        scanner
    }

    /// How far the text has been read.
    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn comments(&self) -> &[Range<usize>] {
        &self.comments
    }

    pub fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn is_at(&self, symbol: &str) -> bool {
        // The first byte nearly always tells, and comparing more takes a call.
        self.rest().first() == symbol.as_bytes().first()
            && self.rest().starts_with(symbol.as_bytes())
    }

    /// The name at the cursor, or an empty string.
    pub fn name(&self) -> &'t str {
        leading_name(&self.text[self.at..])
    }

    pub fn advance(&mut self, length: usize) {
        self.at += length;
    }

    /// Gives the way in which they were read until now.
    pub fn set_line_breaks(&mut self, line_breaks: LineBreaks) -> LineBreaks {
        std::mem::replace(&mut self.line_breaks, line_breaks)
    }

    /// Moves to the next token, and returns its first byte.
    #[inline]
    pub fn peek(&mut self) -> Scanned<Option<u8>> {
        match self.text.as_bytes().get(self.at) {
            // One token is asked for several times over.
            Some(&byte) if byte > b' ' && byte != b'#' && byte != b'/' => Ok(Some(byte)),
            _ => self.peek_past_blanks(),
        }
    }

    fn peek_past_blanks(&mut self) -> Scanned<Option<u8>> {
        loop {
            self.at += self.rest().iter().take_while(|&&byte| byte == b' ').count();
            match self.rest() {
                [b'\t', ..] => self.at += 1,
                [b'\n', ..] if self.line_breaks == LineBreaks::Ignored => self.at += 1,
                [b'\r', b'\n', ..] => self.at += 1,
                [b'\r', ..] => return Err(self.error(Mistake::LoneCarriageReturn)),
                [b'#', ..] | [b'/', b'/' | b'*', ..] => self.comment()?,
                rest => return Ok(rest.first().copied()),
            }
        }
    }

    fn comment(&mut self) -> Scanned {
        let start = self.at;
        let Some(length) = comment_length(self.rest()) else {
            self.at = self.text.len();
            return Err(ScanError {
                range: start..start + 2,
                mistake: Mistake::UnclosedComment,
            });
        };
        self.comments.push(start..start + length);
        self.at += length;
        Ok(())
    }

    /// Moves past the next token if it starts with `symbol`.
    pub fn eat(&mut self, symbol: &str) -> Scanned<bool> {
        self.peek()?;
        let is_next = self.is_at(symbol);
        if is_next {
            self.at += symbol.len();
        }
        Ok(is_next)
    }

    /// Moves past the next token if it is a name, and returns it or an empty string.
    fn eat_name(&mut self) -> Scanned<&'t str> {
        self.peek()?;
        let name = self.name();
        self.at += name.len();
        Ok(name)
    }

    pub fn required_name(&mut self) -> Scanned<&'t str> {
        match self.eat_name()? {
            "" => Err(self.error(Mistake::ExpectedName)),
            name => Ok(name),
        }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> Scanned<bool> {
        self.peek()?;
        let is_next = self.name() == keyword;
        if is_next {
            self.at += keyword.len();
        }
        Ok(is_next)
    }

    fn is_at_assignment(&self) -> bool {
        self.is_at("=") && !self.is_at("==") && !self.is_at("=>")
    }

    /// Whether `name =` is next.
    fn is_at_argument(&self) -> bool {
        let name = self.name();
        let after = self.rest()[name.len()..].trim_ascii_start();
        !name.is_empty()
            && after.starts_with(b"=")
            && !after.starts_with(b"==")
            && !after.starts_with(b"=>")
    }

    fn is_first_on_line(&self) -> bool {
        self.text[..self.at]
            .trim_end_matches([' ', '\t'])
            .ends_with('\n')
    }

    /// Scans one level deeper. The limit bounds the recursion here and in the builder.
    fn nested<T>(&mut self, scan: impl FnOnce(&mut Self) -> Scanned<T>) -> Scanned<T> {
        if self.depth >= NESTING_DEPTH {
            return Err(self.error(Mistake::TooDeep));
        }
        self.depth += 1;
        let scanned = scan(self);
        self.depth -= 1;
        scanned
    }

    fn with_line_breaks<T>(
        &mut self,
        inner: LineBreaks,
        scan: impl FnOnce(&mut Self) -> Scanned<T>,
    ) -> Scanned<T> {
        let outer = self.set_line_breaks(inner);
        let scanned = scan(self);
        self.line_breaks = outer;
        scanned
    }

    fn error(&self, mistake: Mistake) -> ScanError {
        self.error_at(self.at, mistake)
    }

    fn error_at(&self, at: usize, mistake: Mistake) -> ScanError {
        ScanError::at(self.text, at, mistake)
    }

    /// The error for a token that does not belong here. A character that belongs nowhere is the
    /// likelier cause.
    fn unexpected(&self, mistake: Mistake) -> ScanError {
        self.error(self.foreign_character().unwrap_or(mistake))
    }

    fn foreign_character(&self) -> Option<Mistake> {
        if ["<<<<<<<", "=======", ">>>>>>>"]
            .iter()
            .any(|marker| self.is_at(marker))
        {
            return Some(Mistake::MergeConflict);
        }
        if self.is_at("&&") || self.is_at("||") || !self.name().is_empty() {
            return None;
        }
        Some(match self.text[self.at..].chars().next()? {
            Contents::SUBSTITUTE if self.encoding == SourceEncoding::Substituted => {
                Mistake::NotUtf8
            }
            '\'' => Mistake::SingleQuote,
            '‘' | '’' | '“' | '”' | '„' => Mistake::CurlyQuote,
            '`' => Mistake::Backtick,
            ';' => Mistake::Semicolon,
            '\\' => Mistake::Backslash,
            '&' | '|' => Mistake::HalfOperator,
            '$' if self.is_at("${") => Mistake::BareInterpolation,
            '$' | '@' | '^' | '~' => Mistake::StrayCharacter,
            ' '..='~' | '\t' | '\r' | '\n' => return None,
            '\u{200b}'..='\u{200f}' | '\u{feff}' => Mistake::InvisibleCharacter,
            other if other.is_whitespace() || other.is_control() => Mistake::InvisibleCharacter,
            _ => Mistake::StrayCharacter,
        })
    }
}
