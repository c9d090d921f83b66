//! Fits text for people to the width of their terminal.

use textwrap::{Options, WordSeparator, WordSplitter};

use super::printable;

/// Users' text as safe lines, each with its line break. `first` and `later` start those lines.
/// Only spaces are broken at, so that a path or an address can still be copied whole.
pub fn wrapped(text: &str, width: Option<usize>, first: &str, later: &str) -> String {
    let text = printable(text);
    let Some(width) = width else {
        return format!("{first}{text}\n");
    };
    let options = Options::new(width)
        .initial_indent(first)
        .subsequent_indent(later)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false);
    let mut lines = String::new();
    for (index, line) in textwrap::wrap(&text, options).iter().enumerate() {
        // A later line could start with what a CI runner obeys. The first may hold our colours.
        lines += &if index == 0 {
            line.to_string()
        } else {
            printable(line)
        };
        lines.push('\n');
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::wrapped;

    #[test]
    fn lines_break_at_spaces_and_stay_text() {
        let cases = [
            ("one two three", None, "> one two three\n"),
            ("one two three", Some(9), "> one two\n  three\n"),
            ("a long-file-name.tf", Some(9), "> a\n  long-file-name.tf\n"),
            ("one two ::error::", Some(9), "> one two\n  \\::error::\n"),
        ];
        for (text, width, expected) in cases {
            assert_eq!(wrapped(text, width, "> ", "  "), expected);
        }
    }
}
