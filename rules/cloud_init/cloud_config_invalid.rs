use std::ops::Range;

use crate::check::shapes::{Shape, TABLE};
use crate::check::{Diagnosis, RuleContext};
use crate::finding::Severity;
use crate::payload::cloud_config::{CloudConfig, Type, type_of};
use crate::payload::{Document, has_hole};
use crate::wording::listed;
use crate::yaml::Node;

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    for (part, config) in context.cloud_configs() {
        if let Some(root) = config.root.as_ref().filter(|root| !TABLE.is_for_another_program(root)) {
            Walk { context, document: &part.document, config, found: &mut found }.node(
                root,
                &TABLE.root,
                "the cloud-config",
            );
        }
    }
    found
}

struct Walk<'a> {
    context: &'a RuleContext<'a>,
    document: &'a Document,
    config: &'a CloudConfig,
    found: &'a mut Vec<Diagnosis>,
}

impl Walk<'_> {
    fn report(&mut self, range: &Range<usize>, problem: &str, remedy: &str, severity: Severity) {
        let range = range.start..range.end.min(self.document.line(range.start).end).max(range.start);
        let diagnosis = Diagnosis::new(format!("in {}, {problem}", self.context.name), remedy);
        self.found.push(diagnosis.in_document(self.document, range).at_most(severity));
    }

    /// `name` is what a message calls the node.
    fn node(&mut self, node: &Node, shape: &Shape, name: &str) {
        let found = type_of(node);
        // An empty value of any type is passed over, as null is.
        let is_empty = node.text().map_or(node.items().is_empty() && node.entries().is_empty(), str::is_empty);
        if matches!(found, Type::Unknown | Type::Null) || is_empty {
            return;
        }
        if !shape.types.contains(&found) {
            let wanted: Vec<&str> = shape.types.iter().map(|ty| describe(*ty)).collect();
            let remedy = match (found, shape.types.contains(&Type::String)) {
                (Type::Map, true) => "Put it in quotes: an unquoted `: ` starts a mapping".to_owned(),
                (Type::Bool | Type::Number | Type::Date, true) => "Put it in quotes".to_owned(),
                _ if shape.types[0] == Type::List => "Start each entry with `- `".to_owned(),
                _ => format!("Make it {}", wanted.join(" or ")),
            };
            let problem = format!("{name} is {}, and cloud-init needs {}", describe(found), wanted.join(" or "));
            return self.report(&node.range, &problem, &remedy, Severity::Error);
        }
        if let Some(items) = &shape.items {
            node.items().iter().for_each(|item| self.node(item, items, &format!("an entry of {name}")));
        }
        if found == Type::Map {
            self.mapping(node, shape, name);
        }
    }

    fn mapping(&mut self, node: &Node, shape: &Shape, name: &str) {
        for missing in shape.required.iter().filter(|key| node.get(key).is_none() && !self.config.is_open(node)) {
            self.report(
                &node.range,
                &format!("{name} has no `{missing}`, so cloud-init skips it"),
                "Add one, or correct the indentation",
                Severity::Error,
            );
        }
        for (key, value) in node.entries() {
            let Some(written) = key.text().filter(|text| !has_hole(text) && !key.is_merge_key()) else { continue };
            let text = if shape.ignores_dashes { written.replace('-', "_") } else { written.to_owned() };
            if let Some(values) = &shape.values {
                self.node(value, values, &format!("an entry of {name}"));
            } else if let Some(inner) = shape.keys.get(&text) {
                // Of a repeated key, only the last value is read.
                if node.get(written).is_some_and(|kept| std::ptr::eq(kept, &**value)) {
                    self.node(value, inner, &format!("`{text}`"));
                }
            } else if !shape.only_keys.is_empty() && !shape.only_keys.contains(&text) {
                let problem = format!(
                    "{name} is a mapping, which cloud-init takes only with the keys {}",
                    listed(&shape.only_keys, 9)
                );
                self.report(&key.range, &problem, "Write a name, or [name, version]", Severity::Error);
            } else if let Some(meant) = near_miss(&text, shape).filter(|meant| node.get(meant).is_none()) {
                let shown = self.document.quote(key.range.clone(), written, "a key");
                self.report(
                    &key.range,
                    &format!("{shown} is not a key that cloud-init reads"),
                    &format!("Rename it to `{meant}`"),
                    Severity::Warning,
                );
            }
        }
    }
}

fn near_miss<'s>(key: &str, shape: &'s Shape) -> Option<&'s str> {
    if key.len() > 64 || shape.known_keys().any(|known| known == key) {
        return None;
    }
    let bare = |key: &str| key.to_lowercase().replace(['-', '_'], "");
    let (key, allowed) = (bare(key), if key.len() >= 12 { 2 } else { usize::from(key.len() >= 5) });
    let distances = shape.known_keys().map(|known| (strsim::osa_distance(&key, &bare(known)), known));
    distances
        .filter(|(distance, known)| *distance == 0 || *distance <= allowed && known.len() >= 5)
        .min()
        .map(|(_, known)| known)
}

fn describe(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "a boolean",
        Type::Number => "a number",
        Type::Date => "a date",
        Type::String => "a string",
        Type::List => "a list",
        Type::Map => "a mapping",
        Type::Null | Type::Unknown => "nothing",
    }
}
