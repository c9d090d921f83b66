//! Scans what stands in brackets: tuples, objects, `for` expressions, indexes and the arguments of
//! calls.

use super::{LineBreaks, Scanned, Scanner};
use crate::syntax::mistake::{Mistake, ScanError};

#[derive(Clone, Copy)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

/// An opening bracket, and where it stands.
#[derive(Clone, Copy)]
pub struct Opening {
    bracket: Bracket,
    at: usize,
}

impl Opening {
    fn closing(self) -> &'static str {
        match self.bracket {
            Bracket::Round => ")",
            Bracket::Square => "]",
            Bracket::Curly => "}",
        }
    }
}

impl Scanner<'_> {
    /// Scans from the opening bracket at the cursor. `contents` reads up to and including the
    /// closing one.
    pub(super) fn enclosed(
        &mut self,
        bracket: Bracket,
        contents: fn(&mut Self, Opening) -> Scanned,
    ) -> Scanned {
        let opening = Opening {
            bracket,
            at: self.at,
        };
        self.at += 1;
        self.with_line_breaks(LineBreaks::Ignored, |scanner| contents(scanner, opening))
    }

    /// Expects the closing bracket. `otherwise` is the mistake if the contents seem to go on.
    fn close(&mut self, opening: Opening, otherwise: Mistake) -> Scanned {
        if self.eat(opening.closing())? {
            return Ok(());
        }
        if self.has_run_out() {
            return Err(self.unclosed(opening));
        }
        Err(self.unexpected_after_value(otherwise))
    }

    /// Whether the cursor is at something that belongs to whatever is round the brackets.
    fn has_run_out(&self) -> bool {
        let is_next_argument = self.is_at_argument() && self.is_first_on_line();
        is_next_argument || matches!(self.rest(), [] | [b')' | b']' | b'}', ..])
    }

    fn unclosed(&self, opening: Opening) -> ScanError {
        let mistake = match opening.bracket {
            Bracket::Round => Mistake::UnclosedParenthesis,
            Bracket::Square => Mistake::UnclosedBracket,
            Bracket::Curly => Mistake::UnclosedObject,
        };
        self.error_at(opening.at, mistake)
    }

    pub(super) fn parenthesised(&mut self, opening: Opening) -> Scanned {
        self.inner_expression(Mistake::ExpectedExpression)?;
        self.close(opening, Mistake::TextAfterValue)
    }

    pub(super) fn index(&mut self, opening: Opening) -> Scanned {
        if !self.eat("*")? {
            self.inner_expression(Mistake::ExpectedExpression)?;
        }
        self.close(opening, Mistake::TextAfterValue)
    }

    pub(super) fn call_arguments(&mut self, opening: Opening) -> Scanned {
        self.comma_separated()?;
        let follows_argument = !self.text[..self.at].trim_end().ends_with([',', '(']);
        if follows_argument && self.eat("...")? {
            return self.close(opening, Mistake::MisplacedEllipsis);
        }
        self.close(opening, Mistake::MissingComma)
    }

    pub(super) fn tuple(&mut self, opening: Opening) -> Scanned {
        if self.eat_keyword("for")? {
            return self.for_expression(opening);
        }
        self.comma_separated()?;
        self.close(opening, Mistake::MissingComma)
    }

    fn comma_separated(&mut self) -> Scanned {
        loop {
            self.peek()?;
            if self.has_run_out() {
                return Ok(());
            }
            let if_missing = if self.is_at(",") {
                Mistake::MissingItem
            } else {
                Mistake::ExpectedExpression
            };
            self.inner_expression(if_missing)?;
            if !self.eat(",")? {
                return Ok(());
            }
        }
    }

    pub(super) fn object(&mut self, opening: Opening) -> Scanned {
        if self.eat_keyword("for")? {
            return self.for_expression(opening);
        }
        loop {
            match self.peek()? {
                Some(b'}') => break,
                None | Some(b')' | b']') => return Err(self.unclosed(opening)),
                Some(b',') => return Err(self.error(Mistake::MissingItem)),
                Some(_) => self.with_line_breaks(LineBreaks::EndItems, Self::object_item)?,
            }
        }
        self.at += 1;
        Ok(())
    }

    /// Scans a key, its value, and the comma or line break after them.
    fn object_item(&mut self) -> Scanned {
        self.inner_expression(Mistake::MissingKey)?;
        if !self.is_at_assignment() && !self.is_at(":") {
            return Err(match self.rest() {
                [b'{', ..] => self.error(Mistake::BlockInObject),
                [b'=', b'>', ..] => self.error(Mistake::MisplacedArrow),
                _ => self.unexpected(Mistake::KeyAlone),
            });
        }
        self.at += 1;
        self.inner_expression(Mistake::MissingValue)?;
        match self.peek()? {
            Some(b',' | b'\n') => self.at += 1,
            None | Some(b'}' | b']' | b')') => {}
            Some(_) => return Err(self.unexpected_after_value(Mistake::MissingObjectSeparator)),
        }
        Ok(())
    }

    /// Scans from after the keyword `for` to the closing bracket.
    fn for_expression(&mut self, opening: Opening) -> Scanned {
        self.loop_head()?;
        if !self.eat(":")? {
            return Err(self.unexpected_after_value(Mistake::MissingLoopColon));
        }
        self.inner_expression(Mistake::ExpectedExpression)?;
        if let Bracket::Curly = opening.bracket {
            if !self.eat("=>")? {
                return Err(self.unexpected_after_value(Mistake::MissingArrow));
            }
            self.inner_expression(Mistake::ExpectedExpression)?;
            self.eat("...")?;
        }
        if self.eat_keyword("if")? {
            self.inner_expression(Mistake::ExpectedExpression)?;
        }
        self.close(opening, Mistake::TextAfterValue)
    }

    /// Scans `key, value in collection`.
    pub(super) fn loop_head(&mut self) -> Scanned {
        let mut is_named = !self.eat_name()?.is_empty();
        if is_named && self.eat(",")? {
            is_named = !self.eat_name()?.is_empty();
        }
        if !is_named || !self.eat_keyword("in")? {
            return Err(self.unexpected(Mistake::BadLoopHead));
        }
        self.inner_expression(Mistake::ExpectedExpression)
    }
}
