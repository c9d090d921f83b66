//! A script calls a package manager that the machine's image lacks.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::BootPayload;
use crate::script::shell::distribution;

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let machine = context.machine();
    let Some(family) = machine.family() else {
        return Vec::new();
    };
    let usual = family
        .package_managers
        .iter()
        .flatten()
        .next()
        .map(String::as_str);
    let is_installed = |name: &str| {
        let mut packages = payload
            .cloud_configs()
            .flat_map(|(_, config)| config.items_of("packages"));
        packages.any(|package| package.text() == Some(name))
    };
    let is_lacking = |name: &str| machine.lacks_package_manager(name) && !is_installed(name);
    let mut found = Vec::new();
    for script in payload.scripts() {
        for fault in distribution::faults(script, &family.title, usual, is_lacking) {
            found.push(context.in_script(script, &fault).on_machine(machine));
        }
    }
    found
}
