//! What a file's name says about it.

use std::collections::HashSet;
use std::ffi::OsStr;

use crate::source::FileEntry;

const ENDINGS: [&str; 4] = [".tf", ".tf.json", ".tofu", ".tofu.json"];

/// The name without its ending, and the ending.
fn split(name: &OsStr) -> Option<(&[u8], &'static str)> {
    let name = name.as_encoded_bytes();
    if name.starts_with(b".") {
        return None;
    }
    ENDINGS
        .into_iter()
        .find_map(|ending| Some((name.strip_suffix(ending.as_bytes())?, ending)))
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

fn without_json(name: &OsStr) -> &[u8] {
    let name = name.as_encoded_bytes();
    name.strip_suffix(b".json").unwrap_or(name)
}

pub fn is_values_file(name: &OsStr) -> bool {
    without_json(name).ends_with(b".tfvars")
}

/// Whether this is the file of values that Terraform loads before all others.
pub fn is_default_values_file(name: &OsStr) -> bool {
    without_json(name) == b"terraform.tfvars"
}

/// Whether Terraform loads this file of values without being told to.
pub fn is_automatic_values_file(name: &OsStr) -> bool {
    is_default_values_file(name) || without_json(name).ends_with(b".auto.tfvars")
}

/// Whether Terraform reads a file of this name by itself.
pub fn is_loaded_by_default(name: &OsStr) -> bool {
    is_configuration(name) || is_automatic_values_file(name)
}

/// The configuration files that count: as in OpenTofu, `x.tofu` replaces `x.tf`.
pub fn in_effect(files: &[FileEntry]) -> impl Iterator<Item = &FileEntry> {
    let present: HashSet<_> = files.iter().filter_map(|file| split(&file.name)).collect();
    files.iter().filter(move |file| match split(&file.name) {
        Some((stem, ".tf")) => !present.contains(&(stem, ".tofu")),
        Some((stem, ".tf.json")) => !present.contains(&(stem, ".tofu.json")),
        Some(_) => true,
        None => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_has_its_roles() {
        let tests = [
            ("configuration", is_configuration as fn(&OsStr) -> bool),
            ("json", is_json),
            ("override", is_override),
            ("values", is_values_file),
            ("automatic", is_automatic_values_file),
            ("default", is_default_values_file),
        ];
        let cases = [
            ("main.tf", "configuration"),
            ("main.tofu.json", "configuration json"),
            ("override.tf", "configuration override"),
            ("a_override.tf.json", "configuration json override"),
            ("a-override.tf", "configuration"),
            (".hidden.tf", ""),
            ("main.tf.bak", ""),
            ("prod.tfvars", "values"),
            ("a.auto.tfvars.json", "json values automatic"),
            ("terraform.tfvars", "values automatic default"),
        ];
        for (name, expected) in cases {
            let roles: Vec<_> = tests
                .iter()
                .filter(|(_, has)| has(name.as_ref()))
                .map(|(role, _)| *role)
                .collect();
            assert_eq!(roles.join(" "), expected, "{name}");
        }
    }

    #[test]
    fn a_tofu_file_replaces_only_its_namesake() {
        let names = [
            "a.tf",
            "a.tofu",
            "a.tf.json",
            "b.tf.json",
            "b.tofu.json",
            "c.tfvars",
        ];
        let files = names.map(|name| FileEntry {
            name: name.into(),
            real: name.into(),
        });
        let kept: Vec<_> = in_effect(&files).map(|file| &file.name).collect();
        assert_eq!(kept, ["a.tofu", "a.tf.json", "b.tofu.json"]);
    }
}
