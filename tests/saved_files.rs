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
