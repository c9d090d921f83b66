//! Tests that need the inside of the program. Those of the command itself are under `tests/`.

mod architecture;
mod catalog;
mod certainty;
mod crashes;
mod document_limits;
mod fleets;
mod inputs;
mod oracle;
mod pages;
mod random;
mod shell;
mod skipping;
mod soundness;

use std::path::Path;

use crate::config::Settings;
use crate::engine::{ScanRequest, Session};

/// Runs `work` in a session over one folder.
fn in_session<T: Send>(
    folder: &Path,
    settings: &Settings,
    work: impl FnOnce(&Session) -> T + Send,
) -> T {
    in_session_for(
        ScanRequest {
            defaults: settings.clone(),
            ..request(folder)
        },
        work,
    )
}

fn request(folder: &Path) -> ScanRequest {
    ScanRequest::in_folder(&folder.canonicalize().unwrap())
}

/// Runs `work` on a thread with the stack that the command gives it.
fn in_session_for<T: Send>(request: ScanRequest, work: impl FnOnce(&Session) -> T + Send) -> T {
    let session = Session::open(request, Default::default()).unwrap();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .stack_size(crate::limits::STACK_BYTES);
    pool.build().unwrap().install(|| work(&session))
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
