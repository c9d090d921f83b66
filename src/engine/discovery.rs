//! Finds the root modules and manifests under the searched folders, and their configurations.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Analysis, Session, WorkUnit};
use crate::platforms::is_manifest;
use crate::source::{Folder, Problem, Threads};
use crate::workspace::{is_configuration, is_unit_file, is_values_file};

/// It holds only paths, so the language server keeps it from one session to the next.
#[derive(Default)]
pub struct Discovery {
    /// Every folder with Terraform files that is not excluded, sorted.
    pub(super) roots: Vec<PathBuf>,
    /// Each root module in each of its environments, sorted.
    pub(super) root_units: Vec<WorkUnit>,
    /// Some file or block may give a module environments, depending on what the module declares.
    pub(super) may_have_environments: bool,
    pub(super) manifests: Vec<PathBuf>,
    /// Every folder that was searched, in which a module may yet appear.
    pub visited: BTreeSet<PathBuf>,
    /// For each file that symbolic links lead to, the root modules that hold such a link.
    pub(super) linked_from: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Discovery {
    pub fn has_same_roots(&self, other: &Self) -> bool {
        self.roots == other.roots
    }

    pub(super) fn has_root(&self, folder: &Path) -> bool {
        self.roots
            .binary_search_by(|root| root.as_path().cmp(folder))
            .is_ok()
    }
}

impl Session {
    /// The analysis holds what is wrong with folders and configurations. Its `touched` is the
    /// files that the configurations were made from.
    pub fn discover(&self) -> (Discovery, Analysis) {
        let is_wanted = |name: &std::ffi::OsStr| {
            is_configuration(name)
                || is_manifest(name)
                || is_values_file(name)
                || is_unit_file(name)
        };
        let searched = &self.selection.searched;
        let mut listing = self.sources().walk(searched, is_wanted, Threads::All);
        listing
            .folders
            .retain(|folder| !self.excludes_folder(&folder.path));

        let is_module =
            |folder: &&Folder| folder.files.iter().any(|file| is_configuration(&file.name));
        let modules: Vec<&Folder> = listing.folders.iter().filter(is_module).collect();
        modules
            .par_iter()
            .for_each(|folder| self.workspace.index_folder(folder));
        let files = listing.folders.iter().flat_map(|folder| &folder.files);
        let has_variable_files = files.clone().any(|file| is_values_file(&file.name));
        let manifests = files.filter(|file| is_manifest(&file.name));
        let mut discovery = Discovery {
            root_units: Vec::new(),
            may_have_environments: has_variable_files,
            roots: modules.iter().map(|folder| folder.path.clone()).collect(),
            manifests: manifests.map(|file| file.real.clone()).collect(),
            visited: listing.visited,
            linked_from: linked_from(&modules),
        };
        self.workspace.note_modules(searched, &discovery.roots);

        let mut analysis = self.check_configurations(&listing.folders);
        discovery.root_units = self.root_units(&listing.folders, &discovery.roots, &mut analysis);
        self.add_plan(&mut discovery.root_units, &discovery.roots, &mut analysis);
        discovery.may_have_environments |= !analysis.touched.is_empty();
        for (path, error) in &listing.failures {
            analysis.problems.push(Problem::new(format!(
                "{} {error}",
                self.sources().name(path)
            )));
        }
        (discovery, analysis)
    }

    fn check_configurations(&self, folders: &[Folder]) -> Analysis {
        let mut analysis = Analysis::default();
        let paths = folders.iter().map(|folder| folder.path.as_path());
        for configuration in self.configurations.bearing_on(&self.workspace, paths) {
            analysis
                .touched
                .extend(configuration.depends_on.iter().cloned());
            let Err(problem) = &configuration.settings else {
                continue;
            };
            match &configuration.file {
                // Only other files were named, so this does not fail the run.
                Some(file)
                    if !self.configurations.is_named(configuration)
                        && !self.selection.wants_all_of(file) =>
                {
                    let name = self.sources().name(file);
                    let message = format!(
                        "the modules that use {name} are not checked: {}",
                        problem.message
                    );
                    analysis.notes.push(Problem {
                        message,
                        ..problem.clone()
                    });
                }
                _ => analysis.problems.push(problem.clone()),
            }
        }
        analysis
    }
}

fn linked_from(modules: &[&Folder]) -> BTreeMap<PathBuf, Vec<PathBuf>> {
    let mut linked: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for folder in modules {
        for file in &folder.files {
            let is_link =
                file.real.parent() != Some(&folder.path) || !file.real.ends_with(&file.name);
            if is_link {
                linked
                    .entry(file.real.clone())
                    .or_default()
                    .push(folder.path.clone());
            }
        }
    }
    linked
}
