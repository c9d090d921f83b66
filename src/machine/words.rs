//! Finds a family's words in the name of an image.

/// Whether a name holds a word. Case does not matter, `-` stands for any separator and `*` for any
/// text. A word does not start or end in the middle of another.
pub fn holds(name: &str, word: &str) -> bool {
    if !may_hold(name, word) {
        return false;
    }
    let plain = simplified(name);
    let mut from = 0;
    for part in simplified(word).split('*').filter(|part| !part.is_empty()) {
        let mut starts = plain[from..].match_indices(part).map(|(at, _)| from + at);
        let is_whole =
            |&start: &usize| is_boundary(name, start) && is_boundary(name, start + part.len());
        let Some(start) = starts.find(is_whole) else {
            return false;
        };
        from = start + part.len();
    }
    from > 0
}

/// Whether the first letters of a word are in a name. Most names fail this, at little cost.
fn may_hold(name: &str, word: &str) -> bool {
    let length = word.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let start = &word.as_bytes()[..length];
    start.is_empty()
        || (name.as_bytes().windows(length)).any(|part| part.eq_ignore_ascii_case(start))
}

/// The result is as long as the text.
fn simplified(text: &str) -> String {
    text.to_ascii_lowercase()
        .replace(['_', ' ', '/', '.', ':'], "-")
}

/// `rhel9` and `WindowsServer` are two words each.
fn is_boundary(name: &str, offset: usize) -> bool {
    let before = name[..offset].chars().next_back();
    let (Some(before), Some(after)) = (before, name[offset..].chars().next()) else {
        return true;
    };
    let is_in_number = before.is_ascii_digit() && after.is_ascii_digit();
    let is_in_word = before.is_alphabetic() && after.is_alphabetic();
    let starts_capital = before.is_lowercase() && after.is_uppercase();
    !is_in_number && (!is_in_word || starts_capital)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_only_whole() {
        let cases = [
            ("RHEL-9.4_HVM", "rhel", true),
            ("rhel9", "rhel", true),
            ("MicrosoftWindowsServer", "windows", true),
            ("Oracle Linux", "oracle-linux", true),
            ("cos-113-lts", "cos-*-lts", true),
            ("é-talos", "talos", true),
            ("amazon-linux-2023", "amazon-linux-2", false),
            ("internal2", "al2", false),
            ("hassles", "sles", false),
            ("lts-cos-113", "cos-*-lts", false),
            ("anything", "*", false),
        ];
        for (name, word, expected) in cases {
            assert_eq!(holds(name, word), expected, "{word} in {name}");
        }
    }
}
