//! Finds private keys in text, so that nothing prints one.

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use memchr::memmem;

const LABEL: &str = "PRIVATE KEY";
/// `-----BEGIN` in base64, as far as it does not depend on what follows.
const ENCODED_ARMOUR: &str = "LS0tLS1CRUdJT";
const PUTTY_SECTION: &str = "Private-Lines:";

/// The secret parts of `text`, in order: the body of each armoured key, and each key that is encoded as base64.
pub fn ranges(text: &str) -> Vec<Range<usize>> {
    if text.len() < LABEL.len() {
        return Vec::new();
    }
    let mut found = Vec::new();
    collect(text, LABEL, &mut found, |at| armoured_body(text, at));
    collect(text, ENCODED_ARMOUR, &mut found, |at| encoded_key(text, at));
    collect(text, PUTTY_SECTION, &mut found, |at| {
        Some(at + PUTTY_SECTION.len()..text[at..].find("Private-MAC").map_or(text.len(), |length| at + length))
    });
    merged(found)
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

fn collect(text: &str, sign: &str, found: &mut Vec<Range<usize>>, extent: impl Fn(usize) -> Option<Range<usize>>) {
    let mut covered = 0;
    for at in memmem::find_iter(text.as_bytes(), sign) {
        if let Some(range) = (at >= covered).then(|| extent(at)).flatten().filter(|range| !range.is_empty()) {
            covered = range.end;
            found.push(range);
        }
    }
}

fn armoured_body(text: &str, label: usize) -> Option<Range<usize>> {
    text[text.floor_char_boundary(label.saturating_sub(32))..label].rfind("BEGIN ")?;
    let after = &text[label + LABEL.len()..];
    let body = after.strip_prefix(" BLOCK").unwrap_or(after).trim_start_matches(' ').strip_prefix("----")?;
    let body = body.trim_start_matches('-').trim_start();
    let start = text.len() - body.len();
    let length = body.find("----").unwrap_or(body.len());
    Some(start..start + body[..length].trim_end().len())
}

fn encoded_key(text: &str, start: usize) -> Option<Range<usize>> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let rest = &text.as_bytes()[start..];
    let head: Vec<u8> = rest.iter().copied().take(48).take_while(is_digit).collect();
    let decoded = BASE64_STANDARD_NO_PAD.decode(&head[..head.len() / 4 * 4]).ok()?;
    memmem::find(&decoded, LABEL.as_bytes())?;
    // The encoding may be wrapped and indented, so it runs on over every line that holds nothing else.
    let mut end = start + rest.iter().take_while(|byte| is_digit(byte)).count();
    while let Some(next) = text[end..].strip_prefix('\n').or_else(|| text[end..].strip_prefix("\r\n")) {
        let line = next.lines().next().unwrap_or_default();
        if line.trim().is_empty() || !line.trim().trim_end_matches('=').bytes().all(|byte| is_digit(&byte)) {
            break;
        }
        end = text.len() - next.len() + line.len();
    }
    Some(start..end)
}
