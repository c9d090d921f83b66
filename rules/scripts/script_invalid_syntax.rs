//! A script does not parse.

use crate::check::{Check, RuleContext};
use crate::script::{Script, ScriptFault, ScriptLanguage};

pub const CHECKS: &[Check] = &[
    Check::Script(ScriptLanguage::Shell, check_shell),
    Check::Script(ScriptLanguage::PowerShell, check_powershell),
];

fn check_shell(_: &RuleContext, script: &Script) -> Vec<ScriptFault> {
    match script.as_shell() {
        Some(reading) => reading.syntax_faults.clone(),
        None => Vec::new(),
    }
}

fn check_powershell(_: &RuleContext, script: &Script) -> Vec<ScriptFault> {
    let fault = script
        .as_powershell()
        .and_then(|reading| reading.syntax_fault.clone());
    fault.into_iter().collect()
}
