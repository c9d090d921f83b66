//! The units of work, and all that a front end can do with one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::collect::collect;
use super::{Analysis, Changes, Discovery, ListedSink, Session, manifests};
use crate::platforms;

/// A part of a scan that is analysed by itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorkUnit {
    /// Every manifest of the scan, since one may refer to another anywhere.
    Manifests,
    /// A folder as a root module, with the modules that it calls.
    Root(PathBuf),
}

impl WorkUnit {
    pub fn root(&self) -> Option<&Path> {
        match self {
            Self::Manifests => None,
            Self::Root(folder) => Some(folder),
        }
    }
}

impl Discovery {
    /// Sorted. Of two equally strong findings at one place, the earlier unit's is reported.
    pub fn units(&self) -> Vec<WorkUnit> {
        let mut units = vec![WorkUnit::Manifests];
        units.extend(self.roots.iter().cloned().map(WorkUnit::Root));
        units
    }
}

impl Session {
    pub fn analyse(&self, unit: &WorkUnit, discovery: &Discovery) -> Analysis {
        let mut analysis = match unit {
            WorkUnit::Manifests => self.analyse_manifests(discovery),
            WorkUnit::Root(root) => match self.checker(root) {
                Ok(checker) => checker.analyse_root(root),
                // Discovery has reported the broken configuration.
                Err(_) => Analysis::default(),
            },
        };
        analysis
            .retain_problems(|problem| !problem.span.is_some_and(|span| self.is_excluded(span)));
        analysis
    }

    fn analyse_manifests(&self, discovery: &Discovery) -> Analysis {
        let mut analysis = Analysis::default();
        for ListedSink {
            checker,
            folder,
            sink_use,
        } in manifests::sinks(self, discovery, &mut analysis)
        {
            if self.is_wanted(&folder, &sink_use.trace) {
                checker.check_use(&folder, &sink_use, &mut analysis);
            }
        }
        analysis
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
            WorkUnit::Root(root) => self.sinks_of_root(root, analysis),
        }
    }

    fn sinks_of_root(&self, root: &Path, analysis: &mut Analysis) -> Vec<ListedSink<'_>> {
        let Ok(checker) = self.checker(root) else {
            return Vec::new();
        };
        if !checker.may_hold_sinks(root) {
            return Vec::new();
        }
        let (uses, trace) = collect(checker, &mut checker.evaluator(root));
        analysis.add_trace(&trace, "a block");
        uses.into_iter()
            .map(|sink_use| ListedSink {
                checker,
                folder: root.to_owned(),
                sink_use,
            })
            .collect()
    }

    /// Whether a unit must be analysed again. `touched` is that of its last analysis.
    pub fn is_affected(
        &self,
        unit: &WorkUnit,
        touched: &BTreeSet<PathBuf>,
        changes: &Changes,
    ) -> bool {
        if !touched.is_disjoint(&changes.paths) || !touched.is_disjoint(&changes.modules) {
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
            WorkUnit::Root(root) => {
                let mut modules = self.workspace.reachable(root);
                !changes.modules.is_empty()
                    && modules.any(|(folder, _)| changes.modules.contains(&folder))
            }
        }
    }
}
