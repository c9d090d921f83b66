//! A package manager asks a question, and nobody is there to answer.

use std::cell::LazyCell;

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::BootPayload;
use crate::script::shell::prompts;

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let whole = LazyCell::new(|| payload.texts().collect::<String>().to_lowercase());
    let mut found = Vec::new();
    for script in payload.scripts() {
        let faults = prompts::faults(script, |words| whole.contains(words));
        found.extend(faults.iter().map(|fault| context.in_script(script, fault)));
    }
    found
}
