//! The values that an unknown can still have, after some comparisons of it have been decided.

use smallvec::SmallVec;

use super::{Comparison, Kind, Relation, Value};

type Constants<'g> = SmallVec<[&'g Value; 8]>;

#[derive(Clone)]
pub(super) struct Candidates<'g> {
    /// Set if it is known to be one of these.
    listed: Option<Constants<'g>>,
    excluded: Constants<'g>,
    low: Edge,
    high: Edge,
    is_whole: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    at: f64,
    is_included: bool,
}

impl<'g> Candidates<'g> {
    /// What the subject of a comparison can be before anything is assumed.
    pub fn of_subject(comparison: &Comparison) -> Self {
        let bounds = comparison.whole_within;
        let edge = |at: Option<u64>, unbounded: f64| Edge {
            at: at.map_or(unbounded, |at| at as f64),
            is_included: true,
        };
        Self {
            listed: None,
            excluded: Constants::new(),
            low: edge(bounds.map(|bounds| bounds.min), f64::NEG_INFINITY),
            high: edge(bounds.and_then(|bounds| bounds.max), f64::INFINITY),
            is_whole: bounds.is_some(),
        }
    }

    pub fn narrow(&mut self, relation: &'g Relation, holds: bool) {
        match (relation, holds) {
            (Relation::OneOf(constants), true) => self.keep_only(constants),
            (Relation::Either(constants), true) => self.keep_only(&constants[..1]),
            (Relation::Either(constants), false) => self.keep_only(&constants[1..]),
            (Relation::OneOf(constants), false) => self.excluded.extend(constants),
            (Relation::Less(at), true) => self.lower_high_edge(*at, false),
            (Relation::Greater(at), false) => self.lower_high_edge(*at, true),
            (Relation::Greater(at), true) => self.raise_low_edge(*at, false),
            (Relation::Less(at), false) => self.raise_low_edge(*at, true),
        }
    }

    /// The side that a relation takes for every candidate, if there is one.
    pub fn decide(&self, relation: &'g Relation) -> Option<bool> {
        for side in [true, false] {
            let mut narrowed = self.clone();
            narrowed.narrow(relation, side);
            if narrowed.is_empty() {
                return Some(!side);
            }
        }
        None
    }

    fn keep_only(&mut self, constants: &'g [Value]) {
        match &mut self.listed {
            Some(listed) => listed.retain(|value| has(constants, value)),
            None => self.listed = Some(constants.iter().collect()),
        }
    }

    fn raise_low_edge(&mut self, at: f64, is_included: bool) {
        if at > self.low.at || at == self.low.at && !is_included {
            self.low = Edge { at, is_included };
        }
    }

    fn lower_high_edge(&mut self, at: f64, is_included: bool) {
        if at < self.high.at || at == self.high.at && !is_included {
            self.high = Edge { at, is_included };
        }
    }

    fn is_empty(&self) -> bool {
        if let Some(listed) = &self.listed {
            return !listed.iter().any(|value| self.allows(value));
        }
        if !self.is_whole {
            return self.low.at >= self.high.at && !self.allows_number(self.low.at);
        }
        // Only the edge itself and the excluded numbers can stand before the first that is allowed.
        let first = self.low.at.ceil();
        let mut steps = 0..self.excluded.len() + 2;
        !steps.any(|step| self.allows_number(first + step as f64))
    }

    fn allows(&self, value: &Value) -> bool {
        match number_of(value) {
            Some(number) => self.allows_number(number),
            None => !self.is_ordered() && !has(self.excluded.iter().copied(), value),
        }
    }

    /// Whether it has been ordered against a number, which null cannot be.
    fn is_ordered(&self) -> bool {
        self.low.at.is_finite() || self.high.at.is_finite()
    }

    fn allows_number(&self, number: f64) -> bool {
        let is_above = number > self.low.at || self.low.is_included && number == self.low.at;
        let is_below = number < self.high.at || self.high.is_included && number == self.high.at;
        let is_excluded = |value: &&Value| number_of(value) == Some(number);
        let fits_kind = !self.is_whole || number.fract() == 0.0;
        is_above && is_below && fits_kind && !self.excluded.iter().any(is_excluded)
    }
}

fn has<'v>(values: impl IntoIterator<Item = &'v Value>, wanted: &Value) -> bool {
    let wanted = wanted.fingerprint();
    values
        .into_iter()
        .any(|value| value.fingerprint() == wanted)
}

fn number_of(value: &Value) -> Option<f64> {
    match &value.kind {
        Kind::Number(number) => Some(number.to_f64()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::super::Bounds;
    use super::Relation::{Greater, Less};
    use super::*;

    fn numbers(numbers: &[usize]) -> Relation {
        Relation::OneOf(numbers.iter().map(|&number| number.into()).collect())
    }

    fn words(words: &[&str]) -> Relation {
        Relation::OneOf(words.iter().map(|&word| word.into()).collect())
    }

    #[test]
    fn comparisons_of_one_unknown_decide_each_other() {
        let length = Some(Bounds::ANY);
        let cases = [
            (None, vec![(Greater(5.0), true)], Less(2.0), Some(false)),
            (None, vec![(Greater(5.0), true)], Greater(2.0), Some(true)),
            (None, vec![(Greater(0.0), true)], Less(1.0), None),
            (length, vec![(Greater(0.0), true)], Less(1.0), Some(false)),
            (
                length,
                vec![(numbers(&[0]), false)],
                Greater(0.0),
                Some(true),
            ),
            (Some(Bounds::at_least(9)), vec![], Greater(8.0), Some(true)),
            (Some(Bounds::at_least(9)), vec![], Greater(9.0), None),
            (
                None,
                vec![(Less(3.0), false), (Greater(3.0), false)],
                numbers(&[3]),
                Some(true),
            ),
            (None, vec![(numbers(&[1, 2]), true)], Less(3.0), Some(true)),
            (
                None,
                vec![(words(&["a"]), true)],
                words(&["b"]),
                Some(false),
            ),
            (None, vec![(words(&["a"]), false)], words(&["b"]), None),
            (
                None,
                vec![(words(&["a", "b"]), true), (words(&["a"]), false)],
                words(&["b"]),
                Some(true),
            ),
        ];
        for (whole_within, taken, relation, expected) in cases {
            let asked = Comparison {
                subject: 0,
                whole_within,
                relation,
            };
            let mut candidates = Candidates::of_subject(&asked);
            for (relation, side) in &taken {
                candidates.narrow(relation, *side);
            }
            assert_eq!(
                candidates.decide(&asked.relation),
                expected,
                "{taken:?} {asked:?}"
            );
        }
    }
}
