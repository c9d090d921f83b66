//! What the targets under `fuzz/` run. It is compiled only for them, and for the tests that replay their crashes.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::engine::{Request, Session, Settings};
use crate::report::{OutputFormat, Report};
use crate::source::{Boundary, Contents, Overlays, Sources};
use crate::syntax::prescan::{self, Declaration, Section};

/// In a document, `@` is a hole, and `^` a choice between a line and nothing.
const DOCUMENT: &str = r#"
variable "hole" {}
variable "flag" {}
locals {
  with_holes = join(var.hole, split("@", file("input")))
  text       = join(var.flag ? "runcmd: [a]\n" : "", [for part in split("^", file("input")) : join(var.hole, split("@", part))])
}
resource "aws_key_pair" "this" { public_key = local.with_holes }
resource "aws_acm_certificate" "this" { certificate_body = local.with_holes }
resource "google_compute_instance" "this" { metadata = { ssh-keys = local.with_holes, startup-script = local.with_holes } }
"#;

/// Any file must parse or be refused, and its prescan must list every block that the parser finds.
pub fn parser(bytes: &[u8]) {
    let sources = Sources::new(PathBuf::new(), Boundary::default(), Overlays::new());
    let file = sources.register("main.tf".as_ref(), Contents::new(bytes));
    _ = crate::syntax::parse_configuration(file, true);
    let Ok(body) = crate::syntax::parse_configuration(file, false) else { return };
    let mut listed = Vec::new();
    prescan::scan(bytes, |entry| listed.push(entry));
    for block in
        body.blocks.iter().filter(|block| block.labels.len() == 2 && &*block.kind == "resource" && file.is_utf8())
    {
        assert!(
            listed.contains(&Declaration::Block(Section::Resource, block.label(0)))
                || listed.contains(&Declaration::Unclear)
        );
    }
}

pub fn template(bytes: &[u8]) {
    let variables = r#"{ s = "é a", n = 2.5, t = true, l = ["a", 1], m = { a = null, b = [{}] }, u = var.u, p = "a${var.u}\n", c = var.u ? "x" : "y" }"#;
    scan(
        &format!(
            "variable \"u\" {{}}\nresource \"aws_instance\" \"this\" {{ user_data = templatefile(\"input\", {variables}) }}"
        ),
        bytes,
    );
}

pub fn format(bytes: &[u8]) {
    let calls = [
        r#"format(local.p, -2.5)"#,
        r#"format(local.p, "é", 7, var.u)"#,
        r#"formatlist(local.p, [1e30], [[true]])[0]"#,
        r#"formatdate(local.p, "2020-01-02T03:04:05Z")"#,
        r#"replace("a1 é", "/${local.p}/", local.p)"#,
    ];
    let attempts: String = calls.iter().map(|call| format!("${{try({call}, 0)}}")).collect();
    scan(
        &format!(
            "variable \"u\" {{}}\nlocals {{ p = file(\"input\") }}\nresource \"aws_instance\" \"this\" {{ user_data = \"{attempts}\" }}"
        ),
        bytes,
    );
}

pub fn document(bytes: &[u8]) {
    let payloads = r##"resource "aws_instance" "this" {
  user_data        = local.text
  user_data_base64 = base64encode("#cloud-config\n${local.text}")
}"##;
    scan(&format!("{DOCUMENT}{payloads}"), bytes);
}

pub fn mime(bytes: &[u8]) {
    let payload =
        r#"resource "aws_instance" "this" { user_data = "Content-Type: multipart/mixed; boundary=B\n${local.text}" }"#;
    scan(&format!("{DOCUMENT}{payload}"), bytes);
}

/// Analyses a module that exists only in memory, and draws its findings.
fn scan(configuration: &str, input: &[u8]) {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings { wants_detail: true, ..Settings::default() });
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a folder can be made"));
    let folder = FOLDER.path().canonicalize().expect("the folder exists");
    let overlays =
        [(folder.join("main.tf"), configuration.as_bytes().into()), (folder.join("input"), input.into())].into();
    let request =
        Request { working_directory: folder.clone(), started_in: folder.clone(), paths: Vec::new(), overlays };
    let session = Session::open(&SETTINGS, request, SETTINGS.new_index()).expect("the folder exists");
    let analysis = session.analyse(&folder);
    assert!(
        analysis.problems.iter().all(|problem| problem.kind == crate::source::ProblemKind::LimitReached),
        "{:?}",
        analysis.problems
    );
    Report { sources: session.sources(), analysis: &analysis, has_color: false }.render(OutputFormat::Default);
}
