//! A script waits for something that waits for the script.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::BootPayload;
use crate::script::shell::{self, deadlocks};

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    if payload.cloud_init_parts().is_empty() {
        return Vec::new();
    }
    let mut late_units = late_units(payload);
    let family = context.machine().family();
    let is_ecs_late = match family {
        Some(family) => family.has_late_ecs_unit && !reorders_ecs(payload),
        // It is most likely ECS-optimized, unless it gets the package for other distributions.
        None => !reorders_ecs(payload) && !payload.texts().any(|it| it.contains("amazon-ecs-init")),
    };
    if is_ecs_late {
        late_units.push("ecs".to_owned());
    }
    let mut found = Vec::new();
    for script in payload.scripts() {
        let mut faults = deadlocks::faults(script, &late_units);
        if is_ecs_late && family.is_some() {
            faults.extend(deadlocks::waits_for_ecs_agent(script));
        }
        found.extend(faults.iter().map(|fault| context.in_script(script, fault)));
    }
    found
}

/// The usual way round the deadlock is to take the ordering out of the unit, with `sed`.
fn reorders_ecs(payload: &BootPayload) -> bool {
    let edits_unit = |line: &str| {
        line.contains("cloud-final")
            && line.contains("/ecs.service")
            && !line.trim_start().starts_with('#')
    };
    payload
        .texts()
        .any(|text| text.contains("cloud-final") && text.lines().any(edits_unit))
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
