//! Questions about paths that need no read boundary, and writing a file of our own.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathKind {
    File,
    Folder,
    /// A pipe, a socket or a device.
    Special,
}

/// What a path leads to, with links followed.
pub fn path_kind(path: &Path) -> io::Result<PathKind> {
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        Ok(PathKind::Folder)
    } else if metadata.is_file() {
        Ok(PathKind::File)
    } else {
        Ok(PathKind::Special)
    }
}

pub fn is_folder(path: &Path) -> bool {
    matches!(path_kind(path), Ok(PathKind::Folder))
}

/// The real path of a folder that can be listed.
pub fn readable_folder(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    real.read_dir()?;
    Ok(real)
}

/// Whether a folder has an entry whose name is wanted.
pub fn folder_holds(folder: &Path, is_wanted: impl Fn(&std::ffi::OsStr) -> bool) -> bool {
    let Ok(entries) = folder.read_dir() else {
        return false;
    };
    entries.flatten().any(|entry| is_wanted(&entry.file_name()))
}

/// The names in a folder. `None` if the path is no folder that can be listed.
pub fn entry_names(folder: &Path) -> Option<BTreeSet<OsString>> {
    let entries = folder.read_dir().ok()?.flatten();
    Some(entries.map(|entry| entry.file_name()).collect())
}

/// The nearest folder at or above `path` that holds `.git`.
pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// `path` with its links resolved as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let path = path_clean::clean(path);
    for above in path.ancestors() {
        if let Ok(real) = above.canonicalize()
            && let Ok(rest) = path.strip_prefix(above)
        {
            return real.components().chain(rest.components()).collect();
        }
    }
    path
}

/// A file's device and inode.
pub(super) type FileIdentity = (u64, u64);

/// `None` unless the file has several hard links.
#[cfg(unix)]
pub(super) fn shared_identity(path: &Path) -> Option<FileIdentity> {
    use std::os::unix::fs::MetadataExt;
    let found = path.metadata().ok()?;
    (found.is_file() && found.nlink() > 1).then(|| (found.dev(), found.ino()))
}

#[cfg(not(unix))]
pub(super) fn shared_identity(_: &Path) -> Option<FileIdentity> {
    None
}

/// Enough of a file's or folder's state to tell that it has changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stamp {
    Absent,
    Present {
        modified: Option<SystemTime>,
        bytes: u64,
    },
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        match path.metadata() {
            Ok(found) => Self::Present {
                modified: found.modified().ok(),
                bytes: found.len(),
            },
            Err(_) => Self::Absent,
        }
    }
}

/// Replaces a file in one step, keeping its mode.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// All of a file or a pipe that the user named. `None` if it holds more than `most` bytes.
pub fn read_file_at_most(path: &Path, most: u64) -> io::Result<Option<Vec<u8>>> {
    let file = std::fs::File::open(path)?;
    if file.metadata()?.len() > most {
        return Ok(None);
    }
    read_at_most(file, most)
}

pub fn read_at_most(reader: impl io::Read, most: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let length = io::Read::read_to_end(&mut reader.take(most + 1), &mut bytes)?;
    Ok((length as u64 <= most).then_some(bytes))
}
