//! The language server, over standard input and output.

mod common;

use std::io::BufReader;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use common::{MISSING_BASE64, Repo, assert_contains, items, text};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

/// Only so that a missing answer fails the test and does not hang it.
const PATIENCE: Duration = Duration::from_secs(60);
const MODULE: &str =
    "resource \"aws_instance\" \"web\" {\n  user_data = templatefile(\"my init.tftpl\", {})\n}\n";

struct Editor {
    repo: Repo,
    server: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
}

impl Editor {
    fn start(repo: Repo) -> Self {
        let mut server = repo
            .command(&["--langserver"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, mut output) = (
            server.stdin.take().unwrap(),
            BufReader::new(server.stdout.take().unwrap()),
        );
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?)
                .try_for_each(|message| sender.send(message).ok())
        });
        let mut editor = Self {
            repo,
            server,
            input,
            messages,
        };
        assert_eq!(
            editor.request("initialize", json!({ "capabilities": {} }))["capabilities"]["hoverProvider"],
            true
        );
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        self.repo.uri(name)
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.to_owned(), params))
            .write(&mut self.input)
            .unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.to_owned(), params))
            .write(&mut self.input)
            .unwrap();
        loop {
            if let Message::Response(response) = self.messages.recv_timeout(PATIENCE).unwrap() {
                return response
                    .response_result
                    .unwrap_or_else(|error| error.code.into());
            }
        }
    }

    fn open(&mut self, name: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(name), "text": self.repo.read(name) } }),
        );
    }

    fn change(&mut self, name: &str, content: &str) {
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri(name) }, "contentChanges": [{ "text": content }] }),
        );
    }

    /// The next diagnostics for a file.
    fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        loop {
            match self.messages.recv_timeout(PATIENCE).unwrap() {
                Message::Notification(published) if published.params["uri"] == self.uri(name) => {
                    return items(&published.params, "diagnostics").to_vec();
                }
                _ => {}
            }
        }
    }

    fn stop(mut self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

#[test]
fn a_template_is_underlined_as_it_is_typed_and_cleared_when_it_is_mended() {
    let mut editor = Editor::start(Repo::new(&[
        ("main.tf", MODULE),
        ("my init.tftpl", "#!/bin/sh\n"),
    ]));
    editor.open("my init.tftpl");
    assert_eq!(editor.diagnostics("my init.tftpl").len(), 0);
    editor.change("my init.tftpl", "#!/bin/sh\necho 😀 ${HOME}\n");
    let [found] = &editor.diagnostics("my init.tftpl")[..] else {
        panic!()
    };
    assert_eq!(
        (&found["code"], &found["range"]["start"]),
        (
            &json!("evaluation_failed"),
            &json!({ "line": 1, "character": 10 })
        )
    );
    assert_eq!(
        found["relatedInformation"][0]["location"]["uri"],
        editor.uri("main.tf")
    );
    editor.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": editor.uri("my init.tftpl") } }),
    );
    assert_eq!(editor.diagnostics("my init.tftpl").len(), 0);
    editor.stop();
}

#[test]
fn quick_fixes_hovers_and_hints_are_offered() {
    let mut editor = Editor::start(Repo::with_main(MISSING_BASE64));
    editor.open("main.tf");
    let (document, at) = (
        json!({ "uri": editor.uri("main.tf") }),
        json!({ "line": 1, "character": 4 }),
    );
    let on_the_line = json!({ "textDocument": document, "range": { "start": at, "end": { "line": 1, "character": 99 } } });
    let actions = editor.request("textDocument/codeAction", on_the_line.clone());
    let edits = &actions[0]["edit"]["changes"][editor.uri("main.tf")];
    assert_eq!(
        [&edits[0]["newText"], &edits[1]["newText"]],
        ["base64encode(", ")"]
    );
    assert_eq!(
        editor.request("textDocument/inlayHint", on_the_line)[0]["label"],
        "21 of 16,384 bytes (0%)"
    );
    let hover = editor.request(
        "textDocument/hover",
        json!({ "textDocument": document, "position": at }),
    );
    assert_contains(
        text(&hover["contents"]["value"]),
        "user_data of aws_launch_template.web: 21 of 16,384 bytes",
    );
    editor.stop();
}

#[test]
fn changes_on_disk_are_seen_without_being_told() {
    let mut editor = Editor::start(Repo::new(&[("main.tf", MODULE)]));
    editor.open("main.tf");
    assert_contains(
        text(&editor.diagnostics("main.tf")[0]["message"]),
        "does not exist",
    );
    editor.repo.write("my init.tftpl", "#!/bin/sh\n");
    assert_eq!(editor.diagnostics("main.tf").len(), 0);
    editor.repo.write("new/main.tf", MISSING_BASE64);
    assert_eq!(editor.diagnostics("new/main.tf").len(), 1);
    editor.repo.write(".tfpayload.hcl", "exclude = [\"new\"]");
    assert_eq!(editor.diagnostics("new/main.tf").len(), 0);
    editor.stop();
}

#[test]
fn each_file_has_its_nearest_configuration() {
    let mut editor = Editor::start(Repo::new(&[
        ("main.tf", MISSING_BASE64),
        ("infra/app/main.tf", MISSING_BASE64),
        (
            "infra/.tfpayload.hcl",
            "rule \"payload_wrong_encoding\" { severity = \"warning\" }",
        ),
    ]));
    editor.open("infra/app/main.tf");
    assert_eq!(editor.diagnostics("infra/app/main.tf")[0]["severity"], 2);
    editor.open("main.tf");
    assert_eq!(editor.diagnostics("main.tf")[0]["severity"], 1);
    editor.change("infra/app/main.tf", &format!("\n{MISSING_BASE64}"));
    let inner = editor.diagnostics("infra/app/main.tf");
    assert_eq!((inner.len(), &inner[0]["severity"]), (1, &2.into()));
    editor.stop();
}

#[test]
fn a_caller_is_analysed_again_when_its_module_gains_a_sink() {
    let mut editor = Editor::start(Repo::new(&[
        (
            "env/main.tf",
            "module \"m\" {\n  source = \"../m\"\n  data = \"a b\"\n}",
        ),
        ("m/main.tf", "variable \"data\" {}\n"),
    ]));
    editor.open("m/main.tf");
    editor.diagnostics("m/main.tf");
    editor.change(
        "m/main.tf",
        "variable \"data\" {}\nresource \"aws_launch_template\" \"a\" { user_data = var.data }",
    );
    assert_eq!(
        editor.diagnostics("env/main.tf")[0]["range"]["start"]["line"],
        2
    );
    editor.stop();
}

#[test]
fn half_typed_text_and_malformed_messages_do_no_harm() {
    let mut editor = Editor::start(Repo::with_main(""));
    editor.open("main.tf");
    editor.diagnostics("main.tf");
    editor.notify(
        "textDocument/didOpen",
        json!({ "textDocument": { "uri": "untitled:1" } }),
    );
    assert_eq!(editor.request("textDocument/hover", json!({})), -32602);
    assert_eq!(editor.request("textDocument/rename", json!({})), -32601);
    let mut last = Vec::new();
    for end in 0..=MISSING_BASE64.len() {
        editor.change("main.tf", &MISSING_BASE64[..end]);
        last = editor.diagnostics("main.tf");
    }
    assert_eq!(last[0]["code"], "payload_wrong_encoding");
    editor.stop();
}
