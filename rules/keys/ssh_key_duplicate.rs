use std::collections::HashSet;

use super::listed_keys;
use crate::catalog::Kind;
use crate::payload::Document;
use crate::payload::keys::Key;
use crate::rules::{Companion, Diagnosis, Subject};
use crate::value::Value;

pub fn check(subject: &Subject) -> Vec<Diagnosis> {
    let duplicate = |verb: &str| Diagnosis::new(format!("{} {verb}", subject.name), "Remove one of the two");
    let items = |companion| subject.companion(companion).and_then(Value::as_items).unwrap_or_default();
    let has_duplicate = match (subject.sink.kind, subject.text()) {
        (Kind::SshKey, Some(text)) if subject.sink.user_prefix => {
            let text = Document::new(text).text;
            let users = listed_keys::metadata_lines(&text).filter_map(|(_, line)| listed_keys::split_user(line));
            repeats(users.filter_map(|(user, key)| Some((user, Key::read(key).blob()?))))
        }
        (Kind::SshKey, _) => {
            let is_repeat = blob(subject.value).is_some_and(|own| {
                items(Companion::EarlierKeys).iter().any(|earlier| blob(earlier).as_ref() == Some(&own))
            });
            return is_repeat
                .then(|| duplicate("repeats an earlier key of the same list").caused_by(&subject.value.origin))
                .into_iter()
                .collect();
        }
        (Kind::HarvesterKeys, _) => repeats(items(Companion::MachineKeys).iter().filter_map(blob)),
        _ => false,
    };
    let mut found: Vec<Diagnosis> = has_duplicate.then(|| duplicate("holds the same key twice")).into_iter().collect();
    for (part, config) in subject.cloud_configs() {
        for list in listed_keys::lists(config) {
            let mut seen = HashSet::new();
            let repeated = list.items().iter().filter(|node| {
                node.text().and_then(|text| Key::read(text).blob()).is_some_and(|blob| !seen.insert(blob))
            });
            found.extend(repeated.map(|node| {
                let insertion = part
                    .document
                    .insertions(node.range.start)
                    .into_iter()
                    .find(|insertion| insertion.range.start == node.range.start);
                duplicate("lists the same authorized key twice")
                    .at(insertion.map(|insertion| insertion.span).or_else(|| part.document.span(node.range.clone())))
            }));
        }
    }
    found
}

fn blob(key: &Value) -> Option<String> {
    Key::read(&Document::new(key.as_text()?).text).blob().map(str::to_owned)
}

fn repeats<T: std::hash::Hash + Eq>(mut keys: impl Iterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    keys.any(|key| !seen.insert(key))
}
