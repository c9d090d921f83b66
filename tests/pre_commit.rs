//! The command lines that pre-commit makes of `.pre-commit-hooks.yaml`: `entry`, then `args`, then
//! the changed files.

mod common;

use common::{Repo, SCRIPT, assert_contains, testdata};

struct Hook {
    /// The words of `entry` after the program's name.
    entry: Vec<String>,
    /// A user's own `args` replace these.
    args: Vec<String>,
}

fn hooks() -> Vec<Hook> {
    let manifest = std::fs::read_to_string(testdata("../.pre-commit-hooks.yaml")).unwrap();
    let mut hooks = Vec::new();
    for hook in manifest.split("- id: ").skip(1) {
        let setting = |start: &str| {
            hook.lines()
                .find_map(|line| line.trim().strip_prefix(start))
        };
        let entry = setting("entry: tfpayload")
            .unwrap()
            .split_whitespace()
            .map(str::to_owned)
            .collect();
        let args = serde_json::from_str(setting("args: ").unwrap_or("[]")).unwrap();
        hooks.push(Hook { entry, args });
    }
    assert_eq!(hooks.len(), 2);
    hooks
}

/// A repository with one error, in a payload that reads the file, and another in one that does not.
fn repository_that_reads(name: &str) -> Repo {
    let module =
        format!("resource \"aws_launch_template\" \"reader\" {{ user_data = file(\"{name}\") }}\n");
    Repo::new(&[
        ("main.tf", &module),
        (name, SCRIPT),
        ("other/main.tf", common::MISSING_BASE64),
    ])
}

#[test]
fn a_changed_file_is_never_taken_for_a_command_or_a_flag() {
    for hook in hooks() {
        for name in [
            "boot.sh",
            "rules",
            "inspect",
            "help",
            "-x",
            "--fix",
            "--format=json",
        ] {
            let repo = repository_that_reads(name);
            let run = repo
                .command(&[])
                .args(&hook.entry)
                .args(&hook.args)
                .arg(name)
                .output()
                .unwrap();
            let printed = String::from_utf8(run.stdout).unwrap();
            assert_eq!(run.status.code(), Some(2), "{name}");
            assert_contains(&printed, "1 issue(s) found");
            assert_contains(&printed, "aws_launch_template.reader");
        }
    }
}

#[test]
fn a_users_own_args_are_still_flags() {
    for hook in hooks() {
        for args in [&["--force"][..], &["--force", "--"]] {
            let repo = repository_that_reads("boot.sh");
            let run = repo
                .command(&[])
                .args(&hook.entry)
                .args(args)
                .arg("boot.sh")
                .output()
                .unwrap();
            assert_eq!(run.status.code(), Some(0), "{args:?}");
            assert_contains(
                &String::from_utf8(run.stdout).unwrap(),
                "aws_launch_template.reader",
            );
        }
    }
}
