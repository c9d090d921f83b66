//! The provider's search for each of a machine's keys in its user data, by release.

use std::rc::Rc;

use semver::Version;

use super::{APPENDS_FROM, HarvesterVm, KEYS_LINE, UserData, has_line};
use crate::document::{
    Document, Node, NodeType, Placeholders, Reading, Tree, YamlDialect, has_hole, read_yaml,
};
use crate::payload::Layers;
use crate::source::Span;

const SEARCHES_FROM: Version = Version::new(0, 3, 0);
const SEARCHES_NESTED_LISTS_FROM: Version = Version::new(0, 3, 2);
pub const TRIMS_FROM: Version = Version::new(0, 6, 3);

/// Why the provider does not find a key.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyMismatch {
    /// It is there but for white space, and this release compares exactly.
    DiffersInWhiteSpace,
    Missing,
    NoCloudInitBlock,
    Compressed,
}

/// A key that apply will fail on.
pub struct UnmatchedKey {
    pub mismatch: KeyMismatch,
    /// The `public_key` of its key pair.
    pub key: Option<Span>,
    pub user_data: Option<Span>,
}

impl HarvesterVm {
    pub fn unmatched_keys(&self, release: &Version) -> Vec<UnmatchedKey> {
        if *release < SEARCHES_FROM || self.keys().is_empty() {
            return Vec::new();
        }
        let (UserData::Inline(user_data) | UserData::Other(user_data)) = &self.user_data else {
            return vec![UnmatchedKey {
                mismatch: KeyMismatch::NoCloudInitBlock,
                key: None,
                user_data: None,
            }];
        };
        let unmatched = |mismatch, key| UnmatchedKey {
            mismatch,
            key,
            user_data: user_data.origin.span,
        };
        let Some(text) = user_data.as_text() else {
            return Vec::new();
        };
        let peeled = Layers::peel(text, false);
        let Some(inner) = peeled.text() else {
            return Vec::new();
        };
        let document = Rc::new(Document::new(inner, &Placeholders::default()));
        let is_inline = matches!(self.user_data, UserData::Inline(_));
        if is_inline && *release >= APPENDS_FROM && !has_line(&document, KEYS_LINE) {
            return Vec::new();
        }
        if peeled.has_gzip() {
            return vec![unmatched(KeyMismatch::Compressed, None)];
        }
        let Reading::Parsed(config) = read_yaml(&document, YamlDialect::PyYaml) else {
            return Vec::new();
        };
        let Some(listed) = listed_keys(&config, *release >= SEARCHES_NESTED_LISTS_FROM) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for key in self.keys() {
            if let Some(text) = key.as_text()
                && let Some(mismatch) = search(&document.sibling(text).text, &listed, release)
            {
                found.push(unmatched(mismatch, key.origin.span));
            }
        }
        found
    }
}

fn search(key: &str, listed: &[&str], release: &Version) -> Option<KeyMismatch> {
    if listed.iter().any(|entry| entry.trim() == key.trim()) {
        let is_found = *release >= TRIMS_FROM || listed.contains(&key);
        return if is_found {
            None
        } else {
            Some(KeyMismatch::DiffersInWhiteSpace)
        };
    }
    let hole_may_match = listed.iter().any(|entry| has_hole(entry) || has_hole(key));
    if hole_may_match {
        None
    } else {
        Some(KeyMismatch::Missing)
    }
}

/// The entries of every list that the provider searches, unless a hole may hold another list.
fn listed_keys(config: &Tree, searches_nested: bool) -> Option<Vec<&str>> {
    let mut listed = Vec::new();
    if config.has_gaps {
        return None;
    }
    let Some(root) = &config.root else {
        return Some(listed);
    };
    if root.ty == NodeType::Unknown {
        return None;
    }
    collect_keys(root, searches_nested, &mut listed)?;
    Some(listed)
}

fn collect_keys<'a>(
    node: &'a Node,
    searches_nested: bool,
    listed: &mut Vec<&'a str>,
) -> Option<()> {
    let is_unknown = |node: &Node| node.ty == NodeType::Unknown;
    if node.is_open {
        return None;
    }
    for entry in node.entries() {
        let value = entry.value.as_ref();
        match entry.key.known_text()? {
            "ssh_authorized_keys" | "users" if is_unknown(value) || value.is_open => return None,
            "users" if value.items().any(is_unknown) => return None,
            "ssh_authorized_keys" => {
                listed.extend(value.items().chain([value]).filter_map(Node::text))
            }
            _ if searches_nested => collect_keys(value, true, listed)?,
            _ => {}
        }
    }
    node.items()
        .try_for_each(|item| collect_keys(item, searches_nested, listed))
}
