//! Takes note of what the editor reports. Nothing is analysed here, so queued edits merge.

use std::path::Path;

use lsp_server::{ErrorCode, Notification};
use lsp_types::FileChangeType;
use lsp_types::notification::{self as notified, Notification as _};
use serde_json::{Value, json};

use super::server::Server;
use super::uri;
use crate::source::disk;

impl Server<'_> {
    /// A notification that is malformed, or about something that is no file, is passed over.
    pub fn notice(&mut self, Notification { method, params }: &Notification) {
        if method == notified::DidChangeWatchedFiles::METHOD {
            for event in params["changes"].as_array().into_iter().flatten() {
                if let Some(path) = event["uri"].as_str().and_then(uri::to_path) {
                    self.notice_on_disk(&path, event["type"] != json!(FileChangeType::CHANGED));
                }
            }
            return;
        }
        let document = &params["textDocument"];
        let Some(address) = document["uri"].as_str() else {
            return;
        };
        let Some(path) = uri::to_path(address) else {
            return;
        };
        match method.as_str() {
            notified::DidOpenTextDocument::METHOD => {
                self.cover(&path);
                self.buffers.note_address(&path, address);
                self.notice_text(&path, document, document);
                self.notice_if_unsaved(&path);
            }
            notified::DidChangeTextDocument::METHOD => {
                let changes = params["contentChanges"].as_array();
                if let Some(latest) = changes.and_then(|changes| changes.last()) {
                    self.notice_text(&path, document, latest);
                }
            }
            notified::DidCloseTextDocument::METHOD => {
                self.buffers.close(&path);
                self.notice_edit(&path);
                self.notice_if_unsaved(&path);
            }
            notified::DidSaveTextDocument::METHOD => self.notice_on_disk(&path, false),
            _ => {}
        }
    }

    fn notice_text(&mut self, path: &Path, document: &Value, content: &Value) {
        let Some(text) = content["text"].as_str() else {
            return;
        };
        let version = document["version"].as_i64();
        let version = version.and_then(|number| number.try_into().ok());
        self.buffers.set(path, text, version);
        self.notice_edit(path);
    }

    fn notice_edit(&mut self, path: &Path) {
        self.drop_questions(ErrorCode::ContentModified, |it| it.is_outdated_by(path));
        self.changed.all.insert(path.to_owned());
        self.awaiting_diagnostics.insert(path.to_owned());
    }

    /// A file that is only in the editor comes and goes with its buffer.
    fn notice_if_unsaved(&mut self, path: &Path) {
        if disk::path_kind(path).is_err() {
            self.changed.add_entry(path.to_owned());
        }
    }

    fn notice_on_disk(&mut self, path: &Path, may_have_come_or_gone: bool) {
        for project in &mut self.projects {
            project.watcher.look_round(path, &mut self.changed);
        }
        // Times on disk are too coarse to show every change.
        if may_have_come_or_gone {
            self.changed.add_entry(path.to_owned());
        } else if !disk::is_folder(path) {
            self.changed.all.insert(path.to_owned());
        }
    }
}
