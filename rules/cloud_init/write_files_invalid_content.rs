//! A file that a payload writes does not parse as its path implies.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::BootPayload;
use crate::payload::written_files::written_files;
use crate::wording::excerpt;

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for file in written_files(payload) {
        let name = if file.may_show_path {
            format!("{}, which {} writes,", excerpt(&file.path), context.name)
        } else {
            format!("a file that {} writes", context.name)
        };
        for fault in file.faults() {
            let diagnosis = Diagnosis::new(format!("{name} {}", fault.problem), fault.remedy);
            found.push(diagnosis.in_document(&file.content, fault.range));
        }
    }
    found
}
