//! Finds the root module that a plan was made from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::{Analysis, Checker, Session, WorkUnit};
use crate::plan::{Plan, address};
use crate::source::{Problem, ProblemKind};
use crate::syntax::prescan::Section;
use crate::workspace::{Environment, EnvironmentSource, Lookup};

impl Session {
    /// The plan takes the place of its root module's other environments.
    pub(in crate::engine) fn add_plan(
        &self,
        units: &mut Vec<WorkUnit>,
        roots: &[PathBuf],
        analysis: &mut Analysis,
    ) {
        let Some(plan) = &self.request.overrides.plan else {
            return;
        };
        let name = self.sources().name(&plan.path);
        let mut note = |message: String| {
            analysis.notes.push(Problem {
                kind: ProblemKind::ModuleNotRead,
                ..Problem::new(message)
            });
        };
        if plan.is_partial {
            note(format!(
                "{name} is not a complete plan, so it may lack some payloads"
            ));
        }
        let (root, source) = match self.root_of(plan, roots) {
            Some(root) => (root, EnvironmentSource::Plan),
            None => (
                self.request.working_directory.as_path(),
                EnvironmentSource::PlanWithoutCode,
            ),
        };
        if source == EnvironmentSource::Plan && !self.request.covers_everything {
            units.retain(|unit| unit.root() != Some(root));
        } else if source == EnvironmentSource::PlanWithoutCode && !roots.is_empty() {
            note(format!(
                "{name} is checked by itself, since no one module here matches it. To check it with \
                 its code, name that folder"
            ));
        }
        let environment = Environment {
            name: Some("plan".to_owned()),
            source,
        };
        units.push(WorkUnit::Root(root.to_owned(), Some(Arc::new(environment))));
        units.sort();
    }

    /// The module that declares the most of the plan's top-level blocks, and more than half. Of
    /// equals, it is one that was named, or else the one that holds the plan.
    fn root_of<'a>(&self, plan: &Plan, roots: &'a [PathBuf]) -> Option<&'a Path> {
        let blocks = plan.root_blocks();
        let mut best: Vec<&Path> = Vec::new();
        let mut most = blocks.len() / 2 + 1;
        for root in roots {
            let declared = blocks
                .iter()
                .filter(|block| self.declares(root, block))
                .count();
            if declared > most {
                (best, most) = (Vec::new(), declared);
            }
            if declared == most {
                best.push(root);
            }
        }
        let named = best
            .iter()
            .copied()
            .filter(|root| self.selection.folders.iter().any(|it| it == root));
        match (&best[..], &named.collect::<Vec<_>>()[..]) {
            ([only], _) | (_, [only]) => Some(only),
            _ => best
                .iter()
                .copied()
                .find(|root| plan.path.parent() == Some(root)),
        }
    }

    fn declares(&self, root: &Path, block: &str) -> bool {
        let names = address::names(block);
        let (section, labels) = match &names[..] {
            ["module", labels @ ..] => (Section::Module, labels),
            ["data", labels @ ..] => (Section::Data, labels),
            labels => (Section::Resource, labels),
        };
        let lookup = self
            .workspace
            .module(root)
            .find(self.sources(), section, labels);
        !matches!(lookup, Lookup::Absent)
    }
}

impl Checker<'_> {
    /// False for a plan that is checked by itself.
    pub(in crate::engine) fn has_code(&self) -> bool {
        self.environment()
            .is_none_or(|it| it.source != EnvironmentSource::PlanWithoutCode)
    }
}
