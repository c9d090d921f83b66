//! A fix is offered only if it is proven to do no harm.

mod common;

use common::{MISSING_BASE64, Repo, SCRIPT, assert_contains, items, testdata, text};

const ENCODED: &str = "IyEvYmluL3NoCmVjaG8K";
const READS_A_FILE: &str =
    "resource \"aws_launch_template\" \"a\" { user_data = file(\"data\") }\n";
/// Replacing this `templatefile` suits the key, and stops the script from being rendered.
const RENDERS_BOTH: &str = r#"
locals {
  f = { for name in ["ed25519.pub", "boot.tpl"] : name => templatefile(name, {}) }
}
resource "aws_key_pair" "key" { public_key = local.f["ed25519.pub"] }
"#;

/// The addresses of the findings that are marked as fixable. There must be findings.
#[track_caller]
fn fixable(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    let report = repo.json(arguments);
    let issues = items(&report, "issues");
    assert!(!issues.is_empty(), "{report}");
    let marked = issues.iter().filter(|issue| issue["fixable"] == true);
    marked.map(|it| text(&it["address"]).to_owned()).collect()
}

#[track_caller]
fn assert_not_fixed(repo: &Repo, file: &str, arguments: &[&str]) {
    let before = repo.read(file);
    assert_eq!(fixable(repo, arguments), [""; 0]);
    assert_eq!(repo.run(&[arguments, &["--diff"]].concat()).out, "");
    repo.run(&[arguments, &["--fix"]].concat());
    assert_eq!(repo.read(file), before);
}

fn with_files(main: &str) -> Repo {
    let repo = Repo::copy_of(&testdata("keys"));
    repo.write("main.tf", main);
    repo.write("boot.tpl", "#!/bin/sh\necho ${1 + 1}\n");
    repo.write("a.sh", SCRIPT);
    repo.write("b.sh", SCRIPT);
    repo.write("c.b64", ENCODED);
    repo
}

fn for_each_file(name: &str, files: &str) -> String {
    format!(
        "resource \"aws_launch_template\" \"{name}\" {{\n  for_each = toset([{files}])\n  user_data = file(each.key)\n}}\n"
    )
}

#[test]
fn a_fix_must_suit_every_instance() {
    let mixed = with_files(&for_each_file("r", r#""a.sh", "c.b64""#));
    assert_not_fixed(&mixed, "main.tf", &[]);
    assert_contains(&mixed.run(&["--fix"]).err, "Left 1 finding to mend by hand");
    let alike = with_files(&for_each_file("r", r#""a.sh", "b.sh""#));
    alike.run(&["--fix"]);
    assert_eq!(alike.findings(&[]), [""; 0]);
}

#[test]
fn a_fix_must_not_change_a_payload_even_if_no_finding_comes_of_it() {
    let script = "resource \"aws_instance\" \"a\" { user_data = local.f[\"boot.tpl\"] }";
    assert_not_fixed(
        &with_files(&format!("{RENDERS_BOTH}{script}")),
        "main.tf",
        &[],
    );
}

#[test]
fn a_fix_must_not_change_a_payload_that_another_fix_changes_too() {
    let script = "resource \"aws_launch_template\" \"a\" { user_data = \"#!/bin/sh\\n${local.f[\"boot.tpl\"]}\" }";
    let repo = with_files(&format!("{RENDERS_BOTH}{script}\n{MISSING_BASE64}"));
    assert_eq!(
        fixable(&repo, &[]),
        ["aws_launch_template.a", "aws_launch_template.web"]
    );
    repo.run(&["--fix"]);
    assert_contains(&repo.output(&["render", "aws_launch_template.a"]), "echo 2");
}

#[test]
fn a_fix_must_not_change_a_payload_that_is_unknown() {
    let repo = with_files(
        r#"
variable "path" {}
locals {
  f = [for name in ["ed25519.pub", var.path] : templatefile(name, {})]
}
resource "aws_key_pair" "key" { public_key = local.f[0] }
resource "aws_instance" "a" { user_data = local.f[1] }
"#,
    );
    assert_not_fixed(&repo, "main.tf", &[]);
}

#[test]
fn a_fix_must_not_make_its_payload_fail() {
    let repo = with_files(
        "locals { u = file(\"a.sh\") }\nresource \"oci_core_instance\" \"r\" {\n  metadata = { user_data = local.u }\n}\n",
    );
    repo.run(&["--fix"]);
    assert!(!repo.read("main.tf").contains("base64encode({"));
    let of_a_list = "resource \"aws_launch_template\" \"a\" { user_data = gzip([1]) }";
    assert_not_fixed(&Repo::with_main(of_a_list), "main.tf", &[]);
}

#[test]
fn a_fix_must_not_add_a_finding_even_of_a_rule_that_was_not_asked_for() {
    let repo = Repo::new(&[("data", "#cloud-config\na: [\n")]);
    repo.write(
        "main.tf",
        "resource \"aws_launch_template\" \"a\" { user_data = gzip(file(\"data\")) }",
    );
    assert_not_fixed(&repo, "main.tf", &[]);
    assert_not_fixed(&repo, "main.tf", &["--only", "evaluation_failed"]);
    repo.write("data", SCRIPT);
    assert_eq!(fixable(&repo, &["--only", "evaluation_failed"]).len(), 1);
}

/// `a` needs the fix, and `b` reads the same code by way of `share`.
fn assert_other_root_is_spared(file: &str, share: impl Fn(&Repo)) {
    let repo = Repo::new(&[
        (file, READS_A_FILE),
        ("a/data", SCRIPT),
        ("b/data", ENCODED),
    ]);
    share(&repo);
    assert_not_fixed(&repo, file, &[]);
    assert_not_fixed(&repo, file, &["a"]);
    assert_not_fixed(&repo, file, &["--chdir", "a"]);
    repo.write(".tfpayload.hcl", "exclude = [\"b\"]");
    assert_not_fixed(&repo, file, &[]);
    repo.write("b/data", SCRIPT);
    assert_eq!(fixable(&repo, &["a"]).len(), 1);
}

#[test]
fn a_fix_to_a_module_must_suit_every_caller_in_the_repository() {
    assert_other_root_is_spared("m/main.tf", |repo| {
        for root in ["a/main.tf", "b/main.tf"] {
            repo.write(root, "module \"m\" { source = \"../m\" }");
        }
    });
}

#[cfg(unix)]
#[test]
fn a_fix_must_suit_every_root_that_links_to_the_file() {
    assert_other_root_is_spared("a/main.tf", |repo| {
        std::os::unix::fs::symlink("../a/main.tf", repo.path("b/other.tf")).unwrap();
    });
    assert_other_root_is_spared("a/main.tf", |repo| {
        std::fs::hard_link(repo.path("a/main.tf"), repo.path("b/other.tf")).unwrap();
    });
}

#[test]
fn neighbours_with_holes_and_errors_do_not_stand_in_the_way() {
    let neighbours = r##"
variable "on" {}
resource "aws_instance" "missing" { user_data = file("nowhere.sh") }
resource "aws_instance" "invalid" { user_data = var.on ? upper([]) : "#!/bin/sh\n" }
resource "aws_instance" "holes" {
  user_data = "#!/bin/sh\necho ${upper(aws_db_instance.a.address)} ${timestamp()}"
}
"##;
    let repo = Repo::with_main(&format!("{MISSING_BASE64}{neighbours}"));
    assert_eq!(fixable(&repo, &[]), ["aws_launch_template.web"]);
}

#[test]
fn a_total_may_change_with_its_member() {
    let repo = with_files(
        "resource \"google_compute_instance\" \"a\" {\n  metadata = { ssh-keys = \"a:${templatefile(\"rsa.pub\", {})}\" }\n}",
    );
    assert_eq!(fixable(&repo, &[]), ["google_compute_instance.a"]);
}

#[test]
fn a_file_that_does_not_parse_is_not_fixed() {
    let repo = Repo::with_main(&format!("{MISSING_BASE64}output \"a\" {{ value = }}\n"));
    assert_not_fixed(&repo, "main.tf", &[]);
}

#[test]
fn harmless_fixes_are_found_among_many_harmful_ones() {
    let mut main = RENDERS_BOTH.to_owned();
    main += "resource \"aws_instance\" \"a\" { user_data = local.f[\"boot.tpl\"] }\n";
    let mut expected = Vec::new();
    for index in 0..40 {
        main += &for_each_file(&format!("mixed{index}"), r#""a.sh", "c.b64""#);
        main += &MISSING_BASE64.replace("web", &format!("plain{index}"));
        expected.push(format!("aws_launch_template.plain{index}"));
    }
    let repo = with_files(&main);
    assert_eq!(fixable(&repo, &[]), expected);
    repo.run(&["--fix"]);
    assert_eq!(repo.read("main.tf").matches("base64encode(").count(), 40);
    assert_eq!(repo.findings(&[]).len(), 41);
}

/// One run must leave nothing to report.
#[track_caller]
fn assert_repaired(repo: &Repo) {
    let report = repo.json(&["--fix"]);
    let issues = items(&report, "issues");
    assert!(
        !issues.is_empty() && issues.iter().all(|it| it["fixed"] == true),
        "{report}"
    );
    assert_eq!(repo.findings(&[]), [""; 0]);
}

#[test]
fn a_map_that_could_not_be_evaluated_may_turn_out_to_hold_several_payloads() {
    assert_repaired(&with_files(
        r##"
resource "google_compute_instance" "a" {
  metadata = {
    startup-script = "#!/bin/sh\necho ${base64encode(gzip("a"))}\n"
    ssh-keys       = "a:${trimspace(file("rsa.pub"))}"
  }
}
"##,
    ));
}

#[test]
fn a_fix_may_rename_its_attribute_also_after_another_fix() {
    for call in ["base64gzip", "gzip"] {
        let repo = with_files(&format!(
            "resource \"aws_instance\" \"a\" {{\n  user_data = {call}(file(\"a.sh\"))\n}}\n"
        ));
        assert_repaired(&repo);
        assert_contains(&repo.read("main.tf"), "user_data_base64 = base64gzip(");
    }
}

#[test]
fn one_fix_may_serve_several_payloads_that_have_fixes_of_their_own() {
    let repo = Repo::with_main(
        r#"
locals {
  script = <<EOF
    #!/bin/sh
    echo ${aws_db_instance.a.address}
  EOF
}
resource "aws_instance" "a" { user_data = local.script }
resource "aws_instance" "b" { user_data = local.script }
resource "aws_launch_template" "c" { user_data = local.script }
"#,
    );
    assert_repaired(&repo);
    assert_eq!(repo.read("main.tf").matches("<<-EOF").count(), 1);
}

fn rendering(name: &str, variables: &str) -> String {
    format!(
        "resource \"aws_instance\" \"{name}\" {{ user_data = templatefile(\"${{path.module}}/t.tpl\", {{ {variables} }}) }}\n"
    )
}

#[test]
fn a_fix_to_a_template_must_suit_every_root_that_renders_it() {
    let template = "#!/bin/sh\necho ${HOME} ${PATH}\n";
    let repo = Repo::new(&[("a/main.tf", &rendering("a", "")), ("a/t.tpl", template)]);
    let other = |variables| rendering("b", variables).replace("/t.tpl", "/../a/t.tpl");
    repo.write("b/main.tf", other("HOME = 1, PATH = 2"));
    assert_not_fixed(&repo, "a/t.tpl", &["a"]);
    repo.write("b/main.tf", other(""));
    assert_repaired(&repo);
    assert_eq!(repo.read("a/t.tpl"), template.replace('$', "$$"));
}

#[test]
fn a_fix_to_a_template_must_not_hide_behind_the_error_of_another_call() {
    let main = rendering("a", "HOME = 1") + &rendering("b", "PATH = 2");
    let repo = Repo::new(&[
        ("main.tf", &main),
        ("t.tpl", "#!/bin/sh\necho ${HOME} ${PATH}\n"),
    ]);
    assert_not_fixed(&repo, "t.tpl", &[]);
}

#[test]
fn a_fix_takes_over_one_that_it_uncovers_in_another_file() {
    let main = rendering("a", "").replace("aws_instance", "aws_launch_template");
    let repo = Repo::new(&[("main.tf", &main), ("t.tpl", "#!/bin/sh\necho ${HOME}\n")]);
    assert_repaired(&repo);
    assert_contains(&repo.read("main.tf"), "base64encode(templatefile(");
}

#[test]
fn a_called_module_is_fixed_for_a_fault_that_only_its_call_shows() {
    let module = format!(
        "variable \"text\" {{}}\n{}",
        rendering("a", "text = var.text")
    );
    let repo = Repo::new(&[
        (
            "main.tf",
            "module \"m\" {\n  source = \"./m\"\n  text = \"one\\ntwo\"\n}\n",
        ),
        ("m/main.tf", &module),
        (
            "m/t.tpl",
            "#cloud-config\nwrite_files:\n  - path: /a\n    content: |\n      ${text}\n",
        ),
    ]);
    assert_repaired(&repo);
    assert_contains(&repo.read("m/t.tpl"), "${indent(6, text)}");
}
