//! Replays inputs through the fuzz targets, which assert that nothing panics and that prescans are
//! complete.

use crate::fuzzing;

#[test]
fn ordinary_input_passes_each_target() {
    fuzzing::parser(b"resource \"a\" \"b\" {\n  c = { d = <<E\nE\n}\n}\n");
    fuzzing::template(b"#!/bin/sh\n%{ for x in l }${x}${p}%{ endfor }${c}");
    fuzzing::format(b"%5.1f");
    fuzzing::document(b"runcmd:\n  - a: @\n^");
    fuzzing::api_document(br#"{"Statement": [{"Sid": "@", "Action": ["a", @]}]}"#);
    fuzzing::mime(b"MIME-Version: 1.0\n\n--B\n\n#!/bin/sh\n@\n--B--\n");
}

#[test]
fn a_label_that_differs_from_its_spelling_is_prescanned() {
    for label in ["a%%{b", "a$${b", "e\u{301}"] {
        fuzzing::parser(format!("resource \"{label}\" \"b\" {{\n}}\n").as_bytes());
    }
}

#[test]
fn the_prescan_lists_every_kind_of_block_and_source() {
    let native = r#"
terraform {}
locals { a = 1 }
variable "v" {}
output "o" { value = 1 }
provider "p" {}
data "d" "a" {}
module "m" { source = "./m" }
"#;
    let json = r#"{
  "resource": { "r": { "a": {} } },
  "provider": { "p": [{}] },
  "module": { "m": { "source": "./m" } }
}"#;
    fuzzing::parser(native.as_bytes());
    fuzzing::parser(json.as_bytes());
}

#[test]
fn a_plan_with_any_value_of_another_type_is_checked_or_refused() {
    use serde_json::{Value, json};

    let seed: Value =
        serde_json::from_str(include_str!("../../fuzz/corpus/plan/seed-small")).unwrap();
    let mut pending = vec![String::new()];
    while let Some(pointer) = pending.pop() {
        match seed.pointer(&pointer).unwrap() {
            Value::Object(members) => {
                pending.extend(members.keys().map(|key| format!("{pointer}/{key}")))
            }
            Value::Array(items) => {
                pending.extend((0..items.len()).map(|at| format!("{pointer}/{at}")))
            }
            _ => {}
        }
        for other in [
            json!(null),
            json!(true),
            json!("${[é.\""),
            json!([{ "": [1e300] }]),
        ] {
            let mut plan = seed.clone();
            *plan.pointer_mut(&pointer).unwrap() = other;
            fuzzing::plan(plan.to_string().as_bytes());
        }
    }
}

/// `WINDOWS_MUTATIONS` runs more.
#[test]
fn mutations_of_the_seeds_for_windows_and_other_agents_pass() {
    const MARKS: [&str; 24] = [
        "\"", "'", "`", "$", "(", ")", "{", "}", "[", "]", "@", "é", "“", "–", "\n", "\r", "\\",
        "^", "%", "=", "<", "#", " ", "\u{feff}",
    ];
    let rounds = std::env::var("WINDOWS_MUTATIONS").map_or(10, |count| count.parse().unwrap());
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/corpus/windows");
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if !path
            .file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with("seed-")
        {
            continue;
        }
        let seed = std::fs::read_to_string(path).unwrap();
        let mut random = super::random::Random(1);
        for _ in 0..rounds {
            let mut text = seed.clone();
            for _ in 0..=random.below(3) {
                let start = text.floor_char_boundary(random.below(text.len()));
                let length = random.pick(&[0, 0, 1, 3, 1_000]);
                let end = text.floor_char_boundary(start + length);
                text.replace_range(start..end, random.pick(&MARKS));
            }
            println!("{text:?}");
            fuzzing::windows(text.as_bytes());
        }
    }
}
