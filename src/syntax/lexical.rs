//! The lengths of names, numbers and comments.

use memchr::{memchr, memmem};
use unicode_ident::{is_xid_continue, is_xid_start};

/// The identifier at the start of `text`, or an empty string.
pub fn leading_name(text: &str) -> &str {
    &text[..name_length(text)]
}

/// The length of the identifier at the start of `text`, or 0.
pub fn name_length(text: &str) -> usize {
    let is_ascii_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    if matches!(text.as_bytes(), [b'0'..=b'9' | b'-', ..]) {
        return 0;
    }
    let mut length = text.bytes().take_while(is_ascii_part).count();
    if text.as_bytes().get(length).is_none_or(u8::is_ascii) {
        return length;
    }
    for character in text[length..].chars() {
        let is_part = match length {
            0 => is_xid_start(character),
            _ => is_xid_continue(character) || character == '-',
        };
        if !is_part {
            break;
        }
        length += character.len_utf8();
    }
    length
}

/// The length of the run of word characters at the start of `text`, whether or not it is a valid
/// name.
pub fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| is_word_byte(byte)).count()
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..)
}

/// The length of what Terraform takes for one number, which may hold several dots.
pub fn number_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        let dots = text[length..]
            .iter()
            .take_while(|&&byte| byte == b'.')
            .count();
        length += match text[length + dots..] {
            [b'0'..=b'9', ..] => dots + 1,
            [b'e' | b'E', b'0'..=b'9', ..] => dots + 2,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => dots + 3,
            _ => return length,
        };
    }
}

/// The length of the comment at the start of `text`, without its line break. `None` if it is never
/// closed.
pub fn comment_length(text: &[u8]) -> Option<usize> {
    match text.strip_prefix(b"/*") {
        Some(inside) => Some(memmem::find(inside, b"*/")? + "/**/".len()),
        None => Some(memchr(b'\n', text).unwrap_or(text.len())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        for (text, name) in [
            ("a-b_1.c", "a-b_1"),
            ("_a", "_a"),
            ("1a", ""),
            ("-a", ""),
            ("été-2 ", "été-2"),
            ("a\u{a0}b", "a"),
            ("“a", ""),
        ] {
            assert_eq!(&text[..name_length(text)], name);
        }
    }

    #[test]
    fn numbers() {
        for (text, number) in [
            ("1.5e-3x", "1.5e-3"),
            ("1...", "1"),
            ("1.a", "1"),
            ("1e", "1"),
            ("10.0.0.0/8", "10.0.0.0"),
        ] {
            assert_eq!(&text[..number_length(text.as_bytes())], number);
        }
    }

    #[test]
    fn comments() {
        for (text, length) in [
            ("# a\nb", Some(3)),
            ("// a", Some(4)),
            ("/*\n*/a", Some(5)),
            ("/*/", None),
        ] {
            assert_eq!(comment_length(text.as_bytes()), length, "{text}");
        }
    }
}
