//! Holes in documents, and what `jsonencode` and `yamlencode` keep of their argument.

mod common;

use common::{Repo, assert_contains, findings, items};

fn instance(user_data: &str) -> String {
    format!("resource \"aws_instance\" \"a\" {{\n  user_data = {user_data}\n}}\n")
}

fn flags(count: usize) -> String {
    (0..count)
        .map(|index| format!("variable \"f{index}\" {{ type = bool }}\n"))
        .collect()
}

/// The source text of each finding that lies on one line of `main.tf`.
fn underlined(repo: &Repo) -> Vec<String> {
    let source = repo.read("main.tf");
    let mut found = Vec::new();
    for issue in items(&repo.json(&[]), "issues") {
        let number =
            |end: &str, part: &str| issue["range"][end][part].as_u64().unwrap() as usize - 1;
        let line = source.lines().nth(number("start", "line")).unwrap();
        found.push(line[number("start", "column")..number("end", "column")].to_owned());
    }
    found
}

#[test]
fn many_distinct_generated_keys_are_not_duplicates_and_a_repeated_one_is() {
    let configuration = |extra: &str| {
        let keys = format!("concat(tls_private_key.k[*].public_key_openssh, [{extra}])");
        let user_data = format!(
            "\"#cloud-config\\nssh_authorized_keys:\\n%{{for k in {keys}}}- ${{k}}%{{endfor}}\""
        );
        let resource =
            "resource \"tls_private_key\" \"k\" {\ncount = 900\nalgorithm = \"ED25519\"\n}\n";
        Repo::with_main(&(instance(&user_data) + resource))
    };
    let only = ["--only", "ssh_key_duplicate"];
    assert_eq!(configuration("").findings(&only), [""; 0]);
    let repeated = configuration("tls_private_key.k[7].public_key_openssh");
    assert_eq!(
        repeated.findings(&only),
        ["main.tf:2 info ssh_key_duplicate"]
    );
}

#[test]
fn a_real_character_from_a_high_plane_is_not_a_hole() {
    for character in ['\u{f0001}', '\u{10fffd}', '\u{40000}'] {
        let repo = Repo::with_main(&instance(&format!(
            "\"#cloud-config\\nruncmd: echo {character} ready\\n\""
        )));
        assert_eq!(
            repo.findings(&[]),
            ["main.tf:2 error cloud_config_invalid"],
            "{character:?}"
        );
    }
}

#[test]
fn a_known_member_is_checked_beside_any_number_of_unknown_ones() {
    let optional = |count: usize| -> String {
        (0..count)
            .map(|index| format!(", var.f{index} ? [{{ path = \"/{index}\" }}] : []"))
            .collect()
    };
    let others = [
        optional(5),
        optional(6),
        optional(20),
        ", [for p in var.paths : { path = p }]".to_owned(),
    ];
    for encoder in ["yamlencode", "jsonencode"] {
        for other in &others {
            let findings = |known: &str| {
                let files = format!("concat([{known}]{other})");
                let user_data =
                    format!("\"#cloud-config\\n${{{encoder}({{ write_files = {files} }})}}\"");
                Repo::with_main(&(instance(&user_data) + &flags(20) + "variable \"paths\" {}\n"))
                    .findings(&[])
            };
            assert_eq!(
                findings("{ content = \"x\" }"),
                ["main.tf:2 error cloud_config_invalid"],
                "{encoder}{other}"
            );
            assert_eq!(findings("{ path = \"/x\" }"), [""; 0], "{encoder}{other}");
        }
    }
}

#[test]
fn a_partly_known_object_has_its_known_entries_checked_and_lacks_no_key() {
    let file = "merge(var.more, { permissions = 644 })";
    let user_data = format!(
        "\"#cloud-config\\n${{yamlencode(merge(var.more, {{ write_files = [{file}] }}))}}\""
    );
    let repo = Repo::with_main(&(instance(&user_data) + "variable \"more\" {}\n"));
    assert_eq!(
        repo.findings(&[]),
        ["main.tf:2 warning write_files_wrong_mode"]
    );
}

#[test]
fn a_key_in_an_encoders_argument_is_underlined_itself() {
    let arguments = [
        "{ run_cmd = [\"ls\"] }",
        "merge(var.more, { run_cmd = [\"ls\"] })",
        "{ run_cmd = var.more ? [\"ls\"] : [] }",
    ];
    for encoder in ["yamlencode", "jsonencode"] {
        for argument in arguments {
            let user_data = format!("\"#cloud-config\\n${{{encoder}({argument})}}\"");
            let repo = Repo::with_main(&(instance(&user_data) + "variable \"more\" {}\n"));
            assert_eq!(underlined(&repo), ["run_cmd"], "{encoder}({argument})");
        }
    }
}

#[test]
fn more_sections_of_unknown_structure_than_the_limit_give_a_note() {
    let report = |sections: usize, last: &str| {
        let section = |index| format!("list{index}:\n${{var.more}}\n  - a\n");
        let text: String = (0..sections).map(section).collect();
        let user_data = format!("<<EOT\n#cloud-config\n{text}{last}\nEOT");
        Repo::with_main(&(instance(&user_data) + "variable \"more\" {}\n"))
            .json(&["--disable-rule", "cloud_config_unknown_key"])
    };
    let at_limit = report(24, "runcmd: ls");
    assert_eq!(items(&at_limit, "notes").len(), 0);
    assert_eq!(
        findings(&at_limit),
        ["main.tf:76 error cloud_config_invalid"]
    );

    let past_limit = report(25, "runcmd: ls");
    let [note] = items(&past_limit, "notes") else {
        panic!("{past_limit}")
    };
    assert_contains(&note.to_string(), "the YAML gap limit of 24");

    let broken = report(100, "a: b: c");
    assert_eq!(
        findings(&broken),
        ["main.tf:304 error payload_invalid_syntax"]
    );
}

#[test]
fn render_shows_the_known_members_of_a_partly_known_list() {
    let user_data = "jsonencode({ list = concat([\"a\"], var.more, [\"b\"]) })";
    let repo = Repo::with_main(&(instance(user_data) + "variable \"more\" {}\n"));
    assert_eq!(
        repo.output(&["render", "aws_instance.a"]),
        "{\"list\":[\"a\"«var.more»,\"b\"]}"
    );
}

#[test]
fn a_sensitive_member_of_a_partly_known_list_stays_masked() {
    let files = "concat([{ path = \"/a\", owner = sensitive(\"hunter2\") }], var.more)";
    let user_data = format!(
        "\"#cloud-config\\n${{yamlencode({{ users = [\"hunter2\"], write_files = {files} }})}}\""
    );
    let repo = Repo::with_main(&(instance(&user_data) + "variable \"more\" {}\n"));
    assert_contains(
        &repo.run(&["--format", "compact"]).out,
        "gives a file to an owner,",
    );
    assert_contains(
        &repo.output(&["render", "aws_instance.a"]),
        "\"owner\": \"«sensitive»\"",
    );
}

#[test]
fn the_harmful_one_of_two_equal_words_in_a_quoted_scalar_is_underlined() {
    let line = r#"- "echo '$$HOME' ; echo $$HOME/x""#;
    let repo = Repo::with_main(&instance(&format!(
        "<<EOT\n#cloud-config\nruncmd:\n{line}\nEOT"
    )));
    let report = repo.json(&[]);
    let [issue] = items(&report, "issues") else {
        panic!("{report}")
    };
    assert_eq!(
        issue["range"]["start"]["column"],
        line.rfind("$$").unwrap() + 1
    );
}

#[test]
fn a_syntax_error_inside_a_placeholder_is_no_crash() {
    let main = instance("\"#!sh\\n>(''[[${var.v}\"") + "variable \"v\" {}\n";
    let report = Repo::with_main(&main).json(&[]);
    assert_eq!(items(&report, "errors").len(), 0, "{report}");
}
