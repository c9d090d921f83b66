//! The language server, over standard input and output.

#[path = "../common/mod.rs"]
mod common;
#[path = "../../src/tests/random.rs"]
mod random;

mod diagnostics;
mod editor;
mod edits;
mod preview;
mod random_edits;
mod templates;
mod worker;
