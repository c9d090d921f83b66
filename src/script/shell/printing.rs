//! Tells the text that a shell script only shows to a reader from the text that it acts on.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{ShellCommand, ShellTree};

/// Programs that print, and the words in the names that people give to functions that do.
const PRINTERS: [&str; 22] = [
    "banner", "debug", "die", "echo", "err", "error", "fail", "fatal", "header", "info", "log",
    "logger", "message", "msg", "ok", "print", "printf", "say", "step", "success", "warn",
    "warning",
];

static FILE_FOR_READERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)^&|/dev/|(?:^|[^a-z])(?:logs?|logfile|motd|readme)(?:[^a-z]|$)|/etc/issue|banner|\.md(?-u:\b)",
    )
    .expect("the pattern is valid")
});

pub struct PrintedText<'t> {
    tree: &'t ShellTree,
    /// For each variable that is read, whether it is only printed.
    variables: HashMap<&'t str, bool>,
}

impl<'t> PrintedText<'t> {
    pub fn of(tree: &'t ShellTree) -> Self {
        let mut variables = HashMap::new();
        for read in &tree.reads {
            let command = tree.command_at(read.range.start);
            let is_printed = command.is_some_and(|command| tree.only_prints(command));
            *variables.entry(read.name.as_str()).or_insert(true) &= is_printed;
        }
        Self { tree, variables }
    }

    pub fn holds(&self, offset: usize) -> bool {
        let Some(command) = self.tree.command_at(offset) else {
            return false;
        };
        match (command.name(), command.assignments.as_slice()) {
            ("" | "local" | "readonly", [assignment]) => {
                self.variables.get(assignment.name.as_str()) == Some(&true)
            }
            _ => self.tree.only_prints(command),
        }
    }
}

impl ShellTree {
    /// Whether a command's words reach only a terminal, a log or a greeting.
    pub fn only_prints(&self, command: &ShellCommand) -> bool {
        let mut pipeline = std::iter::successors(Some(command), |own| self.reader_of(own));
        !command.flow.is_substituted && pipeline.all(prints)
    }
}

fn prints(command: &ShellCommand) -> bool {
    let Some(call) = command.call() else {
        return false;
    };
    let prints = match call.name() {
        "cat" | "systemd-cat" | "wall" => true,
        "tee" => call.operands().all(|path| is_file_for_readers(&path.text)),
        program => is_printer(program),
    };
    let output = command.output();
    prints && output.is_none_or(|(path, _)| is_file_for_readers(&path.text))
}

/// Whether a program or a function prints its arguments, going by its name.
pub fn is_printer(program: &str) -> bool {
    let name = program.rsplit('/').next().unwrap_or(program);
    name.split('_').any(|word| PRINTERS.contains(&word))
}

/// Whether a path is that of a terminal, a log or a greeting, which only people read.
pub fn is_file_for_readers(path: &str) -> bool {
    FILE_FOR_READERS.is_match(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_printed(script: &str) -> bool {
        PrintedText::of(&ShellTree::of(script)).holds(script.find('✓').unwrap())
    }

    #[test]
    fn text_for_a_terminal_or_a_log_is_printed() {
        let scripts = [
            "echo ✓",
            "mkdir /a && echo \"a > b; ✓ $(date | cut -c1)\" >&2 # > /etc/a",
            "if true; then printf '✓\\n' | tee -a \"$LOG_FILE\"; fi",
            "echo ✓ >> /var/log/boot 2>&1",
            "finish() { log_info ✓; }",
            "case $a in\n  b) echo ✓ ;;\nesac",
            "true || (echo ✓; exit 1)",
            "cat <<END\n✓\nEND\nrm /a",
            "cat > /etc/motd <<END\n✓\nEND",
            "MARK='✓'\necho \"${MARK} done\"",
            "echo \\\n ✓",
        ];
        for script in scripts {
            assert!(is_printed(script), "{script}");
        }
    }

    #[test]
    fn text_for_a_file_or_a_program_is_not() {
        let scripts = [
            "echo a; mkdir ✓",
            "echo ✓ > /etc/login.defs",
            "echo \"a:✓\" | chpasswd",
            "echo ✓ | sudo tee /etc/app.conf",
            "cat <<END >/etc/app.conf\n✓\nEND\necho a",
            "NAME=$(true; echo ✓)\nuseradd $NAME",
            "LOG_NAME=✓\necho $LOG_NAME\ncat > /etc/a <<END\n$LOG_NAME\nEND",
            "export NAME=✓\necho $NAME",
            "✓\\",
        ];
        for script in scripts {
            assert!(!is_printed(script), "{script}");
        }
    }
}
