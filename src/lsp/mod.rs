//! The language server: diagnostics, quick fixes, and sizes on hover and as inlay hints.

mod buffers;
mod positions;
mod project;
mod requests;
mod results;
mod uri;
mod watcher;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::RecvTimeoutError;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notified, Notification as _};
use lsp_types::request::{Request as _, Shutdown};
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Uri};
use serde_json::{Value, json};

use crate::config::Overrides;
use crate::engine::surroundings;
use buffers::Buffers;
use project::Project;
use results::{EditorResults, MergedDiagnostic};

type ServerError = Box<dyn std::error::Error + Send + Sync>;

/// The files that results depend on are looked at this often.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

struct Server<'a> {
    overrides: &'a Overrides,
    connection: Connection,
    /// Outside any repository, these bound what is read.
    workspace_folders: Vec<PathBuf>,
    /// Whether the editor can be asked to fetch its inlay hints again.
    refreshes_hints: bool,
    requests_sent: u64,
    buffers: Buffers,
    /// The address that the editor opened each file by, which may go through a link.
    addresses: BTreeMap<PathBuf, Uri>,
    /// None lies inside another.
    projects: Vec<Project>,
    changed: BTreeSet<PathBuf>,
    published: BTreeMap<PathBuf, Vec<Diagnostic>>,
}

pub fn serve(overrides: &Overrides) -> Result<(), ServerError> {
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start()?;
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "hoverProvider": true,
        "inlayHintProvider": true,
    });
    let info = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(
        id,
        json!({ "capabilities": capabilities, "serverInfo": info }),
    )?;

    let server = Server {
        overrides,
        connection,
        workspace_folders: workspace_folders(&client),
        refreshes_hints: client["capabilities"]["workspace"]["inlayHint"]["refreshSupport"] == true,
        requests_sent: 0,
        buffers: Buffers::default(),
        addresses: BTreeMap::new(),
        projects: Vec::new(),
        changed: BTreeSet::new(),
        published: BTreeMap::new(),
    };
    server.run()?;
    Ok(threads.join()?)
}

fn workspace_folders(client: &Value) -> Vec<PathBuf> {
    let mut folders = paths_in(&client["workspaceFolders"]);
    folders.extend(client["rootUri"].as_str().and_then(uri::to_path));
    folders
}

/// The paths of a list of objects that each have a `uri`.
fn paths_in(list: &Value) -> Vec<PathBuf> {
    let items = list.as_array().into_iter().flatten();
    items
        .filter_map(|item| uri::to_path(item["uri"].as_str()?))
        .collect()
}

impl Server<'_> {
    fn run(mut self) -> Result<(), ServerError> {
        let mut next_poll = Instant::now() + POLL_INTERVAL;
        loop {
            match self.connection.receiver.recv_deadline(next_poll) {
                Ok(Message::Request(request)) if request.method == Shutdown::METHOD => {
                    self.send(Response::new_ok(request.id, ()))?;
                    return self.wait_for_exit();
                }
                Ok(Message::Request(request)) => {
                    self.refresh()?;
                    self.send(requests::answer(&self, request))?;
                }
                Ok(Message::Notification(notification)) => self.notice(&notification)?,
                Ok(Message::Response(_)) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => next_poll = self.poll(),
            }
            // While the user types faster than this, only the latest text is analysed.
            if self.connection.receiver.is_empty() && !self.changed.is_empty() {
                self.refresh()?;
                self.refresh_hints()?;
            }
        }
    }

    /// After `shutdown`, the protocol has requests refused and everything else passed over.
    fn wait_for_exit(&self) -> Result<(), ServerError> {
        for message in &self.connection.receiver {
            match message {
                Message::Notification(notice) if notice.method == notified::Exit::METHOD => break,
                Message::Request(request) => {
                    let message = "the server has been shut down".to_owned();
                    let code = ErrorCode::InvalidRequest as i32;
                    self.send(Response::new_err(request.id, code, message))?;
                }
                Message::Notification(_) | Message::Response(_) => {}
            }
        }
        Ok(())
    }

    fn send(&self, message: impl Into<Message>) -> Result<(), ServerError> {
        Ok(self.connection.sender.send(message.into())?)
    }

    /// Looks for changes on disk, and says when to look again.
    fn poll(&mut self) -> Instant {
        let started = Instant::now();
        for project in &mut self.projects {
            self.changed.extend(project.watcher.poll());
        }
        // In a very large repository, looking must not become the main work.
        Instant::now() + POLL_INTERVAL.max(started.elapsed() * 50)
    }

    fn notice(
        &mut self,
        Notification { method, params }: &Notification,
    ) -> Result<(), ServerError> {
        match method.as_str() {
            notified::Exit::METHOD => return Err("the editor sent exit before shutdown".into()),
            notified::DidChangeWatchedFiles::METHOD => {
                self.changed.extend(paths_in(&params["changes"]))
            }
            _ => self.notice_document(method, params),
        }
        Ok(())
    }

    /// A notification that is malformed, or about something that is no file, is passed over.
    fn notice_document(&mut self, method: &str, params: &Value) {
        let Some(address) = params["textDocument"]["uri"].as_str() else {
            return;
        };
        let Some(path) = uri::to_path(address) else {
            return;
        };
        match method {
            notified::DidOpenTextDocument::METHOD => {
                if let Ok(address) = address.parse() {
                    self.addresses.insert(path.clone(), address);
                }
                self.project_for(&path).include(&path);
                self.set_buffer(&path, &params["textDocument"]);
            }
            notified::DidChangeTextDocument::METHOD => {
                let changes = params["contentChanges"].as_array();
                let Some(latest) = changes.and_then(|changes| changes.last()) else {
                    return;
                };
                self.set_buffer(&path, latest);
            }
            notified::DidCloseTextDocument::METHOD => self.buffers.close(&path),
            notified::DidSaveTextDocument::METHOD => {}
            _ => return,
        }
        self.changed.insert(path);
    }

    fn set_buffer(&mut self, path: &Path, document: &Value) {
        if let Some(text) = document["text"].as_str() {
            self.buffers.set(path, text);
        }
    }

    /// The project that covers a file, which is started if there is none.
    fn project_for(&mut self, file: &Path) -> &mut Project {
        if let Some(known) = self
            .projects
            .iter()
            .position(|project| file.starts_with(&project.folder))
        {
            return &mut self.projects[known];
        }
        let around = self
            .workspace_folders
            .iter()
            .find(|folder| file.starts_with(folder));
        let folder = surroundings(file, around.map(PathBuf::as_path));
        let mut project = Project::new(folder.clone());
        for inner in self
            .projects
            .extract_if(.., |other| other.folder.starts_with(&folder))
        {
            project.take_over(inner);
        }
        self.projects.push_mut(project)
    }

    fn results(&self) -> impl Iterator<Item = &EditorResults> {
        self.projects.iter().flat_map(Project::results)
    }

    /// One diagnostic for each rule and place, however many root modules give it.
    fn diagnostics(&self) -> Vec<MergedDiagnostic<'_>> {
        MergedDiagnostic::merge(self.results().flat_map(|results| &results.diagnostics))
    }

    /// Analyses what has changed, and publishes the diagnostics that differ.
    fn refresh(&mut self) -> Result<(), ServerError> {
        let changed = std::mem::take(&mut self.changed);
        if changed.is_empty() {
            return Ok(());
        }
        self.buffers.encode(&changed);
        for project in &mut self.projects {
            project.update(self.overrides, &self.buffers, &changed);
        }
        let mut current: BTreeMap<PathBuf, Vec<Diagnostic>> = BTreeMap::new();
        for found in self.diagnostics() {
            current
                .entry(found.strongest.path.clone())
                .or_default()
                .push(found.diagnostic());
        }
        // An edited file always gets an answer, so that the editor knows that its text was seen.
        let mut due: BTreeSet<&PathBuf> = changed
            .iter()
            .filter(|path| self.addresses.contains_key(*path))
            .collect();
        let known = current.keys().chain(self.published.keys());
        due.extend(known.filter(|path| current.get(*path) != self.published.get(*path)));
        for path in due {
            self.publish(path, current.get(path).cloned().unwrap_or_default())?;
        }
        self.published = current;
        Ok(())
    }

    fn publish(&self, path: &Path, diagnostics: Vec<Diagnostic>) -> Result<(), ServerError> {
        let Some(address) = self.address_of(path) else {
            return Ok(());
        };
        let params = PublishDiagnosticsParams::new(address, diagnostics, None);
        self.send(Notification::new(
            notified::PublishDiagnostics::METHOD.to_owned(),
            params,
        ))
    }

    fn refresh_hints(&mut self) -> Result<(), ServerError> {
        if !self.refreshes_hints {
            return Ok(());
        }
        self.requests_sent += 1;
        let id = format!("hints-{}", self.requests_sent);
        self.send(Request::new(
            id.into(),
            "workspace/inlayHint/refresh".to_owned(),
            (),
        ))
    }

    fn address_of(&self, path: &Path) -> Option<Uri> {
        self.addresses
            .get(path)
            .cloned()
            .or_else(|| uri::from_path(path))
    }
}
