//! A command parses, and cannot do what it says.

use crate::check::Check;
use crate::script::{ScriptLanguage, cmd, powershell};

pub const CHECKS: &[Check] = &[
    Check::Script(ScriptLanguage::PowerShell, |_, script| {
        powershell::commands::faults(script)
    }),
    Check::Script(ScriptLanguage::Cmd, |_, script| {
        cmd::commands::faults(script)
    }),
];
