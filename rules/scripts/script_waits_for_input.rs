//! A package manager asks a question, and nobody is there to answer.

use std::cell::{LazyCell, RefCell};
use std::collections::HashMap;

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::BootPayload;
use crate::script::shell::prompts;

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let whole = LazyCell::new(|| payload.texts().collect::<String>().to_lowercase());
    // Every script asks about the same few words.
    let answers = RefCell::new(HashMap::new());
    let mentions = |words: &str| {
        let mut answers = answers.borrow_mut();
        *answers
            .entry(words.to_owned())
            .or_insert_with(|| whole.contains(words))
    };
    let mut found = Vec::new();
    for script in payload.scripts() {
        let faults = prompts::faults(script, mentions);
        found.extend(faults.iter().map(|fault| context.in_script(script, fault)));
    }
    found
}
