//! The only module that touches the disk: contents, spans, editor overlays and the read boundary.

mod absence;
mod boundary;
pub mod disk;
mod file;
mod file_set;
mod gitignore;
mod links;
mod numbering;
pub mod private_key;
mod problem;
mod rewrite;
mod span;
pub mod spelling;
mod walk;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use elsa::sync::FrozenVec;
use foldhash::HashMap;

pub use boundary::Boundary;
pub use disk::{real_path, repository_root};
pub use file::{Contents, Position, SourceFile, is_utf16};
pub use file_set::FileSet;
pub use numbering::FileNumbering;
pub use problem::{Problem, ProblemKind};
pub use rewrite::{is_read_only, rewrite};
pub use span::{FileId, Span};
pub use walk::{FileEntry, Folder, Threads};

use crate::cache::Cache;
use crate::limits::{self, Limit};
use disk::PathKind;
use file::SourceKind;
use gitignore::GitignoreRules;
use links::HardLinks;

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
    /// How the path of the downloads ends, if `TF_DATA_DIR` moves them.
    downloads: Option<PathBuf>,
    gitignore: GitignoreRules,
    links: HardLinks,
    /// Finding a real path takes a system call for each name in it.
    resolved: Cache<OsString, Result<PathBuf, ReadError>>,
    folders: Cache<OsString, bool>,
    numbering: Arc<FileNumbering>,
    /// By id. The slots of files that only other sessions have read stay empty.
    files: FrozenVec<Box<OnceLock<SourceFile>>>,
    ids: Mutex<SourceIds>,
}

#[derive(Default)]
struct SourceIds {
    by_path: HashMap<OsString, FileId>,
    /// By name and text, since two sets of inputs may give one variable different values.
    by_argument: HashMap<(String, String), FileId>,
}

impl Sources {
    pub fn new(shown_from: PathBuf, boundary: Boundary, overlays: Overlays) -> Self {
        Self {
            shown_from,
            boundary,
            overlays,
            downloads: None,
            gitignore: GitignoreRules::default(),
            links: HardLinks::default(),
            resolved: Cache::default(),
            folders: Cache::default(),
            numbering: Arc::default(),
            files: FrozenVec::new(),
            ids: Mutex::default(),
        }
    }

    /// Shares the ids of files with other sessions. Nothing may have been read yet.
    pub fn with_numbering(self, numbering: Arc<FileNumbering>) -> Self {
        Self { numbering, ..self }
    }

    /// Takes note of `TF_DATA_DIR`, so that the modules in it are not taken for the user's own.
    pub fn with_data_folder(mut self, folder: Option<&Path>) -> Self {
        let Some(folder) = folder.map(path_clean::clean) else {
            return self;
        };
        let names = folder.iter().filter(|name| *name != ".." && *name != ".");
        let ending: PathBuf = names.collect();
        if ending.file_name().is_some() {
            self.downloads = Some(ending.join("modules"));
        }
        self
    }

    fn is_download(&self, path: &Path) -> bool {
        let Some(ending) = &self.downloads else {
            return false;
        };
        path.ancestors().any(|folder| folder.ends_with(ending))
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        self.files
            .get(id.index())
            .and_then(OnceLock::get)
            .expect("only `register` makes ids")
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file)
            .text()
            .get(span.range())
            .unwrap_or_default()
    }

    /// How many files have been kept.
    #[cfg(test)]
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub fn boundary(&self) -> &Boundary {
        &self.boundary
    }

    /// The path as reports show it.
    pub fn name(&self, path: &Path) -> String {
        relative_name(path, &self.shown_from)
    }

    /// Whether git ignores this entry itself. A walk has already judged the folders above it.
    pub fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        self.gitignore.ignores(path, is_folder, &self.boundary)
    }

    pub fn is_ignored_file(&self, id: FileId) -> bool {
        let file = self.file(id);
        *file
            .is_ignored
            .get_or_init(|| self.is_ignored(&file.path, false))
    }

    /// Whether a real folder has this entry, even as a dangling link. It costs less than
    /// [`Self::resolve`].
    pub fn has_entry(&self, path: &Path) -> bool {
        self.overlays.contains_key(path) || path.symlink_metadata().is_ok()
    }

    /// Whether a real path is a regular file, saved or not.
    pub fn is_file(&self, real: &Path) -> bool {
        self.overlays.contains_key(real) || matches!(disk::path_kind(real), Ok(PathKind::File))
    }

    pub fn is_folder(&self, real: &Path) -> bool {
        *self
            .folders
            .get_or_init(real.as_os_str(), || disk::is_folder(real))
    }

    /// The real path of something inside the boundary.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let find = || self.find_real_path(path);
        self.resolved.get_or_init(path.as_os_str(), find).clone()
    }

    fn find_real_path(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let error = match path.canonicalize() {
            Ok(real) if self.boundary.contains(&real) => return Ok(real),
            Ok(_) => return Err(ReadError::Outside),
            Err(error) => ReadError::from(error),
        };
        let real = real_path(path);
        if !self.boundary.contains(&real) {
            return Err(ReadError::Outside);
        }
        if self.overlays.contains_key(&real) {
            return Ok(real);
        }
        if error != ReadError::Missing {
            return Err(error);
        }
        // Telling a dangling link from a live one would reveal what exists beyond the boundary.
        if real.ancestors().any(Path::is_symlink) {
            return Err(ReadError::Outside);
        }
        if self.is_ignored_at_any_level(&real) {
            return Err(ReadError::MissingAndIgnored);
        }
        Err(ReadError::Missing)
    }

    fn is_ignored_at_any_level(&self, path: &Path) -> bool {
        let inside = path
            .ancestors()
            .take_while(|level| self.boundary.contains(level));
        inside
            .enumerate()
            .any(|(height, level)| self.is_ignored(level, height > 0))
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
        if !self.overlays.contains_key(real) && disk::path_kind(real)? != PathKind::File {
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
                File::open(real)?
                    .take(limits::FILE_BYTES + 1)
                    .read_to_end(bytes)?;
            }
        }
        if bytes.len() as u64 > limits::FILE_BYTES {
            Err(ReadError::TooLarge)
        } else {
            Ok(())
        }
    }

    fn ids(&self) -> MutexGuard<'_, SourceIds> {
        self.ids.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn registered(&self, real: &Path) -> Option<&SourceFile> {
        let id = *self.ids().by_path.get(real.as_os_str())?;
        Some(self.file(id))
    }

    /// Keeps the contents for the rest of the run, so that spans can point into them.
    pub fn register(&self, real: &Path, contents: Contents) -> &SourceFile {
        let mut ids = self.ids();
        let slot = ids.by_path.entry(real.into());
        let kind = if self.is_download(real) {
            SourceKind::Download
        } else {
            SourceKind::File
        };
        let id = *slot.or_insert_with(|| self.push(real, 0, kind, contents));
        self.file(id)
    }

    /// Registers text that is in no file, such as the value of a flag.
    pub fn register_argument(&self, name: &str, text: &str) -> &SourceFile {
        let path = self.shown_from.join(format!("<{name}>"));
        let mut ids = self.ids();
        let copy = ids.by_argument.len() + 1;
        let slot = ids.by_argument.entry((name.to_owned(), text.to_owned()));
        let id = *slot.or_insert_with(|| {
            self.push(
                &path,
                copy,
                SourceKind::Argument,
                Contents::new(text.as_bytes()),
            )
        });
        self.file(id)
    }

    /// The caller holds the lock on the ids, so no other thread adds slots.
    fn push(&self, path: &Path, copy: usize, kind: SourceKind, contents: Contents) -> FileId {
        let id = self.numbering.id_of(path, copy);
        let file = SourceFile::new(id, path.to_owned(), self.name(path), kind, contents);
        while self.files.len() <= id.index() {
            self.files.push(Box::default());
        }
        if let Some(slot) = self.files.get(id.index()) {
            slot.get_or_init(|| file);
        }
        id
    }
}

/// `path` as seen from `base`, with forward slashes.
pub fn relative_name(path: &Path, base: &Path) -> String {
    let relative = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    let name = relative
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    if name.is_empty() {
        ".".to_owned()
    } else {
        name
    }
}
