//! The text of the open files, and the bytes that saving them would write.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;
use lsp_types::Uri;

use super::uri;
use super::watcher::is_git_setting;
use crate::engine::ChangedPaths;
use crate::source::{Boundary, Overlays, Sources};

const BOM: char = '\u{feff}';

#[derive(Default)]
pub struct Buffers {
    open: BTreeMap<PathBuf, EditorBuffer>,
    as_saved: Overlays,
    /// The address that the editor opened each file by, which may go through a link.
    addresses: BTreeMap<PathBuf, Uri>,
}

#[derive(Default)]
struct EditorBuffer {
    text: String,
    version: Option<i32>,
    /// This editor keeps the byte order mark in the text, so the user can delete it there.
    has_shown_bom: bool,
}

/// An editor decodes a file when it opens it, and encodes it in the same way when it saves.
enum SavedAs {
    Utf8,
    Utf8WithBom,
    Utf16(fn(u16) -> [u8; 2]),
    /// Such as Latin-1.
    SingleBytes,
}

impl Buffers {
    pub fn set(&mut self, path: &Path, text: &str, version: Option<i32>) {
        let buffer = self.open.entry(path.to_owned()).or_default();
        buffer.text = text.to_owned();
        buffer.version = version;
        buffer.has_shown_bom |= text.starts_with(BOM);
    }

    pub fn close(&mut self, path: &Path) {
        self.open.remove(path);
        self.as_saved.remove(path);
    }

    /// Brings the overlays up to date with paths that have changed, in the editor or on disk.
    /// Takes out the open files that read as before, as they do after saving.
    pub fn encode(&mut self, changed: &mut ChangedPaths) {
        changed.all.retain(|path| {
            let Some(buffer) = self.open.get(path) else {
                return true;
            };
            let bytes = buffer.encoded(&SavedAs::of(path));
            let before = self.as_saved.insert(path.clone(), bytes.clone());
            // Git's settings are read from the disk.
            before != Some(bytes) || is_git_setting(path) || changed.entries.contains(path)
        });
    }

    pub fn note_address(&mut self, path: &Path, address: &str) {
        if let Ok(address) = address.parse() {
            self.addresses.insert(path.to_owned(), address);
        }
    }

    pub fn address_of(&self, path: &Path) -> Option<Uri> {
        let opened_by = self.addresses.get(path).cloned();
        opened_by.or_else(|| uri::from_path(path))
    }

    pub fn version_of(&self, path: &Path) -> Option<i32> {
        self.open.get(path)?.version
    }

    pub fn overlays(&self) -> &Overlays {
        &self.as_saved
    }

    /// Whether the editor counts a byte order mark as the first column.
    pub fn shows_bom(&self, path: &Path) -> bool {
        let buffer = self.open.get(path);
        buffer.is_some_and(|buffer| buffer.text.starts_with(BOM))
    }
}

impl SavedAs {
    fn of(path: &Path) -> Self {
        let disk = Sources::new(PathBuf::new(), Boundary::default(), Overlays::new());
        let Ok(file) = disk.read_named(path) else {
            return Self::Utf8;
        };
        match Encoding::for_bom(file.bytes()).map(|(encoding, _)| encoding.name()) {
            Some("UTF-16LE") => Self::Utf16(u16::to_le_bytes),
            Some("UTF-16BE") => Self::Utf16(u16::to_be_bytes),
            Some(_) => Self::Utf8WithBom,
            None if file.is_utf8() => Self::Utf8,
            None => Self::SingleBytes,
        }
    }
}

impl EditorBuffer {
    fn encoded(&self, form: &SavedAs) -> Arc<[u8]> {
        let with_bom = || format!("{BOM}{}", self.text.trim_start_matches(BOM));
        match form {
            SavedAs::Utf8WithBom if !self.has_shown_bom => with_bom().as_bytes().into(),
            SavedAs::Utf8 | SavedAs::Utf8WithBom => self.text.as_bytes().into(),
            SavedAs::Utf16(bytes_of) => with_bom().encode_utf16().flat_map(bytes_of).collect(),
            // Which byte stands for a character matters less than that it is not UTF-8.
            SavedAs::SingleBytes => {
                let byte_of = |character| u8::try_from(character).unwrap_or(u8::MAX);
                self.text.chars().map(byte_of).collect()
            }
        }
    }
}
