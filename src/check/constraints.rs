//! Decides whether conditions can hold together in a configuration that Terraform accepts.

use std::cell::Cell;
use std::rc::Rc;

use crate::value::{Assumptions, Guard, Value, are_entangled};

/// The sides that one search tries. Real constraints need a few dozen.
const MOST_TRIED_SIDES: usize = 10_000;

/// Truths that always hold, such as `validation` conditions.
#[derive(Default)]
pub struct Constraints(Vec<Constraint>);

struct Constraint {
    /// Each way in which it can hold.
    ways: Vec<Assumptions>,
}

impl Constraint {
    fn guards(&self) -> impl Iterator<Item = &Rc<Guard>> {
        self.ways
            .iter()
            .flat_map(Assumptions::iter)
            .map(|(guard, _)| guard)
    }
}

impl Constraints {
    /// A truth that always holds says nothing. One that never does says nothing about conditions.
    pub fn new(truths: &[Value]) -> Self {
        let mut constraints = Vec::new();
        for truth in truths {
            let mut ways = Vec::new();
            for (assumptions, side) in truth.sides() {
                if side.as_bool() == Some(true) {
                    ways.push(assumptions);
                }
            }
            if ways.iter().any(|way| !way.is_empty()) {
                constraints.push(Constraint { ways });
            }
        }
        Self(constraints)
    }

    /// Whether the conditions are certain to break a constraint.
    pub fn rule_out(&self, conditions: &Assumptions) -> bool {
        let search = Search::new(&Assumptions::default());
        !search.satisfies(&self.bearing_on(conditions), conditions) && !search.gave_up()
    }

    /// Whether some inputs are known to give `needed`, in a block that exists if `assumed` holds.
    pub fn allow(&self, needed: &Assumptions, assumed: &Assumptions) -> bool {
        for (guard, side) in needed.iter() {
            let mut others = needed.iter().chain(assumed.iter());
            let is_entangled = others
                .any(|(other, other_side)| are_entangled((guard, *side), (other, *other_side)));
            if is_entangled || !guard.can_go_either_way() {
                return false;
            }
        }
        let Some(conditions) = assumed.merged(needed) else {
            return false;
        };
        Search::new(needed).satisfies(&self.bearing_on(needed), &conditions)
    }

    /// Those that share an input with the conditions, directly or through each other.
    fn bearing_on(&self, conditions: &Assumptions) -> Vec<&Constraint> {
        let mut pending: Vec<&Rc<Guard>> = conditions.iter().map(|(guard, _)| guard).collect();
        let mut others: Vec<&Constraint> = self.0.iter().collect();
        let mut found = Vec::new();
        while let Some(guard) = pending.pop() {
            let is_related = |constraint: &mut &Constraint| {
                constraint.guards().any(|other| other.is_related_to(guard))
            };
            for constraint in others.extract_if(.., is_related) {
                pending.extend(constraint.guards());
                found.push(constraint);
            }
        }
        found
    }
}

/// A search for a way in which every constraint holds.
struct Search {
    /// A way that may contradict one of these unseen does not count.
    needed: Assumptions,
    tried: Cell<usize>,
}

impl Search {
    fn new(needed: &Assumptions) -> Self {
        Self {
            needed: needed.clone(),
            tried: Cell::new(0),
        }
    }

    fn gave_up(&self) -> bool {
        self.tried.get() > MOST_TRIED_SIDES
    }

    fn satisfies(&self, constraints: &[&Constraint], conditions: &Assumptions) -> bool {
        let [constraint, rest @ ..] = constraints else {
            return true;
        };
        for way in &constraint.ways {
            self.tried.set(self.tried.get() + 1);
            if self.gave_up() {
                return false;
            }
            let Some(together) = conditions.merged(way) else {
                continue;
            };
            let mut added = together.iter().skip(conditions.len());
            if !added.any(|(guard, side)| self.may_contradict(guard, *side))
                && self.satisfies(rest, &together)
            {
                return true;
            }
        }
        false
    }

    fn may_contradict(&self, guard: &Guard, side: bool) -> bool {
        self.needed.iter().any(|(needed, needed_side)| {
            // No constraint is written to say that a variable must be left empty.
            !needed.says_value_is_given(*needed_side)
                && are_entangled((needed, *needed_side), (guard, side))
        })
    }
}
