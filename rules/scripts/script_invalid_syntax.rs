//! A script does not parse.

use crate::check::{Check, RuleContext};
use crate::script::{Script, ScriptFault, ScriptLanguage};

pub const CHECKS: &[Check] = &[Check::Script(ScriptLanguage::Shell, check_shell)];

fn check_shell(_: &RuleContext, script: &Script) -> Vec<ScriptFault> {
    match script.as_shell() {
        Some(reading) => reading.syntax_faults.clone(),
        None => Vec::new(),
    }
}
