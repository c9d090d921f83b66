//! The command as a person at a terminal uses it.

mod common;

use common::{Repo, assert_contains, items, testdata};

fn fleet() -> Repo {
    let repo = Repo::new(&[
        ("boot.sh.tftpl", "#!/bin/sh\necho ${name}\n"),
        ("shared.sh", "#!/bin/sh\n"),
        (
            "main.tf",
            r##"
variable "key" {}
resource "aws_iam_server_certificate" "site" { certificate_body = file("keys/ca.pem") }
resource "aws_key_pair" "admin" { public_key = var.key }
resource "aws_instance" "small" { user_data = templatefile("boot.sh.tftpl", { name = "a" }) }
resource "aws_instance" "large" { user_data = format("%s%9000s", file("shared.sh"), "") }
resource "aws_instance" "medium" { user_data = format("%s%3000s", file("shared.sh"), "") }
"##,
        ),
    ]);
    repo.copy(&testdata("keys"), "keys");
    repo
}

fn listed(repo: &Repo, flags: &[&str]) -> Vec<String> {
    let table = repo.output(&[&["inspect"], flags].concat());
    let rows = table.lines().skip(1).take_while(|line| !line.is_empty());
    let name = |row: &str| {
        row.split_once(" aws_")
            .unwrap()
            .1
            .split(['.', ' '])
            .nth(1)
            .unwrap()
            .to_owned()
    };
    rows.map(name).collect()
}

#[test]
fn inspect_has_a_line_for_each_value_with_the_fullest_first() {
    let repo = fleet();
    let names = listed(&repo, &[]);
    assert_eq!(names.len(), 5);
    assert_eq!(names[..2], ["large", "medium"]);
    assert_eq!(names[4], "admin");
    assert_contains(
        &repo.output(&["inspect"]),
        "public_key  (var.key has no value)\n",
    );
    assert_contains(
        &repo.output(&["inspect", "--detail"]),
        "from  boot.sh.tftpl",
    );
}

#[test]
fn inspect_filters() {
    let repo = fleet();
    assert_eq!(
        listed(&repo, &["--kind", "ssh-key,certificate"]),
        ["site", "admin"]
    );
    assert_eq!(listed(&repo, &["--coverage", "skipped"]), ["admin"]);
    assert_eq!(listed(&repo, &["--address", "sma"]), ["small"]);
    assert_eq!(listed(&repo, &["--min-usage", "50"]), ["large"]);
    assert_contains(
        &repo.output(&["inspect", "--top", "2"]),
        "Listed 2 of 5 values.",
    );
    let report = repo.json(&["inspect", "--top", "1"]);
    assert_eq!(items(&report, "payloads").len(), 1);
    assert_eq!(report["payloads"][0]["address"], "aws_instance.large");
}

#[test]
fn render_takes_the_path_of_a_template() {
    let repo = fleet();
    assert_eq!(
        repo.output(&["render", "boot.sh.tftpl"]),
        "#!/bin/sh\necho a\n"
    );
    let several = repo.run(&["render", "shared.sh"]).err;
    assert_contains(&several, "Pick one by its address:\n  aws_instance.large");
    repo.write("unused.sh", "");
    assert_contains(
        &repo.run(&["render", "unused.sh"]).err,
        "no payload reads unused.sh",
    );
}

#[test]
fn render_suggests_the_nearest_address_first() {
    for typed in ["aws_instance.medum", "medium"] {
        let run = fleet().run(&["render", typed]);
        assert_eq!(run.status, 1);
        assert_contains(&run.err, "lists all:\n  aws_instance.medium  user_data\n");
    }
}

#[test]
fn a_mistyped_command_gets_a_suggestion() {
    let repo = fleet();
    for (words, advice) in [
        (&["inpsect"][..], "Did you mean `tfpayload inspect`?"),
        (
            &["rendr", "aws_instance.small"],
            "Did you mean `tfpayload render`?",
        ),
        (&["check", "."], "run tfpayload with no command"),
        (&["envs/prod"], "cannot scan envs/prod"),
    ] {
        let run = repo.run(words);
        assert_eq!(run.status, 1);
        assert_contains(&run.err, advice);
    }
}

fn in_columns(repo: &Repo, columns: &str, words: &[&str]) -> String {
    let output = repo
        .command(words)
        .env("COLUMNS", columns)
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_default_format_wraps_and_machine_formats_do_not() {
    let repo = Repo::with_main(
        "resource \"aws_launch_template\" \"a\" {\n  user_data = \"#!/bin/sh\"\n}\n",
    );
    assert_contains(
        &in_columns(&repo, "60", &[]),
        "Error: [Fixable] user_data of aws_launch_template.a is a\n  \
         script, and EC2 needs base64 (payload_wrong_encoding)\n\
         Help: Wrap it in base64encode()\n",
    );
    let compact = in_columns(&repo, "60", &["-f", "compact"]);
    assert_contains(
        &compact,
        "is a script, and EC2 needs base64. Wrap it in base64encode()",
    );
}

#[test]
fn explain_is_plain_text_that_fits_a_terminal() {
    let page = in_columns(&Repo::new(&[]), "60", &["explain", "payload_too_large"]);
    assert!(page.starts_with("payload_too_large\n-----"), "{page}");
    assert!(!page.contains("```") && !page.contains("]("), "{page}");
    assert_contains(&page, "\n    resource \"aws_instance\" \"web\" {\n");
    let mut prose = page.lines().filter(|line| !line.starts_with("    "));
    assert!(prose.all(|line| line.len() <= 60), "{page}");
}
