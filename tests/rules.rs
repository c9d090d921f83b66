//! The rules, on the acceptance cases, on the examples in their pages, and on the marked cases in `testdata/rules/`.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Repo, items, testdata, text};
use serde_json::Value;

fn listed(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn rule_names() -> Vec<String> {
    items(&Repo::new(&[]).json(&["rules"]), "rules").iter().map(|rule| text(&rule["name"]).to_owned()).collect()
}

#[test]
fn each_acceptance_case_has_its_fault_and_its_repair_is_clean() {
    let cases = listed(&testdata("cases"));
    assert!(cases.len() >= 39);
    for case in cases {
        let expected: Value = serde_json::from_slice(&fs::read(case.join("case.json")).unwrap()).unwrap();
        let rule = expected["rule"].as_str();
        if let Some(rule) = rule {
            let ending = format!(" {} {rule}", text(&expected["severity"]).replace("notice", "info"));
            let found = Repo::copy_of(&case.join("bad")).findings(&[]);
            let is_expected = |finding: &String| {
                finding.ends_with(&ending) && finding.starts_with(expected["file"].as_str().unwrap_or(""))
            };
            assert!(found.iter().any(is_expected), "{case:?}: {found:?}");
        }
        let found = Repo::copy_of(&case.join("good")).findings(&[]);
        assert!(
            found.iter().all(|finding| finding.contains(" info ") && rule.is_none_or(|rule| !finding.ends_with(rule))),
            "{case:?}: {found:?}"
        );
    }
}

/// The files of a page's section: `main.tf`, then each block that follows a line such as `` `name`: ``.
fn example(page: &str, heading: &str) -> Repo {
    let section = page.split_once(heading).unwrap().1.split("\n## ").next().unwrap();
    let (repo, stretches) = (Repo::new(&[]), section.split("```").collect::<Vec<_>>());
    for pair in stretches.chunks_exact(2) {
        repo.write(pair[0].split('`').nth(1).unwrap_or("main.tf"), pair[1].split_once('\n').unwrap().1);
    }
    repo
}

#[test]
fn each_pages_bad_example_fires_and_its_good_one_is_clean() {
    let manual = fs::read_to_string(testdata("../docs/rules.md")).unwrap();
    for rule in rule_names() {
        let page = Repo::new(&[]).output(&["explain", &rule]);
        assert!(page.starts_with(&format!("# {rule}\n")) && manual.contains(&format!("/{rule}.md)")), "{rule}");
        let found = example(&page, "## Bad").findings(&[]);
        assert!(!found.is_empty() && found.iter().all(|finding| finding.ends_with(&rule)), "{rule}: {found:?}");
        assert_eq!(example(&page, "## Good").findings(&[]), [""; 0], "{rule}");
    }
}

/// One case of a file in `testdata/rules/`, whose README describes the format.
struct Case {
    repo: Repo,
    /// `file:line severity rule`, and words that the message holds.
    expected: Vec<(String, String)>,
}

impl Case {
    fn new(rule: &str, body: &str) -> Self {
        let mut case = Self { repo: Repo::new(&[]), expected: Vec::new() };
        case.repo.copy(&testdata("keys"), "keys");
        for file in format!("main.tf\n{body}").split("\n--- ") {
            let (name, lines) = file.split_once('\n').unwrap_or((file, ""));
            let mut content = String::new();
            for (index, line) in lines.trim_end_matches('\n').lines().enumerate() {
                let mut marks = line.split(" ⚑");
                content += &(marks.next().unwrap().replace('␍', "\r").replace('⇥', "\t") + "\n");
                for mark in marks {
                    let (kind, words) = mark.trim().split_once(": ").unwrap_or((mark.trim(), ""));
                    let kind = if kind.contains(' ') { kind.to_owned() } else { format!("{kind} {rule}") };
                    case.expected
                        .push((format!("{name}:{} {}", index + 1, kind.replace("notice", "info")), words.to_owned()));
                }
            }
            case.repo.write(name, content);
        }
        case
    }

    fn failure(mut self) -> Option<String> {
        let report = self.repo.json(&[]);
        let messages = items(&report, "issues").iter().map(|issue| text(&issue["message"]));
        let mut found: Vec<(String, &str)> = common::findings(&report).into_iter().zip(messages).collect();
        found.sort();
        self.expected.sort();
        let agrees = |((place, message), (wanted, words)): (&(String, &str), &(String, String))| {
            place == wanted && message.contains(words)
        };
        let holds = found.len() == self.expected.len()
            && found.iter().zip(&self.expected).all(agrees)
            && items(&report, "errors").is_empty();
        (!holds).then(|| format!("expected {:?}\n   found {found:?} {}", self.expected, report["errors"]))
    }
}

#[test]
fn marked_cases_give_exactly_their_marks() {
    let mut failures = Vec::new();
    for rule in rule_names() {
        let file = fs::read_to_string(testdata(&format!("rules/{rule}.txt"))).unwrap();
        let (mut firing, mut quiet) = (0, 0);
        for (title, body) in format!("\n{file}").split("\n=== ").skip(1).filter_map(|case| case.split_once('\n')) {
            let case = Case::new(&rule, body);
            *if case.expected.iter().any(|(mark, _)| mark.ends_with(&rule)) { &mut firing } else { &mut quiet } += 1;
            failures.extend(case.failure().map(|failure| format!("{rule}, {title}:\n{failure}")));
        }
        failures.extend(
            (firing == 0 || quiet < firing).then(|| format!("{rule} has {firing} firing and {quiet} quiet cases")),
        );
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
