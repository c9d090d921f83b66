//! Cuts a template's literal text into the tokens that Terraform's scanner makes.
//!
//! The cuts matter: a `~` trims one neighbouring token only, and `<<-` measures the tokens that
//! start lines.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::tree::Name;

/// A stretch of output text, and the source that it stands for.
pub struct Chunk<'t> {
    pub text: Cow<'t, str>,
    pub source: Range<usize>,
}

/// A token is several chunks where it holds escapes.
pub struct LiteralToken<'t>(pub SmallVec<[Chunk<'t>; 1]>);

impl<'t> LiteralToken<'t> {
    pub fn of(chunk: Chunk<'t>) -> Self {
        Self(smallvec![chunk])
    }

    pub fn trim_start(&mut self, most: usize) {
        let mut left = most;
        for chunk in &mut self.0 {
            let mut length = 0;
            for space in chunk
                .text
                .chars()
                .take(left)
                .take_while(|c| c.is_whitespace())
            {
                length += space.len_utf8();
                left -= 1;
            }
            chunk.keep(length..chunk.text.len());
            if !chunk.text.is_empty() {
                break;
            }
        }
    }

    pub fn trim_end(&mut self) {
        for chunk in self.0.iter_mut().rev() {
            chunk.keep(0..chunk.text.trim_end().len());
            if !chunk.text.is_empty() {
                break;
            }
        }
    }

    pub fn chars(&self) -> impl DoubleEndedIterator<Item = char> {
        self.0.iter().flat_map(|chunk| chunk.text.chars())
    }
}

impl Chunk<'_> {
    fn keep(&mut self, kept: Range<usize>) {
        self.text = match &self.text {
            Cow::Borrowed(text) => {
                self.source = self.source.start + kept.start..self.source.start + kept.end;
                Cow::Borrowed(&text[kept])
            }
            Cow::Owned(text) => Cow::Owned(text[kept].to_owned()),
        };
    }
}

pub fn verbatim(text: &str, source: Range<usize>) -> Chunk<'_> {
    Chunk {
        text: Cow::Borrowed(text.get(source.clone()).unwrap_or_default()),
        source,
    }
}

/// What a block's label stands for, given with its quotes if it has any.
pub fn label(source: &str) -> Name {
    if !source.starts_with('"') {
        return source.into();
    }
    if let Some(text) = plain_string(source) {
        return text.into();
    }
    let text: String = quoted(source, 1..source.len() - 1).chars().collect();
    text.into()
}

/// The text of a quoted string that has no escapes and no template sequences.
pub fn plain_string(source: &str) -> Option<&str> {
    let text = source.trim_end().strip_prefix('"')?.strip_suffix('"')?;
    if text.contains(['"', '\\', '{']) {
        None
    } else {
        Some(text)
    }
}

/// The one token of a quoted string's literal.
pub fn quoted(text: &str, range: Range<usize>) -> LiteralToken<'_> {
    let bytes = text.as_bytes().get(..range.end).unwrap_or_default();
    let (mut chunks, mut plain, mut at) = (SmallVec::new(), range.start, range.start);
    while let Some(distance) = bytes
        .get(at..)
        .and_then(|rest| memchr::memchr3(b'\\', b'$', b'%', rest))
    {
        at += distance;
        let Some((unescaped, length)) = escape(&text[at..range.end]) else {
            at += 1;
            continue;
        };
        chunks.push(verbatim(text, plain..at));
        chunks.push(Chunk {
            text: Cow::Owned(unescaped),
            source: at..at + length,
        });
        at += length;
        plain = at;
    }
    chunks.push(verbatim(text, plain..range.end));
    LiteralToken(chunks)
}

/// What the escape at the start of `text` means, and its length.
pub fn escape(text: &str) -> Option<(String, usize)> {
    let code_point = |digits: usize| {
        let hex = text.get(2..2 + digits)?;
        // `from_str_radix` would accept a sign.
        if hex.starts_with('+') {
            return None;
        }
        let character = char::from_u32(u32::from_str_radix(hex, 16).ok()?)?;
        Some((character.to_string(), 2 + digits))
    };
    match text.as_bytes() {
        [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => Some((text[1..3].to_owned(), 3)),
        [b'\\', b'n', ..] => Some(("\n".to_owned(), 2)),
        [b'\\', b'r', ..] => Some(("\r".to_owned(), 2)),
        [b'\\', b't', ..] => Some(("\t".to_owned(), 2)),
        [b'\\', b'"' | b'\\', ..] => Some((text[1..2].to_owned(), 2)),
        [b'\\', b'u', ..] => code_point(4),
        [b'\\', b'U', ..] => code_point(8),
        _ => None,
    }
}

/// The tokens of a literal in a heredoc or a template file.
pub fn unquoted(text: &str, range: Range<usize>) -> impl Iterator<Item = LiteralToken<'_>> {
    let bytes = text.as_bytes().get(..range.end).unwrap_or_default();
    let mut at = range.start;
    std::iter::from_fn(move || {
        let rest = bytes.get(at..)?;
        let start = at;
        let chunk = match rest {
            [] => return None,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => {
                at += 3;
                Chunk {
                    text: Cow::Owned(text[start + 1..at].to_owned()),
                    source: start..at,
                }
            }
            // The scanner reads one character past a lone marker, and keeps it if the line ends
            // there.
            [b'$' | b'%', next, b'\n', ..] | [b'$' | b'%', next, b'\r', b'\n', ..]
                if *next != b'\n' =>
            {
                at += 2;
                verbatim(text, start..at)
            }
            [b'$' | b'%', ..] => {
                at += 1;
                verbatim(text, start..at)
            }
            _ => {
                at += match memchr::memchr3(b'\n', b'$', b'%', rest) {
                    Some(distance) => distance + usize::from(rest[distance] == b'\n'),
                    None => rest.len(),
                };
                verbatim(text, start..at)
            }
        };
        Some(LiteralToken::of(chunk))
    })
}
