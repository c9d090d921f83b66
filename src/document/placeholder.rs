//! The characters that stand for holes in a document.
//!
//! They come from planes 4 to 13, which Unicode leaves unassigned: every parser accepts them in a
//! word, and no font or keyboard has them. There are more of them than a value can have holes.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use foldhash::HashMap;

const PLACEHOLDERS: RangeInclusive<char> = '\u{4_0000}'..='\u{D_FFFF}';

/// Where real characters of that range are moved to. They are as long in UTF-8 there, so no offset
/// changes.
const STAND_IN_PLANE: u32 = 0x10_0000;

pub fn is_hole(character: char) -> bool {
    PLACEHOLDERS.contains(&character)
}

pub fn has_hole(text: &str) -> bool {
    if text.is_ascii() {
        return false;
    }
    // The first bytes that UTF-8 has for these planes.
    let mut starts = memchr::memchr3_iter(0xF1, 0xF2, 0xF3, text.as_bytes());
    starts.any(|start| text[start..].starts_with(is_hole))
}

/// Numbers holes as they are met. In documents that share a table, equal text means equal values.
#[derive(Clone, Default)]
pub struct Placeholders(Rc<RefCell<HashMap<u64, char>>>);

impl Placeholders {
    pub(super) fn for_hole(&self, id: u64) -> char {
        let mut known = self.0.borrow_mut();
        let next = PLACEHOLDERS
            .clone()
            .nth(known.len())
            .unwrap_or(*PLACEHOLDERS.end());
        *known.entry(id).or_insert(next)
    }
}

/// Known text, with nothing in it that could be taken for a hole.
pub(super) fn without_placeholders(known: &str) -> Cow<'_, str> {
    if !has_hole(known) {
        return known.into();
    }
    let stand_in = |character: char| {
        if !is_hole(character) {
            return character;
        }
        char::from_u32(STAND_IN_PLANE | (u32::from(character) & 0xFFFF)).unwrap_or(char::MAX)
    };
    known.chars().map(stand_in).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn distinct_holes_never_share_a_character_and_one_hole_keeps_its_own() {
        let table = Placeholders::default();
        let characters: HashSet<char> = (0..200_000)
            .map(|number| table.for_hole(number * 65_520))
            .collect();
        assert_eq!(characters.len(), 200_000);
        assert_eq!(table.for_hole(0), table.clone().for_hole(0));
    }

    #[test]
    fn no_real_character_is_taken_for_a_hole() {
        for text in [
            "\u{e000}",
            "\u{f0001}",
            "\u{10fffd}",
            "a\u{40000}b",
            "\u{dffff}",
        ] {
            let shown = without_placeholders(text);
            assert!(!has_hole(&shown), "{text:?}");
            assert_eq!(shown.len(), text.len());
        }
    }
}
