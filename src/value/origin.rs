//! Where a value or a piece of text was written, and what it passed through since.

use std::ops::BitOr;
use std::rc::Rc;

use crate::source::Span;

/// Past this many steps a trail stops growing, which bounds the recursion of dropping one.
const LONGEST_TRAIL: u32 = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Secrecy {
    pub sensitive: bool,
    pub private_key: bool,
}

impl Secrecy {
    pub const NONE: Self = Self {
        sensitive: false,
        private_key: false,
    };
    pub const SENSITIVE: Self = Self {
        sensitive: true,
        private_key: false,
    };
    pub const PRIVATE_KEY: Self = Self {
        sensitive: false,
        private_key: true,
    };

    pub fn is_secret(self) -> bool {
        self != Self::NONE
    }
}

impl BitOr for Secrecy {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            sensitive: self.sensitive || other.sensitive,
            private_key: self.private_key || other.private_key,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The default of a root module's variable.
    Default,
    /// It is one of several values that inputs decide between.
    Selected,
    /// An assignment in a file of variable values, by the place of the variable's name.
    Assigned(Span),
    /// An argument of a module call.
    Argument(Span),
    /// A `${...}`.
    Interpolation(Span),
    /// A `file()` or `filebase64()` call.
    Read(Span),
    /// A `templatefile()` call on a file with nothing to fill in.
    StaticTemplate(Span),
    /// An entry of an object, with the hash of its key and the place where that is written.
    Entry { key: u64, span: Span },
    /// `path.module`.
    ModulePath,
    /// `path.cwd`.
    WorkingDirectory,
    /// The `template_file` data source.
    LegacyTemplate,
    /// A provider may leave it out: it may repeat a member of a set, or be overridden.
    MayBeDropped,
    /// Literal text has one of its template's names after a `$`, and does not fill it in. This is
    /// the fingerprint of the name.
    Unfilled(u64),
}

impl Step {
    pub fn unfilled(name: &str) -> Self {
        Self::Unfilled(super::fingerprint(name))
    }
}

#[derive(Debug)]
struct Link {
    step: Step,
    earlier: Option<Rc<Link>>,
    length: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub span: Option<Span>,
    pub secrecy: Secrecy,
    trail: Option<Rc<Link>>,
}

impl Origin {
    pub fn at(span: Span) -> Self {
        Self {
            span: Some(span),
            ..Self::default()
        }
    }

    pub fn with_secrecy(self, secrecy: Secrecy) -> Self {
        Self {
            secrecy: self.secrecy | secrecy,
            ..self
        }
    }

    pub fn without_secrecy(self) -> Self {
        Self {
            secrecy: Secrecy::NONE,
            ..self
        }
    }

    pub fn with_span(self, span: Option<Span>) -> Self {
        Self { span, ..self }
    }

    pub fn then(&self, step: &Step) -> Self {
        let length = self.trail.as_ref().map_or(1, |link| link.length + 1);
        if length > LONGEST_TRAIL {
            return self.clone();
        }
        Self {
            trail: Some(Rc::new(Link {
                step: *step,
                earlier: self.trail.clone(),
                length,
            })),
            ..*self
        }
    }

    /// The latest step first.
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        std::iter::successors(self.trail.as_deref(), |link| link.earlier.as_deref())
            .map(|link| link.step)
    }

    pub(super) fn has_steps_of(&self, other: &Self) -> bool {
        let address = |origin: &Self| origin.trail.as_ref().map(Rc::as_ptr);
        address(self) == address(other) || self.steps().eq(other.steps())
    }

    pub fn has(&self, step: Step) -> bool {
        self.steps().any(|taken| taken == step)
    }

    /// The arguments that carried this into modules, outermost caller first.
    pub fn arguments(&self) -> Vec<Span> {
        let spans = self.steps().filter_map(|step| {
            if let Step::Argument(span) = step {
                Some(span)
            } else {
                None
            }
        });
        let mut spans: Vec<Span> = spans.collect();
        spans.reverse();
        spans
    }

    /// The names of the assignments in files of variable values that this came from.
    pub fn assignments(&self) -> impl Iterator<Item = Span> {
        self.steps().filter_map(|step| match step {
            Step::Assigned(name) => Some(name),
            _ => None,
        })
    }

    /// Whether this is the origin of a key that is written at `place`.
    pub fn is_key_at(&self, place: Span) -> bool {
        self.span == Some(place)
            && self
                .steps()
                .any(|step| matches!(step, Step::Entry { span, .. } if span == place))
    }

    /// Where the key with this hash was last written for this value.
    pub(super) fn key_span(&self, wanted: u64) -> Option<Span> {
        self.steps().find_map(|step| match step {
            Step::Entry { key, span } if key == wanted => Some(span),
            _ => None,
        })
    }

    /// The `templatefile()` call that read this from a file with nothing to fill in.
    pub fn rendered_unchanged_by(&self) -> Option<Span> {
        self.steps().find_map(|step| {
            if let Step::StaticTemplate(call) = step {
                Some(call)
            } else {
                None
            }
        })
    }

    /// The `file()` or `filebase64()` call that read this.
    pub fn read_by(&self) -> Option<Span> {
        self.steps().find_map(|step| {
            if let Step::Read(call) = step {
                Some(call)
            } else {
                None
            }
        })
    }
}
