//! Hover, definition, completion and quick fixes in templates.

use serde_json::{Value, json};

use crate::common::{Repo, assert_contains, text};
use crate::editor::Editor;

const TEMPLATE: &str = "boot script";
const MODULE: &str = r#"variable "token" {
  default   = "hunter2"
  sensitive = true
}
variable "debug" { type = bool }
variable "zones" { type = list(string) }
locals {
  shared = { region = "north" }
}
resource "aws_db_instance" "db" {}
resource "aws_instance" "web" {
  user_data = templatefile("${path.module}/boot script", merge(local.shared, {
    name    = "web"
    db      = aws_db_instance.db.address
    token   = var.token
    login   = { user = "root", password = var.token }
    vault   = sensitive({ hunter2 = 1 })
    key     = "-----BEGIN RSA PRIVATE KEY-----\nhunter2hunter2hunter2hunter2hunter2hunter2hunter2hunter2hunter2A\n-----END RSA PRIVATE KEY-----\n"
    level   = var.debug ? "all" : "few"
    disks   = [{ device = "sdb", size = 1 }, { device = "sdc", size = 2 }]
    zones   = var.zones
    nothing = []
  }))
}
"#;

fn editor() -> Editor {
    Editor::start(Repo::new(&[("main.tf", MODULE), (TEMPLATE, "")]))
}

fn hover(editor: &mut Editor, name: &str, marked: &str) -> String {
    let params = editor.type_marked(name, marked);
    let answer = editor.request("textDocument/hover", params);
    let shown = answer["contents"]["value"].as_str();
    shown.unwrap_or_default().to_owned()
}

fn completions(editor: &mut Editor, name: &str, marked: &str) -> Vec<Value> {
    let params = editor.type_marked(name, marked);
    let answer = editor.request("textDocument/completion", params);
    answer.as_array().cloned().unwrap_or_default()
}

fn labels(items: &[Value]) -> Vec<&str> {
    items.iter().map(|item| text(&item["label"])).collect()
}

/// `file:line:column` for each, counted from 0.
fn definitions(editor: &mut Editor, name: &str, marked: &str) -> Vec<String> {
    let params = editor.type_marked(name, marked);
    let answer = editor.request("textDocument/definition", params);
    let describe = |location: &Value| {
        let file = text(&location["uri"]).strip_prefix(&editor.uri(""));
        let start = &location["range"]["start"];
        format!("{}:{}:{}", file.unwrap(), start["line"], start["character"])
    };
    let locations = answer.as_array().into_iter().flatten();
    locations.map(describe).collect()
}

#[test]
fn hover_shows_a_value_or_its_hole() {
    let cases = [
        ("😀 ${na|me}", "name = \"web\""),
        ("|${upper(name)}", "upper(name) = \"WEB\""),
        ("${up|per(name)}", "upper(name) = \"WEB\""),
        ("${login.us|er}", "login.user = \"root\""),
        ("${missing} ${open( \n${re|gion}", "region = \"north\""),
        (
            "%{ i|f name == \"web\" }%{ endif }",
            "name == \"web\" = true",
        ),
        ("%{ for n in nothing }${na|me}%{ endfor }", "name = \"web\""),
        (
            "%{ for disk in disks ~}\r\n${disk.dev|ice}",
            "disk.device = \"sdb\"\n\ndisk.device = \"sdc\"",
        ),
        (
            "${d|b}",
            "db = «aws_db_instance.db.address»\naws_db_instance.db.address is known only at plan or apply.",
        ),
        (
            "${le|vel}",
            "level = \"all\" when var.debug is true\n\nlevel = \"few\" when var.debug is false",
        ),
        (
            "${HO|ME}",
            "HOME = an error: the call gives no variable named HOME",
        ),
        (
            "${form|at(\"a\\nb\")}",
            "format(\"a\\nb\") = <<EOT\na\nb\nEOT",
        ),
        ("$${na|me}", ""),
        ("na|me", ""),
    ];
    let mut editor = editor();
    for (marked, expected) in cases {
        assert_eq!(hover(&mut editor, TEMPLATE, marked), expected, "{marked}");
    }
    let in_unknown_loop = hover(&mut editor, TEMPLATE, "%{for z in zones}${z|}");
    assert_contains(&in_unknown_loop, "«var.zones[*]»");
    editor.stop();
}

#[test]
fn no_answer_shows_a_secret() {
    let mut editor = editor();
    for marked in [
        "${tok|en}",
        "${log|in}",
        "${vau|lt}",
        "${ke|y}",
        "${up|per(token)}",
        "${base64en|code(token)}",
        "${jsonen|code(login)}",
        "${sp|lit(\"\\n\", key)}",
        "%{ for k, v in vault }${k|}",
        "%{ for part in split(\"x\", token) }${pa|rt}",
    ] {
        let shown = hover(&mut editor, TEMPLATE, marked);
        assert!(shown.contains('«'), "{marked}: {shown}");
    }
    for marked in ["${tonum|ber(token)}", "${login[token]|}", "${fi|le(token)}"] {
        assert_ne!(hover(&mut editor, TEMPLATE, marked), "");
    }
    for marked in ["${|", "${login.|", "${vault.|"] {
        completions(&mut editor, TEMPLATE, marked);
    }
    let params = editor.type_marked(TEMPLATE, "#!/bin/sh\n|${token} ${key}");
    let preview = editor.request("tfpayload/preview", params);
    assert_contains(text(&preview["text"]), "«sensitive»");
    assert_contains(text(&preview["text"]), "«private key»");
    let everything = json!(editor.log).to_string().to_lowercase();
    assert!(!everything.contains("hunter2"), "{everything}");
    editor.stop();
}

#[test]
fn completion_works_in_half_typed_text() {
    let mut editor = editor();
    let items = completions(&mut editor, TEMPLATE, "#!/bin/sh\necho \"${na|\"\n${db}");
    let names = labels(&items);
    assert_eq!(names[..3], ["db", "disks", "key"]);
    assert!(names.contains(&"jsonencode") && names.contains(&"try"));
    let name = items.iter().find(|it| it["label"] == "name").unwrap();
    assert_eq!(name["detail"], "\"web\"");
    assert_eq!(name["textEdit"]["range"]["start"]["character"], 8);

    let cases: [(&str, &[&str]); 7] = [
        ("${login.|", &["password", "user"]),
        ("%{ for d in disks }\n${upper(d.s|", &["device", "size"]),
        ("${[for d in disks : d.|]}", &["device", "size"]),
        ("${disks[0].|}", &["device", "size"]),
        ("%{~ e|", &["if", "else", "endif", "for", "endfor"]),
        ("${join(\"|", &[]),
        ("echo $${|", &[]),
    ];
    for (marked, expected) in cases {
        let items = completions(&mut editor, TEMPLATE, marked);
        assert_eq!(labels(&items), expected, "{marked}");
    }
    let in_loop = completions(&mut editor, TEMPLATE, "%{ for i, a in disks }${|");
    assert_eq!(labels(&in_loop)[..2], ["a", "db"]);
    assert!(completions(&mut editor, "other.sh", "echo ${|").is_empty());
    editor.stop();
}

#[test]
fn definition_leads_to_the_argument_and_back() {
    let mut editor = editor();
    for (marked, expected) in [
        ("${na|me}", "main.tf:12:4"),
        ("${login.us|er}", "main.tf:15:4"),
        ("${reg|ion} ${", "main.tf:7:13"),
        ("${mis|sing}", "main.tf:11:14"),
        ("%{ for d in disks }\n${d|.size}", "boot%20script:0:7"),
    ] {
        assert_eq!(definitions(&mut editor, TEMPLATE, marked), [expected]);
    }
    let on_path = MODULE.replace("/boot", "/bo|ot");
    assert_eq!(
        definitions(&mut editor, "main.tf", &on_path),
        ["boot%20script:0:0"]
    );
    let on_variable = MODULE.replace("= var.zones", "= var.zo|nes");
    assert!(definitions(&mut editor, "main.tf", &on_variable).is_empty());
    editor.stop();
}

#[test]
fn every_kind_of_caller_is_served() {
    let callers = [
        (
            "main.tofu",
            "resource \"aws_instance\" \"a\" {\n  user_data = templatefile(\"t|.sh\", {\n    name = \"web\"\n  })\n}\n",
        ),
        (
            "main.tf",
            "data \"template_file\" \"a\" {\n  template = file(\"t|.sh\")\n  vars = { name = \"web\" }\n}\nresource \"aws_instance\" \"a\" { user_data = data.template_file.a.rendered }\n",
        ),
        (
            "main.tf",
            "resource \"local_file\" \"a\" {\n  content = templatefile(\"t|.sh\", {\n    name = \"web\"\n  })\n}\n",
        ),
        (
            "main.tf",
            "locals {\n  unused = templatefile(\"t|.sh\", {\n    name = \"web\"\n  })\n}\n",
        ),
        (
            "terragrunt.hcl",
            "inputs = {\n  user_data = templatefile(\"t|.sh\", {\n    name = \"web\"\n  })\n}\nterraform {\n  source = \"tfr:///terraform-aws-modules/ec2-instance/aws\"\n}\n",
        ),
    ];
    for (name, marked) in callers {
        let caller = marked.replace('|', "");
        let mut editor = Editor::start(Repo::new(&[(name, &caller), ("t.sh", "")]));
        let template = "#!/bin/sh\necho ${na|me}\n";
        let shown = hover(&mut editor, "t.sh", template);
        assert_eq!(shown, "name = \"web\"", "{caller}");
        let argument = definitions(&mut editor, "t.sh", template);
        assert!(argument[0].starts_with(&format!("{name}:2:")), "{caller}");
        assert_eq!(definitions(&mut editor, name, marked), ["t.sh:0:0"]);
        let params = editor.type_marked("t.sh", template);
        let preview = editor.request("tfpayload/preview", params);
        assert_eq!(preview["text"], "#!/bin/sh\necho web\n", "{caller}");
        editor.stop();
    }
}

#[test]
fn hover_names_the_callers_and_environments_that_differ() {
    let call = |name: &str| format!("module \"m\" {{\n  source = \"../m\"\n  name = {name}\n}}\n");
    let mut editor = Editor::start(Repo::new(&[
        ("a/main.tf", &call("\"one\"")),
        ("b/main.tf", &(call("var.name") + "variable \"name\" {}\n")),
        ("b/dev.tfvars", "name = \"one\""),
        ("b/prod.tfvars", "name = \"two\""),
        (
            "m/main.tf",
            "variable \"name\" {}\nresource \"aws_instance\" \"a\" {\n  user_data = templatefile(\"${path.module}/t\", { name = var.name })\n}",
        ),
        ("m/t", ""),
    ]));
    assert_eq!(
        hover(&mut editor, "m/t", "${na|me}"),
        "name = \"one\"\nIn: a and dev of b\n\nname = \"two\"\nIn: prod of b"
    );
    editor.stop();
}

#[test]
fn a_template_that_every_caller_switches_off_is_still_served() {
    let module = "variable \"on\" { default = false }\nresource \"aws_instance\" \"a\" {\n  count = var.on ? 1 : 0\n  user_data = templatefile(\"${path.module}/t\", { name = \"web\" })\n}";
    let mut editor = Editor::start(Repo::new(&[
        (
            "main.tf",
            "module \"m\" {\n  source = \"./m\"\n  on = false\n}",
        ),
        ("m/main.tf", module),
        ("m/t", ""),
    ]));
    assert_eq!(hover(&mut editor, "m/t", "${na|me}"), "name = \"web\"");
    editor.stop();
}

#[test]
fn a_quick_fix_in_a_template_mends_it() {
    let mut editor = editor();
    let broken = "#!/bin/sh\necho ${name} ${HOME}\n";
    editor.open_as(TEMPLATE, broken);
    let actions = editor.quick_fixes(TEMPLATE, 1);
    let edit = &actions[0]["edit"]["changes"][editor.uri(TEMPLATE)][0];
    let offset = |end: &str| 10 + edit["range"][end]["character"].as_u64().unwrap() as usize;
    let mut mended = broken.to_owned();
    mended.replace_range(offset("start")..offset("end"), text(&edit["newText"]));
    assert_eq!(mended, "#!/bin/sh\necho ${name} $${HOME}\n");
    editor.change(TEMPLATE, &mended);
    assert_eq!(editor.diagnostics(TEMPLATE).len(), 0);
    editor.stop();
}
