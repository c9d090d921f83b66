//! A public key ends with a newline, where a platform or a provider takes that for part of the key.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::finding::Severity;
use crate::platforms::harvester::{HarvesterVm, KeyMismatch, TRIMS_FROM};

pub const CHECKS: &[Check] = &[
    Check::AnyValue(refused_newline),
    Check::KeyPairNames(differs_from_user_data),
];

fn refused_newline(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(key) = &context.delivery.text else {
        return Vec::new();
    };
    if !context.sink.refuses.final_newline || !key.known_suffix().ends_with('\n') {
        return Vec::new();
    }
    let fact = format!(
        "{} ends with a newline, which {} is reported to refuse",
        context.name,
        context.sink.platform()
    );
    vec![
        Diagnosis::new(fact, "Wrap it in trimspace()")
            .at_most(Severity::Warning)
            .caused_by(&context.value.origin),
    ]
}

fn differs_from_user_data(context: &RuleContext, machine: &HarvesterVm) -> Vec<Diagnosis> {
    let Some(release) = context.release else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for unmatched in machine.unmatched_keys(&release.version) {
        if unmatched.mismatch != KeyMismatch::DiffersInWhiteSpace {
            continue;
        }
        let fact = format!(
            "a key in {} differs from its copy in the user data by a final newline, so harvester {} fails to find it",
            context.name, release.shown
        );
        let diagnosis = Diagnosis::new(
            fact,
            format!(
                "Wrap the key and its copy in trimspace(), or upgrade harvester to {TRIMS_FROM}"
            ),
        );
        found.push(
            diagnosis
                .at(unmatched.key)
                .related(unmatched.user_data, "the user data"),
        );
    }
    found
}
