//! Commands that wait for cloud-init to finish, in a script that cloud-init waits for.

use std::sync::LazyLock;

use regex::Regex;

use super::invocation::ProgramCall;
use super::{ShellCommand, ShellTree};
use crate::script::{Script, ScriptFault, Timing};

/// The units of cloud-init that are not up until its scripts have ended.
const LATE_UNITS: [&str; 2] = ["cloud-final", "cloud-init.target"];

static LATE_ORDERING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*After\s*=.*(?-u:\b)(cloud-final\.service|cloud-init\.target)")
        .expect("the pattern is valid")
});

/// The name of the unit that a written file orders after cloud-init's last stage.
pub fn late_unit(path: &str, content: &str) -> Option<String> {
    let mut names = path.rsplit('/').take(2);
    let unit = names.find_map(|name| name.trim_end_matches(".d").strip_suffix(".service"))?;
    LATE_ORDERING.is_match(content).then(|| unit.to_owned())
}

/// `late_units` are those that the image or the payload orders after cloud-init.
pub fn faults(script: &Script, late_units: &[String]) -> Vec<ScriptFault> {
    let Some(tree) = script.shell_tree() else {
        return Vec::new();
    };
    if script.launch.timing != Timing::Awaited {
        return Vec::new();
    }
    let awaited = tree
        .commands
        .iter()
        .filter(|command| tree.waits_for(command));
    awaited
        .filter_map(|command| fault(script, tree, command, late_units))
        .collect()
}

/// Loops that wait for the ECS agent's port. It opens only once ecs.service has started.
pub fn waits_for_ecs_agent(script: &Script) -> Vec<ScriptFault> {
    let mut faults = Vec::new();
    let (Some(tree), Timing::Awaited) = (script.shell_tree(), script.launch.timing) else {
        return faults;
    };
    for command in &tree.commands {
        let Some(call) = tree.call_of(command, &["curl", "wget"]) else {
            continue;
        };
        let before = script
            .document
            .start_of_line(command.range.start)
            .trim_start();
        let is_polling = before.starts_with("until ") || before.starts_with("while ! ");
        let asks_agent = call
            .arguments
            .iter()
            .any(|word| word.text.contains(":51678"));
        // A loop that may give up only wastes time.
        let may_give_up = ["break", "exit"]
            .iter()
            .any(|word| script.document.text.contains(word));
        if is_polling && asks_agent && tree.waits_for(command) && !may_give_up {
            faults.push(ScriptFault::new(
                script.document.rest_of_line(call.program.range.start),
                "waits for the ECS agent, which starts after cloud-init, which waits for this script",
                "Move the loop, and what needs it, into a unit that is ordered after ecs.service",
            ));
        }
    }
    faults
}

fn fault(
    script: &Script,
    tree: &ShellTree,
    command: &ShellCommand,
    late_units: &[String],
) -> Option<ScriptFault> {
    const PROGRAMS: [&str; 6] = ["systemctl", "service", "cloud-init", "[", "[[", "test"];
    let call = tree.call_of(command, &PROGRAMS)?;
    if call.is_wrapped_by("timeout") {
        return None;
    }
    let range = script.document.rest_of_line(call.program.range.start);
    let waits = call.has_argument("--wait") || call.has_letter('w');
    let keyword = script
        .document
        .start_of_line(command.range.start)
        .trim_start();
    let is_polling = keyword.starts_with("until ") || keyword.starts_with("while ");
    let is_waiting = match call.name() {
        "cloud-init" => call.has_argument("status") && waits,
        "systemctl" if call.has_argument("is-system-running") => waits,
        "systemctl" | "service" => {
            let unit = started_units(&call).into_iter().find(|unit| {
                LATE_UNITS.contains(unit) || late_units.iter().any(|late| late == unit)
            })?;
            let problem = format!(
                "waits for the unit {} to start, and that is ordered after cloud-init, which waits \
                 for this script",
                crate::wording::excerpt(unit)
            );
            return Some(ScriptFault::new(
                range,
                problem,
                "Start it with systemctl --no-block",
            ));
        }
        _ => is_polling && call.has_argument("/var/lib/cloud/instance/boot-finished"),
    };
    is_waiting.then(|| {
        ScriptFault::new(
            range,
            "waits for the boot to finish, and cloud-init, which is part of it, waits for this script",
            "Remove the wait, or run what needs it in the background",
        )
    })
}

fn started_units<'c>(call: &ProgramCall<'c>) -> Vec<&'c str> {
    let may_not_block = call.arguments.iter().any(|word| word.may_be_option());
    if call.has_argument("--no-block") || may_not_block {
        return Vec::new();
    }
    let words: Vec<&str> = call.operands().map(|word| word.text.as_str()).collect();
    let units = match (call.name(), words.as_slice()) {
        ("service", [_, "start" | "restart"]) => &words[..1],
        ("systemctl", ["start" | "restart" | "reload-or-restart", units @ ..]) => units,
        ("systemctl", ["enable", units @ ..]) if call.has_argument("--now") => units,
        _ => &[],
    };
    units
        .iter()
        .map(|unit| unit.trim_end_matches(".service"))
        .collect()
}
