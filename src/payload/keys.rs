//! Recognises SSH keys, PEM and paths in text that may have holes.

use std::collections::HashSet;
use std::ops::Range;

use ssh_key::public::KeyData;
use ssh_key::{Algorithm, PublicKey};

use crate::document::{has_hole, is_hole};
use crate::value::decode_base64;

/// In bytes.
const SHORTEST_KEY: usize = 32;
/// The first byte of a key or certificate in DER.
const DER_SEQUENCE: u8 = 0x30;

/// What a value that should be one public key turns out to be.
#[derive(Debug, PartialEq)]
pub enum KeyText<'t> {
    OpenSsh {
        /// Such as `ssh-rsa`.
        algorithm: &'t str,
        /// The base64 field, which identifies the key. It may be a hole.
        blob: &'t str,
        rsa_bits: Option<u64>,
    },
    Damaged,
    /// A byte order mark stands before the key.
    Marked,
    Private,
    Pem,
    /// PEM whose label is `RSA PUBLIC KEY`.
    Pkcs1,
    Rfc4716,
    Der,
    Path,
    /// A whole key, encoded as base64 once more.
    Encoded,
    Unrecognised,
    Hidden,
}

fn is_algorithm(word: &str) -> bool {
    ["ssh-", "ecdsa-sha2-", "sk-ssh-", "sk-ecdsa-", "rsa-sha2-"]
        .iter()
        .any(|prefix| word.starts_with(prefix))
}

impl<'t> KeyText<'t> {
    pub fn read(text: &'t str) -> Self {
        let text = text.trim();
        if text.strip_prefix('\u{feff}').is_some_and(is_algorithm) {
            return Self::Marked;
        }
        if pem_labels(text).any(|(label, _)| label.contains("PRIVATE KEY"))
            || text.starts_with("PuTTY-User-Key-File")
        {
            return Self::Private;
        }
        if text.starts_with("---- BEGIN SSH2 PUBLIC KEY") {
            return Self::Rfc4716;
        }
        if text.starts_with("-----BEGIN RSA PUBLIC KEY") {
            return Self::Pkcs1;
        }
        if text.starts_with("-----BEGIN ") {
            return Self::Pem;
        }
        // Options may come first, and comment lines before that.
        let mut lines = text.lines().map(str::trim);
        let line = lines
            .find(|line| !line.is_empty() && !line.starts_with('#'))
            .unwrap_or(text);
        let mut words = line
            .split_whitespace()
            .skip_while(|word| !is_algorithm(word) || is_path(word));
        let algorithm = words.next();
        if let (Some(algorithm), Some(blob)) = (algorithm, words.next())
            && !has_hole(algorithm)
        {
            return Self::open_ssh(algorithm, blob);
        }
        let decoded = decode_base64(text).unwrap_or_default();
        if is_path(text) && decoded.len() < SHORTEST_KEY {
            Self::Path
        } else if has_hole(text) {
            Self::Hidden
        } else if algorithm.is_some() {
            Self::Damaged
        } else if ["ssh-", "ecdsa-", "-----BEGIN"]
            .iter()
            .any(|start| decoded.starts_with(start.as_bytes()))
        {
            Self::Encoded
        } else if decoded.len() > SHORTEST_KEY && decoded[0] == DER_SEQUENCE {
            Self::Der
        } else {
            Self::Unrecognised
        }
    }

    fn open_ssh(algorithm: &'t str, blob: &'t str) -> Self {
        let unmeasured = Self::OpenSsh {
            algorithm,
            blob,
            rsa_bits: None,
        };
        if has_hole(blob) {
            return unmeasured;
        }
        let expected = match Algorithm::new(algorithm) {
            // Certificates, and algorithms that are new to the library, are not looked into.
            Ok(Algorithm::Other(_)) | Err(_) => {
                let is_typo = !algorithm.contains('@') && !blob.starts_with("AAAA");
                return if is_typo { Self::Damaged } else { unmeasured };
            }
            Ok(known) => known,
        };
        let bytes = decode_base64(blob).unwrap_or_default();
        let Ok(key) = PublicKey::from_bytes(&bytes) else {
            return Self::Damaged;
        };
        match key.key_data() {
            KeyData::Rsa(key) if matches!(expected, Algorithm::Rsa { .. }) => Self::OpenSsh {
                algorithm,
                blob,
                rsa_bits: Some(key.key_size().into()),
            },
            key if key.algorithm() == expected => unmeasured,
            _ => Self::Damaged,
        }
    }

    pub fn blob(&self) -> Option<&'t str> {
        if let Self::OpenSsh { blob, .. } = self {
            Some(blob)
        } else {
            None
        }
    }
}

/// Whether text is evidently the name of a file, and not its content.
pub fn is_path(text: &str) -> bool {
    const STARTS: [&str; 6] = ["~/", "./", "../", "/", "~\\", ".\\"];
    const ENDS: [&str; 12] = [
        ".pub",
        ".pem",
        ".crt",
        ".cer",
        ".der",
        ".key",
        ".pfx",
        ".p12",
        "id_rsa",
        "id_ecdsa",
        "id_ed25519",
        "authorized_keys",
    ];
    let has_drive = text
        .get(1..3)
        .is_some_and(|after| after == ":\\" || after == ":/");
    let starts_as_path = has_drive || STARTS.iter().any(|start| text.starts_with(start));
    // A key in a hole may be followed by a comment that looks like a file's name.
    let ends_as_path = ENDS.iter().any(|end| text.ends_with(end))
        && !text.contains(' ')
        && (!text.starts_with(is_hole) || text.contains('/'));
    !text.contains('\n') && text.len() < 260 && (starts_as_path || ends_as_path)
}

/// The label of each PEM block, with the range of its first line.
pub fn pem_labels(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    const BEGIN: &str = "-----BEGIN ";
    text.match_indices(BEGIN).filter_map(|(at, _)| {
        let rest = &text[at + BEGIN.len()..];
        let (label, _) = rest[..rest.floor_char_boundary(64)].split_once("-----")?;
        Some((label, at..at + BEGIN.len() + label.len() + 5))
    })
}

pub fn is_der_certificate(bytes: &[u8]) -> bool {
    use x509_parser::nom::Parser;
    x509_parser::certificate::X509CertificateParser::new()
        .with_deep_parse_extensions(false)
        .parse(bytes)
        .is_ok()
}

/// The lines of a `user:key` list that hold something, each with its offset.
pub fn user_key_lines(text: &str) -> Vec<(usize, &str)> {
    let mut lines = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_end();
        if !content.is_empty() && !content.trim_start().starts_with('#') {
            lines.push((offset, content));
        }
        offset += line.len();
    }
    lines
}

/// How many different public keys stand on the first line of some text.
pub fn keys_on_first_line(text: &str) -> usize {
    let is_known = |word| !matches!(Algorithm::new(word), Ok(Algorithm::Other(_)) | Err(_));
    let words: Vec<&str> = text
        .lines()
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .collect();
    let pairs = words.windows(2).filter(|pair| is_known(pair[0]));
    let keys = pairs.filter(|pair| pair[1].starts_with("AAAA") || pair[1].starts_with(is_hole));
    let blobs: HashSet<&str> = keys
        .filter_map(|pair| KeyText::open_ssh(pair[0], pair[1]).blob())
        .collect();
    blobs.len()
}

/// The Terraform expression that makes a list of the lines of a file such as `authorized_keys`,
/// with `...` for the file's text.
pub fn lines_as_list(text: &str) -> &'static str {
    let has_comment = text.lines().any(|line| line.trim_start().starts_with('#'));
    if has_comment || text.contains('\r') {
        r#"regexall("(?m)^[^#\\s].*\\S", ...)"#
    } else {
        r#"compact(split("\n", ...))"#
    }
}

/// The user and the key of a `user:key` line. A colon in the key's comment does not count.
pub fn split_user(line: &str) -> Option<(&str, &str)> {
    line.split_once(':')
        .filter(|(user, _)| !user.trim().contains(' '))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::testing::document;

    #[test]
    fn text_that_is_no_public_key_is_named() {
        let cases = [
            ("~/.ssh/id_rsa.pub", KeyText::Path),
            ("C:\\keys\\a", KeyText::Path),
            ("@/id_rsa.pub", KeyText::Path),
            ("@.pub", KeyText::Hidden),
            ("ssh-rsa AAAA", KeyText::Damaged),
            ("ssh-rsa", KeyText::Damaged),
            ("\u{feff}ssh-rsa AAAA", KeyText::Marked),
            ("c3NoLXJzYSBBQUFB", KeyText::Encoded),
            ("-----BEGIN PUBLIC KEY-----", KeyText::Pem),
            ("-----BEGIN RSA PRIVATE KEY-----", KeyText::Private),
            (
                "PuTTY-User-Key-File-3: ssh-ed25519\nEncryption: none",
                KeyText::Private,
            ),
            ("changeme", KeyText::Unrecognised),
        ];
        for (text, expected) in cases {
            assert_eq!(KeyText::read(&document(text).text), expected, "{text}");
        }
    }
}
