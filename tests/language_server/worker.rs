//! Queues, cancellation, the order of work, file events and damaged messages.

use serde_json::{Value, json};

use crate::common::{MISSING_BASE64, Repo, items};
use crate::editor::Editor;

const MODULE: &str = r#"variable "name" {}
resource "aws_instance" "web" {
  user_data = templatefile("${path.module}/boot.tftpl", { name = var.name })
}
"#;
const PUBLISH: &str = "textDocument/publishDiagnostics";

/// A module with 60 callers. The last one gives it a name that breaks YAML.
fn shared_module() -> Editor {
    let repo = Repo::new(&[("m/main.tf", MODULE), ("m/boot.tftpl", "#!/bin/sh\n")]);
    for number in 10..70 {
        let name = if number == 69 { "a: b: c" } else { "fine" };
        let call = format!("module \"m\" {{\n  source = \"../m\"\n  name = \"{name}\"\n}}\n");
        repo.write(format!("root{number}/main.tf"), call);
    }
    let options = json!({ "capabilities": {}, "initializationOptions": { "preview": true } });
    let mut editor = Editor::start_with(repo, options);
    editor.open("m/boot.tftpl");
    editor.settle();
    editor.log.clear();
    editor
}

fn edit(editor: &Editor, content: &str) -> String {
    let params = editor.change_params("m/boot.tftpl", content);
    json!({ "method": "textDocument/didChange", "params": params }).to_string()
}

#[test]
fn queued_edits_are_merged() {
    let mut editor = shared_module();
    let edits: Vec<String> = (0..500)
        .map(|number| edit(&editor, &format!("#!/bin/sh\necho ${{HOME{number}}}\n")))
        .collect();
    editor.send_raw(&edits);
    editor.settle();
    assert!(editor.received("tfpayload/didAnalyse").len() < 50);
    let shown = &editor.shown[&editor.uri("m/boot.tftpl")];
    assert!(shown[0]["message"].to_string().contains("HOME499"));
    editor.stop();
}

#[test]
fn the_edited_file_is_answered_before_all_callers_are_analysed() {
    let mut editor = shared_module();
    let counts_after = |editor: &mut Editor, content: &str| {
        editor.log.clear();
        editor.change("m/boot.tftpl", content);
        editor.settle();
        let mut published = editor.received(PUBLISH);
        published.retain(|params| params["uri"] == editor.uri("m/boot.tftpl"));
        Vec::from_iter(published.iter().map(|it| items(it, "diagnostics").len()))
    };
    let template = "#cloud-config\nhostname: ${name}\n";
    assert_eq!(counts_after(&mut editor, template), [0, 1]);
    // The one caller with the fault now comes first, so its diagnostic does not flicker.
    assert_eq!(counts_after(&mut editor, &format!("{template}\n")), [1]);
    editor.stop();
}

#[test]
fn a_request_that_waits_can_be_cancelled_or_overtaken() {
    let mut editor = shared_module();
    let at = json!({ "line": 0, "character": 0 });
    let document = json!({ "uri": editor.uri("m/boot.tftpl") });
    let params = json!({ "textDocument": document, "range": { "start": at, "end": at } });
    let hints = json!({ "id": 7, "method": "textDocument/inlayHint", "params": params });
    let cancel = json!({ "method": "$/cancelRequest", "params": { "id": 7 } });
    let costly = "#!/bin/sh\n%{ for a in range(300) }echo ${a}\n%{ endfor }";
    editor.send_raw(&[edit(&editor, costly), hints.to_string(), cancel.to_string()]);
    assert_eq!(editor.response(), -32800);
    editor.send_raw(&[hints.to_string(), edit(&editor, "#!/bin/sh\n")]);
    assert_eq!(editor.response(), -32801);
    // Nothing is left of the analysis that was cut short.
    editor.settle();
    assert!(editor.shown.values().all(Vec::is_empty));
    editor.stop();
}

#[test]
fn text_that_is_not_unicode_does_not_end_the_server() {
    let mut editor = Editor::start(Repo::with_main(""));
    editor.open("main.tf");
    editor.settle();
    let module = "resource \"aws_launch_template\" \"r\" { /*@*/ user_data = \"#!/bin/sh\" }";
    let params = editor.change_params("main.tf", module);
    let message = json!({ "method": "textDocument/didChange", "params": params }).to_string();
    let (before, after) = message.split_once('@').unwrap();
    for damage in [&br"\ud83d"[..], br"\udc00", b"\xff"] {
        let damaged = [before.as_bytes(), damage, after.as_bytes()].concat();
        editor.send_raw(&[b"{ not JSON".to_vec(), damaged]);
        let start = &editor.diagnostics("main.tf")[0]["range"]["start"];
        assert_eq!(start["character"], module.find("\"#").unwrap());
    }
    editor.stop();
}

#[test]
fn file_events_are_asked_for_only_where_the_editor_has_them() {
    for (is_offered, registrations) in [(true, 1), (false, 0)] {
        let events = json!({ "didChangeWatchedFiles": { "dynamicRegistration": is_offered } });
        let params = json!({ "capabilities": { "workspace": events } });
        let mut editor = Editor::start_with(Repo::with_main(""), params);
        editor.settle();
        let requests: Vec<&Value> = editor.received("client/registerCapability");
        assert_eq!(requests.len(), registrations);
        editor.stop();
    }
}

#[test]
fn without_events_a_first_sink_a_new_folder_and_a_gitignore_are_noticed() {
    let mut editor = Editor::start(Repo::new(&[
        ("main.tf", ""),
        ("quiet/main.tf", ""),
        ("docs/deep/README", ""),
        (".gitignore", ""),
    ]));
    editor.open("main.tf");
    editor.settle();
    editor.repo.write("quiet/main.tf", MISSING_BASE64);
    assert_eq!(editor.diagnostics("quiet/main.tf").len(), 1);
    editor.repo.write("docs/deep/a/b/main.tf", MISSING_BASE64);
    assert_eq!(editor.diagnostics("docs/deep/a/b/main.tf").len(), 1);
    editor.repo.write(".gitignore", "quiet/\n");
    assert_eq!(editor.diagnostics("quiet/main.tf").len(), 0);
    editor.stop();
}
