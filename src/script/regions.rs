//! Just enough of the shell's grammar to tell which text it expands.

use std::ops::Range;

/// A part of a script that is not ordinary commands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    Comment,
    SingleQuoted,
    /// The body of a here-document. The shell expands it unless its delimiter was quoted.
    Heredoc {
        is_quoted: bool,
    },
}

/// The regions of a script, in order.
pub struct Regions(Vec<(Range<usize>, Region)>);

/// Commands joined by pipes, without comments and here-documents.
#[derive(Default)]
pub(super) struct Pipeline {
    pub start: usize,
    pub commands: Vec<Range<usize>>,
}

/// The pipelines of a script, in order. Those in a `$(...)` count as part of a word.
pub(super) fn pipelines(script: &str) -> Vec<Pipeline> {
    RegionScanner::scan(script).pipelines
}

/// Whether a script is for a POSIX shell: it names one, or names no interpreter.
pub fn is_shell(script: &str) -> bool {
    let first_line = script.trim_start().lines().next().unwrap_or_default();
    let Some(command) = first_line.strip_prefix("#!") else {
        return true;
    };
    command
        .split(['/', ' ', '\t'])
        .any(|word| matches!(word, "sh" | "bash" | "dash" | "ash" | "ksh" | "zsh"))
}

impl Regions {
    pub fn of(script: &str) -> Self {
        Self(RegionScanner::scan(script).regions)
    }

    pub fn at(&self, offset: usize) -> Option<Region> {
        let (range, region) = self
            .0
            .get(self.0.partition_point(|(range, _)| range.end <= offset))?;
        range.contains(&offset).then_some(*region)
    }

    pub fn expands(&self, offset: usize) -> bool {
        matches!(
            self.at(offset),
            None | Some(Region::Heredoc { is_quoted: false })
        )
    }
}

#[derive(Default)]
struct RegionScanner<'a> {
    script: &'a str,
    at: usize,
    regions: Vec<(Range<usize>, Region)>,
    is_in_double_quotes: bool,
    open_parentheses: Vec<Parenthesis>,
    /// The here-documents whose bodies start on the next line, each with its delimiter.
    pending_heredocs: Vec<(String, Region)>,
    pipelines: Vec<Pipeline>,
    open_pipeline: Pipeline,
    /// `None` from a comment to the end of its line.
    command_start: Option<usize>,
}

struct Parenthesis {
    is_in_double_quotes: bool,
    /// It starts a `$(...)`, or is in one.
    is_substituted: bool,
}

impl<'a> RegionScanner<'a> {
    fn scan(script: &'a str) -> Self {
        let mut scanner = Self {
            script,
            command_start: Some(0),
            ..Self::default()
        };
        while let Some(&byte) = script.as_bytes().get(scanner.at) {
            scanner.step(byte);
        }
        scanner.open_parentheses.clear();
        scanner.end_pipeline(script.len());
        scanner
    }

    fn step(&mut self, byte: u8) {
        let (before, rest) = self.script.as_bytes().split_at(self.at);
        let start = self.at;
        self.at += 1;
        if byte == b'\\' {
            self.at += 1;
        } else if byte == b'"' {
            self.is_in_double_quotes = !self.is_in_double_quotes;
        } else if byte == b'(' && (!self.is_in_double_quotes || before.ends_with(b"$")) {
            self.open_parentheses.push(Parenthesis {
                is_in_double_quotes: self.is_in_double_quotes,
                is_substituted: before.ends_with(b"$") || self.is_substituted(),
            });
            self.is_in_double_quotes = false;
        } else if !self.is_in_double_quotes {
            match byte {
                b')' => {
                    let closed = self.open_parentheses.pop();
                    self.is_in_double_quotes = closed.is_some_and(|open| open.is_in_double_quotes);
                }
                b'\'' => self.add(start..self.next(b'\'') + 1, Region::SingleQuoted),
                b'#' if before.last().is_none_or(|last| b" \t\n;".contains(last)) => {
                    self.end_command(start, None);
                    self.add(start..self.next(b'\n'), Region::Comment);
                }
                b'<' if rest.starts_with(b"<<<") => self.at += 2,
                b'<' if rest.starts_with(b"<<") => self.heredoc_delimiter(),
                b'\n' => {
                    self.heredoc_bodies();
                    self.end_pipeline(start);
                }
                b'&' | b'|' if rest.starts_with(&[byte, byte]) => {
                    self.at += 1;
                    self.end_pipeline(start);
                }
                b';' => self.end_pipeline(start),
                b'|' => self.end_command(start, Some(self.at)),
                _ => {}
            }
        }
    }

    fn is_substituted(&self) -> bool {
        let innermost = self.open_parentheses.last();
        innermost.is_some_and(|open| open.is_substituted)
    }

    fn end_command(&mut self, end: usize, next_start: Option<usize>) {
        if self.is_substituted() {
            return;
        }
        if let Some(start) = std::mem::replace(&mut self.command_start, next_start) {
            self.open_pipeline.commands.push(start.min(end)..end);
        }
    }

    fn end_pipeline(&mut self, end: usize) {
        if self.is_substituted() {
            return;
        }
        self.end_command(end, Some(self.at));
        self.pipelines.push(std::mem::take(&mut self.open_pipeline));
        self.open_pipeline.start = self.at;
    }

    /// The offset of the next such byte, or the end of the script.
    fn next(&self, byte: u8) -> usize {
        let distance = memchr::memchr(byte, &self.script.as_bytes()[self.at..]);
        distance.map_or(self.script.len(), |distance| self.at + distance)
    }

    fn add(&mut self, range: Range<usize>, region: Region) {
        self.at = range.end;
        self.regions.push((range, region));
    }

    fn heredoc_delimiter(&mut self) {
        let rest = self.script[self.at + 1..].trim_start_matches(['-', ' ', '\t']);
        let word = rest
            .split(|c: char| c.is_whitespace() || ";|&<>()".contains(c))
            .next()
            .unwrap_or_default();
        let delimiter = word.replace(['\'', '"', '\\'], "");
        // A number follows `<<` in arithmetic.
        if !delimiter.is_empty() && !delimiter.starts_with(|c: char| c.is_ascii_digit()) {
            let is_quoted = delimiter.len() < word.len();
            self.pending_heredocs
                .push((delimiter, Region::Heredoc { is_quoted }));
        }
        self.at = self.script.len() - rest.len() + word.len();
    }

    fn heredoc_bodies(&mut self) {
        for (delimiter, region) in std::mem::take(&mut self.pending_heredocs) {
            let lines = self.script[self.at..].split_inclusive('\n');
            let length: usize = lines
                .take_while(|line| line.trim() != delimiter)
                .map(str::len)
                .sum();
            self.add(self.at..self.at + length, region);
            self.at = (self.next(b'\n') + 1).min(self.script.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_region_of_the_mark_is_found() {
        let cases = [
            ("echo X", None),
            ("echo 'X'", Some(Region::SingleQuoted)),
            ("echo \"it's X\"", None),
            ("echo \"$(echo 'X')\"", Some(Region::SingleQuoted)),
            ("echo \\'X", None),
            ("a # it's X", Some(Region::Comment)),
            ("echo $#X", None),
            (
                "cat <<A <<'B'\n1\nA\nX\nB\n",
                Some(Region::Heredoc { is_quoted: true }),
            ),
            (
                "cat <<-A\n\tX\n\tA",
                Some(Region::Heredoc { is_quoted: false }),
            ),
            ("cat <<A\n'\nA\nX", None),
            ("cat <<<A\nX", None),
            ("echo $((1 << 2))\nX", None),
        ];
        for (script, region) in cases {
            assert_eq!(
                Regions::of(script).at(script.find('X').unwrap()),
                region,
                "{script}"
            );
        }
    }

    #[test]
    fn the_first_line_names_the_interpreter() {
        let cases = [
            ("ls", true),
            ("#!/usr/bin/env bash", true),
            ("#! /bin/sh -e", true),
            ("#!/usr/bin/python3", false),
        ];
        for (script, expected) in cases {
            assert_eq!(is_shell(script), expected, "{script}");
        }
    }
}
