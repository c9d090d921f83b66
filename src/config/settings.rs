//! What a root module is checked with.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashSet;
use globset::GlobSet;

use super::EnvironmentBlock;
use crate::catalog::Catalog;
use crate::check::Rule;
use crate::finding::Severity;
use crate::machine::Images;
use crate::rules;
use crate::workspace::RootInputs;

#[derive(Clone)]
pub struct Settings {
    /// The rules that are on, each with its severity.
    pub rules: Vec<(&'static Rule, Severity)>,
    /// Set if it is not the built-in one.
    catalog: Option<Catalog>,
    /// The families of images that the configuration declares.
    pub images: Images,
    /// The share of a limit from which a payload is near it.
    pub near_limit: f64,
    /// Its assignments end with one for each of the flags'.
    pub inputs: RootInputs,
    pub environments: Vec<EnvironmentBlock>,
    /// The configuration names variable files for every root module.
    pub has_variable_files: bool,
    pub(super) excluded: Exclusions,
    sink_types: OnceLock<HashSet<String>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rules: rules::ALL
                .iter()
                .map(|rule| (rule, rule.info.severity))
                .collect(),
            catalog: None,
            images: Images::default(),
            near_limit: 0.9,
            inputs: RootInputs::default(),
            environments: Vec::new(),
            has_variable_files: false,
            excluded: Exclusions::default(),
            sink_types: OnceLock::new(),
        }
    }
}

impl Settings {
    pub fn catalog(&self) -> &Catalog {
        self.catalog.as_ref().unwrap_or_else(|| Catalog::built_in())
    }

    pub fn catalog_mut(&mut self) -> &mut Catalog {
        self.catalog
            .get_or_insert_with(|| Catalog::built_in().clone())
    }

    /// The resource and provider types that hold a sink. Ask only once the catalogue is complete.
    pub fn sink_types(&self) -> &HashSet<String> {
        self.sink_types.get_or_init(|| self.catalog().sink_types())
    }
}

/// Paths that are not analysed, and in which nothing is reported.
#[derive(Clone, Default)]
pub(super) struct Exclusions {
    /// The patterns are relative to this.
    pub base: PathBuf,
    pub patterns: GlobSet,
}

impl Exclusions {
    pub fn cover(&self, path: &Path) -> bool {
        if self.patterns.is_empty() {
            return false;
        }
        let Ok(relative) = path.strip_prefix(&self.base) else {
            return false;
        };
        relative
            .ancestors()
            .any(|level| self.patterns.is_match(level))
    }
}
