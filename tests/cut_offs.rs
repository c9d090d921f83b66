//! What a limit or an unknown keeps from being checked is noted, and the summary counts it.

mod common;

use common::{Repo, assert_contains, items, testdata, text};
use serde_json::{Value, json};

const CALLED: &str = r#"
variable "u" {}
resource "aws_launch_template" "r" { user_data = var.u }
"#;

fn notes(report: &Value) -> Vec<&str> {
    let notes = items(report, "notes").iter();
    notes.map(|note| text(&note["message"])).collect()
}

/// A list of distinct keys whose exact text is not known.
fn unknown_keys(count: usize) -> String {
    format!(r#"[for n in range({count}) : "ssh-ed25519 ${{var.blobs[n]}}"]"#)
}

fn with_keys(list: &str) -> Repo {
    Repo::with_main(&format!(
        "variable \"blobs\" {{}}\nvariable \"on\" {{}}\n\
         resource \"linode_instance\" \"r\" {{ authorized_keys = {list} }}"
    ))
}

#[test]
fn members_past_the_limit_are_noted_and_counted() {
    let repo = with_keys(&format!("concat({}, [\"broken\"])", unknown_keys(1000)));
    let report = repo.json(&[]);
    assert_eq!(
        notes(&report),
        [
            "authorized_keys[1000..] of linode_instance.r is checked in part: it reaches the member \
          limit of 1,000 for one list or map"
        ]
    );
    assert_eq!(report["cut_short"], json!({ "values": 1, "instances": 0 }));
    let run = repo.run(&[]);
    assert_eq!(run.status, 0);
    assert_contains(
        &run.err,
        "1,000 partial, 1 skipped. Limits cut 1 value short.",
    );
}

#[test]
fn entries_of_a_map_past_the_limit_are_noted() {
    let repo = Repo::with_main(
        r#"resource "google_compute_instance" "r" {
  metadata = { for n in range(1001) : "key${n}" => "value" }
}"#,
    );
    let report = repo.json(&[]);
    assert_contains(&notes(&report).join("\n"), "member limit");
    assert_eq!(report["cut_short"]["values"], 1);
}

#[test]
fn every_member_up_to_the_limit_is_checked() {
    let list = format!("concat({}, [\"broken\"])", unknown_keys(999));
    let conditional = format!("var.on ? concat({}, [\"broken\"]) : []", unknown_keys(100));
    for (list, member) in [(list, "[999]"), (conditional, "[100]")] {
        let report = with_keys(&list).json(&[]);
        assert_contains(text(&report["issues"][0]["message"]), member);
        assert!(notes(&report).is_empty(), "{report}");
        assert!(report.get("cut_short").is_none(), "{report}");
    }
}

#[test]
fn a_key_is_compared_with_every_earlier_one() {
    let key = std::fs::read_to_string(testdata("keys/ed25519.pub")).unwrap();
    let key = key.trim();
    let list = format!(
        "concat([\"{key}\"], {}, [\"{key} again\"])",
        unknown_keys(500)
    );
    let report = with_keys(&list).json(&[]);
    assert_eq!(items(&report, "issues").len(), 1, "{report}");
    let message = text(&report["issues"][0]["message"]);
    assert_contains(message, "[501] of linode_instance.r repeats an earlier key");
}

#[test]
fn instances_past_the_budget_are_counted() {
    let repo = Repo::with_main(
        r#"resource "hcloud_server" "r" {
  count     = 50
  user_data = substr(format("%15000000d", count.index), 0, 1)
}"#,
    );
    let report = repo.json(&["inspect"]);
    let listed = items(&report, "payloads").len();
    assert!(listed < 50, "{report}");
    assert_eq!(report["cut_short"]["instances"], 50 - listed);
    assert_contains(
        &repo.run(&[]).err,
        &format!("left out {} instances.", 50 - listed),
    );
}

#[test]
fn a_fleet_that_needs_more_steps_than_one_root_module_has_is_checked_whole() {
    let repo = Repo::with_main(
        r#"resource "hcloud_server" "r" {
  count     = 350
  user_data = <<-EOT
    #!/bin/sh
    %{ for n in range(350) }%{ if n != count.index }echo 10.0.0.${n} vm${n}
    %{ endif }%{ endfor }
  EOT
}"#,
    );
    let run = repo.run(&[]);
    assert_eq!(run.status, 0);
    assert_eq!(
        run.err,
        "Checked 350 of 350 payloads: 350 exact, 0 partial, 0 skipped.\n"
    );
}

fn with_source(source: &str) -> Repo {
    let main = format!(
        "variable \"unset\" {{}}\nvariable \"name\" {{ default = \"m\" }}\nlocals {{ p = \"./m\" }}\n\
         module \"m\" {{\n  source = {source}\n  u = \"#!/bin/sh\"\n}}"
    );
    Repo::new(&[("main.tf", &main), ("m/main.tf", CALLED)])
}

#[test]
fn a_computed_module_source_is_followed() {
    let expected = with_source("\"./m\"").findings(&[]);
    assert_contains(&expected[0], "error payload_wrong_encoding");
    for source in [
        "local.p",
        "(local.p)",
        r#""./${var.name}""#,
        r#"format("./%s", var.name)"#,
    ] {
        assert_eq!(with_source(source).findings(&[]), expected, "{source}");
    }
}

#[test]
fn a_module_source_that_is_not_known_gives_a_note() {
    for (source, why) in [
        ("var.unset", "var.unset has no value"),
        (r#""./${var.unset}""#, "var.unset has no value"),
        ("sensitive(local.p)", "it is sensitive"),
        ("local.p.absent", "its evaluation fails"),
    ] {
        let report = with_source(source).json(&[]);
        let expected = format!("module.m is not checked, since its source is not known: {why}");
        assert_eq!(notes(&report), [expected]);
        assert_eq!(report["errors"], json!([]));
    }
}
