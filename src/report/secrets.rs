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
        let sensitive = spans.iter().filter(|span| span.file == file.id).map(|span| span.range());
        let ranges = private_key::merged(private_key::ranges(file.text()).into_iter().chain(sensitive).collect());
        Self { text: file.text(), ranges }
    }

    /// Whether the file may hold secrets that evaluation never came to.
    pub fn may_have_more(file: &SourceFile) -> bool {
        crate::workspace::is_values_file(file.name.as_ref())
            || file.is_argument()
            || ["sensitive", "ephemeral", "Secret"].iter().any(|word| file.text().contains(word))
    }

    pub fn masked(&self, range: Range<usize>) -> String {
        let (mut shown, mut at) = (String::new(), range.start);
        let first = self.ranges.partition_point(|secret| secret.end <= range.start);
        for secret in self.ranges[first..].iter().take_while(|secret| secret.start < range.end) {
            let hidden = at.max(secret.start)..secret.end.min(range.end);
            shown += self.text.get(at..hidden.start).unwrap_or_default();
            // Line breaks stay, so that line numbers do.
            let lines = self.text.get(hidden.clone()).unwrap_or_default().split('\n');
            shown += &lines
                .map(|line| if line.trim().is_empty() { line } else { "«hidden»" })
                .collect::<Vec<_>>()
                .join("\n");
            at = hidden.end;
        }
        shown + self.text.get(at..range.end).unwrap_or_default()
    }
}
