//! A file is given to a user or group that does not exist yet: cloud-init writes files before it
//! creates users.

use std::collections::HashSet;

use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::{Node, NodeType};
use crate::finding::Severity;
use crate::payload::accounts::names;
use crate::payload::{BootPayload, cloud_config};

/// Users and groups that images usually have already, so that listing them creates nothing.
const IN_THE_IMAGE: [&str; 20] = [
    "root", "default", "adm", "admin", "bin", "core", "daemon", "docker", "lxd", "mail", "netdev",
    "nobody", "nogroup", "staff", "sudo", "sys", "syslog", "users", "wheel", "www-data",
];

pub const CHECKS: &[Check] = &[Check::Payload(check)];

fn check(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let configs: Vec<&Node> = payload.cloud_configs().map(|(_, config)| config).collect();
    // Cloudbase-Init reads no `owner`.
    if configs
        .iter()
        .any(|config| cloud_config::is_for_cloudbase(config) || may_create_them_earlier(config))
    {
        return Vec::new();
    }
    let users = created(&configs, "users");
    let groups = created(&configs, "groups");
    let mut found = Vec::new();
    for file in configs
        .iter()
        .flat_map(|config| config.items_of("write_files"))
    {
        let Some(owner) = file.get("owner") else {
            continue;
        };
        let Some(name) = owner.known_text() else {
            continue;
        };
        let (user, group) = name.split_once(':').unwrap_or((name, ""));
        let is_created_later =
            users.contains(user) || users.contains(group) || groups.contains(group);
        if let Some(fact) = numeric_owner(context, user, group) {
            found.push(Diagnosis::new(fact, "Use names, or run chown in runcmd").at(owner.span()));
        } else if may_be_deferred(file) {
            continue;
        } else if is_created_later {
            let fact = format!(
                "{} gives a file to {}, which the same configuration creates only after files are written",
                context.name,
                owner.quote("an owner")
            );
            found.push(Diagnosis::new(fact, "Set `defer: true` on the file").at(owner.span()));
        } else {
            found.extend(default_user(context, owner, user));
        }
    }
    found
}

/// cloud-init looks both up by name (`chownbyname` in util.py).
fn numeric_owner(context: &RuleContext, user: &str, group: &str) -> Option<String> {
    let is_number = |name: &str| name.trim().parse::<u32>().is_ok();
    if !is_number(user) && !is_number(group) {
        return None;
    }
    Some(format!(
        "{} gives a file's owner as a number, which cloud-init looks up as a name and does not find",
        context.name
    ))
}

/// cloud-init creates the default user too, unless the image was built with it.
fn default_user(context: &RuleContext, owner: &Node, user: &str) -> Option<Diagnosis> {
    let machine = context.machine();
    let is_ubuntu = user == "ubuntu"
        && machine
            .family()
            .is_none_or(|family| family.name == "ubuntu");
    let is_certain = is_ubuntu && machine.default_user.as_deref() == Some(user);
    if !is_ubuntu && machine.default_user.as_deref() != Some(user) {
        return None;
    }
    let fact = format!(
        "{} gives a file to {}, and on a stock image cloud-init creates that user only after files are written",
        context.name,
        owner.quote("the default user")
    );
    let severity = if is_certain {
        Severity::Warning
    } else {
        Severity::Notice
    };
    Some(
        Diagnosis::new(fact, "Set `defer: true` on the file")
            .at(owner.span())
            .at_most(severity)
            .on_machine(machine),
    )
}

fn may_create_them_earlier(config: &Node) -> bool {
    config.get("cloud_init_modules").is_some() || config.get("bootcmd").is_some_and(adds_an_account)
}

fn adds_an_account(command: &Node) -> bool {
    let text = command.text().unwrap_or_default();
    ["useradd", "adduser", "groupadd", "addgroup"]
        .iter()
        .any(|program| text.contains(program))
        || command.children().any(adds_an_account)
}

fn may_be_deferred(file: &Node) -> bool {
    let Some(defer) = file.get("defer") else {
        return file.is_open;
    };
    let text = defer.text().unwrap_or_default().to_lowercase();
    defer.ty != NodeType::Null && !["false", "no", "off", "0"].contains(&text.as_str())
}

/// The names under `users` or `groups` that the image does not have.
fn created<'a>(configs: &[&'a Node], key: &str) -> HashSet<&'a str> {
    let listed = configs
        .iter()
        .filter_map(|config| config.get(key))
        .flat_map(names);
    listed.filter(|name| !IN_THE_IMAGE.contains(name)).collect()
}
