use std::collections::HashSet;

use crate::catalog::Kind;
use crate::check::{Diagnosis, RelatedValue, RuleContext};
use crate::payload::cloud_config::authorized_key_lists;
use crate::payload::keys::{self, KeyText};
use crate::value::Value;

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let duplicate = |verb: &str| Diagnosis::new(format!("{} {verb}", context.name), "Remove one of the two");
    let items = |companion| context.companion(companion).and_then(Value::as_items).unwrap_or_default();
    let blob = |key: &Value| KeyText::read(&context.document(key.as_text()?).text).blob().map(str::to_owned);
    let has_duplicate = match (context.sink.kind, context.text()) {
        (Kind::SshKey, Some(text)) if context.sink.user_prefix => {
            let text = context.document(text).text;
            let users = keys::user_key_lines(&text).into_iter().filter_map(|(_, line)| keys::split_user(line));
            repeats(users.filter_map(|(user, key)| Some((user, KeyText::read(key).blob()?))))
        }
        (Kind::SshKey, _) => {
            let is_repeat = blob(context.value).is_some_and(|own| {
                items(RelatedValue::EarlierKeys).iter().any(|earlier| blob(earlier).as_ref() == Some(&own))
            });
            return is_repeat
                .then(|| duplicate("repeats an earlier key of the same list").caused_by(&context.value.origin))
                .into_iter()
                .collect();
        }
        (Kind::HarvesterKeys, _) => repeats(items(RelatedValue::MachineKeys).iter().filter_map(blob)),
        _ => false,
    };
    let mut found: Vec<Diagnosis> = has_duplicate.then(|| duplicate("holds the same key twice")).into_iter().collect();
    for (_, config) in context.cloud_configs() {
        for list in authorized_key_lists(config) {
            let mut seen = HashSet::new();
            let repeated = list.items().filter(|node| {
                node.text().and_then(|text| KeyText::read(text).blob()).is_some_and(|blob| !seen.insert(blob))
            });
            found.extend(repeated.map(|node| {
                let insertion = node.parsed_from().and_then(|(document, range)| {
                    document.insertions(range.start).into_iter().find(|insertion| insertion.range.start == range.start)
                });
                duplicate("lists the same authorized key twice")
                    .at(insertion.map(|insertion| insertion.span).or(node.span()))
            }));
        }
    }
    found
}

fn repeats<T: std::hash::Hash + Eq>(mut keys: impl Iterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    keys.any(|key| !seen.insert(key))
}
