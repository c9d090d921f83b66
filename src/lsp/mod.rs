//! The language server: diagnostics, quick fixes, and sizes on hover and as inlay hints.

mod marks;
mod project;
mod requests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::RecvTimeoutError;
use lsp_server::{Connection, Message, Notification, Request};
use lsp_types::notification::{self as notified, Notification as _};
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Uri};
use serde_json::{Value, json};

use crate::cli::{Invocation, config};
use crate::engine::surroundings;
use crate::source::{Overlays, real_path};
use marks::{FileDiagnostic, Results};
use project::Project;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Not every editor watches files, so those that results depend on are looked at this often.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

struct Server<'a> {
    invocation: &'a Invocation,
    connection: Connection,
    /// Outside any repository, these bound what is read.
    workspace_folders: Vec<PathBuf>,
    buffers: Overlays,
    /// The address that the editor opened each file by, which may go through a link.
    addresses: BTreeMap<PathBuf, Uri>,
    projects: Vec<Project>,
    changed: BTreeSet<PathBuf>,
    published: BTreeMap<PathBuf, Vec<Diagnostic>>,
}

pub fn serve(invocation: &Invocation) -> Result<(), Failure> {
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start()?;
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "hoverProvider": true,
        "inlayHintProvider": true,
    });
    let info = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": info }))?;

    let listed = client["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let workspace_folders = listed.chain([&client["rootUri"]]).filter_map(|uri| path_of(uri.as_str()?)).collect();
    let (addresses, changed, published) = Default::default();
    Server {
        invocation,
        connection,
        workspace_folders,
        buffers: Overlays::new(),
        addresses,
        projects: Vec::new(),
        changed,
        published,
    }
    .run(&client)?;
    Ok(threads.join()?)
}

fn path_of(uri: &str) -> Option<PathBuf> {
    Some(real_path(&url::Url::parse(uri).ok()?.to_file_path().ok()?))
}

fn uri_of(path: &Path) -> Option<Uri> {
    // The URL standard leaves these as they are, and the URI standard does not.
    let escaped = ['[', ']', '|', '^']
        .iter()
        .fold(url::Url::from_file_path(path).ok()?.to_string(), |uri, &c| uri.replace(c, &format!("%{:02X}", c as u8)));
    escaped.parse().ok()
}

impl Server<'_> {
    fn run(mut self, client: &Value) -> Result<(), Failure> {
        let refreshes_hints = client["capabilities"]["workspace"]["inlayHint"]["refreshSupport"] == true;
        let mut next_poll = Instant::now() + POLL_INTERVAL;
        for serial in 0.. {
            match self.connection.receiver.recv_deadline(next_poll) {
                Ok(Message::Request(request)) if self.connection.handle_shutdown(&request)? => break,
                Ok(Message::Request(request)) => {
                    self.refresh()?;
                    self.connection.sender.send(requests::answer(&self, request).into())?;
                }
                Ok(Message::Notification(notification)) if notification.method == notified::Exit::METHOD => {
                    return Err("the editor sent exit before shutdown".into());
                }
                Ok(Message::Notification(notification)) => _ = self.notice(&notification),
                Ok(Message::Response(_)) => {}
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    let started = Instant::now();
                    self.changed.extend(self.projects.iter_mut().flat_map(Project::changed_on_disk));
                    // In a very large repository, looking must not become the main work.
                    next_poll = Instant::now() + POLL_INTERVAL.max(started.elapsed() * 50);
                }
            }
            // While the user types faster than this, only the latest text is analysed.
            if self.connection.receiver.is_empty() && self.refresh()? && refreshes_hints {
                self.connection.sender.send(
                    Request::new(format!("hints-{serial}").into(), "workspace/inlayHint/refresh".to_owned(), ()).into(),
                )?;
            }
        }
        Ok(())
    }

    /// A notification that is malformed, or about something that is no file, is passed over.
    fn notice(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        if method == notified::DidChangeWatchedFiles::METHOD {
            self.changed
                .extend(params["changes"].as_array()?.iter().filter_map(|change| path_of(change["uri"].as_str()?)));
            return Some(());
        }
        let uri = params["textDocument"]["uri"].as_str()?;
        let path = path_of(uri)?;
        let text = match method.as_str() {
            notified::DidOpenTextDocument::METHOD => {
                self.addresses.extend(uri.parse().ok().map(|uri| (path.clone(), uri)));
                self.adopt(&path);
                params["textDocument"]["text"].as_str()
            }
            notified::DidChangeTextDocument::METHOD => params["contentChanges"].as_array()?.last()?["text"].as_str(),
            notified::DidCloseTextDocument::METHOD => {
                self.buffers.remove(&path);
                None
            }
            notified::DidSaveTextDocument::METHOD => None,
            _ => return None,
        };
        self.buffers.extend(text.map(|text| (path.clone(), text.as_bytes().into())));
        self.changed.insert(path);
        Some(())
    }

    /// Makes sure that some project covers a file, with the configuration nearest to it.
    fn adopt(&mut self, file: &Path) {
        let known = self.projects.iter().map(|project| &project.folder).find(|folder| file.starts_with(folder));
        let around = self.workspace_folders.iter().find(|folder| file.starts_with(folder));
        let folder = known.cloned().unwrap_or_else(|| surroundings(file, around.map(PathBuf::as_path)));
        let scope = config::find(file, &folder).as_deref().and_then(Path::parent).unwrap_or(&folder).to_owned();
        if !self.projects.iter().any(|project| project.scope == scope) {
            self.projects.push(Project::new(folder, scope));
        }
    }

    fn results(&self) -> impl Iterator<Item = &Results> {
        self.projects.iter().flat_map(|project| project.results(&self.projects))
    }

    /// Analyses what has changed, and says whether anything had.
    fn refresh(&mut self) -> Result<bool, Failure> {
        let changed = std::mem::take(&mut self.changed);
        if changed.is_empty() {
            return Ok(false);
        }
        self.projects.iter_mut().for_each(|project| project.update(self.invocation, &self.buffers, &changed));
        let mut current: BTreeMap<PathBuf, Vec<Diagnostic>> = BTreeMap::new();
        for mark in self.marks() {
            current.entry(mark.path.clone()).or_default().push(mark.diagnostic.clone());
        }
        // An edited file always gets an answer, so that the editor knows that its text was seen.
        let edited = changed.iter().filter(|path| self.addresses.contains_key(*path));
        let differing =
            current.keys().chain(self.published.keys()).filter(|path| current.get(*path) != self.published.get(*path));
        for path in edited.chain(differing).collect::<BTreeSet<_>>() {
            let Some(uri) = self.address_of(path) else { continue };
            let params = PublishDiagnosticsParams::new(uri, current.get(path).cloned().unwrap_or_default(), None);
            self.connection
                .sender
                .send(Notification::new(notified::PublishDiagnostics::METHOD.to_owned(), params).into())?;
        }
        self.published = current;
        Ok(true)
    }

    fn address_of(&self, path: &Path) -> Option<Uri> {
        self.addresses.get(path).cloned().or_else(|| uri_of(path))
    }

    /// One mark for each rule and place, however many root modules give it.
    fn marks(&self) -> Vec<&FileDiagnostic> {
        let mut marks: Vec<&FileDiagnostic> = self.results().flat_map(|results| &results.marks).collect();
        marks.sort_by_key(|mark| (mark.identity(), mark.diagnostic.severity));
        marks.dedup_by(|a, b| a.identity() == b.identity());
        marks
    }
}
