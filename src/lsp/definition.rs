//! Leads from a template's variable to its argument, and from a path to its file.

use lsp_types::{Location, Range};
use rayon::prelude::*;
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
    let readers = asked.readers().into_par_iter();
    let mut named: Vec<_> = readers
        .flat_map_iter(|unit| asked.session.files_named(unit))
        .filter(|(place, _)| place.contains(cursor))
        .collect();
    let shortest = named.iter().map(|(place, _)| place.len()).min();
    named.retain(|(place, _)| Some(place.len()) == shortest);
    let addresses = named
        .iter()
        .filter_map(|(_, path)| asked.files.buffers.address_of(path));
    addresses
        .map(|address| Location::new(address, Range::default()))
        .collect()
}
