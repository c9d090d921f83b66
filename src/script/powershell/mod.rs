//! Reads PowerShell scripts.

pub mod commands;
pub mod escapes;
pub mod invocation;
mod outline;
mod parser;
mod syntax;
#[cfg(test)]
mod tests;
pub mod values;
pub mod variables;

use std::ops::Range;

use outline::{Quoted, ScriptOutline};
use parser::Halt;

use super::insertions::{InlineValue, inline_values};
use super::{Script, ScriptFault};
use crate::limits::Limit;

/// What runs a script, as far as that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Host {
    #[default]
    Unknown,
    /// `powershell.exe`, which is release 5.1 at most.
    WindowsPowerShell,
    /// The same, given a file of the payload's own bytes. It reads a file with no byte order mark
    /// in the system's code page.
    WindowsPowerShellFile,
}

/// What came of parsing a script.
pub struct PowerShellReading {
    pub syntax_fault: Option<ScriptFault>,
    pub limit_reached: Option<Limit>,
    /// The parser came to the end, so the outline lacks nothing.
    is_whole: bool,
    outline: ScriptOutline,
    values: Vec<InlineValue>,
    value_faults: Vec<ScriptFault>,
}

pub(super) fn read(script: &Script) -> PowerShellReading {
    let document = &script.document;
    let (outline, stop) = parser::parse(&document.text);
    let error = match &stop {
        Some(Halt::Error(error)) => Some(error),
        _ => None,
    };
    let values = inline_values(document);
    let by_values = values::find(document, &values, &outline, error);
    let syntax_fault = match error {
        Some(_) if by_values.explain_the_error => None,
        Some(error) => syntax::explain(script, &outline, error),
        None => syntax::newer_operator(script, &outline).filter(|fault| {
            let mut faulty = by_values.faults.iter();
            !faulty.any(|value| value.range.contains(&fault.range.start))
        }),
    };
    PowerShellReading {
        syntax_fault,
        limit_reached: matches!(stop, Some(Halt::TooDeep)).then_some(Limit::PowerShellDepth),
        is_whole: stop.is_none(),
        outline,
        values,
        value_faults: by_values.faults,
    }
}

impl PowerShellReading {
    /// Whether a place is in a value that is interpolated in the middle of a line.
    fn is_in_value(&self, offset: usize) -> bool {
        let after = self
            .values
            .partition_point(|value| value.range.start <= offset);
        self.values[..after]
            .last()
            .is_some_and(|value| offset < value.range.end)
    }
}

impl ScriptOutline {
    /// The string whose own text holds `offset`.
    fn string_at(&self, offset: usize) -> Option<&Quoted> {
        const MOST_INNER_STRINGS: usize = 64;
        let before = self.strings.partition_point(|s| s.range.start <= offset);
        let mut nearest = self.strings[..before].iter().rev().take(MOST_INNER_STRINGS);
        nearest.find(|string| offset < string.range.end)
    }

    fn is_comment(&self, offset: usize) -> bool {
        let after = self.comments.partition_point(|range| range.end <= offset);
        let comment: Option<&Range<usize>> = self.comments.get(after);
        comment.is_some_and(|comment| comment.start <= offset)
    }

    fn is_code(&self, offset: usize) -> bool {
        self.string_at(offset).is_none() && !self.is_comment(offset)
    }
}

/// Whether a word has the form of a cmdlet's name. Programs such as `install-app` are written in
/// lower case.
pub fn is_cmdlet(word: &str) -> bool {
    let is_capitalised = |part: &str| part.starts_with(|c: char| c.is_ascii_uppercase());
    has_verb(word) && word.split('-').all(is_capitalised)
}

/// Whether a word is one of the verbs that boot scripts use, a dash and a noun.
fn has_verb(word: &str) -> bool {
    const VERBS: &str = "add clear compress connect convert convertfrom convertto copy disable \
        dismount enable expand export foreach format get grant import initialize install invoke \
        join measure mount move new out read register remove rename reset resize resolve restart \
        select send set sort split start stop tee test unblock uninstall unregister update wait \
        where write";
    let Some((verb, noun)) = word.split_once('-') else {
        return false;
    };
    noun.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && VERBS
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(verb))
}
