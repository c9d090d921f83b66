//! Changes the contents of a user's file, and nothing else about it.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Whether a file's mode says that nobody is to write it. That binds a superuser too.
pub fn is_read_only(real: &Path) -> bool {
    real.metadata()
        .is_ok_and(|found| found.permissions().readonly())
}

/// Puts `new` in a file that still holds `old`. The file is replaced in one step where a copy can
/// take its place, and is otherwise written where it is.
pub fn rewrite(real: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(real)?;
    let mut current = Vec::new();
    (&file)
        .take(old.len() as u64 + 1)
        .read_to_end(&mut current)?;
    if current != old {
        return Err(io::Error::other("it changed during the scan"));
    }
    if let Some(mut copy) = stand_in(real, &file.metadata()?) {
        copy.write_all(new)?;
        copy.as_file().sync_all()?;
        // A file that is mounted by itself, as into a container, cannot be replaced.
        if copy.persist(real).is_ok() {
            return Ok(());
        }
    }
    let outcome = overwrite(&mut file, new);
    if outcome.is_err() {
        // The old contents need no new space, so this can work on a full disk.
        _ = overwrite(&mut file, old);
    }
    outcome
}

fn overwrite(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// An empty file beside the original, with its owner, group and mode. `None` if that cannot be
/// made, or if the original has other hard links.
#[cfg(unix)]
fn stand_in(real: &Path, original: &Metadata) -> Option<NamedTempFile> {
    use std::os::unix::fs::{MetadataExt, fchown};
    if original.nlink() > 1 {
        return None;
    }
    let copy = NamedTempFile::new_in(real.parent()?).ok()?;
    fchown(copy.as_file(), Some(original.uid()), Some(original.gid())).ok()?;
    // A change of owner clears the set-user-id bit, so the mode comes second.
    copy.as_file()
        .set_permissions(original.permissions())
        .ok()?;
    Some(copy)
}

/// Elsewhere neither a file's owner nor its links can be seen.
#[cfg(not(unix))]
fn stand_in(_: &Path, _: &Metadata) -> Option<NamedTempFile> {
    None
}

#[cfg(test)]
mod tests {
    use super::rewrite;

    #[test]
    fn a_file_that_has_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("main.tf");
        std::fs::write(&path, "old and more").unwrap();
        assert!(rewrite(&path, b"old", b"new").is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"old and more");
        rewrite(&path, b"old and more", b"new").unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"new");
    }
}
