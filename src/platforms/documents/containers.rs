//! What ECS demands of a task's containers together. Their fields' types are in the sink's schema.
//!
//! The source is botocore's model of `RegisterTaskDefinition`, and the errors that it returns.

use std::collections::HashSet;

use super::related::TaskDefinition;
use super::{Complaint, DocumentValues, known_string, unfilled_template};
use crate::document::{Node, NodeType};

pub(super) fn complaints<'d>(root: &'d Node, related: &DocumentValues) -> Vec<Complaint<'d>> {
    if root.ty != NodeType::List {
        return Vec::new();
    }
    let mut found: Vec<Complaint> = no_essential_container(root).into_iter().collect();
    let mut names = HashSet::new();
    let mut are_names_known = !root.is_open;
    for container in root.items() {
        if container.ty == NodeType::Null {
            let remedy = "Leave it out, as with `[for c in ... : c if c != null]`";
            found.push(Complaint::new(
                container,
                "a container is null, which the provider refuses",
                remedy,
            ));
        }
        let name = field(container, "name");
        are_names_known &= name.and_then(known_string).is_some();
        if let Some(name) = name.filter(|name| name.is_string())
            && !names.insert(name.text())
        {
            let problem = format!(
                "two containers are named {}, and ECS needs each to differ",
                name.quote("alike")
            );
            found.push(Complaint::new(name, problem, "Rename one"));
        }
        found.extend(field(container, "image").and_then(|image| unfilled_template("image", image)));
        found.extend(secrets_in_environment(container));
        if let Some(task) = &related.task {
            found.extend(ports(container, task));
            found.extend(volumes(container, task));
        }
    }
    if are_names_known {
        for name in root
            .items()
            .flat_map(|container| fields_of(container, "dependsOn", "containerName"))
        {
            if known_string(name).is_some() && !names.contains(&name.text()) {
                let problem = format!(
                    "a container depends on {}, which the task lacks, so ECS refuses it",
                    name.quote("another")
                );
                found.push(Complaint::new(
                    name,
                    problem,
                    "Name one of the task's containers",
                ));
            }
        }
    }
    found
}

fn field<'d>(object: &'d Node, key: &str) -> Option<&'d Node> {
    object
        .get_in_any_case(key)
        .filter(|value| value.ty != NodeType::Null)
}

fn entries_of<'d>(container: &'d Node, list: &str) -> impl Iterator<Item = &'d Node> + use<'d> {
    field(container, list).into_iter().flat_map(Node::items)
}

/// One field of each entry of a list.
fn fields_of<'d>(
    container: &'d Node,
    list: &str,
    key: &'static str,
) -> impl Iterator<Item = &'d Node> + use<'d> {
    entries_of(container, list).filter_map(move |entry| field(entry, key))
}

fn no_essential_container(containers: &Node) -> Option<Complaint<'_>> {
    let mut last = None;
    for container in containers.items() {
        // A container that does not say is essential.
        last =
            Some(field(container, "essential").filter(|flag| flag.known_text() == Some("false"))?);
    }
    if containers.is_open {
        return None;
    }
    Some(match last {
        Some(flag) => Complaint::new(
            flag,
            "no container is essential, and ECS needs one that is",
            "Set `essential` to true on one",
        ),
        None => Complaint::new(
            containers,
            "there is no container, and ECS needs one",
            "Add one",
        )
        .placeholder_if(true),
    })
}

fn secrets_in_environment(container: &Node) -> Vec<Complaint<'_>> {
    let plain: HashSet<&str> = fields_of(container, "environment", "name")
        .filter_map(known_string)
        .collect();
    let mut found = Vec::new();
    for name in fields_of(container, "secrets", "name") {
        if known_string(name).is_some_and(|name| plain.contains(name)) {
            let problem = format!(
                "{} is in both `environment` and `secrets`, which ECS refuses",
                name.quote("a name")
            );
            found.push(Complaint::new(name, problem, "Remove it from one"));
        }
    }
    found
}

fn ports<'d>(container: &'d Node, task: &TaskDefinition) -> Vec<Complaint<'d>> {
    let Some(mode @ ("awsvpc" | "host")) = task.network_mode.as_str() else {
        return Vec::new();
    };
    let number = |port: &Node| {
        port.known_text()?
            .parse::<u32>()
            .ok()
            .filter(|number| *number > 0)
    };
    let mut found = Vec::new();
    for mapping in entries_of(container, "portMappings") {
        if let (Some(host), Some(own)) =
            (field(mapping, "hostPort"), field(mapping, "containerPort"))
            && number(host)
                .zip(number(own))
                .is_some_and(|(host, own)| host != own)
        {
            let problem = format!(
                "`hostPort` differs from `containerPort`, which ECS refuses in the network mode {mode}"
            );
            found.push(Complaint::new(host, problem, "Remove `hostPort`"));
        }
    }
    found
}

fn volumes<'d>(container: &'d Node, task: &TaskDefinition) -> Vec<Complaint<'d>> {
    let Some(volumes) = &task.volumes else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for source in fields_of(container, "mountPoints", "sourceVolume") {
        if known_string(source).is_some_and(|name| !volumes.iter().any(|volume| volume == name)) {
            let problem = format!(
                "{} is not a volume of the task, so ECS refuses it",
                source.quote("a mount's source")
            );
            found.push(
                Complaint::new(source, problem, "Add a `volume` block with that name")
                    .placeholder_if(true),
            );
        }
    }
    found
}
