//! Input that is meant to exhaust time or memory. `scripts/benchmark.py` times the same inputs.

mod common;

use common::{MISSING_BASE64, Repo, assert_contains, items, testdata, text};
use serde_json::Value;

/// The report on a repository, after checking that a sound payload beside the bad one is still checked.
fn report(repo: &Repo) -> Value {
    repo.write("zz.tf", MISSING_BASE64);
    let report = repo.json(&[]);
    assert!(common::findings(&report).contains(&"zz.tf:2 error payload_wrong_encoding".to_owned()), "{report}");
    report
}

fn complaints(report: &Value) -> String {
    ["issues", "errors", "notes"]
        .iter()
        .flat_map(|list| items(report, list))
        .map(|entry| format!("{}\n", text(&entry["message"])))
        .collect()
}

/// Expands `⟦count:text⟧` into that many copies, with `①` for the copy's number and `②` for the next.
fn expanded(text: &str) -> String {
    let repeat = |stretch: &str| {
        let ((count, body), rest) =
            stretch.split_once('⟧').and_then(|(inside, rest)| Some((inside.split_once(':')?, rest))).unwrap();
        let copies = (0..count.parse().unwrap())
            .map(|n: usize| body.replace('①', &n.to_string()).replace('②', &(n + 1).to_string()));
        copies.collect::<String>() + rest
    };
    text.split('⟦')
        .enumerate()
        .map(|(index, stretch)| if index == 0 { stretch.to_owned() } else { repeat(stretch) })
        .collect()
}

#[test]
fn each_hostile_input_names_its_limit_and_spares_the_other_payloads() {
    let cases = std::fs::read_to_string(testdata("hostile.txt")).unwrap();
    for (heading, body) in cases.split("\n=== ").skip(1).filter_map(|case| case.split_once('\n')) {
        let repo = Repo::new(&[]);
        for (name, content) in format!("main.tf\n{body}\n").split("\n--- ").filter_map(|file| file.split_once('\n')) {
            repo.write(name, expanded(content) + "\n");
        }
        let (said, words) = (complaints(&report(&repo)), heading.split(" | ").skip(1));
        words.for_each(|words| assert!(said.contains(words), "{heading}:\n{said}"));
        if said.contains("is not fully checked") {
            let listed = repo.json(&["inspect"]);
            let mut cut_short =
                items(&listed, "payloads").iter().filter(|payload| payload["address"] == "aws_instance.bad");
            assert!(
                cut_short.all(|payload| payload["coverage"] == "skipped" && text(&payload["reason"]).contains("limit")),
                "{heading}"
            );
        }
    }
}

#[test]
fn a_gzip_bomb_and_a_huge_file_are_not_unpacked() {
    use std::io::Write;
    let repo = Repo::with_main(
        "resource \"vultr_kubernetes_node_pools\" \"a\" { user_data = filebase64(\"bomb.gz\") }\nresource \"aws_instance\" \"b\" { user_data = file(\"huge\") }",
    );
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(&[0; 1 << 20]).unwrap();
    repo.write("bomb.gz", member.finish().unwrap().repeat(2_000));
    std::fs::File::create(repo.path("huge")).unwrap().set_len(1 << 32).unwrap();
    let said = complaints(&report(&repo));
    ["inflated size limit", "file size limit", "is at least 16,777,216 bytes"]
        .iter()
        .for_each(|words| assert_contains(&said, words));
}

#[cfg(target_os = "linux")]
#[test]
fn pipes_devices_link_loops_and_odd_names_are_named_or_passed_over() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;
    let sinks = ["pipe", "/dev/zero", "loop", "/proc/self/mem"]
        .iter()
        .enumerate()
        .map(|(n, path)| format!("resource \"aws_instance\" \"a{n}\" {{ user_data = file(\"{path}\") }}\n"));
    let repo = Repo::with_main(&sinks.collect::<String>());
    assert!(
        std::process::Command::new("mkfifo")
            .args([repo.path("pipe"), repo.path("pipe.tf"), repo.path("terraform.tfvars"), repo.path(".gitignore")])
            .status()
            .unwrap()
            .success()
    );
    for (target, link) in [("loop", "loop"), ("loop.tf", "loop.tf"), (".", "again")] {
        symlink(target, repo.path(link)).unwrap();
    }
    repo.write(std::ffi::OsStr::from_bytes(b"caf\xe9/\xff.tf"), MISSING_BASE64);
    let report = report(&repo);
    assert_eq!(common::findings(&report)[0], "caf\u{fffd}/\u{fffd}.tf:2 error payload_wrong_encoding");
    ["pipe is not a regular file", "loop cannot be read"]
        .iter()
        .for_each(|words| assert_contains(&complaints(&report), words));
    // Not even root can read this one.
    let allowed = repo.json(&["--allow-path", "/dev", "--allow-path", "/proc"]);
    ["zero is not a regular file", "mem cannot be read"]
        .iter()
        .for_each(|words| assert_contains(&complaints(&allowed), words));
}
