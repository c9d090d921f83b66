//! The units of work, and all that a front end can do with one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::changes::Changes;
use super::{Analysis, Discovery, ListedSink, Session, manifests};
use crate::check::SinkUse;
use crate::platforms;
use crate::workspace::{Environment, ModuleIndex};

/// A part of a scan that is analysed by itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorkUnit {
    /// Every manifest of the scan, since one may refer to another anywhere.
    Manifests,
    /// A folder as a root module, with the modules that it calls. Without an environment, it has
    /// its defaults and the files that Terraform loads by itself.
    Root(PathBuf, Option<Arc<Environment>>),
}

impl WorkUnit {
    pub fn root(&self) -> Option<&Path> {
        match self {
            Self::Manifests => None,
            Self::Root(folder, _) => Some(folder),
        }
    }

    pub fn environment(&self) -> Option<&Environment> {
        match self {
            Self::Manifests => None,
            Self::Root(_, environment) => environment.as_deref(),
        }
    }

    pub fn environment_name(&self) -> Option<&str> {
        self.environment()?.name.as_deref()
    }
}

impl Discovery {
    /// Sorted. Of two equally strong findings at one place, the earlier unit's is reported.
    pub fn units(&self) -> Vec<WorkUnit> {
        let mut units = vec![WorkUnit::Manifests];
        units.extend_from_slice(&self.root_units);
        units
    }
}

impl Session {
    pub fn analyse(&self, unit: &WorkUnit, discovery: &Discovery) -> Analysis {
        let (analysis, _) = self.analyse_with_uses(unit, discovery);
        analysis
    }

    /// Also gives the sink uses that were checked, without those of a plan.
    pub(super) fn analyse_with_uses(
        &self,
        unit: &WorkUnit,
        discovery: &Discovery,
    ) -> (Analysis, Vec<SinkUse<'_>>) {
        let (mut analysis, uses) = match unit {
            WorkUnit::Manifests => self.analyse_manifests(discovery),
            WorkUnit::Root(root, environment) => match self.checker_in(root, environment) {
                Ok(checker) => checker.analyse_root(root),
                // Discovery has reported the broken configuration.
                Err(_) => Default::default(),
            },
        };
        analysis
            .retain_problems(|problem| !problem.span.is_some_and(|span| self.is_excluded(span)));
        (analysis, uses)
    }

    fn analyse_manifests(&self, discovery: &Discovery) -> (Analysis, Vec<SinkUse<'_>>) {
        let mut analysis = Analysis::default();
        let mut uses = Vec::new();
        for ListedSink {
            checker,
            folder,
            sink_use,
        } in manifests::sinks(self, discovery, &mut analysis)
        {
            if self.is_wanted(&folder, &sink_use.trace) {
                checker.check_use(&folder, &sink_use, &mut analysis);
            }
            uses.push(sink_use);
        }
        (analysis, uses)
    }

    /// The sinks of a unit that have something to render. What goes wrong is added to `analysis`.
    pub fn sinks(
        &self,
        unit: &WorkUnit,
        discovery: &Discovery,
        analysis: &mut Analysis,
    ) -> Vec<ListedSink<'_>> {
        let mut sinks = self.all_sinks(unit, discovery, analysis);
        sinks.retain(ListedSink::can_be_rendered);
        sinks
    }

    /// Every sink that [`Self::analyse`] would check.
    pub(super) fn all_sinks(
        &self,
        unit: &WorkUnit,
        discovery: &Discovery,
        analysis: &mut Analysis,
    ) -> Vec<ListedSink<'_>> {
        match unit {
            WorkUnit::Manifests => manifests::sinks(self, discovery, analysis),
            WorkUnit::Root(root, environment) => self.sinks_of_root(root, environment, analysis),
        }
    }

    fn sinks_of_root(
        &self,
        root: &Path,
        environment: &Option<Arc<Environment>>,
        analysis: &mut Analysis,
    ) -> Vec<ListedSink<'_>> {
        let Ok(checker) = self.checker_in(root, environment) else {
            return Vec::new();
        };
        let (passes, _) = checker.passes(root);
        let mut uses = Vec::new();
        for pass in passes {
            analysis.add_trace(&pass.trace, "a block");
            uses.extend(pass.uses);
        }
        checker
            .with_planned_uses(root, uses)
            .into_iter()
            .map(|sink_use| ListedSink {
                checker,
                folder: root.to_owned(),
                sink_use,
            })
            .collect()
    }

    /// Whether a unit must be analysed again. `touched` is that of its last analysis, plainly spelled.
    pub fn is_affected(
        &self,
        unit: &WorkUnit,
        touched: &BTreeSet<PathBuf>,
        changes: &Changes,
    ) -> bool {
        if touched.iter().any(|path| changes.include(path)) {
            return true;
        }
        // A folder that was looked at may have been listed, at any depth.
        let mut folders = changes.entries.iter().flat_map(|entry| entry.ancestors());
        if folders.any(|folder| touched.contains(folder)) {
            return true;
        }
        match unit {
            WorkUnit::Manifests => {
                changes.may_alter_layout
                    || changes
                        .paths
                        .iter()
                        .any(|path| platforms::is_manifest(path.as_os_str()))
                    || changes
                        .modules
                        .iter()
                        .any(|folder| platforms::may_declare_manifests(&self.workspace, folder))
            }
            WorkUnit::Root(root, _) => {
                let is_changed =
                    |module: &Arc<ModuleIndex>| changes.modules.contains(&module.folder);
                !changes.modules.is_empty() && self.workspace.reachable(root).iter().any(is_changed)
            }
        }
    }
}
