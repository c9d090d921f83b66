//! The sides that unknown conditions are taken to have.

use std::collections::HashSet;
use std::rc::Rc;

use smallvec::SmallVec;

use super::candidates::Candidates;
use super::{Guard, Relation};

/// A side taken for each of some guards.
#[derive(Clone, Debug, Default)]
pub struct Assumptions(SmallVec<[(Rc<Guard>, bool); 3]>);

impl FromIterator<(Rc<Guard>, bool)> for Assumptions {
    fn from_iter<I: IntoIterator<Item = (Rc<Guard>, bool)>>(sides: I) -> Self {
        Self(sides.into_iter().collect())
    }
}

impl PartialEq for Assumptions {
    fn eq(&self, other: &Self) -> bool {
        let identity = |(guard, side): &(Rc<Guard>, bool)| (guard.id, *side);
        self.iter().map(identity).eq(other.iter().map(identity))
    }
}

impl Assumptions {
    pub fn without(&self, guard: &Guard) -> Self {
        self.iter()
            .filter(|(taken, _)| taken.id != guard.id)
            .cloned()
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Each guard with the side that it takes, in the order in which they were assumed.
    pub fn iter(&self) -> std::slice::Iter<'_, (Rc<Guard>, bool)> {
        self.0.iter()
    }

    pub fn and(&self, guard: &Rc<Guard>, side: bool) -> Self {
        Self(
            self.0
                .iter()
                .cloned()
                .chain([(guard.clone(), side)])
                .collect(),
        )
    }

    /// Both at once, unless they contradict each other.
    pub fn merged(&self, other: &Self) -> Option<Self> {
        let mut merged = self.clone();
        for (guard, side) in other.iter() {
            match merged.decides(guard) {
                Some(decided) if decided != *side => return None,
                Some(_) => {}
                None => merged.0.push((guard.clone(), *side)),
            }
        }
        Some(merged)
    }

    /// Whether they say that one unknown is none of several constants, as the last `else` of a chain
    /// of tests does.
    pub fn exclude_several_values(&self) -> bool {
        let mut subjects = HashSet::new();
        let excluding = self.iter().filter(|(_, side)| !side);
        let mut tests = excluding.filter_map(|(guard, _)| guard.comparison.as_ref());
        tests.any(|test| {
            matches!(test.relation, Relation::OneOf(_)) && !subjects.insert(test.subject)
        })
    }

    /// Whether one of them is about a member of an unknown, such as an optional attribute.
    pub fn test_member_of_unknown(&self) -> bool {
        self.iter()
            .any(|(guard, _)| !guard.cause.containers.is_empty())
    }

    /// The side that a guard must take, given these.
    pub fn decides(&self, guard: &Guard) -> Option<bool> {
        if let Some((_, side)) = self.iter().find(|(taken, _)| taken.id == guard.id) {
            return Some(*side);
        }
        let asked = guard.comparison.as_ref()?;
        let mut candidates = None;
        for (taken, side) in self.iter() {
            if let Some(comparison) = &taken.comparison
                && comparison.is_comparable_with(asked)
            {
                candidates
                    .get_or_insert_with(|| Candidates::of_subject(asked))
                    .narrow(&comparison.relation, *side);
            }
        }
        candidates?.decide(&asked.relation)
    }
}
