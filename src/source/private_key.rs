//! Finds private keys in text, so that nothing prints one.

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use memchr::{memchr, memmem};

const LABEL: &str = "PRIVATE KEY";
/// `-----BEGIN` in base64, as far as it does not depend on what follows.
const ENCODED_ARMOUR: &str = "LS0tLS1CRUdJT";
const PUTTY_SECTION: &str = "Private-Lines:";

/// The secret parts of `text`, in order: the body of each armoured key, and each key that is
/// encoded as base64.
pub fn ranges(text: &str) -> Vec<Range<usize>> {
    if text.len() < LABEL.len() {
        return Vec::new();
    }
    let mut found = Vec::new();
    collect(text, LABEL, &mut found, |at| armoured_body(text, at));
    collect(text, ENCODED_ARMOUR, &mut found, |at| encoded_key(text, at));
    collect(text, PUTTY_SECTION, &mut found, |at| {
        Some(putty_body(text, at))
    });
    merged(found)
}

/// Whether `text` has the label of an armoured key.
pub fn is_named_in(text: &str) -> bool {
    !lacks_last_letter(text, LABEL) && text.contains(LABEL)
}

/// Nearly every text is short and has no key, and this says so far sooner than a search does.
fn lacks_last_letter(text: &str, sign: &str) -> bool {
    let last = sign.bytes().last();
    last.is_some_and(|last| memchr(last, text.as_bytes()).is_none())
}

/// The ranges in order, with those that overlap joined.
pub fn merged(mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
    found.retain(|range| !range.is_empty());
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

/// Adds the range that `extent` gives at each place where `sign` stands.
fn collect(
    text: &str,
    sign: &str,
    found: &mut Vec<Range<usize>>,
    extent: impl Fn(usize) -> Option<Range<usize>>,
) {
    if lacks_last_letter(text, sign) {
        return;
    }
    let mut covered = 0;
    for at in memmem::find_iter(text.as_bytes(), sign) {
        if at >= covered
            && let Some(range) = extent(at)
            && !range.is_empty()
        {
            covered = range.end;
            found.push(range);
        }
    }
}

fn putty_body(text: &str, section: usize) -> Range<usize> {
    let length = text[section..]
        .find("Private-MAC")
        .unwrap_or(text.len() - section);
    section + PUTTY_SECTION.len()..section + length
}

fn armoured_body(text: &str, label: usize) -> Option<Range<usize>> {
    let before = &text[text.floor_char_boundary(label.saturating_sub(32))..label];
    if !before.contains("BEGIN ") {
        return None;
    }
    let after = &text[label + LABEL.len()..];
    let after = after.strip_prefix(" BLOCK").unwrap_or(after);
    let body = after.trim_start_matches(' ').strip_prefix("----")?;
    let body = body.trim_start_matches('-').trim_start();
    let start = text.len() - body.len();
    let length = body.find("----").unwrap_or(body.len());
    Some(start..start + body[..length].trim_end().len())
}

fn encoded_key(text: &str, start: usize) -> Option<Range<usize>> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let rest = &text.as_bytes()[start..];
    let head: Vec<u8> = rest.iter().copied().take(48).take_while(is_digit).collect();
    let decoded = BASE64_STANDARD_NO_PAD
        .decode(&head[..head.len() / 4 * 4])
        .ok()?;
    memmem::find(&decoded, LABEL.as_bytes())?;
    // The encoding may be wrapped and indented, so it runs on over every line that holds nothing
    // else.
    let mut end = start + rest.iter().take_while(|byte| is_digit(byte)).count();
    while let Some(next) = text[end..]
        .strip_prefix('\n')
        .or_else(|| text[end..].strip_prefix("\r\n"))
    {
        let line = next.lines().next().unwrap_or_default();
        let is_base64 = line
            .trim()
            .trim_end_matches('=')
            .as_bytes()
            .iter()
            .all(is_digit);
        if line.trim().is_empty() || !is_base64 {
            break;
        }
        end = text.len() - next.len() + line.len();
    }
    Some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Assembled here, so that secret scanners do not take this file for a key.
    fn armour(word: &str, kind: &str) -> String {
        format!("-----{word} {kind}{LABEL}-----")
    }

    #[test]
    fn only_the_secret_part_of_a_key_is_found() {
        let key = |kind| {
            format!(
                "{}\nabc\ndef\n{}\n",
                armour("BEGIN", kind),
                armour("END", kind)
            )
        };
        let encoded = BASE64_STANDARD_NO_PAD.encode(key("RSA "));
        let wrapped = format!("{}\r\n  {}", &encoded[..64], &encoded[64..]);
        let certificate = "-----BEGIN CERTIFICATE-----\nabc\n-----END CERTIFICATE-----\n";
        let cases: [(String, &[&str]); 11] = [
            (key(""), &["abc\ndef"]),
            (key("OPENSSH "), &["abc\ndef"]),
            (key("PGP ").replace("KEY", "KEY BLOCK"), &["abc\ndef"]),
            (key("RSA ") + &key("EC "), &["abc\ndef", "abc\ndef"]),
            (
                format!("{}{}\ncut short", "é".repeat(20), armour("BEGIN", "")),
                &["cut short"],
            ),
            (format!("key: {encoded}\nnext: line"), &[&encoded]),
            (format!("  {wrapped}\nnext: line"), &[&wrapped]),
            (
                "Private-Lines: 1\nabc\nPrivate-MAC: 0".to_owned(),
                &[" 1\nabc\n"],
            ),
            (certificate.to_owned(), &[]),
            (BASE64_STANDARD_NO_PAD.encode(certificate), &[]),
            ("# Put the PRIVATE KEY ---- here".to_owned(), &[]),
        ];
        for (text, expected) in cases {
            let found: Vec<&str> = ranges(&text)
                .into_iter()
                .map(|range| &text[range])
                .collect();
            assert_eq!(found, expected, "{text}");
        }
    }

    #[test]
    fn overlapping_ranges_are_joined_and_empty_ones_dropped() {
        assert_eq!(
            merged(vec![5..9, 0..2, 3..3, 6..7, 8..12, 12..13]),
            [0..2, 5..12, 12..13]
        );
    }
}
