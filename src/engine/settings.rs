//! How a run is configured, whether by flags or by the configuration file.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::GlobSet;

use crate::catalog::Catalog;
use crate::finding::Severity;
use crate::rules::{self, Rule};
use crate::workspace::{Index, Inputs};

pub struct Settings {
    /// The rules that are on, each with its severity.
    pub rules: Vec<(&'static Rule, Severity)>,
    pub catalog: Cow<'static, Catalog>,
    pub near_limit: f64,
    pub excluded: Exclusions,
    pub inputs: Inputs,
    /// The names that `--var` sets.
    pub flag_variables: Vec<String>,
    /// Real paths of folders that may be read besides the repository.
    pub allowed_paths: Vec<PathBuf>,
    /// Also work out what only `inspect` shows.
    pub wants_detail: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rules: rules::ALL.iter().map(|rule| (rule, rule.info.severity)).collect(),
            catalog: Cow::Borrowed(Catalog::built_in()),
            near_limit: 0.9,
            excluded: Exclusions::default(),
            inputs: Inputs::default(),
            flag_variables: Vec::new(),
            allowed_paths: Vec::new(),
            wants_detail: false,
        }
    }
}

impl Settings {
    pub fn new_index(&self) -> Arc<Index> {
        let mut types = self.catalog.sink_types();
        types.extend(self.catalog.consumer_types());
        types.extend(super::crossplane::terraform_types());
        Arc::new(Index::new(types))
    }
}

/// Paths that are not analysed, and in which nothing is reported.
#[derive(Default)]
pub struct Exclusions {
    /// The patterns are relative to this.
    pub base: PathBuf,
    pub patterns: GlobSet,
}

impl Exclusions {
    pub fn covers(&self, path: &Path) -> bool {
        !self.patterns.is_empty()
            && path
                .strip_prefix(&self.base)
                .is_ok_and(|path| path.ancestors().any(|level| self.patterns.is_match(level)))
    }
}
