//! What the commands say of environments. `testdata/topics/environments.txt` has which are found.

mod common;

use common::{Repo, assert_contains, findings, items, text};
use serde_json::json;

const MODULE: &str = "variable \"script\" {}\nresource \"aws_launch_template\" \"app\" {\n  user_data = var.script\n}\n";
const PLAIN: &str = "script = \"#!/bin/sh\\ntrue\\n\"\n";
const ENCODED: &str = "script = \"IyEvYmluL3NoCmVjaG8gZGV2Cg==\"\n";
const FINDING: &str = "main.tf:3 error payload_wrong_encoding";

fn three_stages() -> Repo {
    Repo::new(&[
        ("main.tf", MODULE),
        ("envs/dev.tfvars", ENCODED),
        ("envs/prod.tfvars", PLAIN),
        ("envs/qa.tfvars", PLAIN),
    ])
}

#[test]
fn json_lists_each_environment_and_address() {
    let report = three_stages().json(&[]);
    let issue = &report["issues"][0];
    assert_eq!(issue["environments"], json!(["prod", "qa"]));
    let expected = json!({ "module": ".", "environment": "qa", "address": "aws_launch_template.app", "certainty": "proven" });
    assert_eq!(issue["occurrences"][1], expected);
    assert!(text(&issue["message"]).ends_with(text(&issue["help"])));
}

#[test]
fn a_baseline_from_one_variable_file_matches_in_every_environment() {
    let repo = three_stages();
    repo.output(&[
        "--var-file",
        "envs/prod.tfvars",
        "--write-baseline",
        "known.json",
    ]);
    assert_eq!(repo.findings(&[]), [FINDING]);
    assert_eq!(repo.findings(&["--baseline", "known.json"]), [""; 0]);
}

#[test]
fn inspect_lists_a_payload_once_for_the_environments_that_agree() {
    let repo = three_stages();
    repo.write("main.tf", MODULE.replace("{}", "{ default = \"\" }"));
    repo.write("envs/prod.tfvars", "");
    repo.write("envs/qa.tfvars", "");
    let report = repo.json(&["inspect"]);
    let payloads = items(&report, "payloads");
    let names: Vec<_> = payloads
        .iter()
        .map(|it| it["environments"].to_string())
        .collect();
    assert_eq!(names, [r#"["dev"]"#, r#"["prod","qa"]"#]);
    assert_contains(&repo.output(&["inspect"]), "(in prod and qa)\n");
}

#[test]
fn render_and_eval_take_an_environment() {
    let repo = three_stages();
    let render = ["render", "aws_launch_template.app"];
    let in_dev = [&render[..], &["--environment", "dev"]].concat();
    assert_eq!(repo.output(&in_dev), "#!/bin/sh\necho dev\n");
    assert_contains(&repo.run(&render).err, "picks one of dev, prod and qa");
    let in_two = [&render[..], &["--environment", "dev,qa"]].concat();
    assert_contains(&repo.run(&in_two).err, "(environment qa)");

    assert_contains(
        &repo.run(&["eval", "var.script"]).err,
        "picks one of dev, prod and qa",
    );
    let eval = |name| repo.run(&["eval", "var.script", "--environment", name]);
    assert_eq!(eval("qa").out, "\"#!/bin/sh\\ntrue\\n\"\n");
    assert_contains(&eval("dev,qa").err, "one environment at a time");
}

#[test]
fn eval_is_in_the_selected_workspace() {
    let repo = Repo::new(&[("main.tf", ""), (".terraform/environment", "blue")]);
    assert_eq!(repo.output(&["eval", "terraform.workspace"]), "\"blue\"\n");
    let mut command = repo.command(&["eval", "terraform.workspace"]);
    let run = common::Run::of(command.env("TF_WORKSPACE", "green"), "");
    assert_eq!(run.out, "\"green\"\n");
}

#[test]
fn an_unknown_environment_fails_every_command() {
    let repo = three_stages();
    let commands: [&[&str]; 4] = [
        &[],
        &["inspect"],
        &["eval", "1"],
        &["render", "aws_launch_template.app"],
    ];
    for command in commands {
        let run = repo.run(&[command, &["--environment", "prd"]].concat());
        assert_eq!(run.status, 1, "{command:?}");
        assert_contains(
            &run.err,
            "no environment named prd. These exist: dev, prod and qa",
        );
    }
}

#[test]
fn a_broken_file_is_an_error_and_the_others_are_checked() {
    let utf16: Vec<u8> = "\u{feff}script = \"x\"\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let cases = [
        (b"script = \"open\n".to_vec(), "Invalid syntax"),
        (utf16, "Invalid character encoding"),
    ];
    for (bytes, summary) in cases {
        let repo = Repo::new(&[("app/main.tf", MODULE), ("envs/prod.tfvars", PLAIN)]);
        repo.write("envs/dev.tfvars", bytes);
        let expanded = ["--var-file", "envs/dev.tfvars", "envs/prod.tfvars"];
        for arguments in [&[][..], &expanded] {
            let report = repo.json(arguments);
            assert_eq!(findings(&report), [format!("app/{FINDING}")]);
            let [error] = items(&report, "errors") else {
                panic!("{report}")
            };
            assert_eq!(error["summary"], summary);
            assert_eq!(error["range"]["filename"], "envs/dev.tfvars");
        }
        assert_eq!(repo.run(&["envs/prod.tfvars"]).status, 2);
        assert_eq!(repo.run(&["--environment", "prod"]).status, 2);
    }
}

#[test]
fn a_block_with_a_missing_file_stops_no_other() {
    let repo = three_stages();
    let blocks = "environment \"a\" {\n  var_files = [\"gone.tfvars\"]\n}\nenvironment \"b\" {\n  var_files = [\"envs/qa.tfvars\"]\n}\n";
    repo.write(".tfpayload.hcl", blocks);
    let report = repo.json(&[]);
    assert_eq!(report["issues"][0]["environments"], json!(["b"]));
    let [error] = items(&report, "errors") else {
        panic!("{report}")
    };
    assert_eq!(error["message"], "gone.tfvars does not exist");
}

#[test]
fn a_mistake_in_a_block_is_explained() {
    let cases = [
        ("environment {}", "needs one name"),
        (
            "environment \"a\" {}\nenvironment \"a\" {}",
            "already an environment named a",
        ),
        (
            "environment \"a\" { var_file = [] }",
            "Did you mean var_files?",
        ),
        ("environment \"a\" { variables = [] }", "expected an object"),
        (
            "environment \"a\" { var_files = [\"../x.tfvars\"] }",
            "outside the repository",
        ),
        (
            "environment \"a\" {\n  rule {}\n}",
            "the only block here is `variables`",
        ),
    ];
    for (configuration, words) in cases {
        let run = Repo::new(&[("main.tf", MODULE), (".tfpayload.hcl", configuration)]).run(&[]);
        assert_eq!(run.status, 1);
        assert_contains(&run.err, words);
    }
}

#[test]
fn a_named_file_that_nothing_uses_is_said_to_be_unchecked() {
    let repo = three_stages();
    repo.write("envs/sample.tfvars", PLAIN);
    repo.write("terraform.tfvars", ENCODED);
    let report = repo.json(&["envs/sample.tfvars", "envs/dev.tfvars", "terraform.tfvars"]);
    let [note] = items(&report, "notes") else {
        panic!("{report}")
    };
    assert_contains(text(&note["message"]), "envs/sample.tfvars is not checked");
}

#[test]
fn a_fix_that_would_break_another_environment_is_not_offered() {
    let module = "variable \"name\" {}\nresource \"aws_instance\" \"app\" {\n  user_data = templatefile(\"init.tftpl\", { name = var.name })\n}\n";
    let template =
        "#cloud-config\nwrite_files:\n  - path: /etc/motd\n    content: |\n      ${name}\n";
    let repo = Repo::new(&[
        ("main.tf", module),
        ("init.tftpl", template),
        ("prod.tfvars", "name = \"a\\nb c\"\n"),
        ("dev.tfvars", "name = \"a\"\n"),
    ]);
    let scans: [&[&str]; 4] = [
        &[],
        &["--environment", "prod"],
        &["prod.tfvars"],
        &["--var-file", "prod.tfvars"],
    ];
    for arguments in scans {
        assert_eq!(
            repo.json(arguments)["issues"][0]["fixable"],
            true,
            "{arguments:?}"
        );
    }
    // This value is indented by hand, and the fix would indent it again.
    repo.write("dev.tfvars", "name = \"a\\n      b\"\n");
    for arguments in scans {
        assert_eq!(
            repo.json(arguments)["issues"][0]["fixable"],
            false,
            "{arguments:?}"
        );
    }
}

#[test]
fn too_many_files_are_refused_and_the_defaults_are_checked() {
    let repo = Repo::with_main(&MODULE.replace("{}", "{ default = \"#!/bin/sh\\n\" }"));
    for tenant in 0..1001 {
        repo.write(format!("tenants/{tenant}.tfvars"), ENCODED);
    }
    let report = repo.json(&[]);
    assert_eq!(findings(&report), [FINDING]);
    assert_contains(
        text(&report["errors"][0]["message"]),
        "limit of 1,000 variable files",
    );
}

#[test]
fn the_check_and_inspect_count_the_same_values() {
    let repo = Repo::new(&[
        (
            "main.tf",
            "variable \"motd\" {}\nresource \"aws_instance\" \"a\" {\n  \
             user_data = \"#!/bin/sh\\necho ${var.motd}\\n\"\n}\n",
        ),
        ("envs/dev.tfvars", "motd = \"testing\""),
        ("envs/prod.tfvars", "motd = \"live\""),
        ("envs/qa.tfvars", "motd = \"live\""),
    ]);
    let summary = "Checked 2 of 2 payloads in 3 environments";
    assert_contains(&repo.run(&[]).err, summary);
    let table = repo.output(&["inspect"]);
    assert_contains(&table, summary);
    assert_contains(&table, "(in prod and qa)");
}
