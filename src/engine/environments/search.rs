//! Looks for variable files in and round the searched folders, and gives each to its root modules.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::owners::{LEVELS_UP, OwnerSearch};
use super::variable_file::{VariableFile, enters_samples, is_sample, steps_from};
use crate::engine::Session;
use crate::source::{FileEntry, Folder, Problem, ProblemKind, Threads};
use crate::workspace::{is_automatic_values_file, is_configuration, is_values_file};

#[derive(Default)]
pub struct VariableFiles {
    pub by_root: BTreeMap<PathBuf, Vec<Arc<VariableFile>>>,
    /// The real paths of the files that need no environment: Terraform loads them by itself, or
    /// their module has nothing to check.
    pub accounted_for: HashSet<PathBuf>,
    pub notes: Vec<Problem>,
}

impl Session {
    /// `searched` lists the searched folders, and `roots` are the modules in them.
    pub(super) fn variable_files(&self, searched: &[Folder], roots: &[PathBuf]) -> VariableFiles {
        let wider = self.list_surroundings(searched, roots);
        let folders = wider.as_deref().unwrap_or(searched);
        let mut found = VariableFiles::default();
        let entries = self.loose_files(folders, &mut found.accounted_for);
        if entries.is_empty() {
            return found;
        }
        let modules = folders.iter().filter(|folder| is_module(folder));
        let modules: Vec<&Path> = modules.map(|folder| folder.path.as_path()).collect();
        let search = OwnerSearch::new(&self.workspace, &modules);
        let place = |(folder, entry): &(&Path, FileEntry)| {
            let file = VariableFile::read(&self.workspace, folder, entry);
            let owners = self.owners(&search, &file);
            (Arc::new(file), owners)
        };
        let placed: Vec<_> = entries.par_iter().map(place).collect();
        for (file, owners) in placed {
            for root in owners {
                self.give(&file, root, &mut found);
            }
        }
        found
    }

    fn owners<'a>(&self, search: &OwnerSearch<'a>, file: &VariableFile) -> Vec<&'a Path> {
        let mut owners = search.owners(file);
        if !self.request.overrides.alternative_files().is_empty() {
            return if owners.is_empty() {
                search.declarers(file)
            } else {
                owners
            };
        }
        owners.retain(|root| {
            let mut folders = steps_from(root, &file.path);
            folders.pop();
            !enters_samples(&PathBuf::from_iter(folders))
        });
        owners
    }

    fn give(&self, file: &Arc<VariableFile>, root: &Path, found: &mut VariableFiles) {
        if !self.needs_environments(root) {
            found.accounted_for.insert(file.real.clone());
        } else if let Some(what) = file.unfinished_as {
            found.accounted_for.insert(file.real.clone());
            let name = self.sources().name(&file.path);
            let message = format!("{name} is {what}, so its values are not checked");
            if self.selection.has_folder_above(root) || self.selection.has_file(&file.real) {
                found.notes.push(Problem {
                    kind: ProblemKind::FileNotRead,
                    ..Problem::new(message)
                });
            }
        } else {
            let files = found.by_root.entry(root.to_owned()).or_default();
            if files.iter().all(|known| known.real != file.real) {
                files.push(file.clone());
            }
        }
    }

    /// A module's files may lie beside it, and a file's module beside the file. `None` if there is
    /// nowhere else to look, or nothing to look for.
    fn list_surroundings(&self, searched: &[Folder], roots: &[PathBuf]) -> Option<Vec<Folder>> {
        let boundary = self.sources().boundary();
        let mut tops = Vec::new();
        for folder in &self.selection.searched {
            let above = folder.ancestors().take(LEVELS_UP + 1);
            let top = above.take_while(|level| boundary.contains(level)).last();
            tops.push(top.unwrap_or(folder).to_owned());
        }
        if tops == self.selection.searched {
            return None;
        }
        let has_loose_files = |folder: &Folder| {
            !is_module(folder) && folder.files.iter().any(|file| is_values_file(&file.name))
        };
        if !searched.iter().any(has_loose_files)
            && !roots.iter().any(|root| self.needs_environments(root))
        {
            return None;
        }
        // A folder that was named is searched even if a walk from above would leave it out.
        tops.extend_from_slice(&self.selection.searched);
        let is_wanted = |name: &OsStr| is_configuration(name) || is_values_file(name);
        let mut folders = self.sources().walk(&tops, is_wanted, Threads::All).folders;
        folders.retain(|folder| !self.excludes_folder(&folder.path));
        Some(folders)
    }

    /// The files that may be environments, each with its folder. Those that Terraform loads by
    /// itself are added to `automatic`.
    fn loose_files<'a>(
        &'a self,
        folders: &'a [Folder],
        automatic: &mut HashSet<PathBuf>,
    ) -> Vec<(&'a Path, FileEntry)> {
        let mut loose = Vec::new();
        for folder in folders {
            for file in folder
                .files
                .iter()
                .filter(|file| is_values_file(&file.name))
            {
                if is_automatic_values_file(&file.name) && self.is_run_in(folder) {
                    automatic.insert(file.real.clone());
                } else if !self.excludes_file(&file.real) {
                    loose.push((folder.path.as_path(), file.clone()));
                }
            }
        }
        loose.retain(|(_, file)| !automatic.contains(&file.real));
        let given = self.request.overrides.alternative_files();
        if !given.is_empty() {
            loose = given.iter().filter_map(|path| entry_of(path)).collect();
        }
        loose.retain(|(_, file)| !is_sample(file.name.as_ref()));
        loose
    }

    /// Terragrunt copies a unit's own files beside its module's.
    fn is_run_in(&self, folder: &Folder) -> bool {
        is_module(folder)
            || self
                .sources()
                .has_entry(&folder.path.join("terragrunt.hcl"))
    }
}

fn is_module(folder: &Folder) -> bool {
    folder.files.iter().any(|file| is_configuration(&file.name))
}

fn entry_of(real: &Path) -> Option<(&Path, FileEntry)> {
    let entry = FileEntry {
        name: real.file_name()?.to_owned(),
        real: real.to_owned(),
    };
    Some((real.parent()?, entry))
}
