//! The patterns of EventBridge's rules.
//!
//! <https://docs.aws.amazon.com/eventbridge/latest/userguide/eb-create-pattern-operators.html>

use super::Complaint;
use crate::document::{Node, NodeType};
use crate::finding::Severity;

const MATCHERS: [&str; 9] = [
    "anything-but",
    "cidr",
    "equals-ignore-case",
    "exactly",
    "exists",
    "numeric",
    "prefix",
    "suffix",
    "wildcard",
];

pub(super) fn complaints(root: &Node) -> Vec<Complaint<'_>> {
    let mut found = Vec::new();
    fields(root, &mut found);
    found
}

fn fields<'d>(pattern: &'d Node, found: &mut Vec<Complaint<'d>>) {
    for entry in pattern.entries() {
        let (key, value) = (entry.key.as_ref(), entry.value.as_ref());
        let name = || key.quote("a field");
        let is_empty = value.is_empty() && !value.is_open;
        match value.declared_type() {
            NodeType::Unknown => {}
            NodeType::List | NodeType::Map if is_empty => {
                let problem = format!("{} has nothing to match, which EventBridge refuses", name());
                found.push(
                    Complaint::new(key, problem, "Leave the field out when it is empty")
                        .placeholder_if(true),
                );
            }
            NodeType::Map => fields(value, found),
            NodeType::List if key.text() == Some("$or") => {
                value.items().for_each(|other| fields(other, found))
            }
            NodeType::List if key.known_text().is_some() => {
                found.extend(value.items().filter_map(matcher))
            }
            NodeType::List => {}
            NodeType::Null => {
                let problem = format!(
                    "{} is null, and EventBridge needs a list or an object",
                    name()
                );
                found
                    .push(Complaint::new(key, problem, "Leave the field out").placeholder_if(true));
            }
            ty => {
                let problem = format!(
                    "{} is {}, and EventBridge needs a list of the values to match",
                    name(),
                    ty.described()
                );
                found.push(Complaint::new(key, problem, "Put it in brackets"));
            }
        }
    }
}

/// A member of a list is a value, or an object with one operator.
fn matcher(member: &Node) -> Option<Complaint<'_>> {
    if member.declared_type() == NodeType::List {
        let problem = "a list of values holds another list, which EventBridge refuses";
        return Some(Complaint::new(
            member,
            problem,
            "Remove the brackets round it, or use flatten()",
        ));
    }
    let key = &member.entries().first()?.key;
    if MATCHERS.contains(&key.known_text()?) {
        return None;
    }
    let problem = format!(
        "{} stands in a list, where EventBridge takes only values and operators such as `prefix`",
        key.quote("a field")
    );
    // The service adds operators from time to time.
    Some(
        Complaint::new(key, problem, "Remove the brackets round its object")
            .at_most(Severity::Warning),
    )
}
