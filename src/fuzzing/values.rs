//! The targets whose input is one file, which a module gives to a sink or to a function.
//!
//! Where a target has several uses for its input, the first byte picks one: `a` the first, `b` the
//! second, and so on. Trying all of them on each input would be many times slower.

use super::{empty_repository, on_this_thread, report};
use crate::engine::{Discovery, ScanRequest, Session, WorkUnit};
use crate::report::OutputFormat;
use crate::source::ProblemKind;
use crate::syntax::TemplateCursor;

/// In `with_holes`, `@` is a hole. In `text`, `^` is also a choice between a line and nothing, and
/// in `script` it is an interpolated value with quotes in it.
const LOCALS: &str = r#"
variable "hole" {}
variable "flag" {}
locals {
  input      = file("input")
  with_holes = join(var.hole, split("@", local.input))
  parts      = [for part in split("^", local.input) : join(var.hole, split("@", part))]
  text       = join(var.flag ? "runcmd: [a]\n" : "", local.parts)
  script     = "%{ for part in local.parts }${part}${"é 'a\"\n"}%{ endfor }"
}
"#;

/// A resource's type, and its body.
type Resource = (&'static str, &'static str);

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
        if let Some(cursor) = TemplateCursor::at(&text, offset) {
            assert!(text.get(cursor.sequence).is_some() && text.get(cursor.expression).is_some());
        }
    }
}

/// The functions that read a notation of their own.
pub fn format(bytes: &[u8]) {
    const CALLS: &[&str] = &[
        r#"format(local.input, -2.5)"#,
        r#"format(local.input, "é", 7, var.hole)"#,
        r#"formatlist(local.input, [1e30], [[true]])"#,
        r#"formatdate(local.input, "2020-01-02T03:04:05Z")"#,
        r#"replace("a1 é", "/${local.input}/", local.input)"#,
        r#"regexall(local.parts[0], join("", slice(local.parts, 1, length(local.parts))))"#,
        r#"formatdate("YYYY EEE hh ZZZ", timeadd(local.parts...))"#,
        r#"jsondecode(local.with_holes)"#,
        r#"yamlencode(yamldecode(local.with_holes))"#,
        r#"csvdecode(local.input)"#,
        r#"[cidrsubnet(local.parts...), cidrsubnets(local.parts...)]"#,
        r#"[cidrhost(local.parts...), cidrnetmask(local.parts[0])]"#,
        r#"format("%v %[1]e %[1]x", try(tonumber(local.input), parseint(local.parts...)))"#,
        r#"try(textdecodebase64(local.parts...), textencodebase64(local.parts...))"#,
        r#"try(base64gunzip(local.input), base64decode(local.input), urldecode(local.input))"#,
        r#"try(cidrcontains(local.parts...), uuidv5(local.parts...), rsadecrypt(local.parts...))"#,
        r#"fileset(".", local.input)"#,
        r#"yamlencode({ (local.input) = [local.input, local.with_holes] })"#,
    ];
    if let Some((call, input)) = picked(CALLS, bytes) {
        let argument = format!("user_data = jsonencode({call})");
        scan_resource(("aws_instance", &argument), input);
    }
}

/// User data, keys and certificates.
pub fn document(bytes: &[u8]) {
    const RESOURCES: &[Resource] = &[
        ("aws_instance", "user_data = local.text"),
        (
            "aws_launch_template",
            r##"user_data = base64encode("#cloud-config\n${local.text}")"##,
        ),
        ("aws_launch_template", r#"user_data = filebase64("input")"#),
        ("libvirt_cloudinit_disk", "network_config = local.text"),
        ("aws_key_pair", "public_key = local.with_holes"),
        ("aws_glue_dev_endpoint", "public_key = local.with_holes"),
        (
            "google_compute_instance",
            "metadata = { ssh-keys = local.with_holes }",
        ),
        (
            "aws_acm_certificate",
            "certificate_body = local.with_holes\nprivate_key = local.with_holes",
        ),
        (
            "azurerm_kubernetes_cluster",
            r#"custom_ca_trust_certificates_base64 = [filebase64("input")]"#,
        ),
    ];
    scan_picked(RESOURCES, bytes);
}

pub fn mime(bytes: &[u8]) {
    let argument = r#"user_data = "Content-Type: multipart/mixed; boundary=B\n${local.text}""#;
    scan_resource(("aws_instance", argument), bytes);
}

/// A script for dash, for bash on a known image, and as a command of a cloud-config.
pub fn shell(bytes: &[u8]) {
    const RESOURCES: &[Resource] = &[
        (
            "aws_instance",
            r##"metadata_options { http_tokens = "required" }
                user_data = "#!/bin/dash\n${local.script}""##,
        ),
        (
            "google_compute_instance",
            r#"boot_disk {
                 initialize_params { image = "debian-cloud/debian-12" }
               }
               metadata_startup_script = join("", local.parts)"#,
        ),
        (
            "aws_instance",
            r##"user_data = "#!/bin/bash\n${local.script}""##,
        ),
        (
            "aws_instance",
            r##"user_data = "#cloud-config\n${yamlencode({ runcmd = local.parts })}""##,
        ),
    ];
    crate::script::shell::assert_sections_agree(&String::from_utf8_lossy(bytes));
    scan_picked(RESOURCES, bytes);
}

pub fn api_document(bytes: &[u8]) {
    const RESOURCES: &[Resource] = &[
        ("aws_iam_policy", "policy = local.text"),
        ("aws_iam_role", "assume_role_policy = local.text"),
        ("aws_s3_bucket_policy", "policy = local.text"),
        ("aws_kms_key", "policy = local.text"),
        ("aws_organizations_policy", "content = local.text"),
        (
            "aws_iam_policy",
            r#"policy = data.aws_iam_policy_document.merged.json
               }
               data "aws_iam_policy_document" "merged" {
                 source_policy_documents   = [local.text]
                 override_policy_documents = [local.with_holes]"#,
        ),
        (
            "aws_ecs_task_definition",
            "network_mode = \"awsvpc\"\ncontainer_definitions = local.text",
        ),
        ("aws_cloudwatch_event_rule", "event_pattern = local.text"),
        ("aws_sfn_state_machine", "definition = local.text"),
        ("helm_release", "values = [local.text]"),
        ("aws_cloudformation_stack", "template_body = local.text"),
        ("aws_ssm_document", "content = local.text"),
        ("aws_ssm_parameter", "value = local.text"),
        (
            "aws_route53_record",
            "type = \"TXT\"\nrecords = [local.text]",
        ),
    ];
    scan_picked(RESOURCES, bytes);
}

/// PowerShell, `cmd.exe`, the agents other than cloud-init, and the files that a payload writes.
pub fn windows(bytes: &[u8]) {
    const RESOURCES: &[Resource] = &[
        (
            "aws_instance",
            r#"user_data = "<powershell>${local.script}</powershell>""#,
        ),
        (
            "google_compute_instance",
            "metadata = { windows-startup-script-ps1 = local.input }",
        ),
        (
            "aws_instance",
            r#"user_data = "<script>${local.script}</script>""#,
        ),
        (
            "azurerm_virtual_machine_extension",
            r#"type     = "CustomScriptExtension"
               settings = jsonencode({ commandToExecute = "powershell ${local.with_holes}" })"#,
        ),
        ("aws_instance", "user_data = local.with_holes"),
        (
            "openstack_compute_instance_v2",
            "user_data = local.with_holes",
        ),
        (
            "aws_instance",
            r##"user_data = "#cloud-config\n${yamlencode({ write_files = [
                  { path = "/etc/systemd/system/a.service", content = local.with_holes }
                ] })}""##,
        ),
        (
            "aws_instance",
            r##"user_data = "#cloud-config\n${yamlencode({ write_files = [
                  for path in ["a.json", "a.yaml", "a.toml"] : { path = path, content = local.with_holes }
                ] })}""##,
        ),
    ];
    scan_picked(RESOURCES, bytes);
}

/// What the first byte picks, and the other bytes.
fn picked<'a, T: Copy>(uses: &[T], bytes: &'a [u8]) -> Option<(T, &'a [u8])> {
    let (letter, rest) = bytes.split_first()?;
    let position = usize::from(letter.wrapping_sub(b'a')) % uses.len();
    Some((uses[position], rest))
}

fn scan_picked(resources: &[Resource], bytes: &[u8]) {
    if let Some((resource, input)) = picked(resources, bytes) {
        scan_resource(resource, input);
    }
}

fn scan_resource((kind, body): (&str, &str), input: &[u8]) {
    let configuration = format!("{LOCALS}resource \"{kind}\" \"this\" {{\n{body}\n}}\n");
    scan(&configuration, input);
}

/// Analyses a module that exists only in memory, and draws its findings.
fn scan(configuration: &str, input: &[u8]) {
    let folder = empty_repository();
    let mut request = ScanRequest {
        wants_detail: true,
        ..ScanRequest::in_folder(folder)
    };
    request
        .overlays
        .insert(folder.join("main.tf"), configuration.as_bytes().into());
    request.overlays.insert(folder.join("input"), input.into());
    on_this_thread(|| {
        let session = Session::open(request, Default::default()).expect("the folder exists");
        let unit = WorkUnit::Root(folder.to_owned(), None);
        let analysis = session.analyse(&unit, &Discovery::default());
        for problem in &analysis.problems {
            assert_eq!(problem.kind, ProblemKind::LimitReached, "{problem:?}");
        }
        report(&session, &analysis).render(OutputFormat::Default);
    });
}
