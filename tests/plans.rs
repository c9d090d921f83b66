//! `--plan`, with the plans that `scripts/record-plans.py` recorded.

mod common;

use common::{Repo, Run, assert_contains, items, testdata, text};
use serde_json::Value;

const PLAN: [&str; 2] = ["--plan", "plan.json"];
const SECRET: &str = "made-up-token";
const FAULTS: [&str; 4] = [
    "main.tf:63 error payload_wrong_encoding",
    "main.tf:63 error ssh_key_invalid",
    "motd.yaml.tftpl:6 error payload_invalid_syntax",
    "web.yaml.tftpl:6 error payload_invalid_syntax",
];

fn recorded(program: &str) -> String {
    std::fs::read_to_string(testdata(&format!("plans/{program}.json"))).unwrap()
}

/// The code that was planned, with its module in a registry.
fn without_the_module() -> Repo {
    let repo = Repo::copy_of(&testdata("plans/code"));
    std::fs::remove_dir_all(repo.path("private")).unwrap();
    let main = repo
        .read("main.tf")
        .replace("./private", "app.terraform.io/acme/private/aws");
    repo.write("main.tf", main);
    repo.write("plan.json", recorded("terraform"));
    repo
}

/// Without notices.
fn faults(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    let mut found = repo.findings(arguments);
    found.retain(|finding| !finding.contains(" info "));
    found
}

fn listed(repo: &Repo, address: &str) -> Value {
    let report = repo.json(&["inspect", "--plan", "plan.json"]);
    let found = items(&report, "payloads")
        .iter()
        .find(|it| it["address"] == address);
    found.cloned().unwrap_or_default()
}

#[test]
fn a_plan_fills_holes_and_supplies_the_sinks_of_an_absent_module() {
    let repo = without_the_module();
    assert_eq!(faults(&repo, &[]), [""; 0]);
    for program in ["terraform", "tofu"] {
        repo.write("plan.json", recorded(program));
        assert_eq!(faults(&repo, &PLAN), FAULTS, "{program}");
    }
    assert_contains(
        &repo.run(&PLAN).out,
        "module.private[\"a\"].aws_key_pair.cut is a damaged key",
    );
}

#[test]
fn a_fault_in_code_that_is_here_is_reported_once_at_its_line() {
    let repo = Repo::copy_of(&testdata("plans/code"));
    repo.write("plan.json", recorded("terraform"));
    let expected = [
        FAULTS[2],
        "private/main.tf:10 error payload_wrong_encoding",
        "private/main.tf:51 error ssh_key_invalid",
        FAULTS[3],
    ];
    assert_eq!(faults(&repo, &PLAN), expected);
}

#[test]
fn a_payload_that_only_the_plan_knows_is_reported_at_its_attribute() {
    let repo = without_the_module();
    let plan =
        recorded("terraform").replace(r"#!/bin/sh\necho first", r"#cloud-config\nruncmd: [a");
    repo.write("plan.json", plan);
    assert_eq!(
        faults(&repo, &PLAN)[0],
        "main.tf:37 error payload_invalid_syntax"
    );
    assert_contains(
        &repo.run(&PLAN).out,
        "aws_instance.output[0] is not valid YAML",
    );
}

#[test]
fn an_ignored_fault_does_not_return_from_the_plan() {
    let repo = without_the_module();
    let main = repo.read("main.tf").replace(
        "module \"private\" {",
        "module \"private\" { # tfpayload-ignore: all",
    );
    repo.write("main.tf", main);
    repo.write(".tfpayload.hcl", "exclude = [\"motd.yaml.tftpl\"]");
    assert_eq!(faults(&repo, &PLAN), [FAULTS[3]]);
}

#[test]
fn a_plan_is_checked_without_any_code() {
    let repo = Repo::new(&[("plan.json", &recorded("terraform"))]);
    let expected = [
        "payload_invalid_syntax",
        "payload_wrong_encoding",
        "ssh_key_invalid",
    ];
    assert_eq!(
        faults(&repo, &PLAN),
        expected.map(|rule| format!("plan.json:1 error {rule}"))
    );
    let run = Run::of(&mut repo.command(&["--plan", "-"]), &recorded("terraform"));
    assert_eq!(run.status, 2);
}

#[test]
fn the_plan_finds_its_module() {
    let repo = Repo::new(&[("other/main.tf", "resource \"aws_instance\" \"web\" {}")]);
    let code = without_the_module();
    repo.copy(&code.path(""), "a");
    repo.write("plan.json", recorded("terraform"));
    assert_eq!(
        faults(&repo, &PLAN),
        FAULTS.map(|fault| format!("a/{fault}"))
    );
    repo.copy(&code.path(""), "b");
    assert_contains(&repo.run(&PLAN).err, "no one module here matches it");
    for arguments in [
        &["--plan", "b/plan.json"][..],
        &["--plan", "plan.json", "b"],
    ] {
        assert_eq!(
            faults(&repo, arguments),
            FAULTS.map(|fault| format!("b/{fault}"))
        );
    }
}

#[test]
fn a_digest_and_an_unknown_are_skipped_and_an_unset_argument_is_not_listed() {
    let repo = without_the_module();
    let inner = |name: &str| listed(&repo, &format!("module.private[\"a\"].{name}"));
    for name in [
        "aws_launch_configuration.digest",
        "aws_spot_fleet_request.fleet",
    ] {
        assert_contains(text(&inner(name)["reason"]), "is only a digest in the plan");
    }
    assert_eq!(
        listed(&repo, "aws_launch_configuration.old")["coverage"],
        "skipped"
    );
    assert_eq!(
        inner("aws_launch_configuration.constant")["coverage"],
        "exact"
    );
    assert_contains(text(&inner("aws_instance.late")["reason"]), "known only at");
    assert_eq!(inner("aws_instance.without_user_data"), Value::Null);
}

#[test]
fn render_and_eval_give_planned_values() {
    let repo = without_the_module();
    let output = |words: [&str; 2]| repo.output(&[words, PLAN].concat());
    assert_eq!(
        output(["render", "aws_instance.output[0]"]),
        "#!/bin/sh\necho first\n"
    );
    assert_eq!(
        output(["render", "module.private.aws_launch_template.sound"]),
        "#!/bin/sh\necho sound\n"
    );
    assert_eq!(
        output(["eval", "data.terraform_remote_state.shared.outputs.banner"]),
        "\"Welcome\\nKeep out\"\n"
    );
    assert_eq!(output(["eval", "var.token"]), "\"«sensitive»\"\n");
}

#[test]
fn a_sensitive_value_is_shown_only_on_request() {
    let alone = Repo::new(&[("plan.json", &recorded("terraform"))]);
    for repo in [without_the_module(), alone] {
        for format in ["default", "json", "sarif"] {
            let run = repo.run(&["--plan", "plan.json", "--format", format]);
            assert!(!(run.out + &run.err).contains(SECRET));
        }
        for address in [
            "aws_instance.join",
            "module.private.aws_launch_template.plain",
        ] {
            let render = ["render", address, "--plan", "plan.json"];
            assert_eq!(repo.output(&render), "«sensitive»");
            assert_contains(
                &repo.output(&[&render[..], &["--show-sensitive"]].concat()),
                SECRET,
            );
        }
    }
}

#[test]
fn a_plan_may_be_saved_as_powershell_saves_it() {
    let repo = without_the_module();
    let plan = format!("\u{feff}{}\r\n", recorded("terraform").trim_end());
    let utf16 = plan.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, plan.into_bytes()] {
        repo.write("plan.json", bytes);
        assert_eq!(faults(&repo, &PLAN), FAULTS);
    }
}

#[test]
fn a_file_that_is_not_a_plan_is_refused_for_what_it_is() {
    let repo = without_the_module();
    let (plan, state) = (recorded("terraform"), repo.read("shared-state.json"));
    let with_variable = |value: String| {
        format!(r#"{{"format_version":"1.2","planned_values":{{}},"variables":{{"a":{value}}}}}"#)
    };
    let deep = with_variable("[".repeat(10_000) + &"]".repeat(10_000));
    let wide = with_variable(format!("[{}1]", "1,".repeat(1_000_000)));
    let deep_calls = r#"{"configuration":{"root_module":"#.to_owned()
        + &r#"{"module_calls":{"a":{"module":"#.repeat(10_000);
    let cases = [
        ("PK\x03\x04", "in Terraform's own format"),
        ("", "it is empty"),
        (
            "Terraform will perform the following actions",
            "does not start with `{`",
        ),
        (
            "{\"@level\":\"info\"}\n{\"@level\":\"info\"}\n",
            "the log that `terraform plan -json` prints",
        ),
        (&state, "it is a state"),
        (
            "{\"format_version\":\"1.0\",\"values\":{}}",
            "when it is given no plan",
        ),
        ("{\"name\":\"a\"}", "it has no format_version"),
        (
            "{\"resource_changes\":\"made-up-token\"}",
            "not what a plan has there",
        ),
        (&plan[..2000], "it is cut short"),
        (&deep, "variables that pass the plan nesting limit"),
        (
            &deep_calls,
            "passes the plan nesting limit of 127 levels at line 1",
        ),
        (&wide, "variables that pass the plan member limit"),
        (
            "{\"format_version\":\"2.0\",\"planned_values\":{}}",
            "format_version after 1",
        ),
    ];
    for (content, words) in cases {
        repo.write("plan.json", content);
        let run = repo.run(&PLAN);
        assert_eq!(run.status, 1, "{words}");
        assert_contains(&run.err, words);
        assert!(!run.err.contains(SECRET));
    }
    let file = std::fs::File::create(repo.path("plan.json")).unwrap();
    file.set_len((256 << 20) + 1).unwrap();
    assert_contains(&repo.run(&PLAN).err, "plan size limit of 256 MiB");
    assert_contains(
        &repo.run(&["--plan", "plan.json", "--var", "a=1"]).err,
        "cannot be used with --var",
    );
}

#[test]
fn a_plan_that_stopped_early_is_noted() {
    let repo = without_the_module();
    repo.write(
        "plan.json",
        recorded("terraform").replace("\"errored\":false", "\"errored\":true"),
    );
    assert_contains(&repo.run(&PLAN).err, "plan.json is not a complete plan");
}
