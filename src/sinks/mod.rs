//! The ways through a configuration to its sinks: over modules and instances, into nested blocks,
//! and into values.

mod consumers;
mod cursor;
mod exists_when;
pub mod imports;
pub mod members;
mod walker;

pub use consumers::{ConsumerUse, Consumers};
pub use cursor::BlockCursor;
pub use exists_when::ExistsWhen;
pub use walker::{BlockWalker, address_of};

use crate::value::{Cause, Hole, Value};

/// Stands for an argument that a sink depends on, and that cannot be evaluated.
pub fn unknown_argument() -> Value {
    Hole::new((), "another argument", Cause::Computed)
        .not_null()
        .into()
}
