//! Splits text as `cmd.exe` does into commands, and each of those as a C program does into words.
//!
//! The two disagree about quotes: to `cmd.exe` every double quote counts, and to the program one
//! after a backslash is text.

use std::ops::Range;

pub struct CmdCommand {
    /// Never empty.
    pub words: Vec<CmdWord>,
    /// The `&`, `&&`, `|` or `||` before it.
    pub joined_by: Option<Range<usize>>,
    /// The text between double quotes, as `cmd.exe` sees it.
    pub quoted: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct CmdWord {
    /// As it is written.
    pub range: Range<usize>,
    /// As the program gets it.
    pub text: String,
    /// The parts of the document that make up `text`.
    pub kept: Vec<Range<usize>>,
    /// It has `""` inside quotes, which C libraries read in different ways.
    pub is_ambiguous: bool,
}

type Character = (usize, char);

/// One command while it is read.
#[derive(Default)]
struct Pending {
    /// What is left for the program.
    characters: Vec<Character>,
    joined_by: Option<Range<usize>>,
    quoted: Vec<Range<usize>>,
}

impl Pending {
    fn finish(&mut self, commands: &mut Vec<CmdCommand>) {
        let pending = std::mem::take(self);
        let words = words(&pending.characters);
        if !words.is_empty() {
            commands.push(CmdCommand {
                words,
                joined_by: pending.joined_by,
                quoted: pending.quoted,
            });
        }
    }

    /// Whether a parenthesis here opens a block.
    fn may_open_block(&self) -> bool {
        let start: String = self.characters.iter().take(5).map(|(_, c)| c).collect();
        let start = start.to_ascii_lowercase();
        start.is_empty()
            || ["if ", "for ", "else", "do "]
                .iter()
                .any(|word| start.starts_with(word))
    }
}

pub fn split(text: &str) -> Vec<CmdCommand> {
    let mut commands = Vec::new();
    let mut pending = Pending::default();
    let mut open_blocks = 0_usize;
    let mut at = 0;
    while let Some(character) = text[at..].chars().next() {
        let rest = &text[at..];
        let mut length = character.len_utf8();
        let is_first = pending.characters.is_empty();
        match character {
            ' ' | '\t' | '@' | '\u{feff}' if is_first => {}
            _ if is_first && is_comment(rest) => length = line_length(rest),
            '\r' => {}
            '\n' => pending.finish(&mut commands),
            '^' => {
                let escaped = rest[1..].trim_start_matches('\r');
                let escaped = escaped.strip_prefix('\n').unwrap_or(escaped);
                length = rest.len() - escaped.len();
                if let Some(next) = escaped.chars().next() {
                    pending.characters.push((at + length, next));
                    length += next.len_utf8();
                }
            }
            '"' => {
                length = quoted_length(rest);
                let quoted = rest[..length].char_indices().filter(|(_, c)| *c != '\r');
                pending.characters.extend(quoted.map(|(i, c)| (at + i, c)));
                pending.quoted.push(at..at + length);
            }
            '&' | '|' => {
                length += usize::from(rest[1..].starts_with(character));
                pending.finish(&mut commands);
                pending.joined_by = Some(at..at + length);
            }
            '<' | '>' => {
                if let [.., (_, ' '), (_, '0'..='9')] = pending.characters[..] {
                    pending.characters.pop();
                }
                length = redirection_length(rest);
            }
            '(' if pending.may_open_block() => {
                open_blocks += 1;
                pending.finish(&mut commands);
            }
            ')' if open_blocks > 0 => {
                open_blocks -= 1;
                pending.finish(&mut commands);
            }
            _ => pending.characters.push((at, character)),
        }
        at += length;
    }
    pending.finish(&mut commands);
    commands
}

/// A label counts too.
fn is_comment(text: &str) -> bool {
    let is_remark = text
        .get(..3)
        .is_some_and(|word| word.eq_ignore_ascii_case("rem"))
        && text[3..].chars().next().is_none_or(char::is_whitespace);
    is_remark || text.starts_with(':')
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

/// A quote that is not closed ends with its line.
fn quoted_length(text: &str) -> usize {
    match text[1..].find(['"', '\n']) {
        Some(length) if text[1 + length..].starts_with('"') => length + 2,
        Some(length) => length + 1,
        None => text.len(),
    }
}

/// The operator with its target.
fn redirection_length(text: &str) -> usize {
    let after = text[1..].strip_prefix('>').unwrap_or(&text[1..]);
    let after = after.strip_prefix('&').unwrap_or(after);
    let target = after.trim_start_matches([' ', '\t']);
    let length = if target.starts_with('"') {
        quoted_length(target)
    } else {
        let ends = |c: char| c.is_whitespace() || "&|<>)".contains(c);
        target.find(ends).unwrap_or(target.len())
    };
    text.len() - target.len() + length
}

impl CmdWord {
    fn keep(&mut self, (at, character): Character) {
        self.text.push(character);
        let end = at + character.len_utf8();
        match self.kept.last_mut() {
            Some(last) if last.end == at => last.end = end,
            _ => self.kept.push(at..end),
        }
    }
}

fn words(mut characters: &[Character]) -> Vec<CmdWord> {
    let mut words = Vec::new();
    while let Some((_, first)) = characters.first() {
        if matches!(first, ' ' | '\t') {
            characters = &characters[1..];
            continue;
        }
        let (word, length) = word(characters);
        words.push(word);
        characters = &characters[length..];
    }
    words
}

/// The first word, and how many characters it takes.
fn word(characters: &[Character]) -> (CmdWord, usize) {
    let is_quote_at = |index: usize| matches!(characters.get(index), Some((_, '"')));
    let mut word = CmdWord::default();
    let mut is_quoted = false;
    let mut index = 0;
    while let Some(&(at, character)) = characters.get(index) {
        let mut length = 1;
        match character {
            ' ' | '\t' if !is_quoted => break,
            '"' => {
                word.is_ambiguous |= is_quoted && is_quote_at(index + 1);
                is_quoted = !is_quoted;
            }
            '\\' => {
                let run = characters[index..].iter().take_while(|(_, c)| *c == '\\');
                length = run.count();
                let is_before_quote = is_quote_at(index + length);
                let kept = if is_before_quote { length / 2 } else { length };
                for backslash in &characters[index..index + kept] {
                    word.keep(*backslash);
                }
                if is_before_quote && length % 2 == 1 {
                    word.keep(characters[index + length]);
                    length += 1;
                }
            }
            _ => word.keep((at, character)),
        }
        index += length;
    }
    let (last_at, last) = characters[index - 1];
    word.range = characters[0].0..last_at + last.len_utf8();
    (word, index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_split_by_cmd_and_words_by_the_program() {
        let cases: [(&str, &[&[&str]]); 9] = [
            (r#"a "b c" 'd e'"#, &[&["a", "b c", "'d", "e'"]]),
            (r#"a "b \"c\" d\\" e\f"#, &[&["a", r#"b "c" d\"#, r"e\f"]]),
            (r#"a "b|c" | d && e"#, &[&["a", "b|c"], &["d"], &["e"]]),
            (r#"a "\"b|c\"""#, &[&["a", "\"b"], &["c\""]]),
            ("a b^&c ^\r\n d", &[&["a", "b&c", "d"]]),
            ("a > \"b c\" 2>&1 d", &[&["a", "d"]]),
            ("rem a & b\n:: c\n@d", &[&["d"]]),
            (
                "if a (b) else (\nc\n)",
                &[&["if", "a"], &["b"], &["else"], &["c"]],
            ),
            ("a (b) \"c\nd", &[&["a", "(b)", "c"], &["d"]]),
        ];
        for (text, expected) in cases {
            let commands = split(text);
            let words = commands.iter().map(|command| {
                let words = command.words.iter();
                words.map(|word| word.text.as_str()).collect::<Vec<_>>()
            });
            assert_eq!(words.collect::<Vec<_>>(), expected, "{text}");
        }
    }
}
