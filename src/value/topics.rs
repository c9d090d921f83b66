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
