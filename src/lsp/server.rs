//! The worker's loop, which decides what is done next.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::RecvTimeoutError;
use lsp_server::{ErrorCode, Message, RequestId, Response};
use lsp_types::Diagnostic;
use lsp_types::notification::{Exit, Notification as _};
use lsp_types::request::{Request as _, Shutdown};

use super::ServerError;
use super::buffers::Buffers;
use super::client::Client;
use super::project::{EditorState, Project};
use super::requests::Question;
use super::results::EditorResults;
use super::transport::{Job, RunningJob, cancelled_request};
use crate::config::Overrides;
use crate::engine::{ChangedPaths, bears_on_discovery, surroundings};
use crate::source::{disk, repository_root};
use crate::workspace::{Cancellation, is_configuration};

/// The files that results depend on are looked at this often.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// An editor that reports changes may still leave out those beyond its own folders.
const POLL_INTERVAL_WITH_EVENTS: Duration = Duration::from_secs(5);

pub struct Server<'a> {
    overrides: &'a Overrides,
    pub client: Client,
    running: RunningJob,
    pub buffers: Buffers,
    /// None lies inside another.
    pub projects: Vec<Project>,
    /// What the projects have not been told of yet.
    pub changed: ChangedPaths,
    /// An edited file always gets diagnostics, so that the editor knows that its text was seen.
    pub awaiting_diagnostics: BTreeSet<PathBuf>,
    /// Something has changed since the diagnostics of all files were published.
    is_outdated: bool,
    pub questions: Vec<Question>,
    pub published: BTreeMap<PathBuf, Vec<Diagnostic>>,
    next_poll: Instant,
}

impl<'a> Server<'a> {
    pub fn new(overrides: &'a Overrides, client: Client, running: RunningJob) -> Self {
        Self {
            overrides,
            client,
            running,
            buffers: Buffers::default(),
            projects: Vec::new(),
            changed: ChangedPaths::default(),
            awaiting_diagnostics: BTreeSet::new(),
            is_outdated: false,
            questions: Vec::new(),
            published: BTreeMap::new(),
            next_poll: Instant::now() + POLL_INTERVAL,
        }
    }

    pub fn run(mut self) -> Result<(), ServerError> {
        let receiver = self.client.connection.receiver.clone();
        loop {
            let mut queue = VecDeque::new();
            if !self.is_outdated && self.questions.is_empty() {
                match receiver.recv_deadline(self.next_poll) {
                    Ok(message) => queue.push_back(message),
                    Err(RecvTimeoutError::Timeout) => self.poll(),
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
            }
            queue.extend(receiver.try_iter());
            if self.take_in(&mut queue)?.is_break() {
                self.wait_for_exit(queue.into_iter().chain(&receiver));
                return Ok(());
            }
            self.note_changes();
            self.take_next_step();
        }
    }

    /// Breaks at `shutdown`, and leaves the rest in the queue.
    fn take_in(&mut self, queue: &mut VecDeque<Message>) -> Result<ControlFlow<()>, ServerError> {
        let mut cancelled = BTreeSet::new();
        for message in queue.iter() {
            if let Message::Notification(notification) = message {
                cancelled.extend(cancelled_request(notification));
            }
        }
        self.drop_questions(ErrorCode::RequestCanceled, |it| cancelled.contains(&it.id));
        while let Some(message) = queue.pop_front() {
            match message {
                Message::Request(request) if request.method == Shutdown::METHOD => {
                    self.drop_questions(ErrorCode::RequestCanceled, |_| true);
                    self.client.send(Response::new_ok(request.id, ()));
                    return Ok(ControlFlow::Break(()));
                }
                Message::Request(request) if cancelled.contains(&request.id) => {
                    self.refuse(request.id, ErrorCode::RequestCanceled);
                }
                Message::Request(request) => self.take_request(request),
                Message::Notification(notice) if notice.method == Exit::METHOD => {
                    return Err("the editor sent exit before shutdown".into());
                }
                Message::Notification(notice) => self.notice(&notice),
                Message::Response(_) => {}
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// After `shutdown`, the protocol has requests refused and everything else passed over.
    fn wait_for_exit(&self, messages: impl Iterator<Item = Message>) {
        for message in messages {
            match message {
                Message::Notification(notice) if notice.method == Exit::METHOD => break,
                Message::Request(request) => self.refuse(request.id, ErrorCode::InvalidRequest),
                Message::Notification(_) | Message::Response(_) => {}
            }
        }
    }

    /// Messages are read between steps.
    fn take_next_step(&mut self) {
        if self.is_analysed() && self.is_outdated {
            self.is_outdated = false;
            self.publish_all();
        } else if !self.awaiting_diagnostics.is_empty() {
            self.analyse_for_edited_files();
        } else if let Some(ready) = self.questions.iter().position(|it| self.can_answer(it)) {
            let question = self.questions.remove(ready);
            self.answer(question);
        } else if self.is_outdated {
            let state = EditorState::new(self.overrides, &self.buffers, self.start_analysis());
            for project in &mut self.projects {
                let stale = project.units.stale();
                project.analyse(stale, &state, &|| self.client.has_spoken());
            }
        }
    }

    /// Where many units read a file, the user need not wait for them all.
    fn analyse_for_edited_files(&mut self) {
        let state = EditorState::new(self.overrides, &self.buffers, self.start_analysis());
        for project in &mut self.projects {
            let urgent = project.units.most_telling(&self.awaiting_diagnostics);
            project.analyse(urgent, &state, &|| false);
        }
        if !state.cancellation.is_requested() && !self.is_analysed() {
            self.publish_edited_files();
        }
    }

    fn start_analysis(&self) -> Cancellation {
        self.running.start(Job {
            request: None,
            is_outdated_by_edits: true,
        })
    }

    pub fn state_for(&self, job: Job) -> EditorState<'_> {
        EditorState::new(self.overrides, &self.buffers, self.running.start(job))
    }

    pub fn is_analysed(&self) -> bool {
        self.projects.iter().all(|it| it.units.are_fresh())
    }

    /// Has the projects find out which of their results no longer hold.
    pub fn note_changes(&mut self) {
        let mut changed = std::mem::take(&mut self.changed);
        self.buffers.encode(&mut changed);
        // Discovery leaves its results in the index, so it is never cancelled.
        let state = EditorState::new(self.overrides, &self.buffers, Cancellation::default());
        for project in &mut self.projects {
            self.is_outdated |= project.note_changes(&changed, &state);
        }
        self.is_outdated |= !self.awaiting_diagnostics.is_empty();
    }

    fn poll(&mut self) {
        let started = Instant::now();
        for project in &mut self.projects {
            project.watcher.look_at_all(&mut self.changed);
        }
        let interval = if self.client.watches_files {
            POLL_INTERVAL_WITH_EVENTS
        } else {
            POLL_INTERVAL
        };
        // In a very large repository, looking must not become the main work.
        self.next_poll = Instant::now() + interval.max(started.elapsed() * 50);
    }

    pub fn drop_questions(&mut self, code: ErrorCode, is_dropped: impl Fn(&Question) -> bool) {
        let dropped: Vec<Question> = self.questions.extract_if(.., |it| is_dropped(it)).collect();
        for question in dropped {
            self.refuse(question.id, code);
        }
    }

    pub fn refuse(&self, id: RequestId, code: ErrorCode) {
        let message = match code {
            ErrorCode::RequestCanceled => "the request was cancelled",
            ErrorCode::ContentModified => "the text has changed",
            ErrorCode::MethodNotFound => "the method or command is not supported",
            ErrorCode::InvalidParams => "expected a document and a position or range",
            _ => "the server has been shut down",
        };
        let response = Response::new_err(id, code as i32, message.to_owned());
        self.client.send(response);
    }

    /// Makes sure that a project checks a file, if that can have to do with Terraform.
    pub fn cover(&mut self, file: &Path) {
        let covers = |project: &&mut Project| file.starts_with(&project.folder);
        if let Some(project) = self.projects.iter_mut().find(covers) {
            return project.include(file);
        }
        let mut folders = self.client.workspace_folders.iter();
        let around = folders.find(|folder| file.starts_with(folder));
        let folder = surroundings(file, around.map(PathBuf::as_path));
        // A note in the home folder must not start a scan of everything under that.
        let is_stray = around.is_none()
            && repository_root(file).is_none()
            && !disk::folder_holds(&folder, is_configuration);
        if is_stray && !bears_on_discovery(file) {
            return;
        }
        let mut project = Project::new(folder.clone());
        let is_inside = |other: &mut Project| other.folder.starts_with(&folder);
        for inner in self.projects.extract_if(.., is_inside) {
            project.take_over(inner);
        }
        project.include(file);
        self.projects.push(project);
    }

    /// Those that still hold.
    pub fn results(&self) -> impl Iterator<Item = &EditorResults> {
        self.projects.iter().flat_map(Project::results)
    }
}
