//! `file:` URIs (RFC 8089), to and from paths.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::source::real_path;

/// Everything but what RFC 3986 allows in a path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'!')
    .remove(b'$')
    .remove(b'&')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b'+')
    .remove(b',')
    .remove(b';')
    .remove(b'=')
    .remove(b':')
    .remove(b'@');

/// The real path of a URI, unless it is no file that this system can open.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let path = if cfg!(windows) {
        PathBuf::from(to_windows_path(uri)?)
    } else {
        from_bytes(to_unix_path(uri)?)?
    };
    Some(real_path(&path))
}

pub fn from_path(path: &Path) -> Option<Uri> {
    let uri = if cfg!(windows) {
        from_windows_path(path.to_str()?)?
    } else {
        from_unix_path(path.as_os_str().as_encoded_bytes())?
    };
    uri.parse().ok()
}

#[cfg(unix)]
fn from_bytes(bytes: Vec<u8>) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStringExt;
    Some(std::ffi::OsString::from_vec(bytes).into())
}

#[cfg(not(unix))]
fn from_bytes(bytes: Vec<u8>) -> Option<PathBuf> {
    String::from_utf8(bytes).ok().map(PathBuf::from)
}

/// The host, which is empty for this machine, and the decoded path.
fn split(uri: &str) -> Option<(&str, Vec<u8>)> {
    let (scheme, rest) = uri.split_once(':')?;
    if !scheme.eq_ignore_ascii_case("file") {
        return None;
    }
    let rest = rest.split(['?', '#']).next()?;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    if !path.starts_with('/') {
        return None;
    }
    let host = if host.eq_ignore_ascii_case("localhost") {
        ""
    } else {
        host
    };
    Some((host, percent_decode_str(path).collect()))
}

pub fn to_unix_path(uri: &str) -> Option<Vec<u8>> {
    match split(uri)? {
        ("", path) => Some(path),
        _ => None,
    }
}

pub fn to_windows_path(uri: &str) -> Option<String> {
    let (host, path) = split(uri)?;
    let path = String::from_utf8(path).ok()?.replace('/', "\\");
    if !host.is_empty() {
        let host = percent_decode_str(host).decode_utf8().ok()?;
        return Some(format!(r"\\{host}{path}"));
    }
    // Some editors write a share as `file:////host/share`.
    if path.starts_with(r"\\") {
        return Some(path);
    }
    let path = path.strip_prefix('\\')?;
    if !starts_with_drive(path) {
        return None;
    }
    Some(path.to_owned())
}

pub fn from_unix_path(path: &[u8]) -> Option<String> {
    if !path.starts_with(b"/") {
        return None;
    }
    Some(format!("file://{}", percent_encode(path, ESCAPED)))
}

pub fn from_windows_path(path: &str) -> Option<String> {
    let encoded =
        |path: &str| percent_encode(path.replace('\\', "/").as_bytes(), ESCAPED).to_string();
    // A canonical path has the verbatim prefix.
    if let Some(share) = path.strip_prefix(r"\\?\UNC\") {
        return Some(format!("file://{}", encoded(share)));
    }
    let path = path.strip_prefix(r"\\?\").unwrap_or(path);
    if starts_with_drive(path) {
        return Some(format!("file:///{}", encoded(path)));
    }
    let share = path.strip_prefix(r"\\")?;
    Some(format!("file://{}", encoded(share)))
}

fn starts_with_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'\\', ..] if letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unix_paths_go_to_uris_and_back() {
        let cases: [(&[u8], &str); 6] = [
            (b"/", "file:///"),
            (b"/a/my init.tftpl", "file:///a/my%20init.tftpl"),
            ("/é".as_bytes(), "file:///%C3%A9"),
            (b"/[a]|^#?%\\", "file:///%5Ba%5D%7C%5E%23%3F%25%5C"),
            (b"/a+b@c:d,(e)", "file:///a+b@c:d,(e)"),
            (b"/\xff", "file:///%FF"),
        ];
        for (path, uri) in cases {
            assert_eq!(from_unix_path(path).as_deref(), Some(uri));
            assert_eq!(to_unix_path(uri).as_deref(), Some(path));
            assert!(uri.parse::<Uri>().is_ok(), "{uri}");
        }
        assert_eq!(from_unix_path(b"relative"), None);
    }

    #[test]
    fn other_spellings_of_a_uri_are_read_and_other_schemes_are_not() {
        let cases = [
            ("file:/a", Some("/a")),
            ("FILE://localhost/a", Some("/a")),
            ("file:///a b/é%c3%a9?query#part", Some("/a b/éé")),
            ("file:///100%", Some("/100%")),
            ("file://server/a", None),
            ("file:a", None),
            ("file://", None),
            ("untitled:1", None),
            ("git:/a/main.tf?ref", None),
        ];
        for (uri, path) in cases {
            assert_eq!(
                to_unix_path(uri).as_deref(),
                path.map(str::as_bytes),
                "{uri}"
            );
        }
    }

    #[test]
    fn windows_uris_have_a_drive_or_a_host() {
        let cases = [
            ("file:///C:/a/b%20c.tf", Some(r"C:\a\b c.tf")),
            ("file:///c%3A/a", Some(r"c:\a")),
            ("file://localhost/C:/", Some(r"C:\")),
            ("file://server/share/a", Some(r"\\server\share\a")),
            ("file://wsl%24/Debian/a", Some(r"\\wsl$\Debian\a")),
            ("file:////server/share", Some(r"\\server\share")),
            ("file:///a/b", None),
            ("file:///C:/%FF", None),
        ];
        for (uri, path) in cases {
            assert_eq!(to_windows_path(uri).as_deref(), path, "{uri}");
        }
    }

    #[test]
    fn windows_paths_lose_their_verbatim_prefix() {
        let cases = [
            (r"C:\a\b c.tf", Some("file:///C:/a/b%20c.tf")),
            (r"\\?\C:\a", Some("file:///C:/a")),
            (r"\\server\share\a", Some("file://server/share/a")),
            (
                r"\\?\UNC\server\share\é",
                Some("file://server/share/%C3%A9"),
            ),
            (r"a\b", None),
        ];
        for (path, uri) in cases {
            assert_eq!(from_windows_path(path).as_deref(), uri, "{path}");
        }
    }
}
