//! How cloud-init merges a cloud-config into those before it. From handlers/cloud_config.py and
//! mergers/.

use super::Part;
use crate::document::{Node, NodeType, has_hole};
use crate::source::Span;

/// What happens to a key that an earlier part has set too.
#[derive(Clone, Copy, PartialEq)]
pub enum Merging {
    /// The later value takes its place, as by default.
    Replaces,
    /// The same, although the instructions ask for lists to be joined.
    ReplacesInSpiteOfAppend,
    /// The earlier list stays, and the later one is dropped.
    KeepsEarlierLists,
    /// The instructions cannot be parsed, or say nothing of mappings, so the whole part is dropped.
    DropsPart,
    /// Nothing is lost that was not meant to be, or a hole decides.
    AsIntended,
}

/// A merger's name, such as `list`, with its settings.
type Merger = (String, Vec<String>);

impl Merging {
    /// Only a part's own instructions count. Also gives their place.
    pub fn of(part: &Part, config: &Node) -> (Self, Option<Span>) {
        let key = config.get("merge_how").or(config.get("merge_type"));
        let envelope = part.envelope.as_ref();
        let header = envelope.and_then(|envelope| envelope.merge_type.as_ref());
        let place = key
            .and_then(Node::first_line_span)
            .or(header.and_then(|header| header.span));
        let is_uncertain = envelope.is_some_and(|envelope| envelope.is_uncertain)
            || config.is_open
            || key.is_some_and(holds_hole)
            || header.is_some_and(|header| has_hole(&header.text));
        if is_uncertain {
            return (Self::AsIntended, place);
        }
        let from_key = key.map_or(Some(Vec::new()), mergers_of_node);
        let from_header = mergers_of_text(header.map_or("", |header| &header.text));
        let merging = match from_key.zip(from_header) {
            Some((first, second)) => Self::by(&[first, second].concat()),
            None => Self::DropsPart,
        };
        (merging, place)
    }

    fn by(mergers: &[Merger]) -> Self {
        if mergers.is_empty() {
            return Self::Replaces;
        }
        let settings = |kind: &str| {
            mergers
                .iter()
                .find(|(name, _)| name == kind)
                .map(|(_, settings)| settings)
        };
        let has = |kind, wanted: &[&str]| {
            settings(kind).is_some_and(|given| given.iter().any(|it| wanted.contains(&it.as_str())))
        };
        let joins_lists = has("list", &["append", "prepend"]);
        let looks_into_lists = has("dict", &["recurse_list", "recurse_array"]);
        if settings("dict").is_none() {
            Self::DropsPart
        } else if !joins_lists {
            Self::AsIntended
        } else if has("dict", &["replace"]) {
            Self::ReplacesInSpiteOfAppend
        } else if looks_into_lists {
            Self::AsIntended
        } else {
            Self::KeepsEarlierLists
        }
    }
}

fn holds_hole(node: &Node) -> bool {
    node.is_open || node.text().is_some_and(has_hole) || node.children().any(holds_hole)
}

/// `None` if it is not like `list(append)+dict()`.
fn mergers_of_text(text: &str) -> Option<Vec<Merger>> {
    let mut mergers = Vec::new();
    let text = text.to_lowercase().replace('-', "_");
    for merger in text
        .split('+')
        .map(str::trim)
        .filter(|merger| !merger.is_empty())
    {
        let (name, settings) = merger.strip_suffix(')')?.split_once('(')?;
        let settings = settings.split(',').map(|setting| setting.trim().to_owned());
        mergers.push((name.to_owned(), settings.collect()));
    }
    Some(mergers)
}

fn mergers_of_node(node: &Node) -> Option<Vec<Merger>> {
    if node.ty == NodeType::Null {
        return Some(Vec::new());
    }
    if let Some(text) = node.text() {
        return mergers_of_text(text);
    }
    let words = |list: &Node| -> Vec<String> {
        list.items()
            .filter_map(Node::text)
            .map(str::to_owned)
            .collect()
    };
    let mut mergers = Vec::new();
    for merger in node.items() {
        if merger.ty == NodeType::List {
            let words = words(merger);
            let (name, settings) = words.split_first()?;
            mergers.push((name.clone(), settings.to_vec()));
        } else {
            mergers.push((
                merger.get("name")?.text()?.trim().to_owned(),
                words(merger.get("settings")?),
            ));
        }
    }
    Some(mergers)
}
