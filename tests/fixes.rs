//! `--fix` and `--diff`.

mod common;

use common::{MISSING_BASE64, Repo, assert_contains, items, testdata};

const BEFORE: &str = r##"# Ünchanged
resource "aws_launch_template" "a" {
  user_data   = <<-EOT
    #!/bin/sh
  EOT
}
resource "aws_instance" "b" {
  user_data = "#!/bin/sh\n# ${base64encode(gzip( /* keep */ "a"))} ${gzip("b")}" # stays
}
resource "azurerm_kubernetes_cluster" "c" {
  http_proxy_config { trusted_ca = "" }
}
resource "aws_key_pair" "d" { public_key = templatefile("ed25519.pub", { }) }"##;

const AFTER: &str = r##"# Ünchanged
resource "aws_launch_template" "a" {
  user_data   = base64encode(<<-EOT
    #!/bin/sh
  EOT
  )
}
resource "aws_instance" "b" {
  user_data = "#!/bin/sh\n# ${base64gzip( /* keep */ "a")} ${base64gzip("b")}" # stays
}
resource "azurerm_kubernetes_cluster" "c" {
  http_proxy_config { trusted_ca = null }
}
resource "aws_key_pair" "d" { public_key = trimspace(file("ed25519.pub")) }"##;

fn repository(text: &str) -> Repo {
    let repo = Repo::copy_of(&testdata("keys"));
    repo.write("main.tf", text);
    repo
}

#[test]
fn every_certain_repair_is_made_in_one_run_and_nothing_else_changes() {
    for saved in [
        |text: &str| text.to_owned(),
        |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ] {
        let repo = repository(&saved(BEFORE));
        let run = repo.run(&["--fix", "-f", "json"]);
        assert_eq!(repo.read("main.tf"), saved(AFTER));
        assert!(
            run.status == 2
                && items(&run.json(), "issues")
                    .iter()
                    .all(|issue| issue["fixed"] == true)
        );
        assert_eq!(repo.output(&["--fix"]), "");
        assert_eq!(repo.read("main.tf"), saved(AFTER));
    }
}

#[test]
fn a_preview_changes_nothing_and_warns_of_replacement() {
    let repo = repository(BEFORE);
    let run = repo.run(&["--diff"]);
    assert_eq!(repo.read("main.tf"), BEFORE);
    assert!(run.out.starts_with("--- a/main.tf\n+++ b/main.tf\n@@"));
    assert_contains(&run.out, "\n+  http_proxy_config { trusted_ca = null }\n");
    assert_contains(
        &run.err,
        "main.tf:13: This changes a value that applies today, which can replace a running machine",
    );
    assert_eq!(
        repo.run(&["--fix"])
            .out
            .matches("can replace a running machine")
            .count(),
        1
    );
}

#[cfg(unix)]
#[test]
fn modes_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let repo = Repo::new(&[("shared.txt", MISSING_BASE64)]);
    std::fs::set_permissions(repo.path("shared.txt"), PermissionsExt::from_mode(0o750)).unwrap();
    symlink("shared.txt", repo.path("main.tf")).unwrap();
    repo.run(&["--fix"]);
    assert_contains(&repo.read("shared.txt"), "base64encode(");
    assert!(repo.path("main.tf").is_symlink());
    assert_eq!(
        repo.path("shared.txt")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o750
    );
    assert_eq!(repo.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn a_repair_that_other_inputs_could_make_wrong_is_not_offered() {
    let doubtful = [
        "var.text",
        "var.flag ? \"a b\" : base64encode(\"a b\")",
        "var.unknown ? \"a b\" : null",
        "try(var.text, \"\")",
        "{ a = \"a b\", b = \"YQ==\" }[var.key]",
    ];
    for expression in doubtful {
        let variables = "variable \"text\" { default = \"#!/bin/sh\" }\nvariable \"flag\" { default = true }\nvariable \"key\" { default = \"a\" }\nvariable \"unknown\" {}";
        let repo = Repo::with_main(&format!(
            "{variables}\nresource \"aws_launch_template\" \"a\" {{ user_data = {expression} }}"
        ));
        assert_eq!(
            repo.json(&[])["issues"][0]["fixable"],
            false,
            "{expression}"
        );
    }
    let joined = repository(
        "resource \"google_compute_instance\" \"a\" {\n metadata = { ssh-keys = \"a:${templatefile(\"rsa.pub\", {})}b:${file(\"other.pub\")}\" }\n}",
    );
    assert_eq!(joined.json(&[])["issues"][0]["fixable"], false);
}

#[test]
fn ignored_and_disabled_findings_are_not_repaired() {
    let text = MISSING_BASE64.replace("  user_data", "  # tfpayload-ignore: all\n  user_data");
    let repo = Repo::new(&[("a/main.tf", &text), ("b/main.tf", MISSING_BASE64)]);
    repo.output(&["--fix", "a"]);
    repo.output(&["--fix", "--only", "payload_too_large"]);
    assert_eq!(
        [repo.read("a/main.tf"), repo.read("b/main.tf")],
        [&text, MISSING_BASE64]
    );
}
