//! Replays inputs through the fuzz targets, which assert that nothing panics and that prescans are
//! complete.

use super::random::Random;
use crate::fuzzing;

type Target = fn(&[u8]);

fn seeds(target: &str) -> Vec<String> {
    let folder = super::repository().join("fuzz/corpus").join(target);
    let mut seeds = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if entry.file_name().to_string_lossy().starts_with("seed-") {
            seeds.push(std::fs::read_to_string(entry.path()).unwrap());
        }
    }
    assert!(!seeds.is_empty(), "{target}");
    seeds
}

fn mutated(seed: &str, random: &mut Random) -> String {
    const MARKS: [&str; 24] = [
        "\"", "'", "`", "$(", "${", ")", "{", "}", "[", "]", "@", "é", "“", "–", "\n", "\r", "\\",
        "^", "%", "=", "<<E\n", "#", " ", "\u{feff}",
    ];
    let mut text = seed.to_owned();
    for _ in 0..=random.below(3) {
        let start = text.floor_char_boundary(random.below(text.len()));
        let length = random.pick(&[0, 0, 1, 3, 1_000]);
        let end = text.floor_char_boundary(start + length);
        text.replace_range(start..end, random.pick(&MARKS));
    }
    text
}

#[test]
fn each_target_passes_its_seeds_and_mutations_of_them() {
    let targets: [(&str, Target); 11] = [
        ("api_document", fuzzing::api_document),
        ("document", fuzzing::document),
        ("format", fuzzing::format),
        ("mime", fuzzing::mime),
        ("parser", fuzzing::parser),
        ("plan", fuzzing::plan),
        ("project", fuzzing::project),
        ("shell", fuzzing::shell),
        ("template", fuzzing::template),
        ("terragrunt", fuzzing::terragrunt),
        ("windows", fuzzing::windows),
    ];
    for (name, target) in targets {
        for seed in seeds(name) {
            target(seed.as_bytes());
            let mut random = Random(1);
            for _ in 0..10 {
                let text = mutated(&seed, &mut random);
                // A failed test shows what it printed, the last of which is the input.
                println!("{name}: {text:?}");
                target(text.as_bytes());
            }
        }
    }
}

#[test]
fn each_use_of_an_input_is_a_valid_module() {
    for letter in b'a'..=b'z' {
        let input = [letter, b'1', b'@', b'^'];
        fuzzing::api_document(&input);
        fuzzing::document(&input);
        fuzzing::format(&input);
        fuzzing::shell(&input);
        fuzzing::windows(&input);
    }
}

#[test]
fn a_yaml_tag_may_have_a_comma_after_it() {
    fuzzing::format(b"ia: &b [1, 0x1f,!2020-01-02, !!binary YQ==]");
    fuzzing::document(b"bruncmd: [@, !a, b]");
    fuzzing::api_document(b"ja: {b: !c, d: e}");
}

#[test]
fn a_shell_word_may_end_inside_a_long_character() {
    for character in ["é", "€", "😀", "@"] {
        let script = format!("é 'a\"\né 'a\"\n\\\n`{character}\né 'a\"\n");
        for letter in 'a'..='d' {
            fuzzing::shell(format!("{letter}{script}").as_bytes());
        }
    }
}

#[test]
fn the_filling_of_a_hole_may_be_an_error_itself() {
    for letter in 'a'..='d' {
        fuzzing::shell(format!("{letter}case \n@").as_bytes());
        fuzzing::shell(format!("{letter}while a\ncase $1 in\n@b in").as_bytes());
    }
}

#[test]
fn a_json_key_with_an_escape_or_odd_space_is_prescanned() {
    for member in [
        r#""aws\u005finstance": "#,
        r#""a\"b": "#,
        r#""a\\": "#,
        "\"e\u{301}\": ",
        "\"a\":\u{85}",
        "\"a\"\u{a0}:",
    ] {
        fuzzing::parser(format!(r#"{{"resource": {{{member}{{"b": {{}}}}}}}}"#).as_bytes());
    }
}

#[test]
fn a_json_type_with_the_name_of_a_section_is_prescanned() {
    fuzzing::parser(br#"{"resource": {"provider": {"a": {}}}}"#);
    fuzzing::parser(br#"{"provider": {"terraform": {}}}"#);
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
