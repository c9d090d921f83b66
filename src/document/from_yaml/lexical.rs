//! Where YAML's keys, quotes and brackets end, told from the text alone.

use std::ops::Range;

use crate::document::is_hole;
use crate::limits;

pub const BLANKS: [char; 2] = [' ', '\t'];

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

pub fn first_word(text: &str) -> &str {
    text.split(BLANKS).next().unwrap_or_default()
}

/// The lines after the one that holds `offset`, each without its line break.
pub fn lines_after(text: &str, offset: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = offset;
    let lines = text[offset..].split_inclusive('\n').map(move |line| {
        let range = start..start + line.trim_end_matches(['\r', '\n']).len();
        start += line.len();
        range
    });
    lines.skip(1)
}

pub fn is_blank_or_comment(text: &str) -> bool {
    let content = text.trim_start();
    content.is_empty() || content.starts_with('#')
}

pub fn is_item(content: &str) -> bool {
    first_word(content) == "-"
}

/// Whether a line's content starts a list item, or an entry whose key is one word.
pub fn is_entry(content: &str) -> bool {
    is_item(content) || first_word(content).ends_with(':')
}

/// The offset of the colon, if the rest of a line starts with a key.
pub fn key_colon(rest: &str) -> Option<usize> {
    let ends_key = |at: &usize| first_word(&rest[*at..]) == ":";
    if rest.starts_with(['"', '\'']) {
        let end = closed_length(rest)?;
        return Some(end + indent_of(&rest[end..])).filter(ends_key);
    }
    if rest.starts_with(['[', '{', '|', '>', '#']) {
        return None;
    }
    let code = without_comment(rest);
    let mut colons = code.match_indices(':').map(|(at, _)| at);
    colons.find(|at| {
        code[at + 1..]
            .chars()
            .next()
            .is_none_or(|c| BLANKS.contains(&c))
    })
}

/// The rest of a line that is not in quotes, up to its comment.
pub fn without_comment(rest: &str) -> &str {
    rest.split(" #").next().unwrap_or_default().trim_end()
}

/// The length of the quoted scalar or flow collection that starts `text`, if it is ever closed.
pub fn closed_length(text: &str) -> Option<usize> {
    if text.starts_with(['"', '\'']) {
        quoted_length(text)
    } else {
        read_flow(text, &mut |_| {})
    }
}

fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = bytes[0];
    let mut at = 1;
    loop {
        match (*bytes.get(at)?, quote) {
            (b'\\', b'"') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (byte, _) if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// Gives the length of the flow collection that starts `text`. `visit` gets the offset of each of
/// its characters that is no white space, and is in no quotes or comment.
pub fn read_flow(text: &str, visit: &mut dyn FnMut(usize)) -> Option<usize> {
    let mut depth = 0;
    let mut at = 0;
    let mut previous = '[';
    while let Some(character) = text[at..].chars().next() {
        let mut length = character.len_utf8();
        // In `{a:"b}` the quote is part of a word.
        let follows_colon = previous == ':'
            && text[..at]
                .strip_suffix(':')
                .is_none_or(|key| key.ends_with(['"', '\'']));
        let may_start_node = follows_colon || "[{,".contains(previous) || is_hole(previous);
        match character {
            '#' if text[..at].ends_with(char::is_whitespace) => {
                at += text[at..].find('\n')?;
                continue;
            }
            '"' | '\'' if may_start_node => length = quoted_length(&text[at..])?,
            '[' | '{' if depth > limits::YAML_DEPTH => return None,
            '[' | '{' => depth += 1,
            ']' | '}' if depth == 1 => return Some(at + 1),
            ']' | '}' => depth -= 1,
            _ => {}
        }
        if !character.is_whitespace() {
            visit(at);
            previous = character;
        }
        at += length;
    }
    None
}

/// Whether a line may leave a quote or a bracket open.
pub fn may_stay_open(line: &str) -> bool {
    let count = |characters: &[char]| line.matches(characters).count();
    count(&['"']) % 2 == 1 || count(&['\'']) % 2 == 1 || count(&['[', '{']) > count(&[']', '}'])
}

pub fn is_top_level_key(line: &str) -> bool {
    let name = line.trim_start_matches(['"', '\'']);
    let after_name =
        name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-\"'".contains(c));
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && after_name.starts_with(':')
}

/// The start of the first line after `from` that holds a top-level key, or the end of the text.
pub fn next_top_level_key(text: &str, from: usize) -> usize {
    let mut lines = lines_after(text, from);
    let line = lines.find(|line| is_top_level_key(&text[line.clone()]));
    line.map_or(text.len(), |line| line.start)
}
