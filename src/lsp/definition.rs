//! Leads from a template's variable to its argument, and from a path to its file.

use lsp_types::{Location, Range};
use serde_json::{Value, json};

use super::requests::AskedFile;
use crate::engine::bears_on_discovery;
use crate::source::Span;
use crate::syntax::{TemplateCursor, WordRole};

pub fn find(asked: &AskedFile) -> Option<Value> {
    let mut locations = files_named(asked);
    if locations.is_empty() {
        let places = arguments(asked)?.into_iter();
        locations.extend(places.filter_map(|place| asked.files.location(place)));
    }
    locations.sort_by(|a, b| (&a.uri, a.range.start).cmp(&(&b.uri, b.range.start)));
    locations.dedup();
    (!locations.is_empty()).then(|| json!(locations))
}

/// Where the variable at the cursor gets its value. A variable that is missing leads to the call.
fn arguments(asked: &AskedFile) -> Option<Vec<Span>> {
    let text = asked.file.text();
    let cursor = TemplateCursor::at(text, asked.offset)?;
    let word = cursor.word.as_ref()?;
    let reference = match word.role {
        WordRole::Variable | WordRole::Attribute(_) => &text[word.reference()?],
        WordRole::Directive | WordRole::Function => return None,
    };
    let name = reference.split(['.', '[']).next()?;
    let declaration = cursor.declaration_of(text, name);
    let declaration = declaration.map(|range| asked.file.span().part(range));
    let places =
        asked.ask_calls(|call| declaration.or(call.argument(name)).unwrap_or(call.place()));
    Some(places.into_iter().map(|(_, place)| place).collect())
}

/// The files that the innermost path at the cursor leads to.
fn files_named(asked: &AskedFile) -> Vec<Location> {
    if !bears_on_discovery(&asked.file.path) {
        return Vec::new();
    }
    let cursor = asked.file.span().part(asked.offset..asked.offset);
    let named = asked.ask_readers(|unit| {
        let mut named = asked.session.files_named(unit);
        named.retain(|(place, _)| place.contains(cursor));
        named
    });
    let shortest = named.iter().map(|(_, (place, _))| place.len()).min();
    let mut locations = Vec::new();
    for (_, (place, path)) in named {
        if Some(place.len()) == shortest
            && let Some(address) = asked.files.buffers.address_of(&path)
        {
            locations.push(Location::new(address, Range::default()));
        }
    }
    locations
}
