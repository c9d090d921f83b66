//! Facts about a whole value, kept with it so that nothing walks a value just to ask.

use super::topics::Topics;
use super::{Assumptions, EvalError, Guard, Kind, Secrecy, Value};
use crate::limits::{self, Limit};

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// The memory that the value would take if nothing in it were shared.
    pub weight: u64,
    pub depth: u32,
    pub choices: u32,
    /// What its choices are about.
    pub(super) topics: Topics,
    pub is_known: bool,
    pub may_fail: bool,
    /// One of its failures can become a finding.
    pub may_fail_reportably: bool,
    /// Whether the value, or anything in it, is secret.
    pub secrecy: Secrecy,
}

impl Summary {
    pub const LEAF: Self = Self {
        weight: limits::NODE_WEIGHT,
        depth: 0,
        choices: 0,
        topics: Topics::NONE,
        is_known: true,
        may_fail: false,
        may_fail_reportably: false,
        secrecy: Secrecy::NONE,
    };
    pub const UNKNOWN: Self = Self {
        is_known: false,
        ..Self::LEAF
    };

    pub(super) fn of_failure(error: &EvalError) -> Self {
        Self {
            may_fail: true,
            may_fail_reportably: error.is_reportable(),
            ..Self::UNKNOWN
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            weight: self.weight.saturating_add(other.weight),
            depth: self.depth.max(other.depth),
            choices: self.choices.saturating_add(other.choices),
            topics: self.topics | other.topics,
            is_known: self.is_known && other.is_known,
            may_fail: self.may_fail || other.may_fail,
            may_fail_reportably: self.may_fail_reportably || other.may_fail_reportably,
            secrecy: self.secrecy | other.secrecy,
        }
    }

    /// The summary of something that holds these members.
    pub fn around(members: impl IntoIterator<Item = Self>) -> Self {
        let sum = members.into_iter().fold(Self::LEAF, Self::and);
        Self {
            depth: sum.depth + 1,
            ..sum
        }
    }

    pub fn of_choice(guard: &Guard, then: Self, otherwise: Self) -> Self {
        Self::around([
            then,
            otherwise,
            Self {
                choices: 1,
                topics: Topics::of(guard),
                ..Self::UNKNOWN
            },
        ])
    }

    /// Whether restricting the value to these assumptions is certain to leave it as it is.
    pub(super) fn is_untouched_by(self, assumptions: &Assumptions) -> bool {
        let mut guards = assumptions.iter().map(|(guard, _)| guard);
        !self.may_fail && !guards.any(|guard| self.topics.overlap(Topics::of(guard)))
    }

    pub fn plus_bytes(self, bytes: usize) -> Self {
        Self {
            weight: self.weight.saturating_add(bytes as u64),
            ..self
        }
    }

    pub fn with_secrecy(self, secrecy: Secrecy) -> Self {
        Self {
            secrecy: self.secrecy | secrecy,
            ..self
        }
    }

    pub fn exceeded_limit(self) -> Option<Limit> {
        if self.weight > limits::VALUE_WEIGHT {
            Some(Limit::ValueSize)
        } else if self.depth > limits::VALUE_DEPTH {
            Some(Limit::ValueDepth)
        } else {
            None
        }
    }
}

impl Value {
    pub fn summary(&self) -> Summary {
        let summary = match &self.kind {
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) => Summary::LEAF,
            Kind::Text(text) => text.summary(),
            Kind::Sequence(sequence) => sequence.summary,
            Kind::Mapping(mapping) => mapping.summary,
            Kind::Choice(choice) => choice.summary,
            Kind::Failed(error) => Summary::of_failure(error),
            Kind::Unknown(hole) => hole.shape.summary().and(Summary::UNKNOWN),
        };
        summary.with_secrecy(self.origin.secrecy)
    }

    /// Terraform's mark on the value itself. A string has it if any part does; a collection only as
    /// a whole.
    pub fn own_secrecy(&self) -> Secrecy {
        match &self.kind {
            Kind::Text(_) => self.summary().secrecy,
            Kind::Choice(choice) => {
                self.origin.secrecy | choice.then.own_secrecy() | choice.otherwise.own_secrecy()
            }
            _ => self.origin.secrecy,
        }
    }
}
