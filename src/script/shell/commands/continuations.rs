//! Commands that were meant to go on in the next line, and break off.

use std::ops::Range;

use super::CommandInquiry;
use crate::document::is_hole;
use crate::script::ScriptFault;
use crate::script::shell::ShellWord;
use crate::script::shell::vocabulary::starts_with_command;

impl CommandInquiry<'_> {
    pub(super) fn broken_continuation(&self) -> Option<ScriptFault> {
        let last = self.command.words.last()?;
        let text = &self.document.text;
        let rest = &text[self.document.rest_of_line(last.range.end)];
        let ends_line = rest.trim().is_empty() || rest.trim_start().starts_with('#');
        let (slip, remedy) = match self.written(last) {
            "\\\\" if ends_line => ("is doubled", "Write one; a template needs no escape for it"),
            "\\ " | "\\\t" if ends_line => {
                ("has more after it", "Make it the line's last character")
            }
            _ => {
                return self
                    .escaped_comment()
                    .or_else(|| self.comment_between_lines(last));
            }
        };
        Some(cut_short(last.range.clone(), slip, remedy))
    }

    /// `\ # comment`, in which the `#` starts no comment.
    fn escaped_comment(&self) -> Option<ScriptFault> {
        let mut words = self.command.words.iter();
        let word = words.find(|word| self.written(word).starts_with("\\ #"))?;
        let remedy = "Move the comment above the command";
        Some(cut_short(
            word.range.clone(),
            "has a comment after it",
            remedy,
        ))
    }

    fn comment_between_lines(&self, last: &ShellWord) -> Option<ScriptFault> {
        let text = &self.document.text;
        let after = text[last.range.end..].trim_start_matches([' ', '\t']);
        let next = after
            .strip_prefix('\\')?
            .trim_start_matches('\r')
            .strip_prefix('\n')?;
        let start = text.len() - next.trim_start_matches([' ', '\t']).len();
        let mut lines = next.lines();
        let gap = lines
            .next()
            .map(str::trim)
            .filter(|line| line.is_empty() || line.starts_with('#'))?;
        let mut is_continued = gap.ends_with('\\');
        let following = lines.find(|line| {
            let is_comment = line.trim_start().starts_with('#');
            if is_comment {
                is_continued = line.ends_with('\\');
            }
            !is_comment
        })?;
        let indent = |line: &str| line.len() - line.trim_start().len();
        let first_line = &text[self.document.line(self.command.range.start)];
        let is_word = following.trim_start().starts_with(char::is_alphanumeric);
        let is_indented =
            is_word && indent(following) > indent(first_line) && !starts_with_command(following);
        if gap.is_empty() {
            // An option after an empty line is reported as a command.
            return is_indented.then(|| {
                let backslash = text.len() - after.len();
                let remedy = "Remove the empty line; in a template, end each directive with ~}";
                cut_short(
                    backslash..backslash + 1,
                    "has an empty line after it",
                    remedy,
                )
            });
        }
        let following = following.trim();
        let is_lost =
            following.starts_with('-') || is_indented || is_continued && !following.is_empty();
        is_lost.then(|| {
            ScriptFault::new(
                self.document.rest_of_line(start),
                "has a comment between continued lines, which ends the command, so the lines after \
                 it run as another",
                "Remove the comment, or move it above the command",
            )
        })
    }

    pub(super) fn option_as_command(&self) -> Option<ScriptFault> {
        let name = self.command.words.first()?;
        let before = self.document.text[..name.range.start].trim_end();
        // A hole may end in a backslash, and a script in parts may start anywhere.
        let may_be_continued = before.ends_with(is_hole) || self.script.has_gaps;
        if !self.written(name).starts_with('-')
            || may_be_continued
            || self.follows_interpolation(name)
        {
            return None;
        }
        // Text that a model of a module adds is not the user's to mend.
        let span = self.document.span(name.range.start..name.range.start + 1)?;
        let source = (self.source)(span.file).get(span.range())?;
        if source != "-" && !source.contains(&name.text) {
            return None;
        }
        let shown = self.shown(name.range.clone());
        let remedy = if name.text == "-" {
            "Remove the dash; in YAML, indent it as the other entries of its list are"
        } else if before.ends_with('\\') {
            "Remove the empty line before it; in a template, end each directive with ~}"
        } else {
            "End the line before it with a backslash"
        };
        let problem = format!("runs {shown} as a command, and there is no such program");
        Some(ScriptFault::new(name.range.clone(), problem, remedy))
    }
}

fn cut_short(range: Range<usize>, slip: &str, remedy: &str) -> ScriptFault {
    let problem =
        format!("has a backslash that {slip}, so the command does not go on in the next line");
    ScriptFault::new(range, problem, remedy)
}
