//! Decides between the sources of a root module's environments, and keeps those that were asked for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::EnvironmentsByRoot;
use super::search::VariableFiles;
use crate::engine::{Analysis, Session, WorkUnit};
use crate::limits;
use crate::source::{Folder, Problem, ProblemKind};
use crate::wording::{grouped, listed};
use crate::workspace::{Assignment, Environment, EnvironmentSource, is_values_file};

impl Session {
    /// The units of the root modules in `by_root`, and of those elsewhere that the variable files in
    /// `folders` are for. A module that has environments already gets no others.
    pub(super) fn units_of(
        &self,
        mut by_root: EnvironmentsByRoot,
        folders: &[Folder],
        roots: &[PathBuf],
        analysis: &mut Analysis,
    ) -> Vec<WorkUnit> {
        let mut files = VariableFiles::default();
        if self.discovers_for_all() || self.request.covers_everything || self.names_variable_files()
        {
            files = self.variable_files(folders, roots);
        }
        analysis.notes.append(&mut files.notes);
        for root in files.by_root.keys() {
            by_root.entry(root.clone()).or_default();
        }
        let mut units = Vec::new();
        for (root, given) in by_root {
            let mut environments: Vec<_> = given.into_iter().map(Some).collect();
            if environments.is_empty() {
                environments = self.environments_of(&root, &files, analysis);
            }
            let is_searched = roots.binary_search(&root).is_ok();
            for environment in environments {
                if is_searched
                    || environment
                        .as_ref()
                        .is_some_and(|it| it.terragrunt_unit().is_some() || self.is_pointed_at(it))
                {
                    units.push(WorkUnit::Root(root.clone(), environment.map(Arc::new)));
                }
            }
        }
        units.sort();
        self.report_unused_files(&units, &files, analysis);
        self.keep_selected(&mut units, analysis);
        units
    }

    /// Whether it is worth finding a root module's environments.
    pub(super) fn needs_environments(&self, root: &Path) -> bool {
        !self.request.overrides.environments.is_empty()
            || self.workspace.reaches_text_signs(root)
            || self.checker(root).is_ok_and(|it| it.may_hold_sinks(root))
    }

    /// Whether one of an environment's files was named, or lies in a folder that was.
    pub(in crate::engine) fn is_pointed_at(&self, environment: &Environment) -> bool {
        let is_named =
            |file: &PathBuf| self.selection.has_file(file) || self.selection.has_folder_above(file);
        environment.files().iter().any(is_named)
    }

    /// `--var` and `--var-file` describe an environment by themselves.
    fn discovers_for_all(&self) -> bool {
        let overrides = &self.request.overrides;
        overrides.assignments.is_empty() || overrides.asks_for_environments()
    }

    fn names_variable_files(&self) -> bool {
        self.named_variable_files().next().is_some()
    }

    fn named_variable_files(&self) -> impl Iterator<Item = &PathBuf> {
        let files = self.selection.files.iter();
        files.filter(|file| is_values_file(file.as_os_str()))
    }

    /// `None` stands for the module with only the inputs of its configuration and the flags.
    fn environments_of(
        &self,
        root: &Path,
        files: &VariableFiles,
        analysis: &mut Analysis,
    ) -> Vec<Option<Environment>> {
        let Ok(checker) = self.checker(root) else {
            return vec![None];
        };
        let settings = checker.settings;
        let has_alternatives = !self.request.overrides.alternative_files().is_empty();
        let mut environments = Vec::new();
        if !settings.environments.is_empty() && !has_alternatives {
            environments.extend(self.configured_environments(root).into_iter().map(Some));
        } else if !settings.has_variable_files || has_alternatives {
            let own = files.by_root.get(root).into_iter().flatten();
            let mut own: Vec<_> = own.map(Arc::as_ref).collect();
            if own.len() > limits::VARIABLE_FILES {
                own.clear();
                analysis.problems.push(self.too_many_files(root));
            }
            environments.extend(
                self.discovered_environments(root, &own)
                    .into_iter()
                    .map(Some),
            );
            if !self.discovers_for_all() {
                let is_named =
                    |it: &Environment| it.files().iter().any(|file| self.selection.has_file(file));
                environments.retain(|it| {
                    self.request.covers_everything || it.as_ref().is_some_and(is_named)
                });
                environments.push(None);
            }
        }
        if environments.is_empty() || !self.needs_environments(root) {
            return vec![None];
        }
        environments
    }

    /// A module that others call gets its inputs from them, unless the blocks are evidently for it.
    fn configured_environments(&self, root: &Path) -> Vec<Environment> {
        let configuration = self.configurations.of(&self.workspace, root);
        let Ok(settings) = &configuration.settings else {
            return Vec::new();
        };
        let blocks = &settings.environments;
        let mut files = blocks
            .iter()
            .flat_map(|block| &block.files)
            .chain(&configuration.file);
        if !files.any(|file| file.starts_with(root)) && self.workspace.is_called(root) {
            return Vec::new();
        }
        let mut environments = Vec::new();
        for block in blocks {
            environments.push(Environment {
                name: Some(block.name.clone()),
                source: EnvironmentSource::Configured(block.files.clone()),
            });
        }
        environments
    }

    fn too_many_files(&self, root: &Path) -> Problem {
        let message = format!(
            "the environments of {} are not checked: it passes the limit of {} variable files for \
             one root module. Name some with --var-file, or in environment blocks",
            self.sources().name(root),
            grouped(limits::VARIABLE_FILES as u64)
        );
        Problem {
            kind: ProblemKind::LimitReached,
            ..Problem::new(message)
        }
    }

    /// A variable file that was named and that no module is given must not seem to have passed.
    fn report_unused_files(
        &self,
        units: &[WorkUnit],
        files: &VariableFiles,
        analysis: &mut Analysis,
    ) {
        let alternatives = self.request.overrides.alternative_files();
        let mut unused: BTreeSet<&Path> = self
            .named_variable_files()
            .chain(alternatives)
            .map(PathBuf::as_path)
            .collect();
        unused.retain(|file| !files.accounted_for.contains(*file) && !self.excludes_file(file));
        if unused.is_empty() {
            return;
        }
        for unit in units {
            for file in unit
                .environment()
                .into_iter()
                .flat_map(Environment::variable_files)
            {
                unused.remove(file.as_path());
            }
            let Some(Ok(checker)) = unit.root().map(|root| self.checker(root)) else {
                continue;
            };
            for file in checker
                .inputs
                .assignments
                .iter()
                .filter_map(Assignment::file)
            {
                unused.remove(file);
            }
        }
        for file in unused {
            let message = format!(
                "{} is not checked, since it belongs to no environment. To check a module with it, \
                 give it to --var-file, or list it in an environment block",
                self.sources().name(file)
            );
            analysis.notes.push(Problem {
                kind: ProblemKind::FileNotRead,
                ..Problem::new(message)
            });
        }
    }

    /// Applies `--environment`. A module without environments is the same in all, and stays.
    fn keep_selected(&self, units: &mut Vec<WorkUnit>, analysis: &mut Analysis) {
        let selected = &self.request.overrides.environments;
        if selected.is_empty() || self.request.covers_everything {
            return;
        }
        let known: BTreeSet<&str> = units
            .iter()
            .filter_map(WorkUnit::environment_name)
            .collect();
        for name in selected
            .iter()
            .filter(|name| !known.contains(name.as_str()))
        {
            analysis.problems.push(unknown_environment(name, &known));
        }
        let is_selected = |name: &str| selected.iter().any(|wanted| wanted == name);
        units.retain(|unit| {
            unit.environment().is_none() || unit.environment_name().is_some_and(is_selected)
        });
    }
}

fn unknown_environment(name: &str, known: &BTreeSet<&str>) -> Problem {
    const MOST_LISTED: usize = 20;
    let hint = if known.is_empty() {
        "None was found here: add a .tfvars file or an environment block, or start in a folder \
         that holds the Terragrunt unit"
            .to_owned()
    } else {
        format!(
            "These exist: {}",
            listed(&Vec::from_iter(known), MOST_LISTED)
        )
    };
    Problem::new(format!("there is no environment named {name}. {hint}"))
}
