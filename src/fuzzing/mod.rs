//! What the targets under `fuzz/` run. It is compiled only for them, and for the tests that replay
//! their crashes.

mod editor;
mod projects;
mod syntax;
mod values;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub use projects::{plan, project, terragrunt};
pub use syntax::parser;
pub use values::{api_document, document, format, mime, shell, template, windows};

use crate::engine::{Analysis, Session};
use crate::report::Report;
use crate::source::real_path;

/// A repository with no files. Inputs are laid over it in memory.
fn empty_repository() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = tempfile::tempdir().expect("a folder can be made").keep();
        std::fs::create_dir(folder.join(".git")).expect("a folder can be made");
        real_path(&folder)
    });
    &FOLDER
}

/// Runs parallel work on the calling thread alone, so that an input always takes the same path.
fn on_this_thread(work: impl FnOnce() + Send) {
    thread_local! {
        static POOL: ThreadPool = ThreadPoolBuilder::new()
            .num_threads(1)
            .use_current_thread()
            .build()
            .expect("the thread is in no other pool");
    }
    POOL.with(|pool| pool.install(work));
}

fn report<'a>(session: &'a Session, analysis: &'a Analysis) -> Report<'a> {
    Report {
        sources: session.sources(),
        analysis,
        has_color: false,
        width: None,
    }
}
