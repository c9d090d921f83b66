//! Rewrites valid HCL that hcl-edit rejects or misreads, without moving a byte.
//!
//! Spans in the parsed tree therefore index the original text, from which lowering reads every
//! literal.

use std::ops::Range;

/// A change that the scan asks for. Each covers whole characters.
#[derive(Debug)]
pub enum Rewrite {
    /// A byte order mark, a comment, a carriage return, or a line break that means nothing.
    Blank(Range<usize>),
    /// An object becomes a tuple of keys and values: hcl-edit refuses a repeated key, takes
    /// quadratic time to look for one, and lets line breaks leak into the next item.
    ObjectStart(usize),
    /// What stands between a key and its value, or between two items.
    ObjectSeparator(usize),
    ObjectEnd(usize),
    /// A number of three or more characters becomes a zero, since a long one or an exponent may
    /// overflow.
    Number(Range<usize>),
    /// A heredoc with no lines becomes a quoted string.
    EmptyHeredoc(Range<usize>),
    /// The delimiter of a heredoc at the start of a line that goes on, where hcl-edit would end the
    /// heredoc.
    FalseDelimiter(Range<usize>),
    /// Terraform takes the rest of a template file literally after a lone carriage return.
    LiteralTail(usize),
}

/// The text for hcl-edit. It is as long as the original, unless it has a literal tail.
pub fn apply(text: &str, rewrites: &[Rewrite]) -> String {
    let mut bytes = Vec::from(text);
    for rewrite in rewrites {
        match rewrite {
            Rewrite::Blank(range) => bytes[range.clone()].fill(b' '),
            Rewrite::ObjectStart(at) => bytes[*at] = b'[',
            Rewrite::ObjectSeparator(at) => bytes[*at] = b',',
            Rewrite::ObjectEnd(at) => bytes[*at] = b']',
            Rewrite::Number(range) => {
                bytes[range.clone()].fill(b'0');
                bytes[range.start + 1] = b'.';
            }
            Rewrite::EmptyHeredoc(range) => {
                bytes[range.clone()].fill(b' ');
                bytes[range.start] = b'"';
                bytes[range.end - 1] = b'"';
            }
            Rewrite::FalseDelimiter(range) => bytes[range.clone()].fill(b'.'),
            Rewrite::LiteralTail(at) => bytes.truncate(*at),
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}

#[cfg(test)]
mod tests {
    use crate::syntax::scan::{Scanner, SourceEncoding};

    #[test]
    fn bodies_are_repaired_in_place() {
        let cases = [
            ("\u{feff}a = 1\r\n", "   a = 1 \n"),
            ("a = /* é */ 1 # b\n", "a =          1    \n"),
            ("a = (1 +\n2)", "a = (1 + 2)"),
            ("a = { b = 1, b : 2 }", "a = [ b , 1, b , 2 ]"),
            ("a = {\nb = 1\n\nc = 2,\n}", "a = [ b , 1, c , 2, ]"),
            ("a = { b ? c : d = 1 }", "a = [ b ? c : d , 1 ]"),
            (
                "a = {\nfor b in c : b => 1 }",
                "a = { for b in c : b => 1 }",
            ),
            ("a = [12, 123, 1e999, b.100]", "a = [12, 0.0, 0.000, b.100]"),
            ("a = <<E\nE\n", "a = \"   \"\n"),
            ("a = <<E\nE.\n E\n", "a = <<E\n..\n E\n"),
            ("a = \"# { b = 100 }\"", "a = \"# { b = 100 }\""),
        ];
        for (text, repaired) in cases {
            let mut scanner = Scanner::new(text, SourceEncoding::Utf8);
            assert_eq!(scanner.whole_body(), Ok(()), "{text}");
            assert_eq!(scanner.repaired(), repaired);
        }
    }

    #[test]
    fn a_template_ends_at_a_lone_carriage_return() {
        let mut scanner = Scanner::new("a\r\n${b}\r${", SourceEncoding::Utf8);
        assert_eq!(scanner.whole_template(), Ok(()));
        assert_eq!(scanner.repaired(), "a\r\n${b}");
    }
}
