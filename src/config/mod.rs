//! The settings of each root module: its nearest `.tfpayload.hcl`, with the flags laid over it.
//!
//! The command and the language server both get theirs from [`Configurations`].

mod environment;
mod file;
mod lookup;
mod module_sources;
mod overrides;
mod resolve;
mod settings;

pub use environment::EnvironmentBlock;
pub use lookup::FileLookup;
pub use overrides::{Overrides, RuleFlags};
pub use resolve::Configurations;
pub use settings::Settings;
