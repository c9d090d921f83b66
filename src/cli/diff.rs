//! A unified diff that `patch -p1` and `git apply` take.
//!
//! A line that was masked or escaped would not match the file. So such a line is never used as
//! context, which is why the hunks are cut here and not by the library.

use std::fmt::Write;
use std::ops::Range;

use similar::{Algorithm, ChangeTag};

use crate::report::{printable, printable_lines};

const CONTEXT_LINES: usize = 3;

/// A file's text, and the same lines with secrets masked.
pub struct MaskedText {
    pub text: String,
    pub shown: String,
}

/// How far a diff is from one that applies as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Applicability {
    #[default]
    Whole,
    /// A hunk has no context after it, which git takes to mean the end of the file.
    LacksContext,
    /// A line that changes cannot be shown as it is.
    Masked,
}

#[derive(Clone, Copy)]
struct DiffLine<'a> {
    tag: ChangeTag,
    text: &'a str,
    shown: &'a str,
    /// How many lines of the old and the new file come before it.
    before: (usize, usize),
}

pub struct FileDiff<'a> {
    lines: Vec<DiffLine<'a>>,
    /// The file may hold secrets that nobody evaluated.
    is_guarded: bool,
}

impl<'a> FileDiff<'a> {
    pub fn new(old: &'a MaskedText, new: &'a MaskedText, is_guarded: bool) -> Self {
        // Only a line feed ends a line for `patch`.
        let split = |text: &'a str| text.split_inclusive('\n').collect::<Vec<_>>();
        let (old_lines, new_lines) = (split(&old.text), split(&new.text));
        let (old_shown, new_shown) = (split(&old.shown), split(&new.shown));
        let mut diff = Self {
            lines: Vec::new(),
            is_guarded,
        };
        let mut before = (0, 0);
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
            for change in operation.iter_changes(&old_lines, &new_lines) {
                let shown = match change.tag() {
                    ChangeTag::Insert => new_shown.get(before.1),
                    _ => old_shown.get(before.0),
                };
                diff.push(DiffLine {
                    tag: change.tag(),
                    text: change.value(),
                    shown: shown.copied().unwrap_or_default(),
                    before,
                });
                before.0 += usize::from(change.tag() != ChangeTag::Insert);
                before.1 += usize::from(change.tag() != ChangeTag::Delete);
            }
        }
        diff
    }

    /// A CI runner obeys ` ::name::`, but not `-::name::`. So where such a line would be the only
    /// context after a change, it is removed and added again.
    fn push(&mut self, line: DiffLine<'a>) {
        let with_tag = |tag| DiffLine { tag, ..line };
        let follows_change = self.lines.last().is_some_and(DiffLine::is_change);
        let needs_sign = || !line.is_verbatim() && with_tag(ChangeTag::Delete).is_verbatim();
        if follows_change && !line.is_change() && !self.is_guarded && needs_sign() {
            self.lines.push(with_tag(ChangeTag::Delete));
            self.lines.push(with_tag(ChangeTag::Insert));
        } else {
            self.lines.push(line);
        }
    }

    /// Appends the diff to `out`, for the file with this name.
    pub fn write(&self, name: &str, out: &mut String) -> Applicability {
        _ = writeln!(out, "--- {}", header_name("a", name));
        _ = writeln!(out, "+++ {}", header_name("b", name));
        let mut applicability = Applicability::Whole;
        for hunk in self.hunks() {
            let lines = &self.lines[hunk.clone()];
            if hunk.end < self.lines.len() && lines.last().is_some_and(DiffLine::is_change) {
                applicability = applicability.max(Applicability::LacksContext);
            }
            if !lines.iter().all(DiffLine::is_verbatim) {
                applicability = Applicability::Masked;
            }
            let count_without = |tag| lines.iter().filter(|line| line.tag != tag).count();
            let old = line_numbers(lines[0].before.0, count_without(ChangeTag::Insert));
            let new = line_numbers(lines[0].before.1, count_without(ChangeTag::Delete));
            _ = writeln!(out, "@@ -{old} +{new} @@");
            for line in lines {
                *out += &line.printed();
                if !line.shown.ends_with('\n') {
                    *out += "\n\\ No newline at end of file\n";
                }
            }
        }
        applicability
    }

    fn hunks(&self) -> Vec<Range<usize>> {
        let mut changes: Vec<Range<usize>> = Vec::new();
        for index in (0..self.lines.len()).filter(|&index| self.lines[index].is_change()) {
            match changes.last_mut() {
                Some(last) if self.is_bridge(last.end..index) => last.end = index + 1,
                _ => changes.push(index..index + 1),
            }
        }
        let mut hunks: Vec<Range<usize>> = Vec::new();
        for change in changes {
            let free = hunks.last().map_or(0, |last| last.end);
            let after = self.context_in(change.end..self.lines.len());
            let mut before = self.context_in((free..change.start).rev());
            // `patch` takes a hunk with less context after it than before for the file's last.
            if change.end + after < self.lines.len() {
                before = before.min(after);
            }
            hunks.push(change.start - before..change.end + after);
        }
        hunks
    }

    /// Whether the changes on both sides of these lines go in one hunk.
    fn is_bridge(&self, mut gap: Range<usize>) -> bool {
        gap.len() <= 2 * CONTEXT_LINES && gap.all(|index| self.is_context(index))
    }

    fn context_in(&self, outwards: impl Iterator<Item = usize>) -> usize {
        let nearest = outwards.take(CONTEXT_LINES);
        nearest.take_while(|&index| self.is_context(index)).count()
    }

    fn is_context(&self, index: usize) -> bool {
        let line = &self.lines[index];
        !line.is_change() && line.is_verbatim() && (!self.is_guarded || holds_no_value(line.text))
    }
}

impl DiffLine<'_> {
    fn is_change(&self) -> bool {
        self.tag != ChangeTag::Equal
    }

    fn printed(&self) -> String {
        printable_lines(&format!("{}{}", self.tag, self.shown))
    }

    fn is_verbatim(&self) -> bool {
        self.printed() == format!("{}{}", self.tag, self.text)
    }
}

/// Whether a line has only brackets, opens a block or a collection, or passes on a variable.
fn holds_no_value(line: &str) -> bool {
    let is_name = |text: &str| text.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    let line = line.trim();
    if let Some(opening) = line.strip_suffix(['{', '[']) {
        return is_name(opening.trim_end_matches([' ', '=']));
    }
    if let Some((name, value)) = line.split_once('=') {
        let variable = value.trim().strip_prefix("var.");
        return is_name(name.trim()) && variable.is_some_and(is_name);
    }
    line.chars().all(|c| "}]),".contains(c))
}

fn line_numbers(before: usize, count: usize) -> String {
    match count {
        0 => format!("{before},0"),
        1 => format!("{}", before + 1),
        _ => format!("{},{count}", before + 1),
    }
}

/// As git writes it: a tab ends a name with spaces, and anything odder is quoted as in C.
fn header_name(side: &str, name: &str) -> String {
    let name = format!("{side}/{name}");
    if printable(&name) == name && !name.contains(['"', '\\']) && !name.ends_with(' ') {
        let end = if name.contains(' ') { "\t" } else { "" };
        return name + end;
    }
    let mut quoted = String::new();
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() || b"/._- ".contains(&byte) {
            quoted.push(byte.into());
        } else {
            _ = write!(quoted, "\\{byte:03o}");
        }
    }
    format!("\"{quoted}\"")
}
