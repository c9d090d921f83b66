//! A payload's machine, as `inspect` shows it.

use serde_json::{Value, json};

use super::Report;
use crate::machine::{Agent, Machine, MetadataService, Sh};

pub fn as_json(report: &Report, machine: &Machine) -> Option<Value> {
    let image = machine.image.as_ref()?;
    Some(json!({
        "family": image.family.name,
        "title": image.family.title,
        "agent": machine.agent,
        "package_managers": image.family.package_managers,
        "sh": machine.sh(),
        "default_user": machine.default_user,
        "requires_metadata_token": requires_token(machine),
        "evidence": { "name": image.name, "range": report.range(image.span) },
    }))
}

/// `Ubuntu (cloud-init, apt, dash, user ubuntu), by "ubuntu-24.04" at main.tf:3`
pub fn as_line(report: &Report, machine: &Machine) -> Option<String> {
    let image = machine.image.as_ref()?;
    let mut facts: Vec<String> = Vec::new();
    facts.extend(machine.agent.map(Agent::title).map(str::to_owned));
    facts.extend(
        image
            .family
            .package_managers
            .iter()
            .flatten()
            .next()
            .cloned(),
    );
    facts.extend(machine.sh().map(Sh::title).map(str::to_owned));
    facts.extend(
        machine
            .default_user
            .iter()
            .map(|user| format!("user {user}")),
    );
    if requires_token(machine) == Some(true) {
        facts.push("IMDSv2 only".to_owned());
    }
    let mut line = image.family.title.clone();
    if !facts.is_empty() {
        line += &format!(" ({})", facts.join(", "));
    }
    let place = report.place(image.span);
    Some(match &image.name {
        Some(name) => format!("{line}, by \"{name}\" at {place}"),
        None => format!("{line}, by {place}"),
    })
}

fn requires_token(machine: &Machine) -> Option<bool> {
    match machine.metadata {
        MetadataService::TokensRequired(_) | MetadataService::TokensRequiredByImage(_) => {
            Some(true)
        }
        MetadataService::TokensOptional => Some(false),
        MetadataService::Unknown | MetadataService::Disabled(_) => None,
    }
}
