//! Compares evaluation with the answers that `scripts/record-oracle.py` recorded from Terraform.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::{in_session, repository};
use crate::cli::eval::evaluate_as_json;
use crate::config::Settings;
use crate::payload::view::Sensitive;

#[derive(Deserialize)]
struct RecordedAnswer {
    expression: String,
    template: Option<String>,
    answer: String,
}

fn records() -> Vec<RecordedAnswer> {
    let lines = fs::read_to_string(repository().join("testdata/oracle/answers.jsonl")).unwrap();
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The string that an expression gives, or why it gives none.
fn evaluate(folder: &Path, expression: &str) -> String {
    let root = folder.canonicalize().unwrap();
    let json = in_session(folder, &Settings::default(), |session| {
        evaluate_as_json(session, &root, expression, Sensitive::Shown)
    });
    match json {
        Ok(json) => serde_json::from_str(&json).unwrap(),
        Err(problems) => problems[0].message.clone(),
    }
}

#[test]
fn every_expression_gives_terraforms_answer() {
    let (module, scratch) = (
        repository().join("testdata/oracle/module"),
        tempfile::tempdir().unwrap(),
    );
    fs::copy(module.join("main.tf"), scratch.path().join("main.tf")).unwrap();
    let records = records();
    let mut wrong = Vec::new();
    for RecordedAnswer {
        expression,
        template,
        answer,
    } in &records
    {
        let mut folder = module.as_path();
        if let Some(template) = template {
            fs::write(scratch.path().join("generated"), template).unwrap();
            folder = scratch.path();
        }
        let call = expression.replace("TEMPLATE", "\"generated\"");
        let ours = evaluate(folder, &format!("try(jsonencode({call}), \"failed\")"));
        if ours != *answer {
            wrong.push(format!(
                "{expression:?} {template:?}\n   ours: {ours}\n theirs: {answer}"
            ));
        }
    }
    assert!(records.len() >= 1000);
    assert!(
        wrong.is_empty(),
        "{} of {} differ:\n{}",
        wrong.len(),
        records.len(),
        wrong.join("\n")
    );
}

#[test]
fn every_function_is_recorded_both_succeeding_and_failing() {
    let records = records();
    let has = |name: &str, fails: bool| {
        let mut matching = records
            .iter()
            .filter(|record| (record.answer == "failed") == fails);
        matching.any(|record| {
            record
                .expression
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| word == name)
        })
    };
    // Success needs a private key, which the repository does not hold; `rsadecrypt` has a test that
    // makes one.
    let lacking: Vec<_> = crate::eval::function_names()
        .filter(|name| !has(name, true) || !has(name, false) && *name != "rsadecrypt")
        .collect();
    assert_eq!(lacking, [""; 0]);
}

#[test]
fn cloudinit_config_renders_what_the_provider_does() {
    let recorded = fs::read_to_string(repository().join("testdata/oracle/cloudinit.json")).unwrap();
    let recorded: BTreeMap<String, String> = serde_json::from_str(&recorded).unwrap();
    assert_eq!(recorded.len(), 4);
    for (name, text) in recorded {
        let rendered = format!(
            "{}cloudinit_config.{name}.rendered",
            if name.ends_with("resource") {
                ""
            } else {
                "data."
            }
        );
        let expression = if name.starts_with("gzip") {
            format!("base64gunzip({rendered})")
        } else {
            rendered
        };
        assert_eq!(
            evaluate(&repository().join("testdata/oracle/cloudinit"), &expression),
            text,
            "{name}"
        );
    }
}

#[test]
fn aws_iam_policy_document_renders_what_the_provider_does() {
    let recorded = fs::read_to_string(repository().join("testdata/oracle/policies.jsonl")).unwrap();
    let recorded: Vec<BTreeMap<String, String>> = recorded
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(recorded.len() > 100);
    let mut expected = Vec::new();
    for record in &recorded {
        for attribute in ["json", "minified_json"] {
            expected.push((
                format!("{}.{attribute}", record["address"]),
                &record[attribute],
            ));
        }
    }
    let references: Vec<&str> = expected
        .iter()
        .map(|(reference, _)| reference.as_str())
        .collect();
    let all = format!("jsonencode([{}])", references.join(", "));
    let ours = evaluate(&repository().join("testdata/oracle/policies"), &all);
    let ours: Vec<String> = serde_json::from_str(&ours).expect(&ours);
    let mut wrong = Vec::new();
    for ((reference, theirs), ours) in expected.iter().zip(&ours).rev() {
        if ours != *theirs {
            wrong.push(format!(
                "{reference}\n   ours: {ours:?}\n theirs: {theirs:?}"
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn rsadecrypt_undoes_what_the_public_key_encrypted() {
    use base64::Engine;
    use dashu_int::UBig;
    use rsa::pkcs1::EncodeRsaPrivateKey;

    // The two largest primes of 512 bits make a key that nobody could mistake for a secret.
    let [p, q] = [569u32, 629].map(|less| (UBig::ONE << 512) - less);
    let big = |number: &UBig| rsa::BoxedUint::from_be_slice_vartime(&number.to_be_bytes());
    let key = rsa::PrivateKey::from_p_q(big(&p), big(&q), 65_537u32.into()).unwrap();
    let padded = [&[0, 2][..], &[0xff; 128 - 8], &[0], b"hello"].concat();
    let ring = dashu_int::fast_div::ConstDivisor::new(p * q);
    let encrypted = ring
        .reduce(UBig::from_be_bytes(&padded))
        .pow(&65_537u32.into())
        .residue()
        .to_be_bytes();
    let folder = super::module("");
    fs::write(
        folder.path().join("key.pem"),
        key.to_pkcs1_pem(rsa::pkcs1::LineEnding::LF)
            .unwrap()
            .as_bytes(),
    )
    .unwrap();
    let call = format!(
        "rsadecrypt(\"{}\", file(\"key.pem\"))",
        base64::prelude::BASE64_STANDARD.encode(encrypted)
    );
    assert_eq!(evaluate(folder.path(), &call), "hello");
}
