//! What is known of cloud-init's `#cloud-config`: its keys, their shapes, and where it lists public
//! keys.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::document::{Node, Schema, from_notation};
use crate::tables;

/// The contents of `rules/data/schemas/cloud_config.hcl`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CloudConfigFacts {
    distinctive: Vec<String>,
    foreign: Vec<String>,
    cloudbase: Vec<String>,
    #[serde(deserialize_with = "from_notation")]
    root: Schema,
}

/// The contents of `rules/data/schemas/cloud_config_documented.hcl`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DocumentedKeys {
    deprecated: BTreeMap<String, String>,
    #[serde(deserialize_with = "from_notation")]
    root: Schema,
}

static DOCUMENTED: LazyLock<DocumentedKeys> = LazyLock::new(|| {
    tables::built_in(include_str!(
        "../../rules/data/schemas/cloud_config_documented.hcl"
    ))
});

static FACTS: LazyLock<CloudConfigFacts> =
    LazyLock::new(|| tables::built_in(include_str!("../../rules/data/schemas/cloud_config.hcl")));

/// What the modules can use.
pub fn schema() -> &'static Schema {
    &FACTS.root
}

/// What cloud-init's validator accepts, which is less.
pub fn documented_schema() -> &'static Schema {
    &DOCUMENTED.root
}

/// The key that replaces a deprecated one.
pub fn successor_of(key: &str) -> Option<&'static str> {
    DOCUMENTED.deprecated.get(key).map(String::as_str)
}

pub fn is_key_of_user(key: &str) -> bool {
    let user = schema().of_members("users");
    user.is_some_and(|user| user.known_keys().any(|known| known == key))
}

/// Whether the document has a key of another agent that also reads YAML, such as Talos or CoreOS.
pub fn is_for_another_program(root: &Node) -> bool {
    FACTS.foreign.iter().any(|key| {
        let Some(value) = root.get(key) else {
            return false;
        };
        // A scalar under one of the other names is more likely a misplaced setting.
        value.text().is_none() || key == "variant" || key == "apiVersion"
    })
}

/// Whether the document is evidently for Cloudbase-Init, the agent for Windows: by the paths of its
/// files or, where they do not tell, by its keys.
pub fn is_for_cloudbase(root: &Node) -> bool {
    let files = root.items_of("write_files").chain(root.get("write_files"));
    let paths: Vec<&str> = files.filter_map(|file| file.get("path")?.text()).collect();
    if paths.iter().any(|path| path.starts_with('/')) {
        return false;
    }
    paths.iter().any(|path| is_windows_path(path))
        || FACTS.cloudbase.iter().any(|key| root.get(key).is_some())
}

fn is_windows_path(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic());
    has_drive || path.contains('\\')
}

/// Whether YAML with no header is evidently meant as cloud-config.
pub fn looks_like_cloud_config(root: &Node) -> bool {
    let keys: Vec<&str> = root
        .entries()
        .iter()
        .filter_map(|entry| entry.key.known_text())
        .collect();
    let known = keys
        .iter()
        .filter(|key| schema().known_keys().any(|known| known == **key))
        .count();
    let has_distinctive_key = FACTS
        .distinctive
        .iter()
        .any(|key| keys.contains(&key.as_str()));
    known * 2 > keys.len() && has_distinctive_key && !is_for_another_program(root)
}

/// The top-level `ssh_authorized_keys`, and each user's.
pub fn authorized_key_lists(root: &Node) -> Vec<&Node> {
    let mut lists: Vec<&Node> = root.get("ssh_authorized_keys").into_iter().collect();
    for user in root.items_of("users").chain(root.get("user")) {
        lists.extend(
            user.get("ssh_authorized_keys")
                .or(user.get("ssh-authorized-keys")),
        );
    }
    lists
}
