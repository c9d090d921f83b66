//! Counts a document in the ways that services do. Every count is a lower bound.

use super::Size;
use crate::catalog::{Disputed, SizeUnit};
use crate::document::{Node, is_hole};
use crate::value::{Charset, Material, Piece, PieceKind, Step, Text};

/// The length of `arn:aws:s3:::abc`. No ARN is shorter.
const SHORTEST_ARN: u64 = 16;

/// The size of a document. `also` counts more than the unit does.
pub fn count(text: &Text, unit: SizeUnit, also: Option<Disputed>) -> Size {
    let mut counter = Counter {
        unit,
        also,
        is_in_string: unit == SizeUnit::TxtString,
        escape: None,
        count: 0,
        longest: 0,
    };
    counter.text(text);
    let min = counter.count.max(counter.longest);
    Size {
        min,
        max: text.summary().is_known.then_some(min),
        estimated: 0,
    }
}

/// The characters of a node as compact JSON, with each escape as one.
pub fn count_node(node: &Node, unit: SizeUnit) -> u64 {
    const QUOTES_OR_BRACKETS: u64 = 2;
    if let Some(text) = node.text() {
        let is_counted =
            |c: &char| !is_hole(*c) && (unit != SizeUnit::NonBlank || !c.is_whitespace());
        let quotes = if node.is_string() {
            QUOTES_OR_BRACKETS
        } else {
            0
        };
        return text.chars().filter(is_counted).count() as u64 + quotes;
    }
    let keys = node.entries().iter().map(|entry| entry.key.as_ref());
    // Each member but the last has a comma or a colon after it.
    let members: u64 = keys
        .chain(node.children())
        .map(|member| count_node(member, unit) + 1)
        .sum();
    members.saturating_sub(1) + QUOTES_OR_BRACKETS
}

/// Whether each byte is a character, and none starts an escape.
fn is_plain(text: &str) -> bool {
    text.is_ascii() && !text.contains('\\')
}

struct Counter {
    unit: SizeUnit,
    also: Option<Disputed>,
    is_in_string: bool,
    /// What has been read since a backslash.
    escape: Option<String>,
    count: u64,
    /// For a TXT record: the longest of the strings before the current one.
    longest: u64,
}

impl Counter {
    fn text(&mut self, text: &Text) {
        for piece in text.pieces() {
            let before = self.count;
            match (piece.as_str(), &piece.kind) {
                (Some(known), _) => self.known(&known),
                (None, PieceKind::Encoded(encoded)) => self.text(&encoded.text),
                (None, _) => self.unknown(piece),
            }
            if piece.origin.has(Step::MayBeDropped) {
                self.count = before;
            }
        }
    }

    fn known(&mut self, text: &str) {
        // Every unit counts each character of a plain word as one.
        if self.escape.is_none()
            && self.unit != SizeUnit::TxtString
            && Charset::of(text) == Charset::Word
        {
            self.count += text.len() as u64;
            return;
        }
        if self.escape.is_none() && self.is_for_json() && is_plain(text) {
            return self.plain_json(text);
        }
        for character in text.chars() {
            self.character(character);
        }
    }

    fn is_for_json(&self) -> bool {
        let units = [
            SizeUnit::NonBlank,
            SizeUnit::Compact,
            SizeUnit::CompactBytes,
        ];
        units.contains(&self.unit) && self.also != Some(Disputed::Whitespace)
    }

    /// As [`Self::in_json`] for each character of a text that [`is_plain`].
    fn plain_json(&mut self, text: &str) {
        let counts_spaces = self.unit != SizeUnit::NonBlank;
        for byte in text.bytes() {
            self.is_in_string ^= byte == b'"';
            let is_blank = matches!(byte, b' ' | b'\t'..=b'\r');
            self.count += u64::from(!is_blank || self.is_in_string && counts_spaces);
        }
    }

    fn unknown(&mut self, piece: &Piece) {
        self.escape = None;
        if matches!(&piece.kind, PieceKind::Hole(hole) if matches!(hole.material, Some(Material::Arn { .. })))
        {
            self.count += SHORTEST_ARN;
        } else if piece.charset() == Charset::Word || self.unit == SizeUnit::Written {
            self.count = self.count.saturating_add(piece.length().min);
        } else if self.unit == SizeUnit::TxtString {
            // It may hold the quotes that start another string.
            self.end_txt_string();
        }
    }

    fn character(&mut self, character: char) {
        match self.unit {
            SizeUnit::Written | SizeUnit::Decoded | SizeUnit::Base64 => {
                self.count += character.len_utf8() as u64
            }
            SizeUnit::Characters => self.count += 1,
            SizeUnit::TxtString => self.in_txt_record(character),
            _ if self.also == Some(Disputed::Whitespace) => self.count += 1,
            SizeUnit::NonBlank | SizeUnit::Compact | SizeUnit::CompactBytes => {
                self.in_json(character)
            }
        }
    }

    fn in_json(&mut self, character: char) {
        if let Some(mut escape) = self.escape.take() {
            escape.push(character);
            match escape.strip_prefix('u') {
                Some(digits) if digits.len() < 4 => self.escape = Some(escape),
                Some(_) => self.count += 1,
                None => self.count += 1 + u64::from(self.also == Some(Disputed::Escapes)),
            }
            return;
        }
        if character == '\\' && self.is_in_string {
            self.escape = Some(String::new());
            return;
        }
        self.is_in_string ^= character == '"';
        if character.is_whitespace() && (!self.is_in_string || self.unit == SizeUnit::NonBlank) {
            return;
        }
        self.count += if self.unit == SizeUnit::CompactBytes {
            character.len_utf8() as u64
        } else {
            1
        };
    }

    /// The provider puts quotes round the whole value, so it starts inside a string.
    fn in_txt_record(&mut self, character: char) {
        const OCTAL_DIGITS: usize = 3;
        if let Some(mut escape) = self.escape.take() {
            escape.push(character);
            if character.is_ascii_digit() && escape.len() < OCTAL_DIGITS {
                self.escape = Some(escape);
            }
            return;
        }
        if character == '"' {
            self.is_in_string = !self.is_in_string;
            self.end_txt_string();
            return;
        }
        if character == '\\' {
            self.escape = Some(String::new());
        }
        self.count += u64::from(self.is_in_string);
    }

    fn end_txt_string(&mut self) {
        self.longest = self.longest.max(std::mem::take(&mut self.count));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::read_json;
    use crate::document::testing::document;

    #[test]
    fn each_unit_counts_its_own_characters() {
        let json = r#"{ "a b": "é\"\u003c@" }"#;
        let cases = [
            (json, SizeUnit::Written, None, 23),
            (json, SizeUnit::Characters, None, 22),
            (json, SizeUnit::Compact, Some(Disputed::Whitespace), 22),
            (json, SizeUnit::Compact, None, 13),
            (json, SizeUnit::CompactBytes, None, 14),
            (json, SizeUnit::CompactBytes, Some(Disputed::Escapes), 15),
            (json, SizeUnit::NonBlank, None, 12),
            (r#"ab""c\"\101e" "f"#, SizeUnit::TxtString, None, 4),
            ("abc@de", SizeUnit::TxtString, None, 3),
        ];
        for (written, unit, also, expected) in cases {
            let document = document(written);
            let text = document.slice(0..document.text.len());
            assert_eq!(
                count(&text, unit, also).min,
                expected,
                "{written} {unit:?} {also:?}"
            );
        }
        let reading = read_json(&document(json));
        assert_eq!(count_node(reading.root().unwrap(), SizeUnit::Compact), 13);
    }
}
