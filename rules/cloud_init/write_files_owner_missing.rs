use std::collections::HashSet;

use crate::check::{Diagnosis, RuleContext};
use crate::payload::cloud_config::{Type, type_of};
use crate::payload::has_hole;
use crate::yaml::Node;

/// Users and groups that images usually have already, so that listing them creates nothing.
const IN_THE_IMAGE: [&str; 20] = [
    "root", "default", "adm", "admin", "bin", "core", "daemon", "docker", "lxd", "mail", "netdev", "nobody", "nogroup",
    "staff", "sudo", "sys", "syslog", "users", "wheel", "www-data",
];

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let configs: Vec<_> = context.cloud_configs().collect();
    let makes_them_earlier = configs.iter().any(|(part, config)| {
        let boot = config.get("bootcmd").map_or("", |commands| &part.document.text[commands.range.clone()]);
        config.get("cloud_init_modules").is_some()
            || ["useradd", "adduser", "groupadd", "addgroup"].iter().any(|command| boot.contains(command))
    });
    let created = |key| {
        configs
            .iter()
            .filter_map(|(_, config)| config.get(key))
            .flat_map(names)
            .filter(|name| !IN_THE_IMAGE.contains(name))
            .collect::<HashSet<&str>>()
    };
    let (users, groups) = (created("users"), created("groups"));
    let mut found = Vec::new();
    for (part, config) in configs.iter().filter(|_| !makes_them_earlier) {
        for file in config.items("write_files").iter().filter(|file| !config.is_open(file) && !may_be_deferred(file)) {
            let Some((owner, text)) = file.get("owner").and_then(|owner| Some((owner, owner.text()?))) else {
                continue;
            };
            let (user, group) = text.split_once(':').unwrap_or((text, ""));
            if !has_hole(text) && (users.contains(user) || users.contains(group) || groups.contains(group)) {
                let shown = part.document.quote(owner.range.clone(), text, "an owner");
                let fact = format!(
                    "{} gives a file to {shown}, which the same configuration creates only after files are written",
                    context.name
                );
                found.push(
                    Diagnosis::new(fact, "Add `defer: true` to the file")
                        .in_document(&part.document, owner.range.clone()),
                );
            }
        }
    }
    found
}

fn may_be_deferred(file: &Node) -> bool {
    let is_false = |value: &Node| {
        type_of(value) == Type::Null
            || value.text().is_some_and(|text| ["false", "no", "off", "0"].contains(&text.to_lowercase().as_str()))
    };
    file.get("defer").is_some_and(|value| !is_false(value))
}

/// The names in `users` or `groups`, which may be a string with commas, a list or a mapping.
fn names(node: &Node) -> Vec<&str> {
    match (node.text(), node.get("name")) {
        (Some(list), _) => list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect(),
        (_, Some(name)) => name.text().into_iter().collect(),
        _ => node
            .items()
            .iter()
            .flat_map(|item| names(item))
            .chain(node.entries().iter().filter_map(|(key, _)| key.text()))
            .collect(),
    }
}
