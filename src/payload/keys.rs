//! Recognises SSH keys, PEM and paths in text that may have holes.

use std::ops::Range;

use ssh_key::public::KeyData;
use ssh_key::{Algorithm, PublicKey};

use crate::document::{has_hole, is_hole};
use crate::value::decode_base64;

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
    Rfc4716,
    Der,
    Path,
    /// A whole key, encoded as base64 once more.
    Encoded,
    Unrecognised,
    Hidden,
}

fn is_algorithm(word: &str) -> bool {
    ["ssh-", "ecdsa-sha2-", "sk-ssh-", "sk-ecdsa-", "rsa-sha2-"].iter().any(|prefix| word.starts_with(prefix))
}

impl<'t> KeyText<'t> {
    pub fn read(text: &'t str) -> Self {
        let text = text.trim();
        if text.strip_prefix('\u{feff}').is_some_and(is_algorithm) {
            return Self::Marked;
        }
        if pem_labels(text).any(|(label, _)| label.contains("PRIVATE KEY"))
            || text.starts_with("PuTTY-User-KeyText-File")
        {
            return Self::Private;
        }
        if text.starts_with("---- BEGIN SSH2 PUBLIC KEY") {
            return Self::Rfc4716;
        }
        if text.starts_with("-----BEGIN ") {
            return Self::Pem;
        }
        // Options may come first, and comment lines before that.
        let line =
            text.lines().find(|line| !line.trim_start().starts_with('#') && !line.trim().is_empty()).unwrap_or(text);
        let mut words = line.split_whitespace().skip_while(|word| !is_algorithm(word) || is_path(word));
        let decoded = || decode_base64(text).unwrap_or_default();
        match (words.next(), words.next()) {
            (Some(algorithm), Some(blob)) if !has_hole(algorithm) => Self::open_ssh(algorithm, blob),
            _ if is_path(text) && decoded().len() < 32 => Self::Path,
            _ if has_hole(text) => Self::Hidden,
            (Some(_), _) => Self::Damaged,
            _ if decoded().starts_with(b"ssh-") || decoded().starts_with(b"ecdsa-") => Self::Encoded,
            _ if decoded().starts_with(b"-----BEGIN") => Self::Encoded,
            _ if decoded().len() > 32 && decoded()[0] == 0x30 => Self::Der,
            _ => Self::Unrecognised,
        }
    }

    fn open_ssh(algorithm: &'t str, blob: &'t str) -> Self {
        // Certificates, and algorithms that are new to the library, are not looked into.
        let expected = Algorithm::new(algorithm).ok().filter(|known| !matches!(known, Algorithm::Other(_)));
        let (Some(expected), false) = (expected, has_hole(blob)) else {
            let is_typo = !has_hole(blob) && !algorithm.contains('@') && !blob.starts_with("AAAA");
            return if is_typo { Self::Damaged } else { Self::OpenSsh { algorithm, blob, rsa_bits: None } };
        };
        match decode_base64(blob).and_then(|bytes| PublicKey::from_bytes(&bytes).ok()).as_ref().map(PublicKey::key_data)
        {
            Some(KeyData::Rsa(key)) if matches!(expected, Algorithm::Rsa { .. }) => {
                Self::OpenSsh { algorithm, blob, rsa_bits: Some(key.key_size().into()) }
            }
            Some(key) if key.algorithm() == expected => Self::OpenSsh { algorithm, blob, rsa_bits: None },
            _ => Self::Damaged,
        }
    }

    pub fn blob(&self) -> Option<&'t str> {
        if let Self::OpenSsh { blob, .. } = self { Some(blob) } else { None }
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
    let has_drive = text.get(1..3).is_some_and(|after| after == ":\\" || after == ":/");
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
    x509_parser::certificate::X509CertificateParser::new().with_deep_parse_extensions(false).parse(bytes).is_ok()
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

/// The user and the key of a `user:key` line. A colon in the key's comment does not count.
pub fn split_user(line: &str) -> Option<(&str, &str)> {
    line.split_once(':').filter(|(user, _)| !user.trim().contains(' '))
}
