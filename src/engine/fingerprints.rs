//! What baselines know a finding by, which is the same wherever the command is run.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::finding::digest;
use crate::source::{relative_name, repository_root};

pub struct Fingerprints {
    /// Files are named from here: the repository's root, or what several repositories share.
    base: PathBuf,
    /// Release 0.1 named every file from the repository of whichever path came first. These are
    /// the bases that it may have used, other than `base`.
    former_bases: BTreeSet<PathBuf>,
    aliases: Mutex<HashMap<String, Vec<String>>>,
}

impl Fingerprints {
    pub fn new(searched: &[PathBuf], working_directory: &Path) -> Self {
        let base_of = |folder: &PathBuf| {
            repository_root(folder)
                .unwrap_or(working_directory)
                .to_owned()
        };
        let mut bases: BTreeSet<PathBuf> = searched.iter().map(base_of).collect();
        let base = common_ancestor(&bases)
            .unwrap_or(working_directory)
            .to_owned();
        bases.remove(&base);
        Self {
            base,
            former_bases: bases,
            aliases: Mutex::default(),
        }
    }

    pub fn file_name(&self, path: &Path) -> String {
        relative_name(path, &self.base)
    }

    /// Makes the fingerprint of a finding, and remembers its aliases.
    pub fn register(&self, rule: &str, file: &Path, identity: &str) -> String {
        let from = |base: &PathBuf| digest(&[rule, &relative_name(file, base), identity]);
        let fingerprint = from(&self.base);
        if !self.former_bases.is_empty() {
            let former = self.former_bases.iter().map(from).collect();
            self.aliases
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(fingerprint.clone(), former);
        }
        fingerprint
    }

    /// The other fingerprints that a baseline may list the same finding by.
    pub fn aliases(&self, fingerprint: &str) -> Vec<String> {
        let aliases = self.aliases.lock().unwrap_or_else(PoisonError::into_inner);
        aliases.get(fingerprint).cloned().unwrap_or_default()
    }
}

fn common_ancestor(folders: &BTreeSet<PathBuf>) -> Option<&Path> {
    let holds_all = |above: &&Path| folders.iter().all(|folder| folder.starts_with(above));
    folders.first()?.ancestors().find(holds_all)
}
