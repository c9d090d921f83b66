//! The entries of hash tables.

use std::collections::HashSet;
use std::ops::Range;

use super::characters::{is_name_character, is_quote};
use super::{ErrorKind, Parsed, Parser};
use crate::document::has_hole;

impl Parser<'_> {
    pub(super) fn rest_of_hash(&mut self, opening: Range<usize>) -> Parsed {
        let mut keys = HashSet::new();
        loop {
            self.skip_separators()?;
            if self.at_statement_end() {
                return self.close_brace(opening);
            }
            let key = self.hash_entry()?;
            let written = &self.text[key.clone()];
            let name = written.trim_matches(is_quote);
            let is_plain = name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| is_name_character(c) || c == '-');
            if is_plain && !has_hole(name) && !keys.insert(name.to_lowercase()) {
                return self.fail(ErrorKind::DuplicateKey, key);
            }
            self.skip_blanks()?;
            if !self.at_statement_end() {
                return self.unexpected();
            }
        }
    }

    /// Returns the key.
    pub(super) fn hash_entry(&mut self) -> Parsed<Range<usize>> {
        let start = self.at;
        if self.sees(|c| c.is_alphabetic() || c == '_') {
            self.eat_while(is_name_character);
        } else if !self.operand()? {
            return self.unexpected();
        }
        let key = start..self.text[..self.at].trim_end().len();
        self.skip_blanks()?;
        if self.eat("=") {
            self.assigned_value(self.at - 1..self.at)?;
        } else if !self.is_lone_hole(key.clone()) {
            return self.fail(ErrorKind::Missing("`=`"), key);
        }
        Ok(key)
    }
}
