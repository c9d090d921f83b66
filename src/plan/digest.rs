//! Many providers plan a digest of user data in its place, to keep the text out of the state.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

/// The lengths in bytes of MD5, SHA-1, SHA-256 and SHA-512.
const DIGEST_LENGTHS: [usize; 4] = [16, 20, 32, 64];

/// Whether text is a digest in hexadecimal or in base64. No payload, key or certificate looks so.
pub fn is_digest(text: &str) -> bool {
    const LONGEST: usize = 128;
    if text.len() > LONGEST {
        return false;
    }
    if text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return DIGEST_LENGTHS.iter().any(|length| 2 * length == text.len());
    }
    let Ok(bytes) = BASE64_STANDARD.decode(text) else {
        return false;
    };
    let is_gzip = bytes.starts_with(&[0x1f, 0x8b, 0x08]);
    DIGEST_LENGTHS.contains(&bytes.len()) && str::from_utf8(&bytes).is_err() && !is_gzip
}

#[cfg(test)]
mod tests {
    use sha1::{Digest, Sha1};

    use super::*;

    #[test]
    fn digests_are_told_from_payloads_of_their_length() {
        let script = "#!/bin/sh\necho 1234\n";
        assert!(is_digest("be6b5c5810cd99f90d1194231fcba230fbd92a7c"));
        assert!(is_digest(&BASE64_STANDARD.encode(Sha1::digest(script))));
        assert_eq!(script.len(), 20);
        assert!(!is_digest(&BASE64_STANDARD.encode(script)));
        assert!(!is_digest("") && !is_digest("cafe") && !is_digest(script));
    }
}
