//! Keeps users' text from acting on a terminal or a CI runner.

use std::fmt::Write;

fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// One line of plain text, with control characters spelled out.
pub fn printable(text: &str) -> String {
    spelled_out(text, |_| false)
}

/// As [`printable`], but line breaks and tabs stay.
pub fn printable_lines(text: &str) -> String {
    let line = |line: &str| {
        let body = line
            .strip_suffix("\r\n")
            .or_else(|| line.strip_suffix('\n'))
            .unwrap_or(line);
        spelled_out(body, |character| character == '\t') + &line[body.len()..]
    };
    text.split_inclusive('\n').map(line).collect()
}

fn spelled_out(text: &str, is_kept: impl Fn(char) -> bool) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) && !is_kept(character) {
            safe.extend(character.escape_default())
        } else {
            safe.push(character)
        }
    }
    // Runners obey a line that starts with `::`, and `##[` or `##vso[` anywhere.
    if safe.trim_start().starts_with("::") {
        safe = safe.replacen("::", "\\::", 1);
    }
    safe.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
}

/// Serialised JSON, with escapes for what JSON allows as it is but a terminal or a runner would act
/// on.
pub fn json_text(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        if is_active(character) && character != '\n' {
            _ = write!(safe, "\\u{:04x}", character as u32)
        } else {
            safe.push(character)
        }
    }
    safe.replace("##[", "##\\u005b")
        .replace("##vso[", "##vso\\u005b")
}
