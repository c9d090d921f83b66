//! A script's first line, which names its interpreter.

use super::vocabulary::is_shell_name;
use crate::document::has_hole;
use crate::script::{Script, ScriptFault, ScriptPlace, Timing};

/// Where every distribution has the programs that a first line most often names.
const USUAL_PATHS: [&str; 5] = [
    "/bin/bash",
    "/bin/sh",
    "/usr/bin/bash",
    "/usr/bin/sh",
    "/usr/bin/env",
];

fn command_line(script: &str) -> Option<&str> {
    let first_line = script.trim_start().lines().next()?;
    Some(first_line.strip_prefix("#!")?.trim())
}

/// The shell that a script's first line names.
pub fn named_shell(script: &str) -> Option<&str> {
    let mut words = command_line(script)?.split(['/', ' ', '\t']);
    words.find(|word| is_shell_name(word))
}

/// Whether a script is for a POSIX shell: it names one, or names no interpreter.
pub fn is_shell(script: &str) -> bool {
    command_line(script).is_none() || named_shell(script).is_some()
}

/// Whether a shell is named below some comments, such as a licence. That line has no effect, but
/// shows what the text is.
pub fn names_shell_after_comments(text: &str) -> bool {
    let lines = text.lines().map(str::trim);
    let mut head = lines.take_while(|line| line.is_empty() || line.starts_with('#'));
    head.any(|line| line.starts_with("#!/") && named_shell(line).is_some())
}

/// The letters of the options that the first line gives to its shell.
pub(super) fn options(script: &str) -> &str {
    let argument = command_line(script).and_then(|line| line.split_once(" -"));
    argument.map_or("", |(_, letters)| letters)
}

/// A first line with which Linux cannot start the script.
pub fn faults(script: &Script) -> Vec<ScriptFault> {
    let text = &script.document.text;
    let is_executed = script.launch.shell.is_none()
        && (script.launch.timing != Timing::Unknown || script.place == ScriptPlace::Payload)
        && script.place != ScriptPlace::Argument;
    let Some(line) = command_line(text).filter(|line| is_executed && !has_hole(line)) else {
        return Vec::new();
    };
    let range = script.document.line(text.len() - text.trim_start().len());
    if script.document.is_secret(range.clone()) {
        return Vec::new();
    }
    // The kernel passes all that follows the program as one argument (execve(2)).
    let (program, argument) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    let Some((problem, remedy)) =
        wrong_program(program).or(wrong_argument(program, argument.trim()))
    else {
        return Vec::new();
    };
    let problem = format!("cannot start, because its first line {problem}");
    vec![ScriptFault::new(range, problem, remedy)]
}

fn wrong_program(program: &str) -> Option<(String, String)> {
    let name = program.rsplit('/').next()?;
    // Agents start scripts in the root folder, where `bin/bash` is found.
    let path = format!("/{}", program.trim_start_matches('/'));
    let is_other_shell = matches!(
        name,
        "dash" | "ash" | "zsh" | "ksh" | "csh" | "tcsh" | "fish" | "pwsh" | "mksh" | "rbash"
    );
    if USUAL_PATHS.contains(&path.as_str()) || is_other_shell || path == "/bin/env" {
        return None;
    }
    let is_near = |usual: &&str| strsim::damerau_levenshtein(&path.to_lowercase(), usual) <= 1;
    let meant = match path.as_str() {
        "/bash" | "/usr/bash" | "/bin/bash/" | "/bash/bin" | "/user/bin/bash" => "/bin/bash",
        "/sh" | "/bin/shell" => "/bin/sh",
        "/usr/env" | "/usr/env/bin" | "/env" => "/usr/bin/env",
        // A shell's name is followed by the next line, or by an escape that nothing replaced.
        _ if path.starts_with("/bin/bash") || path.starts_with("/bin/sh\\") => "/bin/bash",
        _ => USUAL_PATHS.into_iter().find(is_near)?,
    };
    let shown = crate::wording::excerpt(program);
    Some((
        format!("names `{shown}`, which does not exist"),
        format!("Name `{meant}`, and start the next command on a new line"),
    ))
}

fn wrong_argument(program: &str, argument: &str) -> Option<(String, String)> {
    let name = program.rsplit('/').next()?;
    let has_several_words = argument.contains([' ', '\t']);
    let shown = crate::wording::excerpt(argument);
    if name == "env" && has_several_words && !argument.starts_with('-') {
        return Some((
            format!("gives env `{shown}` as the name of one program"),
            "Name the program by its path, or move the options into the script".to_owned(),
        ));
    }
    let is_option = argument.starts_with(['-', '+']) && !has_several_words;
    if is_shell_name(name) && !argument.is_empty() && !is_option {
        return Some((
            format!("gives the shell `{shown}` as one argument, which it refuses"),
            "Keep one word of options there at most, and give the rest to `set`".to_owned(),
        ));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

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
