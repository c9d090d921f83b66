//! Reads broken code loosely, to find where the next top-level block starts and what may be
//! declared before it.

use std::collections::HashMap;
use std::ops::Range;

use memchr::{memchr, memmem};

use super::lexical::{comment_length, is_word_byte, word_length};
use super::prescan::Section;

const LABELLED_BLOCKS: [&str; 9] = [
    "resource",
    "data",
    "module",
    "provider",
    "variable",
    "output",
    "ephemeral",
    "check",
    "action",
];
const UNLABELLED_BLOCKS: [&str; 5] = ["locals", "terraform", "moved", "import", "removed"];

/// Whether `text` starts like a top-level block, and not like an argument or a nested block of the
/// same name.
pub fn is_block_header(text: &str) -> bool {
    let (keyword, rest) = text.split_at(word_length(text.as_bytes()));
    let rest = rest.trim_start_matches([' ', '\t']);
    if UNLABELLED_BLOCKS.contains(&keyword) {
        return rest.starts_with('{');
    }
    if !LABELLED_BLOCKS.contains(&keyword) {
        return false;
    }
    let has_bare_label = word_length(rest.as_bytes()) > 0;
    rest.starts_with('"') || has_bare_label && first_line(rest).contains('{')
}

/// Text that is passed over after a mistake.
#[derive(Debug, Default)]
pub struct Skipped {
    /// The start of the next block in column 0, or the end of the file.
    pub end: usize,
    pub comments: Vec<Range<usize>>,
    /// Whether it holds a `}` that it does not open.
    pub has_stray_brace: bool,
    /// Whether an argument or a block comes before such a brace.
    pub has_code_before_stray_brace: bool,
}

/// Knows whether a heredoc or a comment is ever closed, so that many unclosed ones do not each
/// search the file.
pub struct Recovery<'t> {
    text: &'t str,
    /// The start of the last line that holds each word alone.
    last_delimiters: HashMap<&'t str, usize>,
    last_comment_end: Option<usize>,
}

impl<'t> Recovery<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut last_delimiters = HashMap::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let word = line.trim();
            if !word.is_empty() && word_length(word.as_bytes()) == word.len() {
                last_delimiters.insert(word, start);
            }
            start += line.len();
        }
        Self {
            text,
            last_delimiters,
            last_comment_end: memmem::rfind(text.as_bytes(), b"*/"),
        }
    }

    /// Passes over the broken structure at `start`. No line of a closed heredoc or comment is taken
    /// for a block.
    pub fn skip(&self, start: usize) -> Skipped {
        let bytes = self.text.as_bytes();
        let mut skipped = Skipped::default();
        let (mut at, mut open_braces) = (start, 0_usize);
        let (mut in_string, mut has_code) = (false, false);
        while at < bytes.len() {
            let mut next = at + 1;
            match bytes[at..] {
                [b'\n', ..] if is_block_header(&self.text[next..]) => {
                    return Skipped {
                        end: next,
                        ..skipped
                    };
                }
                [b'\n', ..] => in_string = false,
                [b'\\', b'"' | b'\\', ..] => next += 1,
                [b'"', ..] => in_string = !in_string,
                // Also in a string, whose closing quote may be what is missing.
                [b'<', ..] => next = self.heredoc_end(at).unwrap_or(next),
                _ if in_string => {}
                [b'#', ..] | [b'/', b'/' | b'*', ..] => {
                    if let Some(end) = self.comment_end(at) {
                        skipped.comments.push(at..end);
                        next = end;
                    }
                }
                [b'=', ..] => has_code = true,
                [b'{', ..] => {
                    open_braces += 1;
                    has_code = true;
                }
                [b'}', ..] if open_braces > 0 => open_braces -= 1,
                [b'}', ..] => {
                    skipped.has_stray_brace = true;
                    skipped.has_code_before_stray_brace = has_code;
                }
                _ => {}
            }
            at = next;
        }
        Skipped {
            end: bytes.len(),
            ..skipped
        }
    }

    fn comment_end(&self, start: usize) -> Option<usize> {
        let rest = &self.text.as_bytes()[start..];
        if rest.starts_with(b"/*") {
            let is_closed = self.last_comment_end.is_some_and(|end| end >= start + 2);
            // As in an ARN that has lost its opening quote.
            let is_wildcard = rest.starts_with(b"/*\"") || rest.starts_with(b"/*/");
            if !is_closed || is_wildcard {
                return None;
            }
        }
        Some(start + comment_length(rest)?)
    }

    /// The end of the closing line of a heredoc that opens at `start`, even if its opening is
    /// misspelt.
    fn heredoc_end(&self, start: usize) -> Option<usize> {
        let opening = &self.text[start..];
        let after_marker = opening.strip_prefix("<<").unwrap_or(&opening[1..]);
        let named = after_marker.trim_start_matches(['-', '~', ' ', '\'', '"']);
        let (delimiter, after) = named.split_at(word_length(named.as_bytes()));
        let is_comparison = !opening.starts_with("<<") && !after.starts_with(['\r', '\n']);
        if is_comparison || *self.last_delimiters.get(delimiter)? < start {
            return None;
        }
        let mut end = start;
        for line in opening.split('\n') {
            end += line.len();
            if line.trim() == delimiter {
                return Some(end);
            }
            end += 1;
        }
        None
    }
}

/// The blocks that broken code may declare: each keyword, with the words that follow it on its line
/// as labels.
pub fn possible_blocks(text: &str) -> Vec<(Section, Vec<&str>)> {
    let mut blocks = Vec::new();
    for line in text.lines() {
        let words: Vec<_> = unqualified_words(line).collect();
        for (index, word) in words.iter().enumerate() {
            let Some(section) = Section::named(word.as_bytes()) else {
                continue;
            };
            if let Some(labels) = words[index + 1..].get(..section.label_count()) {
                blocks.push((section, labels.to_vec()));
            }
        }
    }
    blocks
}

/// The words of `text`, without those in references such as `local.name`.
pub fn unqualified_words(text: &str) -> impl Iterator<Item = &str> {
    let is_part = |c: char| c == '.' || !c.is_ascii() || is_word_byte(c as u8);
    text.split(move |c| !is_part(c))
        .filter(|word| !word.is_empty() && !word.contains('.'))
}

fn first_line(text: &str) -> &str {
    &text[..memchr(b'\n', text.as_bytes()).unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers() {
        for text in [
            "resource \"a\" \"b\" {",
            "resource a b {",
            "module\"a",
            "locals{",
            "moved {",
        ] {
            assert!(is_block_header(text), "{text}");
        }
        for text in [
            " locals {",
            "data {",
            "data = {",
            "provider = aws.a",
            "output the log\n{",
            "terraform init",
        ] {
            assert!(!is_block_header(text), "{text}");
        }
    }

    #[test]
    fn skipping_stops_at_the_first_block_outside_closed_heredocs_and_comments() {
        let passed_over = [
            "a {\n",
            "a = \"\n  locals {\n",
            "a = <<E\n",
            "a = <<-E\nlocals {\n  E\n",
            "a = <<'E' \r\nlocals {\r\nE\r\n",
            "a = f(\"b, <<E\nlocals {\nE\n",
            "E\na = <<E\n",
            "a /*\nlocals {\n*/\n",
            "a # <<F\n",
            "a = b/*\"\n",
            "a = \"/* \"\n",
        ];
        for broken in passed_over {
            let text = format!("{broken}locals {{\nF\n*/");
            assert_eq!(Recovery::new(&text).skip(0).end, broken.len(), "{broken}");
        }
    }

    #[test]
    fn broken_code_may_declare_what_follows_a_keyword() {
        let text = "@resource \"a \"b\" {\n  c = data.d.e\n  variable f {} locals {\noutput";
        let expected = [
            (Section::Resource, vec!["a", "b"]),
            (Section::Variable, vec!["f"]),
            (Section::Locals, Vec::new()),
        ];
        assert_eq!(possible_blocks(text), expected);
    }
}
