//! Errors that Terraform would raise while evaluating.

use std::rc::Rc;
use std::sync::Arc;

use crate::source::Span;

const UNKNOWN_KEY_NOT_FOUND: &str = "the collection has no member with the key that it is given";

#[derive(Clone, Debug, Hash)]
pub enum EvalError {
    /// A wrong type, a null, an index out of range and the like. Placeholder inputs cause these all
    /// the time, so they are findings only in a template, and only if no input could help.
    Invalid {
        message: Rc<str>,
        span: Option<Span>,
        site: ErrorSite,
    },
    /// A provider refuses a block's arguments.
    Refused {
        message: &'static str,
        remedy: &'static str,
        span: Span,
    },
    /// Every use of a name that the call does not supply.
    MissingVariables {
        uses: Rc<[NameUse]>,
        call: Rc<TemplateCall>,
    },
    /// The same in a sensitive template, where the name may be a piece of the secret.
    MissingSecretVariable { call: Span },
    /// Names that stand alone in a `${ }` of a string of several lines in the configuration itself.
    BareNames { uses: Rc<[NameUse]>, string: Span },
    TemplateSyntax {
        message: Rc<str>,
        span: Span,
        call: Rc<TemplateCall>,
    },
    NotUtf8 {
        file: Rc<FileUse>,
        function: &'static str,
        is_utf16: bool,
    },
    MissingFile {
        file: Rc<FileUse>,
        meant: Option<Rc<MeantFile>>,
    },
    /// `wrapper` is the `base64encode` call around it.
    GzipCall {
        call: Span,
        name: Span,
        wrapper: Option<Span>,
    },
    /// What `aws_iam_policy_document` refuses.
    Policy(Rc<PolicyFault>),
}

#[derive(Debug, Hash)]
pub struct PolicyFault {
    pub kind: PolicyFaultKind,
    pub span: Option<Span>,
}

#[derive(Debug, Hash)]
pub enum PolicyFaultKind {
    /// A document to be merged does not parse. It holds what the parser found.
    NotJson(String),
    RepeatedSid,
    NullInList,
}

/// Where an invalid operation is.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum ErrorSite {
    /// Outside any template.
    Configuration,
    /// A list or a mapping stands where a template needs text.
    CollectionAsText,
    NullAsText,
    /// Anything else in a template, with the call that renders it.
    Template(Span),
}

pub type NameUse = (Arc<str>, Span);

/// A call that renders a template.
#[derive(Debug, Hash)]
pub struct TemplateCall {
    pub span: Span,
    pub text: TemplateText,
    /// The names of the variables that it is known to supply, in order, unless they are sensitive.
    pub supplied: Vec<Arc<str>>,
    /// There may be others, which are unknown or sensitive.
    pub may_supply_more: bool,
    /// The supplied ones that the template does not use.
    pub unused: Vec<Arc<str>>,
}

#[derive(Debug, Hash)]
pub enum TemplateText {
    /// It stands in a file just as it is rendered.
    Written(Span),
    /// Its parts have no places of their own.
    Computed(Rc<str>),
}

/// A call that reads a file.
#[derive(Debug, Hash)]
pub struct FileUse {
    /// The path as messages show it.
    pub shown: Rc<str>,
    pub call: Span,
    pub is_from_default: bool,
    /// The assignments in files of variable values that the path came from.
    pub assignments: Vec<Span>,
}

/// A file that exists, and shows that the path of a missing one is a mistake.
#[derive(Debug, Hash)]
pub struct MeantFile {
    pub shown: String,
    pub correction: PathCorrection,
}

#[derive(Debug, Hash)]
pub enum PathCorrection {
    /// Of one name in the path.
    Spelling { written: String, meant: String },
    /// The path from the folder of the module that reads it.
    FromModule(String),
}

impl EvalError {
    pub fn invalid(message: impl AsRef<str>) -> Self {
        Self::Invalid {
            message: message.as_ref().into(),
            span: None,
            site: ErrorSite::Configuration,
        }
    }

    /// Records where an invalid operation is, unless that is known already.
    pub fn within(mut self, place: ErrorSite) -> Self {
        if let Self::Invalid { site, .. } = &mut self
            && *site == ErrorSite::Configuration
        {
            *site = place;
        }
        self
    }

    pub fn of_policy(kind: PolicyFaultKind, span: Option<Span>) -> Self {
        Self::Policy(Rc::new(PolicyFault { kind, span }))
    }

    /// The side on which a key that is not known is none of a collection's.
    pub fn unknown_key_not_found() -> Self {
        Self::invalid(UNKNOWN_KEY_NOT_FOUND)
    }

    pub fn is_unknown_key_not_found(&self) -> bool {
        matches!(self, Self::Invalid { message, .. } if &**message == UNKNOWN_KEY_NOT_FOUND)
    }

    /// Whether it can become a finding.
    pub fn is_reportable(&self) -> bool {
        !matches!(
            self,
            Self::Invalid {
                site: ErrorSite::Configuration,
                ..
            }
        )
    }

    /// Places an error that has no place yet.
    pub fn at(mut self, place: Span) -> Self {
        if let Self::Invalid { span, .. } = &mut self {
            span.get_or_insert(place);
        }
        self
    }

    /// Every place that a report of this error may show, the main one first.
    pub fn places(&self) -> Vec<Span> {
        let of_uses = |uses: &[NameUse]| uses.iter().map(|(_, span)| *span).collect::<Vec<_>>();
        match self {
            Self::Invalid { span, .. } => span.iter().copied().collect(),
            Self::Refused { span, .. } => vec![*span],
            Self::MissingVariables { uses, call } => [of_uses(uses), vec![call.span]].concat(),
            Self::Policy(fault) => fault.span.into_iter().collect(),
            Self::BareNames { uses, .. } => of_uses(uses),
            Self::TemplateSyntax { span, call, .. } => vec![*span, call.span],
            Self::NotUtf8 { file, .. } | Self::MissingFile { file, .. } => vec![file.call],
            Self::MissingSecretVariable { call } | Self::GzipCall { call, .. } => vec![*call],
        }
    }

    pub fn span(&self) -> Option<Span> {
        self.places().first().copied()
    }

    /// The assignments in files of variable values that lead to this error.
    pub fn assignments(&self) -> &[Span] {
        match self {
            Self::NotUtf8 { file, .. } | Self::MissingFile { file, .. } => &file.assignments,
            _ => &[],
        }
    }
}

impl std::fmt::Display for EvalError {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Invalid { message, .. } => out.write_str(message),
            Self::Refused { message, .. } => out.write_str(message),
            Self::MissingVariables { uses, .. } => {
                let name = uses.first().map_or("", |(name, _)| name);
                write!(
                    out,
                    "the template uses `{name}`, which the call does not supply"
                )
            }
            Self::MissingSecretVariable { .. } => out.write_str(
                "the template uses a variable that the call does not supply, \
                 whose name is hidden because the template is sensitive",
            ),
            Self::BareNames { uses, .. } => {
                let name = uses.first().map_or("", |(name, _)| name);
                write!(out, "`{name}` is not a complete reference")
            }
            Self::TemplateSyntax { message, .. } => {
                write!(out, "the template does not parse: {message}")
            }
            Self::NotUtf8 {
                file,
                is_utf16: true,
                ..
            } => write!(out, "{} is saved as UTF-16, not UTF-8", file.shown),
            Self::NotUtf8 { file, .. } => write!(out, "{} is not UTF-8 text", file.shown),
            Self::MissingFile { file, meant: None } => write!(out, "{} does not exist", file.shown),
            Self::MissingFile {
                file,
                meant: Some(meant),
            } => write!(
                out,
                "{} does not exist, but {} does",
                file.shown, meant.shown
            ),
            Self::Policy(fault) => match &fault.kind {
                PolicyFaultKind::NotJson(problem) => write!(
                    out,
                    "a document that aws_iam_policy_document merges is not valid JSON ({problem})"
                ),
                PolicyFaultKind::NullInList => {
                    out.write_str("a list of an aws_iam_policy_document holds null")
                }
                PolicyFaultKind::RepeatedSid => {
                    out.write_str("two statements of an aws_iam_policy_document have the same Sid")
                }
            },
            Self::GzipCall { .. } => out.write_str("Terraform has no gzip() function"),
        }
    }
}
