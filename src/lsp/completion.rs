//! The names that can be written at a place in a template.

use std::collections::BTreeMap;

use lsp_types::{CompletionItem, CompletionItemKind as ItemKind, CompletionTextEdit, TextEdit};
use serde_json::{Value, json};

use super::requests::AskedFile;
use crate::engine::{VisibleName, callable_functions};
use crate::syntax::{TemplateCursor, WordRole};

const DIRECTIVES: [&str; 5] = ["if", "else", "endif", "for", "endfor"];

pub fn in_template(asked: &AskedFile) -> Option<Value> {
    let text = asked.file.text();
    let cursor = TemplateCursor::at(text, asked.offset)?;
    let word = cursor.word.as_ref()?;
    let given = asked.ask_calls(|call| match &word.role {
        WordRole::Attribute(base) => call.attributes(&cursor, base.clone()),
        _ => call.variables(),
    });
    // In a script that nothing renders, `${` is the shell's own.
    let is_named_as_template = asked.file.path.extension().is_some_and(|it| it == "tftpl");
    if given.is_empty() && !is_named_as_template {
        return None;
    }
    let given = given.into_iter().flat_map(|(_, names)| names);

    let mut items = Vec::new();
    match word.role {
        WordRole::Directive => items.extend(DIRECTIVES.map(|it| item(it, ItemKind::KEYWORD))),
        WordRole::Attribute(_) => items.extend(distinct(given, ItemKind::FIELD)),
        WordRole::Variable | WordRole::Function => {
            let of_loops = cursor.loop_names().map(|name| VisibleName {
                name: text[name].to_owned(),
                value: "of the loop".to_owned(),
            });
            items.extend(distinct(of_loops.chain(given), ItemKind::VARIABLE));
            let functions = callable_functions().into_iter();
            items.extend(functions.map(|name| item(name, ItemKind::FUNCTION)));
        }
    }
    let typed = asked
        .file
        .span()
        .part(word.range.start..asked.offset.max(word.range.start));
    let range = asked.files.range(typed);
    for (index, item) in items.iter_mut().enumerate() {
        item.sort_text = Some(format!("{index:05}"));
        let edit = TextEdit::new(range, item.label.clone());
        item.text_edit = Some(CompletionTextEdit::Edit(edit));
    }
    Some(json!(items))
}

fn item(label: &str, kind: ItemKind) -> CompletionItem {
    CompletionItem {
        label: label.to_owned(),
        kind: Some(kind),
        ..CompletionItem::default()
    }
}

/// Sorted, each with its first value. A key that is no name cannot follow a dot.
fn distinct(names: impl Iterator<Item = VisibleName>, kind: ItemKind) -> Vec<CompletionItem> {
    let mut values = BTreeMap::new();
    for VisibleName { name, value } in names {
        if TemplateCursor::is_name(&name) {
            values.entry(name).or_insert(value);
        }
    }
    let described = |(name, value): (String, String)| CompletionItem {
        detail: Some(value),
        ..item(&name, kind)
    };
    values.into_iter().map(described).collect()
}
