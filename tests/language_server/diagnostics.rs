//! Diagnostics, quick fixes and sizes.

use lsp_server::{Message, Response};
use serde_json::{Value, json};

use crate::common::{MISSING_BASE64, Repo, assert_contains, text};
use crate::editor::Editor;

const MODULE: &str =
    "resource \"aws_instance\" \"web\" {\n  user_data = templatefile(\"my init.tftpl\", {})\n}\n";
const READS_VERBATIM: &str =
    "resource \"aws_instance\" \"web\" { user_data = file(\"my init.tftpl\") }";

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

#[test]
fn a_quick_fix_is_offered_only_while_it_is_proven() {
    let module = |files: &str| {
        format!(
            "resource \"aws_launch_template\" \"a\" {{\n  user_data = file(each.key)\n  for_each = toset([{files}])\n}}\n"
        )
    };
    let mut editor = Editor::start(Repo::new(&[
        ("main.tf", &module("\"a.sh\", \"b.b64\"")),
        ("a.sh", "#!/bin/sh\n"),
        ("b.b64", "IyEvYmluL3NoCg=="),
    ]));
    editor.open("main.tf");
    assert_eq!(editor.diagnostics("main.tf").len(), 1);
    assert_eq!(editor.quick_fixes("main.tf", 1), json!([]));
    editor.change("main.tf", &module("\"a.sh\""));
    assert_eq!(
        editor.quick_fixes("main.tf", 1)[0]["title"],
        "Wrap it in base64encode()"
    );
    editor.stop();
}

#[test]
fn opening_a_file_does_not_hide_how_it_is_saved() {
    let utf16: Vec<u8> = "\u{feff}#!/bin/sh\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let cases: [(&[u8], &str); 3] = [
        (b"\xef\xbb\xbf#!/bin/sh\n", "#!/bin/sh\n"),
        (b"#!/bin/sh\n# \xe9\n", "#!/bin/sh\n# é\n"),
        (&utf16, "#!/bin/sh\n"),
    ];
    for (saved, shown) in cases {
        let repo = Repo::with_main(READS_VERBATIM);
        repo.write("my init.tftpl", saved);
        let report = repo.json(&[]);
        let issue = &report["issues"][0];
        let place = text(&issue["range"]["filename"]);
        let mut editor = Editor::start(repo);
        editor.open_as("my init.tftpl", shown);
        assert_eq!(editor.diagnostics(place)[0]["message"], issue["message"]);
        // The user has the editor save it as plain UTF-8.
        editor.repo.write("my init.tftpl", shown);
        assert_eq!(editor.diagnostics(place).len(), 0);
        editor.stop();
    }
}

#[test]
fn a_byte_order_mark_that_the_editor_shows_can_be_deleted() {
    let mut editor = Editor::start(Repo::new(&[
        ("main.tf", READS_VERBATIM),
        ("my init.tftpl", "\u{feff}#!/bin/sh\n"),
    ]));
    let report = editor.repo.json(&[]);
    let place = text(&report["issues"][0]["range"]["filename"]);
    editor.open("my init.tftpl");
    assert_eq!(editor.diagnostics(place).len(), 1);
    editor.change("my init.tftpl", "#!/bin/sh\n");
    assert_eq!(editor.diagnostics(place).len(), 0);
    editor.stop();
}

#[test]
fn a_byte_order_mark_is_a_column_only_if_the_editor_sends_it() {
    let plain = "resource \"aws_launch_template\" \"r\" { user_data = \"#!/bin/sh\" }";
    let saved = format!("\u{feff}{plain}");
    for shown in [plain, &saved] {
        let column = shown.chars().take_while(|c| *c != '#').count() - 1;
        let start = json!({ "line": 0, "character": column });
        let mut editor = Editor::start(Repo::with_main(&saved));
        editor.open_as("main.tf", shown);
        assert_eq!(editor.diagnostics("main.tf")[0]["range"]["start"], start);
        let actions = editor.quick_fixes("main.tf", 0);
        let edits = &actions[0]["edit"]["changes"][editor.uri("main.tf")];
        assert_eq!(edits[0]["range"]["start"], start);
        editor.stop();
    }
}

#[cfg(unix)]
#[test]
fn a_root_that_links_to_an_edited_file_is_analysed_again() {
    let repo = Repo::new(&[
        ("shared/locals.tf", "locals { data = null }"),
        (
            "env/main.tf",
            "resource \"aws_launch_template\" \"a\" { user_data = local.data }",
        ),
    ]);
    std::os::unix::fs::symlink("../shared/locals.tf", repo.path("env/locals.tf")).unwrap();
    let mut editor = Editor::start(repo);
    editor.open("shared/locals.tf");
    editor.diagnostics("shared/locals.tf");
    editor.change("shared/locals.tf", "locals { data = \"#!/bin/sh\" }");
    assert_eq!(editor.diagnostics("env/main.tf").len(), 1);
    editor.stop();
}

#[test]
fn messages_between_shutdown_and_exit_do_not_fail_the_server() {
    let mut editor = Editor::start(Repo::with_main(""));
    editor.request("shutdown", Value::Null);
    let late_answer = Response::new_ok("hints-1".to_owned().into(), ());
    Message::from(late_answer).write(&mut editor.input).unwrap();
    editor.open("main.tf");
    assert_eq!(editor.request("textDocument/hover", json!({})), -32600);
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn environments_follow_the_edits_to_their_files() {
    const PLAIN: &str = "script = \"#!/bin/sh\\n\"\n";
    let module = "variable \"script\" {}\nresource \"aws_launch_template\" \"a\" {\n  user_data = var.script\n}\n";
    let mut editor = Editor::start(Repo::new(&[
        ("app/main.tf", module),
        ("envs/dev.tfvars", "script = null\n"),
        ("envs/prod.tfvars", PLAIN),
    ]));
    let message =
        |editor: &mut Editor| text(&editor.diagnostics("app/main.tf")[0]["message"]).to_owned();
    editor.open("envs/dev.tfvars");
    assert_contains(&message(&mut editor), "Found in environment prod.");
    editor.change("envs/dev.tfvars", PLAIN);
    assert_contains(&message(&mut editor), "Found in environments dev and prod.");
    editor.open_as("envs/qa.tfvars", PLAIN);
    assert_contains(&message(&mut editor), "dev, prod and qa.");

    let document = json!({ "uri": editor.uri("app/main.tf") });
    let at = json!({ "textDocument": document, "position": { "line": 2, "character": 3 } });
    let hover = editor.request("textDocument/hover", at);
    assert_contains(text(&hover["contents"]["value"]), "(10 bytes)\nIn: prod");

    editor.open_as("app/main.tf", &module.replace("script", "other"));
    assert_eq!(editor.diagnostics("app/main.tf").len(), 0);
    editor.change("app/main.tf", module);
    assert_contains(&message(&mut editor), "dev, prod and qa.");
    editor.stop();
}

#[test]
fn a_terragrunt_unit_follows_its_source_as_it_is_typed() {
    let unit = |module: &str| {
        format!(
            "terraform {{\n  source = \"tfr:///terraform-aws-modules/{module}/aws\"\n}}\ninputs = {{\n  user_data = \"#!/bin/sh\\n\"\n}}\n"
        )
    };
    let name = "web/terragrunt.hcl";
    let mut editor = Editor::start(Repo::new(&[(name, &unit("autoscaling"))]));
    editor.open(name);
    assert_eq!(
        editor.diagnostics(name)[0]["code"],
        "payload_wrong_encoding"
    );
    editor.change(name, &unit("ec2-instance"));
    assert_eq!(editor.diagnostics(name).len(), 0);
    editor.stop();
}
