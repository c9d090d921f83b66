//! Keeps the architecture page true, and the layout that it describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

use super::repository;

/// Any module may use these.
const UTILITIES: [&str; 4] = ["cache", "guard", "limits", "wording"];
/// These are not part of the product.
const TEST_CODE: [&str; 4] = ["tests", "fuzzing", "lib", "main"];

fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}

/// The code of each top-level module, without its tests and comments.
fn modules() -> BTreeMap<String, String> {
    let mut modules: BTreeMap<String, String> = BTreeMap::new();
    for path in
        files_under(&repository().join("src")).chain(files_under(&repository().join("rules")))
    {
        let relative = path.strip_prefix(repository()).unwrap();
        let top = relative
            .strip_prefix("src")
            .unwrap_or(relative)
            .iter()
            .next()
            .unwrap();
        let name = top.to_str().unwrap().trim_end_matches(".rs");
        if path.extension().is_none_or(|ending| ending != "rs") || TEST_CODE.contains(&name) {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = code
            .split_inclusive('\n')
            .filter(|line| !line.trim_start().starts_with("//"));
        modules.entry(name.to_owned()).or_default().extend(lines);
    }
    modules
}

/// The rows of the page's table of modules: each name, with the names in the last column.
fn documented_imports() -> Vec<(String, BTreeSet<String>)> {
    let page = std::fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let (_, rest) = page
        .split_once("| Module | Job | Uses |\n|---|---|---|\n")
        .unwrap();
    let mut rows = Vec::new();
    for line in rest.lines().take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        let uses = cells[3]
            .split(", ")
            .filter(|name| !name.is_empty())
            .map(str::to_owned);
        rows.push((cells[1].trim_matches('`').to_owned(), uses.collect()));
    }
    rows
}

#[test]
fn each_module_uses_exactly_what_the_table_says() {
    let import = Regex::new(r"crate::([a-z_]+)").unwrap();
    let mut actual = BTreeMap::new();
    for (name, code) in modules() {
        let mut uses: BTreeSet<String> = import
            .captures_iter(&code)
            .map(|found| found[1].to_owned())
            .collect();
        uses.retain(|used| *used != name && !UTILITIES.contains(&used.as_str()));
        if !UTILITIES.contains(&name.as_str()) {
            actual.insert(name, uses);
        }
    }
    assert_eq!(actual, documented_imports().into_iter().collect());
}

#[test]
fn a_module_uses_only_those_above_it_in_the_table() {
    let mut above = BTreeSet::new();
    for (name, uses) in documented_imports() {
        assert!(
            uses.is_subset(&above),
            "{name} uses {:?}",
            uses.difference(&above)
        );
        above.insert(name);
    }
}

#[test]
fn the_engine_and_the_front_ends_name_no_vendor() {
    let vendor =
        Regex::new(r"(?i)harvester|crossplane|kubernetes|\beks|\baws|azure|bottlerocket").unwrap();
    let modules = modules();
    for name in ["engine", "sinks", "lsp"] {
        assert_eq!(
            vendor.find(&modules[name]).map(|found| found.as_str()),
            None,
            "{name}"
        );
    }
}

#[test]
fn no_two_types_share_a_name() {
    let declaration =
        Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let mut seen = BTreeSet::new();
    let mut repeated = Vec::new();
    for code in modules().values() {
        for found in declaration.captures_iter(code) {
            if !seen.insert(found[1].to_owned()) {
                repeated.push(found[1].to_owned());
            }
        }
    }
    assert!(seen.len() > 100);
    assert_eq!(repeated, [""; 0]);
}

#[test]
fn the_folders_of_rules_hold_only_rules_and_their_pages() {
    let folder = repository().join("rules");
    let mut expected = BTreeSet::from([folder.join("mod.rs")]);
    for rule in crate::rules::ALL {
        let stem = folder.join(rule.info.family).join(rule.info.name);
        expected.extend([stem.with_extension("rs"), stem.with_extension("md")]);
    }
    let found = files_under(&folder).filter(|path| !path.starts_with(folder.join("data")));
    assert_eq!(found.collect::<BTreeSet<_>>(), expected);
}
