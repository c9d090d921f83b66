//! Variants that visit each side of each choice once, where all combinations would be too many.

use std::rc::Rc;

use foldhash::HashSet;

use super::choice::Variants;
use super::{Assumptions, Guard, Kind, PieceKind, Text, Value, fingerprint};

/// Up to this many conditions, every combination is followed.
const COMBINED_GUARDS: usize = 3;

impl Value {
    /// At most `most` variants, which may overlap. The first holds only what is certain, and the
    /// last takes the larger side everywhere. Each other takes one side of one choice.
    pub fn variants_by_choice(&self, assumed: &Assumptions, most: usize) -> Variants {
        let value = self.restrict(assumed);
        let mut walk = ChoiceWalk {
            paths: Vec::new(),
            largest: assumed.clone(),
            seen: HashSet::default(),
            guards: HashSet::default(),
        };
        walk.value(&value, assumed, false);
        if walk.guards.len() <= COMBINED_GUARDS {
            return value.variants(assumed, most);
        }
        let mut paths = vec![assumed.clone()];
        paths.extend(walk.paths);
        let were_widened = paths.len() >= most;
        paths.truncate(most.saturating_sub(1).max(1));
        if paths.len() < most {
            paths.push(walk.largest);
        }
        let mut each = Vec::new();
        for path in paths {
            let variant = value.restrict(&path).widen();
            each.push((path, variant));
        }
        Variants { each, were_widened }
    }
}

struct ChoiceWalk {
    /// The way to each side of each choice.
    paths: Vec<Assumptions>,
    largest: Assumptions,
    seen: HashSet<u64>,
    guards: HashSet<u64>,
}

impl ChoiceWalk {
    /// `is_joined` says that the value is one of the lists that another is joined from.
    fn value(&mut self, value: &Value, path: &Assumptions, is_joined: bool) {
        if value.summary().choices == 0 {
            return;
        }
        match &value.kind {
            Kind::Text(text) => self.text(text, path),
            Kind::Choice(choice) => {
                let weights = [true, false].map(|side| choice.side(side).summary().weight);
                for (side, path) in self.sides(&choice.guard, weights, path) {
                    let side = choice.side(side);
                    // A member that is left out has nothing to look at.
                    if !is_joined || !side.as_items().is_some_and(<[Value]>::is_empty) {
                        self.add(&path);
                    }
                    self.value(side, &path, is_joined);
                }
            }
            _ => {
                let is_joined = value.joined_lists().is_some();
                value.for_each_member(|member| self.value(member, path, is_joined));
            }
        }
    }

    fn text(&mut self, text: &Text, path: &Assumptions) {
        if text.summary().choices == 0 {
            return;
        }
        for piece in text.pieces() {
            match &piece.kind {
                PieceKind::Layer(_, inner) => self.text(inner, path),
                PieceKind::Encoded(encoded) => self.value(&encoded.value, path, false),
                PieceKind::Choice(choice) => {
                    let weights = [true, false].map(|side| choice.side(side).summary().weight);
                    for (side, path) in self.sides(&choice.guard, weights, path) {
                        self.add(&path);
                        self.text(choice.side(side), &path);
                    }
                }
                PieceKind::Known(_) | PieceKind::Hole(_) | PieceKind::Failure(_) => {}
            }
        }
    }

    /// The sides that `path` leaves open, each with the way to it. `weights` starts with that of
    /// the side on which the guard holds.
    fn sides(
        &mut self,
        guard: &Rc<Guard>,
        weights: [u64; 2],
        path: &Assumptions,
    ) -> Vec<(bool, Assumptions)> {
        if let Some(side) = path.decides(guard) {
            return vec![(side, path.clone())];
        }
        self.guards.insert(guard.id);
        let is_taken =
            |(guard, side): &(Rc<Guard>, bool)| self.largest.decides(guard) == Some(*side);
        if self.largest.decides(guard).is_none() && path.iter().all(is_taken) {
            self.largest = self.largest.and(guard, weights[0] >= weights[1]);
        }
        [true, false]
            .map(|side| (side, path.and(guard, side)))
            .into()
    }

    fn add(&mut self, path: &Assumptions) {
        let sides: Vec<(u64, bool)> = path.iter().map(|(guard, side)| (guard.id, *side)).collect();
        if self.seen.insert(fingerprint(sides)) {
            self.paths.push(path.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{Cause, Hole};

    #[test]
    fn twenty_optional_members_cost_twenty_visits() {
        let optional = |index: usize| {
            let guard = Rc::new(Guard::new(
                Hole::new(index, "var.x", Cause::Unset).into(),
                "x",
            ));
            Value::choice(
                &guard,
                Value::tuple(vec![index.into()]),
                Value::tuple(Vec::new()),
            )
        };
        let list = Value::joined((0..20).map(optional).collect());
        let variants = list.variants_by_choice(&Assumptions::default(), 64);
        let known_members = |(_, list): &(Assumptions, Value)| {
            let segments = list.segments().unwrap();
            segments
                .iter()
                .filter(|segment| segment.item().is_some())
                .count()
        };
        let counts: Vec<usize> = variants.each.iter().map(known_members).collect();
        assert_eq!(counts, [&[0][..], &[1; 20], &[20]].concat());
        assert!(!variants.were_widened);
    }
}
