//! PowerShell's classes of characters. It takes typographic quotes and dashes for plain ones.

use crate::document::is_hole;

pub fn is_single_quote(character: char) -> bool {
    matches!(character, '\'' | '\u{2018}'..='\u{201b}')
}

pub fn is_double_quote(character: char) -> bool {
    matches!(character, '"' | '\u{201c}'..='\u{201e}')
}

pub fn is_quote(character: char) -> bool {
    is_single_quote(character) || is_double_quote(character)
}

pub fn is_dash(character: char) -> bool {
    matches!(character, '-' | '\u{2013}'..='\u{2015}')
}

pub fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

pub fn is_blank(character: char) -> bool {
    character.is_whitespace() && !is_line_break(character)
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || is_hole(character)
}

/// Whether it ends an unquoted word. Quotes, `#` and `>` do not.
pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || "(){},;|&".contains(character)
}
