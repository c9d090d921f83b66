//! What surrounds one place in a template. It is found without parsing, so the text may be half
//! typed.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A place inside a `${...}` or a `%{...}`.
pub struct TemplateCursor {
    /// The loops whose names are in sight, outermost first.
    pub loops: Vec<WrittenLoop>,
    /// The innermost `${...}` or `%{...}`, up to the end of the line if it is not closed.
    pub sequence: Range<usize>,
    /// What the sequence evaluates: an interpolation's expression, a condition or a collection.
    pub expression: Range<usize>,
    /// `None` in a quoted string.
    pub word: Option<CursorWord>,
}

/// The name at the cursor.
pub struct CursorWord {
    /// Empty if none has been typed yet.
    pub range: Range<usize>,
    pub role: WordRole,
}

#[derive(Debug, PartialEq)]
pub enum WordRole {
    /// The first word of a `%{...}`.
    Directive,
    Function,
    Variable,
    /// It follows a dot. The range is the reference before the dot.
    Attribute(Range<usize>),
}

/// `for key, value in collection`
#[derive(Clone)]
pub struct WrittenLoop {
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
    pub collection: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Opener {
    Interpolation,
    Directive,
    Quote,
    Brace,
    Bracket,
    Parenthesis,
}

#[derive(Clone, Copy)]
struct OpenPair {
    opener: Opener,
    /// Just after the opener.
    start: usize,
    first_colon: Option<usize>,
}

impl OpenPair {
    fn is_sequence(&self) -> bool {
        matches!(self.opener, Opener::Interpolation | Opener::Directive)
    }
}

struct PairScanner<'t> {
    text: &'t str,
    position: usize,
    open: Vec<OpenPair>,
    /// The `%{ for }` directives that have not ended.
    loops: Vec<WrittenLoop>,
}

impl TemplateCursor {
    /// `None` in literal text.
    pub fn at(text: &str, offset: usize) -> Option<Self> {
        let offset = text.floor_char_boundary(offset);
        let mut scanner = PairScanner {
            text,
            position: 0,
            open: Vec::new(),
            loops: Vec::new(),
        };
        while scanner.position < offset {
            scanner.step();
        }
        let depth = scanner.open.iter().rposition(OpenPair::is_sequence)?;
        let pair = scanner.open[depth];
        let offset = offset.max(pair.start);
        let is_quoted = scanner.innermost() == Some(Opener::Quote);
        let mut loops = scanner.loops.clone();
        for open in &scanner.open {
            if let (Opener::Brace | Opener::Bracket, Some(colon)) = (open.opener, open.first_colon)
            {
                loops.extend(written_loop(text, open.start..colon));
            }
        }

        let closing = scanner.closing_of(depth);
        let rest_of_line = text[offset..].find(['\r', '\n']);
        let end = closing.unwrap_or(rest_of_line.map_or(text.len(), |length| offset + length));
        let inside = trimmed(text, pair.start..end);
        let is_directive = pair.opener == Opener::Directive;
        Some(Self {
            loops,
            sequence: pair.start - 2..end + usize::from(closing.is_some()),
            expression: if is_directive {
                operand_of_directive(text, inside)
            } else {
                inside
            },
            word: (!is_quoted).then(|| CursorWord::at(text, offset, &pair)),
        })
    }

    pub fn is_name(text: &str) -> bool {
        !text.is_empty() && super::lexical::name_length(text) == text.len()
    }

    /// Where a loop in sight declares this name.
    pub fn declaration_of(&self, text: &str, name: &str) -> Option<Range<usize>> {
        self.loop_names().find(|range| text[range.clone()] == *name)
    }

    /// The names that loops declare, innermost first.
    pub fn loop_names(&self) -> impl Iterator<Item = Range<usize>> {
        let loops = self.loops.iter().rev();
        loops.flat_map(|head| head.key.iter().chain([&head.value]).cloned())
    }
}

impl CursorWord {
    fn at(text: &str, offset: usize, sequence: &OpenPair) -> Self {
        let end = text.len() - text[offset..].trim_start_matches(is_in_name).len();
        let start = start_of_name(text, offset);
        let role = if sequence.opener == Opener::Directive
            && trimmed(text, sequence.start..start).is_empty()
        {
            WordRole::Directive
        } else if text[..start].ends_with('.') {
            WordRole::Attribute(start_of_reference(text, sequence.start, start - 1)..start - 1)
        } else if text[end..].starts_with('(') {
            WordRole::Function
        } else {
            WordRole::Variable
        };
        Self {
            range: start..end,
            role,
        }
    }

    /// The reference that ends with this word, such as `a.b[0].c`.
    pub fn reference(&self) -> Option<Range<usize>> {
        match &self.role {
            _ if self.range.is_empty() => None,
            WordRole::Variable => Some(self.range.clone()),
            WordRole::Attribute(base) => Some(base.start..self.range.end),
            WordRole::Directive | WordRole::Function => None,
        }
    }
}

impl PairScanner<'_> {
    fn innermost(&self) -> Option<Opener> {
        self.open.last().map(|pair| pair.opener)
    }

    /// Passes one token, and says whether that closed a pair.
    fn step(&mut self) -> bool {
        let innermost = self.innermost();
        let is_code = !matches!(innermost, None | Some(Opener::Quote));
        let start = self.position;
        self.position += 1;
        match &self.text.as_bytes()[start..] {
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => self.position += 2,
            [sign @ (b'$' | b'%'), b'{', ..] => {
                // Code cannot hold a sequence, so an earlier one was left open.
                if is_code {
                    self.open.clear();
                }
                self.position += 1;
                self.push(match sign {
                    b'$' => Opener::Interpolation,
                    _ => Opener::Directive,
                });
            }
            _ if innermost.is_none() => {}
            [b'\\', b'\\' | b'"', ..] if !is_code => self.position += 1,
            [b'\n', ..] if !is_code => self.open.clear(),
            [b'"', ..] if !is_code => return self.open.pop().is_some(),
            [byte, ..] if is_code => return self.step_in_code(*byte, start),
            _ => {}
        }
        false
    }

    fn step_in_code(&mut self, byte: u8, at: usize) -> bool {
        match (byte, self.innermost()) {
            (b'"', _) => self.push(Opener::Quote),
            (b'{', _) => self.push(Opener::Brace),
            (b'[', _) => self.push(Opener::Bracket),
            (b'(', _) => self.push(Opener::Parenthesis),
            (b']', Some(Opener::Bracket)) | (b')', Some(Opener::Parenthesis)) => {
                return self.open.pop().is_some();
            }
            (b'}', _) => {
                self.close_brace(at);
                return true;
            }
            (b':', _) => {
                if let Some(pair) = self.open.last_mut() {
                    pair.first_colon.get_or_insert(at);
                }
            }
            _ => {}
        }
        false
    }

    fn push(&mut self, opener: Opener) {
        self.open.push(OpenPair {
            opener,
            start: self.position,
            first_colon: None,
        });
    }

    /// Brackets that were left open end here too.
    fn close_brace(&mut self, at: usize) {
        while let Some(pair) = self.open.pop() {
            if pair.opener == Opener::Directive {
                let inside = trimmed(self.text, pair.start..at);
                if &self.text[inside.clone()] == "endfor" {
                    self.loops.pop();
                }
                self.loops.extend(written_loop(self.text, inside));
            }
            if pair.is_sequence() || pair.opener == Opener::Brace {
                return;
            }
        }
    }

    /// The place of the brace that closes the sequence at this depth.
    fn closing_of(&mut self, depth: usize) -> Option<usize> {
        let start = self.open[depth].start;
        while self.position < self.text.len() {
            let has_closed = self.step();
            if self.open.get(depth).is_none_or(|pair| pair.start != start) {
                return has_closed.then_some(self.position - 1);
            }
        }
        None
    }
}

/// Without the white space and strip markers at its ends.
fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let is_padding = |character: char| character.is_whitespace() || character == '~';
    let rest = text[range.clone()].trim_start_matches(is_padding);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(is_padding).len()
}

fn written_loop(text: &str, range: Range<usize>) -> Option<WrittenLoop> {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*for\s+(?:([^\s,]+)\s*,\s*)?([^\s,]+)\s+in(?-u:\b)")
            .expect("the pattern is valid")
    });
    let found = HEAD.captures(&text[range.clone()])?;
    let group = |index| {
        let group = found.get(index)?;
        Some(range.start + group.start()..range.start + group.end())
    };
    Some(WrittenLoop {
        key: group(1),
        value: group(2)?,
        collection: trimmed(text, group(0)?.end..range.end),
    })
}

fn operand_of_directive(text: &str, inside: Range<usize>) -> Range<usize> {
    if let Some(head) = written_loop(text, inside.clone()) {
        return head.collection;
    }
    let after_keyword = text[inside.clone()].trim_start_matches(is_in_name);
    trimmed(text, inside.end - after_keyword.len()..inside.end)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

/// The start of the name that ends at `end`.
fn start_of_name(text: &str, end: usize) -> usize {
    let start = text[..end].trim_end_matches(is_in_name).len();
    end - text[start..end].trim_start_matches('-').len()
}

/// The start of the names, indexes and calls that end at `end`. It is not before `least`.
fn start_of_reference(text: &str, least: usize, end: usize) -> usize {
    let mut start = end;
    let mut depth = 0_usize;
    for (index, character) in text[least..end].char_indices().rev() {
        match character {
            ']' | ')' => depth += 1,
            '[' | '(' if depth > 0 => depth -= 1,
            _ if depth > 0 || character == '.' || is_in_name(character) => {}
            _ => break,
        }
        start = least + index;
    }
    end - text[start..end].trim_start_matches('-').len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expression, the reference and the loops' names at the `|`.
    fn described(marked: &str) -> Option<String> {
        let text = marked.replace('|', "");
        let cursor = TemplateCursor::at(&text, marked.find('|').unwrap())?;
        let reference = cursor.word.as_ref().and_then(CursorWord::reference);
        let names: Vec<&str> = cursor.loop_names().map(|name| &text[name]).collect();
        Some(format!(
            "{}; {}; {}",
            &text[cursor.expression.clone()],
            &text[reference.unwrap_or_default()],
            names.join(" ")
        ))
    }

    #[test]
    fn a_place_is_understood_in_whole_and_half_typed_text() {
        let cases = [
            ("é ${~ na|me ~} b", Some("name; name; ")),
            ("${up|per(a.b)}", Some("upper(a.b); ; ")),
            (
                "${f(a[\"}\"].b|c.d)}",
                Some("f(a[\"}\"].bc.d); a[\"}\"].bc; "),
            ),
            ("${f(\"a|b\")}", Some("f(\"ab\"); ; ")),
            ("${f(\"a${b|}\")}", Some("b; b; ")),
            ("%{ if !a| }", Some("!a; a; ")),
            ("%{for k, v in m}${|}%{endfor}", Some("; ; k v")),
            ("%{for v in m}%{endfor~}${v|}", Some("v; v; ")),
            ("%{ for v in m| }", Some("m; m; ")),
            ("${[for x in l : x|]}", Some("[for x in l : x]; x; x")),
            ("echo \"${na|\"\necho ${b}\n", Some("na\"; na; ")),
            ("${open(\nthen ${b|}", Some("b; b; ")),
            ("${a.|\r\n", Some("a.; ; ")),
            ("$${a|}", None),
            ("${a} b|", None),
            ("${\"open\nb|", None),
        ];
        for (marked, expected) in cases {
            assert_eq!(described(marked).as_deref(), expected, "{marked}");
        }
    }

    #[test]
    fn every_place_in_every_prefix_gives_ranges_inside_the_text() {
        let whole =
            "é%{~ for k,é in {a=[1]} ~}${-f(\"\\\"${k}\")[0].é}$${x}%{if a.}\n${(}%{endfor}";
        for (end, _) in whole.char_indices() {
            let text = &whole[..end];
            for offset in 0..=end + 1 {
                let Some(cursor) = TemplateCursor::at(text, offset) else {
                    continue;
                };
                let reference = cursor.word.as_ref().and_then(CursorWord::reference);
                for range in [
                    cursor.sequence,
                    cursor.expression,
                    reference.unwrap_or_default(),
                ] {
                    assert!(text.get(range).is_some(), "{text:?} at {offset}");
                }
            }
        }
    }
}
