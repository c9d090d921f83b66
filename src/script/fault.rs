//! What an analysis finds wrong with a script.

use std::ops::Range;

use crate::finding::Severity;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct ScriptFault {
    /// The offending text, in the script's document.
    pub range: Range<usize>,
    /// What follows the script's name in the message, as in "has an `if` with no `fi`, so ...".
    pub problem: String,
    pub remedy: String,
    /// The place to report instead, such as the interpolation that brought the text.
    pub cause: Option<Span>,
    /// Other text of the document that belongs to the fault, each with a label.
    pub related: Vec<(Range<usize>, &'static str)>,
    pub at_most: Severity,
}

impl ScriptFault {
    pub fn new(range: Range<usize>, problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            range,
            problem: problem.into(),
            remedy: remedy.into(),
            cause: None,
            related: Vec::new(),
            at_most: Severity::Error,
        }
    }

    pub fn caused_at(self, cause: Span) -> Self {
        Self {
            cause: Some(cause),
            ..self
        }
    }

    pub fn related(mut self, range: Range<usize>, label: &'static str) -> Self {
        self.related.push((range, label));
        self
    }

    pub fn at_most(self, at_most: Severity) -> Self {
        Self { at_most, ..self }
    }
}
