//! Holds each of the editor's questions until the results that it needs are there.

use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, Request, RequestId, Response};
use lsp_types::request::{
    CodeActionRequest, Completion, ExecuteCommand, GotoDefinition, HoverRequest, InlayHintRequest,
    Request as _,
};
use lsp_types::{Position, Range};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::positions::EditorFiles;
use super::project::{EditorState, Project};
use super::server::Server;
use super::transport::Job;
use super::{completion, definition, fixes, hover, preview, sizes, uri};
use crate::engine::{ProbedCall, Session, WorkUnit, bears_on_discovery};
use crate::source::SourceFile;
use crate::workspace::is_configuration;

/// The units whose calls of a template are asked about it.
const MOST_READERS: usize = 16;

pub struct Question {
    pub id: RequestId,
    topic: Topic,
    /// Empty if it is about no file.
    path: PathBuf,
    /// A position is an empty range.
    range: Range,
}

enum Topic {
    Completion,
    Definition,
    Hover,
    InlayHints,
    QuickFixes,
    /// With the id of a choice.
    Preview(Option<String>),
    EndOfAnalysis,
}

/// A file that is asked about, in a session of its own.
pub struct AskedFile<'a> {
    pub project: &'a Project,
    pub session: &'a Session,
    pub files: EditorFiles<'a>,
    pub file: &'a SourceFile,
    pub offset: usize,
}

impl Question {
    /// `None` if it is about something that is no file.
    fn of(Request { id, method, params }: Request) -> Result<Option<Self>, ErrorCode> {
        let mut params = &params;
        let mut method = method.as_str();
        if method == ExecuteCommand::METHOD && params["command"] == preview::COMMAND {
            (method, params) = (preview::METHOD, &params["arguments"][0]);
        }
        let topic = match method {
            Completion::METHOD => Topic::Completion,
            GotoDefinition::METHOD => Topic::Definition,
            HoverRequest::METHOD => Topic::Hover,
            InlayHintRequest::METHOD => Topic::InlayHints,
            CodeActionRequest::METHOD => Topic::QuickFixes,
            preview::METHOD => Topic::Preview(params["id"].as_str().map(str::to_owned)),
            "tfpayload/finishAnalysis" => {
                return Ok(Some(Self {
                    id,
                    topic: Topic::EndOfAnalysis,
                    path: PathBuf::new(),
                    range: Range::default(),
                }));
            }
            _ => return Err(ErrorCode::MethodNotFound),
        };
        let range = match (Position::deserialize(&params["position"]), &topic) {
            (Ok(at), _) => Range::new(at, at),
            (Err(_), Topic::Preview(_)) => Range::default(),
            _ => Range::deserialize(&params["range"]).or(Err(ErrorCode::InvalidParams))?,
        };
        let address = params["textDocument"]["uri"].as_str();
        let path = uri::to_path(address.ok_or(ErrorCode::InvalidParams)?);
        Ok(path.map(|path| Self {
            id,
            topic,
            path,
            range,
        }))
    }

    pub fn is_outdated_by(&self, edited: &Path) -> bool {
        self.path == edited && !matches!(self.topic, Topic::Preview(_))
    }
}

impl Server<'_> {
    pub fn take_request(&mut self, request: Request) {
        let id = request.id.clone();
        let question = match Question::of(request) {
            Ok(Some(question)) => question,
            Ok(None) => return self.client.send(Response::new_ok(id, ())),
            Err(code) => return self.refuse(id, code),
        };
        if matches!(question.topic, Topic::Preview(_)) {
            self.cover(&question.path);
        }
        // The user types on meanwhile, and the editor filters the answer by what follows.
        if matches!(question.topic, Topic::Completion) {
            self.note_changes();
            if self.can_answer(&question) {
                return self.answer(question);
            }
        }
        self.questions.push(question);
    }

    /// What a template is given is evaluated afresh, so that needs only to know who reads it.
    pub fn can_answer(&self, question: &Question) -> bool {
        let knows_readers = |project: &Project| project.units.knows_readers_of(&question.path);
        match question.topic {
            Topic::Hover if bears_on_discovery(&question.path) => self.is_analysed(),
            Topic::Completion | Topic::Definition | Topic::Hover => {
                self.projects.iter().all(knows_readers)
            }
            _ => self.is_analysed(),
        }
    }

    pub fn answer(&self, question: Question) {
        let Question {
            id,
            topic,
            path,
            range,
        } = question;
        let state = self.state_for(Job {
            request: Some(id.clone()),
            is_outdated_by_edits: matches!(topic, Topic::QuickFixes),
        });
        let ask = |handler: &dyn Fn(&AskedFile) -> Option<Value>| {
            let mut projects = self.projects.iter();
            projects.find_map(|project| ask_project(project, &state, &path, range.start, handler))
        };
        let answer = match &topic {
            Topic::Completion => ask(&completion::in_template),
            Topic::Definition => ask(&definition::find),
            Topic::Hover => ask(&hover::in_template).or(Some(sizes::hover(self, &path, range))),
            Topic::InlayHints => Some(sizes::inlay_hints(self, &path, range)),
            Topic::QuickFixes => Some(fixes::code_actions(self, &state, &path, range)),
            Topic::Preview(chosen) => ask(&|asked| preview::of(asked, chosen.as_deref())),
            Topic::EndOfAnalysis => None,
        };
        if !state.cancellation.is_requested() {
            self.client.send(Response::new_ok(id, answer));
        } else if matches!(topic, Topic::QuickFixes) {
            self.refuse(id, ErrorCode::ContentModified);
        } else {
            self.refuse(id, ErrorCode::RequestCanceled);
        }
    }
}

fn ask_project(
    project: &Project,
    state: &EditorState,
    path: &Path,
    at: Position,
    handler: &dyn Fn(&AskedFile) -> Option<Value>,
) -> Option<Value> {
    let session = project.open(state, Some(path))?;
    let files = state.files(&session);
    let file = session.sources().read(path).ok()?;
    handler(&AskedFile {
        project,
        session: &session,
        files,
        file,
        offset: files.offset(file, at),
    })
}

impl<'a> AskedFile<'a> {
    /// The units that may read the file: those that are applied, and then those that are only
    /// modules which the repository calls.
    fn readers(&self) -> [Vec<&'a WorkUnit>; 2] {
        let is_applied = |unit: &&WorkUnit| {
            let is_called = |root| self.session.workspace.is_called(root);
            unit.environment_name().is_some() || !unit.root().is_none_or(is_called)
        };
        let readers = self.project.units.readers_of(&self.file.path);
        let (applied, called) = readers.partition(is_applied);
        [applied, called]
    }

    /// How many readers are not asked.
    pub fn readers_left_out(&self) -> usize {
        let [applied, _] = self.readers();
        applied.len().saturating_sub(MOST_READERS)
    }

    /// Asks the first readers. A module is asked by itself only if its callers give no answer.
    pub fn ask_readers<T: Send>(
        &self,
        ask: impl Fn(&WorkUnit) -> Vec<T> + Sync,
    ) -> Vec<(&'a WorkUnit, T)> {
        let answers_of = |unit: &'a WorkUnit| ask(unit).into_iter().map(move |it| (unit, it));
        for readers in self.readers() {
            let first = readers.into_par_iter().take(MOST_READERS);
            let answers: Vec<_> = first.flat_map_iter(answers_of).collect();
            if !answers.is_empty() {
                return answers;
            }
        }
        Vec::new()
    }

    /// Asks each call that renders the file.
    pub fn ask_calls<T: Send>(
        &self,
        ask: impl Fn(&mut ProbedCall) -> T + Sync,
    ) -> Vec<(&'a WorkUnit, T)> {
        if self.file.path.file_name().is_some_and(is_configuration) {
            return Vec::new();
        }
        self.ask_readers(|unit| self.session.ask_calls(unit, self.file, &ask))
    }

    /// The root module of a unit, as reports show it.
    pub fn module_of(&self, unit: &WorkUnit) -> String {
        let root = unit.root().unwrap_or(&self.project.folder);
        self.session.sources().name(root)
    }
}
