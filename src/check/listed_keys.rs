//! The places in a cloud-config that list public keys.

use crate::payload::cloud_config::CloudConfig;
use crate::yaml::Node;

/// The top-level `ssh_authorized_keys`, and each user's.
pub fn lists(config: &CloudConfig) -> impl Iterator<Item = &Node> {
    let users = config.items("users").iter().map(|user| &**user).chain(config.get("user"));
    let of_users = users.filter_map(|user| user.get("ssh_authorized_keys").or_else(|| user.get("ssh-authorized-keys")));
    config.get("ssh_authorized_keys").into_iter().chain(of_users)
}

/// The lines of a GCE `ssh-keys` value that hold something, each with its offset.
pub fn metadata_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text
        .split_inclusive('\n')
        .scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line.trim_end())));
    lines.filter(|(_, line)| !line.is_empty() && !line.trim_start().starts_with('#'))
}

/// The user and the key of a GCE line. A colon in the key's comment does not count.
pub fn split_user(line: &str) -> Option<(&str, &str)> {
    line.split_once(':').filter(|(user, _)| !user.trim().contains(' '))
}
