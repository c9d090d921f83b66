//! The editor: what it can do, and what it is told.

use std::path::PathBuf;

use lsp_server::{Connection, Message, Notification, Request};
use lsp_types::notification::{DidChangeWatchedFiles, Notification as _};
use lsp_types::request::{InlayHintRefreshRequest, RegisterCapability, Request as _};
use serde_json::{Value, json};

use super::uri;

pub struct Client {
    pub connection: Connection,
    /// Outside any repository, these bound what is read.
    pub workspace_folders: Vec<PathBuf>,
    pub has_preview: bool,
    pub watches_files: bool,
    refreshes_hints: bool,
    requests_sent: u64,
}

impl Client {
    /// `params` are those of `initialize`.
    pub fn new(connection: Connection, params: &Value) -> Self {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        let addresses = folders.map(|folder| &folder["uri"]);
        let workspace = &params["capabilities"]["workspace"];
        Self {
            connection,
            workspace_folders: addresses
                .chain([&params["rootUri"]])
                .filter_map(|address| uri::to_path(address.as_str()?))
                .collect(),
            has_preview: params["initializationOptions"]["preview"] == true,
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            requests_sent: 0,
        }
    }

    /// If the editor is gone, the end of its input stops the server.
    pub fn send(&self, message: impl Into<Message>) {
        _ = self.connection.sender.send(message.into());
    }

    pub fn has_spoken(&self) -> bool {
        !self.connection.receiver.is_empty()
    }

    /// A payload may read a file of any name.
    pub fn register_for_file_events(&mut self) {
        if self.watches_files {
            let registration = json!({
                "id": "files",
                "method": DidChangeWatchedFiles::METHOD,
                "registerOptions": { "watchers": [{ "globPattern": "**/*" }] },
            });
            let params = json!({ "registrations": [registration] });
            self.request(RegisterCapability::METHOD, params);
        }
    }

    pub fn announce_analysis(&mut self) {
        if self.refreshes_hints {
            self.request(InlayHintRefreshRequest::METHOD, Value::Null);
        }
        if self.has_preview {
            let method = "tfpayload/didAnalyse".to_owned();
            self.send(Notification::new(method, json!({})));
        }
    }

    fn request(&mut self, method: &str, params: Value) {
        self.requests_sent += 1;
        let id = format!("tfpayload-{}", self.requests_sent);
        self.send(Request::new(id.into(), method.to_owned(), params));
    }
}
