//! Input that is meant to exhaust time or memory. `scripts/benchmark.py` times the same inputs.
//!
//! Each case is a test of its own: `cargo test --test bad_input -- --list` names them.

mod common;

use std::io::Write;
use std::process::ExitCode;

use common::cases::{self, Case};
use common::{MISSING_BASE64, Repo, assert_contains, items, testdata, text, trial};
use libtest_mimic::Arguments;
use serde_json::Value;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for case in cases::read(&testdata("hostile.txt"), &["args", "says", "inspect"]) {
        trials.push(trial(format!("hostile::{}", case.name), move || {
            check_hostile_case(&case)
        }));
    }
    trials.push(trial(
        "a_gzip_bomb_and_a_huge_file_are_not_unpacked",
        check_gzip_bomb_and_huge_file,
    ));
    #[cfg(target_os = "linux")]
    trials.push(trial(
        "pipes_devices_link_loops_and_odd_names_are_named_or_passed_over",
        check_special_files,
    ));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The report on a repository, after checking that a sound payload beside the bad one is still
/// checked.
fn report(repo: &Repo, arguments: &[&str]) -> Value {
    repo.write("zz.tf", MISSING_BASE64);
    let report = repo.json(arguments);
    assert!(
        common::findings(&report).contains(&"zz.tf:2 error payload_wrong_encoding".to_owned()),
        "{report}"
    );
    report
}

/// Every message in a report, one on each line.
fn messages(report: &Value) -> String {
    let mut messages = String::new();
    for list in ["issues", "errors", "notes"] {
        for entry in items(report, list) {
            messages += text(&entry["message"]);
            messages.push('\n');
        }
    }
    messages
}

/// Expands `<repeat COUNT>text</repeat>`, with `<n>` for the copy's number and `<n+1>` for the
/// next.
fn expanded(mut text: &str) -> String {
    let mut result = String::new();
    while let Some((before, rest)) = text.split_once("<repeat ") {
        let (count, rest) = rest.split_once('>').unwrap();
        let (body, after) = rest.split_once("</repeat>").unwrap();
        result += before;
        for n in 0..count.parse::<usize>().unwrap() {
            result += &body
                .replace("<n>", &n.to_string())
                .replace("<n+1>", &(n + 1).to_string());
        }
        text = after;
    }
    result + text
}

fn check_hostile_case(case: &Case) {
    let repo = Repo::new(&[]);
    for file in &case.files {
        let text = expanded(&cases::with_invisible_characters(&file.text));
        // A repeat may hold the headings of more files.
        for part in format!("{}\n{text}", file.name).split("\n--- ") {
            let (name, text) = part.split_once('\n').unwrap_or((part, ""));
            repo.write(name, format!("{text}\n"));
        }
    }
    let arguments = case.setting("args").join(" ");
    let arguments = Vec::from_iter(arguments.split_whitespace());
    let said = messages(&report(&repo, &arguments));
    assert!(
        !case.setting("says").is_empty(),
        "the case needs a `says:` line"
    );
    for words in case.setting("says") {
        assert_contains(&said, words);
    }

    let expected_payloads = case.setting("inspect");
    if expected_payloads.is_empty() {
        let names_a_payload =
            |line: &str| line.starts_with("user_data") && line.contains("is not fully checked");
        assert!(
            !said.lines().any(names_a_payload),
            "a payload is cut short, so the case needs an `inspect:` line"
        );
        return;
    }
    let listing = repo.json(&[&["inspect"], &arguments[..]].concat());
    for expected in expected_payloads {
        let (coverage, address) = expected.split_once(' ').unwrap();
        let is_expected = |payload: &&Value| {
            payload["coverage"] == coverage && text(&payload["address"]).starts_with(address)
        };
        let Some(payload) = items(&listing, "payloads").iter().find(is_expected) else {
            panic!("inspect does not list {address} as {coverage}: {listing}");
        };
        if coverage == "skipped" {
            assert_contains(text(&payload["reason"]), "evaluation stopped at");
        }
    }
}

fn check_gzip_bomb_and_huge_file() {
    let repo = Repo::with_main(
        r#"
resource "vultr_kubernetes_node_pools" "a" { user_data = filebase64("bomb.gz") }
resource "aws_instance" "b" { user_data = file("huge") }
"#,
    );
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(&[0; 1 << 20]).unwrap();
    repo.write("bomb.gz", member.finish().unwrap().repeat(2_000));
    std::fs::File::create(repo.path("huge"))
        .unwrap()
        .set_len(1 << 32)
        .unwrap();
    let said = messages(&report(&repo, &[]));
    for words in [
        "inflated size limit",
        "file size limit",
        "is at least 16,777,216 bytes",
    ] {
        assert_contains(&said, words);
    }
}

#[cfg(target_os = "linux")]
fn check_special_files() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let repo = Repo::with_main(
        r#"
resource "aws_instance" "pipe" { user_data = file("pipe") }
resource "aws_instance" "device" { user_data = file("/dev/zero") }
resource "aws_instance" "loop" { user_data = file("loop") }
resource "aws_instance" "unreadable_even_for_root" { user_data = file("/proc/self/mem") }
"#,
    );
    let pipes = ["pipe", "pipe.tf", "terraform.tfvars", ".gitignore"].map(|name| repo.path(name));
    assert!(
        std::process::Command::new("mkfifo")
            .args(pipes)
            .status()
            .unwrap()
            .success()
    );
    for (target, link) in [("loop", "loop"), ("loop.tf", "loop.tf"), (".", "again")] {
        symlink(target, repo.path(link)).unwrap();
    }
    repo.write(
        std::ffi::OsStr::from_bytes(b"caf\xe9/\xff.tf"),
        MISSING_BASE64,
    );

    let confined = report(&repo, &[]);
    assert_eq!(
        common::findings(&confined)[0],
        "caf\u{fffd}/\u{fffd}.tf:2 error payload_wrong_encoding"
    );
    assert_contains(&messages(&confined), "pipe is not a regular file");
    assert_contains(&messages(&confined), "loop cannot be read");

    let allowed = repo.json(&["--allow-path", "/dev", "--allow-path", "/proc"]);
    assert_contains(&messages(&allowed), "zero is not a regular file");
    assert_contains(&messages(&allowed), "mem cannot be read");
}
