//! The users of a cloud-config that cloud-init cannot create, or that cannot log in. From
//! config/cc_users_groups.py, and `add_user` and `create_user` in distros/__init__.py.

use std::collections::HashSet;

use crate::document::{Node, NodeType, is_hole};
use crate::machine::Machine;

pub struct AccountFault<'a> {
    pub kind: AccountFaultKind,
    /// The value at fault.
    pub node: &'a Node,
}

pub enum AccountFaultKind {
    /// Keys need a home folder, which this setting withholds.
    KeysWithoutHome(&'static str),
    /// `sudo: true`.
    SudoIsNoRule,
    /// useradd makes a group of the user's name, and the configuration has made one already.
    GroupIsCreatedFirst,
    /// The same, for a group of the image.
    GroupIsInImage,
    PrimaryGroupIsMissing,
    PasswordIsNoHash,
    PasswordStaysLocked,
}

/// Users that may be in the image already, and then are not created.
const USUALLY_PRESENT: [&str; 4] = ["root", "default", "ubuntu", "ec2-user"];

/// `others` are all the cloud-configs of the payload.
pub fn account_faults<'a>(
    config: &'a Node,
    others: &[&Node],
    machine: &Machine,
) -> Vec<AccountFault<'a>> {
    let mut faults = Vec::new();
    let sets_passwords_later = others.iter().any(|other| {
        let listed = other
            .get("chpasswd")
            .and_then(|it| it.get("users").or(it.get("list")));
        listed.is_some()
    });
    let may_be_made_earlier = others.iter().any(|other| other.get("bootcmd").is_some());
    let groups: HashSet<&str> = config.get("groups").into_iter().flat_map(names).collect();
    for user in config
        .items_of("users")
        .filter(|user| user.ty == NodeType::Map)
    {
        faults.extend(unusable_setting(user));
        if user.is_open {
            continue;
        }
        if !may_be_made_earlier && !config.is_open {
            faults.extend(group_conflict(user, &groups, machine));
        }
        if !sets_passwords_later {
            faults.extend(useless_password(user));
        }
    }
    faults
}

/// cloud-init takes `-` in a user's keys for `_`.
fn setting<'a>(user: &'a Node, key: &str) -> Option<&'a Node> {
    let value = user.get(key).or_else(|| user.get(&key.replace('_', "-")))?;
    (value.ty != NodeType::Null).then_some(value)
}

fn is_true(value: &Node) -> bool {
    let text = value.text().unwrap_or_default().to_lowercase();
    value.ty == NodeType::Bool && ["true", "yes", "on"].contains(&text.as_str())
}

fn fault(kind: AccountFaultKind, node: &Node) -> Option<AccountFault<'_>> {
    Some(AccountFault { kind, node })
}

fn unusable_setting(user: &Node) -> Option<AccountFault<'_>> {
    if let Some(sudo) = setting(user, "sudo").filter(|sudo| is_true(sudo)) {
        return fault(AccountFaultKind::SudoIsNoRule, sudo);
    }
    let has_entries = |key| setting(user, key).is_some_and(|list| list.items().next().is_some());
    if !has_entries("ssh_authorized_keys") && !has_entries("ssh_import_id") {
        return None;
    }
    ["system", "no_create_home"].into_iter().find_map(|key| {
        let value = setting(user, key).filter(|value| is_true(value))?;
        fault(AccountFaultKind::KeysWithoutHome(key), value)
    })
}

/// `groups` are those that the configuration creates before any user.
fn group_conflict<'a>(
    user: &'a Node,
    groups: &HashSet<&str>,
    machine: &Machine,
) -> Option<AccountFault<'a>> {
    let node = setting(user, "name")?;
    let name = node
        .known_text()
        .filter(|name| !USUALLY_PRESENT.contains(name))?;
    let own_groups = setting(user, "groups");
    let is_created =
        groups.contains(name) || own_groups.is_some_and(|own| names(own).contains(&name));
    let is_in_image = machine
        .family()
        .is_some_and(|family| family.groups.iter().any(|group| group == name));
    if let Some(primary) = setting(user, "primary_group") {
        // cloud-init creates it only for a user that has other groups too.
        let may_exist =
            own_groups.is_some() || !groups.is_empty() || is_in_image || machine.family().is_none();
        if may_exist || primary.text() != Some(name) {
            return None;
        }
        return fault(AccountFaultKind::PrimaryGroupIsMissing, primary);
    }
    if setting(user, "no_user_group").is_some() {
        None
    } else if is_created {
        fault(AccountFaultKind::GroupIsCreatedFirst, node)
    } else if is_in_image {
        fault(AccountFaultKind::GroupIsInImage, node)
    } else {
        None
    }
}

fn useless_password(user: &Node) -> Option<AccountFault<'_>> {
    /// The length of a hash by the oldest method, which has no prefix.
    const DES_LENGTH: usize = 13;
    let is_lock = |text: &str| text.is_empty() || text.starts_with(['!', '*']) || text == "x";
    let (key, password) = ["plain_text_passwd", "hashed_passwd", "passwd"]
        .into_iter()
        .find_map(|key| Some((key, setting(user, key)?)))?;
    let text = password.text().filter(|text| !is_lock(text))?;
    if setting(user, "lock_passwd").is_none() {
        return fault(AccountFaultKind::PasswordStaysLocked, password);
    }
    let may_be_hash = text.starts_with('$') || text.contains(is_hole) || text.len() == DES_LENGTH;
    let is_unlocked = setting(user, "lock_passwd")
        .is_some_and(|lock| lock.ty == NodeType::Bool && !is_true(lock));
    if key == "plain_text_passwd" || may_be_hash || !is_unlocked {
        return None;
    }
    fault(AccountFaultKind::PasswordIsNoHash, password)
}

/// The names under `users` or `groups`, each of which may be a string with commas, a list or a
/// mapping.
pub fn names(node: &Node) -> Vec<&str> {
    if let Some(list) = node.text() {
        return list
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .collect();
    }
    if let Some(name) = node.get("name") {
        return name.text().into_iter().collect();
    }
    let keys = node.entries().iter().filter_map(|entry| entry.key.text());
    node.items().flat_map(names).chain(keys).collect()
}
