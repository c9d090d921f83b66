//! Gives a path the same id in every session, so that a tree with spans can outlive its session.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::FileId;

#[derive(Default)]
pub struct FileNumbering(Mutex<HashMap<(OsString, usize), FileId>>);

impl FileNumbering {
    /// `copy` tells apart the texts that one session has under one path.
    pub(super) fn id_of(&self, path: &Path, copy: usize) -> FileId {
        let mut ids = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let next = FileId::at(ids.len());
        *ids.entry((path.into(), copy)).or_insert(next)
    }
}
