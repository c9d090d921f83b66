//! After any series of edits, the language server shows what a fresh scan finds.

mod common;

use std::collections::BTreeMap;
use std::io::BufReader;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use common::{MISSING_BASE64, Repo, items, text};
use lsp_server::{Message, Notification, Request};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

/// Only so that a missing answer fails the test and does not hang it.
const PATIENCE: Duration = Duration::from_secs(60);

const CALLER: &str = r#"variable "name" { default = "x" }
module "web" {
  source = "../../modules/web"
  name   = var.name
}
"#;
const WEB: &str = r#"variable "name" {}
resource "aws_instance" "web" {
  user_data = templatefile("${path.module}/my init.tftpl", { name = var.name })
}
"#;
const READS_FROM_ROOT: &str = "resource \"aws_instance\" \"a\" { user_data = file(\"boot.sh\") }\n";
const MACHINE: &str = "apiVersion: compute.azure.upbound.io/v1
kind: LinuxVirtualMachine
spec: {forProvider: {customDataSecretRef: {name: boot, key: k}}}
";
const SECRET_BLOCK: &str = r#"resource "kubernetes_secret" "boot" {
  metadata { name = "boot" }
  data = { k = "c d" }
}
"#;

#[derive(Debug)]
enum Change {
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

struct Editor {
    repo: Repo,
    server: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
    buffers: BTreeMap<&'static str, &'static str>,
    /// The latest diagnostics, by the name of their file.
    shown: BTreeMap<String, Vec<Value>>,
}

impl Editor {
    fn start(repo: Repo) -> Self {
        let mut command = repo.command(&["--langserver"]);
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let input = server.stdin.take().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                _ = sender.send(message);
            }
        });
        let mut editor = Self {
            repo,
            server,
            input,
            messages,
            buffers: BTreeMap::new(),
            shown: BTreeMap::new(),
        };
        editor.request("initialize", json!({ "capabilities": {} }));
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');
        format!(
            "file://{}",
            utf8_percent_encode(self.repo.path(name).to_str().unwrap(), ESCAPED)
        )
    }

    fn notify(&mut self, method: &str, params: Value) {
        let notification = Notification::new(method.to_owned(), params);
        Message::from(notification).write(&mut self.input).unwrap();
    }

    /// The server publishes all that is pending before it answers.
    fn request(&mut self, method: &str, params: Value) {
        let request = Request::new(1.into(), method.to_owned(), params);
        Message::from(request).write(&mut self.input).unwrap();
        while let Message::Notification(published) = self.messages.recv_timeout(PATIENCE).unwrap() {
            let uri = percent_decode_str(text(&published.params["uri"]))
                .decode_utf8()
                .unwrap();
            let (_, name) = uri.rsplit_once("/repo/").unwrap();
            self.shown.insert(
                name.to_owned(),
                items(&published.params, "diagnostics").to_vec(),
            );
        }
    }

    fn apply(&mut self, change: &Change) {
        let (Typed(name, _) | Closed(name) | Written(name, _) | Deleted(name)) = *change;
        let uri = self.uri(name);
        let on_disk = json!({ "changes": [{ "uri": uri }] });
        match *change {
            Typed(_, content) if self.buffers.contains_key(name) => {
                self.buffers.insert(name, content);
                let params = json!({ "textDocument": { "uri": uri }, "contentChanges": [{ "text": content }] });
                self.notify("textDocument/didChange", params);
            }
            Typed(_, content) => {
                self.buffers.insert(name, content);
                self.notify(
                    "textDocument/didOpen",
                    json!({ "textDocument": { "uri": uri, "text": content } }),
                );
            }
            Closed(_) => {
                self.buffers.remove(name);
                self.notify(
                    "textDocument/didClose",
                    json!({ "textDocument": { "uri": uri } }),
                );
            }
            Written(_, content) => {
                self.repo.write(name, content);
                self.notify("workspace/didChangeWatchedFiles", on_disk);
            }
            Deleted(_) => {
                let path = self.repo.path(name);
                std::fs::remove_file(&path)
                    .or_else(|_| std::fs::remove_dir_all(&path))
                    .unwrap();
                self.notify("workspace/didChangeWatchedFiles", on_disk);
            }
        }
    }

    /// `file:line severity message` for each diagnostic, sorted.
    fn diagnostics(&mut self) -> Vec<String> {
        self.request("tfpayload/finishAnalysis", Value::Null);
        let mut lines = Vec::new();
        for (name, diagnostics) in &self.shown {
            for found in diagnostics {
                let line = found["range"]["start"]["line"].as_u64().unwrap() + 1;
                let severity =
                    ["error", "warning", "info"][found["severity"].as_u64().unwrap() as usize - 1];
                lines.push(format!(
                    "{name}:{line} {severity} {}",
                    text(&found["message"])
                ));
            }
        }
        lines.sort();
        lines
    }

    /// The same from the command, on a copy in which every buffer is saved.
    fn fresh_scan(&self) -> Vec<String> {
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
        for error in items(&report, "errors") {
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

    fn stop(mut self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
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
        assert_eq!(editor.diagnostics(), expected, "after {change:?}");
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
        assert_eq!(editor.diagnostics(), expected);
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
    assert_eq!(editor.diagnostics().len(), 0);
    editor.apply(&Typed("examples/main.tf", MISSING_BASE64));
    assert_eq!(editor.diagnostics().len(), 1);
    editor.stop();
}
