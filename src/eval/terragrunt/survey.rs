//! Finds out which module a unit runs, and with what.

use std::path::{Path, PathBuf};

use super::why_unknown;
use crate::eval::memo::Input;
use crate::eval::{Env, Evaluator, ScopeId};
use crate::source::{Problem, ProblemKind, Span};
use crate::value::Value;
use crate::workspace::{ModuleSource, TerragruntUnit, UnitSource, Unresolved};

#[derive(Default)]
pub struct UnitSurvey {
    /// The root module to analyse, and the unit as its environment. `None` if it runs nothing.
    pub runs: Option<(PathBuf, TerragruntUnit)>,
    /// The real paths of the files that it includes, which are not units themselves.
    pub included: Vec<PathBuf>,
}

impl Evaluator<'_> {
    /// The evaluator's root must be the unit's folder, and its environment the unit.
    pub fn survey_unit(&mut self) -> UnitSurvey {
        let (Some(Ok(scope)), Some(unit)) = (self.unit_scope(), self.inputs.terragrunt_unit())
        else {
            return UnitSurvey::default();
        };
        let mut survey = UnitSurvey::default();
        for include in self.includes(scope).iter() {
            if let Ok(included) = include.scope {
                let file = self.terragrunt_file(included);
                survey
                    .included
                    .extend(file.map(|file| file.source.path.clone()));
            }
        }
        if self.is_skipped(scope) {
            return survey;
        }
        let mut unit = unit.clone();
        let Some(module) = self.module_of_unit(scope, &mut unit) else {
            return survey;
        };
        // Terragrunt copies the unit's files over the module's.
        if module != unit.folder() {
            unit.var_files = self.root().automatic_values_files();
        }
        self.read_settings(scope, &module, &mut unit);
        survey.runs = Some((module, unit));
        survey
    }

    fn is_skipped(&mut self, scope: ScopeId) -> bool {
        let file = self.terragrunt_file(scope);
        if let Some(skip) = file.and_then(|file| file.body.attribute("skip")) {
            let skip = Value::from(self.eval(&skip.value, &Env::of(scope)));
            return skip.as_bool() == Some(true);
        }
        let Some((exclude, scope)) = self.merged_blocks(scope, "exclude").pop() else {
            return false;
        };
        let actions = self.setting(exclude, "actions", scope);
        let mut actions = actions.as_items().into_iter().flatten();
        actions.any(|action| matches!(action.as_str(), Some("all" | "all_except_output" | "apply")))
            && self.setting(exclude, "if", scope).as_bool() == Some(true)
    }

    /// The folder of the unit's module. If that cannot be read, it is the unit's own.
    fn module_of_unit(&mut self, scope: ScopeId, unit: &mut TerragruntUnit) -> Option<PathBuf> {
        let own_folder = unit.folder().to_owned();
        let (span, written) = match self.terraform_source(scope) {
            Some((span, Ok(written))) if !written.is_null() => (span, written),
            Some((span, Err(error))) => {
                self.failed_in_unit(&error, span);
                return None;
            }
            _ => return (!self.root().is_empty()).then_some(own_folder),
        };
        if let Some(folder) = self.readable_side(&written, &own_folder) {
            return Some(folder);
        }
        let source = self.known_source(&written, span);
        let module_source = source.call().source;
        let why = match self.resolver().local_folder(&own_folder, &module_source) {
            None | Some(Ok(_)) => None,
            Some(Err(Unresolved::NotRead(error))) => {
                if let ModuleSource::Local(path) = &module_source
                    && self.is_surely_missing(&path_clean::clean(own_folder.join(path)), &error)
                {
                    self.broken_unit(span, "its source does not exist");
                    return None;
                }
                Some(error.to_string())
            }
            Some(Err(_)) => Some("is not a folder".to_owned()),
        };
        if let Some(why) = why {
            self.note_unread_module(span, &format!("its source {why}"));
        }
        unit.unread_source = Some(source);
        Some(own_folder)
    }

    /// Where an unknown condition picks the source, it is usually between a release of the module
    /// and its working copy. This gives the folder of the first side that has one.
    fn readable_side(&self, written: &Value, unit_folder: &Path) -> Option<PathBuf> {
        written.sides().iter().find_map(|(_, side)| {
            let source = source_of(side)?.call().source;
            self.resolver().local_folder(unit_folder, &source)?.ok()
        })
    }

    fn known_source(&mut self, written: &Value, span: Span) -> UnitSource {
        if let Some(source) = source_of(written) {
            return source;
        }
        let why = why_unknown(written);
        self.note_unread_module(span, &format!("its source is not known: {why}"));
        UnitSource::unknown()
    }

    fn note_unread_module(&mut self, span: Span, why: &str) {
        let name = self.workspace.sources.name(&self.root().folder);
        let message = format!("the module of the unit in {name} is not checked, since {why}");
        let note = Problem::at(span, ProblemKind::ModuleNotRead, message);
        self.memo.record(Input::Note(note));
    }
}

/// What is known of a source. Its credentials and its revision may be holes.
fn source_of(written: &Value) -> Option<UnitSource> {
    let mut shown = String::new();
    for piece in written.as_text()?.pieces() {
        match piece.as_str() {
            Some(text) if !piece.origin.secrecy.is_secret() => shown += &text,
            _ => shown.push(UnitSource::HOLE),
        }
    }
    UnitSource::with_holes(&shown)
}
