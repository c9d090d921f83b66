//! What the rules are given, and what they give back.

mod context;
mod diagnosis;
pub mod ignores;
pub mod listed_keys;
pub mod scripts;
pub mod shapes;

pub use context::{Measure, RelatedValue, RuleContext};
pub use diagnosis::Diagnosis;
