//! The only reader of files: contents, spans, editor overlays and the read boundary.

mod boundary;
mod file;
mod gitignore;
pub mod private_key;
mod span;
mod walk;

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use elsa::sync::FrozenVec;

pub use boundary::{Boundary, repository_root};
pub use file::{Contents, Position, SourceFile, is_utf16};
pub use span::{FileId, Problem, Span};
pub use walk::{FileEntry, Folder};

use crate::limits::{self, Limit};

/// Unsaved editor buffers, by real path.
pub type Overlays = BTreeMap<PathBuf, Arc<[u8]>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    Missing,
    /// Missing, but git ignores the path, so it is probably made before Terraform runs.
    MissingAndIgnored,
    Outside,
    NotRegular,
    TooLarge,
    Unreadable(String),
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Missing => out.write_str("does not exist"),
            Self::MissingAndIgnored => out.write_str("does not exist yet, and git ignores it"),
            Self::Outside => out.write_str("is outside the repository (see --allow-path)"),
            Self::NotRegular => out.write_str("is not a regular file, the limit of what is read"),
            Self::TooLarge => write!(out, "passes {}", Limit::FileSize),
            Self::Unreadable(cause) => write!(out, "cannot be read: {cause}"),
        }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Unreadable(error.to_string()),
        }
    }
}

pub struct Sources {
    /// File names are shown relative to this folder.
    shown_from: PathBuf,
    boundary: Boundary,
    overlays: Overlays,
    gitignore: gitignore::Rules,
    files: FrozenVec<Box<SourceFile>>,
    ids: Mutex<HashMap<PathBuf, FileId>>,
}

impl Sources {
    pub fn new(shown_from: PathBuf, boundary: Boundary, overlays: Overlays) -> Self {
        Self {
            shown_from,
            boundary,
            overlays,
            gitignore: gitignore::Rules::default(),
            files: FrozenVec::new(),
            ids: Mutex::default(),
        }
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        self.files.get(id.0 as usize).expect("only `register` makes ids")
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text().get(span.range()).unwrap_or_default()
    }

    /// The real path of every file that has been kept.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|file| file.path.clone())
    }

    pub fn boundary(&self) -> &Boundary {
        &self.boundary
    }

    pub fn overlays(&self) -> &Overlays {
        &self.overlays
    }

    /// The path as reports show it.
    pub fn name(&self, path: &Path) -> String {
        relative_name(path, &self.shown_from)
    }

    /// Whether git ignores this entry itself. A walk has already judged the folders above it.
    pub fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        self.gitignore.ignores(path, is_folder, &self.boundary)
    }

    /// The real path of something inside the boundary.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let (real, found) = match path.canonicalize() {
            Ok(real) => (real, Ok(())),
            Err(error) => (real_path(path), Err(ReadError::from(error))),
        };
        match found {
            _ if !self.boundary.contains(&real) => Err(ReadError::Outside),
            Ok(()) => Ok(real),
            Err(_) if self.overlays.contains_key(&real) => Ok(real),
            // Telling a dangling link from a live one would reveal what exists beyond the boundary.
            Err(ReadError::Missing) if real.ancestors().any(Path::is_symlink) => Err(ReadError::Outside),
            Err(ReadError::Missing) if self.is_ignored_at_any_level(&real) => Err(ReadError::MissingAndIgnored),
            Err(error) => Err(error),
        }
    }

    fn is_ignored_at_any_level(&self, path: &Path) -> bool {
        let inside = path.ancestors().take_while(|level| self.boundary.contains(level));
        inside.enumerate().any(|(height, level)| self.is_ignored(level, height > 0))
    }

    /// Reads a regular file inside the boundary, once.
    pub fn read(&self, path: &Path) -> Result<&SourceFile, ReadError> {
        match self.registered(path) {
            Some(file) => Ok(file),
            None => self.read_real(&self.resolve(path)?),
        }
    }

    /// Reads a file that the user named, wherever it is.
    pub fn read_named(&self, path: &Path) -> Result<&SourceFile, ReadError> {
        self.read_real(&real_path(path))
    }

    fn read_real(&self, real: &Path) -> Result<&SourceFile, ReadError> {
        if let Some(file) = self.registered(real) {
            return Ok(file);
        }
        // Opening a pipe would block, so the kind is checked first.
        if !self.overlays.contains_key(real) && !fs::metadata(real)?.is_file() {
            return Err(ReadError::NotRegular);
        }
        let mut bytes = Vec::new();
        self.read_into(real, &mut bytes)?;
        Ok(self.register(real, Contents::new(&bytes)))
    }

    /// Replaces `bytes` with a regular file whose real path is known, and keeps nothing.
    pub fn read_into(&self, real: &Path, bytes: &mut Vec<u8>) -> Result<(), ReadError> {
        bytes.clear();
        match self.overlays.get(real) {
            Some(overlay) => bytes.extend_from_slice(overlay),
            None => {
                bytes.reserve(64 << 10);
                File::open(real)?.take(limits::FILE_BYTES + 1).read_to_end(bytes)?;
            }
        }
        if bytes.len() as u64 > limits::FILE_BYTES { Err(ReadError::TooLarge) } else { Ok(()) }
    }

    fn registered(&self, real: &Path) -> Option<&SourceFile> {
        let id = *self.ids.lock().unwrap_or_else(PoisonError::into_inner).get(real)?;
        Some(self.file(id))
    }

    /// Keeps the contents for the rest of the run, so that spans can point into them.
    pub fn register(&self, real: &Path, contents: Contents) -> &SourceFile {
        let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
        let id = *ids.entry(real.to_owned()).or_insert_with(|| {
            let id = FileId(self.files.len() as u32);
            self.files.push(Box::new(SourceFile::new(id, real.to_owned(), self.name(real), contents)));
            id
        });
        self.file(id)
    }

    /// Registers text that is in no file, such as the value of a flag.
    pub fn register_argument(&self, name: &str, text: &str) -> &SourceFile {
        self.register(&self.shown_from.join(format!("<{name}>")), Contents::new(text.as_bytes()))
    }
}

/// `path` with its links resolved as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let path = path_clean::clean(path);
    let resolved = path.ancestors().find_map(|above| {
        let rest = path.strip_prefix(above).ok()?;
        Some(above.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or(path)
}

/// `path` as seen from `base`, with forward slashes.
pub fn relative_name(path: &Path, base: &Path) -> String {
    let relative = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    let name = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if name.is_empty() { ".".to_owned() } else { name }
}
