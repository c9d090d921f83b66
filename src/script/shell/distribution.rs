//! Calls of a package manager that the machine's image lacks.

use std::collections::HashSet;

use super::invocation::ProgramCall;
use super::{ShellCommand, ShellTree};
use crate::script::{Script, ScriptFault, Timing};

#[rustfmt::skip]
const PACKAGE_MANAGERS: [&str; 9] = [
    "apt", "apt-get", "dpkg", "yum", "dnf", "rpm", "zypper", "apk", "amazon-linux-extras",
];

/// What a script reads or runs to learn which system it is on.
#[rustfmt::skip]
const PROBES: [&str; 9] = [
    "-release", "lsb_release", "debian_version", "/etc/issue", "command -v", "which ", "type ", "hash ", "uname",
];

/// `image` is what messages call the machine's family, and `usual` is its own package manager.
pub fn faults(
    script: &Script,
    image: &str,
    usual: Option<&str>,
    is_lacking: impl Fn(&str) -> bool,
) -> Vec<ScriptFault> {
    let Some(tree) = script.shell_tree().filter(|_| script.is_read_whole()) else {
        return Vec::new();
    };
    // It may be written for a container, or for another machine.
    if script.launch.timing == Timing::Unknown || script.launch.is_conditional {
        return Vec::new();
    }
    let mut calls = Vec::new();
    for command in &tree.commands {
        calls.extend(
            tree.call_of(command, &PACKAGE_MANAGERS)
                .map(|call| (command, call)),
        );
    }
    let mut faults = Vec::new();
    let mut reported = Vec::new();
    for (command, call) in &calls {
        let name = call.name();
        if reported.contains(&name) || !is_lacking(name) || tree.is_guarded(command) {
            continue;
        }
        reported.push(name);
        let own = calls.iter().filter(|(_, other)| !is_lacking(other.name()));
        let installed: HashSet<&str> = own.flat_map(|(_, other)| packages(other)).collect();
        let same = calls.iter().filter(|(_, other)| other.name() == name);
        let mut wanted = same.flat_map(|(_, other)| packages(other));
        // A script for several systems may try each manager in turn, for the same package.
        let is_covered = installed.contains(name) || wanted.any(|one| installed.contains(one));
        if is_covered || leaves_other_systems(script, tree, command) {
            continue;
        }
        let remedy = match usual {
            Some(usual) => format!("Use {usual}, or an image that has {name}"),
            None => format!("Run it in a container, or use an image that has {name}"),
        };
        let problem = format!("runs {name}, which {image} does not have");
        faults.push(ScriptFault::new(
            call.program.range.clone(),
            problem,
            remedy,
        ));
    }
    // The script was written for another image, which is one mistake.
    faults.truncate(1);
    faults
}

fn packages<'c>(call: &ProgramCall<'c>) -> impl Iterator<Item = &'c str> + use<'c> {
    let words = call.operands().map(|word| word.text.as_str());
    words
        .skip_while(|word| !matches!(*word, "install" | "add" | "in"))
        .skip(1)
}

/// Whether the script has looked at the system before a command, and may have left.
fn leaves_other_systems(script: &Script, tree: &ShellTree, command: &ShellCommand) -> bool {
    let before = &script.document.text[..command.range.start];
    let mut earlier = tree
        .commands
        .iter()
        .take_while(|other| other.range.start < before.len());
    PROBES.iter().any(|probe| before.contains(probe))
        && earlier.any(|other| matches!(other.name(), "exit" | "return"))
}
