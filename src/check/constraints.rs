//! Decides whether conditions can hold together in a configuration that Terraform accepts.

use std::cell::Cell;
use std::rc::Rc;

use crate::value::{Assumptions, Guard, Value, are_entangled};

/// The sides that one search tries. Real constraints need a few dozen.
const MOST_TRIED_SIDES: usize = 10_000;

/// Truths that always hold, such as `validation` conditions.
#[derive(Default)]
pub struct Truths(Vec<Constraint>);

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

impl Truths {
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
        let search = Search::new(Standard::MayHold);
        !search.satisfies(&self.bearing_on(conditions), conditions) && !search.gave_up()
    }

    /// Whether some inputs are known to give `needed`, in a block that exists if `assumed` holds.
    pub fn allow(&self, needed: &Assumptions, assumed: &Assumptions) -> bool {
        let Some(conditions) = assumed.merged(needed) else {
            return false;
        };
        if !needed
            .iter()
            .all(|(guard, side)| is_free(guard, *side, &conditions))
        {
            return false;
        }
        // A constraint on a value's form is not written to say that it must be left out.
        let needs_only_values = needed
            .iter()
            .all(|(guard, side)| guard.says_value_is_given(*side));
        let standard = if needs_only_values {
            Standard::MayHold
        } else {
            Standard::CanHold
        };
        Search::new(standard).satisfies(&self.bearing_on(needed), &conditions)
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
    standard: Standard,
    tried: Cell<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Standard {
    /// A way counts unless it is seen to be a contradiction.
    MayHold,
    /// A way counts only if nothing in it can be a contradiction that is not seen.
    CanHold,
}

impl Search {
    fn new(standard: Standard) -> Self {
        Self {
            standard,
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
            let counts = self.standard == Standard::MayHold
                || added.all(|(guard, side)| is_free(guard, *side, &together));
            if counts && self.satisfies(rest, &together) {
                return true;
            }
        }
        false
    }
}

/// Whether a guard can take a side, whatever the others have taken.
fn is_free(guard: &Guard, side: bool, others: &Assumptions) -> bool {
    let is_entangled = others
        .iter()
        .any(|(other, other_side)| are_entangled((guard, side), (other, *other_side)));
    guard.can_go_either_way() && !is_entangled
}
