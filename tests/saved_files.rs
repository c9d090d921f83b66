//! Files as people save them give Terraform's result, or a message that names the cause.

mod common;

use common::{MISSING_BASE64, Repo, assert_contains, text};

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

fn first_error(repo: &Repo) -> String {
    text(&repo.json(&[])["errors"][0]["message"]).to_owned()
}

#[test]
fn configuration_survives_line_ends_marks_and_accents() {
    let forms = [
        MISSING_BASE64.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{MISSING_BASE64}").into(),
        MISSING_BASE64.trim_end().into(),
        [MISSING_BASE64.as_bytes(), b"# caf\xe9\n"].concat(),
    ];
    for bytes in forms {
        let repo = Repo::new(&[]);
        repo.write("été 2/my main.tf", bytes);
        assert_eq!(
            repo.findings(&[]),
            ["été 2/my main.tf:2 error payload_wrong_encoding"]
        );
        assert_eq!(repo.json(&[])["issues"][0]["range"]["start"]["column"], 15);
    }
}

#[test]
fn a_column_is_a_grapheme_and_a_byte_order_mark_is_none() {
    let repo = Repo::with_main(
        "\u{feff}/* e\u{301}👨‍👩‍👧\t*/ resource \"aws_launch_template\" \"a\" { user_data = \"a b\" }",
    );
    assert_eq!(repo.json(&[])["issues"][0]["range"]["start"]["column"], 59);
}

#[test]
fn other_encodings_are_named() {
    let with_variable = "variable \"v\" {}\nresource \"aws_instance\" \"a\" { user_data = var.v }";
    for (name, content) in [
        ("other.tf", MISSING_BASE64),
        ("terraform.tfvars", "v = 1"),
        (".tfpayload.hcl", "near_limit = 0.5"),
    ] {
        let repo = Repo::with_main(with_variable);
        repo.write(name, utf16(content));
        assert_contains(&first_error(&repo), "UTF-16");
    }
    let repo = Repo::with_main(with_variable);
    repo.write("terraform.tfvars", b"v = \"caf\xe9\"");
    assert_contains(&first_error(&repo), "not UTF-8");
    repo.write(
        "main.tf",
        "resource \"aws_instance\" \"a\" { user_data = templatefile(\"t\", {}) }",
    );
    repo.write("t", utf16("#!/bin/sh"));
    assert_contains(text(&repo.json(&[])["issues"][0]["message"]), "UTF-16");
}

#[test]
fn a_lone_carriage_return_is_named_outside_comments() {
    let repo = Repo::with_main(&MISSING_BASE64.replace('\n', "\r"));
    assert_contains(&first_error(&repo), "carriage return");
    repo.write("main.tf", format!("# a\rb\n{MISSING_BASE64}"));
    assert_eq!(
        repo.findings(&[]),
        ["main.tf:3 error payload_wrong_encoding"]
    );
    repo.write(".tfpayload.hcl", "near_limit = 0.5\rexclude = []\r");
    assert_contains(&first_error(&repo), "carriage return");
}

#[test]
fn values_and_settings_survive_line_ends_and_marks() {
    let repo = Repo::new(&[
        ("main.tf", "variable \"v\" {}\nvariable \"w\" {}"),
        ("terraform.tfvars", "\u{feff}v = <<-E\r\n  é\r\n  E\r\n"),
        (
            ".tfpayload.hcl",
            "\u{feff}exclude = [\r\n  \"é\", # why\r\n]\r\nvariables {\r\n  w = [1]\r\n}",
        ),
    ]);
    assert_eq!(
        repo.output(&["eval", "[var.v, var.w]"]),
        "[\"é\\r\\n\",[1]]\n"
    );
}

#[test]
fn a_needed_file_that_does_not_parse_hides_no_other_finding() {
    let broken = "resource \"aws_instance\" \"a\" {\n  user_data = \"unclosed\n}\n";
    let repo = Repo::new(&[
        ("main.tf", MISSING_BASE64),
        ("broken.tf", broken),
        ("unneeded.tf", "output \"a\" { = }"),
    ]);
    let run = repo.run(&["-f", "json"]);
    let report = run.json();
    assert_eq!(
        (
            run.status,
            common::findings(&report).len(),
            common::items(&report, "errors").len()
        ),
        (1, 1, 1)
    );
    let range = &report["errors"][0]["range"];
    assert_eq!(
        (text(&range["filename"]), &range["start"]["line"]),
        ("broken.tf", &2.into())
    );
}

/// The ways to save a text that Terraform and Terragrunt read, with the line break that each gives
/// a heredoc.
fn readable_forms(text: &str) -> [(String, &'static str); 5] {
    let crlf = text.replace('\n', "\r\n");
    [
        (format!("\u{feff}{text}"), "\n"),
        (text.trim_end().to_owned(), "\n"),
        (text.replace('é', "e\u{301}"), "\n"),
        (format!("\u{feff}{}", crlf.trim_end()), "\r\n"),
        (crlf, "\r\n"),
    ]
}

/// The ways that they refuse, with the words that name the cause.
fn refused_forms(text: &str) -> [(Vec<u8>, &'static str); 2] {
    let (latin_1, _, _) = encoding_rs::WINDOWS_1252.encode(text);
    [
        (utf16(&text.replace('\n', "\r\n")), "saved as UTF-16"),
        (latin_1.into_owned(), "not UTF-8"),
    ]
}

const MODULE: &str = "variable \"v\" {}\nresource \"aws_instance\" \"a\" { user_data = var.v }\n";
const VALUES: &str = "v = <<-E\n  echo é\n  E\n# end\n";

#[test]
fn the_file_of_an_environment_is_read_as_terraform_reads_it() {
    let repo = Repo::with_main(MODULE);
    let render = ["render", "aws_instance.a", "--environment", "été 2"];
    for (saved, line_break) in readable_forms(VALUES) {
        repo.write("été 2.tfvars", saved);
        assert_eq!(repo.output(&render), format!("echo é{line_break}"));
    }
    for (saved, cause) in refused_forms(VALUES) {
        repo.write("été 2.tfvars", saved);
        assert_contains(&first_error(&repo), cause);
    }
}

#[test]
fn variables_in_json_may_have_any_line_ends_but_no_mark() {
    let json = "{\r\n\"v\": \"é\"\r\n}";
    let repo = Repo::new(&[("main.tf", MODULE), ("terraform.tfvars.json", json)]);
    assert_eq!(repo.output(&["render", "aws_instance.a"]), "é");
    repo.write("terraform.tfvars.json", format!("\u{feff}{json}"));
    assert_contains(&first_error(&repo), "byte order mark");
    repo.write("terraform.tfvars.json", utf16(json));
    assert_contains(&first_error(&repo), "saved as UTF-16");
}

#[test]
fn a_heredoc_cannot_end_a_file_without_a_line_break() {
    for name in ["terraform.tfvars", "terragrunt.hcl"] {
        for heredoc in ["<<E\na\nE", "<<-E\r\n  ${1}\r\n  E", "<<E\nE"] {
            let repo = Repo::with_main(MODULE);
            repo.write(name, format!("v = {heredoc}"));
            assert_contains(&first_error(&repo), "needs a line break after it");
            repo.write(name, format!("v = {heredoc}\n"));
            assert_eq!(repo.json(&[])["errors"], serde_json::json!([]));
        }
    }
}

#[test]
fn each_file_of_a_unit_is_read_as_terragrunt_reads_it() {
    let unit = r#"include { path = find_in_parent_folders("root.hcl") }
terraform { source = "../my module" }
locals {
  a = <<-E
    echo é
    E
}
inputs = { own = local.a }
"#;
    let root = r#"inputs = {
  included = <<-E
    echo é
    E
  read = read_terragrunt_config("../é b.hcl").locals.v
  vars = jsondecode(read_tfvars_file("../c.tfvars")).v
}
"#;
    let locals = format!("locals {{\n{VALUES}}}\n");
    let files = [
        ("own", "é unit/terragrunt.hcl", unit),
        ("included", "root.hcl", root),
        ("read", "é b.hcl", &locals),
        ("vars", "c.tfvars", VALUES),
    ];
    for (input, name, text) in files {
        let repo = Repo::new(&files.map(|(_, name, text)| (name, text)));
        let module = MODULE.replace("\"v\"", &format!("\"{input}\""));
        repo.write(
            "my module/main.tf",
            module.replace("var.v", &format!("var.{input}")),
        );
        for (saved, line_break) in readable_forms(text) {
            repo.write(name, saved);
            let rendered = repo.output(&["render", "aws_instance.a"]);
            assert_eq!(rendered, format!("echo é{line_break}"), "{name}");
        }
        for (saved, cause) in refused_forms(text) {
            repo.write(name, saved);
            assert_contains(&first_error(&repo), cause);
        }
    }
}

#[test]
fn a_mark_before_decoded_json_is_named() {
    let repo = Repo::new(&[
        (
            "main.tf",
            "resource \"aws_instance\" \"a\" { user_data = jsondecode(file(\"a.json\")) }",
        ),
        ("a.json", "\u{feff}\"a\""),
    ]);
    assert_contains(&repo.output(&["inspect"]), "byte order mark");
}

#[test]
fn a_plan_gives_the_same_payload_however_it_is_saved() {
    let plan = r#"{
  "format_version": "1.2",
  "resource_changes": [{
    "address": "aws_instance.a", "mode": "managed", "type": "aws_instance",
    "change": { "after": { "user_data": "echo é\n" }, "after_sensitive": {} }
  }]
}
"#;
    let repo = Repo::new(&[]);
    let render = ["render", "aws_instance.a", "--plan", "my plans/été.json"];
    let readable = readable_forms(plan).map(|(saved, _)| saved.into_bytes());
    for saved in readable
        .into_iter()
        .chain([utf16(&plan.replace('\n', "\r\n"))])
    {
        repo.write("my plans/été.json", saved);
        assert_eq!(repo.output(&render), "echo é\n");
    }
    let [_, (latin_1, cause)] = refused_forms(plan);
    repo.write("my plans/été.json", latin_1);
    assert_contains(&repo.run(&render).err, cause);
}

#[test]
fn a_fault_in_a_script_keeps_its_line_however_the_script_is_saved() {
    let scripts = [
        (
            "startup-script",
            "#!/bin/bash\n# é\nif true; then\n  A = 1\nfi\n",
            "script_broken_command",
        ),
        (
            "windows-startup-script-ps1",
            "# é\nif ($true) {\n  'a'\n  mkdir $unset\n}\n",
            "script_unset_variable",
        ),
        (
            "windows-startup-script-cmd",
            "@echo off\nrem é\necho a\nGet-Disk\n",
            "script_broken_command",
        ),
    ];
    for (key, script, rule) in scripts {
        let repo = Repo::with_main(&format!(
            "resource \"google_compute_instance\" \"a\" {{\n  metadata = {{ {key} = file(\"é boot\") }}\n}}\n"
        ));
        for (saved, _) in readable_forms(script) {
            repo.write("é boot", &saved);
            let findings = repo.findings(&[]);
            let is_the_fault = |it: &String| it.starts_with("é boot:4 ") && it.ends_with(rule);
            assert!(findings.iter().any(is_the_fault), "{saved:?}: {findings:?}");
        }
        for (saved, cause) in refused_forms(script) {
            repo.write("é boot", saved);
            assert_contains(text(&repo.json(&[])["issues"][0]["message"]), cause);
        }
    }
}
