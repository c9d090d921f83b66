//! A small filter that tells when no condition of a value can be decided by another.

use std::ops::BitOr;

use super::Guard;

/// One bit for each guard, and one for the unknown that it tests. Several may share a bit.
#[derive(Clone, Copy, Debug)]
pub struct Topics(u64);

impl Topics {
    pub const NONE: Self = Self(0);

    pub fn of(guard: &Guard) -> Self {
        let own = Self::of_hash(guard.id);
        match &guard.comparison {
            Some(comparison) => own | Self::of_hash(comparison.subject),
            None => own,
        }
    }

    fn of_hash(hash: u64) -> Self {
        Self(1 << (hash % u64::from(u64::BITS)))
    }

    pub fn overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Topics {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use crate::value::{Assumptions, Cause, Comparison, Guard, Hole, Relation, Value};

    /// A guard with an id of its own, for the test that `subject` is `constant`.
    fn is_equal(subject: &str, constant: &str) -> Rc<Guard> {
        let unknown = Hole::new((), subject, Cause::Unset);
        let mut guard = Guard::new(unknown.derive(constant).into(), "it is equal");
        let relation = Relation::OneOf(vec![constant.into()]);
        guard.comparison = Some(Comparison::new(&unknown.into(), relation));
        guard.into()
    }

    #[test]
    fn another_test_of_the_same_unknown_still_decides_a_choice() {
        for stage in 0..200 {
            let guard = is_equal("var.stage", "prod");
            let list = Value::tuple(vec![Value::choice(&guard, "a".into(), "b".into())]);
            let other = is_equal("var.stage", &stage.to_string());
            let decided = list.restrict(&Assumptions::default().and(&other, true));
            assert_eq!(decided.as_items().unwrap()[0].as_str(), Some("b"));
        }
    }
}
