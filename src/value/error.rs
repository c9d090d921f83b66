//! Errors that Terraform would raise while evaluating.

use std::rc::Rc;
use std::sync::Arc;

use crate::source::Span;

const UNKNOWN_KEY_NOT_FOUND: &str = "the collection has no member with the key that it is given";

#[derive(Clone, Debug, Hash)]
pub enum EvalError {
    /// A wrong type, a null, an index out of range and the like. Placeholder inputs cause these all
    /// the time, and Terraform reports the real ones early, so they are never findings.
    Invalid {
        message: Rc<str>,
        span: Option<Span>,
    },
    MissingVariables {
        uses: Rc<[(Arc<str>, Span)]>,
        call: Span,
    },
    TemplateSyntax {
        message: Rc<str>,
        span: Span,
        call: Span,
    },
    NotUtf8 {
        path: Rc<str>,
        function: &'static str,
        is_utf16: bool,
        call: Span,
    },
    MissingFile {
        path: Rc<str>,
        is_from_default: bool,
        call: Span,
    },
    /// `wrapper` is the `base64encode` call around it.
    GzipCall {
        call: Span,
        name: Span,
        wrapper: Option<Span>,
    },
}

impl EvalError {
    pub fn invalid(message: impl AsRef<str>) -> Self {
        Self::Invalid {
            message: message.as_ref().into(),
            span: None,
        }
    }

    /// The side on which a key that is not known is none of a collection's.
    pub fn unknown_key_not_found() -> Self {
        Self::invalid(UNKNOWN_KEY_NOT_FOUND)
    }

    pub fn is_unknown_key_not_found(&self) -> bool {
        matches!(self, Self::Invalid { message, .. } if &**message == UNKNOWN_KEY_NOT_FOUND)
    }

    /// Places an error that has no place yet.
    pub fn at(self, place: Span) -> Self {
        match self {
            Self::Invalid {
                message,
                span: None,
            } => Self::Invalid {
                message,
                span: Some(place),
            },
            placed => placed,
        }
    }

    /// Every place that a report of this error may show.
    pub fn places(&self) -> Vec<Span> {
        match self {
            Self::MissingVariables { uses, call } => {
                uses.iter().map(|(_, span)| *span).chain([*call]).collect()
            }
            Self::TemplateSyntax { span, call, .. } => vec![*span, *call],
            _ => self.span().into_iter().collect(),
        }
    }

    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Invalid { span, .. } => *span,
            Self::MissingVariables { uses, call } => {
                Some(uses.first().map_or(*call, |(_, span)| *span))
            }
            Self::TemplateSyntax { span, .. } => Some(*span),
            Self::NotUtf8 { call, .. }
            | Self::MissingFile { call, .. }
            | Self::GzipCall { call, .. } => Some(*call),
        }
    }
}

impl std::fmt::Display for EvalError {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Invalid { message, .. } => out.write_str(message),
            Self::MissingVariables { uses, .. } => {
                let name = uses.first().map_or("", |(name, _)| name);
                write!(
                    out,
                    "the template uses `{name}`, which the call does not supply"
                )
            }
            Self::TemplateSyntax { message, .. } => {
                write!(out, "the template does not parse: {message}")
            }
            Self::NotUtf8 {
                path,
                is_utf16: true,
                ..
            } => write!(out, "{path} is saved as UTF-16, not UTF-8"),
            Self::NotUtf8 { path, .. } => write!(out, "{path} is not UTF-8 text"),
            Self::MissingFile { path, .. } => write!(out, "{path} does not exist"),
            Self::GzipCall { .. } => out.write_str("Terraform has no gzip() function"),
        }
    }
}
