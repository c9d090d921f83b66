//! The summary says what was checked and what was not.

mod common;

use common::{Repo, assert_contains};
use serde_json::json;

const MAIN: &str = r##"
variable "key" {}
resource "aws_instance" "a" { user_data = "#!/bin/sh\n" }
resource "aws_key_pair" "a" { public_key = var.key }
resource "aws_instance" "off" {
  count     = 0
  user_data = "#!/bin/sh\n"
}
module "vm" {
  source    = "git::https://someone:s3cret@git.example.com/vm.git?ref=v1"
  user_data = var.key
}
module "network" { source = "terraform-aws-modules/vpc/aws" }
"##;

#[test]
fn the_default_and_compact_formats_say_what_was_not_seen() {
    let repo = Repo::new(&[("prod/main.tf", MAIN)]);
    for format in ["default", "compact"] {
        let run = repo.run(&["--format", format]);
        assert_eq!(run.status, 0);
        assert_eq!(
            run.err,
            "Checked 1 of 2 payloads, 0 of 1 key or certificate: 1 exact, 0 partial, 2 skipped.\n\
             `tfpayload inspect` says why a value is skipped. --var-file or --plan can supply what is unknown.\n\
             Not checked: 1 payload whose block has no instance, at prod/main.tf:7.\n\
             Not checked: 1 module that is not downloaded and may hold payloads (git.example.com/vm). \
             Run `terraform get` in prod first.\n"
        );
    }
}

#[test]
fn json_has_the_same_as_data() {
    let summary = &Repo::with_main(MAIN).json(&[])["summary"];
    let tally = |exact, skipped| json!({ "exact": exact, "partial": 0, "skipped": skipped });
    assert_eq!(summary["payloads"], tally(1, 1));
    assert_eq!(summary["keys_and_certificates"], tally(0, 1));
    assert_eq!(summary["switched_off"][0]["start"]["line"], 7);
    assert_eq!(
        summary["modules_not_downloaded"],
        json!([{ "source": "git.example.com/vm", "roots": ["."] }])
    );
}

#[test]
fn a_download_counts_for_the_local_modules_that_call_it() {
    let repo = Repo::new(&[
        ("main.tf", "module \"a\" { source = \"./a\" }\n"),
        (
            "a/main.tf",
            "module \"vm\" { source = \"github.com/acme/vm\" }\n",
        ),
    ]);
    assert_contains(
        &repo.run(&[]).err,
        "(github.com/acme/vm). Run `terraform get` first",
    );
    let source = "git::https://github.com/acme/vm.git";
    let list = json!({ "Modules": [{ "Key": "a.vm", "Source": source, "Dir": ".terraform/modules/a.vm" }] });
    repo.write(".terraform/modules/modules.json", list.to_string());
    repo.write(".terraform/modules/a.vm/main.tf", "");
    assert_eq!(
        repo.run(&[]).err,
        "No payload, key, certificate or document found.\n"
    );
}

#[test]
fn a_hidden_payload_is_listed_once() {
    let repo = Repo::with_main(
        r##"
variable "site" { default = null }
locals { script = "#!/bin/sh\necho ${var.site}\n" }
resource "aws_instance" "a" { user_data = local.script }
output "script" { value = local.script }
"##,
    );
    assert_contains(
        &repo.run(&[]).err,
        "Checked 1 of 1 payload: 0 exact, 1 partial",
    );
    assert_eq!(
        repo.output(&["render", "aws_instance.a"]),
        "#!/bin/sh\necho «var.site»\n"
    );
}

#[test]
fn render_prefers_the_user_data_to_a_provisioner() {
    let repo = Repo::with_main(
        r##"
resource "aws_instance" "a" {
  user_data = "#!/bin/sh\n"
  provisioner "remote-exec" { inline = ["a", "b"] }
}
"##,
    );
    assert_eq!(repo.output(&["render", "aws_instance.a"]), "#!/bin/sh\n");
    assert_eq!(
        repo.output(&["render", "aws_instance.a", "--attribute", "inline"]),
        "a\nb\n"
    );
}

#[test]
fn only_the_source_of_a_call_is_a_module() {
    const OTHERS: &str = "resource \"aws_s3_object\" \"a\" {\n  source = \"\"\n}\n\
                          resource \"aws_s3_object\" \"b\" {\n  source = \"site/index.html\"\n}\n";
    let first = "module \"a\" {\n  source = \"acme/vm/aws\"\n}\n\
                 resource \"libvirt_volume\" \"a\" {\n  source = \"https://example.com/a.img\"\n}\n";
    let last = "module \"b\" {\n  rule = {\n    source = \"10.0.0.0/8\"\n  }\n  source = \"acme/vm/aws\"\n}\n";
    for call in [first, last] {
        let report = Repo::with_main(&format!("{call}{OTHERS}")).json(&[]);
        assert_eq!(
            report["summary"]["modules_not_downloaded"],
            json!([{ "source": "acme/vm/aws", "roots": ["."] }])
        );
    }
}

#[test]
fn a_call_in_a_comment_needs_no_download() {
    let repo = Repo::with_main(
        r#"/*
module "old" {
  source = "github.com/acme/old"
}
*/
module "vm" {
  source = "github.com/acme/vm"
}
"#,
    );
    assert_eq!(
        repo.json(&[])["summary"]["modules_not_downloaded"],
        json!([{ "source": "github.com/acme/vm", "roots": ["."] }])
    );
}
