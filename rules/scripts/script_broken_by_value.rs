//! An interpolation changes the shape of a command.

use crate::check::{Check, RuleContext};
use crate::script::{Script, ScriptFault, ScriptLanguage, cmd, powershell, shell};

pub const CHECKS: &[Check] = &[
    Check::Script(ScriptLanguage::Shell, check_shell),
    Check::Script(ScriptLanguage::PowerShell, |context, script| {
        powershell::values::faults(script, |file| context.sources.whole_text(file))
    }),
    Check::Script(ScriptLanguage::Cmd, |_, script| cmd::values::faults(script)),
];

fn check_shell(context: &RuleContext, script: &Script) -> Vec<ScriptFault> {
    let mut faults = shell::joined_lines::faults(script, |file| context.sources.whole_text(file));
    if let Some(reading) = script.as_shell() {
        faults.extend_from_slice(&reading.value_faults);
    }
    faults
}
