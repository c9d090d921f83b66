//! Unknown conditions, and how two of them may be related.

use std::rc::Rc;

use super::candidates::Candidates;
use super::{Bounds, Hole, Kind, Value};

/// An unknown condition. Guards with the same id take the same side.
#[derive(Debug)]
pub struct Guard {
    pub id: u64,
    /// How to say that it holds, and that it does not.
    pub sides: [Rc<str>; 2],
    pub cause: Rc<Hole>,
    pub comparison: Option<Comparison>,
    /// The condition is not in the configuration. It stands for a test that a provider makes, so no
    /// finding may name it.
    pub is_implied: bool,
}

/// A test of one unknown against constants. Such tests of one unknown decide each other.
#[derive(Debug)]
pub struct Comparison {
    /// The fingerprint of the unknown.
    pub subject: u64,
    /// Set if the unknown is a whole number within these bounds.
    pub whole_within: Option<Bounds>,
    pub relation: Relation,
}

#[derive(Debug)]
pub enum Relation {
    OneOf(Vec<Value>),
    /// The first if the relation holds, and else the second, as for a bool that is a condition.
    Either([Value; 2]),
    Less(f64),
    Greater(f64),
}

impl Comparison {
    pub fn new(subject: &Value, relation: Relation) -> Self {
        Self {
            subject: subject.fingerprint(),
            whole_within: subject.as_hole().and_then(|hole| hole.whole_within),
            relation,
        }
    }

    /// The constants that the unknown is tested for being equal to.
    pub fn constants(&self) -> &[Value] {
        match &self.relation {
            Relation::OneOf(constants) => constants,
            Relation::Either(constants) => constants,
            Relation::Less(_) | Relation::Greater(_) => &[],
        }
    }

    fn is_equality(&self) -> bool {
        matches!(self.relation, Relation::OneOf(_) | Relation::Either(_))
    }

    /// An order converts text to a number and an equality does not, so they do not always mix.
    pub(super) fn is_comparable_with(&self, other: &Self) -> bool {
        if self.subject != other.subject {
            return false;
        }
        if self.is_equality() && other.is_equality() {
            return true;
        }
        let mut constants = self.constants().iter().chain(other.constants());
        constants.all(|constant| matches!(constant.kind, Kind::Number(_) | Kind::Null(_)))
    }
}

impl Guard {
    pub fn new(cause: Rc<Hole>, condition: &str) -> Self {
        let sides = [
            format!("{condition} is true").into(),
            format!("{condition} is false").into(),
        ];
        Self {
            id: cause.id,
            sides,
            cause,
            comparison: None,
            is_implied: false,
        }
    }

    pub fn describe(&self, side: bool) -> &str {
        &self.sides[usize::from(!side)]
    }

    /// The condition as a value: a constant if the bounds of its subject decide it, else a choice.
    pub fn into_truth(self) -> Value {
        if let Some(comparison) = &self.comparison
            && let Some(side) = Candidates::of_subject(comparison).decide(&comparison.relation)
        {
            return side.into();
        }
        Value::choice(&Rc::new(self), true.into(), false.into())
    }

    /// Whether the configuration is known to allow both sides, so that a finding may name one.
    pub fn can_go_either_way(&self) -> bool {
        !self.is_implied && !self.cause.is_constrained
    }

    /// Whether the two depend on the same input, or one on a member of the other's.
    pub fn is_related_to(&self, other: &Self) -> bool {
        self.cause.shares_input_with(&other.cause)
            || self.cause.is_inside(&other.cause)
            || other.cause.is_inside(&self.cause)
    }

    /// Whether this side says only that a value is given: it is not null, or not empty text.
    pub fn says_value_is_given(&self, side: bool) -> bool {
        self.only_excludes(side, |constant| {
            constant.is_null() || constant.as_str() == Some("")
        })
    }

    fn only_excludes(&self, side: bool, is_such: impl Fn(&Value) -> bool) -> bool {
        let Some(comparison) = &self.comparison else {
            return false;
        };
        !side && comparison.is_equality() && comparison.constants().iter().all(is_such)
    }

    /// Whether this side of a test of a collection lets it have any members.
    fn leaves_room_for_members(&self, side: bool) -> bool {
        match self.comparison.as_ref().map(|test| &test.relation) {
            Some(Relation::OneOf(_) | Relation::Less(_)) => !side,
            Some(Relation::Greater(_)) => side,
            Some(Relation::Either(_)) | None => false,
        }
    }

    fn is_comparable_with(&self, other: &Self) -> bool {
        match (&self.comparison, &other.comparison) {
            (Some(own), Some(other)) => own.is_comparable_with(other),
            _ => self.id == other.id,
        }
    }
}

/// Whether two sides may contradict each other in a way that [`super::Assumptions`] cannot see, as
/// `lower(os) == "a"` and `os == "b"` do.
pub fn are_entangled((a, a_side): (&Guard, bool), (b, b_side): (&Guard, bool)) -> bool {
    if a.is_comparable_with(b) {
        return false;
    }
    if a.only_excludes(a_side, Value::is_null) || b.only_excludes(b_side, Value::is_null) {
        return false;
    }
    a.cause.shares_input_with(&b.cause)
        || a.cause.is_inside(&b.cause) && !b.leaves_room_for_members(b_side)
        || b.cause.is_inside(&a.cause) && !a.leaves_room_for_members(a_side)
}
