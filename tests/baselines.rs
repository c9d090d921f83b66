//! What a baseline hides, what it lets through, and what writing one may replace.

mod common;

use common::{MISSING_BASE64, Repo, assert_contains, items, text};
use serde_json::Value;

const WRITE: [&str; 2] = ["--write-baseline", "known.json"];
const USE: [&str; 2] = ["--baseline", "known.json"];
const NONE: [&str; 0] = [];

fn key_pair(key: &str) -> String {
    format!(
        "resource \"aws_key_pair\" \"r\" {{\n  public_key = {key}\n}}\n\
         variable \"k\" {{\n  default = \"CHANGEME\"\n}}\n"
    )
}

fn with_payload(payload: &str) -> Repo {
    let main = "resource \"aws_instance\" \"r\" {\n  user_data = templatefile(\"t\", {})\n}\n";
    Repo::new(&[("main.tf", main), ("t", payload)])
}

/// Makes the baseline what release 0.1 would have written.
fn remove_optional_fields(repo: &Repo) {
    let mut baseline: Value = serde_json::from_str(&repo.read("known.json")).unwrap();
    for entry in baseline["findings"].as_array_mut().unwrap() {
        let entry = entry.as_object_mut().unwrap();
        entry.remove("severity");
        entry.remove("context");
    }
    repo.write("known.json", baseline.to_string());
}

#[test]
fn an_accepted_notice_does_not_hide_an_error() {
    let repo = Repo::with_main(&key_pair("var.k"));
    repo.output(&WRITE);
    assert_eq!(repo.findings(&USE), NONE);
    repo.write("main.tf", key_pair("\"ssh-rsa AAAAB3broken\""));
    let run = repo.run(&USE);
    assert_eq!(run.status, 2);
    assert_contains(&run.out, "(the baseline accepts it only as a notice)");
}

#[test]
fn an_accepted_warning_does_not_hide_an_error() {
    let conditional = MISSING_BASE64.replace("= \"#!", "= var.u ? null : \"#!");
    let repo = Repo::with_main(&format!("{conditional}variable \"u\" {{}}\n"));
    assert_eq!(
        repo.findings(&[]),
        ["main.tf:2 warning payload_wrong_encoding"]
    );
    repo.output(&WRITE);
    repo.write("main.tf", MISSING_BASE64);
    assert_eq!(
        repo.findings(&USE),
        ["main.tf:2 error payload_wrong_encoding"]
    );
}

#[test]
fn an_accepted_error_hides_a_milder_finding() {
    let repo = Repo::with_main(&key_pair("\"ssh-rsa AAAAB3broken\""));
    repo.output(&WRITE);
    repo.write("main.tf", key_pair("var.k"));
    assert_eq!(repo.findings(&USE), NONE);
}

#[test]
fn the_new_one_of_equal_faults_is_reported_wherever_it_is_added() {
    let layouts = [
        "  - path: /NAME\n    permissions: 644\n    content: x\n",
        "  - permissions: 644\n    path: /NAME\n    content: x\n",
        "  - content: x\n    permissions: 644\n    append: true\n    path: /NAME\n",
    ];
    let orders = [["new", "a", "b"], ["a", "new", "b"], ["a", "b", "new"]];
    for layout in layouts {
        let payload = |names: &[&str]| {
            let files: String = names
                .iter()
                .map(|name| layout.replace("NAME", name))
                .collect();
            format!("#cloud-config\nwrite_files:\n{files}")
        };
        let repo = with_payload(&payload(&["a", "b"]));
        repo.output(&WRITE);
        for order in orders {
            repo.write("t", payload(&order));
            let new = order.iter().position(|name| *name == "new").unwrap();
            let all = repo.findings(&[]);
            assert_eq!(all.len(), 3);
            assert_eq!(repo.findings(&USE), [all[new].clone()], "{layout}{order:?}");
        }
    }
}

#[test]
fn the_new_line_of_a_script_is_reported_after_its_line_ends_change() {
    let repo = with_payload("#!/bin/sh\r\nmkdir /srv/$$USER\r\n");
    let only = "--only=template_bad_escape";
    repo.output(&[WRITE[0], WRITE[1], only]);
    repo.write("t", "#!/bin/sh\nrm -r /tmp/$$USER\nmkdir /srv/$$USER\n");
    let reported = repo.findings(&[USE[0], USE[1], only]);
    assert!(
        matches!(&reported[..], [one] if one.starts_with("t:2 ")),
        "{reported:?}"
    );
}

#[test]
fn a_finding_stays_hidden_when_all_round_it_changes() {
    let repo = with_payload("#cloud-config\nwrite_files:\n  - path: /a\n    permissions: 644\n");
    repo.output(&WRITE);
    repo.write(
        "t",
        "#cloud-config\n\nwrite_files:\n- {path: /b, permissions: 644, content: x}\n",
    );
    repo.write(
        "main.tf",
        repo.read("main.tf").replace("\"r\"", "\"renamed\""),
    );
    assert_eq!(repo.findings(&[]).len(), 1);
    assert_eq!(repo.findings(&USE), NONE);
}

#[test]
fn an_entry_without_context_shows_both_of_two_equal_faults() {
    let file = |name: &str| format!("  - path: /{name}\n    permissions: 644\n");
    let repo = with_payload(&format!("#cloud-config\nwrite_files:\n{}", file("old")));
    repo.output(&WRITE);
    remove_optional_fields(&repo);
    repo.write(
        "t",
        format!(
            "#cloud-config\nwrite_files:\n{}{}",
            file("new"),
            file("old")
        ),
    );
    let report = repo.json(&USE);
    let [issue] = items(&report, "issues") else {
        panic!("{report}")
    };
    let twin = items(issue, "related").last().unwrap();
    assert_contains(text(&twin["message"]), "does not record which");
    assert_eq!(issue["range"]["start"]["line"], 6);
    assert_eq!(twin["range"]["start"]["line"], 4);
}

#[test]
fn an_accepted_missing_file_does_not_hide_a_syntax_error_in_that_file() {
    for is_released in [false, true] {
        let repo = with_payload("");
        std::fs::remove_file(repo.path("t")).unwrap();
        repo.output(&WRITE);
        if is_released {
            remove_optional_fields(&repo);
        }
        repo.write("t", "#!/bin/sh\n%{ if true }\n");
        assert_eq!(repo.findings(&USE), ["t:2 error evaluation_failed"]);
    }
}

#[test]
fn writing_replaces_nothing_but_a_baseline() {
    let repo = Repo::with_main(MISSING_BASE64);
    let others = [
        MISSING_BASE64,
        "{}",
        r#"{"version": 4, "resources": []}"#,
        r#"{"version": 1, "findings": [{"id": 7}]}"#,
        r#"{"version": 2, "findings": []}"#,
    ];
    for other in others {
        repo.write("known.json", other);
        let run = repo.run(&WRITE);
        assert_eq!(run.status, 1, "{other}");
        assert_contains(&run.err, "does not replace it");
        assert_eq!(repo.read("known.json"), other);
    }
    assert_eq!(repo.run(&["--write-baseline", ".git"]).status, 1);
}

#[test]
fn writing_again_repairs_a_damaged_baseline_as_the_message_says() {
    let repo = Repo::with_main(MISSING_BASE64);
    repo.output(&WRITE);
    let good = repo.read("known.json");
    let conflict = good.replace("[\n", "[\n<<<<<<< HEAD\n");
    for damaged in ["", &good[..good.len() / 2], &conflict] {
        repo.write("known.json", damaged);
        assert_contains(&repo.run(&USE).err, "Write it again with --write-baseline");
        repo.output(&WRITE);
        assert_eq!(repo.read("known.json"), good);
    }
    repo.write(
        "known.json",
        format!("\u{feff}{}", good.replace('\n', "\r\n")),
    );
    repo.output(&WRITE);
    assert_eq!(repo.read("known.json"), good);
}

#[test]
fn what_was_accepted_or_ignored_under_a_former_rule_stays_so() {
    let main = "resource \"aws_instance\" \"a\" {\n  user_data = file(\"a.sh\")\n}\n";
    let repo = Repo::new(&[("main.tf", main), ("a.sh", "#!/bin/sh\nA=1\necho $${A}\n")]);
    assert_eq!(repo.findings(&[]), ["a.sh:3 warning template_bad_escape"]);
    let entry = r#"{"file":"a.sh","rule":"template_not_rendered","address":"aws_instance.a","fingerprint":"0"}"#;
    repo.write(
        "old.json",
        format!(r#"{{"version":1,"findings":[{entry}]}}"#),
    );
    assert_eq!(repo.findings(&["--baseline", "old.json"]), NONE);
    repo.write(
        "main.tf",
        format!("# tfpayload-ignore-file: template_not_rendered\n{main}"),
    );
    assert_eq!(repo.findings(&[]), NONE);
}
