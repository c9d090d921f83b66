//! One list holds the same public key twice.

use std::collections::HashSet;

use crate::catalog::KeySink;
use crate::check::{Check, Diagnosis, RuleContext};
use crate::document::Node;
use crate::payload::BootPayload;
use crate::payload::cloud_config::authorized_key_lists;
use crate::payload::keys::{KeyText, split_user, user_key_lines};
use crate::platforms::harvester::HarvesterVm;
use crate::source::Span;
use crate::value::{Text, Value};

pub const CHECKS: &[Check] = &[
    Check::SshKey(in_attribute),
    Check::KeyPairNames(in_key_pairs),
    Check::Payload(in_cloud_config),
];

fn duplicate(context: &RuleContext, predicate: &str) -> Diagnosis {
    Diagnosis::new(
        format!("{} {predicate}", context.name),
        "Remove one of the two",
    )
}

/// The field that identifies a key, whatever its comment.
fn blob(context: &RuleContext, key: &Value) -> Option<String> {
    let document = context.document(key.as_text()?);
    Some(KeyText::read(&document.text).blob()?.to_owned())
}

fn in_attribute(context: &RuleContext, sink: &KeySink, text: &Text) -> Vec<Diagnosis> {
    if sink.user_prefix {
        return in_user_key_lines(context, text);
    }
    let Some(own) = blob(context, context.value) else {
        return Vec::new();
    };
    let mut earlier = context
        .related
        .earlier_keys
        .iter()
        .filter_map(|key| blob(context, key));
    if !earlier.any(|blob| blob == own) {
        return Vec::new();
    }
    vec![
        duplicate(context, "repeats an earlier key of the same list")
            .caused_by(&context.value.origin),
    ]
}

fn in_user_key_lines(context: &RuleContext, text: &Text) -> Vec<Diagnosis> {
    let document = context.document(text);
    let mut seen = HashSet::new();
    for (_, line) in user_key_lines(&document.text) {
        if let Some((user, key)) = split_user(line)
            && let Some(blob) = KeyText::read(key).blob()
            && !seen.insert((user, blob))
        {
            return vec![duplicate(context, "holds the same key twice")];
        }
    }
    Vec::new()
}

fn in_key_pairs(context: &RuleContext, machine: &HarvesterVm) -> Vec<Diagnosis> {
    let mut seen = HashSet::new();
    for blob in machine.keys().iter().filter_map(|key| blob(context, key)) {
        if !seen.insert(blob) {
            return vec![duplicate(context, "holds the same key twice")];
        }
    }
    Vec::new()
}

fn in_cloud_config(context: &RuleContext, payload: &BootPayload) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for list in payload
        .cloud_configs()
        .flat_map(|(_, config)| authorized_key_lists(config))
    {
        let mut seen = HashSet::new();
        for item in list.items() {
            if let Some(blob) = KeyText::read(item.text().unwrap_or_default()).blob()
                && !seen.insert(blob)
            {
                let place = interpolation_at_start(item).or(item.span());
                found.push(duplicate(context, "lists the same authorized key twice").at(place));
            }
        }
    }
    found
}

/// The key itself is fine, so the finding goes to the `${...}` that puts it in the list.
fn interpolation_at_start(item: &Node) -> Option<Span> {
    let (document, range) = item.parsed_from()?;
    let insertion = document
        .insertions(range.start)
        .into_iter()
        .find(|insertion| insertion.range.start == range.start)?;
    Some(insertion.span)
}
