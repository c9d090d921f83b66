//! Which configuration applies to which root module, and files of Terraform's that cannot be read.

mod common;

use common::{MISSING_BASE64, Repo, assert_contains, findings, items, text};
use serde_json::Value;

const RULE_OFF: &str = "rule \"payload_wrong_encoding\" { enabled = false }";
const RULE_MILD: &str = "rule \"payload_wrong_encoding\" { severity = \"notice\" }";
const NONE: [&str; 0] = [];

/// The finding of `MISSING_BASE64` in a folder.
fn error_in(folder: &str) -> String {
    format!("{folder}/main.tf:2 error payload_wrong_encoding")
}

/// The files that the errors or the notes of a report are in.
fn files_of<'v>(report: &'v Value, list: &str) -> Vec<&'v str> {
    let entries = report
        .get(list)
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    entries
        .map(|entry| text(&entry["range"]["filename"]))
        .collect()
}

#[test]
fn the_order_of_paths_changes_nothing() {
    let repo = Repo::new(&[
        ("infra/.tfpayload.hcl", RULE_OFF),
        ("infra/app/main.tf", MISSING_BASE64),
        ("mild/.tfpayload.hcl", RULE_MILD),
        ("mild/main.tf", MISSING_BASE64),
        ("other/main.tf", MISSING_BASE64),
    ]);
    let expected = [
        "mild/main.tf:2 info payload_wrong_encoding",
        &error_in("other"),
    ];
    assert_eq!(repo.findings(&[]), expected);
    for mut paths in [
        ["infra/app/main.tf", "mild/main.tf", "other/main.tf"],
        ["infra", "mild", "other"],
    ] {
        let first = repo.run(&paths);
        for _ in 0..paths.len() {
            paths.rotate_left(1);
            let run = repo.run(&paths);
            assert_eq!(
                (run.status, &run.out, &run.err),
                (2, &first.out, &first.err),
                "{paths:?}"
            );
            assert_eq!(repo.findings(&paths), expected, "{paths:?}");
        }
    }
    assert_eq!(
        repo.run(&["absent", "gone"]).err,
        repo.run(&["gone", "absent"]).err
    );
}

#[test]
fn the_nearest_file_inherits_nothing_and_flags_override_every_file() {
    let repo = Repo::new(&[
        (".tfpayload.hcl", RULE_OFF),
        ("a/main.tf", MISSING_BASE64),
        ("b/.tfpayload.hcl", ""),
        ("b/main.tf", MISSING_BASE64),
    ]);
    let both = [error_in("a"), error_in("b")];
    assert_eq!(repo.findings(&[]), [error_in("b")]);
    assert_eq!(repo.findings(&["--config", ".tfpayload.hcl"]), NONE);
    assert_eq!(repo.findings(&["--config", "b/.tfpayload.hcl"]), both);
    assert_eq!(
        repo.findings(&["--enable-rule", "payload_wrong_encoding"]),
        both
    );
    assert_eq!(
        repo.findings(&["--disable-rule", "payload_wrong_encoding"]),
        NONE
    );
}

#[test]
fn a_shared_module_gets_the_highest_severity_that_a_root_gives_it() {
    let repo = Repo::new(&[
        ("shared/.tfpayload.hcl", RULE_OFF),
        ("shared/main.tf", MISSING_BASE64),
        ("a/.tfpayload.hcl", RULE_MILD),
        ("a/main.tf", "module \"m\" { source = \"../shared\" }"),
        ("b/main.tf", "module \"m\" { source = \"../shared\" }"),
    ]);
    assert_eq!(repo.findings(&["shared"]), NONE);
    assert_eq!(
        repo.findings(&["a"]),
        ["shared/main.tf:2 info payload_wrong_encoding"]
    );
    assert_eq!(repo.findings(&[]), [error_in("shared")]);
}

#[test]
fn an_excluded_folder_with_its_own_file_is_checked_only_when_it_is_named() {
    let repo = Repo::new(&[
        (".tfpayload.hcl", "exclude = [\"examples\", \"broken\"]"),
        (
            "app/main.tf",
            "module \"m\" { source = \"../examples/web\" }",
        ),
        ("broken/.tfpayload.hcl", "nonsense = 1"),
        ("broken/main.tf", MISSING_BASE64),
        ("examples/.tfpayload.hcl", "exclude = [\"old\"]"),
        ("examples/old/main.tf", MISSING_BASE64),
        ("examples/web/main.tf", MISSING_BASE64),
    ]);
    assert_eq!(repo.findings(&[]), NONE);
    assert_eq!(repo.findings(&["app"]), NONE);
    let naming: [&[&str]; 5] = [
        &["examples"],
        &["examples/web/main.tf"],
        &[".", "examples"],
        &["examples", "."],
        &["--chdir", "examples"],
    ];
    for flags in naming {
        assert_eq!(
            repo.findings(flags),
            [error_in("examples/web")],
            "{flags:?}"
        );
    }
    repo.write(".tfpayload.hcl", "exclude = [\"broken\"]");
    assert_eq!(repo.findings(&[]), [error_in("examples/web")]);
}

#[test]
fn sinks_and_variables_belong_to_the_roots_under_their_file() {
    let module = r#"
variable "a" { default = "-" }
variable "b" { default = "-" }
resource "acme_server" "web" { boot = "${var.a} ${var.b}" }
"#;
    let configuration = |name: &str| {
        format!(
            r#"
var_files = ["values.tfvars"]
variables {{ a = "{name}" }}
sink "acme" {{
  resources  = ["acme_server"]
  attributes = ["boot"]
  platform   = <<-EOT
    Acme
  EOT
  limit      = {{ max = 1e1, warn_above = null }}
}}"#
        )
    };
    let repo = Repo::new(&[
        ("plain/main.tf", module),
        ("short/.tfpayload.hcl", &configuration("s")),
        ("short/values.tfvars", "b = 1"),
        ("short/main.tf", module),
        ("long/.tfpayload.hcl", &configuration("l")),
        ("long/values.tfvars", "b = \"far too long\""),
        ("long/main.tf", &module.replace("web", "db")),
    ]);
    let listed = repo.json(&["inspect"]);
    let modules: Vec<&str> = items(&listed, "payloads")
        .iter()
        .map(|payload| text(&payload["module"]))
        .collect();
    assert_eq!(modules, ["long", "short"]);
    assert_eq!(
        repo.findings(&[]),
        ["long/main.tf:4 error payload_too_large"]
    );
    assert_eq!(repo.output(&["render", "acme_server.web"]), "s 1");
    assert_eq!(
        repo.output(&["render", "acme_server.db", "--var", "a=flag"]),
        "flag far too long"
    );
    assert_eq!(
        repo.output(&["eval", "var.a", "--chdir", "long"]),
        "\"l\"\n"
    );
    assert_eq!(
        repo.output(&["eval", "var.a", "--chdir", "plain"]),
        "\"-\"\n"
    );
}

#[test]
fn a_broken_file_is_one_error_and_other_roots_are_still_checked() {
    let repo = Repo::new(&[
        ("bad/.tfpayload.hcl", "near_limit = 90"),
        ("bad/a/main.tf", MISSING_BASE64),
        ("bad/b/main.tf", MISSING_BASE64),
        ("good/main.tf", MISSING_BASE64),
    ]);
    for paths in [
        &[][..],
        &["bad/a/main.tf", "good/main.tf"],
        &["good", "bad"],
    ] {
        let report = repo.json(paths);
        assert_eq!(
            files_of(&report, "errors"),
            ["bad/.tfpayload.hcl"],
            "{paths:?}"
        );
        assert_eq!(findings(&report), [error_in("good")], "{paths:?}");
        assert_eq!(repo.run(paths).status, 1);
    }
    let of_one_file = repo.json(&["good/main.tf"]);
    assert_eq!(files_of(&of_one_file, "errors"), NONE);
    assert_eq!(files_of(&of_one_file, "notes"), ["bad/.tfpayload.hcl"]);

    let rendered = repo.run(&["render", "aws_launch_template.web"]);
    assert_eq!(
        (rendered.status, rendered.out.as_str()),
        (0, common::SCRIPT)
    );
    assert_contains(&rendered.err, "bad/.tfpayload.hcl");
    for command in [
        &[][..],
        &["inspect"],
        &["eval", "1"],
        &["render", "aws_launch_template.web"],
    ] {
        let run = repo.run(&[command, &["--chdir", "bad/a"]].concat());
        assert_eq!((run.status, run.out.as_str()), (1, ""), "{command:?}");
        assert_contains(&run.err, "near_limit is a share");
        assert!(!run.err.contains("No payload"), "{}", run.err);
    }
}

#[test]
fn a_manifest_uses_the_file_nearest_to_the_object_that_refers_to_the_secret() {
    let machine = |secret: &str| {
        let head = "apiVersion: compute.azure.upbound.io/v1\nkind: LinuxVirtualMachine";
        format!(
            "{head}\nspec: {{forProvider: {{customDataSecretRef: {{name: {secret}, key: k}}}}}}"
        )
    };
    let secret =
        |name: &str| format!("kind: Secret\nmetadata: {{name: {name}}}\nstringData: {{k: a b}}");
    let repo = Repo::new(&[
        ("off/.tfpayload.hcl", RULE_OFF),
        ("off/machine.yaml", &machine("one")),
        ("off/two.yaml", &secret("two")),
        ("on/machine.yaml", &machine("two")),
        ("on/one.yaml", &secret("one")),
    ]);
    for paths in [&[][..], &["off", "on"], &["on", "off"]] {
        assert_eq!(
            repo.findings(paths),
            ["off/two.yaml:3 error payload_wrong_encoding"],
            "{paths:?}"
        );
    }
}

#[test]
fn baselines_of_several_repositories_do_not_depend_on_their_order() {
    let repo = Repo::new(&[
        ("a/.git/HEAD", ""),
        ("a/main.tf", MISSING_BASE64),
        ("b/.git/HEAD", ""),
        ("b/main.tf", MISSING_BASE64),
    ]);
    repo.output(&["a", "b", "--write-baseline", "ab.json"]);
    repo.output(&["b", "a", "--write-baseline", "ba.json"]);
    assert_eq!(repo.read("ab.json"), repo.read("ba.json"));

    // Release 0.1 wrote these for `a b`, naming the files main.tf and ../b/main.tf.
    let entry = |fingerprint| serde_json::json!({ "file": "", "rule": "", "address": "", "fingerprint": fingerprint });
    let entries = ["ca1ef2954c1b346c0a89", "37acc2260154c94b8244"].map(entry);
    repo.write(
        "released.json",
        serde_json::json!({ "version": 1, "findings": entries }).to_string(),
    );
    for [first, second] in [["a", "b"], ["b", "a"]] {
        assert_eq!(
            repo.findings(&[first, second, "--baseline", "ab.json"]),
            NONE
        );
        assert_eq!(
            repo.findings(&[first, second, "--baseline", "released.json"]),
            NONE
        );
    }
    repo.write("b/new/main.tf", MISSING_BASE64);
    assert_eq!(
        repo.findings(&["b", "a", "--baseline", "released.json"]),
        [error_in("b/new")]
    );
}

#[test]
fn a_lock_file_that_cannot_be_read_gives_a_note() {
    let repo = Repo::copy_of(&common::testdata("cases/trusted-ca-null-old-provider/good"));
    let lock =
        "provider \"registry.terraform.io/hashicorp/azurerm\" {\r\n  version = \"3.12.0\"\r\n}\r\n";
    repo.write(".terraform.lock.hcl", format!("\u{feff}{lock}"));
    let locked = repo.json(&[]);
    assert_contains(&findings(&locked)[0], "trusted_ca_empty");
    assert_eq!(files_of(&locked, "notes"), NONE);
    for damaged in [
        format!("<<<<<<< HEAD\n{lock}"),
        lock.replace("3.12.0", "next"),
    ] {
        repo.write(".terraform.lock.hcl", damaged);
        assert_eq!(files_of(&repo.json(&[]), "notes"), [".terraform.lock.hcl"]);
        assert_eq!(repo.run(&[]).status, 0);
    }
}

#[test]
fn a_list_of_downloads_that_cannot_be_read_gives_a_note() {
    let list = ".terraform/modules/modules.json";
    let valid = r#"{"Modules": [{"Key": "m", "Source": "a/b/c", "Dir": ".terraform/modules/m"}]}"#;
    let repo = Repo::new(&[
        ("main.tf", "module \"m\" { source = \"a/b/c\" }"),
        (".terraform/modules/m/main.tf", MISSING_BASE64),
    ]);
    let cases: [(&str, usize, &[&str]); 4] = [
        (valid, 1, &[]),
        (&valid[..20], 0, &[list]),
        ("", 0, &[]),
        (r#"{"Modules": null}"#, 0, &[]),
    ];
    for (content, found, notes) in cases {
        repo.write(list, content);
        let report = repo.json(&[]);
        assert_eq!(findings(&report).len(), found, "{content}");
        assert_eq!(files_of(&report, "notes"), notes, "{content}");
    }
}

#[test]
fn a_downloaded_module_cannot_exclude_itself() {
    let list = r#"{"Modules": [{"Key": "m", "Source": "a/b/c", "Dir": ".terraform/modules/m"}]}"#;
    let repo = Repo::new(&[
        ("main.tf", "module \"m\" { source = \"a/b/c\" }"),
        (".terraform/modules/modules.json", list),
        (
            ".terraform/modules/m/.tfpayload.hcl",
            "exclude = [\"main.tf\"]",
        ),
        (".terraform/modules/m/main.tf", MISSING_BASE64),
    ]);
    assert_eq!(items(&repo.json(&["inspect"]), "payloads").len(), 1);
}

#[test]
fn a_sound_variable_in_a_broken_file_is_used_and_the_error_is_reported() {
    let repo = Repo::new(&[
        (
            "main.tf",
            "resource \"aws_launch_template\" \"a\" { user_data = var.text }",
        ),
        (
            "variables.tf",
            "variable \"text\" {}\n\nvariable \"other\" {\n  default = var.\n}\n",
        ),
    ]);
    let report = repo.json(&["--var", "text=a b"]);
    assert_eq!(
        findings(&report),
        ["main.tf:1 error payload_wrong_encoding"]
    );
    assert_eq!(files_of(&report, "errors"), ["variables.tf"]);
}

#[test]
fn naming_an_excluded_path_gives_a_note() {
    let repo = Repo::new(&[
        (".tfpayload.hcl", "exclude = [\"examples\"]"),
        ("app/main.tf", ""),
        ("examples/web/main.tf", MISSING_BASE64),
    ]);
    for path in ["examples", "examples/web", "examples/web/main.tf"] {
        let run = repo.run(&[path]);
        assert_eq!(run.status, 0);
        let note = format!("Note: nothing is reported in {path}, which `exclude`");
        common::assert_contains(&run.err, &note);
    }
    repo.write("examples/.tfpayload.hcl", "");
    for path in [".", "app", "examples"] {
        assert_eq!(repo.json(&[path]).get("notes"), None, "{path}");
    }
}
