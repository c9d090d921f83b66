//! Reads the commands of `cmd.exe`: a batch file, or one command line.

pub mod commands;
pub mod values;
mod words;

use std::ops::Range;

use words::{CmdCommand, CmdWord};

use super::powershell::invocation::{self, EncodedCommand, Task};
use super::{Script, ScriptLanguage, ScriptPlace};
use crate::value::{Origin, TextBuilder};

pub struct CmdReading {
    commands: Vec<CmdCommand>,
}

pub(super) fn read(script: &Script) -> CmdReading {
    CmdReading {
        commands: words::split(&script.document.text),
    }
}

fn commands_of(script: &Script) -> &[CmdCommand] {
    script.as_cmd().map_or(&[], |reading| &reading.commands)
}

impl CmdCommand {
    fn range(&self) -> Range<usize> {
        self.words[0].range.start..self.words[self.words.len() - 1].range.end
    }

    /// The program and its arguments, without a `call` or a `cmd /c` before them.
    fn invoked(&self) -> &[CmdWord] {
        let is = |word: &CmdWord, text: &str| word.text.eq_ignore_ascii_case(text);
        match &self.words[..] {
            [call, rest @ ..] if is(call, "call") => rest,
            [cmd, option, rest @ ..]
                if (is(cmd, "cmd") || is(cmd, "cmd.exe")) && is(option, "/c") =>
            {
                rest
            }
            words => words,
        }
    }

    fn powershell_task(&self) -> Option<(super::powershell::Host, Task)> {
        invocation::task(self.invoked().iter().map(|word| word.text.as_str()))
    }
}

/// Whether `cmd.exe` may put something else in the text, as for `%TEMP%` or `%1`.
fn has_expansion(text: &str) -> bool {
    let mut after_signs = text.split('%').skip(1);
    after_signs.any(|after| !after.starts_with([' ', '{']))
}

/// The scripts that commands give to PowerShell with `-Command`.
pub fn powershell_arguments(script: &Script) -> Vec<Script> {
    let document = &script.document;
    let mut scripts = Vec::new();
    for command in commands_of(script) {
        let Some((host, Task::Command(first))) = command.powershell_task() else {
            continue;
        };
        let words = &command.invoked()[first..];
        let is_unsure = |word: &CmdWord| word.is_ambiguous || has_expansion(&word.text);
        // A lone dash is for commands on the standard input.
        if words.iter().any(is_unsure) || words[0].text == "-" {
            continue;
        }
        // PowerShell joins the arguments with spaces, after their quotes are gone.
        let mut out = TextBuilder::default();
        for word in words {
            for kept in &word.kept {
                out.append(&document.slice(kept.clone()));
            }
            let origin = Origin::default().with_span(document.span(word.range.clone()));
            out.push_str(" ", &origin);
        }
        let inner = document.sibling(&out.finish()).into();
        let inner = Script::new(
            ScriptLanguage::PowerShell,
            inner,
            ScriptPlace::CommandOption,
        );
        scripts.push(inner.run_by(host));
    }
    scripts
}

pub fn encoded_commands(script: &Script) -> Vec<EncodedCommand> {
    let mut found = Vec::new();
    for command in commands_of(script) {
        if let Some((host, Task::EncodedCommand(index))) = command.powershell_task()
            && let word = &command.invoked()[index]
            && let [range] = &word.kept[..]
            && !word.text.contains(['%', '!'])
        {
            let range: Range<usize> = range.clone();
            found.push(EncodedCommand { range, host });
        }
    }
    found
}
