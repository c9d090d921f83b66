//! Scans quoted strings, heredocs and template files, with the sequences in them.

use std::ops::Range;

use super::{LineBreaks, Scanned, Scanner, SourceEncoding};
use crate::source::Contents;
use crate::syntax::NESTING_DEPTH;
use crate::syntax::lexical::word_length;
use crate::syntax::literal;
use crate::syntax::mistake::{Mistake, ScanError};

const SUBSTITUTE: u8 = Contents::SUBSTITUTE as u8;

/// What ends a template's text.
#[derive(Clone, Copy)]
pub enum Enclosure<'t> {
    Quotes { opening: usize },
    Heredoc { opening: usize, delimiter: &'t str },
    File,
}

/// Where a stretch of literal text stops.
#[derive(Clone, Copy, PartialEq)]
pub enum TextBoundary {
    Interpolation,
    Directive,
    End,
}

#[derive(Clone, Copy, PartialEq)]
enum Directive {
    If,
    Else,
    EndIf,
    For,
    EndFor,
}

/// An `if` or a `for` whose end has not come yet.
struct OpenDirective {
    /// The latest of `If`, `Else` and `For`.
    section: Directive,
    opening: Range<usize>,
}

impl OpenDirective {
    fn closing(&self) -> Directive {
        if self.section == Directive::For {
            Directive::EndFor
        } else {
            Directive::EndIf
        }
    }

    fn unclosed(&self) -> ScanError {
        let mistake = if self.section == Directive::For {
            Mistake::MissingEndfor
        } else {
            Mistake::MissingEndif
        };
        ScanError {
            range: self.opening.clone(),
            mistake,
        }
    }
}

impl<'t> Scanner<'t> {
    pub fn whole_template(&mut self) -> Scanned {
        self.template(Enclosure::File)
    }

    pub(super) fn quoted_template(&mut self) -> Scanned {
        let opening = self.at;
        self.at += 1;
        self.template(Enclosure::Quotes { opening })
    }

    pub fn quoted_label(&mut self) -> Scanned {
        let opening = self.at;
        self.at += 1;
        match self.literal_text(Enclosure::Quotes { opening })? {
            TextBoundary::End => Ok(()),
            TextBoundary::Interpolation | TextBoundary::Directive => {
                Err(self.error(Mistake::TemplateInLabel))
            }
        }
    }

    pub(super) fn heredoc(&mut self) -> Scanned {
        let opening = self.at;
        let delimiter = self.heredoc_opening()?;
        if !self.eat_delimiter(delimiter) {
            self.template(Enclosure::Heredoc { opening, delimiter })?;
        }
        self.skip_space_after_delimiter();
        Ok(())
    }

    /// Moves past the first line of a heredoc, and gives its delimiter.
    pub fn heredoc_opening(&mut self) -> Scanned<&'t str> {
        let opening = self.at;
        let Some(marker) = ["<<-", "<<"].into_iter().find(|marker| self.is_at(marker)) else {
            return Err(self.error(Mistake::BadHeredocStart));
        };
        self.at += marker.len();
        let delimiter = self.name();
        self.at += delimiter.len();
        let line_break = ["\n", "\r\n"]
            .into_iter()
            .find(|line_break| self.is_at(line_break));
        let (Some(line_break), false) = (line_break, delimiter.is_empty()) else {
            return Err(self.error_at(opening, Mistake::BadHeredocStart));
        };
        self.at += line_break.len();
        Ok(delimiter)
    }

    /// Terraform allows any white space there.
    pub fn skip_space_after_delimiter(&mut self) {
        self.at += indentation(&self.text[self.at..]);
    }

    /// At the start of a heredoc's line, moves past the delimiter if it closes the heredoc.
    pub fn eat_delimiter(&mut self, delimiter: &str) -> bool {
        let line = &self.text[self.at..];
        let indent = indentation(line);
        let Some(after) = line[indent..].strip_prefix(delimiter) else {
            return false;
        };
        let ends_line = matches!(after.as_bytes().get(indentation(after)), None | Some(b'\n'));
        if ends_line {
            self.at += indent + delimiter.len();
        }
        ends_line
    }

    fn template(&mut self, enclosure: Enclosure<'t>) -> Scanned {
        let outer_depth = self.depth;
        let mut open = Vec::new();
        loop {
            let stop = self.literal_text(enclosure)?;
            let start = self.at;
            match stop {
                TextBoundary::End => {
                    return open
                        .last()
                        .map_or(Ok(()), |last| Err(OpenDirective::unclosed(last)));
                }
                TextBoundary::Interpolation => {
                    self.with_line_breaks(LineBreaks::Ignored, Self::interpolation)?
                }
                TextBoundary::Directive => {
                    let directive = self.with_line_breaks(LineBreaks::Ignored, Self::directive)?;
                    pair_up(&mut open, directive, start..self.at)?;
                    self.depth = outer_depth + open.len();
                    if self.depth > NESTING_DEPTH {
                        return Err(self.error_at(start, Mistake::TooDeep));
                    }
                }
            }
        }
    }

    /// Moves to the start of the next sequence, or past the end of the template.
    pub fn literal_text(&mut self, enclosure: Enclosure<'t>) -> Scanned<TextBoundary> {
        let is_plain = |byte: &&u8| {
            !matches!(
                **byte,
                b'$' | b'%' | b'\\' | b'"' | b'\n' | b'\r' | SUBSTITUTE
            )
        };
        loop {
            self.at += self.rest().iter().take_while(is_plain).count();
            match (self.rest(), enclosure) {
                ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => self.at += 3,
                ([b'$', b'{', ..], _) => return Ok(TextBoundary::Interpolation),
                ([b'%', b'{', ..], _) => return Ok(TextBoundary::Directive),
                ([SUBSTITUTE, ..], _) if self.encoding == SourceEncoding::Substituted => {
                    return Err(self.error(Mistake::NotUtf8));
                }
                ([b'\\', ..], Enclosure::Quotes { .. }) => self.escape()?,
                ([b'"', ..], Enclosure::Quotes { .. }) => {
                    self.at += 1;
                    return Ok(TextBoundary::End);
                }
                ([] | [b'\n' | b'\r', ..], Enclosure::Quotes { opening }) => {
                    return Err(self.error_at(opening, Mistake::UnclosedQuote));
                }
                ([b'\n', ..], Enclosure::Heredoc { delimiter, .. }) => {
                    self.at += 1;
                    if self.eat_delimiter(delimiter) {
                        return Ok(TextBoundary::End);
                    }
                }
                ([], Enclosure::Heredoc { opening, .. }) => {
                    return Err(self.error_at(opening, Mistake::UnclosedHeredoc));
                }
                ([b'\r', ..], Enclosure::Heredoc { .. }) if !self.is_at("\r\n") => {
                    return Err(self.error(Mistake::LoneCarriageReturn));
                }
                ([b'\r', ..], Enclosure::File) if !self.is_at("\r\n") => {
                    return Ok(TextBoundary::End);
                }
                ([], Enclosure::File) => return Ok(TextBoundary::End),
                _ => self.at += 1,
            }
        }
    }

    fn escape(&mut self) -> Scanned {
        if let Some((_, length)) = literal::escape(&self.text[self.at..]) {
            self.at += length;
            return Ok(());
        }
        Err(self.error(match self.rest() {
            [_, b'u' | b'U', ..] => Mistake::BadUnicodeEscape,
            [_, b'$' | b'%', ..] => Mistake::EscapedDollar,
            _ => Mistake::BadEscape,
        }))
    }

    /// Moves past `${` or `%{` and its strip marker, and returns the range of the first two.
    fn open_sequence(&mut self) -> Range<usize> {
        let opening = self.at..self.at + 2;
        self.at = opening.end;
        if self.is_at("~") {
            self.at += 1;
        }
        opening
    }

    fn eat_sequence_end(&mut self) -> Scanned<bool> {
        Ok(self.eat("}")? || self.eat("~}")?)
    }

    fn interpolation(&mut self) -> Scanned {
        let opening = self.open_sequence();
        let Err(error) = self.interpolated_expression(&opening) else {
            return Ok(());
        };
        let is_encoding_or_limit = matches!(error.mistake, Mistake::NotUtf8 | Mistake::TooDeep);
        if !is_encoding_or_limit && is_shell_expansion(&self.text.as_bytes()[opening.end..]) {
            return Err(ScanError {
                range: opening,
                mistake: Mistake::ShellExpansion,
            });
        }
        Err(error)
    }

    fn interpolated_expression(&mut self, opening: &Range<usize>) -> Scanned {
        let at_opening = |mistake| ScanError {
            range: opening.clone(),
            mistake,
        };
        if self.eat_sequence_end()? {
            return Err(at_opening(Mistake::EmptyInterpolation));
        }
        if self.rest().is_empty() {
            return Err(at_opening(Mistake::UnclosedInterpolation));
        }
        self.inner_expression(Mistake::ExpectedExpression)?;
        if self.eat_sequence_end()? {
            return Ok(());
        }
        if matches!(self.rest(), [] | [b'"', ..]) || self.is_first_on_line() {
            return Err(at_opening(Mistake::UnclosedInterpolation));
        }
        Err(self.unexpected_after_value(Mistake::TextInInterpolation))
    }

    fn directive(&mut self) -> Scanned<Directive> {
        let opening = self.open_sequence();
        let at_opening = |mistake| ScanError {
            range: opening.clone(),
            mistake,
        };
        let directive = match self.eat_name()? {
            "if" => Directive::If,
            "else" => Directive::Else,
            "endif" => Directive::EndIf,
            "for" => Directive::For,
            "endfor" => Directive::EndFor,
            "elif" | "elsif" | "elseif" => return Err(at_opening(Mistake::ElseIf)),
            _ => return Err(at_opening(Mistake::UnknownDirective)),
        };
        match directive {
            Directive::If => self.inner_expression(Mistake::ExpectedExpression)?,
            Directive::For => self.loop_head()?,
            Directive::Else | Directive::EndIf | Directive::EndFor => {}
        }
        if self.eat_sequence_end()? {
            return Ok(directive);
        }
        if directive == Directive::Else && self.name() == "if" {
            return Err(at_opening(Mistake::ElseIf));
        }
        if matches!(self.rest(), [] | [b'"', ..]) || self.is_first_on_line() {
            return Err(at_opening(Mistake::UnclosedDirective));
        }
        Err(self.unexpected_after_value(Mistake::TextInDirective))
    }
}

/// Opens, continues or closes a directive.
fn pair_up(open: &mut Vec<OpenDirective>, directive: Directive, range: Range<usize>) -> Scanned {
    let (closing, if_stray) = match directive {
        Directive::If | Directive::For => {
            open.push(OpenDirective {
                section: directive,
                opening: range,
            });
            return Ok(());
        }
        Directive::Else => (Directive::EndIf, Mistake::StrayElse),
        Directive::EndIf => (Directive::EndIf, Mistake::StrayEndif),
        Directive::EndFor => (Directive::EndFor, Mistake::StrayEndfor),
    };
    let Some(innermost) = open.pop() else {
        return Err(ScanError {
            range,
            mistake: if_stray,
        });
    };
    if innermost.closing() != closing {
        let belongs_to_outer = open.iter().any(|outer| outer.closing() == closing);
        return Err(if belongs_to_outer {
            innermost.unclosed()
        } else {
            ScanError {
                range,
                mistake: if_stray,
            }
        });
    }
    if directive == Directive::Else {
        if innermost.section == Directive::Else {
            return Err(ScanError {
                range,
                mistake: Mistake::SecondElse,
            });
        }
        open.push(OpenDirective {
            section: Directive::Else,
            ..innermost
        });
    }
    Ok(())
}

/// The length of the white space that starts `text`, up to a line feed.
fn indentation(text: &str) -> usize {
    text.len()
        - text
            .trim_start_matches(|c: char| c != '\n' && c.is_whitespace())
            .len()
}

/// Whether the text after a `${` starts like `${#list}`, `${name:-default}`, `${list[@]}` or
/// `${env:PATH}`.
fn is_shell_expansion(inside: &[u8]) -> bool {
    let inside = inside.strip_prefix(b"!").unwrap_or(inside);
    match inside.split_at(word_length(inside)) {
        ([], [b'#' | b'@' | b'*' | b'?' | b'-', ..]) => true,
        ([], _) => false,
        (_, [b':', b':', b'a'..=b'z', ..]) => false,
        (
            _,
            [
                b':' | b'#' | b'%' | b'/' | b'^' | b',' | b'@' | b'=' | b'+' | b'?' | b'*',
                ..,
            ],
        ) => true,
        (_, after) => after.starts_with(b"[@]") || after.starts_with(b"[*]"),
    }
}
