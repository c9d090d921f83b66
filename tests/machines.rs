//! What is known of a payload's machine: its image on each cloud, and the model of the EKS module.

mod common;

use std::collections::BTreeSet;
use std::fmt::Write;

use common::{Repo, assert_contains, items, testdata, text};

/// One machine or more for each cloud.
const CLOUDS: &str = include_str!("../testdata/machines/clouds.tf");

#[test]
fn an_image_is_recognised_on_each_cloud() {
    let repo = Repo::with_main(CLOUDS);
    let report = repo.json(&["inspect"]);
    let payloads = items(&report, "payloads");
    assert_eq!(payloads.len(), CLOUDS.matches("= local.").count());
    for payload in payloads {
        // Each block is named after the family that it boots.
        let address = text(&payload["address"]);
        let family = payload["machines"][0]["family"]
            .as_str()
            .unwrap_or("unknown");
        assert_eq!(address.rsplit('.').next(), Some(family), "{address}");
    }
}

#[test]
fn inspect_shows_the_evidence_and_no_secret() {
    let repo = Repo::with_main(
        r##"variable "image" {
  default   = "ubuntu-private"
  sensitive = true
}
resource "aws_instance" "open" {
  ami       = "resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami"
  user_data = "#!/bin/sh"
}
resource "hcloud_server" "secret" {
  image     = var.image
  user_data = "#!/bin/sh"
}
"##,
    );
    let table = repo.run(&["inspect", "--detail"]).out;
    assert_contains(
        &table,
        "Amazon Linux 2023 (cloud-init, dnf, bash, user ec2-user, IMDSv2 only), by \"resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami\" at main.tf:6",
    );
    assert_contains(&table, "Ubuntu (cloud-init, apt, dash), by main.tf:");
    assert!(!table.contains("private"), "{table}");
}

#[test]
fn a_wrong_declaration_of_an_image_is_named() {
    let cases = [
        ("like = \"ubunto\"\nwords = [\"a\"]", "Did you mean ubuntu?"),
        ("like = \"ubuntu\"", "needs `words`"),
        ("words = [\"a\"]\nagent = \"cloudinit\"", "cloud_init"),
    ];
    for (settings, words) in cases {
        let repo = Repo::with_main("");
        repo.write(
            ".tfpayload.hcl",
            format!("image \"own\" {{\n{settings}\n}}\n"),
        );
        assert_contains(&repo.run(&[]).err, words);
    }
}

/// `scripts/compare-with-eks-module.py` records which hooks the module's own source uses.
#[test]
fn the_model_of_the_eks_module_drops_what_its_source_drops() {
    const HOOKS: [&str; 5] = [
        "pre_bootstrap_user_data",
        "bootstrap_extra_args",
        "post_bootstrap_user_data",
        "cloudinit_pre_nodeadm",
        "cloudinit_post_nodeadm",
    ];
    let record = std::fs::read_to_string(testdata("oracle/eks_module.tsv")).unwrap();
    let mut main = String::new();
    let mut dropped = BTreeSet::new();
    for (number, row) in record.lines().enumerate() {
        let [release, kind, settings, used] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let mut group = settings.to_owned();
        for hook in HOOKS {
            let content = format!("\"# {hook}\"");
            let value = if hook.ends_with("nodeadm") {
                format!("[{{ content = {content} }}]")
            } else {
                content
            };
            _ = write!(group, ", {hook} = {value}");
            if !used.contains(hook) {
                dropped.insert(format!("module.m{number} {kind}_node_groups[\"g\"].{hook}"));
            }
        }
        _ = writeln!(
            main,
            "module \"m{number}\" {{\nsource = \"terraform-aws-modules/eks/aws\"\nversion = \"{release}\"\n{kind}_node_groups = {{ g = {{ {group} }} }}\n}}"
        );
    }
    let report = Repo::with_main(&main).json(&["--only", "payload_ignored"]);
    let place = |issue: &serde_json::Value| {
        format!("{} {}", text(&issue["address"]), text(&issue["attribute"]))
    };
    let reported: BTreeSet<String> = items(&report, "issues").iter().map(place).collect();
    assert!(dropped.len() > 1000);
    assert_eq!(
        reported.symmetric_difference(&dropped).collect::<Vec<_>>(),
        Vec::<&String>::new()
    );
}

#[test]
fn a_declared_image_says_which_releases_have_pipefail() {
    let server = |name| {
        format!(
            "resource \"hcloud_server\" \"{name}\" {{\n  image = \"acme-{name}\"\n  \
             user_data = \"#!/bin/sh\\nset -o pipefail\\n\"\n}}\n"
        )
    };
    let repo = Repo::with_main(&(server("old") + &server("new")));
    let on_old = ["main.tf:3 warning script_broken_command"];
    let cases: [(&str, &[&str]); 3] = [
        ("releases_with_pipefail = [\"-new\"]", &on_old),
        ("releases_without_pipefail = [\"old\"]", &on_old),
        ("", &[]),
    ];
    for (setting, expected) in cases {
        let block =
            format!("image \"own\" {{\nlike = \"ubuntu\"\nwords = [\"acme\"]\n{setting}\n}}\n");
        repo.write(".tfpayload.hcl", block);
        assert_eq!(repo.findings(&[]), expected, "{setting}");
    }
}
