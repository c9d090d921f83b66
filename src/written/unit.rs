//! The unit files of systemd, which logs a line that it does not understand and goes on without it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{ContentFault, unit_commands};
use crate::document::{Document, has_hole, is_hole};
use crate::tables;
use crate::wording::listed;

/// The contents of `rules/data/schemas/systemd.hcl`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UnitFacts {
    sections: Vec<String>,
    other_keys: Vec<String>,
    groups: Vec<KeyGroup>,
    values: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KeyGroup {
    sections: Vec<String>,
    keys: Vec<String>,
}

static FACTS: LazyLock<UnitFacts> =
    LazyLock::new(|| tables::built_in(include_str!("../../rules/data/schemas/systemd.hcl")));

/// A unit, or a file that amends one.
pub(super) fn is_unit_path(path: &str) -> bool {
    let unit = match path
        .strip_suffix(".conf")
        .and_then(|rest| rest.rsplit_once('/'))
    {
        Some((folder, _)) => folder.strip_suffix(".d").unwrap_or_default(),
        None => path,
    };
    let extension = unit.rsplit_once('.').map_or("", |(_, extension)| extension);
    let mut kinds = FACTS.sections[2..].iter();
    path.contains("systemd/") && kinds.any(|kind| kind.to_ascii_lowercase() == extension)
}

#[derive(Clone, Copy, PartialEq)]
enum UnitSection<'t> {
    BeforeFirst,
    Named(&'t str),
    /// A hole may have started another, or its name is not one of systemd's.
    Unknown,
}

pub(super) fn faults(document: &Document) -> Vec<ContentFault> {
    let text = &document.text;
    let mut found = Vec::new();
    let mut section = UnitSection::BeforeFirst;
    let mut settings = Vec::new();
    let mut follows_hole = false;
    for range in statements(text) {
        let line = &text[range.clone()];
        if line.starts_with(is_hole) || line.starts_with(['{', '$', '%', '<', '@']) {
            section = UnitSection::Unknown;
            settings.clear();
        } else if line.starts_with('[') {
            section = header(document, range, &mut found);
        } else if let Some((key, value)) = line.split_once('=').filter(|(key, _)| is_key(key)) {
            let key = range.start..range.start + key.trim_end().len();
            let value = range.end - value.trim_start().len()..range.end;
            found.extend(key_fault(document, section, key.clone()));
            if section == UnitSection::BeforeFirst {
                section = UnitSection::Unknown;
            }
            if section == UnitSection::Named("Service") {
                found.extend(value_fault(document, &text[key.clone()], value.clone()));
                settings.push((key, value));
            }
        } else if matches!(section, UnitSection::Named(_)) && !follows_hole && !has_hole(line) {
            found.push(stray_line(document, range));
            section = UnitSection::Unknown;
        }
        follows_hole = line.ends_with(is_hole);
    }
    if !text
        .lines()
        .any(|line| line.trim_start().starts_with(is_hole))
    {
        found.extend(second_start(text, &settings));
    }
    found
}

fn is_key(text: &str) -> bool {
    let key = text.trim_end();
    key.starts_with(char::is_alphabetic)
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c) || is_hole(c))
}

/// Each line with those that continue it, without comments and the white space round it.
fn statements(text: &str) -> Vec<Range<usize>> {
    let mut statements: Vec<Range<usize>> = Vec::new();
    let mut is_continued = false;
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        let start = at + line.len() - line.trim_start_matches([' ', '\t', '\u{feff}']).len();
        let end = (at + line.trim_end().len()).max(start);
        at += line.len();
        let content = &text[start..end];
        if content.starts_with(['#', ';']) {
            continue;
        }
        match statements.last_mut() {
            Some(last) if is_continued && !content.is_empty() => last.end = end,
            _ if !content.is_empty() => statements.push(start..end),
            _ => {}
        }
        // A hole on a line of its own may stand for lines that are all continued.
        let may_go_on = is_continued && content.starts_with(is_hole);
        is_continued = content.ends_with('\\') || may_go_on;
    }
    statements
}

/// The name that `written` differs from by its case, or by one slip.
fn near_miss<'n>(written: &str, names: impl Iterator<Item = &'n String>) -> Option<&'n String> {
    let written = written.to_lowercase();
    let mut near = names.filter(|name| name.len().abs_diff(written.len()) <= 1);
    near.find(|name| strsim::osa_distance(&name.to_lowercase(), &written) <= 1)
}

fn header<'t>(
    document: &'t Document,
    range: Range<usize>,
    found: &mut Vec<ContentFault>,
) -> UnitSection<'t> {
    let line = &document.text[range.clone()];
    let shown = document.quote(range.clone(), "a header");
    let Some(name) = line[1..].strip_suffix(']') else {
        if !has_hole(line) {
            let problem =
                format!("has {shown}, which does not end with `]`, so systemd refuses the unit");
            found.push(ContentFault::new(
                range,
                problem,
                "Put the header on a line of its own",
            ));
        }
        return UnitSection::Unknown;
    };
    if FACTS.sections.iter().any(|known| known == name) {
        return UnitSection::Named(name);
    }
    if let Some(meant) = near_miss(name, FACTS.sections.iter()).filter(|_| !has_hole(name)) {
        let problem = format!("has the section {shown}, all of which systemd ignores");
        found.push(ContentFault::new(
            range,
            problem,
            format!("Write [{meant}]"),
        ));
    }
    UnitSection::Unknown
}

fn key_fault(
    document: &Document,
    section: UnitSection,
    range: Range<usize>,
) -> Option<ContentFault> {
    let key = &document.text[range.clone()];
    if has_hole(key) || FACTS.other_keys.iter().any(|other| other == key) {
        return None;
    }
    let shown = document.quote(range.clone(), "a setting");
    let mut groups = FACTS.groups.iter();
    let Some(group) = groups.find(|group| group.keys.iter().any(|known| known == key)) else {
        let UnitSection::Named(_) = section else {
            return None;
        };
        let meant = near_miss(key, FACTS.groups.iter().flat_map(|group| &group.keys))?;
        let problem = format!("has the setting {shown}, which systemd does not know and ignores");
        return Some(ContentFault::new(range, problem, format!("Write {meant}")));
    };
    let place = match section {
        UnitSection::BeforeFirst => "before any section".to_owned(),
        UnitSection::Named(name) if !group.sections.iter().any(|own| own == name) => {
            format!("under [{name}]")
        }
        _ => return None,
    };
    Some(ContentFault::new(
        range,
        format!("has {shown} {place}, where systemd ignores it"),
        format!("Put it under [{}]", group.sections[0]),
    ))
}

fn value_fault(document: &Document, key: &str, range: Range<usize>) -> Option<ContentFault> {
    if key.starts_with("Exec") && !key.ends_with("Path") && !key.ends_with("Paths") {
        return unit_commands::fault(document, key, range);
    }
    let value = &document.text[range.clone()];
    let allowed = FACTS.values.get(key)?;
    let is_placeholder = has_hole(value) || value.starts_with(['$', '{', '%', '@', '_', '<']);
    if value.is_empty() || is_placeholder || allowed.iter().any(|known| known == value) {
        return None;
    }
    let remedy = if value.contains('#') {
        "Move the comment to a line of its own".to_owned()
    } else {
        format!("Write one of {}", listed(allowed, allowed.len()))
    };
    let shown = document.quote(range.clone(), "a value");
    let problem = format!("gives {key} the value {shown}, which systemd ignores");
    Some(ContentFault::new(range, problem, remedy))
}

fn stray_line(document: &Document, range: Range<usize>) -> ContentFault {
    ContentFault::new(
        document.rest_of_line(range.start),
        "has a line that is no setting, so systemd ignores it",
        "Write it as Key=value, or end the line before it with a backslash",
    )
}

/// `settings` are the keys and values of the section Service.
fn second_start(text: &str, settings: &[(Range<usize>, Range<usize>)]) -> Option<ContentFault> {
    let named = |name: &'static str| {
        settings
            .iter()
            .filter(move |(key, _)| text[key.clone()] == *name)
    };
    // Without a type here, another file of the unit may give one.
    let (_, kind) = named("Type").next_back()?;
    let kind = &text[kind.clone()];
    if kind == "oneshot" || !FACTS.values["Type"].iter().any(|known| known == kind) {
        return None;
    }
    // An empty value clears those before it, and a hole may be empty.
    let is_command = |value: &Range<usize>| !text[value.clone()].chars().all(is_hole);
    let last = named("ExecStart")
        .rev()
        .take_while(|(_, value)| is_command(value));
    let (key, _) = last.collect::<Vec<_>>().into_iter().rev().nth(1)?;
    Some(ContentFault::new(
        key.clone(),
        format!("has a second ExecStart in a service of type {kind}, so systemd refuses the unit"),
        "Make the earlier one ExecStartPre, or set Type=oneshot",
    ))
}
