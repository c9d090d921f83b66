//! A session as one configuration sees it, and the analysis of a root module under it.

use std::path::Path;

use super::{Analysis, Session, planned};
use crate::check::SinkUse;
use crate::config::Settings;
use crate::eval::{Evaluator, FileProbe};
use crate::source::{Problem, Sources};
use crate::workspace::{ModuleResolver, RootInputs, Sought};

#[derive(Clone, Copy)]
pub struct Checker<'s> {
    pub session: &'s Session,
    pub settings: &'s Settings,
    /// Those of the settings, with those of the environment.
    pub inputs: &'s RootInputs,
}

impl<'s> Checker<'s> {
    pub fn new(session: &'s Session, settings: &'s Settings) -> Self {
        Self {
            session,
            settings,
            inputs: &settings.inputs,
        }
    }

    pub fn sources(&self) -> &'s Sources {
        self.session.sources()
    }

    pub fn evaluator(&self, root: &Path) -> Evaluator<'s> {
        let workspace = &self.session.workspace;
        let mut evaluator = Evaluator::new(workspace, workspace.module(root), self.inputs);
        evaluator.probe = self.session.request.probed.clone().map(FileProbe::new);
        if let Some(plan) = &self.inputs.plan {
            evaluator.supply(planned::variables(plan));
        }
        evaluator
    }

    /// Judged without parsing. Most modules of a repository end here.
    pub fn may_hold_sinks(&self, root: &Path) -> bool {
        let is_catalogued = |address: &str| self.settings.catalog().has_module(address);
        let sought = Sought {
            types: self.settings.sink_types(),
            is_sought_address: &is_catalogued,
        };
        self.resolver(root).may_hold(root, &sought)
    }

    /// Also gives the sink uses of the code.
    pub fn analyse_root(&self, root: &Path) -> (Analysis, Vec<SinkUse<'s>>) {
        let mut analysis = Analysis::default();
        let mut outside_sinks = Analysis::default();
        let (passes, attributes) = self.passes(root);
        if !passes.is_empty() {
            self.check_variable_files(&mut outside_sinks);
            analysis.touched.append(&mut outside_sinks.touched);
        }
        let mut uses = Vec::new();
        for mut pass in passes {
            self.check_uses(root, &mut pass.evaluator, &pass.uses, &mut analysis);
            outside_sinks.add_trace(&pass.trace, "a block");
            analysis.secret_spans.extend(pass.evaluator.secret_spans);
            analysis.touched.extend(pass.evaluator.touched);
            uses.extend(pass.uses);
        }
        self.check_plan(root, &uses, &mut analysis);
        analysis.unseen = self.unseen_in(root, attributes);
        if let Some((path, note)) = self.resolver(root).download_list() {
            analysis.touched.insert(path);
            outside_sinks.notes.extend(note.cloned());
        }
        // Of a root that was not asked for, only what is wrong with the files that were.
        if !self.wants_all_of(root) {
            outside_sinks.retain_problems(|problem| self.is_in_named_file(problem));
        }
        analysis.append(outside_sinks);
        (analysis, uses)
    }

    pub(super) fn resolver<'a>(&self, root: &'a Path) -> ModuleResolver<'a>
    where
        's: 'a,
    {
        ModuleResolver::new(&self.session.workspace, root, self.inputs)
    }

    fn is_in_named_file(&self, problem: &Problem) -> bool {
        let Some(span) = problem.span else {
            return false;
        };
        self.session
            .selection
            .has_file(&self.sources().file(span.file).path)
    }
}
