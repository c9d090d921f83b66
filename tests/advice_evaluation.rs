//! Following a message of `evaluation_failed` to the letter gives the payload that was meant.

mod common;

use common::{Repo, assert_contains, items, text};
use serde_json::Value;

/// A template `t`, and a call that supplies `variables`.
fn rendering(template: &str, variables: &str) -> Repo {
    let main = format!(
        "resource \"aws_instance\" \"r\" {{\n  user_data = templatefile(\"t\", {{\n{variables}\n}})\n}}\n\
         variable \"name\" {{\n  default = \"web\"\n}}\n\
         locals {{\n  name = \"db\"\n}}\n"
    );
    Repo::new(&[("main.tf", &main), ("t", &format!("#!/bin/sh\n{template}"))])
}

fn reading(expression: &str) -> String {
    format!("resource \"aws_instance\" \"r\" {{\n  user_data = {expression}\n}}\n")
}

#[track_caller]
fn only_issue(repo: &Repo) -> Value {
    let report = repo.json(&[]);
    match items(&report, "issues") {
        [issue] => issue.clone(),
        _ => panic!("{report}"),
    }
}

/// The pieces of code that a finding's remedy quotes.
fn quoted(issue: &Value) -> Vec<String> {
    let pieces = text(&issue["help"]).split('`').skip(1).step_by(2);
    pieces.map(str::to_owned).collect()
}

#[track_caller]
fn replace(repo: &Repo, file: &str, old: &str, new: &str) {
    assert_contains(&repo.read(file), old);
    repo.write(file, repo.read(file).replace(old, new));
}

fn add_to_call(repo: &Repo, entry: &str) {
    replace(repo, "main.tf", "\n})", &format!("\n{entry}\n}})"));
}

#[track_caller]
fn assert_script(repo: &Repo, address: &str, body: &str) {
    // These scripts are too short to set the names that they read.
    assert_eq!(
        repo.findings(&["--disable-rule", "script_unset_variable"]),
        [""; 0]
    );
    assert_eq!(
        repo.output(&["render", address]),
        format!("#!/bin/sh\n{body}")
    );
}

#[test]
fn a_missing_endif_is_shown_at_its_if() {
    let repo = rendering("%{ if true }a\n%{ endif }%{ if true }b\n", "");
    let issue = only_issue(&repo);
    assert_eq!(issue["range"]["start"]["line"], 3);
    assert_contains(text(&issue["message"]), "never closed");
    replace(&repo, "t", "b\n", &format!("b\n{}", quoted(&issue)[0]));
    assert_script(&repo, "aws_instance.r", "a\nb\n");
}

#[test]
fn references_to_the_module_are_passed_as_variables() {
    for reference in ["var.name", "local.name", "path.module"] {
        let repo = rendering(&format!("echo ${{upper({reference})}}\n"), "");
        let issue = only_issue(&repo);
        assert_contains(text(&issue["message"]), reference);
        let [name, entry] = &quoted(&issue)[..] else {
            panic!("{issue}")
        };
        replace(&repo, "t", reference, name);
        add_to_call(&repo, entry);
        let value = repo.output(&["eval", &format!("upper({reference})")]);
        let value = value.trim().trim_matches('"');
        assert_script(&repo, "aws_instance.r", &format!("echo {value}\n"));
    }
}

#[test]
fn a_reference_that_the_call_supplies_only_loses_its_prefix() {
    let repo = rendering("echo ${var.name}\n", "name = var.name");
    assert_eq!(quoted(&only_issue(&repo)), ["name"]);
    replace(&repo, "t", "var.name", "name");
    assert_script(&repo, "aws_instance.r", "echo web\n");
}

#[test]
fn a_misspelt_variable_gets_the_near_one_and_no_fix() {
    for (written, meant) in [
        ("chanel", "channel"),
        ("dbHost", "db_host"),
        ("USER", "user"),
    ] {
        let repo = rendering(&format!("echo ${{{written}}}\n"), &format!("{meant} = 1"));
        let issue = only_issue(&repo);
        assert_eq!(issue["fixable"], false);
        replace(&repo, "t", written, &quoted(&issue)[0]);
        assert_script(&repo, "aws_instance.r", "echo 1\n");
    }
}

#[test]
fn a_variable_that_terraform_needs_is_never_to_be_escaped() {
    let templates = [
        "%{ if HOME == \"a\" }echo a\n%{ endif }",
        "%{ for x in [HOME] }echo ${x}\n%{ endfor }",
        "echo ${lower(HOME)}\n",
        "%{ if HOME != \"\" }echo ${HOME}\n%{ endif }",
    ];
    for template in templates {
        let repo = rendering(template, "");
        let issue = only_issue(&repo);
        assert_eq!(issue["fixable"], false);
        assert_eq!(issue["help"], "Add `HOME` to the call's variables");
        add_to_call(&repo, "HOME = \"a\"");
        assert_script(&repo, "aws_instance.r", "echo a\n");
    }
}

#[test]
fn a_name_of_unknown_purpose_gets_both_remedies_and_no_fix() {
    let repo = rendering("export REGION=${REGION}\necho $REGION\n", "");
    let issue = only_issue(&repo);
    assert_eq!(issue["fixable"], false);
    assert_eq!(quoted(&issue), ["REGION", "$${REGION}"]);
    replace(&repo, "t", "${REGION}", "$${REGION}");
    assert_script(
        &repo,
        "aws_instance.r",
        "export REGION=${REGION}\necho $REGION\n",
    );
}

#[test]
fn a_name_in_a_template_inside_a_string_is_given_and_escaped_twice() {
    let source = "data \"template_file\" \"t\" {\n  template = \"#!/bin/sh\\ncd $${dir}\\n\"\n}\n";
    let repo = Repo::with_main(&(reading("data.template_file.t.rendered") + source));
    let issue = only_issue(&repo);
    assert_contains(text(&issue["message"]), "uses `dir`");
    assert_contains(text(&issue["help"]), "one more `$`");
    replace(&repo, "main.tf", "$${dir}", "$$${dir}");
    assert_script(&repo, "aws_instance.r", "cd ${dir}\n");
}

#[test]
fn the_fix_escapes_all_that_is_the_shells_and_nothing_else() {
    let scripts = [
        "cd ${HOME}\nls ${HOME} ${port}\n",
        "DIR=/srv/é\nfor f in a b; do cp ${f} ${DIR}/${port}; done\n",
        "echo ${MODE:-fast}\n",
        "a=(1 2)\necho ${#a[@]} ${a[0]} ${1:-${port}} ${HOME} ${0##*/} ${port}\n",
        "echo ${PATH/usr/opt} ${BASH_SOURCE[0]}\n",
    ];
    for script in scripts {
        let repo = rendering(script, "port = 80");
        repo.run(&["--fix"]);
        assert_script(&repo, "aws_instance.r", &script.replace("${port}", "80"));
    }
}

#[test]
fn the_fix_escapes_the_shells_names_in_a_heredoc() {
    let body = "V=1\necho ${V} ${HOME}\n";
    let repo = Repo::with_main(&reading(&format!("<<EOT\n#!/bin/sh\n{body}EOT")));
    repo.run(&["--fix"]);
    assert_script(&repo, "aws_instance.r", body);
}

#[test]
fn no_fix_guesses_what_a_backslash_or_a_supplied_name_means() {
    let issue = only_issue(&rendering("echo \\${HOME}\n", ""));
    assert_eq!(issue["fixable"], false);
    assert_contains(text(&issue["help"]), "a backslash does not escape");

    let repo = rendering("echo ${port:-80}\n", "port = 8080");
    let issue = only_issue(&repo);
    assert_eq!(issue["fixable"], false);
    replace(&repo, "t", "${port:-80}", &quoted(&issue)[1]);
    assert_script(&repo, "aws_instance.r", "echo 8080\n");
}

#[test]
fn a_misspelt_file_or_folder_is_corrected() {
    for path in ["scripts/boto.sh", "script/boot.sh"] {
        let main = reading(&format!("file(\"{path}\")"));
        let repo = Repo::new(&[("main.tf", &main), ("scripts/boot.sh", "#!/bin/sh\n")]);
        let issue = only_issue(&repo);
        assert_eq!(issue["rule"]["severity"], "warning");
        let [meant, written] = &quoted(&issue)[..] else {
            panic!("{issue}")
        };
        replace(&repo, "main.tf", written, meant);
        assert_script(&repo, "aws_instance.r", "");
    }
}

#[test]
fn a_file_in_an_evident_other_folder_is_given_its_path() {
    for path in ["\"files/boot.sh\"", "\"${path.module}/boot.sh\""] {
        let repo = Repo::new(&[
            ("main.tf", "module \"m\" {\n  source = \"./m\"\n}\n"),
            ("m/main.tf", &reading(&format!("file({path})"))),
            ("m/files/boot.sh", "#!/bin/sh\n"),
        ]);
        replace(&repo, "m/main.tf", path, &quoted(&only_issue(&repo))[0]);
        assert_script(&repo, "module.m.aws_instance.r", "");
    }
}

/// The lines of `terraform.tfvars` among the locations of the only finding.
fn lines_in_values(repo: &Repo) -> Vec<u64> {
    let issue = only_issue(repo);
    let related = items(&issue, "related").iter().map(|place| &place["range"]);
    let ranges = related.chain([&issue["range"]]);
    ranges
        .filter(|range| range["filename"] == "terraform.tfvars")
        .map(|range| range["start"]["line"].as_u64().unwrap())
        .collect()
}

#[test]
fn a_value_from_a_tfvars_file_is_among_the_locations() {
    let template = "#cloud-config\nhostname: ${other}\nruncmd:\n  - echo ${v}\n";
    let cases = [
        (
            reading("templatefile(\"t\", { v = var.v, other = var.other })"),
            "a: b",
        ),
        (reading("file(\"${path.module}/${var.v}.sh\")"), "absent"),
        (reading("file(var.v)"), "no-header.yaml"),
        (
            reading("var.v").replace("aws_instance", "aws_launch_template"),
            "#!/bin/sh\\n",
        ),
        (
            "resource \"aws_key_pair\" \"r\" {\n  public_key = trimspace(var.v)\n}\n".to_owned(),
            "ssh-rsa AAAAB3broken",
        ),
    ];
    for (resource, value) in cases {
        let declarations = "variable \"v\" {}\nvariable \"other\" {}\n";
        let call = "module \"m\" {\n  source = \"./m\"\n  v = var.v\n  other = var.other\n}\n";
        let values = format!("other = \"web\"\nv = \"{value}\"\n");
        let module = resource + declarations;
        let direct = Repo::with_main(&module);
        let called = Repo::new(&[
            ("main.tf", &format!("{call}{declarations}")),
            ("m/main.tf", &module),
        ]);
        for repo in [direct, called] {
            repo.write("t", template);
            repo.write("no-header.yaml", "packages:\n  - git\n");
            repo.write("terraform.tfvars", &values);
            assert_eq!(lines_in_values(&repo), [2], "{module}");
        }
    }
}
