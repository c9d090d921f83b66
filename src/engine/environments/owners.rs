//! Finds the root modules that a variable file is for.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::variable_file::{VariableFile, enters_samples, steps_from};
use crate::workspace::{ModuleIndex, Workspace};

/// How many levels above a file's folder the search for its root module goes.
pub const LEVELS_UP: usize = 4;
/// How many levels below such a folder the root module may be.
const LEVELS_DOWN: usize = 3;

pub struct OwnerSearch<'a> {
    workspace: &'a Workspace,
    /// Sorted by folder.
    modules: Vec<NearbyModule<'a>>,
}

struct NearbyModule<'a> {
    folder: &'a Path,
    index: Arc<ModuleIndex>,
}

/// A module, with those of a file's variables that it declares.
struct Claim<'a, 'f> {
    folder: &'a Path,
    declared: BTreeSet<&'f str>,
}

impl<'a> OwnerSearch<'a> {
    /// `folders` is sorted.
    pub fn new(workspace: &'a Workspace, folders: &[&'a Path]) -> Self {
        let nearby = |&folder| NearbyModule {
            folder,
            index: workspace.module_index(folder),
        };
        Self {
            workspace,
            modules: folders.iter().map(nearby).collect(),
        }
    }

    /// The nearest modules that declare at least half of a file's variables. Failing those, the
    /// module that the file is in, if it declares any.
    pub fn owners(&self, file: &VariableFile) -> Vec<&'a Path> {
        let mut enclosing = None;
        for level in file.folder().ancestors().take(LEVELS_UP + 1) {
            if let Some(module) = self.module_in(level) {
                let claim = self.claim(module, file);
                if is_strong(&claim, file) {
                    return vec![module.folder];
                }
                enclosing = enclosing.or(Some(claim));
                // A file beside a module's own files is for no other module.
                if level == file.folder() {
                    break;
                }
            }
            let owners = self.owners_under(level, file);
            if !owners.is_empty() {
                return owners;
            }
        }
        match enclosing {
            Some(claim) if !claim.declared.is_empty() && !file.may_configure_backend() => {
                vec![claim.folder]
            }
            _ => Vec::new(),
        }
    }

    /// Every root module that declares one of a file's variables, however far away it is.
    pub fn declarers(&self, file: &VariableFile) -> Vec<&'a Path> {
        let claims = self.modules.iter().map(|module| self.claim(module, file));
        let claims = claims.filter(|claim| !claim.declared.is_empty());
        let folders = claims.map(|claim| claim.folder);
        folders
            .filter(|folder| !self.workspace.is_called(folder))
            .collect()
    }

    fn module_in(&self, folder: &Path) -> Option<&NearbyModule<'a>> {
        let position = self.modules.binary_search_by(|it| it.folder.cmp(folder));
        Some(&self.modules[position.ok()?])
    }

    fn owners_under(&self, level: &Path, file: &VariableFile) -> Vec<&'a Path> {
        if file.variables.is_empty() {
            return Vec::new();
        }
        let is_among_modules = |path: &Path| {
            let steps = path.strip_prefix(level).unwrap_or(path);
            steps.iter().any(|step| step == "modules")
        };
        let first = self.modules.partition_point(|it| it.folder <= level);
        let mut claims = Vec::new();
        for module in &self.modules[first..] {
            let Ok(relative) = module.folder.strip_prefix(level) else {
                break;
            };
            if relative.iter().count() > LEVELS_DOWN || enters_samples(relative) {
                continue;
            }
            // Such a file is the input of a module's test.
            if is_among_modules(file.folder()) && !is_among_modules(module.folder) {
                continue;
            }
            let claim = self.claim(module, file);
            if is_strong(&claim, file) && !self.workspace.is_called(module.folder) {
                claims.push(claim);
            }
        }
        let is_named = |claim: &Claim| {
            let steps = steps_from(claim.folder, &file.path);
            steps.iter().any(|step| claim.folder.ends_with(step))
        };
        if claims.iter().any(is_named) {
            claims.retain(is_named);
        }
        best_of(&claims)
    }

    fn claim<'f>(&self, module: &NearbyModule<'a>, file: &'f VariableFile) -> Claim<'a, 'f> {
        let is_declared = |name: &&str| {
            self.workspace
                .declares_variable(module.folder, &module.index, name)
        };
        Claim {
            folder: module.folder,
            declared: file
                .variables
                .iter()
                .map(String::as_str)
                .filter(is_declared)
                .collect(),
        }
    }
}

fn is_strong(claim: &Claim, file: &VariableFile) -> bool {
    2 * claim.declared.len() >= file.variables.len()
}

/// The modules that declare the most, and those that declare what these do not. One file often
/// serves several root modules.
fn best_of<'a>(claims: &[Claim<'a, '_>]) -> Vec<&'a Path> {
    let most = claims.iter().map(|claim| claim.declared.len()).max();
    let is_best = |claim: &&Claim| Some(claim.declared.len()) == most;
    let mut explained = BTreeSet::new();
    for claim in claims.iter().filter(is_best) {
        explained.extend(&claim.declared);
    }
    let is_owner = |claim: &&Claim| is_best(claim) || !claim.declared.is_subset(&explained);
    claims
        .iter()
        .filter(is_owner)
        .map(|claim| claim.folder)
        .collect()
}
