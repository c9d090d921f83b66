//! The latest results of each work unit, and the order in which stale ones are renewed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::results::EditorResults;
use crate::engine::WorkUnit;
use crate::workspace::{is_configuration, is_values_file};

/// The units that are analysed before an edited file gets its first diagnostics.
const FIRST_UNITS: usize = 8;

#[derive(Default)]
pub struct UnitResults {
    /// A stale unit's results still tell what it is likely to read.
    latest: BTreeMap<WorkUnit, EditorResults>,
    stale: BTreeSet<WorkUnit>,
}

impl UnitResults {
    /// `units` is sorted.
    pub fn replace_units(&mut self, units: Vec<WorkUnit>) {
        let exists = |unit: &WorkUnit| units.binary_search(unit).is_ok();
        self.latest.retain(|unit, _| exists(unit));
        self.stale.retain(exists);
        let is_new = |unit: &WorkUnit| !self.latest.contains_key(unit);
        self.stale.extend(units.into_iter().filter(is_new));
    }

    pub fn mark_stale(&mut self, is_affected: impl Fn(&WorkUnit, &EditorResults) -> bool) {
        for (unit, results) in &self.latest {
            if !self.stale.contains(unit) && is_affected(unit, results) {
                self.stale.insert(unit.clone());
            }
        }
    }

    pub fn insert(&mut self, unit: WorkUnit, results: EditorResults) {
        self.stale.remove(&unit);
        self.latest.insert(unit, results);
    }

    pub fn are_fresh(&self) -> bool {
        self.stale.is_empty()
    }

    pub fn stale(&self) -> Vec<WorkUnit> {
        self.stale.iter().cloned().collect()
    }

    pub fn fresh(&self) -> impl Iterator<Item = (&WorkUnit, &EditorResults)> {
        let all = self.latest.iter();
        all.filter(|(unit, _)| !self.stale.contains(unit))
    }

    pub fn touched_by(&self, unit: &WorkUnit) -> Option<&BTreeSet<PathBuf>> {
        Some(&self.latest.get(unit)?.touched)
    }

    pub fn readers_of(&self, file: &Path) -> impl Iterator<Item = &WorkUnit> {
        let all = self.latest.keys();
        all.filter(move |unit| self.reads(unit, file))
    }

    /// Whether no analysis that is due can turn up another reader of a file.
    pub fn knows_readers_of(&self, file: &Path) -> bool {
        self.stale.iter().all(|unit| self.reads(unit, file))
    }

    fn reads(&self, unit: &WorkUnit, file: &Path) -> bool {
        let Some(touched) = self.touched_by(unit) else {
            return false;
        };
        let name = file.file_name().unwrap_or_default();
        let is_of_module = is_configuration(name) || is_values_file(name);
        touched.contains(file)
            || is_of_module && file.parent().is_some_and(|it| touched.contains(it))
    }

    /// The stale units that say most about some files: one for each diagnostic that these had, so
    /// that none flickers, and then their nearest readers.
    pub fn most_telling(&self, files: &BTreeSet<PathBuf>) -> Vec<WorkUnit> {
        let mut represented = BTreeSet::new();
        let mut ranked = Vec::new();
        for unit in &self.stale {
            let mut adds_diagnostic = false;
            for found in self.latest.get(unit).iter().flat_map(|it| &it.diagnostics) {
                adds_diagnostic |=
                    files.contains(&found.path) && represented.insert(found.identity());
            }
            let is_reader = files.iter().any(|file| self.reads(unit, file));
            let nearness = files.iter().map(|file| shared_levels(unit, file)).max();
            ranked.push(((adds_diagnostic, is_reader, nearness), unit));
        }
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        let first = ranked.into_iter().take(FIRST_UNITS);
        first.map(|(_, unit)| unit.clone()).collect()
    }
}

fn shared_levels(unit: &WorkUnit, file: &Path) -> usize {
    let levels = unit.root().into_iter().flatten().zip(file);
    levels.take_while(|(own, other)| own == other).count()
}
