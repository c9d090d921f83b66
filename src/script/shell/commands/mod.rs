//! Commands that parse, and cannot do what they say.

mod continuations;

use std::ops::Range;

use super::printing::is_printer;
use super::vocabulary::{is_assignment, is_common_command};
use super::word::{is_name, leading_name};
use super::{Region, ShellCommand, ShellTree, ShellWord};
use crate::document::{Document, has_hole, is_hole};
use crate::script::{Script, ScriptFault, ScriptPlace};
use crate::source::FileId;

struct CommandInquiry<'s> {
    script: &'s Script,
    document: &'s Document,
    tree: &'s ShellTree,
    command: &'s ShellCommand,
    source: &'s dyn Fn(FileId) -> &'s str,
}

/// `source` gives the text of a file.
pub fn faults<'s>(script: &'s Script, source: &'s dyn Fn(FileId) -> &'s str) -> Vec<ScriptFault> {
    let Some(tree) = script.shell_tree() else {
        return Vec::new();
    };
    let mut faults = Vec::new();
    // The commands that a broken continuation cuts off need no findings of their own.
    let mut is_cut_off = false;
    for command in &tree.commands {
        let inquiry = CommandInquiry {
            script,
            document: &script.document,
            tree,
            command,
            source,
        };
        if let Some(fault) = inquiry.broken_continuation() {
            faults.push(fault);
            is_cut_off = true;
        } else if !command.flow.is_substituted && std::mem::take(&mut is_cut_off) {
            continue;
        } else if !script.has_faulty_value(&command.range) {
            faults.extend(inquiry.fault());
        }
    }
    faults
}

impl CommandInquiry<'_> {
    fn fault(&self) -> Option<ScriptFault> {
        self.typographic_character()
            .or_else(|| self.spaced_assignment())
            .or_else(|| self.misnamed_assignment())
            .or_else(|| self.broken_test())
            .or_else(|| self.option_as_command())
            .or_else(|| self.quoted_command())
            .or_else(|| self.quoted_operator())
            .or_else(|| self.misplaced_builtin())
            .or_else(|| self.second_installation())
    }

    /// `apt-get install a apt-get install b`, where a line break or `&&` was lost.
    fn second_installation(&self) -> Option<ScriptFault> {
        const MANAGERS: [&str; 6] = ["apt-get", "apt", "yum", "dnf", "zypper", "apk"];
        const ACTIONS: [&str; 4] = ["install", "update", "upgrade", "add"];
        let call = self.tree.call_of(self.command, &MANAGERS)?;
        let operands: Vec<&ShellWord> = call.operands().collect();
        let second = operands
            .windows(2)
            .find(|pair| pair[0].text == call.name() && ACTIONS.contains(&pair[1].text.as_str()))?;
        Some(ScriptFault::new(
            second[0].range.start..second[1].range.end,
            format!(
                "runs {} with a second command as its arguments, so it fails",
                call.name()
            ),
            "Start the second command on a new line, or put `&&` before it",
        ))
    }

    fn written(&self, word: &ShellWord) -> &str {
        &self.document.text[word.range.clone()]
    }

    fn shown(&self, range: Range<usize>) -> String {
        self.document.quote(range, "a word")
    }

    /// `NAME = value`, `NAME =value` and `NAME= value`.
    fn spaced_assignment(&self) -> Option<ScriptFault> {
        let words = self.command.words.as_slice();
        let range = match (self.command.assignments.as_slice(), words) {
            ([assignment], [value]) if self.is_parted_value(assignment.range.clone(), value) => {
                assignment.range.clone()
            }
            (_, [keyword, name, sign, ..]) if is_declaration(keyword) && self.is_sign(sign) => {
                name.range.start..sign.range.start + 1
            }
            ([], [name, sign, ..]) if self.is_sign(sign) && self.is_variable(name, sign) => {
                name.range.start..sign.range.start + 1
            }
            _ => return None,
        };
        Some(ScriptFault::new(
            range,
            "has a space beside the `=` of an assignment, so the variable is not set",
            "Remove the spaces round `=`",
        ))
    }

    fn is_sign(&self, word: &ShellWord) -> bool {
        let written = self.written(word);
        written.starts_with('=') && !written.starts_with("==")
    }

    fn is_variable(&self, name: &ShellWord, sign: &ShellWord) -> bool {
        let name = self.written(name).trim_start_matches('$');
        let is_program = is_common_command(name)
            || is_printer(name)
            || ["tr", "test", "expr", "grep", "set", "yes", "seq"].contains(&name)
            || self.tree.function_named(name).is_some();
        let is_evident =
            sign.text == "=" || !name.contains(char::is_lowercase) || name.contains('_');
        is_name(name) && !is_program && is_evident
    }

    /// `IFS= read` empties a variable for one command, so the word must be no command.
    fn is_parted_value(&self, assignment: Range<usize>, value: &ShellWord) -> bool {
        let written = self.written(value);
        let is_value = written.starts_with("$(")
            || written.starts_with('`')
            || written.starts_with(['"', '\'']) && !value.has_expansion()
            || written.starts_with(|first: char| first.is_ascii_digit())
            || written.contains("://")
            || self.is_interpolated(value.range.start);
        self.document.text[assignment].ends_with('=')
            && is_value
            && !self.follows_interpolation(value)
    }

    /// Whether a `${...}` starts here.
    fn is_interpolated(&self, offset: usize) -> bool {
        let mut insertions = self.document.insertions(offset).into_iter();
        insertions.any(|insertion| insertion.range.start == offset)
    }

    /// Whether a word is written directly after a `${...}`, which may have given nothing.
    fn follows_interpolation(&self, word: &ShellWord) -> bool {
        let Some(span) = self.document.span(word.range.clone()) else {
            return false;
        };
        let before = (self.source)(span.file).get(..span.range().start);
        before.is_some_and(|before| before.trim_end_matches([' ', '\t']).ends_with('}'))
    }

    /// `$NAME=value` and `my-name=value`.
    fn misnamed_assignment(&self) -> Option<ScriptFault> {
        let word = self.command.words.first()?;
        let (target, _) = self.written(word).split_once('=')?;
        let range = word.range.start..word.range.start + target.len();
        let name = target.trim_start_matches(['$', '{']).trim_end_matches('}');
        let remedy = if target.starts_with('$') && is_name(name) {
            "Write the name without `$` where it is set"
        } else if is_name(&target.replace(['-', '.'], "_")) && !target.starts_with(['-', '.']) {
            "Use only letters, digits and underscores in the name"
        } else {
            return None;
        };
        if is_assignment(self.written(word)) {
            return None;
        }
        let shown = self.shown(range.clone());
        let problem =
            format!("assigns to {shown}, which is no name, so the shell runs it as a command");
        Some(ScriptFault::new(range, problem, remedy))
    }

    fn broken_test(&self) -> Option<ScriptFault> {
        let (name, arguments) = self.command.words.split_first()?;
        let written = self.written(name);
        let last = self.command.words.last()?;
        let ends_in_bracket = self.written(last).ends_with(']');
        let is_joined = written.trim_start_matches('!').starts_with('[')
            && !matches!(written, "[" | "[[")
            && (self.command.flow.is_tested || !arguments.is_empty() || written.contains('$'));
        if is_joined && ends_in_bracket {
            return Some(no_space(name.range.clone()));
        }
        if written == "[" && last.text != "]" && !last.text.ends_with(is_hole) {
            if ends_in_bracket {
                return Some(no_space(last.range.clone()));
            }
            return Some(ScriptFault::new(
                name.range.clone(),
                "has a `[` whose command does not end in `]`, so the test always fails",
                "End each test with `]`, before any `&&`, `||` or `;`",
            ));
        }
        self.test_of_one_word(name, arguments.first()?)
    }

    /// Such a test asks only whether the word is empty.
    fn test_of_one_word(&self, bracket: &ShellWord, word: &ShellWord) -> Option<ScriptFault> {
        let text = &self.document.text;
        let is_first = text[bracket.range.end..word.range.start].trim().is_empty();
        let is_last = text[word.range.end..].trim_start().starts_with(']');
        if !matches!(self.written(bracket), "[" | "[[") || !is_first || !is_last {
            return None;
        }
        if word.text == "false" {
            return Some(ScriptFault::new(
                bracket.range.start..word.range.end,
                "tests the word `false` by itself, which is true because it is not empty",
                "Compare it, as in [ WORD = true ]",
            ));
        }
        let signs = self.written(word).match_indices('=');
        let mut signs = signs.map(|(at, _)| word.range.start + at);
        let is_comparison = !self.written(word).contains(['(', '`', '{'])
            && signs.any(|at| self.tree.region_at(at) == Region::Code && !self.is_from_value(at));
        is_comparison.then(|| {
            ScriptFault::new(
                word.range.clone(),
                "has a comparison with no spaces in it, which is one word and so is always true",
                "Put a space on each side of the operator",
            )
        })
    }

    fn is_from_value(&self, offset: usize) -> bool {
        let mut insertions = self.document.insertions(offset).into_iter();
        insertions.any(|insertion| insertion.range.start > self.command.range.start)
    }

    /// What a word processor or a web page puts in place of a quote, a dash or a space.
    fn typographic_character(&self) -> Option<ScriptFault> {
        let values = self
            .command
            .assignments
            .iter()
            .filter_map(|one| one.value.as_ref());
        let words = self.command.words.iter().chain(values);
        for word in words.filter(|word| !word.text.is_ascii()) {
            let written = self.written(word);
            for (at, character) in written.char_indices() {
                let starts_word = at == 0 || written[..at].ends_with('=');
                let (what, plain) = match character {
                    '“' | '”' | '„' if starts_word => ("a typographic quote", "`\"`"),
                    '‘' | '’' if starts_word => ("a typographic quote", "`'`"),
                    '–' | '—' if at == 0 && written.len() > "–".len() => {
                        ("a long dash", "`-` or `--`")
                    }
                    '\u{a0}' | '\u{200b}' | '\u{feff}' => ("an invisible character", "a space"),
                    _ => continue,
                };
                let at = word.range.start + at;
                if self.tree.region_at(at) != Region::Code || self.tree.only_prints(self.command) {
                    continue;
                }
                return Some(ScriptFault::new(
                    at..at + character.len_utf8(),
                    format!("has {what} in a command, which the shell reads as part of a word"),
                    format!("Replace it with {plain}"),
                ));
            }
        }
        None
    }

    fn quoted_command(&self) -> Option<ScriptFault> {
        let name = self.command.call()?.program;
        let (program, arguments) = name.text.split_once(' ')?;
        let is_quoted = self.written(name).starts_with(['"', '\'']);
        let file_name = program.rsplit('/').next()?;
        let is_evident = is_common_command(file_name)
            || arguments.starts_with('-')
            || !name.text.contains(['/', '$', '`']) && !has_hole(program);
        if !is_quoted
            || !is_evident
            || leading_name(file_name).is_empty()
            || program.contains(['$', '`'])
        {
            return None;
        }
        let remedy = match self.script.place {
            ScriptPlace::Commands(_) if self.is_from_list() => {
                "Write the entry as a string, or make each word an item of the list"
            }
            _ => "Remove the quotes round the command",
        };
        Some(ScriptFault::new(
            name.range.clone(),
            "has a whole command as one word, so the shell looks for a program of that name",
            remedy,
        ))
    }

    /// cloud-init quotes every word of a command that is written as a list.
    fn is_from_list(&self) -> bool {
        let mut words = self.command.words.iter();
        matches!(self.script.place, ScriptPlace::Commands(_))
            && words.all(|word| self.written(word).starts_with('\''))
    }

    fn quoted_operator(&self) -> Option<ScriptFault> {
        const TAKE_OPERATORS: [&str; 12] = [
            "awk", "cut", "eval", "expr", "find", "grep", "sed", "sort", "ssh", "test", "tr",
            "watch",
        ];
        let call = self.command.call().filter(|_| self.is_from_list())?;
        let is_operator = |word: &&ShellWord| ["|", ">", ">>", "&&", "||"].contains(&&*word.text);
        let operator = call.arguments.iter().find(is_operator)?;
        if TAKE_OPERATORS.contains(&call.name()) {
            return None;
        }
        let problem = format!(
            "has `{}` in a list, every item of which cloud-init quotes, so it is only an argument",
            operator.text
        );
        Some(ScriptFault::new(
            operator.range.clone(),
            problem,
            "Write the entry as a string",
        ))
    }

    fn misplaced_builtin(&self) -> Option<ScriptFault> {
        let call = self.command.call()?;
        let range = call.program.range.clone();
        let name = call.program.text.as_str();
        let is_plain_sudo = matches!(call.wrappers, [sudo] if sudo.text == "sudo");
        if is_plain_sudo && ["cd", "export", "source", "."].contains(&name) {
            let problem = format!("gives `{name}` to sudo, where it cannot change this shell");
            return Some(ScriptFault::new(range, problem, "Remove `sudo`"));
        }
        // A file may be sourced inside a function.
        let is_top_level = self.command.flow.function.is_none()
            && self.script.place == ScriptPlace::Payload
            && self.script.is_read_whole();
        if !is_top_level || !call.wrappers.is_empty() {
            return None;
        }
        if name == "local" {
            let problem = "has `local` outside a function, where it fails and sets nothing";
            return Some(ScriptFault::new(range, problem, "Remove `local`"));
        }
        let function = self.tree.function_named(name)?;
        // A function may take the name of a program, which few with an underscore have.
        let is_early = function.range.start > range.start && !self.command.flow.is_in_loop;
        (is_early && name.contains('_')).then(|| {
            let shown = self.shown(range.clone());
            let problem = format!("calls {shown} before it defines that function");
            ScriptFault::new(range, problem, "Move the definition above the call").related(
                self.document.rest_of_line(function.range.start),
                "it is defined here",
            )
        })
    }
}

fn is_declaration(word: &ShellWord) -> bool {
    ["export", "local", "readonly", "declare"].contains(&&*word.text)
}

fn no_space(range: Range<usize>) -> ScriptFault {
    ScriptFault::new(
        range,
        "has a test with no space beside a bracket, so the test always fails",
        "Put a space on each side of `[` and before `]`",
    )
}
