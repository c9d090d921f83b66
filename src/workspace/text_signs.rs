//! The words by which a configuration shows that it may handle a script or a cloud-config.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

/// What such text starts with.
pub const HEADERS: [&str; 4] = ["#!/", "#cloud-config", "<powershell>", "#ps1"];

/// What arguments that take a boot payload are called.
const PAYLOAD_WORDS: [&str; 11] = [
    "user_data",
    "user-data",
    "userdata",
    "userData",
    "custom_data",
    "customData",
    "cloud_init",
    "cloud-init",
    "cloudinit",
    "startup_script",
    "startup-script",
];

/// What reads, renders or sends such text.
const HANDLERS: [&str; 7] = [
    "templatefile",
    "template_file",
    "file(",
    "filebase64(",
    "provisioner",
    ".sh\"",
    ".ps1\"",
];

/// Whether source text has any of these words. It may say yes too often, but never too seldom.
pub fn appear_in(source: &[u8]) -> bool {
    static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let words = HEADERS.iter().chain(&PAYLOAD_WORDS).chain(&HANDLERS);
        // Only this kind of search uses vector instructions.
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostFirst);
        builder
            .build(words)
            .expect("a few short words fit an automaton")
    });
    SIGNS.is_match(source)
}

/// Whether one of [`HEADERS`] stands anywhere in a text.
pub fn has_header(text: &str) -> bool {
    let mut marks = memchr::memchr2_iter(b'#', b'<', text.as_bytes());
    marks.any(|at| HEADERS.iter().any(|header| text[at..].starts_with(header)))
}

/// Whether an argument's name says that it holds a payload, and not a setting about one.
pub fn names_payload(name: &str) -> bool {
    const ENDINGS: [&str; 9] = [
        "", "base64", "b64", "raw", "content", "script", "config", "rendered", "extra",
    ];
    const SWITCHES: [&str; 5] = ["enable", "use_", "create_", "gzip_", "ignore_"];
    // Each of the words has one of these pairs of letters, and few other names do.
    let mut pairs = name.as_bytes().windows(2);
    if !pairs.any(|pair| matches!(pair, b"ta" | b"ni"))
        || SWITCHES.iter().any(|start| name.starts_with(start))
    {
        return false;
    }
    let mut stems = ENDINGS
        .iter()
        .filter_map(|ending| name.strip_suffix(ending));
    stems.any(|stem| {
        let stem = stem.trim_end_matches(['_', '-']);
        PAYLOAD_WORDS.iter().any(|word| stem.ends_with(word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_header_is_found() {
        assert!(HEADERS.into_iter().all(has_header));
    }

    #[test]
    fn each_word_names_a_payload() {
        assert!(PAYLOAD_WORDS.into_iter().all(names_payload));
    }

    #[test]
    fn a_payload_is_told_from_a_setting_about_one() {
        for name in [
            "user_data",
            "user_data_base64",
            "worker_userdata",
            "startup-script",
        ] {
            assert!(names_payload(name), "{name}");
        }
        for name in [
            "user_data_replace_on_change",
            "enable_user_data",
            "user_data_path",
            "data",
        ] {
            assert!(!names_payload(name), "{name}");
        }
    }
}
