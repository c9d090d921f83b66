//! A variable file that Terraform does not load by itself, and what its path says of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::substitution::{is_encrypted, is_placeholder, is_template};
use crate::source::{Contents, FileEntry};
use crate::workspace::{Workspace, is_json};

pub struct VariableFile {
    /// Where it was found, which may be a link.
    pub path: PathBuf,
    pub real: PathBuf,
    /// The variables that it sets. For a file that does not parse, those that it seems to.
    pub variables: BTreeSet<String>,
    /// Those of them whose values are still to be filled in.
    pub placeholders: BTreeSet<String>,
    /// What the file is, if Terraform never gets it as it stands.
    pub unfinished_as: Option<&'static str>,
}

impl VariableFile {
    pub fn read(workspace: &Workspace, folder: &Path, entry: &FileEntry) -> Self {
        let mut found = Self {
            path: folder.join(&entry.name),
            real: entry.real.clone(),
            variables: BTreeSet::new(),
            placeholders: BTreeSet::new(),
            unfinished_as: None,
        };
        // The environment reports a file that cannot be read.
        let Ok(file) = workspace.sources.read_named(&entry.real) else {
            return found;
        };
        if is_encrypted(file) {
            found.unfinished_as = Some("encrypted");
            return found;
        }
        let Ok(body) = workspace.values(file, is_json(entry.real.as_os_str())) else {
            found.variables = apparent_variables(file.text());
            found.unfinished_as = is_template(file).then_some("a template");
            return found;
        };
        for attribute in &body.attributes {
            found.variables.insert(attribute.name.to_string());
            if is_placeholder(&attribute.value, &workspace.sources) {
                found.placeholders.insert(attribute.name.to_string());
            }
        }
        found
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Whether it looks like a file for `terraform init -backend-config`.
    pub fn may_configure_backend(&self) -> bool {
        self.variables.contains("key") || self.variables.contains("bucket")
    }
}

/// The names before `=` or `:` on the least indented lines that have one.
fn apparent_variables(text: &str) -> BTreeSet<String> {
    let is_name_character = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    // This leaves enough of UTF-16 to read names.
    let text = text.replace(['\0', '\u{feff}', Contents::SUBSTITUTE], "");
    let mut assignments = Vec::new();
    for line in text.lines() {
        let Some((before, _)) = line.split_once(['=', ':']) else {
            continue;
        };
        let name = before.trim().trim_matches(['{', '"']);
        if !name.is_empty() && name.chars().all(is_name_character) {
            assignments.push((before.len() - before.trim_start().len(), name));
        }
    }
    let least = assignments.iter().map(|(indent, _)| *indent).min();
    assignments.retain(|(indent, _)| Some(*indent) == least);
    assignments
        .iter()
        .map(|(_, name)| (*name).to_owned())
        .collect()
}

/// The words of a name, in lower case.
pub fn words(name: &str) -> BTreeSet<String> {
    let parts = name.split(|c: char| !c.is_alphanumeric());
    parts
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether a file's own name says that it only shows what to fill in.
pub fn is_sample(path: &Path) -> bool {
    const SIGNS: [&str; 9] = [
        "example", "examples", "sample", "samples", "template", "tmpl", "tpl", "dist", "skel",
    ];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    words(&name)
        .iter()
        .any(|word| SIGNS.contains(&word.as_str()))
}

/// Whether a relative path leads into a folder of examples or of inputs for tests.
pub fn enters_samples(relative: &Path) -> bool {
    const FOLDERS: [&str; 8] = [
        "example",
        "examples",
        "sample",
        "samples",
        "templates",
        "tests",
        "testdata",
        "fixtures",
    ];
    let is_such = |name: &std::ffi::OsStr| FOLDERS.iter().any(|it| name.eq_ignore_ascii_case(it));
    relative.iter().any(is_such)
}

/// The folders and the name of a file from where its path leaves that of `root`, without the
/// name's ending.
pub fn steps_from(root: &Path, file: &Path) -> Vec<String> {
    let shared = root.iter().zip(file).take_while(|(a, b)| a == b).count();
    let own = file.iter().skip(shared);
    let mut steps: Vec<String> = own
        .map(|step| step.to_string_lossy().into_owned())
        .collect();
    if let Some(name) = steps.last_mut() {
        for ending in [".json", ".tfvars", ".auto"] {
            name.truncate(name.strip_suffix(ending).unwrap_or(name).len());
        }
    }
    steps
}

/// What the environment of a file is called: its path without the steps that any could have.
pub fn short_name(root: &Path, file: &Path) -> String {
    const GENERAL: [&str; 14] = [
        "config",
        "configs",
        "env",
        "environment",
        "environments",
        "envs",
        "inputs",
        "main",
        "terraform",
        "tfvars",
        "values",
        "variables",
        "vars",
        "workspaces",
    ];
    let steps = steps_from(root, file);
    let mut telling = Vec::new();
    for step in &steps {
        if !GENERAL.contains(&step.as_str()) && !root.ends_with(step) {
            telling.push(step.strip_prefix("terraform.").unwrap_or(step));
        }
    }
    if telling.is_empty() {
        return steps.last().cloned().unwrap_or_default();
    }
    telling.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_environment_is_named_by_what_is_telling_in_its_path() {
        let cases = [
            ("/r/app/prod.tfvars", "prod"),
            ("/r/app/envs/prod.tfvars.json", "prod"),
            ("/r/app/terraform.prod.tfvars", "prod"),
            ("/r/envs/prod/terraform.tfvars", "prod"),
            ("/r/envs/prod/app.auto.tfvars", "prod"),
            ("/r/envs/prod/eu/network.tfvars", "prod/eu/network"),
            ("/r/app/config/values.tfvars", "values"),
        ];
        for (file, expected) in cases {
            assert_eq!(short_name(Path::new("/r/app"), Path::new(file)), expected);
        }
    }

    #[test]
    fn the_variables_of_a_broken_file_are_those_at_its_top_level() {
        let cases = [
            ("a = {\n  inner = 1\nb = \"x\n# c d = 1\n", ["a", "b"]),
            ("{\n  \"a\": {\n    \"inner\": 1,\n  \"b\": ", ["a", "b"]),
            ("\x1a\x1aa\0=\x001\0\n\0b\0 \0=\0", ["a", "b"]),
        ];
        for (text, expected) in cases {
            assert_eq!(Vec::from_iter(apparent_variables(text)), expected);
        }
    }
}
