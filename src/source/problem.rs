//! What keeps something from being checked, as opposed to a finding.

use super::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProblemKind {
    FailedToRun,
    InvalidSyntax,
    InvalidEncoding,
    InvalidConfiguration,
    EvaluationFailed,
    LimitReached,
    FileNotRead,
    ModuleNotRead,
    InternalError,
}

impl ProblemKind {
    /// The summary that reports print. Machine formats carry it, so it must not change.
    pub fn title(self) -> &'static str {
        match self {
            Self::FailedToRun => "Failed to run",
            Self::InvalidSyntax => "Invalid syntax",
            Self::InvalidEncoding => "Invalid character encoding",
            Self::InvalidConfiguration => "Invalid configuration",
            Self::EvaluationFailed => "Evaluation failed",
            Self::LimitReached => "Limit reached",
            Self::FileNotRead => "File not read",
            Self::ModuleNotRead => "Module not read",
            Self::InternalError => "Internal error",
        }
    }
}

impl Problem {
    pub fn at(span: Span, kind: ProblemKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            span: Some(span),
        }
    }

    /// A problem that has no place in any file.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            kind: ProblemKind::FailedToRun,
            message: message.into(),
            span: None,
        }
    }
}
