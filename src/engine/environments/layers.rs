//! Makes environments of one root module's variable files.
//!
//! Terraform takes any number of such files at once, and the repository seldom says which go
//! together. So a variable that only another file sets is unknown, unless the two files are
//! evidently alternatives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::variable_file::{VariableFile, short_name, steps_from, words};
use crate::workspace::DiscoveredInputs;

/// The names of files that are laid under those of every stage.
const SHARED_NAMES: [&str; 5] = ["base", "common", "global", "globals", "shared"];
/// Other words that mark a file as one to be used with others.
const LAYER_WORDS: [&str; 10] = [
    "default",
    "defaults",
    "extra",
    "local",
    "non",
    "nonprod",
    "override",
    "overrides",
    "secret",
    "secrets",
];
/// The spellings of each stage. No deployment is in two stages.
const STAGES: [&[&str]; 9] = [
    &["dev", "develop", "development"],
    &["test", "testing", "tst"],
    &["qa"],
    &["uat"],
    &["stage", "staging", "stg"],
    &["preprod", "preproduction"],
    &["prod", "production", "prd"],
    &["sandbox", "sbx"],
    &["demo"],
];

struct NamedFile<'f> {
    file: &'f VariableFile,
    name: String,
    words: BTreeSet<String>,
    /// A position in [`STAGES`].
    stage: Option<usize>,
    is_for_use_with_others: bool,
}

/// The inputs of each environment, by name.
pub fn environments(root: &Path, files: &[&VariableFile]) -> BTreeMap<String, DiscoveredInputs> {
    let layers = layers(root, files);
    let shared: Vec<&NamedFile> = layers.iter().filter(|it| it.scope().is_some()).collect();
    let mut setters: BTreeMap<&String, Vec<&NamedFile>> = BTreeMap::new();
    for layer in &layers {
        for variable in &layer.file.variables {
            setters.entry(variable).or_default().push(layer);
        }
    }
    let mut environments = BTreeMap::new();
    for own in &layers {
        if own.scope().is_some() && layers.iter().any(|other| own.lies_under(other)) {
            continue;
        }
        let mut used = shared.clone();
        used.retain(|layer| layer.lies_under(own));
        used.sort_by_key(|layer| layer.scope().map(str::len));
        used.push(own);
        let mut inputs = DiscoveredInputs {
            files: used.iter().map(|layer| layer.file.real.clone()).collect(),
            ..DiscoveredInputs::default()
        };
        for layer in &used {
            let is_set_here = |name: &String| layer.file.variables.contains(name);
            inputs.layered_variables.retain(|name| !is_set_here(name));
            inputs
                .layered_variables
                .extend(layer.file.placeholders.iter().cloned());
        }
        for (&variable, others) in &setters {
            let may_be_layer = |other: &&NamedFile| {
                !inputs.files.contains(&other.file.real) && !own.excludes(other)
            };
            if !own.file.variables.contains(variable) && others.iter().any(may_be_layer) {
                inputs.layered_variables.insert(variable.clone());
            }
        }
        environments.insert(own.name.clone(), inputs);
    }
    environments
}

/// Files whose short names are the same go by their paths.
fn layers<'f>(root: &Path, files: &[&'f VariableFile]) -> Vec<NamedFile<'f>> {
    let mut by_name: BTreeMap<String, Vec<&VariableFile>> = BTreeMap::new();
    for file in files {
        by_name
            .entry(short_name(root, &file.path))
            .or_default()
            .push(file);
    }
    let mut layers = Vec::new();
    for (name, namesakes) in by_name {
        if let [file] = namesakes[..] {
            layers.push(NamedFile::new(file, name));
            continue;
        }
        for file in namesakes {
            let mut steps = steps_from(root, file.folder());
            steps.extend(
                file.path
                    .file_name()
                    .map(|it| it.to_string_lossy().into_owned()),
            );
            layers.push(NamedFile::new(file, steps.join("/")));
        }
    }
    layers
}

impl<'f> NamedFile<'f> {
    fn new(file: &'f VariableFile, name: String) -> Self {
        let words = words(&name);
        let has_any = |list: &[&str]| list.iter().any(|word| words.contains(*word));
        let stages: Vec<usize> = (0..STAGES.len())
            .filter(|&it| has_any(STAGES[it]))
            .collect();
        let stage = match stages[..] {
            [only] if !words.contains("non") => Some(only),
            _ => None,
        };
        Self {
            file,
            name,
            stage,
            is_for_use_with_others: has_any(&SHARED_NAMES) || has_any(&LAYER_WORDS),
            words,
        }
    }

    /// For a shared file, what the names of the files that share it start with.
    fn scope(&self) -> Option<&str> {
        let start = self.name.rfind('/').map_or(0, |slash| slash + 1);
        let (scope, last) = self.name.split_at(start);
        SHARED_NAMES.contains(&last).then_some(scope)
    }

    /// Whether this is a shared file that `other` builds on. One that `other` mostly overrides may
    /// be an environment of its own, as an account for shared services is.
    fn lies_under(&self, other: &Self) -> bool {
        let Some(scope) = self.scope() else {
            return false;
        };
        other.scope().is_none()
            && other.name.starts_with(scope)
            && 2 * self.variables_shared_with(other) <= self.file.variables.len()
    }

    /// Whether the two are evidently never used together: they are for different stages, or they
    /// fill in the same form.
    fn excludes(&self, other: &Self) -> bool {
        if self.stage != other.stage {
            return self.stage.is_some() && other.stage.is_some();
        }
        if self.is_for_use_with_others
            || other.is_for_use_with_others
            || self.words.is_subset(&other.words)
            || other.words.is_subset(&self.words)
        {
            return false;
        }
        let shared = self.variables_shared_with(other);
        let most = self.file.variables.len().max(other.file.variables.len());
        shared >= 2 && 2 * shared > most
    }

    fn variables_shared_with(&self, other: &Self) -> usize {
        self.file
            .variables
            .intersection(&other.file.variables)
            .count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `name: variables; ...` to `name = files ? layered variables; ...`.
    fn describe(listing: &str) -> String {
        let mut files = Vec::new();
        for entry in listing.split("; ") {
            let (name, variables) = entry.split_once(": ").unwrap();
            files.push(VariableFile {
                path: format!("/r/{name}.tfvars").into(),
                real: name.into(),
                variables: words(variables),
                placeholders: BTreeSet::new(),
                unfinished_as: None,
            });
        }
        let mut lines = Vec::new();
        for (name, inputs) in environments(Path::new("/r"), &Vec::from_iter(&files)) {
            let files: Vec<_> = inputs.files.iter().map(|it| it.to_str().unwrap()).collect();
            let layered = Vec::from_iter(inputs.layered_variables).join(" ");
            lines.push(format!("{name} = {} ?{layered}", files.join(" ")));
        }
        lines.join("; ")
    }

    #[test]
    fn only_evident_alternatives_leave_each_others_variables_alone() {
        let cases = [
            ("dev: a; prod: b", "dev = dev ?; prod = prod ?"),
            ("eu: a; prod: b", "eu = eu ?b; prod = prod ?a"),
            ("eu: a b c; us: a b", "eu = eu ?; us = us ?"),
            ("eu: a c; us: a", "eu = eu ?; us = us ?c"),
            (
                "dev: a; non-prod: b",
                "dev = dev ?b; non-prod = non-prod ?a",
            ),
            (
                "prod: a b; prod-eu: a b c",
                "prod = prod ?c; prod-eu = prod-eu ?",
            ),
            (
                "defaults: a b c; eu: a b",
                "defaults = defaults ?; eu = eu ?c",
            ),
            (
                "common: a; dev: b; prod: c",
                "dev = common dev ?; prod = common prod ?",
            ),
            (
                "shared: a b c; prod: a b",
                "prod = prod ?c; shared = shared ?",
            ),
            ("common: a", "common = common ?"),
            (
                "dev/app: a; prod/app: a; prod/base: b; global: c",
                "dev/app = global dev/app ?; prod/app = global prod/base prod/app ?",
            ),
            (
                "envs/qa: a; vars/qa: b",
                "envs/qa.tfvars = envs/qa ?b; vars/qa.tfvars = vars/qa ?a",
            ),
        ];
        for (files, expected) in cases {
            assert_eq!(describe(files), expected, "{files}");
        }
    }
}
