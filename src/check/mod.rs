//! What the rules are given, and what they give back.

mod context;
mod diagnosis;
pub mod ignores;

pub use context::{Measure, RelatedValue, RuleContext};
pub use diagnosis::Diagnosis;
