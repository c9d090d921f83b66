//! What the repository's calls say of a module that is analysed by itself.

use super::Evaluator;
use crate::workspace::{Calls, Definition};

impl<'w> Evaluator<'w> {
    /// Whether the root module is called, and every call sets this variable.
    pub(super) fn every_call_sets(&mut self, variable: &str) -> bool {
        let calls = self.calls_of_root();
        !calls.is_empty() && calls.iter().all(|call| call.expr(variable).is_some())
    }

    pub fn root_is_called(&mut self) -> bool {
        !self.calls_of_root().is_empty()
    }

    fn calls_of_root(&mut self) -> &[Definition<'w>] {
        let folder = &self.root().folder;
        self.calls_of_root.get_or_init(|| {
            if self.inputs.calls == Calls::None {
                return Vec::new();
            }
            self.touched.extend(self.workspace.callers(folder));
            self.workspace.calls_of(folder)
        })
    }
}
