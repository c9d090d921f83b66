//! A command parses, and cannot do what it says.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::machine::Sh;
use crate::payload::BootPayload;
use crate::script::{Script, ScriptFault, ScriptLanguage, cmd, powershell, shell};

pub const CHECKS: &[Check] = &[
    Check::Script(ScriptLanguage::Shell, check_first_line),
    Check::Script(ScriptLanguage::Other, check_first_line),
    Check::Script(ScriptLanguage::Shell, check_shell),
    Check::Payload(check_dash),
    Check::Script(ScriptLanguage::PowerShell, |_, script| {
        powershell::commands::faults(script)
    }),
    Check::Script(ScriptLanguage::Cmd, |_, script| {
        cmd::commands::faults(script)
    }),
];

fn check_first_line(_: &RuleContext, script: &Script) -> Vec<ScriptFault> {
    shell::interpreter::faults(script)
}

fn check_shell(context: &RuleContext, script: &Script) -> Vec<ScriptFault> {
    shell::commands::faults(script, &|file| context.sources.whole_text(file))
}

fn check_dash(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let machine = context.machine();
    let is_sh_dash = machine.sh() == Some(Sh::Dash);
    let lacks_pipefail = machine.image.as_ref().is_some_and(|it| it.lacks_pipefail);
    let mut found = Vec::new();
    for script in payload.scripts() {
        for fault in shell::dash::faults(script, is_sh_dash, lacks_pipefail) {
            found.push(context.in_script(script, &fault).on_machine(machine));
        }
    }
    found
}
