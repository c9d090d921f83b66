//! Small pieces of English that messages share.

/// `16384` as `16,384`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `1 payload`, `2 payloads`.
pub fn counted(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count as u64),
        if count == 1 { "" } else { "s" }
    )
}

/// `a, b and c`, or `a, b and 7 more` past `most` items.
pub fn listed(items: &[impl AsRef<str>], most: usize) -> String {
    let mut shown: Vec<String> = items
        .iter()
        .take(most)
        .map(|item| item.as_ref().to_owned())
        .collect();
    if items.len() > most {
        shown.push(format!("{} more", items.len() - most));
    }
    match shown.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// `a`, `a or b`, `a, b or c`.
pub fn alternatives(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Users' text as part of a one-line message.
pub fn excerpt(text: &str) -> String {
    const MOST: usize = 80;
    let words = text
        .split_whitespace()
        .take(MOST)
        .collect::<Vec<_>>()
        .join(" ");
    match words.char_indices().nth(MOST) {
        Some((end, _)) => format!("{}...", &words[..end]),
        None => words,
    }
}

/// Whether adding, dropping or changing one character, or swapping two, makes one word the other.
pub fn differ_by_one_typo(a: &str, b: &str) -> bool {
    // Most pairs are told apart by what is left between their shared start and their shared end.
    const MOST_BYTES_LEFT: usize = 2 * char::MAX.len_utf8();
    const LONGEST_WORD: usize = 256;
    if a.len() > LONGEST_WORD || a.len().abs_diff(b.len()) > char::MAX.len_utf8() {
        return false;
    }
    let start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let ends = a.bytes().rev().zip(b.bytes().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let most_left = if a.is_ascii() && b.is_ascii() {
        2
    } else {
        MOST_BYTES_LEFT
    };
    a.len().max(b.len()) <= start + end + most_left && strsim::osa_distance(a, b) == 1
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(word, candidate), candidate));
    scored
        .filter(|(score, _)| *score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_typo_is_a_distance_of_one() {
        let words = [
            "", "a", "aa", "ab", "ba", "name", "nmae", "names", "lame", "mane", "é😀x", "😀éx",
            "éx", "èx",
        ];
        for a in words {
            for b in words {
                assert_eq!(
                    differ_by_one_typo(a, b),
                    strsim::osa_distance(a, b) == 1,
                    "{a} {b}"
                );
            }
        }
    }
}
