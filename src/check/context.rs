//! What a rule looks at: one variant of a sink's value, and what is known around it.

use super::{Delivery, Diagnosis, RelatedValues};
use crate::catalog::Sink;
use crate::document::Document;
use crate::machine::Machine;
use crate::script::{Script, ScriptFault};
use crate::source::{FileId, Sources, Span};
use crate::value::{Step, Text, Value};
use crate::workspace::Release;

pub struct RuleContext<'a> {
    pub sink: &'a Sink,
    /// Such as `user_data of aws_instance.web`.
    pub name: &'a str,
    /// The sink's expression.
    pub span: Span,
    /// It holds no choice, but may be null, unknown or failed.
    pub value: &'a Value,
    pub related: &'a RelatedValues,
    pub delivery: &'a Delivery<'a>,
    /// Such as `azurerm`.
    pub provider: &'a str,
    /// The provider's release, for sinks whose rules depend on it.
    pub release: Option<&'a Release>,
    /// The share of a limit from which a payload is near it.
    pub near_limit: f64,
    /// The default of a root module's variable went into the value.
    pub rests_on_defaults: bool,
    pub sources: SourceView<'a>,
}

/// The files that evaluation has read. A rule cannot read any other through it.
#[derive(Clone, Copy)]
pub struct SourceView<'a>(&'a Sources);

impl<'a> SourceView<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self(sources)
    }

    pub fn text(self, span: Span) -> &'a str {
        self.0.text(span)
    }

    pub fn whole_text(self, file: FileId) -> &'a str {
        self.0.file(file).text()
    }

    pub fn name(self, file: FileId) -> &'a str {
        &self.0.file(file).name
    }
}

impl RuleContext<'_> {
    /// What the repository says of the machine that receives the value, in this variant.
    pub fn machine(&self) -> &Machine {
        &self.delivery.machine
    }

    /// A document that can be compared with the others of this variant.
    pub fn document(&self, text: &Text) -> Document {
        Document::new(text, &self.delivery.placeholders)
    }

    /// A fault of one of this value's scripts, at the source of the offending text.
    pub fn in_script(&self, script: &Script, fault: &ScriptFault) -> Diagnosis {
        let document = &script.document;
        let fact = format!("{} {}", script.name(self.name), fault.problem);
        let mut diagnosis = Diagnosis::new(fact, &fault.remedy)
            .at(fault.cause.or(document.span(fault.range.clone())))
            .at_most(fault.at_most);
        if fault.cause.is_some()
            && let Some(piece) = document.piece_at(fault.range.start)
        {
            diagnosis = diagnosis.caused_by(&piece.origin);
        }
        for (range, label) in &fault.related {
            diagnosis = diagnosis.related(document.span(range.clone()), *label);
        }
        diagnosis
    }

    /// Whether the value is nothing but the default of a root module's variable.
    pub(super) fn is_wholly_default(&self) -> bool {
        match &self.delivery.text {
            Some(text) if !text.is_empty() => {
                let mut is_default = true;
                text.for_each_leaf(&mut |piece| is_default &= piece.origin.has(Step::Default));
                is_default
            }
            _ => self.value.origin.has(Step::Default),
        }
    }
}
