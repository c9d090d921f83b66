//! The rules, on the acceptance cases, on the examples in their pages, and on the marked cases in
//! `testdata/rules/`.
//!
//! Each case is a test of its own: `cargo test --test rules -- --list` names them.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use common::cases::{self, Case};
use common::{Repo, assert_contains, items, testdata, text, trial};
use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;

const NO_FINDINGS: [&str; 0] = [];

fn main() -> ExitCode {
    let rules: Vec<String> = listed(&testdata("rules"))
        .iter()
        .map(|file| stem(file))
        .collect();
    let mut trials = Vec::new();
    for folder in listed(&testdata("cases")) {
        trials.push(trial(format!("acceptance::{}", stem(&folder)), move || {
            check_acceptance_case(&folder)
        }));
    }
    for rule in &rules {
        trials.extend(marked_trials(rule));
        let rule = rule.clone();
        trials.push(trial(format!("page::{rule}"), move || check_page(&rule)));
    }
    for file in listed(&testdata("topics")) {
        for case in cases::read(&file, &["args"]) {
            let marked = MarkedCase::new("", &case);
            let name = format!("topic::{}::{}", stem(&file), case.name);
            trials.push(trial(name, move || marked.check()));
        }
    }
    trials.push(trial("each_rule_has_marked_cases", move || {
        assert_eq!(registered_rules(), rules)
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn listed(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!paths.is_empty(), "{} is empty", folder.display());
    paths.sort();
    paths
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().to_owned()
}

fn registered_rules() -> Vec<String> {
    let report = Repo::new(&[]).json(&["rules"]);
    let mut names: Vec<String> = items(&report, "rules")
        .iter()
        .map(|rule| text(&rule["name"]).to_owned())
        .collect();
    names.sort();
    names
}

/// What the test reads of a `case.json`.
#[derive(Deserialize)]
struct AcceptanceCase {
    /// The rule that the case is about. A case of something that must not be reported has none, and
    /// no `bad/`.
    rule: Option<String>,
    findings: ExpectedFindings,
}

/// Every finding in each folder, as `file:line severity rule`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedFindings {
    bad: Option<Vec<String>>,
    good: Vec<String>,
}

fn check_acceptance_case(folder: &Path) {
    let case: AcceptanceCase =
        serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
    let good = Repo::copy_of(&folder.join("good")).findings(&[]);
    assert_eq!(good, case.findings.good, "the findings in good/");
    assert!(
        good.iter().all(|finding| finding.contains(" info ")),
        "good/ may have only notices"
    );

    let Some(rule) = case.rule else {
        assert!(
            !folder.join("bad").exists(),
            "a case with bad/ must name its rule"
        );
        return;
    };
    let bad = Repo::copy_of(&folder.join("bad")).findings(&[]);
    assert_eq!(
        bad,
        case.findings.bad.unwrap_or_default(),
        "the findings in bad/"
    );
    assert!(
        bad.iter().any(|finding| is_of_rule(finding, &rule)),
        "{rule} must fire in bad/"
    );
    assert!(
        !good.iter().any(|finding| is_of_rule(finding, &rule)),
        "{rule} must not fire in good/"
    );
}

fn is_of_rule(finding: &str, rule: &str) -> bool {
    finding.rsplit(' ').next() == Some(rule)
}

fn check_page(rule: &str) {
    let page = Repo::new(&[]).output(&["explain", rule]);
    assert_eq!(page.lines().next().unwrap(), format!("# {rule}"));
    let manual = fs::read_to_string(testdata("../docs/rules.md")).unwrap();
    assert_contains(&manual, &format!("/{rule}.md)"));

    let bad = example(&page, "## Bad").findings(&[]);
    assert!(!bad.is_empty(), "the bad example must fire");
    assert!(
        bad.iter().all(|finding| is_of_rule(finding, rule)),
        "other rules fire on the bad example: {bad:?}"
    );
    assert_eq!(
        example(&page, "## Good").findings(&[]),
        NO_FINDINGS,
        "the good example"
    );
}

/// The files of a page's section: `main.tf`, then each block that follows a line such as `` `name`:
/// ``.
fn example(page: &str, heading: &str) -> Repo {
    let (_, rest) = page.split_once(heading).unwrap();
    let section = rest.split("\n## ").next().unwrap();
    let prose_and_code: Vec<&str> = section.split("```").collect();
    assert!(
        prose_and_code.len() > 2,
        "there is no example under {heading}"
    );
    let repo = Repo::new(&[]);
    for pair in prose_and_code.chunks_exact(2) {
        let name = pair[0].split('`').nth(1).unwrap_or("main.tf");
        let (_language, code) = pair[1].split_once('\n').unwrap();
        repo.write(name, code);
    }
    repo
}

fn marked_trials(rule: &str) -> Vec<Trial> {
    let mut trials = Vec::new();
    let (mut firing, mut quiet) = (0, 0);
    for case in cases::read(&testdata(&format!("rules/{rule}.txt")), &["args"]) {
        let marked = MarkedCase::new(rule, &case);
        if marked
            .marks
            .iter()
            .any(|mark| is_of_rule(&mark.finding, rule))
        {
            firing += 1;
        } else {
            quiet += 1;
        }
        trials.push(trial(format!("marked::{rule}::{}", case.name), move || {
            marked.check()
        }));
    }
    trials.push(trial(
        format!("as_many_quiet_cases_as_firing::{rule}"),
        move || {
            assert!(
                firing > 0 && quiet >= firing,
                "{firing} firing and {quiet} quiet cases"
            );
        },
    ));
    trials
}

struct MarkedCase {
    arguments: Vec<String>,
    /// Each file's name, and its content without the marks.
    files: Vec<(String, String)>,
    marks: Vec<Mark>,
}

/// An expected finding.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Mark {
    /// `file:line severity rule`
    finding: String,
    /// What its message must hold.
    words: String,
}

impl Mark {
    /// Reads `SEVERITY [RULE][: WORDS]`.
    fn parse(written: &str, place: &str, default_rule: &str) -> Self {
        let (kind, words) = written.split_once(": ").unwrap_or((written, ""));
        let (severity, rule) = kind.split_once(' ').unwrap_or((kind, default_rule));
        // The JSON report has tflint's name for a notice.
        let severity = if severity == "notice" {
            "info"
        } else {
            severity
        };
        Self {
            finding: format!("{place} {severity} {rule}"),
            words: words.to_owned(),
        }
    }
}

impl MarkedCase {
    fn new(rule: &str, case: &Case) -> Self {
        let (mut files, mut marks) = (Vec::new(), Vec::new());
        for file in &case.files {
            let mut content = String::new();
            for (index, line) in file.text.lines().enumerate() {
                let mut parts = line.split(" //~ ");
                content += &cases::with_invisible_characters(parts.next().unwrap());
                content.push('\n');
                let place = format!("{}:{}", file.name, index + 1);
                marks.extend(parts.map(|mark| Mark::parse(mark.trim(), &place, rule)));
            }
            files.push((file.name.clone(), content));
        }
        marks.sort();
        let arguments = case
            .setting("args")
            .join(" ")
            .split_whitespace()
            .map(str::to_owned)
            .collect();
        Self {
            arguments,
            files,
            marks,
        }
    }

    fn check(&self) {
        let repo = Repo::new(&[]);
        repo.copy(&testdata("keys"), "keys");
        for (name, content) in &self.files {
            repo.write(name, content);
        }
        let arguments: Vec<&str> = self.arguments.iter().map(String::as_str).collect();
        let report = repo.json(&arguments);
        assert_eq!(report["errors"], serde_json::json!([]));

        let messages = items(&report, "issues")
            .iter()
            .map(|issue| text(&issue["message"]));
        let mut found: Vec<(String, &str)> = common::findings(&report)
            .into_iter()
            .zip(messages)
            .collect();
        found.sort();
        let found_places: Vec<&String> = found.iter().map(|(finding, _)| finding).collect();
        let marked_places: Vec<&String> = self.marks.iter().map(|mark| &mark.finding).collect();
        assert_eq!(
            found_places, marked_places,
            "found (left) and marked (right) differ: {found:#?}"
        );
        for ((_, message), mark) in found.iter().zip(&self.marks) {
            assert_contains(message, &mark.words);
        }
    }
}
