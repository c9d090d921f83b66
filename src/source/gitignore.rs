//! Which paths git ignores.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Boundary;

/// The ignore files that apply in a folder, nearest first.
type Stack = Arc<[Arc<Gitignore>]>;

#[derive(Default)]
pub struct Rules {
    by_folder: Mutex<HashMap<PathBuf, Stack>>,
}

impl Rules {
    pub fn ignores(&self, path: &Path, is_folder: bool, boundary: &Boundary) -> bool {
        let Some(parent) = path.parent() else { return false };
        let stack = self.stack(parent, boundary);
        let mut verdicts = stack.iter().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn stack(&self, folder: &Path, boundary: &Boundary) -> Stack {
        let cache = || self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(stack) = cache().get(folder) {
            return stack.clone();
        }
        if !boundary.contains(folder) {
            return Stack::default();
        }
        let above = folder.parent().map(|parent| self.stack(parent, boundary)).unwrap_or_default();
        let stack = match load(folder) {
            Some(own) => std::iter::once(Arc::new(own)).chain(above.iter().cloned()).collect(),
            None => above,
        };
        cache().insert(folder.to_owned(), Stack::clone(&stack));
        stack
    }
}

fn load(folder: &Path) -> Option<Gitignore> {
    let path = folder.join(".gitignore");
    // Git does not follow a link here either.
    path.symlink_metadata().ok().filter(|entry| entry.is_file())?;
    let mut builder = GitignoreBuilder::new(folder);
    // As in git, a malformed pattern matches nothing and the others still apply.
    let _ = builder.add(path);
    builder.build().ok()
}
