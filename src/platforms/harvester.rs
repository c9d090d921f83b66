//! How Harvester's provider treats the keys in `ssh_keys`, by release.

use semver::Version;

use crate::catalog::Kind;
use crate::check::{RelatedValue, RuleContext};
use crate::document::{Node, NodeType, Reading, Tree, YamlDialect, has_hole, is_hole, read_yaml};
use crate::payload::Layers;
use crate::source::Span;
use crate::value::{Origin, Text, Value};

const CHECKS_FROM: Version = Version::new(0, 3, 0);
const SEARCHES_NESTED_LISTS_FROM: Version = Version::new(0, 3, 2);
const TRIMS_FROM: Version = Version::new(0, 6, 3);
const APPENDS_FROM: Version = Version::new(1, 6, 0);

/// What the provider finds when it looks for a key in the user data.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// It is there but for white space, and this release compares exactly.
    DiffersInWhiteSpace,
    Missing,
    NoCloudInitBlock,
    NotAMapping,
}

/// A key that apply will fail on.
pub struct Unmatched {
    pub search: Search,
    /// The `public_key` of its key pair.
    pub key: Option<Span>,
    pub user_data: Option<Span>,
}

fn keys<'s>(context: &'s RuleContext) -> &'s [Value] {
    context.companion(RelatedValue::MachineKeys).and_then(Value::as_items).unwrap_or_default()
}

fn has_line(text: &str, start: &str) -> bool {
    text.lines().any(|line| line.starts_with(start))
}

/// The least that the provider adds to inline user data before its size is checked.
pub fn appended(context: &RuleContext) -> Vec<Text> {
    let applies = context.sink.appends_keys && context.release.is_some_and(|release| release.version >= APPENDS_FROM);
    let Some(document) = context.text().filter(|_| applies).map(|text| context.document(text)) else {
        return Vec::new();
    };
    if document.text.lines().any(|line| line.starts_with(is_hole)) {
        return Vec::new();
    }
    let written = |text| Text::computed(text, Origin::default());
    let mut added = Vec::new();
    if let Some(user) = context
        .companion(RelatedValue::MachineUser)
        .and_then(Value::as_text)
        .filter(|_| !has_line(&document.text, "user: "))
    {
        added.extend([written("\nuser: "), user.clone()]);
    }
    if !keys(context).is_empty() && !has_line(&document.text, "ssh_authorized_keys:") {
        added.push(written("\nssh_authorized_keys:"));
        added.extend(keys(context).iter().filter_map(Value::as_text).flat_map(|key| [written("\n  - "), key.clone()]));
    }
    added
}

pub fn unmatched_keys(context: &RuleContext) -> Vec<Unmatched> {
    let version = context.release.map(|release| &release.version).filter(|version| **version >= CHECKS_FROM);
    let Some(version) = version.filter(|_| context.sink.kind == Kind::HarvesterKeys && !keys(context).is_empty())
    else {
        return Vec::new();
    };
    let inline = context.companion(RelatedValue::InlineUserData);
    let Some(user_data) = inline.or(context.companion(RelatedValue::OtherUserData)) else {
        return vec![Unmatched { search: Search::NoCloudInitBlock, key: None, user_data: None }];
    };
    let Some(text) = user_data.as_text() else { return Vec::new() };
    let peeled = Layers::peel(text, false);
    let Some(document) = peeled.text().map(|text| context.document(text)) else { return Vec::new() };
    if inline.is_some() && *version >= APPENDS_FROM && !has_line(&document.text, "ssh_authorized_keys:") {
        return Vec::new();
    }
    let unmatched = |search, key: Option<&Value>| Unmatched {
        search,
        key: key.and_then(|key| key.origin.span),
        user_data: user_data.origin.span,
    };
    let config = match read_yaml(&document.into(), YamlDialect::PyYaml) {
        _ if peeled.has_gzip() => return vec![unmatched(Search::NotAMapping, None)],
        Reading::Parsed(config) if !config.has_gaps => config,
        _ => return Vec::new(),
    };
    let Some(listed) = listed_keys(&config, *version >= SEARCHES_NESTED_LISTS_FROM) else { return Vec::new() };
    let search = |key: &Value| {
        let key = context.document(key.as_text()?).text;
        let is_there = listed.iter().any(|entry| entry.trim() == key.trim());
        match is_there {
            true => (*version < TRIMS_FROM && !listed.contains(&key.as_str())).then_some(Search::DiffersInWhiteSpace),
            false => (!listed.iter().any(|entry| has_hole(entry)) && (!has_hole(&key) || listed.is_empty()))
                .then_some(Search::Missing),
        }
    };
    keys(context).iter().filter_map(|key| Some(unmatched(search(key)?, Some(key)))).collect()
}

/// The entries of every list that the provider searches, unless a hole may hold another list.
fn listed_keys(config: &Tree, searches_nested: bool) -> Option<Vec<&str>> {
    let mut listed = Vec::new();
    let Some(root) = &config.root else { return Some(listed) };
    if root.ty == NodeType::Unknown {
        return None;
    }
    collect_keys(root, searches_nested, &mut listed)?;
    Some(listed)
}

fn collect_keys<'a>(node: &'a Node, searches_nested: bool, listed: &mut Vec<&'a str>) -> Option<()> {
    let is_unknown = |node: &Node| node.ty == NodeType::Unknown;
    if node.is_open {
        return None;
    }
    for entry in node.entries() {
        let value = entry.value.as_ref();
        match entry.key.known_text()? {
            "ssh_authorized_keys" | "users" if is_unknown(value) || value.is_open => return None,
            "users" if value.items().any(is_unknown) => return None,
            "ssh_authorized_keys" => listed.extend(value.items().chain([value]).filter_map(Node::text)),
            _ if searches_nested => collect_keys(value, true, listed)?,
            _ => {}
        }
    }
    node.items().try_for_each(|item| collect_keys(item, searches_nested, listed))
}
