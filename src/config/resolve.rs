//! Decides which configuration applies where, and loads each file once.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::overrides::Switches;
use super::{FileLookup, Overrides, Settings, file};
use crate::cache::Cache;
use crate::source::{Problem, Sources, real_path};
use crate::workspace::{Assignment, Workspace};

/// One configuration file, or the lack of one, with the flags laid over it.
pub struct Configuration {
    pub file: Option<PathBuf>,
    pub settings: Result<Settings, Problem>,
    /// The files that it was made from, or would have been.
    pub depends_on: Vec<PathBuf>,
}

/// The configurations of one run. No answer depends on the order of the paths that were named.
pub struct Configurations {
    defaults: Settings,
    overrides: Overrides,
    lookup: FileLookup,
    /// The nearest file of each path that was named.
    named: BTreeSet<Option<PathBuf>>,
    by_file: Cache<PathBuf, Configuration>,
    without_file: OnceLock<Configuration>,
}

impl Configurations {
    /// `named_folders` holds each folder that was named, and the folder of each file that was.
    pub fn new<'a>(
        defaults: Settings,
        overrides: Overrides,
        lookup: FileLookup,
        sources: &Sources,
        named_folders: impl Iterator<Item = &'a Path>,
    ) -> Self {
        let mut configurations = Self {
            defaults,
            overrides,
            lookup,
            named: BTreeSet::new(),
            by_file: Cache::default(),
            without_file: OnceLock::new(),
        };
        for folder in named_folders {
            let nearest = configurations.files(sources, folder).first().cloned();
            configurations.named.insert(nearest);
        }
        configurations
    }

    /// The configuration of the root module or manifests in a folder.
    pub fn of(&self, workspace: &Workspace, folder: &Path) -> &Configuration {
        let nearest = self.files(&workspace.sources, folder).first();
        self.get(workspace, nearest.map(PathBuf::as_path))
    }

    /// Whether a configuration is that of a path that was named.
    pub fn is_named(&self, configuration: &Configuration) -> bool {
        self.named.contains(&configuration.file)
    }

    /// Every configuration that bears on these folders or on the paths that were named, each once.
    pub fn bearing_on<'a>(
        &self,
        workspace: &Workspace,
        folders: impl Iterator<Item = &'a Path>,
    ) -> Vec<&Configuration> {
        let mut files: BTreeSet<Option<&Path>> = self.named.iter().map(Option::as_deref).collect();
        for folder in folders {
            let excluding = self.excluding_files(&workspace.sources, folder);
            if excluding.is_empty() {
                files.insert(None);
            }
            files.extend(excluding.iter().map(|file| Some(file.as_path())));
        }
        files
            .into_iter()
            .map(|file| self.get(workspace, file))
            .collect()
    }

    pub fn exclude_folder(&self, workspace: &Workspace, folder: &Path) -> bool {
        self.exclude(workspace, folder, folder)
    }

    pub fn exclude_file(&self, workspace: &Workspace, file: &Path) -> bool {
        self.exclude(workspace, file.parent().unwrap_or(file), file)
    }

    fn exclude(&self, workspace: &Workspace, folder: &Path, path: &Path) -> bool {
        // Outermost first, so that a file in an excluded folder is never loaded.
        for file in self
            .excluding_files(&workspace.sources, folder)
            .iter()
            .rev()
        {
            // A downloaded module has no say in what is reported about it.
            let is_downloaded = file.iter().any(|name| name == ".terraform");
            if is_downloaded && !self.is_named_file(file) {
                continue;
            }
            if let Ok(settings) = &self.get(workspace, Some(file)).settings
                && settings.excluded.cover(path)
            {
                return true;
            }
        }
        false
    }

    fn is_named_file(&self, file: &Path) -> bool {
        self.named.contains(&Some(file.to_owned()))
    }

    /// The files whose `exclude` applies in a folder: all above it, unless a path that was named
    /// starts the scan at one of them.
    fn excluding_files(&self, sources: &Sources, folder: &Path) -> &[PathBuf] {
        let files = self.files(sources, folder);
        match files.iter().position(|file| self.is_named_file(file)) {
            Some(start) => &files[..=start],
            None => files,
        }
    }

    /// Nearest first.
    fn files(&self, sources: &Sources, folder: &Path) -> &[PathBuf] {
        match &self.overrides.config_file {
            Some(file) => std::slice::from_ref(file),
            None => self.lookup.files(sources, folder),
        }
    }

    fn get(&self, workspace: &Workspace, file: Option<&Path>) -> &Configuration {
        let load = || self.load(workspace, file);
        match file {
            Some(file) => self.by_file.get_or_init(file, load),
            None => self.without_file.get_or_init(load),
        }
    }

    fn load(&self, workspace: &Workspace, file: Option<&Path>) -> Configuration {
        let mut settings = self.defaults.clone();
        let outcome = self.apply(workspace, file, &mut settings);
        let variable_files = settings
            .inputs
            .assignments
            .iter()
            .filter_map(Assignment::file);
        let depends_on = file
            .into_iter()
            .chain(variable_files)
            .map(real_path)
            .collect();
        Configuration {
            file: file.map(Path::to_owned),
            settings: outcome.and(Ok(settings)),
            depends_on,
        }
    }

    fn apply(
        &self,
        workspace: &Workspace,
        file: Option<&Path>,
        settings: &mut Settings,
    ) -> Result<(), Problem> {
        let overrides = &self.overrides;
        let switches = match file {
            Some(path) => file::apply(path, workspace, &overrides.allowed_paths, settings)?,
            None => Switches::new(),
        };
        settings
            .rules
            .retain(|(rule, _)| overrides.rules.is_on(rule.info.name, &switches));
        for assignment in &overrides.assignments {
            match assignment {
                Assignment::File(path) => file::add_variable_file(path, workspace, settings)?,
                other => settings.inputs.assignments.push(other.clone()),
            }
        }
        for path in overrides.alternative_files() {
            file::read_variable_file(path, workspace)?;
        }
        settings.inputs.process = overrides.process.clone();
        settings.inputs.chdir = overrides.chdir.clone();
        settings.inputs.calls = overrides.calls;
        Ok(())
    }
}
