//! Sends the diagnostics that the editor does not have yet.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lsp_server::Notification;
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{Diagnostic, PublishDiagnosticsParams};

use super::results::MergedDiagnostic;
use super::server::Server;

impl Server<'_> {
    /// One diagnostic for each rule and place, however many root modules give it.
    pub fn diagnostics(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<MergedDiagnostic<'_>> {
        let all = self.results().flat_map(|results| &results.diagnostics);
        MergedDiagnostic::merge(all.filter(|found| is_wanted(&found.path)))
    }

    /// What is known so far. Other files keep their diagnostics until the analysis is complete.
    pub fn publish_edited_files(&mut self) {
        for path in std::mem::take(&mut self.awaiting_diagnostics) {
            let merged = self.diagnostics(|other| other == path);
            let current: Vec<_> = merged.iter().map(MergedDiagnostic::diagnostic).collect();
            self.publish(&path, current.clone());
            self.published.insert(path, current);
        }
    }

    pub fn publish_all(&mut self) {
        let mut current: BTreeMap<PathBuf, Vec<Diagnostic>> = BTreeMap::new();
        for found in self.diagnostics(|_| true) {
            let in_file = current.entry(found.strongest.path.clone()).or_default();
            in_file.push(found.diagnostic());
        }
        let mut due = std::mem::take(&mut self.awaiting_diagnostics);
        self.published.retain(|_, shown| !shown.is_empty());
        for path in current.keys().chain(self.published.keys()) {
            if current.get(path) != self.published.get(path) {
                due.insert(path.clone());
            }
        }
        for path in due {
            self.publish(&path, current.get(&path).cloned().unwrap_or_default());
        }
        self.published = current;
        self.client.announce_analysis();
    }

    fn publish(&self, path: &Path, diagnostics: Vec<Diagnostic>) {
        let Some(address) = self.buffers.address_of(path) else {
            return;
        };
        let version = self.buffers.version_of(path);
        let params = PublishDiagnosticsParams::new(address, diagnostics, version);
        let method = PublishDiagnostics::METHOD.to_owned();
        self.client.send(Notification::new(method, params));
    }
}
