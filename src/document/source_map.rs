//! Maps the value of a JSON or YAML scalar back to the text that it was parsed from, character by
//! character.
//!
//! Parsing changes only quotes, escapes and white space, so the other characters of both come in
//! the same order.

use std::ops::Range;

use super::Document;
use crate::value::{Text, TextBuilder};

/// How a scalar is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ScalarForm {
    Plain,
    Single,
    Double,
    /// Under a `|` or a `>`.
    Block,
}

/// One character as it is written: itself, or an escape.
struct Written {
    character: char,
    range: Range<usize>,
}

/// The scalar at `range`, whose parsed value is `value`, with the origin of each part and with its
/// holes put back.
pub(super) fn scalar_text(
    document: &Document,
    range: Range<usize>,
    quoting: ScalarForm,
    value: &str,
) -> Text {
    let mut at = content_start(&document.text[..range.end], range.start, quoting);
    let mut out = TextBuilder::default();
    // What stands in the document exactly as in the value, and is not copied yet.
    let mut verbatim = at..at;
    for character in value.chars() {
        let mut written = read_character(&document.text[..range.end], at, quoting);
        while let Some(skipped) = &written
            && is_blank(skipped.character)
            && !is_blank(character)
        {
            written = read_character(&document.text[..range.end], skipped.range.end, quoting);
        }
        let place = match written {
            Some(written) if is_blank(written.character) == is_blank(character) => written.range,
            _ => at..at,
        };
        at = place.end;
        let is_verbatim = place.len() == character.len_utf8()
            && document.text[place.clone()].starts_with(character);
        if is_verbatim && place.start == verbatim.end {
            verbatim.end = place.end;
            continue;
        }
        document.copy(verbatim, &mut out);
        if is_verbatim {
            verbatim = place;
            continue;
        }
        verbatim = at..at;
        if let Some(piece) = document.piece_at(place.start) {
            let origin = piece.origin.clone().with_span(document.span(place));
            out.push_str(
                character.encode_utf8(&mut [0; 4]),
                &origin.with_secrecy(piece.summary().secrecy),
            );
        }
    }
    document.copy(verbatim, &mut out);
    out.finish()
}

fn is_blank(character: char) -> bool {
    matches!(
        character,
        ' ' | '\t' | '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}'
    )
}

/// Skips an anchor, a tag, and the opening quote or the block's header.
fn content_start(text: &str, start: usize, quoting: ScalarForm) -> usize {
    let mut rest = &text[start..];
    while rest.starts_with(['&', '!', '#']) {
        let ends = |character| {
            if rest.starts_with('#') {
                character == '\n'
            } else {
                is_blank(character)
            }
        };
        rest = rest[rest.find(ends).unwrap_or(rest.len())..].trim_start_matches(is_blank);
    }
    let content = match quoting {
        ScalarForm::Plain => rest,
        ScalarForm::Single | ScalarForm::Double => rest.get(1..).unwrap_or_default(),
        ScalarForm::Block => rest.split_once('\n').map_or("", |(_, content)| content),
    };
    text.len() - content.len()
}

fn read_character(text: &str, at: usize, quoting: ScalarForm) -> Option<Written> {
    let rest = &text[at..];
    let first = rest.chars().next()?;
    let (character, length) = match (first, quoting) {
        ('\\', ScalarForm::Double) => read_escape(rest)?,
        ('\'', ScalarForm::Single) if rest.starts_with("''") => (first, 2),
        _ => (first, first.len_utf8()),
    };
    Some(Written {
        character,
        range: at..at + length,
    })
}

/// The character of the escape at the start of `text`, and its length. Only white space needs to
/// come out exactly.
fn read_escape(text: &str) -> Option<(char, usize)> {
    let letter = text.chars().nth(1)?;
    let digits = match letter {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        'n' | 'r' | 't' | 'N' | 'L' | 'P' => return Some((' ', 2)),
        _ => return Some((letter, 1 + letter.len_utf8())),
    };
    let code = u32::from_str_radix(text.get(2..2 + digits)?, 16).ok()?;
    match char::from_u32(code) {
        Some(character) => Some((character, 2 + digits)),
        // JSON writes a character past U+FFFF as two escapes.
        None => Some((char::REPLACEMENT_CHARACTER, text.get(..12)?.len())),
    }
}

#[cfg(test)]
mod tests {
    use crate::document::{Document, Placeholders, YamlDialect, read_yaml};
    use crate::source::{Boundary, Overlays, Sources};
    use crate::value::{Origin, Text};

    #[test]
    fn the_last_word_of_each_kind_of_scalar_leads_back_to_its_own_place() {
        let scalars = [
            "HERE and HERE",
            "HERE\n  and HERE",
            "&anchor !!str HERE HERE",
            "'HERE ''quoted'' HERE'",
            r#""HERE \"a\"\t\u00e9\\ \x41 HERE""#,
            "\"HERE \\\n   \\ b\n\n  HERE\"",
            "| # HERE\n  HERE\n\n    deeper HERE\n",
            ">-\r\n  HERE\r\n  é\r\n\r\n  HERE\r\n",
        ];
        for scalar in scalars {
            let sources = Sources::new("/".into(), Boundary::default(), Overlays::new());
            let file = sources.register_argument("test", &format!("key: {scalar}"));
            let text = Text::written(file.text(), Origin::at(file.span()));
            let reading = read_yaml(
                &Document::new(&text, &Placeholders::default()).into(),
                YamlDialect::Libyaml,
            );
            let node = reading.root().unwrap().get("key").unwrap();
            let content = node.content().unwrap();
            assert_eq!(Some(content.text.as_str()), node.text(), "{scalar}");
            let at = content.text.rfind("HERE").unwrap();
            let expected = file.text().rfind("HERE").unwrap();
            assert_eq!(
                content.span(at..at + 4).unwrap().range(),
                expected..expected + 4,
                "{scalar}"
            );
        }
    }
}
