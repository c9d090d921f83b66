//! The names of programs that several analyses know.

use super::word::{is_name, leading_name};

/// Commands that are common in boot scripts, and rare as the first word of anything else.
const COMMON_COMMANDS: [&str; 48] = [
    "apk",
    "apt",
    "apt-get",
    "aws",
    "bash",
    "cat",
    "cd",
    "chmod",
    "chown",
    "cp",
    "curl",
    "dnf",
    "docker",
    "echo",
    "export",
    "git",
    "groupadd",
    "gsutil",
    "helm",
    "hostnamectl",
    "iptables",
    "kubectl",
    "ln",
    "mkdir",
    "modprobe",
    "mount",
    "mv",
    "npm",
    "pip",
    "pip3",
    "printf",
    "reboot",
    "rm",
    "sed",
    "service",
    "sleep",
    "snap",
    "sudo",
    "sysctl",
    "systemctl",
    "tar",
    "touch",
    "unzip",
    "useradd",
    "usermod",
    "wget",
    "yum",
    "zypper",
];

pub fn is_shell_name(program: &str) -> bool {
    matches!(program, "sh" | "bash" | "dash" | "ash" | "ksh" | "zsh")
}

pub fn is_common_command(word: &str) -> bool {
    COMMON_COMMANDS.contains(&word)
}

/// Whether a line evidently starts with a command and its arguments.
pub fn starts_with_command(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let is_common = words.next().is_some_and(is_common_command);
    is_common
        && words
            .next()
            .is_some_and(|word| !word.starts_with(['=', '{']))
}

/// Whether a word starts as `NAME=` does.
pub fn is_assignment(word: &str) -> bool {
    let name = leading_name(word);
    is_name(name) && word[name.len()..].starts_with('=')
}
