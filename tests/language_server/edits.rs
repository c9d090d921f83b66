//! After any series of edits, the language server shows what a fresh scan finds.

use lsp_types::FileChangeType;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::common::{MISSING_BASE64, Repo, items, text};
use crate::editor::Editor;

pub const CALLER: &str = r#"variable "name" { default = "x" }
module "web" {
  source = "../../modules/web"
  name   = var.name
}
"#;
pub const WEB: &str = r#"variable "name" {}
resource "aws_instance" "web" {
  user_data = templatefile("${path.module}/my init.tftpl", { name = var.name })
}
"#;
pub const READS_FROM_ROOT: &str =
    "resource \"aws_instance\" \"a\" { user_data = file(\"boot.sh\") }\n";
pub const MACHINE: &str = "apiVersion: compute.azure.upbound.io/v1
kind: LinuxVirtualMachine
spec: {forProvider: {customDataSecretRef: {name: boot, key: k}}}
";
pub const SECRET_BLOCK: &str = r#"resource "kubernetes_secret" "boot" {
  metadata { name = "boot" }
  data = { k = "c d" }
}
"#;

#[derive(Debug)]
pub enum Change {
    /// Typed into a buffer, and not saved.
    Typed(&'static str, &'static str),
    /// The buffer is closed without saving.
    Closed(&'static str),
    Written(&'static str, &'static str),
    /// A file or a folder.
    Deleted(&'static str),
}

use Change::{Closed, Deleted, Typed, Written};

/// Each of these changes what is reported.
const CHANGES: &[Change] = &[
    Typed("modules/web/my init.tftpl", "#!/bin/sh\necho ${HOME}\n"),
    Typed(
        "modules/web/my init.tftpl",
        "#cloud-config\nruncmd: ${name}\n",
    ),
    Closed("modules/web/my init.tftpl"),
    Written("envs/prod/terraform.tfvars", "name = \"a: b\""),
    Written(
        "envs/.tfpayload.hcl",
        "rule \"cloud_config_invalid\" { severity = \"notice\" }",
    ),
    Typed("envs/.tfpayload.hcl", "near_limit = 90"),
    Closed("envs/.tfpayload.hcl"),
    Written("envs/.tfpayload.hcl", "var_files = [\"ci.tfvars\"]"),
    Written("envs/ci.tfvars", "name = \"c: d\""),
    Written("envs/ci.tfvars", "name = \"fine\""),
    Deleted("envs/.tfpayload.hcl"),
    Deleted("modules/web"),
    Written(
        "modules/web/main.tf",
        "variable \"name\" {}\nresource \"aws_key_pair\" \"k\" { public_key = var.name }",
    ),
    Written("quiet/main.tf", MISSING_BASE64),
    Typed("new/main.tf", "resource \"aws_instance\" {{"),
    Typed("new/main.tf", READS_FROM_ROOT),
    Typed("quiet/main.tf", "module \"m\" { source = \"../new\" }"),
    Closed("quiet/main.tf"),
    Written("new/boot.sh", "#!/bin/sh\n"),
    Written(".gitignore", "quiet/"),
    Deleted(".gitignore"),
    Written(".tfpayload.hcl", "exclude = [\"quiet\"]"),
    Written(
        "cluster/secret.yaml",
        "kind: Secret\nmetadata: {name: boot}\nstringData: {k: a b}",
    ),
    Deleted("cluster/secret.yaml"),
    Written("new/secret.tf", SECRET_BLOCK),
    Typed("cluster/machine.yaml", ""),
    Deleted("envs"),
];

impl Editor {
    pub fn apply(&mut self, change: &Change) {
        match *change {
            Typed(name, content) => self.type_in(name, content),
            Closed(name) => self.close(name),
            Written(name, content) => {
                let kind = if self.repo.path(name).exists() {
                    FileChangeType::CHANGED
                } else {
                    FileChangeType::CREATED
                };
                self.repo.write(name, content);
                self.report(name, kind);
            }
            Deleted(name) => {
                let path = self.repo.path(name);
                std::fs::remove_file(&path)
                    .or_else(|_| std::fs::remove_dir_all(&path))
                    .unwrap();
                self.report(name, FileChangeType::DELETED);
            }
        }
    }

    fn report(&mut self, name: &str, kind: FileChangeType) {
        let params = json!({ "changes": [{ "uri": self.uri(name), "type": kind }] });
        self.notify("workspace/didChangeWatchedFiles", params);
    }

    /// `file:line severity message` for each diagnostic but hints, sorted.
    pub fn listed(&mut self) -> Vec<String> {
        self.settle();
        let mut lines = Vec::new();
        for (address, diagnostics) in &self.shown {
            let name = address.strip_prefix(&self.uri("")).unwrap();
            let name = percent_decode_str(name).decode_utf8().unwrap();
            for found in diagnostics {
                let line = found["range"]["start"]["line"].as_u64().unwrap() + 1;
                let level = found["severity"].as_u64().unwrap() as usize;
                if let Some(severity) = ["error", "warning", "info"].get(level - 1) {
                    lines.push(format!(
                        "{name}:{line} {severity} {}",
                        text(&found["message"])
                    ));
                }
            }
        }
        lines.sort();
        lines
    }

    /// The same from the command, on a copy in which every buffer is saved.
    pub fn fresh_scan(&self) -> Vec<String> {
        let copy = Repo::copy_of(&self.repo.path(""));
        for (name, content) in &self.buffers {
            copy.write(name, content);
        }
        let report = copy.json(&[]);
        let place = |entry: &Value| {
            format!(
                "{}:{}",
                text(&entry["range"]["filename"]),
                entry["range"]["start"]["line"]
            )
        };
        let mut lines = Vec::new();
        for issue in items(&report, "issues") {
            lines.push(format!(
                "{} {} {}",
                place(issue),
                text(&issue["rule"]["severity"]),
                text(&issue["message"])
            ));
        }
        let errors = items(&report, "errors").iter();
        for error in errors.filter(|error| error["range"].is_object()) {
            lines.push(format!(
                "{} error {}: {}",
                place(error),
                text(&error["summary"]),
                text(&error["message"])
            ));
        }
        lines.sort();
        lines
    }
}

#[test]
fn after_each_change_the_diagnostics_equal_a_fresh_scan() {
    let mut editor = Editor::start(Repo::new(&[
        ("cluster/machine.yaml", MACHINE),
        ("envs/dev/main.tf", CALLER),
        ("envs/prod/main.tf", CALLER),
        ("modules/web/main.tf", WEB),
        (
            "modules/web/my init.tftpl",
            "#cloud-config\nruncmd:\n  - echo ${name}\n",
        ),
        ("new/main.tf", ""),
        ("quiet/main.tf", ""),
    ]));
    let mut before = Vec::new();
    for change in CHANGES {
        editor.apply(change);
        let expected = editor.fresh_scan();
        assert_eq!(editor.listed(), expected, "after {change:?}");
        assert_ne!(expected, before, "{change:?} tests nothing");
        before = expected;
    }
    editor.stop();
}

#[test]
fn a_repository_inside_another_is_analysed_once_in_either_order_of_opening() {
    for names in [["inner/main.tf", "main.tf"], ["main.tf", "inner/main.tf"]] {
        let mut editor = Editor::start(Repo::new(&[
            ("main.tf", ""),
            ("inner/.git/HEAD", ""),
            (
                "inner/.tfpayload.hcl",
                "rule \"payload_wrong_encoding\" { severity = \"notice\" }",
            ),
            ("inner/main.tf", ""),
        ]));
        for name in names {
            editor.apply(&Typed(name, MISSING_BASE64));
        }
        let expected = editor.fresh_scan();
        assert_eq!(expected.len(), 2);
        assert_eq!(editor.listed(), expected);
        editor.stop();
    }
}

#[test]
fn an_excluded_folder_with_its_own_configuration_is_checked_once_a_file_in_it_is_opened() {
    let mut editor = Editor::start(Repo::new(&[
        (".tfpayload.hcl", "exclude = [\"examples\"]"),
        ("examples/.tfpayload.hcl", ""),
        ("examples/main.tf", MISSING_BASE64),
    ]));
    editor.apply(&Typed("main.tf", ""));
    assert_eq!(editor.listed().len(), 0);
    editor.apply(&Typed("examples/main.tf", MISSING_BASE64));
    assert_eq!(editor.listed().len(), 1);
    editor.stop();
}
