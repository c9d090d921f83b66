//! Compares the parser with the answers that `scripts/compare-with-pwsh.py record` took from pwsh.

use serde::Deserialize;

use super::parser::{Halt, parse};

const VALID: &str = "valid";

#[derive(Deserialize)]
struct Answers {
    snippets: Vec<String>,
    /// The offset, the length removed, the text inserted, and the answer.
    mutations: Vec<(usize, usize, String, String)>,
}

fn answers() -> Answers {
    serde_json::from_str(include_str!("../../../testdata/oracle/powershell.json")).unwrap()
}

fn is_refused(script: &str) -> bool {
    matches!(parse(script), (_, Some(Halt::Error(_))))
}

#[test]
fn each_snippet_gets_the_verdict_of_pwsh_with_either_line_end() {
    let written = include_str!("../../../testdata/oracle/powershell.txt");
    let snippets: Vec<&str> = written.trim_end().split("\n---\n").collect();
    let answers = answers().snippets;
    assert_eq!(snippets.len(), answers.len());
    let mut differing = Vec::new();
    for (snippet, answer) in snippets.into_iter().zip(answers) {
        let verdicts = [
            is_refused(snippet),
            is_refused(&snippet.replace('\n', "\r\n")),
        ];
        if verdicts != [answer != VALID; 2] {
            differing.push((snippet, answer));
        }
    }
    assert_eq!(differing, []);
}

#[test]
fn no_valid_mutation_is_refused_and_nearly_all_others_are() {
    let sample = include_str!("../../../testdata/oracle/sample.ps1");
    assert!(!is_refused(sample));
    let (mut broken, mut caught) = (0, 0);
    for (at, length, text, answer) in answers().mutations {
        let mut mutant = sample.to_owned();
        mutant.replace_range(at..at + length, &text);
        if answer == VALID {
            assert!(!is_refused(&mutant), "{text:?} for {length} at {at}");
        } else {
            broken += 1;
            caught += usize::from(is_refused(&mutant));
        }
    }
    assert!(
        broken > 200 && caught * 100 >= broken * 95,
        "{caught} of {broken}"
    );
}

#[test]
fn every_kind_of_nesting_ends_at_the_limit() {
    let openings = [
        "(",
        "{",
        "$(",
        "@(",
        "@{a=",
        "$a[",
        "$a.b(",
        "$a.",
        "-not ",
        "[int]",
        "$a=",
        "a (",
        "a {",
        "a $b[(",
        "if(1){",
        "[a(",
        "class a{b(){",
        "function a($b={",
        "switch(1){1{",
        "return $(",
    ];
    let deep = move || {
        for opening in openings {
            let (_, stop) = parse(&opening.repeat(20_000));
            assert!(matches!(stop, Some(Halt::TooDeep)), "{opening}");
        }
        let strings = format!("{}{}", "\"$(".repeat(2_000), ")\"".repeat(2_000));
        assert!(matches!(parse(&strings).1, Some(Halt::TooDeep)));
    };
    // An eighth of the stack that analyses run on.
    let thread = std::thread::Builder::new().stack_size(crate::limits::STACK_BYTES / 8);
    thread.spawn(deep).unwrap().join().unwrap();
}
