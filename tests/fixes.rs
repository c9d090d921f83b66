//! `--fix` and `--diff`.

mod common;

use std::process::Command;

use common::{MISSING_BASE64, Repo, Run, SCRIPT, assert_contains, items, testdata};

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

#[cfg(unix)]
#[test]
fn hard_links_stay_one_file_and_are_fixed_once() {
    let repo = Repo::new(&[("a/main.tf", MISSING_BASE64), ("b/empty.tf", "")]);
    std::fs::hard_link(repo.path("a/main.tf"), repo.path("b/main.tf")).unwrap();
    let diff = repo.run(&["--diff", "b"]).out;
    assert_contains(&diff, "+++ b/a/main.tf\n");
    assert_contains(&diff, "+++ b/b/main.tf\n");
    let report = repo.json(&["--fix"]);
    let issues = items(&report, "issues");
    assert!(issues.len() == 2 && issues.iter().all(|issue| issue["fixed"] == true));
    assert_eq!(repo.read("b/main.tf").matches("base64encode(").count(), 1);
    repo.write("a/main.tf", "# one file");
    assert_eq!(repo.read("b/main.tf"), "# one file");
}

#[cfg(unix)]
#[test]
fn the_owner_and_the_group_are_kept() {
    use std::os::unix::fs::{MetadataExt, chown};
    let repo = Repo::with_main(MISSING_BASE64);
    // Only a superuser can give a file away. Anyone else tests their own.
    _ = chown(repo.path("main.tf"), Some(12_345), Some(23_456));
    let owners = || {
        let found = repo.path("main.tf").metadata().unwrap();
        (found.uid(), found.gid(), found.mode())
    };
    let before = owners();
    repo.run(&["--fix"]);
    assert_contains(&repo.read("main.tf"), "base64encode(");
    assert_eq!(owners(), before);
}

#[test]
fn a_read_only_file_is_named_and_left_alone() {
    let repo = Repo::new(&[("a/main.tf", MISSING_BASE64), ("b/main.tf", MISSING_BASE64)]);
    let mut permissions = repo.path("a/main.tf").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(repo.path("a/main.tf"), permissions).unwrap();
    assert!(!repo.run(&["--diff"]).out.contains("a/a/main.tf"));
    let run = repo.run(&["--fix"]);
    assert_contains(&run.err, "a/main.tf is read-only, so it is not fixed");
    assert_eq!((run.status, run.out.matches("[Fixed]").count()), (2, 1));
    assert_eq!(repo.read("a/main.tf"), MISSING_BASE64);
    assert_contains(&repo.read("b/main.tf"), "base64encode(");
}

const PATCH: &[&str] = &["patch", "-p1", "--fuzz=0", "--batch"];
const GIT_APPLY: &[&str] = &["git", "apply"];

/// Checks that the diff, given to each tool, has the effect of `--fix`. Gives the remarks on it.
#[track_caller]
fn assert_diff_applies(name: &str, text: &str, tools: &[&[&str]]) -> String {
    let fixed = Repo::new(&[(name, text)]);
    let diff = fixed.run(&["--diff"]);
    fixed.run(&["--fix"]);
    assert_ne!(fixed.read(name), text);
    for tool in tools {
        let repo = Repo::new(&[(name, text)]);
        let mut command = Command::new(tool[0]);
        command.args(&tool[1..]).current_dir(repo.path(""));
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        let run = Run::of(&mut command, &diff.out);
        assert_eq!(
            run.status, 0,
            "{tool:?}: {}{}{}",
            run.out, run.err, diff.out
        );
        assert_eq!(repo.read(name), fixed.read(name), "{tool:?}");
    }
    diff.err
}

fn with_heredoc(lines: &str) -> String {
    format!("resource \"aws_launch_template\" \"a\" {{\n  user_data = <<E\n{lines}\nE\n}}\n")
}

#[cfg(unix)]
#[test]
fn the_diff_applies_however_the_file_is_saved() {
    let one_line = "resource \"aws_launch_template\" \"a\" { user_data = \"#!/bin/sh\" }\n";
    let far_apart = format!("{one_line}{}{MISSING_BASE64}", "# filler\n".repeat(9));
    let texts = [
        one_line.to_owned(),
        far_apart,
        with_heredoc("<script>\n:: comment\necho\n</script>"),
        with_heredoc(":: first\necho a b\n:: last"),
        with_heredoc("#!/bin/sh\necho '##[group]'\necho \x1b[1m\x0c\necho"),
        format!("variable \"a\" {{ sensitive = true }}\n{MISSING_BASE64}\n# more\n"),
    ];
    for text in texts {
        let crlf = text.replace('\n', "\r\n");
        let with_bom = format!("\u{feff}{}", crlf.trim_end());
        for saved in [&text, text.trim_end(), &crlf, &with_bom] {
            assert_diff_applies("main.tf", saved, &[PATCH, GIT_APPLY]);
        }
    }
}

#[cfg(unix)]
#[test]
fn the_diff_applies_whatever_the_file_is_called() {
    for name in ["my env/my main.tf", "é/ü.tf", "a\"b\\c/\t##[x].tf"] {
        assert_diff_applies(name, MISSING_BASE64, &[PATCH, GIT_APPLY]);
    }
}

#[cfg(unix)]
#[test]
fn a_diff_without_context_says_how_to_apply_it() {
    let text = MISSING_BASE64.replace("\n}", "\n  name = sensitive(\"hunter2\")\n}");
    let tools = [PATCH, &["git", "apply", "--unidiff-zero"]];
    assert_contains(
        &assert_diff_applies("main.tf", &text, &tools),
        "--unidiff-zero",
    );
    assert!(
        !Repo::with_main(&text)
            .run(&["--diff"])
            .out
            .contains("hunter2")
    );
}

#[test]
fn a_diff_that_hides_a_changed_line_says_so() {
    let repo = Repo::with_main(&MISSING_BASE64.replace("hello", "\x1b[1m"));
    assert_contains(&repo.run(&["--diff"]).err, "The diff does not apply");
}

#[test]
fn a_diff_of_a_file_above_the_working_directory_starts_further_up() {
    let call = "module \"m\" { source = \"../m\" }";
    let module = "resource \"aws_launch_template\" \"a\" { user_data = file(\"a.sh\") }\n";
    let repo = Repo::new(&[
        ("env/main.tf", call),
        ("env/a.sh", SCRIPT),
        ("m/main.tf", module),
    ]);
    let run = Run::of(repo.command(&["--diff"]).current_dir(repo.path("env")), "");
    assert!(run.out.starts_with("--- a/m/main.tf\n"), "{}", run.out);
    assert_contains(&run.err, "Apply the diff in ..\n");
}
