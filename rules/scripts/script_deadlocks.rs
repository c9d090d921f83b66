//! A script waits for something that waits for the script.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::BootPayload;
use crate::script::shell::{self, deadlocks};

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    if payload.cloud_init_parts().is_empty() {
        return Vec::new();
    }
    let late_units = late_units(payload);
    let mut found = Vec::new();
    for script in payload.scripts() {
        let mut faults = deadlocks::faults(script, &late_units);
        // On the first Amazon Linux, which has no systemd, the agent starts at once.
        let family = context.machine().family();
        if family.is_some_and(|family| family.name != "amazon_linux_1") {
            faults.extend(deadlocks::waits_for_ecs_agent(script));
        }
        found.extend(faults.iter().map(|fault| context.in_script(script, fault)));
    }
    found
}

/// The units that the payload writes, and orders after cloud-init.
fn late_units(payload: &BootPayload) -> Vec<String> {
    let mut units = Vec::new();
    if !payload.texts().any(|text| text.contains("After")) {
        return units;
    }
    for (_, config) in payload.cloud_configs() {
        for file in config.items_of("write_files") {
            let text = |key| {
                file.get(key)
                    .and_then(|node| node.text())
                    .unwrap_or_default()
            };
            units.extend(deadlocks::late_unit(text("path"), text("content")));
        }
    }
    for file in payload.scripts().iter().flat_map(shell::written_files) {
        units.extend(deadlocks::late_unit(&file.path, &file.content.text));
    }
    units
}
