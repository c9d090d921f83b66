//! Reads YAML with holes as cloud-init's PyYAML would: YAML 1.1, one document, no tabs between tokens.

use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::RegexSet;

use super::{Document, has_hole, is_hole};
use crate::limits::Limit;
use crate::yaml::{self, Node, NodeKind, STANDARD_TAG, Style, SyntaxError, Token};

/// Each retry parses the document again.
const MOST_GAPS: usize = 24;

pub enum Reading {
    Parsed(CloudConfig),
    /// Invalid whatever the holes hold.
    Invalid(SyntaxError),
    /// Valid, but several documents where cloud-init takes one. This is where the second starts.
    SeveralDocuments(usize),
    Uncertain,
    CutShort(Limit),
}

pub struct CloudConfig {
    /// `None` for a document with nothing in it.
    pub root: Option<Rc<Node>>,
    /// Regions that were passed over because a hole decides their structure, each with the space before it.
    gaps: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    Null,
    Bool,
    Number,
    Date,
    String,
    List,
    Map,
    /// A hole decides.
    Unknown,
}

pub fn read(document: &Document) -> Reading {
    let mut text = document.text.clone();
    let mut gaps = Vec::new();
    while gaps.len() <= MOST_GAPS {
        let stream = yaml::parse(&text);
        let error = match stream.documents {
            Err(yaml::Error::Limit(limit)) => return Reading::CutShort(limit),
            // PyYAML accepts `{a:}`.
            Err(yaml::Error::Syntax(error)) if error.problem == "found unexpected ':'" => return Reading::Uncertain,
            Err(yaml::Error::Syntax(error)) => error,
            Ok(documents) => match (refused_by_pyyaml(&text, &stream.tokens, &documents), documents.as_slice()) {
                (Some(error), _) => error,
                (None, [first, second, ..])
                    if !has_hole(&document.text[..second.range.start.max(first.range.end)])
                        || gaps.is_empty() && first.entries().len() + first.items().len() > 0 =>
                {
                    return Reading::SeveralDocuments(
                        text[..second.range.start].rfind("---").unwrap_or(second.range.start),
                    );
                }
                (None, [_, _, ..]) => return Reading::Uncertain,
                (None, _) => return Reading::Parsed(CloudConfig { root: documents.first().cloned(), gaps }),
            },
        };
        let Some(hole) = explaining_hole(document, &text, &error, &stream.tokens) else {
            return Reading::Invalid(error);
        };
        let start = document.line(hole).start;
        let end = next_top_level_key(&text, hole);
        let blank: String = text[start..end].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        text.replace_range(start..end, &blank);
        gaps.push(text[..start].trim_end().len()..end);
    }
    Reading::Uncertain
}

/// Where the fault is. A key without a colon is noticed only on a later line.
pub fn fault_offset(error: &SyntaxError) -> usize {
    match error.context {
        Some((context, start)) if context.contains("simple key") || error.problem.contains("end of stream") => start,
        _ => error.at,
    }
}

/// A hole whose text could make the error go away.
fn explaining_hole(document: &Document, text: &str, error: &SyntaxError, tokens: &[Token]) -> Option<usize> {
    let at = fault_offset(error).min(text.trim_end().len());
    let line = document.line(at);
    // The line before may end in `|` or `key:`, and an open quote or bracket may be closed anywhere.
    let previous_line = document.line(text[..line.start].trim_end().len()).start;
    let open = error.context.filter(|(context, _)| context.contains("flow") || context.contains("quoted"));
    let near = open.map_or(previous_line, |(_, start)| previous_line.min(document.line(start).start))
        ..open.map_or(line.end, |_| document.line(error.at).end.max(line.end));
    // A hole that starts a line may hold any structure, up to the next top-level key, unless a block scalar held it.
    let section = last_top_level_key(text, line.start.saturating_sub(1));
    let is_structural = |hole: usize| {
        let is_content = tokens.iter().any(|token| {
            token.style == Some(Style::Block) && token.range.contains(&hole) && token.range.end < previous_line
        });
        !is_content && text[document.line(hole).start..hole].trim_start_matches([' ', '-']).is_empty()
    };
    let mut holes =
        document.free_holes(section.min(near.start)..near.end).filter(|&hole| text[hole..].starts_with(is_hole));
    holes.find(|&hole| near.contains(&hole) || is_structural(hole))
}

fn is_top_level_key(line: &str) -> bool {
    let name = line.trim_start_matches(['"', '\'']);
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-\"'".contains(c)).starts_with(':')
}

fn next_top_level_key(text: &str, from: usize) -> usize {
    let starts = text[from..].match_indices('\n').map(|(distance, _)| from + distance + 1);
    starts.into_iter().find(|&start| is_top_level_key(&text[start..])).unwrap_or(text.len())
}

fn last_top_level_key(text: &str, before: usize) -> usize {
    let mut starts = memchr::memrchr_iter(b'\n', &text.as_bytes()[..before]).map(|at| at + 1);
    starts.find(|&start| is_top_level_key(&text[start..])).unwrap_or(0)
}

/// What libyaml accepts and PyYAML's safe loader does not.
fn refused_by_pyyaml(text: &str, tokens: &[Token], documents: &[Rc<Node>]) -> Option<SyntaxError> {
    let refusal = |problem, at| Some(SyntaxError { problem, at, context: None });
    let scalars: Vec<&Token> = tokens.iter().filter(|token| token.style.is_some()).collect();
    let mut comment_end = 0;
    for at in memchr::memchr2_iter(b'\t', b'#', text.as_bytes()) {
        let scalar = scalars
            .get(scalars.partition_point(|token| token.range.end <= at))
            .filter(|token| token.range.contains(&at));
        match (text.as_bytes()[at], scalar.and_then(|token| token.style)) {
            _ if at < comment_end => {}
            (b'#', None) => comment_end = text[at..].find('\n').map_or(text.len(), |length| at + length),
            (b'\t', None | Some(Style::Plain)) => {
                return refusal("found a tab, which cannot separate or indent anything", at);
            }
            _ => {}
        }
    }
    for flow in tokens.iter().filter(|token| token.style.is_none()) {
        let inside = scalars[scalars.partition_point(|token| token.range.start < flow.range.start)..].iter();
        let plain = inside
            .take_while(|token| token.range.end <= flow.range.end)
            .filter(|token| token.style == Some(Style::Plain));
        if let Some(at) =
            plain.into_iter().find_map(|token| Some(token.range.start + text[token.range.clone()].find('?')?))
        {
            return refusal("found `?` in an unquoted value between brackets", at);
        }
    }
    documents.iter().find_map(|root| unconstructible(root)).and_then(|(problem, at)| refusal(problem, at))
}

fn unconstructible(node: &Node) -> Option<(&'static str, usize)> {
    const TAGS: [&str; 12] =
        ["null", "bool", "int", "float", "binary", "timestamp", "omap", "pairs", "set", "str", "seq", "map"];
    let is_known_tag =
        |tag: &str| tag == "!" || tag.strip_prefix(STANDARD_TAG).is_some_and(|name| TAGS.contains(&name));
    if node.tag.as_deref().is_some_and(|tag| !is_known_tag(tag)) {
        return Some((
            "found a tag that cloud-init does not know; a value that starts with `!` needs quotes",
            node.range.start,
        ));
    }
    if node.tag.is_none() && matches!(&node.kind, NodeKind::Scalar(text, Style::Plain) if text == "=" || text == "<<") {
        return Some(("found a bare `=` or `<<`, which needs quotes", node.range.start));
    }
    let in_entries = || {
        node.entries().iter().find_map(|(key, value)| match key.text() {
            None => Some((
                "found a list or mapping as a key; a value that starts with `{` or `[` needs quotes",
                key.range.start,
            )),
            Some(_) => unconstructible(value),
        })
    };
    node.items().iter().find_map(|item| unconstructible(item)).or_else(in_entries)
}

impl CloudConfig {
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.root.as_ref()?.get(key)
    }

    /// The items of the list under a top-level key.
    pub fn items(&self, key: &str) -> &[Rc<Node>] {
        self.get(key).map_or(&[], Node::items)
    }

    /// Whether a hole may add entries to this mapping or list.
    pub fn is_open(&self, node: &Node) -> bool {
        let touches = |gap: &Range<usize>| gap.start <= node.range.end && gap.end >= node.range.start;
        let is_root = self.root.as_deref().is_some_and(|root| std::ptr::eq(root, node));
        let may_hold_entries = |(key, value): &(Rc<Node>, Rc<Node>)| {
            key.text().is_some_and(has_hole) || key.is_merge_key() && type_of(value) == Type::Unknown
        };
        self.gaps.iter().any(|gap| is_root || touches(gap)) || node.entries().iter().any(may_hold_entries)
    }

    pub fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }
}

/// The type that YAML 1.1 gives a node.
pub fn type_of(node: &Node) -> Type {
    static NUMBER_OR_DATE: LazyLock<RegexSet> = LazyLock::new(|| {
        let integer = r"(?-u)^[-+]?(0b[01_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*|0x[[:xdigit:]_]+)$";
        let float = r"(?-u)^([-+]?\d[\d_]*\.[\d_]*([eE][-+]\d+)?|\.\d[\d_]*([eE][-+]\d+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$";
        RegexSet::new([integer, float, r"(?-u)^\d{4}-\d\d-\d\d$"]).expect("the patterns are fixed")
    });
    let text = match (&node.kind, &node.tag) {
        (NodeKind::Scalar(..), Some(tag)) if tag.ends_with(":str") || tag.ends_with(":binary") => return Type::String,
        (_, Some(_)) => return Type::Unknown,
        (NodeKind::Sequence(_), _) => return Type::List,
        // The hole may open a quote that takes in the colon.
        (NodeKind::Mapping(entries), _)
            if entries.first().and_then(|(key, _)| key.text()).is_some_and(|key| key.starts_with(is_hole)) =>
        {
            return Type::Unknown;
        }
        (NodeKind::Mapping(_), _) => return Type::Map,
        (NodeKind::Scalar(text, Style::Plain), _) => text.as_str(),
        (NodeKind::Scalar(..), _) => return Type::String,
    };
    match text {
        _ if has_hole(text) => Type::Unknown,
        "" | "~" | "null" | "Null" | "NULL" => Type::Null,
        "yes" | "Yes" | "YES" | "no" | "No" | "NO" | "on" | "On" | "ON" | "off" | "Off" | "OFF" => Type::Bool,
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Type::Bool,
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) || text.contains([' ', '/']) => {
            Type::String
        }
        _ => NUMBER_OR_DATE
            .matches(text)
            .iter()
            .next()
            .map_or(Type::String, |pattern| if pattern < 2 { Type::Number } else { Type::Date }),
    }
}
