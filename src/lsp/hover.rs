//! What a part of a template evaluates to.

use std::ops::Range;

use serde_json::{Value, json};

use super::requests::AskedFile;
use crate::engine::WorkUnit;
use crate::syntax::{CursorWord, TemplateCursor};
use crate::wording::{counted, excerpt, listed};

const MOST_VALUES: usize = 8;
/// These look like variables.
const KEYWORDS: [&str; 3] = ["for", "if", "in"];

pub fn in_template(asked: &AskedFile) -> Option<Value> {
    let text = asked.file.text();
    let is_on_opener = matches!(text.as_bytes()[asked.offset..], [b'$' | b'%', b'{', ..]);
    let cursor = TemplateCursor::at(text, asked.offset + usize::from(is_on_opener))?;
    let reference = cursor.word.as_ref().and_then(CursorWord::reference);
    let (expression, underlined) = match reference {
        Some(range) if !is_on_opener && is_read(text, &cursor, &range) => (range.clone(), range),
        _ => (cursor.expression.clone(), cursor.sequence.clone()),
    };

    let answers = asked.ask_calls(|call| call.describe(&cursor, expression.clone()));
    let mut values: Vec<(String, Vec<String>)> = Vec::new();
    for (unit, described) in answers {
        let place = place_of(asked, unit);
        for value in described? {
            match values.iter_mut().find(|(known, _)| *known == value) {
                Some((_, places)) if places.contains(&place) => {}
                Some((_, places)) => places.push(place.clone()),
                None => values.push((value, vec![place.clone()])),
            }
        }
    }
    let (_, first_places) = values.first()?;
    let differs = values.iter().any(|(_, places)| places != first_places);
    let name = excerpt(&text[expression]);
    let mut paragraphs = Vec::new();
    for (value, places) in values.iter().take(MOST_VALUES) {
        let mut paragraph = format!("{name} = {value}");
        if differs {
            paragraph += &format!("\nIn: {}", listed(places, 4));
        }
        paragraphs.push(paragraph);
    }
    if values.len() > MOST_VALUES {
        paragraphs.push("It takes further values too.".to_owned());
    }
    if let left_out @ 1.. = asked.readers_left_out() {
        let callers = counted(left_out, "further caller");
        paragraphs.push(format!("Not shown: {callers}."));
    }
    // Plain text, so that nothing in a user's values is taken for Markdown.
    Some(json!({
        "contents": { "kind": "plaintext", "value": paragraphs.join("\n\n") },
        "range": asked.files.range(asked.file.span().part(underlined)),
    }))
}

/// Whether a word reads a value, as opposed to being a keyword, a key or a loop's new name.
fn is_read(text: &str, cursor: &TemplateCursor, word: &Range<usize>) -> bool {
    let after = text[word.end..].trim_start();
    let is_key = after.starts_with('=') && !after.starts_with("==") && !after.starts_with("=>");
    word.start >= cursor.expression.start && !is_key && !KEYWORDS.contains(&&text[word.clone()])
}

fn place_of(asked: &AskedFile, unit: &WorkUnit) -> String {
    match (asked.module_of(unit).as_str(), unit.environment_name()) {
        (".", Some(environment)) => environment.to_owned(),
        (".", None) => "the top folder".to_owned(),
        (module, Some(environment)) => format!("{environment} of {module}"),
        (module, None) => module.to_owned(),
    }
}
