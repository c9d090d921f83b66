//! What a rule says. The engine adds what only it knows: conditions, defaults and callers.

use std::ops::Range;
use std::sync::Arc;

use super::RuleContext;
use crate::document::Document;
use crate::finding::{Certainty, Fix, FormerPlace, Severity};
use crate::machine::Machine;
use crate::platforms::Obstacle;
use crate::source::Span;
use crate::value::Origin;

#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// The context and what was measured, as a sentence with no full stop.
    pub fact: String,
    pub remedy: String,
    /// The offending text. `None` puts the finding on the sink's expression, or on `argument`.
    pub span: Option<Span>,
    /// The caller's argument that causes the fault.
    pub argument: Option<Span>,
    pub related: Vec<(Span, String)>,
    /// This case is less severe than its rule.
    pub at_most: Severity,
    pub certainty: Certainty,
    /// A placeholder such as `CHANGEME` would look just like this.
    pub may_be_placeholder: bool,
    /// So would a side that is never meant to be taken: the last of a chain of tests, or that for an
    /// attribute that is left out.
    pub may_be_fallback: bool,
    pub standing: Standing,
    pub former_place: FormerPlace,
    pub fix: Option<Fix>,
    /// Set if it depends on the machine, with the root variables whose defaults decide that.
    pub machine_defaults: Option<Vec<Arc<str>>>,
}

/// When a diagnosis counts as a fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Always,
    /// Only if no default of a root module's variable led to it.
    WithoutDefaults,
    /// Only if, moreover, no side of an unknown condition escapes it.
    ForEveryInput,
}

impl Diagnosis {
    pub fn new(fact: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            fact: fact.into(),
            remedy: remedy.into(),
            span: None,
            argument: None,
            related: Vec::new(),
            at_most: Severity::Error,
            certainty: Certainty::Proven,
            may_be_placeholder: false,
            may_be_fallback: false,
            standing: Standing::Always,
            former_place: FormerPlace::Same,
            fix: None,
            machine_defaults: None,
        }
    }

    pub(super) fn of_obstacle(context: &RuleContext, obstacle: Obstacle) -> Self {
        let fact = format!("{} {}", context.name, obstacle.predicate);
        let mut diagnosis = Self::new(fact, obstacle.remedy).at_most(obstacle.at_most);
        if let Some((span, label)) = obstacle.other_place {
            diagnosis = diagnosis.related(span, label);
        }
        if obstacle.depends_on_machine {
            diagnosis = diagnosis.on_machine(context.machine());
        }
        diagnosis.caused_by(&context.value.origin)
    }

    pub fn at(self, span: impl Into<Option<Span>>) -> Self {
        Self {
            span: span.into(),
            ..self
        }
    }

    pub fn in_document(self, document: &Document, range: Range<usize>) -> Self {
        self.at(document.span(range))
    }

    /// Blames the caller, if that is where something with this origin came from.
    pub fn caused_by(self, origin: &Origin) -> Self {
        Self {
            argument: origin.arguments().first().copied(),
            ..self
        }
    }

    pub fn related(mut self, span: impl Into<Option<Span>>, label: impl Into<String>) -> Self {
        if let Some(span) = span.into() {
            self.related.push((span, label.into()));
        }
        self
    }

    /// The fault depends on the machine, so the finding shows the evidence for that.
    pub fn on_machine(mut self, machine: &Machine) -> Self {
        self.machine_defaults = Some(machine.defaults.clone());
        let Some(image) = &machine.image else {
            return self;
        };
        self.related(image.span, format!("the image is {}", image.family.title))
    }

    pub fn at_most(self, at_most: Severity) -> Self {
        Self { at_most, ..self }
    }

    pub fn standing(self, standing: Standing) -> Self {
        Self { standing, ..self }
    }

    pub fn estimated(self) -> Self {
        Self {
            certainty: Certainty::Estimated,
            ..self
        }
    }

    pub fn placeholder_if(self, may_be_placeholder: bool) -> Self {
        Self {
            may_be_placeholder,
            ..self
        }
    }

    /// Release 0.1 reported this fault at another place, which may be in another file.
    pub fn moved(self) -> Self {
        Self {
            former_place: FormerPlace::Anywhere,
            ..self
        }
    }

    /// Release 0.1 reported this fault at another place in the same file.
    pub fn moved_within_file(self) -> Self {
        Self {
            former_place: FormerPlace::InSameFile,
            ..self
        }
    }

    /// Release 0.1 reported this fault under another rule.
    pub fn formerly(self, rule: &'static str) -> Self {
        Self {
            former_place: FormerPlace::UnderRule(rule),
            ..self
        }
    }

    pub fn with_fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }
}
