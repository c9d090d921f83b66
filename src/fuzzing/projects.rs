//! The targets that scan a whole repository, as the command does.
//!
//! An input holds several files, written as in `testdata/`: a line `--- path` starts the next one.

use std::path::{Component, Path, PathBuf};

use clap::ValueEnum;

use super::{editor, empty_repository, on_this_thread, report};
use crate::cli::baseline::Baseline;
use crate::cli::fix::Repairs;
use crate::engine::{ScanRequest, Session};
use crate::plan::Plan;
use crate::report::{OutputFormat, inspect};
use crate::source::{Overlays, ProblemKind, real_path};

/// The module that a unit with the source `../../module` runs.
const MODULE: &str = r#"
variable "text" {}
variable "list" { type = list(object({ a = optional(string, "b") })) }
variable "any" { type = any }
resource "aws_instance" "this" { user_data = "${var.text}${var.list[0].a}${jsonencode(var.any)}" }
"#;

/// The first file is the plan. Any others are its code.
pub fn plan(bytes: &[u8]) {
    scan(&files(bytes, "plan.json"));
}

/// The first file is a unit.
pub fn terragrunt(bytes: &[u8]) {
    let mut files = files(bytes, "live/unit/terragrunt.hcl");
    files
        .entry("module/main.tf".into())
        .or_insert(MODULE.as_bytes().into());
    scan(&files);
}

/// The first file is `main.tf`. `baseline.json` is used as a baseline, and `editor` holds what an
/// editor sends.
pub fn project(bytes: &[u8]) {
    let files = files(bytes, "main.tf");
    if let Some(messages) = files.get(Path::new("editor")) {
        editor::read(messages);
    }
    scan(&files);
}

/// By relative path. A file whose path would lead out of the repository is left out.
fn files(bytes: &[u8], first: &str) -> Overlays {
    let mut files: Vec<(PathBuf, Vec<u8>)> = vec![(first.into(), Vec::new())];
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        if let Some(path) = line.strip_prefix(b"--- ") {
            files.push((String::from_utf8_lossy(path).trim().into(), Vec::new()));
        } else if let Some((_, contents)) = files.last_mut() {
            contents.extend_from_slice(line);
        }
    }
    let is_name = |step: Component| matches!(step, Component::Normal(_));
    files.retain(|(path, _)| path.file_name().is_some() && path.components().all(is_name));
    let files = files.into_iter();
    files.map(|(path, bytes)| (path, bytes.into())).collect()
}

fn scan(files: &Overlays) {
    // Files stay in memory, but a walk finds only the folders that are on the disk.
    let mut scratch = None;
    let mut root = empty_repository().to_owned();
    if files.keys().any(|path| path.iter().count() > 1) {
        let folder = tempfile::tempdir().expect("a folder can be made");
        root = real_path(scratch.insert(folder).path());
        let folders = files.keys().filter_map(|path| path.parent());
        for folder in folders.chain([Path::new(".git")]) {
            if std::fs::create_dir_all(root.join(folder)).is_err() {
                return;
            }
        }
    }

    let mut request = ScanRequest {
        wants_detail: true,
        ..ScanRequest::in_folder(&root)
    };
    for (path, bytes) in files {
        let real = path_clean::clean(root.join(path));
        request.overlays.insert(real, bytes.clone());
    }
    if let Some(bytes) = files.get(Path::new("plan.json")) {
        let Ok(plan) = Plan::parse(bytes, root.join("plan.json")) else {
            return;
        };
        request.overrides.plan = Some(plan.into());
    }
    let length: usize = files.values().map(|bytes| bytes.len()).sum();
    let formats = OutputFormat::value_variants();
    on_this_thread(|| check(request, &root, formats[length % formats.len()]));
}

fn check(request: ScanRequest, root: &Path, format: OutputFormat) {
    let session = Session::open(request, Default::default()).expect("the folder exists");
    let mut analysis = session.scan();
    for problem in &analysis.problems {
        assert_ne!(problem.kind, ProblemKind::InternalError, "{problem:?}");
    }
    if let Ok(baseline) = Baseline::read(&root.join("baseline.json"), session.sources()) {
        baseline.remove_from(&session, &mut analysis.findings);
    }
    // A proof takes several more scans, so only some inputs get one.
    if format == OutputFormat::Default {
        Repairs::plan(&session, &mut analysis).diff(&analysis, root);
    }
    for finding in &analysis.findings {
        editor::locate(session.sources(), finding.span);
    }
    let report = report(&session, &analysis);
    report.render(format);
    report.coverage();
    inspect::as_table(&report, &Vec::from_iter(&analysis.payloads), true);
}
