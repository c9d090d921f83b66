//! Which paths git ignores.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Boundary;

/// The ignore files that apply in a folder, nearest first.
type GitignoreStack = Arc<[Arc<Gitignore>]>;

#[derive(Default)]
pub struct GitignoreRules {
    by_folder: Mutex<HashMap<OsString, GitignoreStack>>,
}

impl GitignoreRules {
    pub fn ignores(&self, path: &Path, is_folder: bool, boundary: &Boundary) -> bool {
        let Some(parent) = path.parent() else {
            return false;
        };
        for rules in self.stack(parent, boundary).iter() {
            let verdict = rules.matched(path, is_folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        false
    }

    fn stack(&self, folder: &Path, boundary: &Boundary) -> GitignoreStack {
        let cache = || {
            self.by_folder
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some(stack) = cache().get(folder.as_os_str()) {
            return stack.clone();
        }
        if !boundary.contains(folder) {
            return GitignoreStack::default();
        }
        let above = folder
            .parent()
            .map(|parent| self.stack(parent, boundary))
            .unwrap_or_default();
        let stack = match load(folder) {
            Some(own) => std::iter::once(Arc::new(own))
                .chain(above.iter().cloned())
                .collect(),
            None => above,
        };
        cache().insert(folder.into(), GitignoreStack::clone(&stack));
        stack
    }
}

fn load(folder: &Path) -> Option<Gitignore> {
    let path = folder.join(".gitignore");
    // Git does not follow a link here either.
    if !path.symlink_metadata().ok()?.is_file() {
        return None;
    }
    let mut builder = GitignoreBuilder::new(folder);
    // As in git, a malformed pattern matches nothing and the others still apply.
    let _ = builder.add(path);
    builder.build().ok()
}
