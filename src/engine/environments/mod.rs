//! Decides which environments each root module is analysed in, and what each gives it.

mod inputs;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Session, WorkUnit};
use crate::workspace::Environment;

/// The environments of each root module. A module may lie outside the searched folders.
type EnvironmentsByRoot = BTreeMap<PathBuf, Vec<Environment>>;

impl Session {
    /// A unit for each environment, and one for each root module that has none.
    pub(super) fn root_units(&self, roots: &[PathBuf]) -> Vec<WorkUnit> {
        let mut by_root = EnvironmentsByRoot::new();
        for root in roots {
            by_root.entry(root.clone()).or_default();
        }
        let mut units = Vec::new();
        for (root, environments) in by_root {
            if environments.is_empty() {
                units.push(WorkUnit::Root(root.clone(), None));
            }
            for environment in environments {
                units.push(WorkUnit::Root(root.clone(), Some(Arc::new(environment))));
            }
        }
        units.sort();
        units
    }
}
