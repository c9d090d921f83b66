//! A script reads EC2's metadata with no token, on an instance that requires one.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::machine::MetadataService;
use crate::payload::BootPayload;
use crate::script::shell::metadata;

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let machine = context.machine();
    let (setting, requirement) = match machine.metadata {
        MetadataService::TokensRequired(span) => (span, "http_tokens requires one"),
        MetadataService::TokensRequiredByImage(span) => (span, "its image requires one by default"),
        _ => return Vec::new(),
    };
    let mut found = Vec::new();
    for script in payload.scripts() {
        for fault in metadata::faults(script, requirement) {
            let diagnosis = context.in_script(script, &fault);
            found.push(
                diagnosis
                    .related(setting, "tokens are required here")
                    .on_machine(machine),
            );
        }
    }
    found
}
