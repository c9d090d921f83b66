//! A Harvester machine names a key pair that the provider does not find in its user data.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::platforms::harvester::{HarvesterVm, KeyMismatch};

pub const CHECKS: &[Check] = &[Check::KeyPairNames(check)];

fn check(context: &RuleContext, machine: &HarvesterVm) -> Vec<Diagnosis> {
    let Some(release) = context.release else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for unmatched in machine.unmatched_keys(&release.version) {
        let (problem, remedy) = match unmatched.mismatch {
            // `ssh_key_newline` reports this.
            KeyMismatch::DiffersInWhiteSpace => continue,
            KeyMismatch::Missing => (
                "the user data does not list it",
                "Add the whole line, with its comment, under ssh_authorized_keys",
            ),
            KeyMismatch::NoCloudInitBlock => (
                "the machine has no cloudinit block",
                "Add one whose user data lists the key under ssh_authorized_keys",
            ),
            KeyMismatch::Compressed => (
                "the provider cannot look for it in compressed user data",
                "Do not compress the user data",
            ),
        };
        let fact = format!(
            "{} names a key, but {problem}, so apply fails",
            context.name
        );
        found.push(
            Diagnosis::new(fact, remedy)
                .at(unmatched.user_data)
                .related(unmatched.key, "the key"),
        );
    }
    found
}
