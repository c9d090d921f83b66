//! What the rules are given, and how what they say becomes findings.

mod assignments;
mod constraints;
mod context;
mod delivery;
mod diagnosis;
mod document_report;
mod earlier_keys;
mod findings;
pub mod ignores;
mod leading_space;
mod related;
mod rule;
mod sink_edits;
mod sink_use;
mod size_report;
mod surroundings;
mod triage;

pub use constraints::Truths;
pub use context::{RuleContext, SourceView};
pub use delivery::Delivery;
pub use diagnosis::{Diagnosis, Standing};
pub use earlier_keys::EarlierKeys;
pub use related::RelatedValues;
pub use rule::{Check, Rule};
pub use sink_use::{SinkUse, Variant};
pub use triage::{Observations, Triage};
