//! Finds sinks, runs the rules on them in parallel, and decides what is reported.
//!
//! A front end opens a [`Session`], which discovers the units of work and analyses each.

mod analysis;
mod changes;
mod check;
mod checker;
mod collect;
mod coverage;
mod discovery;
mod environments;
mod fingerprints;
mod manifests;
mod module_calls;
mod oversights;
mod passes;
mod payload_places;
mod planned;
mod preview;
mod probe;
mod proof;
mod selection;
mod session;
mod shared_limits;
mod sink_paths;
mod strays;
mod survey;
mod units;
mod unseen;

pub use analysis::{Analysis, Rank, keep_strongest};
pub use changes::{ChangedPaths, bears_on_discovery, plainly_spelled};
pub use coverage::{Coverage, Payload, PayloadKind};
pub use discovery::Discovery;
pub use environments::message_naming;
pub use payload_places::PayloadPlaces;
pub use preview::{ListedSink, RenderForm, Rendering};
pub use probe::{ProbedCall, VisibleName, callable_functions};
pub use proof::{EditSet, ProposedFix};
pub use selection::surroundings;
pub use session::{Progress, ScanRequest, Session};
pub use survey::Survey;
pub use units::WorkUnit;
pub use unseen::Unseen;

pub use checker::Checker;
#[cfg(test)]
pub use collect::collect;
