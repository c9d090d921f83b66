//! The parts of source files that may not be shown.

use std::ops::Range;

use crate::source::{SourceFile, Span, private_key};

/// One file's secret ranges, in order and apart.
pub struct Secrets<'a> {
    text: &'a str,
    ranges: Vec<Range<usize>>,
}

impl<'a> Secrets<'a> {
    /// `spans` are those that evaluation found to be sensitive, in any file.
    pub fn of(file: &'a SourceFile, spans: &[Span]) -> Self {
        let mut ranges = private_key::ranges(file.text());
        ranges.extend(
            spans
                .iter()
                .filter(|span| span.file == file.id)
                .map(|span| span.range()),
        );
        Self {
            text: file.text(),
            ranges: private_key::merged(ranges),
        }
    }

    /// Whether the file may hold secrets that evaluation never came to. This is a guess from its
    /// name and from words in it.
    pub fn may_have_more(file: &SourceFile) -> bool {
        const SIGNS: [&str; 5] = [
            "sensitive",
            "ephemeral",
            "Secret",
            "variables {",
            "variables = {",
        ];
        holds_values(file)
            || looks_like_values(file)
            || file.is_argument()
            || SIGNS.iter().any(|word| file.text().contains(word))
    }

    /// Whether the rest of a line may hold anything at all, so that only a span itself is shown.
    pub fn may_share_lines(file: &SourceFile) -> bool {
        holds_values(file) || file.name.ends_with(".json")
    }

    pub fn masked(&self, range: Range<usize>) -> String {
        let mut shown = String::new();
        let mut at = range.start;
        let first = self
            .ranges
            .partition_point(|secret| secret.end <= range.start);
        for secret in self.ranges[first..]
            .iter()
            .take_while(|secret| secret.start < range.end)
        {
            let hidden = at.max(secret.start)..secret.end.min(range.end);
            shown += self.text.get(at..hidden.start).unwrap_or_default();
            at = hidden.end;
            shown += &mask(self.text.get(hidden).unwrap_or_default());
        }
        shown + self.text.get(at..range.end).unwrap_or_default()
    }
}

fn holds_values(file: &SourceFile) -> bool {
    crate::workspace::is_values_file(file.name.as_ref())
}

/// `--var-file` takes a file of any name. No file of a module starts with an assignment.
fn looks_like_values(file: &SourceFile) -> bool {
    if file.name.ends_with(".json") {
        return !crate::workspace::is_configuration(file.name.as_ref());
    }
    let is_code = |line: &&str| line.starts_with(|first: char| first.is_alphabetic());
    let mut lines = file.text().trim_start_matches('\u{feff}').lines();
    let assignment = lines.find(is_code).and_then(|line| line.split_once('='));
    let is_one_word = assignment.is_some_and(|(name, _)| !name.trim_end().contains([' ', '{']));
    is_one_word && !file.name.ends_with("tfpayload.hcl")
}

/// Line breaks stay, so that line numbers do.
fn mask(secret: &str) -> String {
    let lines = secret.split('\n').map(|line| {
        if line.trim().is_empty() {
            line
        } else {
            "«hidden»"
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}
