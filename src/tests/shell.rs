//! The reading of shell scripts, against recorded answers of `bash -n`.

use std::fs::read_to_string;

use super::repository;
use crate::document::testing::document;
use crate::script::{Script, ScriptLanguage, ScriptPlace};

/// Each script of `testdata/oracle/shell` after one edit, with what bash said of it.
fn recorded() -> Vec<(String, String)> {
    let folder = repository().join("testdata/oracle/shell");
    let answers = read_to_string(folder.join("answers.jsonl")).unwrap();
    let mut cases = Vec::new();
    for line in answers.lines() {
        let (name, start, end, inserted, verdict): (String, usize, usize, String, String) =
            serde_json::from_str(line).unwrap();
        let mut script = read_to_string(folder.join(name)).unwrap();
        script.replace_range(start..end, &inserted);
        cases.push((script, verdict));
    }
    cases
}

fn has_syntax_fault(text: &str) -> bool {
    // In a test's document `@` is a hole, and `*` is the same to the parser.
    let document = document(&text.replace('@', "*"));
    let script = Script::new(ScriptLanguage::Shell, document, ScriptPlace::Payload);
    !script.as_shell().unwrap().syntax_faults.is_empty()
}

#[test]
fn nothing_that_bash_accepts_is_reported() {
    let mut accepted = recorded();
    accepted.retain(|(_, verdict)| verdict == "accepted");
    assert!(accepted.len() > 50);
    for (script, _) in accepted {
        assert!(!has_syntax_fault(&script), "{script}");
    }
}

#[test]
fn nearly_all_that_bash_refuses_is_reported() {
    let mut refused = recorded();
    refused.retain(|(_, verdict)| verdict != "accepted");
    assert!(refused.len() > 100);
    let count = refused.len();
    refused.retain(|(script, _)| !has_syntax_fault(script));
    assert!(refused.len() * 20 <= count, "of {count}: {refused:#?}");
}
