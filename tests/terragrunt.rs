//! Terragrunt units: the answers that `scripts/record-terragrunt.py` recorded, and broken units.

mod common;

use std::collections::BTreeSet;
use std::fs;

use common::{Repo, cases, findings, testdata};
use regex::Regex;
use serde_json::{Map, Value, json};

const UNIT: &str = "live/unit/terragrunt.hcl";
const POOL: &str = "variable \"data\" {\n  type = string\n}\nresource \"aws_launch_template\" \"a\" {\n  user_data = var.data\n}\n";
const FAULTY_UNIT: &str =
    "terraform {\n  source = \"../pool\"\n}\ninputs = {\n  data = \"#!/bin/sh\\n\"\n}\n";
const FAULT: &str = "faulty/terragrunt.hcl:5 error payload_wrong_encoding";

/// A module whose `local.answer` holds a variable for every name that the case assigns to.
fn module_of_inputs(case: &cases::Case, recorded: &Value) -> (String, Value) {
    let assignment = Regex::new(r"(\w+) +=").unwrap();
    let mut names: BTreeSet<&str> = BTreeSet::new();
    for file in &case.files {
        let found = assignment.captures_iter(&file.text);
        names.extend(found.map(|found| found.get(1).unwrap().as_str()));
    }
    names.extend(
        recorded
            .as_object()
            .into_iter()
            .flat_map(Map::keys)
            .map(String::as_str),
    );
    let (mut module, mut members, mut expected) = (String::new(), String::new(), Map::new());
    for name in names {
        let value = recorded.get(name).cloned().unwrap_or(json!("unset"));
        let ty = if value.is_string() { "string" } else { "any" };
        module += &format!("variable \"{name}\" {{\n  type = {ty}\n  default = \"unset\"\n}}\n");
        members += &format!("{name} = var.{name}, ");
        expected.insert(name.to_owned(), value);
    }
    module += &format!("locals {{\n  answer = {{ {members} }}\n}}\n");
    (module, expected.into())
}

#[test]
fn every_unit_gives_terragrunts_answer() {
    const SINK: &str =
        "resource \"hcloud_server\" \"answer\" {\n  user_data = jsonencode(local.answer)\n}\n";
    let answers = fs::read_to_string(testdata("oracle/terragrunt.json")).unwrap();
    let answers: Map<String, Value> = serde_json::from_str(&answers).unwrap();
    let cases = cases::read(&testdata("oracle/terragrunt.txt"), &[]);
    assert_eq!(cases.len(), answers.len());
    for (case, (title, recorded)) in cases.iter().zip(&answers) {
        let repo = Repo::new(&[]);
        repo.write(UNIT, format!("{}\n", case.files[0].text));
        let mut expected = None;
        for file in &case.files[1..] {
            let mut text = format!("{}\n", file.text);
            if file.name.ends_with(".tf") {
                text += SINK;
                expected = Some(recorded.clone());
            }
            repo.write(&file.name, text);
        }
        let expected = expected.unwrap_or_else(|| {
            let (module, expected) = module_of_inputs(case, recorded);
            repo.write("live/unit/main.tf", module + SINK);
            expected
        });
        if recorded == "failed" {
            let errors = repo.json(&[])["errors"].to_string();
            assert!(errors.contains("Terragrunt cannot load"), "{title}");
            continue;
        }
        let run = repo.run(&["render", "hcloud_server.answer"]);
        let root = repo.path("live");
        let rendered = run
            .out
            .replace(root.parent().unwrap().to_str().unwrap(), "<root>");
        let ours: Value = serde_json::from_str(&rendered).unwrap_or(json!(rendered));
        assert_eq!(ours, expected, "{title}: {}", run.err);
    }
}

/// The report on a unit of these files, beside another unit whose fault must still be found.
fn report_beside_a_fault(files: &[(&str, &str)]) -> Value {
    let repo = Repo::new(files);
    repo.write("pool/main.tf", POOL);
    repo.write("faulty/terragrunt.hcl", FAULTY_UNIT);
    let report = repo.json(&[]);
    assert_eq!(findings(&report), [FAULT]);
    report
}

#[test]
fn a_broken_unit_is_named_and_the_rest_is_checked() {
    let reads = "terraform {\n  source = \"../../pool\"\n}\ninputs = read_terragrunt_config(\"../a.hcl\").inputs\n";
    let cases = [
        ("inputs = {\n", "", "Invalid syntax"),
        (
            "terraform {\n  source = \"../absent\"\n}\n",
            "",
            "its source does not exist",
        ),
        (
            "terraform {\n  source = local.absent\n}\n",
            "",
            "local.absent is not declared",
        ),
        ("include {\n}\n", "", "the include has no path"),
        (
            "include {\n  path = \"../a.hcl\"\n}\n",
            "locals {",
            "Invalid syntax",
        ),
        (
            reads,
            "inputs = read_terragrunt_config(\"unit\").inputs",
            "a cycle",
        ),
        (
            reads,
            "locals {\n  a = local.b\n  b = local.a\n}\ninputs = { data = local.a }",
            "a cycle",
        ),
    ];
    for (unit, other, expected) in cases {
        let report = report_beside_a_fault(&[(UNIT, unit), ("live/a.hcl", other)]);
        let errors = report["errors"].to_string();
        assert!(errors.contains(expected), "{unit}: {errors}");
    }
}

#[test]
fn a_long_chain_of_files_that_each_read_the_next_twice_is_cut_off() {
    let repo = Repo::new(&[("pool/main.tf", POOL)]);
    let reads = |next: usize| {
        let read = format!("read_terragrunt_config(\"{next}.hcl\").inputs");
        format!("inputs = merge({read}, {read})\n")
    };
    repo.write(
        UNIT,
        reads(0) + "terraform {\n  source = \"../../pool\"\n}\n",
    );
    for number in 0..100 {
        repo.write(format!("live/unit/{number}.hcl"), reads(number + 1));
    }
    let errors = repo.json(&[])["errors"].to_string();
    assert!(errors.contains("Terragrunt depth limit"), "{errors}");
}

#[test]
fn what_cannot_be_read_is_a_note() {
    let cases = [
        (
            UNIT,
            "include {\n  path = get_env(\"ROOT\")\n}\n",
            "what this include sets is not checked",
        ),
        (
            UNIT,
            "include {\n  path = \"../../../a.hcl\"\n}\n",
            "outside the repository",
        ),
        (
            UNIT,
            "terraform {\n  source = \"../../../pool\"\n}\n",
            "outside the repository",
        ),
        (
            UNIT,
            "terraform {\n  source = run_cmd(\"pwd\")\n}\n",
            "its source is not known",
        ),
        (
            "live/unit/terragrunt.hcl.json",
            "{}",
            "JSON form is not read",
        ),
    ];
    for (name, unit, expected) in cases {
        let report = report_beside_a_fault(&[(name, unit)]);
        assert_eq!(report["errors"], json!([]), "{unit}");
        assert!(report.to_string().contains(expected), "{unit}: {report}");
    }
}

#[test]
fn no_command_is_run() {
    let unit = FAULTY_UNIT.replace("\"#!/bin/sh\\n\"", "run_cmd(\"touch\", \"ran\")");
    let repo = Repo::new(&[("pool/main.tf", POOL), ("a/terragrunt.hcl", &unit)]);
    assert!(repo.output(&["inspect"]).contains("run_cmd()"));
    assert!(!repo.path("a/ran").exists() && !repo.path("ran").exists());
}

#[test]
fn a_unit_is_checked_when_its_folder_or_a_file_that_it_reads_is_named() {
    let repo = Repo::new(&[
        ("pool/main.tf", POOL),
        (
            "faulty/terragrunt.hcl",
            &format!("\u{feff}{}", FAULTY_UNIT.replace('\n', "\r\n")),
        ),
        ("broken/terragrunt.hcl", "inputs = {"),
    ]);
    for path in ["faulty", "faulty/terragrunt.hcl", "pool/main.tf"] {
        assert_eq!(repo.findings(&[path]), [FAULT], "{path}");
    }
}

#[test]
fn an_input_of_a_registry_module_is_fixed() {
    let unit = "terraform {\n  source = \"tfr:///terraform-aws-modules/autoscaling/aws?version=8.0.0\"\n}\ninputs = {\n  user_data = file(\"a.sh\")\n}\n";
    let repo = Repo::new(&[(UNIT, unit), ("live/unit/a.sh", common::SCRIPT)]);
    repo.run(&["--fix"]);
    assert!(repo.read(UNIT).contains("base64"), "{}", repo.read(UNIT));
    assert_eq!(repo.findings(&[]), [""; 0]);
}

#[test]
fn the_summary_names_a_remote_source_without_its_credentials() {
    let unit = "terraform {\n  source = \"git::https://ci:hunter2@example.com/modules.git//web?ref=v1\"\n}\n";
    let repo = Repo::new(&[(UNIT, unit)]);
    let run = repo.run(&[]);
    let printed = run.out + &run.err;
    let expected = "the remote code of 1 Terragrunt unit (example.com/modules//web)";
    assert!(printed.contains(expected), "{printed}");
    assert!(!printed.contains("hunter2") && !repo.json(&[]).to_string().contains("hunter2"));
}

#[test]
fn eval_uses_the_module_and_inputs_of_a_unit() {
    let unit = |data| {
        format!("terraform {{\n  source = \"../../pool\"\n}}\ninputs = {{ data = \"{data}\" }}\n")
    };
    let repo = Repo::new(&[
        ("pool/main.tf", POOL),
        ("live/a/terragrunt.hcl", &unit("a")),
        ("live/b/terragrunt.hcl", &unit("b")),
    ]);
    let eval = |flags: &[&str]| repo.run(&[&["eval", "var.data"], flags].concat());
    let ways: [&[&str]; 4] = [
        &["--environment", "live/b"],
        &["--chdir", "live/b"],
        &["--chdir", "live/b", "--environment", "live/b"],
        &["--chdir", "live", "--environment", "live/b"],
    ];
    for flags in ways {
        let run = eval(flags);
        assert_eq!(run.out, "\"b\"\n", "{flags:?}: {}", run.err);
    }
    let refusals: [(&[&str], &str); 3] = [
        (&[], "--environment picks one of live/a and live/b"),
        (
            &["--environment", "live/a,live/b"],
            "one environment at a time",
        ),
        (
            &["--chdir", "pool", "--environment", "live/a"],
            "a folder that holds the Terragrunt unit",
        ),
    ];
    for (flags, words) in refusals {
        let run = eval(flags);
        assert_eq!(run.status, 1, "{flags:?}");
        common::assert_contains(&run.err, words);
    }
}
