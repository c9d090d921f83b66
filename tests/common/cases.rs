//! Reads the text files that hold many cases each. `testdata/README.md` describes their format.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

pub struct Case {
    /// The title as one word, by which the case can be run.
    pub name: String,
    settings: Vec<(String, String)>,
    pub files: Vec<CaseFile>,
}

pub struct CaseFile {
    pub name: String,
    /// As it is written, with its marks, and with no final newline.
    pub text: String,
}

/// The cases in a file. `settings` are the names that may start a `name: value` line under a title.
pub fn read(path: &Path, settings: &[&str]) -> Vec<Case> {
    let text = format!("\n{}", fs::read_to_string(path).unwrap());
    let cases: Vec<Case> = text
        .split("\n=== ")
        .skip(1)
        .map(|case| Case::parse(case, settings))
        .collect();
    assert!(!cases.is_empty(), "{} holds no case", path.display());
    let mut names = BTreeSet::new();
    for case in &cases {
        assert!(
            names.insert(&case.name),
            "{} has two cases named {}",
            path.display(),
            case.name
        );
    }
    cases
}

impl Case {
    fn parse(text: &str, setting_names: &[&str]) -> Self {
        let (title, mut body) = split_first_line(text);
        let mut settings = Vec::new();
        while let Some((name, rest)) = body.split_once(": ")
            && setting_names.contains(&name)
        {
            let (value, later_lines) = split_first_line(rest);
            settings.push((name.to_owned(), value.to_owned()));
            body = later_lines;
        }
        let mut files = Vec::new();
        for file in format!("main.tf\n{body}").split("\n--- ") {
            let (name, text) = split_first_line(file);
            files.push(CaseFile {
                name: name.to_owned(),
                text: text.trim_end_matches('\n').to_owned(),
            });
        }
        Self {
            name: one_word(title),
            settings,
            files,
        }
    }

    /// The value of each `name: value` line.
    pub fn setting(&self, name: &str) -> Vec<&str> {
        self.settings
            .iter()
            .filter(|(own, _)| own == name)
            .map(|(_, value)| value.as_str())
            .collect()
    }
}

fn split_first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

fn one_word(title: &str) -> String {
    let title = title.to_lowercase().replace([',', '\''], "");
    let words: Vec<&str> = title
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join("_")
}

/// Replaces the names of characters that cannot be seen in a case.
pub fn with_invisible_characters(text: &str) -> String {
    text.replace("<CR>", "\r")
        .replace("<TAB>", "\t")
        .replace("<BOM>", "\u{feff}")
}
