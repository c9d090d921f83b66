//! Finds the Terragrunt units, each of which is an environment of the module that it runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::engine::{Analysis, Session};
use crate::eval::{Evaluator, UnitSurvey};
use crate::guard::guarded;
use crate::source::{Folder, Problem, real_path};
use crate::workspace::{Environment, EnvironmentSource, RootInputs, TerragruntUnit, is_unit_file};

impl Session {
    /// Each unit in these folders, with its root module. What is wrong is added to `analysis`.
    pub(in crate::engine) fn terragrunt_units(
        &self,
        folders: &[Folder],
        analysis: &mut Analysis,
    ) -> Vec<(PathBuf, Environment)> {
        let mut files = Vec::new();
        for folder in folders {
            let file = folder.files.iter().find(|file| is_unit_file(&file.name));
            files.extend(file.map(|file| folder.path.join(&file.name)));
        }
        let surveys: Vec<_> = files.par_iter().map(|file| self.survey(file)).collect();
        let included = surveys.iter().flat_map(|(survey, _)| &survey.included);
        let included: BTreeSet<PathBuf> = included.cloned().collect();

        let mut units = Vec::new();
        for (file, (survey, mut own)) in files.iter().zip(surveys) {
            analysis.touched.append(&mut own.touched);
            // Older layouts give the file that all units include the name of a unit.
            if included.contains(file) {
                continue;
            }
            if !self.selection.wants_all_of(file) && !self.selection.has_file(&real_path(file)) {
                own.retain_problems(|problem| self.is_in_named_file(problem));
            }
            own.retain_problems(|problem| !problem.span.is_some_and(|span| self.is_excluded(span)));
            analysis.append(own);
            if let Some((module, unit)) = survey.runs {
                units.push((module, self.environment_of(unit)));
            }
        }
        units
    }

    fn survey(&self, file: &Path) -> (UnitSurvey, Analysis) {
        let unit = TerragruntUnit::new(file.to_owned());
        let mut analysis = Analysis::default();
        // Discovery reports a broken configuration.
        let Ok(checker) = self.checker(unit.folder()) else {
            return (UnitSurvey::default(), analysis);
        };
        let root = self.workspace.module(unit.folder());
        let inputs = RootInputs {
            environment: Some(Arc::new(self.environment_of(unit))),
            ..checker.inputs.clone()
        };
        let mut evaluator = Evaluator::new(&self.workspace, root, &inputs);
        let survey = || evaluator.traced(Evaluator::survey_unit);
        let surveyed = match self.sources().read(file) {
            Ok(source) => guarded(source.span().part(0..0), survey),
            Err(error) => Err(Problem::new(format!(
                "{} {error}",
                self.sources().name(file)
            ))),
        };
        let (survey, trace) = surveyed.unwrap_or_else(|problem| {
            analysis.problems.push(problem);
            Default::default()
        });
        analysis.add_trace(&trace, "a Terragrunt unit");
        analysis.secret_spans = evaluator.secret_spans;
        analysis.touched = evaluator.touched;
        (survey, analysis)
    }

    fn environment_of(&self, unit: TerragruntUnit) -> Environment {
        let mut name = self.sources().name(unit.folder());
        if name == "."
            && let Some(own) = unit.folder().file_name()
        {
            name = own.to_string_lossy().into_owned();
        }
        Environment {
            name: Some(name),
            source: EnvironmentSource::Terragrunt(unit),
        }
    }

    fn is_in_named_file(&self, problem: &Problem) -> bool {
        let file = problem.span.map(|span| self.sources().file(span.file));
        file.is_some_and(|file| self.selection.has_file(&file.path))
    }
}
