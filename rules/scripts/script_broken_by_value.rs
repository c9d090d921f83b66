//! An interpolation changes the shape of a command.

use crate::check::{Check, RuleContext};
use crate::script::{Script, ScriptFault, ScriptLanguage, shell};

pub const CHECKS: &[Check] = &[Check::Script(ScriptLanguage::Shell, check_shell)];

fn check_shell(context: &RuleContext, script: &Script) -> Vec<ScriptFault> {
    let mut faults = shell::joined_lines::faults(script, |file| context.sources.whole_text(file));
    if let Some(reading) = script.as_shell() {
        faults.extend_from_slice(&reading.value_faults);
    }
    faults
}
