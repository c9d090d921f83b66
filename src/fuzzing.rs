//! What the targets under `fuzz/` run. It is compiled only for them, and for the tests that replay
//! their crashes.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::engine::{Discovery, ScanRequest, Session, WorkUnit};
use crate::report::{OutputFormat, Report};
use crate::source::{Boundary, Contents, Overlays, ProblemKind, Sources, real_path};
use crate::syntax::prescan::{self, Declaration, Section};
use crate::syntax::{self, Block};

/// In a document, `@` is a hole, and `^` a choice between a line and nothing.
const DOCUMENT: &str = r#"
variable "hole" {}
variable "flag" {}
locals {
  with_holes = join(var.hole, split("@", file("input")))
  parts      = [for part in split("^", file("input")) : join(var.hole, split("@", part))]
  text       = join(var.flag ? "runcmd: [a]\n" : "", local.parts)
}
resource "aws_key_pair" "this" { public_key = local.with_holes }
resource "aws_acm_certificate" "this" { certificate_body = local.with_holes }
resource "google_compute_instance" "this" {
  metadata = { ssh-keys = local.with_holes, startup-script = local.with_holes }
}
"#;

/// Any file must parse or be refused, and its prescan must list all that the parser finds.
pub fn parser(bytes: &[u8]) {
    let sources = Sources::new(PathBuf::new(), Boundary::default(), Overlays::new());
    let file = sources.register("main.tf".as_ref(), Contents::new(bytes));
    for is_json in [false, true] {
        let Ok(body) = syntax::parse_configuration(file, is_json) else {
            continue;
        };
        let mut listed = Vec::new();
        if is_json {
            prescan::scan_json(bytes, |declaration| listed.push(declaration));
        } else {
            prescan::scan(bytes, |declaration| listed.push(declaration));
        }
        if file.is_utf8() && !listed.contains(&Declaration::Unclear) {
            for block in &body.blocks {
                assert_listed(block, &listed, is_json);
            }
        }
    }
}

/// Any file must be read as a plan or be refused, and a plan must be checked without a crash.
pub fn plan(bytes: &[u8]) {
    let scratch = tempfile::tempdir().expect("a folder can be made");
    let folder = real_path(scratch.path());
    let Ok(plan) = crate::plan::Plan::parse(bytes, folder.join("plan.json")) else {
        return;
    };
    let mut request = ScanRequest::in_folder(&folder);
    request.overrides.plan = Some(plan.into());
    let session = Session::open(request, Default::default()).expect("the folder exists");
    for problem in session.scan().problems {
        assert_ne!(problem.kind, ProblemKind::InternalError, "{problem:?}");
    }
}

fn assert_listed(block: &Block, listed: &[Declaration], is_json: bool) {
    let Some(section) = Section::named(block.kind.as_bytes()) else {
        return;
    };
    let labels = match section {
        Section::Resource | Section::Data => 2,
        Section::Module | Section::Provider | Section::Variable | Section::Output => 1,
        Section::Locals | Section::Terraform | Section::Import => 0,
    };
    // Terraform refuses a block with any other number.
    if block.labels.len() != labels {
        return;
    }
    // In JSON, other blocks are found by searching the text for their names.
    if !is_json || matches!(section, Section::Resource | Section::Provider) {
        assert!(
            listed.contains(&Declaration::Block(section, block.label(0))),
            "{listed:?}"
        );
    }
    if section == Section::Module
        && let Some(attribute) = block.body.attribute("source")
        && let Some(source) = attribute.value.as_literal()
    {
        assert!(listed.contains(&Declaration::Source(&source)), "{listed:?}");
    }
}

pub fn template(bytes: &[u8]) {
    let configuration = r#"
variable "u" {}
resource "aws_instance" "this" {
  user_data = templatefile("input", {
    s = "é a", n = 2.5, t = true, l = ["a", 1], m = { a = null, b = [{}] }
    u = var.u, p = "a${var.u}\n", c = var.u ? "x" : "y"
  })
}
"#;
    scan(configuration, bytes);
    let text = String::from_utf8_lossy(bytes);
    for offset in (0..=text.len()).step_by(1 + text.len() / 16) {
        if let Some(cursor) = crate::syntax::TemplateCursor::at(&text, offset) {
            assert!(text.get(cursor.sequence).is_some() && text.get(cursor.expression).is_some());
        }
    }
}

pub fn format(bytes: &[u8]) {
    let calls = [
        r#"format(local.p, -2.5)"#,
        r#"format(local.p, "é", 7, var.u)"#,
        r#"formatlist(local.p, [1e30], [[true]])[0]"#,
        r#"formatdate(local.p, "2020-01-02T03:04:05Z")"#,
        r#"replace("a1 é", "/${local.p}/", local.p)"#,
    ];
    let attempts: String = calls
        .iter()
        .map(|call| format!("${{try({call}, 0)}}"))
        .collect();
    let declarations = "variable \"u\" {}\nlocals { p = file(\"input\") }\n";
    let payload = format!(r#"resource "aws_instance" "this" {{ user_data = "{attempts}" }}"#);
    scan(&format!("{declarations}{payload}"), bytes);
}

pub fn document(bytes: &[u8]) {
    let payloads = r##"resource "aws_instance" "this" {
  user_data        = local.text
  user_data_base64 = base64encode("#cloud-config\n${local.text}")
}"##;
    scan(&format!("{DOCUMENT}{payloads}"), bytes);
}

/// As a script on a known image. `@` is a hole, and `^` an interpolated value with quotes in it.
pub fn shell(bytes: &[u8]) {
    let configuration = r##"
variable "hole" {}
locals {
  parts = [for part in split("^", file("input")) : join(var.hole, split("@", part))]
}
resource "aws_instance" "this" {
  metadata_options { http_tokens = "required" }
  user_data = "#!/bin/dash\n%{ for part in local.parts }${part}${"é 'a\"\n"}%{ endfor }"
}
resource "google_compute_instance" "this" {
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  metadata_startup_script = join("", local.parts)
}
"##;
    scan(configuration, bytes);
}

pub fn api_document(bytes: &[u8]) {
    let sinks = r#"
data "aws_iam_policy_document" "merged" {
  source_policy_documents   = [local.text]
  override_policy_documents = [local.with_holes]
}
resource "aws_iam_policy" "merged" { policy = data.aws_iam_policy_document.merged.json }
resource "aws_iam_policy" "this" { policy = local.text }
resource "aws_iam_role" "this" { assume_role_policy = local.text }
resource "aws_s3_bucket_policy" "this" { policy = local.text }
resource "aws_ecs_task_definition" "this" { container_definitions = local.text }
resource "aws_cloudwatch_event_rule" "this" { event_pattern = local.text }
resource "aws_sfn_state_machine" "this" { definition = local.text }
resource "helm_release" "this" { values = [local.text] }
resource "aws_route53_record" "this" {
  type    = "TXT"
  records = [local.text]
}
"#;
    scan(&format!("{DOCUMENT}{sinks}"), bytes);
}

pub fn mime(bytes: &[u8]) {
    let payload = r#"resource "aws_instance" "this" { user_data = "Content-Type: multipart/mixed; boundary=B\n${local.text}" }"#;
    scan(&format!("{DOCUMENT}{payload}"), bytes);
}

/// The same text for PowerShell and for `cmd.exe`, for each agent, and as files that are written.
/// A backslash and a `v` stand for a known value.
pub fn windows(bytes: &[u8]) {
    let payloads = r##"
locals {
  parts_round_values = split("\\v", local.with_holes)
  script = join("", [for part in local.parts_round_values : "${part}${"true \"a&$b'\n"}"])
  files  = [for name in ["a.json", "a.yaml", "a.toml", "systemd/a.service"] : { path = name, content = local.with_holes }]
}
resource "aws_instance" "tags" { user_data = "<powershell>${local.script}</powershell><script>${local.script}</script>" }
resource "aws_instance" "files" { user_data = "#cloud-config\n${yamlencode({ write_files = local.files })}" }
resource "aws_instance" "any" { user_data = local.with_holes }
resource "openstack_compute_instance_v2" "any" { user_data = local.with_holes }
resource "google_compute_instance" "this" { metadata = { windows-startup-script-ps1 = file("input") } }
resource "azurerm_virtual_machine_extension" "this" {
  type     = "CustomScriptExtension"
  settings = jsonencode({ commandToExecute = "powershell ${local.with_holes}" })
}
"##;
    let (locals, _) = DOCUMENT.split_once("resource").unwrap_or_default();
    scan(&format!("{locals}{payloads}"), bytes);
}

/// Analyses a module that exists only in memory, and draws its findings.
fn scan(configuration: &str, input: &[u8]) {
    static FOLDER: LazyLock<tempfile::TempDir> =
        LazyLock::new(|| tempfile::tempdir().expect("a folder can be made"));
    let folder = real_path(FOLDER.path());
    let mut request = ScanRequest {
        wants_detail: true,
        ..ScanRequest::in_folder(&folder)
    };
    request
        .overlays
        .insert(folder.join("main.tf"), configuration.as_bytes().into());
    request.overlays.insert(folder.join("input"), input.into());
    let session = Session::open(request, Default::default()).expect("the folder exists");
    let analysis = session.analyse(&WorkUnit::Root(folder, None), &Discovery::default());
    for problem in &analysis.problems {
        assert_eq!(problem.kind, ProblemKind::LimitReached, "{problem:?}");
    }
    Report {
        sources: session.sources(),
        analysis: &analysis,
        has_color: false,
        width: None,
    }
    .render(OutputFormat::Default);
}
