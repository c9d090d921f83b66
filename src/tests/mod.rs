//! Tests that need the inside of the program. Those of the command itself are under `tests/`.

mod catalog;
mod crashes;
mod oracle;
mod skipping;
mod soundness;

use std::path::Path;

use crate::engine::{Request, Session, Settings};

/// Runs `work` in a session over one folder, on a thread with the stack that the command gives it.
fn in_session<T: Send>(folder: &Path, settings: &Settings, work: impl FnOnce(&Session) -> T + Send) -> T {
    let folder = folder.canonicalize().unwrap();
    let request = Request { working_directory: folder.clone(), started_in: folder, ..Request::default() };
    let session = Session::open(settings, request, settings.new_index()).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(crate::limits::STACK_BYTES).build().unwrap();
    pool.install(|| work(&session))
}

/// A scratch folder with one `main.tf`.
fn module(text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.tf"), text).unwrap();
    folder
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}
