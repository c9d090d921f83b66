//! Scans blocks and arguments.

use std::ops::Range;

use super::{Scanned, Scanner};
use crate::syntax::mistake::{Mistake, ScanError};

/// What a body is made of.
pub enum Structure<'t> {
    Argument(Argument<'t>),
    Block {
        kind: &'t str,
        /// With their quotes, if they have any.
        labels: Vec<Range<usize>>,
        arguments: Vec<Argument<'t>>,
    },
}

pub struct Argument<'t> {
    pub name: &'t str,
    pub start: usize,
    /// The source of the value, with any spaces and comments after it.
    pub value: &'t str,
}

impl Argument<'_> {
    pub fn repeated(&self) -> ScanError {
        ScanError {
            range: self.start..self.start + self.name.len(),
            mistake: Mistake::RepeatedArgument,
        }
    }
}

impl<'t> Scanner<'t> {
    pub fn whole_body(&mut self) -> Scanned {
        self.structures()?;
        match self.peek()? {
            None => Ok(()),
            Some(_) => Err(self.error(Mistake::StrayClosingBrace)),
        }
    }

    /// Moves past blank lines and comments, and returns the first byte after them.
    pub fn skip_blank_lines(&mut self) -> Scanned<Option<u8>> {
        while self.eat("\n")? {}
        self.peek()
    }

    /// Scans up to a closing brace or the end of the text, and returns the arguments.
    fn structures(&mut self) -> Scanned<Vec<Argument<'t>>> {
        let mut arguments = Vec::new();
        while !matches!(self.skip_blank_lines()?, None | Some(b'}')) {
            if let Structure::Argument(argument) = self.structure()? {
                arguments.push(argument);
            }
        }
        let mut by_name: Vec<&Argument> = arguments.iter().collect();
        by_name.sort_by_key(|argument| argument.name);
        let repeats = by_name
            .windows(2)
            .filter(|pair| pair[0].name == pair[1].name);
        match repeats.min_by_key(|pair| pair[1].start) {
            Some(pair) => Err(pair[1].repeated()),
            None => Ok(arguments),
        }
    }

    /// Scans the argument or block at the cursor, up to the end of its last line.
    pub fn structure(&mut self) -> Scanned<Structure<'t>> {
        let start = self.at;
        let name = self.structure_name()?;
        if self.is_at_assignment() {
            let argument = self.argument(name, start)?;
            return match self.peek()? {
                None | Some(b'\n') => Ok(Structure::Argument(argument)),
                Some(b',') => Err(self.error(Mistake::CommaInBlock)),
                Some(b'}') => Err(self.error(Mistake::BraceAfterArgument)),
                Some(_) if self.is_at_argument() => {
                    Err(self.unexpected_after_value(Mistake::TwoArgumentsOnLine))
                }
                Some(_) => Err(self.unexpected_after_value(Mistake::TextAfterValue)),
            };
        }
        let labels = self.labels()?;
        if !self.is_at("{") {
            return Err(self.bad_header(start, &labels));
        }
        let arguments = self.nested(Self::block_body)?;
        match self.peek()? {
            None | Some(b'\n') => Ok(Structure::Block {
                kind: name,
                labels,
                arguments,
            }),
            Some(b',') => Err(self.error(Mistake::CommaInBlock)),
            Some(_) => Err(self.unexpected(Mistake::TextAfterBlock)),
        }
    }

    /// Scans the name of an argument or the type of a block, and moves to the token after it.
    fn structure_name(&mut self) -> Scanned<&'t str> {
        let name = self.eat_name()?;
        let next = self.peek()?;
        if !name.is_empty() {
            return Ok(name);
        }
        Err(self.unexpected(match next {
            Some(b'"') if self.is_at_quoted_name() => Mistake::QuotedName,
            Some(b'0'..=b'9') => Mistake::NameWithDigit,
            Some(b'}') => Mistake::StrayClosingBrace,
            Some(b']' | b')') => Mistake::StrayClosingBracket,
            Some(b',') => Mistake::CommaInBlock,
            Some(b'?' | b':' | b'+' | b'&' | b'|' | b'.') => Mistake::LeadingOperator,
            _ => Mistake::ExpectedName,
        }))
    }

    fn is_at_quoted_name(&self) -> bool {
        let inside = &self.text[self.at + 1..];
        let Some(end) = inside.find(['"', '\n']) else {
            return false;
        };
        inside[end + 1..]
            .trim_start_matches([' ', '\t'])
            .starts_with(['=', '{', '"', ':'])
    }

    /// Scans from the `=` of an argument to the end of its value.
    fn argument(&mut self, name: &'t str, start: usize) -> Scanned<Argument<'t>> {
        self.at += 1;
        self.peek()?;
        let value_start = self.at;
        self.expression(Mistake::MissingValue)?;
        Ok(Argument {
            name,
            start,
            value: &self.text[value_start..self.at],
        })
    }

    fn labels(&mut self) -> Scanned<Vec<Range<usize>>> {
        let mut labels = Vec::new();
        loop {
            let next = self.peek()?;
            let start = self.at;
            if next == Some(b'"') {
                self.quoted_label()?;
            } else if self.eat_name()?.is_empty() {
                return Ok(labels);
            }
            labels.push(start..self.at);
        }
    }

    /// The error for a name and labels that lead to neither a value nor a body.
    fn bad_header(&self, start: usize, labels: &[Range<usize>]) -> ScanError {
        let rest = self.rest();
        self.unexpected(match (rest.first(), labels) {
            (Some(b'\n'), _) if rest.trim_ascii_start().starts_with(b"{") => {
                Mistake::BraceOnNextLine
            }
            (None | Some(b'\n'), []) => return self.error_at(start, Mistake::NameAlone),
            (Some(b'.'), []) => Mistake::DottedName,
            (Some(b':'), []) => Mistake::ColonForEquals,
            (Some(b'0'..=b'9' | b'[' | b'<'), []) => Mistake::MissingEquals,
            (Some(b'.' | b'('), [value]) => {
                return self.error_at(value.start, Mistake::MissingEquals);
            }
            (_, []) => Mistake::NameAlone,
            (Some(b'='), _) => Mistake::EqualsAfterLabels,
            _ => Mistake::MissingOpeningBrace,
        })
    }

    fn block_body(&mut self) -> Scanned<Vec<Argument<'t>>> {
        let opening = self.at;
        self.at += 1;
        let arguments = match self.peek()? {
            None | Some(b'\n' | b'}') => self.structures()?,
            Some(_) => vec![self.one_line_body()?],
        };
        if !self.eat("}")? {
            return Err(self.error_at(opening, Mistake::UnclosedBlock));
        }
        Ok(arguments)
    }

    fn one_line_body(&mut self) -> Scanned<Argument<'t>> {
        let start = self.at;
        let name = self.structure_name()?;
        if !self.is_at_assignment() {
            let labels = self.labels()?;
            if self.is_at("{") {
                return Err(self.error_at(start, Mistake::CrowdedOneLineBlock));
            }
            return Err(self.bad_header(start, &labels));
        }
        let argument = self.argument(name, start)?;
        match self.peek()? {
            None | Some(b'}') => Ok(argument),
            Some(b'\n') => Err(self.error(Mistake::SplitOneLineBlock)),
            Some(b',') => Err(self.error(Mistake::CrowdedOneLineBlock)),
            Some(_) if self.is_at_argument() => {
                Err(self.unexpected_after_value(Mistake::CrowdedOneLineBlock))
            }
            Some(_) => Err(self.unexpected_after_value(Mistake::TextAfterValue)),
        }
    }
}
