//! The setting `module_sources`, which gives local folders for remote modules.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::source::{Boundary, disk, real_path};
use crate::workspace::{LocalCopies, ModuleSource};

/// The folders are relative to `base`. The error says what is wrong with the first bad entry.
pub fn local_copies(
    entries: BTreeMap<String, PathBuf>,
    base: &Path,
    boundary: &Boundary,
) -> Result<LocalCopies, String> {
    let mut copies = LocalCopies::default();
    for (source, written) in entries {
        if ModuleSource::parse(&source).is_local() {
            return Err(format!(
                "{source} is a path. Each key is a remote source, and its value is the folder"
            ));
        }
        let folder = real_path(&base.join(&written));
        let name = written.display();
        if !boundary.contains(&folder) {
            return Err(format!(
                "{name} is outside the repository (see --allow-path)"
            ));
        }
        if !disk::is_folder(&folder) {
            return Err(format!("{name} is not a folder"));
        }
        copies.add(&source, folder);
    }
    Ok(copies)
}
