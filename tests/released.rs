//! Files that users wrote for a release, or with it, keep working. See
//! `testdata/released/README.md`.

mod common;

use std::collections::BTreeSet;

use common::{Repo, assert_contains, items, testdata, text};
use serde_json::Value;
use sha2::{Digest, Sha256};

const BASELINE: &str = ".tfpayload-baseline.json";

/// If this fails, restore the files. A later release gets a folder and a digest of its own.
#[test]
fn the_fixtures_are_as_they_were_released() {
    let folder = testdata("released/0.1.0");
    let mut hasher = Sha256::new();
    for entry in walkdir::WalkDir::new(&folder).sort_by_file_name() {
        let entry = entry.unwrap();
        if entry.file_type().is_file() {
            let name = entry
                .path()
                .strip_prefix(&folder)
                .unwrap()
                .to_str()
                .unwrap();
            hasher.update(name.replace('\\', "/"));
            hasher.update(Sha256::digest(std::fs::read(entry.path()).unwrap()));
        }
    }
    let digest: String = hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    assert_eq!(
        digest,
        "646f201eb58a683ceda25f2d1ea869fda9e7f5c13c485d5d5c623e6940a978c6"
    );
}

/// The rule of a finding, the module set that it is in, and its address. A later release may move
/// it within that set.
type Identity = (String, String, String);

fn identity(rule: &Value, file: &Value, address: &Value) -> Identity {
    let mut folders = text(file).split('/');
    let mut set = folders.next().unwrap();
    if set == "each_rule" {
        set = folders.next().unwrap();
    }
    (
        text(rule).to_owned(),
        set.to_owned(),
        text(address).to_owned(),
    )
}

fn reported(report: &Value) -> BTreeSet<Identity> {
    assert_eq!(report["errors"], serde_json::json!([]));
    let issues = items(report, "issues").iter();
    issues
        .map(|issue| {
            identity(
                &issue["rule"]["name"],
                &issue["range"]["filename"],
                &issue["address"],
            )
        })
        .collect()
}

#[test]
fn a_released_baseline_hides_every_finding_that_it_accepted() {
    let repo = Repo::copy_of(&testdata("released/0.1.0/baseline"));
    let baseline: Value = serde_json::from_str(&repo.read(BASELINE)).unwrap();
    let entries = items(&baseline, "findings").iter();
    let accepted: BTreeSet<Identity> = entries
        .map(|entry| identity(&entry["rule"], &entry["file"], &entry["address"]))
        .collect();
    let released_rules: BTreeSet<&String> = accepted.iter().map(|(rule, ..)| rule).collect();
    assert_eq!(released_rules.len(), 24);

    let without_baseline = reported(&repo.json(&[]));
    let lost: Vec<_> = accepted.difference(&without_baseline).collect();
    assert!(
        lost.is_empty(),
        "no longer found, so the baseline is not tested on them: {lost:#?}"
    );

    // A rule that is newer than the baseline may have more to say about these modules.
    let mut shown = reported(&repo.json(&["--baseline", BASELINE]));
    shown.retain(|(rule, ..)| released_rules.contains(rule));
    assert!(shown.is_empty(), "not hidden: {shown:#?}");
}

#[test]
fn a_released_configuration_gives_the_findings_that_it_gave() {
    let repo = Repo::copy_of(&testdata("released/0.1.0/configuration"));
    let report = repo.json(&[]);
    assert_eq!(report["errors"], serde_json::json!([]));
    let baseline =
        std::fs::read_to_string(testdata("released/0.1.0/baseline").join(BASELINE)).unwrap();

    let mut found = BTreeSet::new();
    for issue in items(&report, "issues") {
        let (range, rule) = (&issue["range"], text(&issue["rule"]["name"]));
        let is_released_rule = baseline.contains(&format!("\"rule\":\"{rule}\""));
        if is_released_rule {
            found.insert(format!(
                "{}:{} {rule}",
                text(&range["filename"]),
                range["start"]["line"]
            ));
        }
    }
    let expected: BTreeSet<String> = repo
        .read("findings.txt")
        .lines()
        .map(str::to_owned)
        .collect();
    let lost: Vec<_> = expected.difference(&found).collect();
    let added: Vec<_> = found.difference(&expected).collect();
    assert!(
        lost.is_empty() && added.is_empty(),
        "lost: {lost:#?}\nadded: {added:#?}"
    );
}

#[test]
fn released_settings_still_change_severities_and_messages() {
    let report = Repo::copy_of(&testdata("released/0.1.0/configuration")).json(&[]);
    let issue_at = |address: &str| {
        let found = items(&report, "issues")
            .iter()
            .find(|issue| issue["address"] == address);
        found.unwrap_or_else(|| panic!("nothing is reported on {address}"))
    };
    let severities = [
        ("aws_instance.lowered_to_notice", "info"),
        ("aws_instance.lowered_to_warning", "warning"),
        ("aws_instance.raised_to_error", "error"),
    ];
    for (address, severity) in severities {
        assert_eq!(issue_at(address)["rule"]["severity"], severity, "{address}");
    }
    let messages = [
        ("acme_written.over", "Acme Cloud"),
        ("acme_gzip.would_fit_compressed", "base64gzip()"),
        ("acme_discouraged.base64", "value_base64"),
    ];
    for (address, words) in messages {
        assert_contains(text(&issue_at(address)["message"]), words);
    }
}

#[test]
fn a_released_baseline_hides_findings_whose_severity_has_changed() {
    let repo = Repo::copy_of(&testdata("released/0.1.0/baseline"));
    let only = "--only=payload_near_limit";
    for severity in ["notice", "error"] {
        let rule = format!("rule \"payload_near_limit\" {{\n  severity = \"{severity}\"\n}}\n");
        repo.write(".tfpayload.hcl", rule);
        assert_eq!(repo.findings(&[only]).len(), 1);
        assert_eq!(repo.findings(&[only, "--baseline", BASELINE]), [""; 0]);
    }
}
