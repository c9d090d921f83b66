//! Paths as text, the way that Terraform takes them apart on each operating system.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathStyle {
    Unix,
    Windows,
}

impl PathStyle {
    /// Terraform is taken to run on the system that tfpayload runs on.
    pub const NATIVE: Self = if cfg!(windows) {
        Self::Windows
    } else {
        Self::Unix
    };

    fn is_separator(self, character: char) -> bool {
        character == '/' || (self == Self::Windows && character == '\\')
    }

    /// A path with the system's own separator in place of each slash.
    fn with_separators(self, path: &str) -> String {
        match self {
            Self::Unix => path.to_owned(),
            Self::Windows => path.replace('/', r"\"),
        }
    }

    /// A real path as `path.cwd` and `abspath()` give it: `C:/work` for `\\?\C:\work`.
    pub fn with_slashes(self, real: &str) -> String {
        if self == Self::Unix {
            return real.to_owned();
        }
        let path = real.replace('\\', "/");
        match path.strip_prefix("//?/UNC/") {
            Some(share) => format!("//{share}"),
            None => path.strip_prefix("//?/").unwrap_or(&path).to_owned(),
        }
    }

    /// The drive or network share that starts a path, and the rest.
    fn split_volume(self, path: &str) -> (&str, &str) {
        if self == Self::Unix {
            return ("", path);
        }
        let length = match path.as_bytes() {
            [_, b':', ..] => 2,
            [b'/' | b'\\', b'/' | b'\\', ..] => {
                // Two separators, the host, a third, the share, and then the fourth.
                let after_share = path.match_indices(['/', '\\']).nth(3);
                after_share.map_or(path.len(), |(position, _)| position)
            }
            _ => 0,
        };
        path.split_at(length)
    }

    /// A path with no volume, with slashes, and with no needless `.`, `..` or separator.
    fn cleaned(self, path: &str) -> String {
        let is_rooted = path.starts_with(|first| self.is_separator(first));
        let mut names: Vec<&str> = Vec::new();
        for name in path.split(|character| self.is_separator(character)) {
            match name {
                "" | "." => {}
                ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
                ".." if is_rooted => {}
                _ => names.push(name),
            }
        }
        match (is_rooted, names.is_empty()) {
            (true, _) => format!("/{}", names.join("/")),
            (false, true) => ".".to_owned(),
            (false, false) => names.join("/"),
        }
    }

    pub fn basename(self, path: &str) -> String {
        if path.is_empty() {
            return ".".to_owned();
        }
        let (_, rest) = self.split_volume(path);
        let mut names = rest.split(|character| self.is_separator(character));
        self.with_separators(names.rfind(|name| !name.is_empty()).unwrap_or("/"))
    }

    /// Unlike the other functions, this gives backslashes on Windows.
    pub fn dirname(self, path: &str) -> String {
        let (volume, rest) = self.split_volume(path);
        let last_separator = rest.rfind(|character| self.is_separator(character));
        let is_share = volume.len() > "C:".len();
        let folder = match last_separator {
            Some(position) => self.cleaned(&rest[..=position]),
            None if is_share => String::new(),
            None => ".".to_owned(),
        };
        self.with_separators(&format!("{volume}{folder}"))
    }

    /// `base` is the real path that a relative one starts from.
    pub fn abspath(self, base: &str, path: &str) -> String {
        let base = self.with_slashes(base);
        let (base_volume, base_rest) = self.split_volume(&base);
        let (volume, rest) = match self.split_volume(path) {
            ("", rest) => (base_volume, rest),
            both => both,
        };
        let whole = if rest.starts_with(|first| self.is_separator(first)) {
            rest.to_owned()
        } else if volume.eq_ignore_ascii_case(base_volume) {
            format!("{base_rest}/{rest}")
        } else {
            format!("/{rest}")
        };
        volume.replace('\\', "/") + &self.cleaned(&whole)
    }
}

#[cfg(test)]
mod tests {
    use super::PathStyle::{Unix, Windows};

    #[test]
    fn a_real_path_on_windows_loses_its_prefix_and_its_backslashes() {
        assert_eq!(Windows.with_slashes(r"\\?\C:\work\env"), "C:/work/env");
        assert_eq!(Windows.with_slashes(r"\\?\UNC\nas\a\b"), "//nas/a/b");
        assert_eq!(Unix.with_slashes(r"/work/a\b"), r"/work/a\b");
        let cwd = Windows.with_slashes(r"\\?\C:\work\env");
        assert_eq!(Windows.basename(&cwd), "env");
    }

    #[test]
    fn only_windows_splits_on_backslashes_and_has_volumes() {
        let cases = [
            (Unix, r"a\b/c\d", r"a\b", r"c\d"),
            (Unix, "C:x", ".", "C:x"),
            (Unix, "/", "/", "/"),
            (Unix, "", ".", "."),
            (Unix, "../a/../b/", "../b", "b"),
            (Windows, r"a\b/c\d", r"a\b\c", "d"),
            (Windows, "C:/work/env/", r"C:\work\env", "env"),
            (Windows, r"C:\work", r"C:\", "work"),
            (Windows, r"C:\", r"C:\", r"\"),
            (Windows, "C:x", "C:.", "x"),
            (Windows, r"\\nas\share\a", r"\\nas\share\", "a"),
            (Windows, r"\\nas\share", r"\\nas\share", r"\"),
            (Windows, "é", ".", "é"),
        ];
        for (style, path, folder, name) in cases {
            assert_eq!(style.dirname(path), folder, "{style:?} {path}");
            assert_eq!(style.basename(path), name, "{style:?} {path}");
        }
    }

    #[test]
    fn an_absolute_path_has_slashes_on_every_system() {
        let cases = [
            (r"..\files/a.sh", "C:/work/files/a.sh"),
            (".", "C:/work/env"),
            (r"\top", "C:/top"),
            (r"D:\a\..\..\b", "D:/b"),
            ("C:a", "C:/work/env/a"),
            (r"\\nas\share\a", "//nas/share/a"),
        ];
        for (path, absolute) in cases {
            assert_eq!(Windows.abspath(r"\\?\C:\work\env", path), absolute);
        }
        assert_eq!(Unix.abspath("/work/env", r"../a\b"), r"/work/a\b");
        assert_eq!(Unix.abspath("/work/env", "/../etc/"), "/etc");
    }
}
