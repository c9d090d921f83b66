use std::collections::{HashMap, HashSet};

use crate::check::{Diagnosis, RuleContext};
use crate::payload::cloud_config::{CloudConfig, Type, type_of};
use crate::payload::{Part, has_hole};
use crate::yaml::Node;

const REMEDY: &str = "Give the later part merge_type = \"list(append)+dict(no_replace,recurse_list)+str()\"";

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let mut found = Vec::new();
    let mut earlier: HashMap<&str, (&Part, &Node, &Node)> = HashMap::new();
    for (part, config) in context.cloud_configs() {
        for (key, list) in config.root.iter().flat_map(|root| root.entries()) {
            let Some(name) = key.text().filter(|name| !has_hole(name) && type_of(list) == Type::List) else { continue };
            let Some((first_part, first_key, lost)) = earlier.insert(name, (part, key, list)) else { continue };
            let kept: HashSet<&str> = list.items().iter().filter_map(|item| item.text()).collect();
            let loses_something = lost.items().iter().any(|item| item.text().is_none_or(|text| !kept.contains(text)));
            if loses_something && !std::ptr::eq(first_part, part) && replaces(part, config) {
                let shown = part.document.quote(key.range.clone(), name, "a list");
                let fact = format!("two parts of {} set {shown}, and the later one replaces the earlier", context.name);
                let diagnosis = Diagnosis::new(fact, REMEDY).in_document(&part.document, key.range.clone());
                found.push(
                    diagnosis.related(first_part.document.span(first_key.range.clone()), "the list that is lost"),
                );
            }
        }
    }
    found
}

/// Whether a part is certainly merged in the default way. Only its own instructions count, not an earlier part's.
fn replaces(part: &Part, config: &CloudConfig) -> bool {
    let has_header = part.envelope.as_ref().is_some_and(|envelope| envelope.may_say_how_to_merge);
    let may_have_key = ["merge_how", "merge_type"].iter().any(|key| config.get(key).is_some());
    !has_header && !may_have_key && config.root.as_ref().is_some_and(|root| !config.is_open(root))
}
