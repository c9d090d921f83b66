//! Tells the text that a shell script only shows to a reader from the text that it acts on.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::regions::pipelines;

/// Programs that print, and the words in the names that people give to functions that do.
const PRINTERS: [&str; 22] = [
    "banner", "debug", "die", "echo", "err", "error", "fail", "fatal", "header", "info", "log",
    "logger", "message", "msg", "ok", "print", "printf", "say", "step", "success", "warn",
    "warning",
];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// What can stand before a command's name: keywords, a function's head, a `case` pattern.
static PREAMBLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:(?:(?:then|else|do|sudo|local|readonly|function +\w+|[^\s(=]+ *\(\)|[^\s(=]+\)|\{)\s|\()\s*)*",
    )
});
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([A-Za-z_][A-Za-z0-9_]*)="));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{?([A-Za-z_][A-Za-z0-9_]*)"));
/// Quoted text is matched too, so that a `>` in it is passed over.
static REDIRECTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\\.|"(?:[^"\\]|\\.)*"|'[^']*'|>+\s*(\S+)"#));
static FILE_FOR_READERS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^&|/dev/|(?:^|[^a-z])(?:logs?|logfile|motd|readme)(?:[^a-z]|$)|/etc/issue|banner|\.md\b",
    )
});

/// For each pipeline of a script, where it starts and whether it only prints.
pub struct PrintedText(Vec<(usize, bool)>);

impl PrintedText {
    pub fn of(script: &str) -> Self {
        let pipelines = pipelines(script);
        let mut verdicts = Vec::new();
        let mut assignments = Vec::new();
        let (mut printed, mut acted_on) = (HashSet::new(), HashSet::new());
        for (index, pipeline) in pipelines.iter().enumerate() {
            let commands: Vec<&str> = pipeline
                .commands
                .iter()
                .map(|range| without_preamble(&script[range.clone()]))
                .collect();
            let only_prints = commands.iter().all(|command| only_prints(command));
            verdicts.push((pipeline.start, only_prints));
            if let [command] = commands[..] {
                assignments.extend(captured(&ASSIGNMENT, command).map(|name| (index, name)));
            }
            // This takes in its here-documents.
            let end = pipelines
                .get(index + 1)
                .map_or(script.len(), |next| next.start);
            let variables = captured(&VARIABLE, &script[pipeline.start..end]);
            if only_prints {
                printed.extend(variables);
            } else {
                acted_on.extend(variables);
            }
        }
        for (index, name) in assignments {
            verdicts[index].1 = printed.contains(name) && !acted_on.contains(name);
        }
        Self(verdicts)
    }

    pub fn holds(&self, offset: usize) -> bool {
        let started = self.0.partition_point(|(start, _)| *start <= offset);
        self.0[..started].last().is_some_and(|(_, prints)| *prints)
    }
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

fn captured<'t>(pattern: &Regex, text: &'t str) -> impl Iterator<Item = &'t str> {
    let found = pattern.captures_iter(text);
    found.filter_map(|groups| Some(groups.get(1)?.as_str()))
}

fn without_preamble(command: &str) -> &str {
    let length = PREAMBLE.find(command).map_or(0, |preamble| preamble.end());
    &command[length..]
}

fn only_prints(command: &str) -> bool {
    let mut words = command.split_whitespace();
    let prints = match words.next() {
        None | Some("cat" | "systemd-cat" | "wall") => true,
        Some("tee") => {
            words.all(|word| word.starts_with(['-', '<', '>']) || is_file_for_readers(word))
        }
        Some(program) => !ASSIGNMENT.is_match(program) && is_printer(program),
    };
    prints && captured(&REDIRECTION, command).all(is_file_for_readers)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_printed(script: &str) -> bool {
        PrintedText::of(script).holds(script.find('✓').unwrap())
    }

    #[test]
    fn text_for_a_terminal_or_a_log_is_printed() {
        let scripts = [
            "echo ✓",
            "mkdir /a && echo \"a > b; ✓ $(date | cut -c1)\" >&2 # > /etc/a",
            "if true; then printf '✓\\n' | tee -a \"$LOG_FILE\"; fi",
            "echo ✓ >> /var/log/boot 2>&1",
            "done() { log_info ✓; }",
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
