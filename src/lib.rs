//! Finds faults in Terraform's boot payloads, SSH keys, certificates and policies before apply.
//!
//! The product is the `tfpayload` command. This library exists to serve it, and promises nothing
//! but [`run`].

mod agents;
mod cache;
mod catalog;
mod check;
mod cli;
mod config;
mod document;
mod engine;
mod eval;
mod finding;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod guard;
mod limits;
mod lsp;
mod machine;
mod payload;
mod plan;
mod platforms;
mod report;
#[path = "../rules/mod.rs"]
mod rules;
mod script;
mod sinks;
mod source;
mod syntax;
mod tables;
#[cfg(test)]
mod tests;
mod value;
mod wording;
mod workspace;
mod written;
mod yaml;

/// Runs the command with the process's arguments, and gives its exit status.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
