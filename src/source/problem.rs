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
    /// A title that names none of the others.
    Other(&'static str),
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
            Self::Other(title) => title,
        }
    }
}

/// For `guard`, which names a kind by its title.
impl From<&'static str> for ProblemKind {
    fn from(title: &'static str) -> Self {
        let kinds = [Self::InvalidSyntax, Self::InvalidEncoding, Self::LimitReached, Self::InternalError];
        kinds.into_iter().find(|kind| kind.title() == title).unwrap_or(Self::Other(title))
    }
}

impl Problem {
    pub fn at(span: Span, kind: impl Into<ProblemKind>, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), message: message.into(), span: Some(span) }
    }

    /// A problem that has no place in any file.
    pub fn new(message: impl Into<String>) -> Self {
        Self { kind: ProblemKind::FailedToRun, message: message.into(), span: None }
    }
}
