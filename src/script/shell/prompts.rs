//! Package managers that ask a question, when nobody is there to answer.

use super::invocation::{ProgramCall, short_options};
use super::{ShellCommand, ShellWord};
use crate::finding::Severity;
use crate::script::{Script, ScriptFault, Timing};

struct Prompter {
    programs: &'static [&'static str],
    /// The subcommands that ask before they change anything.
    asking: &'static [&'static str],
    /// The options that answer, or that make it change nothing. The usual one is first.
    answers: &'static [&'static str],
    /// Quiet level 2 answers too.
    has_quiet_levels: bool,
    /// Its options whose value is the next word.
    with_values: &'static [&'static str],
    /// Settings that answer for every call.
    settings: &'static [&'static str],
}

/// From apt-get(8), dnf(8), yum(8), zypper(8) and tdnf's parseargs.c.
#[rustfmt::skip]
static PROMPTERS: [Prompter; 3] = [
    Prompter {
        programs: &["apt-get", "apt"],
        asking: &["install", "upgrade", "dist-upgrade", "full-upgrade", "remove", "purge", "autoremove", "build-dep"],
        answers: &["-y", "--yes", "--assume-yes", "-s", "--simulate", "--dry-run", "--just-print", "--recon", "--no-act", "--assume-no", "--print-uris", "--trivial-only", "-h", "--help"],
        has_quiet_levels: true,
        with_values: &["-o", "-t", "-c", "--option"],
        settings: &["assume-yes", "apt::get::simulate", "quiet \"2", "apt_config", "alias apt"],
    },
    Prompter {
        programs: &["yum", "dnf", "tdnf"],
        asking: &["install", "update", "upgrade", "remove", "erase", "groupinstall", "localinstall", "reinstall", "downgrade", "autoremove", "distro-sync", "swap"],
        answers: &["-y", "--assumeyes", "--assumeno", "--downloadonly", "-h", "--help"],
        has_quiet_levels: false,
        with_values: &["-c", "-d", "-e", "-x", "--enablerepo", "--disablerepo"],
        settings: &["assumeyes=", "assumeyes =", "alias yum", "alias dnf"],
    },
    Prompter {
        programs: &["zypper"],
        asking: &["install", "in", "update", "up", "remove", "rm", "dist-upgrade", "dup", "patch"],
        answers: &["-y", "-n", "--non-interactive", "--no-confirm", "-h", "--help"],
        has_quiet_levels: false,
        with_values: &["-c", "-R", "--root"],
        settings: &["alias zypper"],
    },
];

/// Packages that put a debconf question of high priority when they are installed.
const ASKING_PACKAGES: [&str; 14] = [
    "iptables-persistent",
    "keyboard-configuration",
    "krb5-kdc",
    "krb5-user",
    "libnss-ldap",
    "libnss-ldapd",
    "libpam-ldap",
    "mailutils",
    "nslcd",
    "phpmyadmin",
    "postfix",
    "slapd",
    "tshark",
    "wireshark",
];

/// The starts of the names of common packages that need others, which no usual image has. From the
/// dependencies in Debian 12, apart from Docker's, Kubernetes' and MongoDB's own packages.
#[rustfmt::skip]
const PACKAGES_WITH_NEEDS: &[&str] = &[
    "ansible", "apache2", "awscli", "build-essential", "certbot", "default-j", "docker-ce",
    "docker-compose", "docker.io", "fail2ban", "gcc", "golang", "haproxy", "iptables-persistent",
    "kubeadm", "libapache2", "mariadb", "maven", "mongodb", "mysql", "nfs-", "nginx", "nmap",
    "nodejs", "npm", "openjdk", "openvpn", "php", "podman", "postfix", "postgresql", "python-pip",
    "python3-pip", "python3-venv", "rabbitmq", "redis", "ruby-full", "squid", "strongswan",
    "tomcat", "wireguard",
];

/// The ends of the names of their parts, which often need nothing.
const PARTS: [&str; 7] = [
    "-base", "-common", "-data", "-dev", "-doc", "-plugin", "-tools",
];

/// Packages whose makers have a build that needs nothing, with a word of its repository's address.
const SELF_CONTAINED: [(&str, &str); 2] = [("nginx", "nginx.org"), ("nodejs", "nodesource")];

/// `mentions` says whether the payload holds some words anywhere, in any case.
pub fn faults(script: &Script, mentions: impl Fn(&str) -> bool) -> Vec<ScriptFault> {
    let Some(tree) = script.shell_tree() else {
        return Vec::new();
    };
    // A person may run it, and answer.
    if script.launch.timing == Timing::Unknown {
        return Vec::new();
    }
    let mut faults = Vec::new();
    let mut dialogs = Vec::new();
    for prompter in &PROMPTERS {
        let mut unanswered = Vec::new();
        for command in &tree.commands {
            if let Some(call) = tree.call_of(command, prompter.programs)
                && let Some(action) = prompter.asking_subcommand(&call)
            {
                if prompter.is_answered(command, &call) {
                    dialogs.extend(dialog(&call, action));
                } else {
                    let is_last = tree
                        .commands
                        .last()
                        .is_some_and(|last| last.range == command.range);
                    unanswered.push(prompter.fault(&call, action, is_last, &mentions));
                }
            }
        }
        if !unanswered.is_empty() && !prompter.settings.iter().any(|words| mentions(words)) {
            faults.append(&mut unanswered);
        }
    }
    // One setting mends them all.
    if let Some(first) = dialogs.into_iter().next()
        && !["debian_frontend", "debconf"].into_iter().any(mentions)
    {
        faults.push(first);
    }
    faults
}

impl Prompter {
    fn asking_subcommand<'c>(&self, call: &ProgramCall<'c>) -> Option<&'c ShellWord> {
        let mut words = call.arguments.iter();
        while let Some(word) = words.next() {
            if self.with_values.contains(&&*word.text) {
                words.next();
            } else if !word.text.starts_with('-') && !["group", "module"].contains(&&*word.text) {
                return self.asking.contains(&&*word.text).then_some(word);
            }
        }
        None
    }

    fn is_answered(&self, command: &ShellCommand, call: &ProgramCall) -> bool {
        let is_very_quiet = self.has_quiet_levels && self.quiet_level(call) > 1;
        let is_answer = |letter: char| self.answers.contains(&&*format!("-{letter}"));
        let answers = |word: &ShellWord| {
            // Long options may be shortened.
            let is_prefix = |option: &&str| word.text.len() > 4 && option.starts_with(&word.text);
            word.may_be_option()
                || self.answers.contains(&&*word.text)
                || self.letters(word).chars().any(is_answer)
                || self.answers.iter().any(is_prefix)
                || word.text.to_lowercase().contains("yes")
        };
        command.flow.has_input
            || call.has_letter('y')
            || is_very_quiet
            || call.arguments.iter().any(answers)
    }

    /// The short options in a word, up to one that takes the rest as its value.
    fn letters<'w>(&self, word: &'w ShellWord) -> &'w str {
        let takes_value = |letter: char| self.with_values.contains(&&*format!("-{letter}"));
        let letters = short_options(word);
        &letters[..letters.find(takes_value).unwrap_or(letters.len())]
    }

    /// Each `-q` adds one, and `-q=2` or `-o quiet=2` sets it.
    fn quiet_level(&self, call: &ProgramCall) -> usize {
        let mut level: usize = 0;
        for word in call.arguments {
            let text = word.text.to_lowercase();
            let head = text.trim_end_matches(|c: char| c.is_ascii_digit());
            let name = head.trim_end_matches('=');
            let mentions = if name.ends_with("quiet") || name == "--silent" {
                1
            } else {
                self.letters(word).matches('q').count()
            };
            match text[head.len()..].parse() {
                Ok(number) if mentions > 0 => level = number,
                _ => level = level.saturating_add(mentions),
            }
        }
        level
    }

    /// `is_last` says that no command follows this one.
    fn fault(
        &self,
        call: &ProgramCall,
        action: &ShellWord,
        is_last: bool,
        mentions: &impl Fn(&str) -> bool,
    ) -> ScriptFault {
        let (program, answer) = (call.name(), self.answers[0]);
        // apt goes ahead if it needs nothing but the packages that it was given.
        let is_apt_install = program.starts_with("apt") && action.text == "install";
        let has_needs = |word: &ShellWord| needs_other_packages(&word.text, mentions);
        let may_go_ahead = is_apt_install && !call.operands().any(has_needs);
        let condition = if may_go_ahead {
            " if it needs other packages"
        } else {
            ""
        };
        let problem = format!(
            "runs `{program} {}`, which asks for confirmation{condition}, and nobody is there to answer",
            action.text
        );
        let range = call.program.range.start..action.range.end;
        let fault = ScriptFault::new(range, problem, format!("Add {answer}"));
        // There may be nothing to update, and nothing that follows depends on it.
        let is_final_update = is_last && action.text == "update";
        if may_go_ahead || is_final_update {
            return fault.at_most(Severity::Notice);
        }
        fault
    }
}

fn needs_other_packages(package: &str, mentions: &impl Fn(&str) -> bool) -> bool {
    let is_from_makers = |(name, address): &(&str, &str)| package == *name && mentions(address);
    PACKAGES_WITH_NEEDS
        .iter()
        .any(|start| package.starts_with(start))
        && !PARTS.iter().any(|end| package.ends_with(end))
        && !SELF_CONTAINED.iter().any(is_from_makers)
}

fn dialog(call: &ProgramCall, action: &ShellWord) -> Option<ScriptFault> {
    if !call.name().starts_with("apt") {
        return None;
    }
    let package = call
        .operands()
        .find(|word| ASKING_PACKAGES.contains(&&*word.text));
    let what = match package {
        Some(package) if action.text == "install" => format!("installs {}", package.text),
        _ if action.text.ends_with("upgrade") => "upgrades packages".to_owned(),
        _ => return None,
    };
    let fault = ScriptFault::new(
        call.program.range.start..action.range.end,
        format!(
            "{what} without DEBIAN_FRONTEND, so a package may open a dialog that nobody answers"
        ),
        format!(
            "Put DEBIAN_FRONTEND=noninteractive directly before {}",
            call.name()
        ),
    );
    Some(fault.at_most(Severity::Notice))
}
