//! What a file's name says about it.

use std::ffi::OsStr;

use crate::source::FileEntry;

const ENDINGS: [&str; 4] = [".tf", ".tf.json", ".tofu", ".tofu.json"];

/// The name without its ending, and the ending.
fn split(name: &OsStr) -> Option<(&[u8], &'static str)> {
    let name = name.as_encoded_bytes();
    let found = ENDINGS.iter().find_map(|ending| Some((name.strip_suffix(ending.as_bytes())?, *ending)));
    found.filter(|_| !name.starts_with(b"."))
}

pub fn is_configuration(name: &OsStr) -> bool {
    split(name).is_some()
}

pub fn is_json(name: &OsStr) -> bool {
    name.as_encoded_bytes().ends_with(b".json")
}

pub fn is_override(name: &OsStr) -> bool {
    split(name).is_some_and(|(stem, _)| stem == b"override" || stem.ends_with(b"_override"))
}

pub fn is_values_file(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    name.strip_suffix(b".json").unwrap_or(name).ends_with(b".tfvars")
}

/// Whether Terraform loads this file of values without being told to.
pub fn is_automatic_values_file(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    let name = name.strip_suffix(b".json").unwrap_or(name);
    name == b"terraform.tfvars" || name.ends_with(b".auto.tfvars")
}

/// The configuration files that count: as in OpenTofu, `x.tofu` replaces `x.tf`.
pub fn in_effect(files: &[FileEntry]) -> impl Iterator<Item = &FileEntry> {
    let of_tofu: Vec<_> =
        files.iter().filter_map(|file| split(&file.name)).filter(|(_, ending)| ending.starts_with(".tofu")).collect();
    files.iter().filter(move |file| match split(&file.name) {
        Some((stem, ".tf")) => !of_tofu.contains(&(stem, ".tofu")),
        Some((stem, ".tf.json")) => !of_tofu.contains(&(stem, ".tofu.json")),
        other => other.is_some(),
    })
}
