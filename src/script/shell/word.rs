//! A word of a command, or the body of a here-document, without its quotes and escapes.

use std::ops::Range;

use smallvec::SmallVec;

use super::section::move_range;
use crate::document::{Document, has_hole, is_hole};
use crate::value::{Cause, Hole, Text, TextBuilder};

#[derive(Clone, PartialEq)]
pub struct ShellWord {
    pub range: Range<usize>,
    /// Expansions stay as they are written, and holes as their placeholders.
    pub text: String,
    parts: SmallVec<[WordPiece; 1]>,
    /// Where the text goes on after its last slash. Every analysis asks this of every command.
    file_name_start: usize,
}

#[derive(Clone, PartialEq)]
enum WordPiece {
    Literal(Range<usize>),
    Expansion(Range<usize>),
}

/// What decides which characters are special at the start of a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WordForm {
    Bare,
    SingleQuoted,
    DoubleQuoted,
    Body { is_quoted: bool, strips_tabs: bool },
}

impl ShellWord {
    /// `expansions` are the ranges that the parser found, in order.
    pub(super) fn new(
        script: &str,
        range: Range<usize>,
        expansions: &[Range<usize>],
        mut form: WordForm,
    ) -> Self {
        let mut word = Self {
            range: range.clone(),
            text: String::new(),
            parts: SmallVec::new(),
            file_name_start: 0,
        };
        let mut expansions = expansions.iter().peekable();
        let mut at = range.start;
        let mut starts_line = true;
        while let Some(character) = script[at..range.end].chars().next() {
            if let Some(expansion) = expansions.next_if(|next| next.start <= at) {
                if expansion.start == at && expansion.end <= range.end {
                    word.text += &script[expansion.clone()];
                    word.parts.push(WordPiece::Expansion(expansion.clone()));
                    at = expansion.end;
                    starts_line = false;
                }
                continue;
            }
            let next_expansion = expansions.peek().map_or(range.end, |next| next.start);
            let ordinary = &script[at..next_expansion.min(range.end)];
            let length = ordinary
                .bytes()
                .position(|byte| b"'\"\\\n\t".contains(&byte));
            let own = at..at + length.unwrap_or(ordinary.len()).max(character.len_utf8());
            at = own.end;
            let is_indentation = starts_line && character == '\t';
            starts_line = is_indentation || character == '\n';
            match (form, character) {
                (WordForm::Bare, '\'') => form = WordForm::SingleQuoted,
                (WordForm::Bare, '"') => form = WordForm::DoubleQuoted,
                (WordForm::SingleQuoted, '\'') | (WordForm::DoubleQuoted, '"') => {
                    form = WordForm::Bare;
                }
                (WordForm::Body { strips_tabs, .. }, _) if strips_tabs && is_indentation => {}
                (_, '\\') => match script[at..range.end].chars().next() {
                    Some(next) if form.can_escape(next) => {
                        if next != '\n' {
                            word.push_literal(script, at..at + next.len_utf8());
                        }
                        at += next.len_utf8();
                    }
                    _ => word.push_literal(script, own),
                },
                _ => word.push_literal(script, own),
            }
        }
        word.file_name_start = word.text.rfind('/').map_or(0, |slash| slash + 1);
        word
    }

    pub(super) fn move_by(&mut self, bytes: usize) {
        move_range(&mut self.range, bytes);
        for WordPiece::Literal(range) | WordPiece::Expansion(range) in &mut self.parts {
            move_range(range, bytes);
        }
    }

    fn push_literal(&mut self, script: &str, range: Range<usize>) {
        self.text += &script[range.clone()];
        match self.parts.last_mut() {
            Some(WordPiece::Literal(last)) if last.end == range.start => last.end = range.end,
            _ => self.parts.push(WordPiece::Literal(range)),
        }
    }

    pub fn has_expansion(&self) -> bool {
        let mut parts = self.parts.iter();
        parts.any(|part| matches!(part, WordPiece::Expansion(_)))
    }

    /// Its text, if neither the shell nor a hole decides any of it.
    pub fn known(&self) -> Option<&str> {
        let is_known = !self.has_expansion() && !has_hole(&self.text);
        is_known.then_some(&self.text)
    }

    /// Whether it starts with something that could turn out to be any option.
    pub fn may_be_option(&self) -> bool {
        let is_known_start = matches!(self.parts.first(), None | Some(WordPiece::Literal(_)));
        !is_known_start || self.text.trim_start_matches('-').starts_with(is_hole)
    }

    /// Its last part, if it is a path.
    pub fn file_name(&self) -> &str {
        &self.text[self.file_name_start..]
    }

    /// What a program receives, with a hole for each expansion.
    pub fn value(&self, script: &Document) -> Document {
        let mut out = TextBuilder::default();
        for part in &self.parts {
            match part {
                WordPiece::Literal(range) => out.append(&script.slice(range.clone())),
                WordPiece::Expansion(range) => {
                    let span = script.span(range.clone());
                    let hole = Hole::new(span, "what the shell puts here", Cause::Computed);
                    let origin = script
                        .piece_at(range.start)
                        .map(|piece| piece.origin.clone());
                    out.append(&Text::hole(
                        hole,
                        origin.unwrap_or_default().with_span(span),
                    ));
                }
            }
        }
        script.sibling(&out.finish())
    }
}

impl WordForm {
    fn can_escape(self, character: char) -> bool {
        match self {
            Self::Bare => true,
            Self::SingleQuoted => false,
            Self::DoubleQuoted => "$`\\\n\"".contains(character),
            Self::Body { is_quoted, .. } => !is_quoted && "$`\\\n".contains(character),
        }
    }
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The letters, digits and underscores that a text starts with.
pub fn leading_name(text: &str) -> &str {
    let rest = text.trim_start_matches(is_name_character);
    &text[..text.len() - rest.len()]
}

/// Whether a variable could have this name.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && leading_name(text) == text && !text.starts_with(|c: char| c.is_numeric())
}
