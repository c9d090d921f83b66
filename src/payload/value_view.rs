//! Any value as an editor shows it: short, with holes by name and secrets masked.

use super::view::{self, Sensitive};
use crate::value::{Assumptions, Cause, Kind, Value};
use crate::wording::listed;

const MOST_VARIANTS: usize = 4;
const MOST_MEMBERS: usize = 12;
const MOST_BYTES: usize = 600;

/// One text for each way that the value can turn out, with its conditions and what is unknown.
pub fn describe(value: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    for (conditions, variant) in &value.variants(&Assumptions::default(), MOST_VARIANTS).each {
        let mut text = as_lines(variant).unwrap_or_else(|| brief(variant, MOST_BYTES));
        let conditions: Vec<&str> = conditions
            .iter()
            .map(|(guard, side)| guard.describe(*side))
            .collect();
        if !conditions.is_empty() {
            text += &format!(" when {}", listed(&conditions, 3));
        }
        let holes = variant.holes();
        if let Some(hole) = holes.iter().find(|hole| hole.cause != Cause::Toolchain) {
            text += &format!("\n{}.", hole.reason());
        }
        texts.push(text);
    }
    texts
}

/// One line of about `most` bytes at most.
pub fn brief(value: &Value, most: usize) -> String {
    shortened(written(value, most), most)
}

/// Text of several lines, as a heredoc.
fn as_lines(value: &Value) -> Option<String> {
    let text = view::show(value.as_text()?, Sensitive::Masked).text;
    let lines = text.trim_end().to_owned();
    if !lines.contains('\n') {
        return None;
    }
    Some(format!("<<EOT\n{}\nEOT", shortened(lines, MOST_BYTES)))
}

fn shortened(mut text: String, most: usize) -> String {
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most));
        text.push('…');
    }
    text
}

fn written(value: &Value, room: usize) -> String {
    // Text is masked piece by piece, and anything else as a whole.
    let has_pieces = value.as_text().is_some_and(|text| !text.is_empty());
    if !has_pieces && let Some(mask) = Sensitive::Masked.mask(value.origin.secrecy) {
        return format!("«{mask}»");
    }
    match &value.kind {
        Kind::Null(_) => "null".to_owned(),
        Kind::Bool(value) => value.to_string(),
        Kind::Number(number) => number.to_string(),
        Kind::Text(text) if text.as_hole().is_some() => view::show(text, Sensitive::Masked).text,
        Kind::Text(text) => quoted(&view::show(text, Sensitive::Masked).text),
        Kind::Sequence(list) => {
            let items = list.items.iter().map(|item| (String::new(), item));
            format!("[{}]", members(items, room))
        }
        Kind::Mapping(map) => {
            let entries = map.entries.iter();
            let entries = entries.map(|(key, item)| (format!("{} = ", quoted(key)), item));
            format!("{{{}}}", members(entries, room))
        }
        Kind::Unknown(hole) => format!("«{}»", hole.label),
        Kind::Choice(choice) => {
            let then = written(&choice.then, room / 2);
            if room == 0 {
                return then + " or …";
            }
            format!("{then} or {}", written(&choice.otherwise, room / 2))
        }
        Kind::Failed(error) => format!("an error: {error}"),
    }
}

fn members<'v>(all: impl Iterator<Item = (String, &'v Value)>, room: usize) -> String {
    let mut text = String::new();
    for (index, (label, member)) in all.enumerate() {
        if index > 0 {
            text += ", ";
        }
        if index == MOST_MEMBERS || text.len() >= room {
            return text + "…";
        }
        let member = written(member, room - text.len());
        text.extend([label, member]);
    }
    text
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
