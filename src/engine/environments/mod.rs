//! Decides which environments each root module is analysed in, and what each gives it.

mod discovered;
mod inputs;
mod layers;
mod merging;
mod owners;
mod search;
mod substitution;
mod terragrunt;
mod units;
mod variable_file;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use merging::{merge_payloads, message_naming};

use super::{Analysis, Session, WorkUnit};
use crate::source::Folder;
use crate::workspace::Environment;

/// The environments of each root module. A module may lie outside the searched folders.
type EnvironmentsByRoot = BTreeMap<PathBuf, Vec<Environment>>;

impl Session {
    /// A unit for each environment, and one for each root module that has none.
    pub(super) fn root_units(
        &self,
        folders: &[Folder],
        roots: &[PathBuf],
        analysis: &mut Analysis,
    ) -> Vec<WorkUnit> {
        let mut by_root = EnvironmentsByRoot::new();
        for root in roots {
            by_root.entry(root.clone()).or_default();
        }
        for (root, unit) in self.terragrunt_units(folders, analysis) {
            by_root.entry(root).or_default().push(unit);
        }
        self.units_of(by_root, folders, roots, analysis)
    }
}
