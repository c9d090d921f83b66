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
    /// Its options whose value is the next word.
    with_values: &'static [&'static str],
    /// Settings that answer for every call.
    settings: &'static [&'static str],
}

/// From apt-get(8), dnf(8), yum(8) and zypper(8).
#[rustfmt::skip]
static PROMPTERS: [Prompter; 3] = [
    Prompter {
        programs: &["apt-get", "apt"],
        asking: &["install", "upgrade", "dist-upgrade", "full-upgrade", "remove", "purge", "autoremove", "build-dep"],
        answers: &["-y", "--yes", "--assume-yes", "-qq", "-q=2", "-q2", "--quiet=2", "-s", "--simulate", "--dry-run", "--just-print", "--assume-no", "--print-uris", "--trivial-only", "--help"],
        with_values: &["-o", "-t", "-c", "--option"],
        settings: &["assume-yes", "apt_config", "alias apt"],
    },
    Prompter {
        programs: &["yum", "dnf", "tdnf"],
        asking: &["install", "update", "upgrade", "remove", "erase", "groupinstall", "localinstall", "reinstall", "downgrade", "autoremove", "distro-sync", "swap"],
        answers: &["-y", "--assumeyes", "--assumeno", "--help"],
        with_values: &["-c", "-d", "-e", "-x", "--enablerepo", "--disablerepo"],
        settings: &["assumeyes=", "assumeyes =", "alias yum", "alias dnf"],
    },
    Prompter {
        programs: &["zypper"],
        asking: &["install", "in", "update", "up", "remove", "rm", "dist-upgrade", "dup", "patch"],
        answers: &["-y", "-n", "--non-interactive", "--no-confirm", "--help"],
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

/// The starts of the names of common packages that need others, which no usual image has.
#[rustfmt::skip]
const PACKAGES_WITH_NEEDS: &[&str] = &[
    "ansible", "apache2", "awscli", "build-essential", "certbot", "cifs-utils", "default-j",
    "docker", "fail2ban", "gcc", "golang", "haproxy", "iptables-persistent", "jenkins", "jq",
    "kubeadm", "libapache2", "mariadb", "maven", "mongodb", "mysql", "nfs-", "nginx", "nmap",
    "nodejs", "npm", "openjdk", "openvpn", "php", "podman", "postfix", "postgresql", "python-pip",
    "python3-pip", "python3-venv", "rabbitmq", "redis", "ruby", "squid", "strongswan", "tomcat",
    "wireguard",
];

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
                    unanswered.push(prompter.fault(&call, action, is_last));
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
        let quiets = call
            .arguments
            .iter()
            .map(|word| short_options(word).matches('q').count());
        let is_very_quiet = self.answers.contains(&"-qq") && quiets.sum::<usize>() > 1;
        let answers = |word: &ShellWord| {
            // Long options may be shortened.
            let is_prefix = |option: &&str| word.text.len() > 4 && option.starts_with(&word.text);
            word.may_be_option()
                || self.answers.contains(&&*word.text)
                || self.answers.iter().any(is_prefix)
                || word.text.to_lowercase().contains("yes")
        };
        command.flow.has_input
            || call.has_letter('y')
            || is_very_quiet
            || call.arguments.iter().any(answers)
    }

    /// `is_last` says that no command follows this one.
    fn fault(&self, call: &ProgramCall, action: &ShellWord, is_last: bool) -> ScriptFault {
        let (program, answer) = (call.name(), self.answers[0]);
        // apt goes ahead if it needs nothing but the packages that it was given.
        let is_apt_install = program.starts_with("apt") && action.text == "install";
        let has_needs = |word: &ShellWord| {
            let mut known = PACKAGES_WITH_NEEDS.iter();
            known.any(|start| word.text.starts_with(start))
        };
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
