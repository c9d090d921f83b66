//! A script reads a variable that nothing sets.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::BootPayload;
use crate::script::shell::variables::{self, VariableSources};
use crate::script::{ScriptLanguage, cmd, powershell};

pub const CHECKS: &[Check] = &[
    Check::Payload(check_shell),
    Check::Script(ScriptLanguage::PowerShell, |_, script| {
        powershell::variables::faults(script)
    }),
    Check::Script(ScriptLanguage::Cmd, |_, script| {
        cmd::values::unset_variables(script)
    }),
];

fn check_shell(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let sources = VariableSources {
        is_under_cloud_init: !payload.cloud_init_parts().is_empty()
            && !payload.sink.may_be_for_people,
        payload: payload.texts().collect(),
    };
    let mut found = Vec::new();
    for script in payload.scripts() {
        let faults = variables::faults(script, &sources);
        found.extend(faults.iter().map(|fault| context.in_script(script, fault)));
    }
    found
}
