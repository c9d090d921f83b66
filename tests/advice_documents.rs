//! Doing what a message says about a document, a key, a certificate or a template gives the payload
//! that was meant.

mod common;

use common::{Repo, assert_contains, items, testdata, text};
use serde_json::{Value, json};

const NO_FINDINGS: [&str; 0] = [];
const MOTD: &str = "Welcome: all\nBe careful.\n";
const SCRIPT: &str = "cd /srv\nmake all\n";

fn key(name: &str) -> String {
    let path = testdata(&format!("keys/{name}.pub"));
    std::fs::read_to_string(path).unwrap().trim().to_owned()
}

fn with_keys(main: &str) -> Repo {
    let repo = Repo::with_main(main);
    repo.copy(&testdata("keys"), "keys");
    repo
}

/// A machine whose cloud-config is a template that is given `value` as `v`.
fn cloud_config(template: &str, value: &str) -> Repo {
    let repo = with_keys(
        "locals {\n  payload = templatefile(\"t\", { v = file(\"value\") })\n}\n\
         resource \"aws_instance\" \"a\" {\n  user_data = local.payload\n}\n",
    );
    repo.write("t", format!("#cloud-config\n{template}\n"));
    repo.write("value", value);
    repo
}

#[track_caller]
fn only_finding(repo: &Repo) -> Value {
    let report = repo.json(&[]);
    let [issue] = items(&report, "issues") else {
        panic!("{report}")
    };
    issue.clone()
}

fn replace(repo: &Repo, file: &str, from: &str, to: &str) {
    let before = repo.read(file);
    assert_contains(&before, from);
    repo.write(file, before.replace(from, to));
}

fn evaluated(repo: &Repo, expression: &str) -> Value {
    serde_json::from_str(&repo.output(&["eval", expression])).unwrap()
}

#[track_caller]
fn assert_means(repo: &Repo, meant: &Value) {
    // Some of these commands are nonsense, which is beside the point.
    assert_eq!(
        repo.findings(&["--disable-rule", "script_broken_command"]),
        NO_FINDINGS,
        "{}",
        repo.read("t")
    );
    assert_eq!(&evaluated(repo, "yamldecode(local.payload)"), meant);
}

/// The expression that a message says to wrap a value in, around `v`.
fn wrapped(message: &str) -> String {
    let Some((_, wrapper)) = message.split_once("rap it in ") else {
        panic!("{message}")
    };
    let end = wrapper.rfind("...").unwrap() + "...".len();
    let closers = wrapper[end..].chars().take_while(|c| *c == ')').count();
    wrapper[..end + closers].replace("...", "v")
}

#[test]
fn wrapping_a_value_as_the_message_says_gives_what_was_meant_and_only_indent_is_a_fix() {
    let (first, second) = (key("ed25519"), key("other"));
    let keys = format!("{first}\n{second}\n");
    let commented = format!("# ops\r\n{first}\r\n\r\n{second}\r\n");
    let listed = json!({"ssh_authorized_keys": [first, second]});
    let file = |content: &str| json!({"write_files": [{"path": "/a", "content": content}]});
    let in_file = |content: &str| format!("write_files:\n  - path: /a\n    content: {content}");
    let fixed = [
        (in_file("|\n      ${v}"), MOTD, file(MOTD)),
        (in_file("|\n      ${v}"), &keys, file(&keys)),
        (
            in_file("|\n      ${v}"),
            "\nfirst\nsecond",
            file("\nfirst\nsecond\n"),
        ),
        (
            in_file("|\n      a\n        echo '${v}'"),
            "b\nc",
            file("a\n  echo 'b\nc'\n"),
        ),
        (
            "write_files:\n  - content: |\n      ${v}\n    path: /a".into(),
            "a: 1\nb: 2",
            file("a: 1\nb: 2\n"),
        ),
        (
            "runcmd:\n  - |\n    ${v}".into(),
            SCRIPT,
            json!({"runcmd": [SCRIPT]}),
        ),
        (
            "runcmd:\n  ${v}".into(),
            "- a\n- b\n",
            json!({"runcmd": ["a", "b"]}),
        ),
        (
            "packages:\n  - ${v}".into(),
            "a\n- b\n- c",
            json!({"packages": ["a", "b", "c"]}),
        ),
        (
            "write_files:\n  - ${v}\n  - path: /b".into(),
            "path: /a\ncontent: x\n",
            json!({"write_files": [{"path": "/a", "content": "x"}, {"path": "/b"}]}),
        ),
    ];
    let advised = [
        (
            "ssh_authorized_keys:\n  - ${v}".into(),
            keys.as_str(),
            listed.clone(),
        ),
        (
            "ssh_authorized_keys:\n- ${v}".into(),
            &commented,
            listed.clone(),
        ),
        ("ssh_authorized_keys: ${v}".into(), &keys, listed.clone()),
        ("ssh_authorized_keys:\n  ${v}".into(), &keys, listed.clone()),
        (
            "users:\n  - name: a\n    ssh_authorized_keys:\n      - ${v}".into(),
            &keys,
            json!({"users": [{"name": "a", "ssh_authorized_keys": [first, second]}]}),
        ),
        (
            "packages:\n  - git\n  - ${v}".into(),
            "jq\ncurl\n",
            json!({"packages": ["git", "jq", "curl"]}),
        ),
        (
            "runcmd:\n  - ${v}".into(),
            SCRIPT,
            json!({"runcmd": [SCRIPT]}),
        ),
        (in_file("${v}"), SCRIPT, file(SCRIPT)),
        (in_file("${v}"), "a: 1\nb: 2\n", file("a: 1\nb: 2\n")),
        (
            in_file("|\n      motd: ${v}"),
            "a\nb",
            file("motd: \"a\\nb\"\n"),
        ),
        (
            "runcmd: ${v}".into(),
            "- a\n- b\n",
            json!({"runcmd": ["a", "b"]}),
        ),
        (
            "final_message: ${v}".into(),
            "done: yes",
            json!({"final_message": "done: yes"}),
        ),
    ];
    for (cases, has_fix) in [(&fixed[..], true), (&advised[..], false)] {
        for (template, value, meant) in cases {
            let repo = cloud_config(template, value);
            let before = repo.read("t");
            let expression = wrapped(text(&only_finding(&repo)["message"]));
            let followed = before.replace("${v}", &format!("${{{expression}}}"));
            repo.run(&["--fix"]);
            assert_eq!(&repo.read("t"), if has_fix { &followed } else { &before });
            repo.write("t", followed);
            assert_means(&repo, meant);
        }
    }
}

#[test]
fn every_missing_or_short_indent_is_fixed_in_one_run() {
    let template = |first: &str, second: &str| {
        format!("runcmd:\n  - |\n    ${{{first}}}\n  - |\n      ${{{second}}}")
    };
    let repo = cloud_config(&template(" v ", "indent(2, v)"), SCRIPT);
    assert_contains(
        &repo.run(&[]).out,
        "Change indent(2, ...) to indent(6, ...)",
    );
    repo.run(&["--fix"]);
    assert_contains(&repo.read("t"), &template(" indent(4, v) ", "indent(6, v)"));
    assert_means(&repo, &json!({"runcmd": [SCRIPT, SCRIPT]}));
}

#[test]
fn editing_yaml_as_the_message_says_gives_what_was_meant() {
    let (first, second) = (key("ed25519"), key("other"));
    let keys = format!("{first}\n{second}\n");
    let listed = json!({"ssh_authorized_keys": [first, second]});
    let as_list = r#"${jsonencode(compact(split("\n", v)))}"#;
    let whole_list = r#"Write the whole list as ${jsonencode(compact(split("\n", ...)))}"#;
    let commands = |list: &[&str]| json!({ "runcmd": list });
    // A template, its value, the line and the words of the message, and the edit that they ask for.
    #[rustfmt::skip]
    let cases = [
        ("runcmd:\n\t- a", "", 3, "Indent with spaces only", ("\t", "  "), commands(&["a"])),
        ("runcmd:\n  -\ta", "", 3, "Replace the tab with a space", ("\t", " "), commands(&["a"])),
        ("\nhostname:a\n\nfqdn:a\nruncmd: [b]", "", 3, "Put a space after the colon of each key", (":a", ": a"), json!({"hostname": "a", "fqdn": "a", "runcmd": ["b"]})),
        ("runcmd: [b]\nhostname:a\nfqdn: c", "", 3, "Put a space after the colon", (":a", ": a"), json!({"hostname": "a", "fqdn": "c", "runcmd": ["b"]})),
        ("users:\n  - name:a\n    shell: b", "", 3, "Put a space after the colon", (":a", ": a"), json!({"users": [{"name": "a", "shell": "b"}]})),
        ("runcmd:\n  - a\n  -b\n  - c", "", 4, "Put a space after the dash", ("-b", "- b"), commands(&["a", "b", "c"])),
        ("runcmd:\n- a\n\"${v == \"\" ? \"\" : \"- b\"}\"", "", 4, "Remove the quotes around the interpolation", ("\"${v == \"\" ? \"\" : \"- b\"}\"", "${v == \"\" ? \"\" : \"- b\"}"), commands(&["a"])),
        ("runcmd:\n  - a\n  \"${v}\"", "- b", 4, "Remove the quotes around the interpolation", ("\"", ""), commands(&["a", "b"])),
        ("runcmd:\n  \"${v}\"\n  - b", "- a", 3, "Remove the quotes around the interpolation", ("\"", ""), commands(&["a", "b"])),
        ("runcmd:\n  - echo a: b: c", "", 3, "Put the whole value in single quotes", ("echo a: b: c", "'echo a: b: c'"), commands(&["echo a: b: c"])),
        ("runcmd:\n  - [ -f 'a' ] && b", "", 3, "single quotes, and write each `'` in it twice", ("[ -f 'a' ] && b", "'[ -f ''a'' ] && b'"), commands(&["[ -f 'a' ] && b"])),
        ("runcmd:\n  - 'echo \"it's\"'", "", 3, "Write each inner `'` twice", ("it's", "it''s"), commands(&["echo \"it's\""])),
        ("runcmd:\n  - \"echo \"a\"\"", "", 3, "Put a backslash before each inner `\"`", ("\"a\"", "\\\"a\\\""), commands(&["echo \"a\""])),
        ("runcmd:\n  - \"grep \\d\"", "", 3, "Write each backslash that is meant as text twice", ("\\", "\\\\"), commands(&["grep \\d"])),
        ("runcmd:\n  - \"ls\n  - \"b\"", "", 3, "End the value with `\"`", ("ls", "ls\""), commands(&["ls", "b"])),
        ("runcmd: [ls\nhostname: a", "", 2, "End the value with `]`", ("ls", "ls]"), json!({"runcmd": ["ls"], "hostname": "a"})),
        ("runcmd:\n  - a\n - b", "", 4, "Indent it exactly as far as the other entries", ("\n - b", "\n  - b"), commands(&["a", "b"])),
        ("runcmd:\n  - |\n    a\nls", "", 5, "Indent each line of the text at least as far as the first", ("ls", "    ls"), commands(&["a\nls\n"])),
        ("runcmd: [a]\n---\nhostname: b", "", 3, "Remove the `---`", ("---", ""), json!({"runcmd": ["a"], "hostname": "b"})),
        ("runcmd:\n  - ping ${v} -c1", "db\n", 3, "Wrap the value in trimspace()", ("{v}", "{trimspace(v)}"), commands(&["ping db -c1"])),
        ("runcmd:\n  - \"${v}\"", "echo \"a\"", 3, "Remove the quotes around it, and wrap it in jsonencode(...)", ("\"${v}\"", "${jsonencode(v)}"), commands(&["echo \"a\""])),
        ("runcmd:\n  - ${v}", "- a\n- b\n  - c: d: e", 3, "jsonencode(...)", ("{v}", "{jsonencode(v)}"), commands(&["- a\n- b\n  - c: d: e"])),
        ("runcmd:\n  - >\n    ${v}", SCRIPT, 4, "Wrap it in indent(4, ...), and write `|` in place of `>`", (">\n    ${v}", "|\n    ${indent(4, v)}"), commands(&[SCRIPT])),
        ("runcmd:\n  - echo '${v}'", "a\nb", 3, "under a `|` and indented by 4 spaces, and wrap it in indent(4, ...)", ("echo '${v}", "|\n    echo '${indent(4, v)}"), commands(&["echo 'a\nb'\n"])),
        ("ssh_authorized_keys:\n  - |\n    ${v}", &keys, 4, whole_list, ("- |\n    ${v}", as_list), listed.clone()),
        ("ssh_authorized_keys:\n  - ${indent(4, v)}", &keys, 3, whole_list, ("- ${indent(4, v)}", as_list), listed.clone()),
        ("ssh_authorized_keys:\n  - \"${v}\"", &keys, 3, whole_list, ("- \"${v}\"", as_list), listed.clone()),
    ];
    for (template, value, line, words, (from, to), meant) in cases {
        let repo = cloud_config(template, value);
        let finding = only_finding(&repo);
        assert_contains(text(&finding["message"]), words);
        assert_eq!(finding["range"]["start"]["line"], line, "{finding}");
        assert_eq!(repo.run(&["--diff"]).out, "", "{template}");
        replace(&repo, "t", from, to);
        assert_means(&repo, &meant);
    }
}

/// Makes the edit that some words of the only message ask for, and checks that nothing is left.
#[track_caller]
fn follow(main: &str, words: &str, (from, to): (&str, &str)) -> Repo {
    let repo = with_keys(main);
    repo.write("script", "#!/bin/sh\necho $${HOME}\n");
    assert_contains(text(&only_finding(&repo)["message"]), words);
    replace(&repo, "main.tf", from, to);
    assert_eq!(repo.findings(&[]), NO_FINDINGS, "{main}");
    repo
}

/// Each case is a value, words of its message, and the value that they ask for. `sink` takes
/// `local.value`, and must end up with the value of `meant`.
fn check_values(sink: &str, meant: &str, cases: &[(&str, &str, &str)]) {
    for (wrong, words, right) in cases {
        let main = format!("locals {{\n  value = {wrong}\n}}\n{sink}\n");
        let repo = follow(&main, words, (wrong, right));
        assert_eq!(
            evaluated(&repo, "local.value"),
            evaluated(&repo, meant),
            "{wrong}"
        );
    }
}

#[test]
#[rustfmt::skip]
fn following_advice_on_a_certificate_gives_the_certificate() {
    let (pem, base64) = (r#"file("keys/ca.pem")"#, r#"filebase64("keys/ca.pem")"#);
    let encoded = r#"base64encode(file("keys/ca.pem"))"#;
    check_values(r#"resource "aws_acm_certificate" "a" { certificate_body = local.value }"#, pem, &[
        (r#""keys/ca.pem""#, "wrap this in file(...)", pem),
        (r#"base64encode("keys/ca.pem")"#, "use file() in place of base64encode()", pem),
        (base64, "wrap it in base64decode(...)", r#"base64decode(filebase64("keys/ca.pem"))"#),
        (r#"base64gzip(file("keys/ca.pem"))"#, "Remove base64gzip()", pem),
        (r#"filebase64("keys/ca.der")"#, "-inform der -in FILE`, and read it with file()", pem),
    ]);
    let cluster = "resource \"azurerm_kubernetes_cluster\" \"a\" {\n  http_proxy_config { trusted_ca = local.value }\n}";
    check_values(cluster, base64, &[
        (r#""keys/ca.pem""#, "wrap this in filebase64(...)", base64),
        (r#"base64encode("keys/ca.pem")"#, "use filebase64() in place of base64encode()", base64),
        (pem, "Wrap it in base64encode()", encoded),
        (r#"base64gzip(file("keys/ca.pem"))"#, "Use base64encode() in place of base64gzip()", encoded),
        (r#"base64encode(filebase64("keys/ca.pem"))"#, "Remove one base64encode()", base64),
    ]);
    check_values(cluster, "null", &[(r#""""#, "Use null", "null")]);
}

#[test]
fn a_path_from_a_variable_file_is_read_where_functions_can_be_called() {
    let repo = with_keys(
        "variable \"ca\" {}\nresource \"aws_acm_certificate\" \"a\" {\n  certificate_body = var.ca\n}\n",
    );
    repo.write("terraform.tfvars", "ca = \"keys/ca.pem\"\n");
    let finding = only_finding(&repo);
    assert_eq!(finding["range"]["filename"], "main.tf");
    assert_contains(text(&finding["message"]), "wrap this in file(...)");
    replace(&repo, "main.tf", "var.ca", "file(var.ca)");
    assert_eq!(repo.findings(&[]), NO_FINDINGS);
}

#[test]
#[rustfmt::skip]
fn following_advice_on_a_key_gives_the_key() {
    let key = r#"trimspace(file("keys/rsa.pub"))"#;
    check_values(r#"resource "linode_instance" "a" { authorized_keys = [local.value] }"#, key, &[
        (r#""keys/rsa.pub""#, "Read it with trimspace(file(...))", key),
        (r#"file("keys/rsa.pub")"#, "Wrap it in trimspace()", key),
        (r#"base64encode(trimspace(file("keys/rsa.pub")))"#, "Remove the encoding", key),
    ]);
    check_values(r#"resource "aws_key_pair" "a" { public_key = local.value }"#, key, &[
        (r#"templatefile("keys/rsa.pub", {})"#, "Use trimspace(file(...))", key),
        (r#"trimspace(file("keys/ecdsa.pub"))"#, "Use an ED25519 or RSA key", key),
    ]);
    let lines = r#""a:${file("keys/rsa.pub")}b:${file("keys/other.pub")}""#;
    check_values(r#"resource "google_compute_instance" "a" { metadata = { ssh-keys = local.value } }"#, lines, &[
        (r#""a:${file("keys/rsa.pub")}${file("keys/other.pub")}""#, "Write USER:KEY on each line", lines),
        (r#""a:${templatefile("keys/rsa.pub", {})}b:${file("keys/other.pub")}""#, "Use file(...)", lines),
        (r#""a:${file("keys/rsa.pub")}a:${file("keys/rsa.pub")}b:${file("keys/other.pub")}""#, "Remove one of the two", lines),
    ]);
}

#[test]
fn following_advice_on_a_harvester_machine_lets_the_provider_find_its_key() {
    let machine = |key: &str, listed: &str| {
        format!(
            r##"terraform {{
              required_providers {{
                harvester = {{ version = "0.6.2" }}
              }}
            }}
            resource "harvester_ssh_key" "a" {{
              public_key = {key}
            }}
            resource "harvester_virtualmachine" "a" {{
              ssh_keys = [harvester_ssh_key.a.id]
              cloudinit {{
                user_data = "#cloud-config\nssh_authorized_keys: ${{jsonencode([{listed}])}}"
              }}
            }}
            "##
        )
    };
    let read = r#"file("keys/rsa.pub")"#;
    let trimmed = format!("trimspace({read})");
    for main in [machine(read, &trimmed), machine(&trimmed, read)] {
        follow(
            &main,
            "Wrap the key and its copy in trimspace()",
            (read, &trimmed),
        );
    }
    let added = format!("jsonencode([{trimmed}])");
    follow(
        &machine(&trimmed, ""),
        "Add the whole line",
        ("jsonencode([])", &added),
    );
}

#[test]
#[rustfmt::skip]
fn following_advice_on_a_template_gives_the_script() {
    check_values(r#"resource "aws_instance" "a" { user_data = local.value }"#, r##""#!/bin/sh\necho $${HOME}\n""##, &[
        (r#"file("script")"#, "with templatefile(PATH, VARIABLES)", r#"templatefile("script", {})"#),
    ]);
    check_values(r#"resource "aws_launch_template" "a" { user_data = local.value }"#, r##"base64encode("#!/bin/sh\necho $${HOME}\n")"##, &[
        (r#"filebase64("script")"#, "with base64encode(templatefile(PATH, VARIABLES))", r#"base64encode(templatefile("script", {}))"#),
    ]);
    let script = r##""#!/bin/sh\necho $HOME $(date)\n""##;
    check_values(r#"resource "aws_instance" "a" { user_data = local.value }"#, script, &[
        (r##""#!/bin/sh\necho $$HOME $(date)\n""##, "Write `$HOME`", script),
        (r##""#!/bin/sh\necho $HOME $$(date)\n""##, "Write `$(`", script),
    ]);
}

#[test]
#[rustfmt::skip]
fn following_advice_on_toml_json_and_mime_gives_a_document_that_parses() {
    let sink = r#"resource "aws_instance" "a" { user_data = local.value }"#;
    let toml = r#""[settings.a]\nname = \"web\"\n""#;
    check_values(sink, toml, &[
        (r#""[settings.a]\nname = web\n""#, "key = value, with strings in quotes", toml),
        (r#""[settings.a]\nname: \"web\"\n""#, "key = value, with strings in quotes", toml),
        (r#""[settings.a]\n[settings.a]\nname = \"web\"\n""#, "Write each table, and each key of a table, once", toml),
    ]);
    let json = r#"jsonencode({ ignition = { version = "3.4.0" } })"#;
    check_values(sink, json, &[
        (r#""{\"ignition\": {\"version\": \"3.4.0\",}}""#, "Build it with jsonencode()", json),
    ]);
    let mime = r#""Content-Type: multipart/mixed; boundary=\"B\"\nMIME-Version: 1.0\n\n--B\n\n#!/bin/sh\n--B--\n""#;
    check_values(sink, mime, &[
        (&mime.replace(r#"; boundary=\"B\""#, ""), "Add boundary=", mime),
        (&mime.replace(r"MIME-Version: 1.0\n", ""), "Add `MIME-Version: 1.0`", mime),
        (&mime.replace("--B", " B"), "Start each part with two dashes and the boundary", mime),
    ]);
}
