//! Where a relative path leads under Terragrunt.

use std::path::{Path, PathBuf};

use crate::eval::Evaluator;
use crate::source::ReadError;

impl Evaluator<'_> {
    /// The folder that the running function's relative paths start from.
    pub(in crate::eval) fn base_folder(&self) -> &Path {
        match &self.scope(self.calling_scope).terragrunt {
            Some(file) => &file.folder,
            None => &self.root().folder,
        }
    }

    /// The folder that `abspath()` starts from. Terragrunt is taken to be started in the unit's.
    pub(in crate::eval) fn process_folder(&self) -> &Path {
        match self.inputs.terragrunt_unit() {
            Some(unit) if self.is_terragrunt(self.calling_scope) => unit.folder(),
            _ => &self.root().folder,
        }
    }

    /// Terraform runs in a copy of the module with the unit's files laid over it. This gives the
    /// unit's file if it has one for `path`.
    pub(in crate::eval) fn in_working_copy(&mut self, path: PathBuf) -> PathBuf {
        let Some(unit) = self.inputs.terragrunt_unit() else {
            return path;
        };
        let Ok(relative) = path.strip_prefix(&self.root().folder) else {
            return path;
        };
        if self.is_terragrunt(self.calling_scope) {
            return path;
        }
        let own = unit.folder().join(relative);
        self.look_at(&own);
        let sources = &self.workspace.sources;
        match sources.resolve(&own) {
            Ok(real) if sources.is_file(&real) || !sources.has_entry(&path) => own,
            Err(ReadError::MissingAndIgnored) if !sources.has_entry(&path) => own,
            _ => path,
        }
    }
}
