//! The preview of a rendered payload.

use serde_json::{Value, json};

use crate::common::{Repo, assert_contains, items, text};
use crate::editor::Editor;

const MODULE: &str = r##"variable "name" {}
variable "debug" { type = bool }
resource "aws_launch_template" "web" {
  user_data = base64encode(templatefile("boot.tftpl", { name = var.name, debug = var.debug }))
}
resource "aws_instance" "other" {
  user_data = "#cloud-config\nhostname: ${aws_eip.a.id}\n"
}
resource "aws_eip" "a" {}
"##;

fn editor() -> Editor {
    let repo = Repo::new(&[
        ("main.tf", MODULE),
        ("boot.tftpl", "#!/bin/sh\necho ${name}\n"),
        ("dev.tfvars", "name = \"small\""),
        ("prod.tfvars", "name = \"large\""),
        ("README", ""),
    ]);
    let options = json!({ "capabilities": {}, "initializationOptions": { "preview": true } });
    Editor::start_with(repo, options)
}

fn preview(editor: &mut Editor, name: &str, id: &Value) -> Value {
    let params = json!({ "textDocument": { "uri": editor.uri(name) }, "id": id });
    editor.request("tfpayload/preview", params)
}

#[test]
fn a_chosen_environment_is_followed_through_edits() {
    let mut editor = editor();
    let first = preview(&mut editor, "boot.tftpl", &Value::Null);
    let [dev, prod] = items(&first, "choices") else {
        panic!("{first}")
    };
    assert_eq!([&dev["environment"], &prod["environment"]], ["dev", "prod"]);
    assert_eq!(prod["address"], "aws_launch_template.web");
    assert_eq!(first["id"], dev["id"]);
    assert_eq!(first["text"], "#!/bin/sh\necho small\n");
    assert_eq!(first["language"], "shellscript");
    assert_eq!(first["size"], "21 of 16,384 bytes (0%)");
    assert_eq!([&first["bytes"], &first["limit"]], [21, 16_384]);

    editor.open_as("boot.tftpl", "#!/bin/sh\necho ${na");
    let broken = preview(&mut editor, "boot.tftpl", &prod["id"]);
    assert_eq!(broken["id"], prod["id"]);
    assert_contains(text(&broken["error"]), "cannot be computed");

    let padding = "#".repeat(16_384);
    let large = format!("#!/bin/sh\necho ${{name}}\n%{{ if debug }}{padding}%{{ endif }}");
    editor.change("boot.tftpl", &large);
    let over = preview(&mut editor, "boot.tftpl", &prod["id"]);
    assert_eq!(over["text"], format!("#!/bin/sh\necho large\n{padding}"));
    assert_eq!(over["isOverLimit"], true);
    assert_eq!(over["conditions"], json!(["var.debug is true"]));
    assert_eq!(editor.received("tfpayload/didAnalyse").len(), 3);
    editor.stop();
}

#[test]
fn other_files_show_the_payloads_that_they_are_part_of() {
    let mut editor = editor();
    let params = editor.type_marked("main.tf", &MODULE.replace("hostname", "host|name"));
    let nearest = editor.request("tfpayload/preview", params);
    assert_eq!(nearest["text"], "#cloud-config\nhostname: «aws_eip.a.id»\n");
    assert_eq!(nearest["language"], "yaml");
    assert_eq!(items(&nearest, "choices").len(), 4);
    let of_values = preview(&mut editor, "prod.tfvars", &Value::Null);
    assert_eq!(of_values["text"], "#!/bin/sh\necho large\n");
    assert_eq!(preview(&mut editor, "README", &Value::Null), Value::Null);
    editor.stop();
}

#[test]
fn an_editor_without_a_preview_of_its_own_has_a_command() {
    let mut editor = Editor::start(Repo::with_main(MODULE));
    let command = editor.capabilities["executeCommandProvider"]["commands"][0].clone();
    let argument = editor.type_marked("main.tf", &format!("{MODULE}|"));
    let params = json!({ "command": command, "arguments": [argument] });
    let answer = editor.request("workspace/executeCommand", params);
    assert_contains(text(&answer["text"]), "#cloud-config");
    assert!(editor.received("tfpayload/didAnalyse").is_empty());
    editor.stop();
}
