//! Where PyYAML, which cloud-init uses, differs from libyaml: what it refuses, and the types of
//! YAML 1.1.

use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

use super::{NodeType, has_hole};
use crate::yaml::{ScalarStyle, SyntaxError, YamlKind, YamlNode, YamlStream, YamlToken};

const REPEATED_ANCHOR: &str = "an anchor has the name of an earlier one";
const IMPOSSIBLE_DATE: &str = "a date does not exist";

const KNOWN_TAGS: [&str; 12] = [
    "null",
    "bool",
    "int",
    "float",
    "binary",
    "timestamp",
    "omap",
    "pairs",
    "set",
    "str",
    "seq",
    "map",
];

/// The remedy for a refusal that no slip of punctuation explains.
pub fn remedy_for_refusal(problem: &str) -> Option<&'static str> {
    match problem {
        REPEATED_ANCHOR => Some("Give each anchor a name of its own"),
        IMPOSSIBLE_DATE => Some("Correct it, and put it in quotes"),
        _ => None,
    }
}

/// What libyaml accepts and PyYAML's safe loader does not.
pub(super) fn refusal(
    text: &str,
    stream: &YamlStream,
    documents: &[Rc<YamlNode>],
) -> Option<SyntaxError> {
    if let Some(at) = stream.repeated_anchor {
        return Some(SyntaxError::at(at, REPEATED_ANCHOR));
    }
    let tokens = &stream.tokens;
    let scalars: Vec<&YamlToken> = tokens
        .iter()
        .filter(|token| token.style.is_some())
        .collect();
    if let Some(at) = misplaced_tab(text, &scalars) {
        return Some(SyntaxError::at(
            at,
            "found a tab, which cannot separate or indent anything",
        ));
    }
    let mut flow_collections = tokens.iter().filter(|token| token.style.is_none());
    if let Some(at) = flow_collections.find_map(|flow| bare_question_mark(text, flow, &scalars)) {
        return Some(SyntaxError::at(
            at,
            "found `?` in an unquoted value between brackets",
        ));
    }
    documents.iter().find_map(|root| unconstructible(root))
}

/// A tab that is in no comment, quotes or block scalar.
fn misplaced_tab(text: &str, scalars: &[&YamlToken]) -> Option<usize> {
    let mut comment_end = 0;
    for at in memchr::memchr2_iter(b'\t', b'#', text.as_bytes()) {
        if at < comment_end {
            continue;
        }
        let next_scalar = scalars.get(scalars.partition_point(|token| token.range.end <= at));
        let style = next_scalar
            .filter(|token| token.range.contains(&at))
            .and_then(|token| token.style);
        match (text.as_bytes()[at], style) {
            (b'#', None) => {
                comment_end = text[at..]
                    .find('\n')
                    .map_or(text.len(), |length| at + length)
            }
            (b'\t', None | Some(ScalarStyle::Plain)) => return Some(at),
            _ => {}
        }
    }
    None
}

fn bare_question_mark(text: &str, flow: &YamlToken, scalars: &[&YamlToken]) -> Option<usize> {
    let first = scalars.partition_point(|token| token.range.start < flow.range.start);
    for token in scalars[first..]
        .iter()
        .take_while(|token| token.range.end <= flow.range.end)
    {
        if token.style == Some(ScalarStyle::Plain)
            && let Some(distance) = text[token.range.clone()].find('?')
        {
            return Some(token.range.start + distance);
        }
    }
    None
}

/// A node that parses, and that the loader cannot make a Python value of.
fn unconstructible(node: &YamlNode) -> Option<SyntaxError> {
    let has_known_tag = node
        .standard_tag()
        .is_some_and(|name| KNOWN_TAGS.contains(&name));
    if !has_known_tag && node.tag.as_deref().is_some_and(|tag| tag != "!") {
        let problem =
            "found a tag that cloud-init does not know; a value that starts with `!` needs quotes";
        return Some(SyntaxError::at(node.range.start, problem));
    }
    if let YamlKind::Scalar(text, ScalarStyle::Plain) = &node.kind
        && node.tag.is_none()
        && (text == "=" || text == "<<")
    {
        return Some(SyntaxError::at(
            node.range.start,
            "found a bare `=` or `<<`, which needs quotes",
        ));
    }
    if let YamlKind::Scalar(text, ScalarStyle::Plain) = &node.kind
        && node.tag.is_none()
        && text.as_bytes().get(4) == Some(&b'-')
        && plain_type(text) == NodeType::Date
        && !is_in_calendar(text)
    {
        return Some(SyntaxError::at(node.range.start, IMPOSSIBLE_DATE));
    }
    for (key, value) in node.entries() {
        if key.text().is_none() {
            let problem = "found a list or mapping as a key; a value that starts with `{` or `[` needs quotes";
            return Some(SyntaxError::at(key.range.start, problem));
        }
        if let Some(error) = unconstructible(value) {
            return Some(error);
        }
    }
    node.items().iter().find_map(|item| unconstructible(item))
}

/// `date` starts with a year, a month and a day.
fn is_in_calendar(date: &str) -> bool {
    let mut numbers = date.split(|c: char| !c.is_ascii_digit());
    let mut next = || {
        numbers
            .next()
            .and_then(|digits| digits.parse::<i16>().ok())
            .unwrap_or(0)
    };
    let (year, month, day) = (next(), next(), next());
    year > 0 && jiff::civil::Date::new(year, month as i8, day as i8).is_ok()
}

/// The type that YAML 1.1 gives an unquoted scalar.
pub(super) fn plain_type(text: &str) -> NodeType {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let integer = r"[-+]?(0b[01_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*|0x[[:xdigit:]_]+)";
        let float = r"[-+]?\d[\d_]*\.[\d_]*([eE][-+]\d+)?|\.\d[\d_]*([eE][-+]\d+)?";
        let special = r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)";
        Regex::new(&format!("(?-u)^({integer}|{float}|{special})$")).expect("the pattern is fixed")
    });
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        let time = r"([Tt]| +)\d\d?:\d\d:\d\d(\.\d*)?( *(Z|[-+]\d\d?(:\d\d)?))?";
        Regex::new(&format!(r"(?-u)^\d{{4}}-(\d\d-\d\d|\d\d?-\d\d?{time})$"))
            .expect("the pattern is fixed")
    });
    if has_hole(text) {
        return NodeType::Unknown;
    }
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return NodeType::Null,
        "yes" | "Yes" | "YES" | "no" | "No" | "NO" | "on" | "On" | "ON" | "off" | "Off" | "OFF" => {
            return NodeType::Bool;
        }
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => return NodeType::Bool,
        _ => {}
    }
    // Most runs never need the patterns, which take time to build.
    let starts_as_number = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    let may_be_date = text.as_bytes().get(4) == Some(&b'-');
    if !starts_as_number || text.contains('/') || text.contains(' ') && !may_be_date {
        NodeType::String
    } else if NUMBER.is_match(text) {
        NodeType::Number
    } else if DATE.is_match(text) {
        NodeType::Date
    } else {
        NodeType::String
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_scalars_have_the_types_of_yaml_1_1() {
        let cases: [(NodeType, &[&str]); 5] = [
            (NodeType::Null, &["", "~", "NULL"]),
            (NodeType::Bool, &["yes", "Off", "TRUE"]),
            (
                NodeType::Number,
                &["0644", "1_000", "0x1F", "22:30", "-1.5", "1.0e+3", ".inf"],
            ),
            (
                NodeType::Date,
                &["2030-02-03", "2030-02-03T10:00:00Z", "2030-2-3 10:00:00 +1"],
            ),
            (
                NodeType::String,
                &["y", "0o644", "0689", "1e3", "1.2.3", "10/20", "nULL"],
            ),
        ];
        for (ty, texts) in cases {
            for text in texts {
                assert_eq!(plain_type(text), ty, "{text}");
            }
        }
    }
}
