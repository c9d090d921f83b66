//! Flags, exit status, ignore comments, the configuration file and baselines.

mod common;

use common::{MISSING_BASE64, Repo, Run, assert_contains, items, text};

const FOUND: &str = "main.tf:2 error payload_wrong_encoding";
const NOTICE: &str =
    "resource \"aws_instance\" \"big\" {\n  user_data = format(\"#!/bin/sh%16000s\", \"\")\n}\n";
const NONE: [&str; 0] = [];

#[test]
fn exit_status_is_tflints_except_that_notices_pass() {
    let (failing, noticed) = (Repo::with_main(MISSING_BASE64), Repo::with_main(NOTICE));
    assert_eq!(
        [
            failing.run(&[]),
            failing.run(&["--force"]),
            failing.run(&["--recursive"])
        ]
        .map(|run| run.status),
        [2, 0, 2]
    );
    assert_eq!(
        [
            noticed.run(&[]),
            noticed.run(&["--minimum-failure-severity=notice"])
        ]
        .map(|run| run.status),
        [0, 2]
    );
    failing.write("broken.tf", "resource \"aws_instance\" {{");
    assert_eq!(failing.run(&["--force"]).status, 1);
    let empty = Repo::new(&[]).output(&["-f", "json"]);
    assert!(
        empty.starts_with(r#"{"issues":[],"errors":[],"summary":"#),
        "{empty}"
    );
}

#[test]
fn mistakes_on_the_command_line_are_errors_inside_the_document() {
    let repo = Repo::with_main(MISSING_BASE64);
    let mistakes: [(&[&str], &str); 7] = [
        (&["--nope"], "--nope"),
        (
            &["--only", "payload_to_large"],
            "Did you mean payload_too_large?",
        ),
        (&["absent"], "cannot scan absent"),
        (&["--chdir", "absent"], "--chdir"),
        (
            &["--var-file", "absent.tfvars"],
            "absent.tfvars does not exist",
        ),
        (&["--var", "undeclared=1"], "undeclared"),
        (&["-c", "absent.hcl"], "absent.hcl does not exist"),
    ];
    for (flags, message) in mistakes {
        assert_contains(text(&repo.json(flags)["errors"][0]["message"]), message);
        let (plain, xml) = (
            repo.run(flags),
            repo.run(&[flags, &["--format=checkstyle"]].concat()),
        );
        assert_contains(&plain.err, message);
        assert_contains(&xml.out, message);
        assert_eq!((plain.status, xml.status, xml.err.as_str()), (1, 1, ""));
    }
}

#[test]
fn rules_are_selected_as_in_tflint() {
    let repo = Repo::new(&[
        ("main.tf", MISSING_BASE64),
        (
            ".tfpayload.hcl",
            "rule \"payload_wrong_encoding\" { enabled = false }",
        ),
    ]);
    let rule = "payload_wrong_encoding";
    assert_eq!(repo.findings(&[]), NONE);
    assert_eq!(repo.findings(&["--enable-rule", rule]), [FOUND]);
    assert_eq!(
        repo.findings(&["--enable-rule", rule, "--disable-rule", rule]),
        NONE
    );
    assert_eq!(
        repo.findings(&["--only", rule, "--disable-rule", rule]),
        [FOUND]
    );
}

#[test]
fn paths_select_modules_and_names_stay_relative_to_the_start() {
    let files = ["a/main.tf", "b/web.tf", ".dot/main.tf", "ignored/main.tf"]
        .map(|name| (name, MISSING_BASE64));
    let repo = Repo::new(
        &[
            &files[..],
            &[
                (".gitignore", "ignored/\ngenerated.tf"),
                ("b/generated.tf", &MISSING_BASE64.replace("web", "other")),
            ],
        ]
        .concat(),
    );
    let (a, b) = (
        format!("a/{FOUND}"),
        "b/web.tf:2 error payload_wrong_encoding",
    );
    assert_eq!(repo.findings(&[]), [&a, b]);
    for flags in [
        &["a"][..],
        &["--chdir", "a"],
        &["--filter", "main.tf"],
        &["--filter", "a/*.tf"],
        &["a/main.tf", "a"],
    ] {
        assert_eq!(repo.findings(flags), [a.as_str()], "{flags:?}");
    }
}

fn repository_with_a_template() -> Repo {
    Repo::new(&[
        (
            "envs/prod/main.tf",
            "variable \"name\" {}\nmodule \"web\" {\n  source = \"../../modules/web\"\n  name = var.name\n}",
        ),
        ("envs/prod/terraform.tfvars", "name = \"a: b\""),
        (
            "modules/web/main.tf",
            "variable \"name\" {}\nresource \"aws_instance\" \"web\" {\n  user_data = templatefile(\"${path.module}/../../init.tftpl\", { name = var.name })\n}",
        ),
        ("init.tftpl", "#cloud-config\nruncmd:\n  - echo ${name}\n"),
        ("other/main.tf", MISSING_BASE64),
    ])
}

#[test]
fn a_file_selects_every_payload_that_reads_it() {
    let repo = repository_with_a_template();
    let expected = ["init.tftpl:3 error cloud_config_invalid"];
    for file in [
        "init.tftpl",
        "envs/prod/terraform.tfvars",
        "envs/prod/main.tf",
        repo.path("modules/web/main.tf").to_str().unwrap(),
    ] {
        assert_eq!(repo.findings(&[file]), expected, "{file}");
    }
    let unsaved = Run::of(
        &mut repo.command(&["--stdin-filename", "init.tftpl", "-f", "json"]),
        "#!/bin/sh\n\necho ${HOME}\n",
    );
    assert_eq!(
        common::findings(&unsaved.json()),
        ["init.tftpl:3 error evaluation_failed"]
    );
    let new = Run::of(
        &mut repo.command(&["--stdin-filename", "envs/new.tf", "-f", "json"]),
        MISSING_BASE64,
    );
    assert_eq!(
        common::findings(&new.json()),
        ["envs/new.tf:2 error payload_wrong_encoding"]
    );
}

#[test]
fn an_ignore_comment_applies_at_any_location_of_a_finding() {
    let places = [
        ("envs/prod/main.tf", "module"),
        ("modules/web/main.tf", "  user_data"),
        ("init.tftpl", "  - echo"),
    ];
    let comments = [
        (
            "# tflint-ignore: terraform_unused_declarations, cloud_config_invalid # why\n",
            true,
        ),
        ("# tfpayload-ignore: all\n", true),
        ("# tfpayload-ignore: payload_too_large\n", false),
        ("# tfpayload-ignore: all\n\n", false),
    ];
    for (file, line) in places {
        for (comment, applies) in comments {
            let repo = repository_with_a_template();
            repo.write(
                file,
                repo.read(file)
                    .replacen(line, &format!("{comment}{line}"), 1),
            );
            assert_eq!(
                repo.findings(&["envs"]).is_empty(),
                applies,
                "{file}: {comment}"
            );
        }
    }
}

#[test]
fn a_file_is_ignored_from_its_first_line_and_a_string_is_no_comment() {
    let ignored = Repo::with_main(&format!(
        "/* tflint-ignore-file: payload_wrong_encoding */\n\n{MISSING_BASE64}"
    ));
    ignored.write(
        "json/main.tf.json",
        r#"{"//": "tfpayload-ignore-file: all", "resource": {"aws_launch_template": {"a": {"user_data": "a b"}}}}"#,
    );
    assert_eq!(ignored.findings(&[]), NONE);
    assert_eq!(
        Repo::with_main(&format!("{MISSING_BASE64}# tflint-ignore-file: all")).findings(&[]),
        [FOUND]
    );
    assert_eq!(
        Repo::with_main(&MISSING_BASE64.replace("hello", "# tflint-ignore: all #")).findings(&[]),
        [FOUND]
    );
}

#[test]
fn the_documented_configuration_works_from_a_folder_below_it() {
    let page = std::fs::read_to_string(common::testdata("../docs/configuration.md")).unwrap();
    let configuration: String = page
        .split("```hcl\n")
        .skip(1)
        .map(|block| block.split("```").next().unwrap())
        .collect();
    let module = r##"
variable "region" {}
variable "size" {}
resource "acme_server" "a" {
  boot { script = base64encode(format("#!/bin/sh\n#%${var.size}s", var.region)) }
}
module "b" {
  source    = "git::https://git.example.com/platform/worker.git?ref=v2"
  user_data = "a b"
}
resource "aws_instance" "c" { user_data = "packages: [jq]" }
resource "aws_instance" "d" { user_data = "#!/bin/sh\necho $$HOME" }
"##;
    let repo = Repo::new(&[
        (".tfpayload.hcl", &configuration),
        ("ci.tfvars", "size = 3400"),
        ("app/main.tf", module),
        ("examples/a/main.tf", MISSING_BASE64),
        ("vendor/modules/main.tf", ""),
        ("modules/worker/main.tf", ""),
    ]);
    let expected = [
        "app/main.tf:5 info payload_near_limit",
        "app/main.tf:9 error payload_wrong_encoding",
        "app/main.tf:11 error payload_unrecognized",
    ];
    assert_eq!(repo.findings(&[]), expected);
    assert_eq!(repo.findings(&["--chdir", "app"]), expected);
}

#[test]
fn a_mistake_in_the_configuration_is_located() {
    let mistakes = [
        ("near_limt = 0.5", 2, "Did you mean near_limit?"),
        ("near_limit = 90", 2, "share"),
        (
            "rule \"payload_to_large\" {}",
            2,
            "Did you mean payload_too_large?",
        ),
        (
            "rule \"payload_too_large\" {\n severity = \"fatal\"\n}",
            3,
            "fatal",
        ),
        (
            "sink \"a\" {\n resources = [\"a\"]\n encoding = \"hex\"\n}",
            4,
            "hex",
        ),
        ("sink \"a\" {\n like = \"nothing\"\n}", 2, "nothing"),
        ("plugin \"aws\" {}", 2, "expected `rule"),
        (
            "var_files = [\"../outside.tfvars\"]",
            2,
            "outside the repository",
        ),
        ("exclude = [", 2, "is not closed"),
    ];
    for (mistake, line, message) in mistakes {
        let error = &Repo::new(&[(".tfpayload.hcl", &format!("# Settings\n{mistake}"))]).json(&[])
            ["errors"][0];
        assert_eq!(
            (
                text(&error["range"]["filename"]),
                &error["range"]["start"]["line"]
            ),
            (".tfpayload.hcl", &line.into()),
            "{error}"
        );
        assert_contains(text(&error["message"]), message);
    }
}

#[test]
fn a_baseline_survives_moved_lines_and_lets_new_findings_through() {
    let repo = repository_with_a_template();
    assert_eq!(repo.run(&["--write-baseline", "known.json"]).status, 0);
    // Users commit this file, so each released line stays as it is, up to the optional fields.
    let released =
        std::fs::read_to_string(common::testdata("released/0.1.0/small-baseline.json")).unwrap();
    let optional = regex::Regex::new(r#","(severity|context)":"\w+""#).unwrap();
    assert_eq!(optional.replace_all(&repo.read("known.json"), ""), released);
    repo.write(
        "init.tftpl",
        "#cloud-config\n# moved\nruncmd:\n    - echo ${name}\n",
    );
    repo.write(
        "other/main.tf",
        format!("\n{}{MISSING_BASE64}", MISSING_BASE64.replace("web", "new")),
    );
    assert_eq!(
        repo.findings(&["--baseline", "known.json"]),
        ["other/main.tf:3 error payload_wrong_encoding"]
    );
    assert_eq!(
        repo.findings(&["--chdir", "envs/prod", "--baseline", "../../known.json"]),
        NONE
    );
    repo.write("known.json", r#"{"version": 2}"#);
    assert_contains(&repo.run(&["--baseline", "known.json"]).err, "version 2");
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    let repo = Repo::copy_of(&common::testdata("cases"));
    for command in [&["-f", "sarif"][..], &[], &["inspect", "-f", "json"]] {
        let outputs = ["1", "2", "7"].map(|threads| {
            repo.run(&[command, &["--max-workers", threads]].concat())
                .out
        });
        assert!(outputs[0].len() > 10_000 && outputs.iter().all(|output| *output == outputs[0]));
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_it_is_asked_for() {
    let repo = Repo::with_main(MISSING_BASE64);
    assert_eq!(
        [&[][..], &["--color"], &["--color", "--no-color"]]
            .map(|flags| repo.run(flags).out.contains('\x1b')),
        [false, true, false]
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Repo::with_main(MISSING_BASE64)
        .command(&["-f", "json"])
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(2), Vec::new()));
}

#[test]
fn help_completions_and_rules_are_printed() {
    let repo = Repo::new(&[]);
    assert_contains(&repo.output(&["--help"]), "--minimum-failure-severity");
    assert_contains(&repo.output(&["completions", "zsh"]), "--write-baseline");
    let rules = repo.json(&["rules"]);
    assert!(
        items(&rules, "rules")
            .iter()
            .any(|rule| rule["name"] == "script_crlf")
    );
    assert_contains(
        &repo.run(&["explain", "script_clrf"]).err,
        "Did you mean script_crlf?",
    );
}

#[test]
fn eval_tells_what_is_not_declared_from_what_is_not_known() {
    let repo = Repo::with_main("variable \"a\" {}\n");
    assert_contains(
        &repo.run(&["eval", "local.x"]).err,
        "cannot be computed: local.x is not declared",
    );
    assert_contains(&repo.run(&["eval", "var.a"]).err, "the value is not known");
}

#[test]
fn a_command_says_when_it_does_not_use_the_format() {
    let repo = Repo::with_main("resource \"aws_instance\" \"a\" { user_data = \"#!/bin/sh\" }\n");
    let run = repo.run(&["render", "aws_instance.a", "--format", "json"]);
    assert_eq!((run.status, run.out.as_str()), (0, "#!/bin/sh"));
    assert_contains(&run.err, "uses this format only for errors");
    assert_eq!(repo.run(&["render", "aws_instance.a"]).err, "");
    assert_eq!(repo.run(&["eval", "1", "--format", "json"]).err, "");
}

#[test]
fn the_kind_of_a_key_is_spelled_as_in_json_or_with_a_dash() {
    let repo = Repo::with_main("resource \"aws_key_pair\" \"a\" { public_key = var.key }\n");
    assert_contains(&repo.output(&["inspect", "--help"]), "ssh_key");
    for kind in ["ssh_key", "ssh-key"] {
        let report = repo.json(&["inspect", "--kind", kind]);
        assert_eq!(report["payloads"][0]["kind"], "ssh_key");
    }
}
