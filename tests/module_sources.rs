//! Module sources that depend on the machine: absolute paths, `TF_DATA_DIR` and local copies.

mod common;

use common::{Repo, Run, findings};

const MODULE: &str =
    "variable \"data\" {}\nresource \"aws_launch_template\" \"a\" {\n  user_data = var.data\n}\n";

fn call(source: &str) -> String {
    format!("module \"a\" {{\n  source = \"{source}\"\n  data = \"#!/bin/sh\\n\"\n}}\n")
}

#[test]
fn an_absolute_path_is_followed_inside_the_repository() {
    let repo = Repo::new(&[("vm/main.tf", MODULE)]);
    repo.write("main.tf", call(repo.path("vm").to_str().unwrap()));
    assert_eq!(
        repo.findings(&[]),
        ["main.tf:3 error payload_wrong_encoding"]
    );

    repo.write("../vm/main.tf", MODULE);
    repo.write("main.tf", call(repo.path("../vm").to_str().unwrap()));
    assert_eq!(repo.findings(&[]), [""; 0]);
}

#[test]
fn downloads_are_found_in_the_data_folder_and_are_not_the_users_files() {
    let list = r#"{"Modules": [{"Key": "a", "Source": "git::https://example.com/a.git", "Dir": "data/modules/a"}]}"#;
    let repo = Repo::new(&[
        ("main.tf", &call("git::https://example.com/a.git")),
        ("data/modules/modules.json", list),
        ("data/modules/a/main.tf", common::MISSING_BASE64),
    ]);
    let mut command = repo.command(&["--format", "json"]);
    let report = Run::of(command.env("TF_DATA_DIR", "./data"), "").json();
    assert_eq!(
        findings(&report),
        ["main.tf:1 error payload_wrong_encoding"]
    );
}

#[test]
fn a_bad_local_copy_is_named() {
    let cases = [
        (r#"{ "a/b/aws" = "absent" }"#, "absent is not a folder"),
        (r#"{ "a/b/aws" = ".." }"#, "outside the repository"),
        (r#"{ "./vm" = "a/b/aws" }"#, "./vm is a path"),
    ];
    for (value, expected) in cases {
        let setting = format!("module_sources = {value}\n");
        let repo = Repo::new(&[("main.tf", MODULE), (".tfpayload.hcl", &setting)]);
        let run = repo.run(&[]);
        assert_eq!(run.status, 1);
        assert!((run.out + &run.err).contains(expected), "{value}");
    }
}
