//! The ways through a configuration to its sinks: over modules and instances, into nested blocks,
//! and into values.

mod carrier_search;
mod carriers;
mod consumers;
mod cursor;
mod exists_when;
pub mod imports;
mod instances;
pub mod members;
mod provisioners;
mod stray_walker;
mod strays;
mod text_places;
mod walker;

pub use carrier_search::CarrierSearch;
pub use consumers::{ConsumerUse, Consumers};
pub use cursor::BlockCursor;
pub use exists_when::ExistsWhen;
pub use instances::{AbsentBlock, InstanceWalk};
pub use stray_walker::{Carrier, walk_carriers};
pub use strays::{Leaf, Purpose, Stray, StrayReader};
pub use walker::{BlockWalker, address_of};

use crate::value::{Cause, Hole, Value};

/// Stands for an argument that a sink depends on, and that cannot be evaluated.
pub fn unknown_argument() -> Value {
    Hole::new((), "another argument", Cause::Computed)
        .not_null()
        .into()
}
