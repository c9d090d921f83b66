//! The transitions of a Step Functions state machine.
//!
//! <https://states-language.net/spec.html>

use std::collections::{HashMap, HashSet};

use super::{Complaint, called, given, known_string, unfilled_template};
use crate::document::{Node, NodeType};
use crate::finding::Severity;
use crate::limits;
use crate::wording::nearest;

/// The types of state that go on with `Next` or stop with `End`.
const STEPS: [&str; 5] = ["Task", "Pass", "Wait", "Parallel", "Map"];
const FINAL_TYPES: [&str; 2] = ["Succeed", "Fail"];

pub(super) fn complaints(root: &Node) -> Vec<Complaint<'_>> {
    let mut found = Vec::new();
    machine(root, &mut found);
    found
}

/// The whole definition, a branch, or what a `Map` state runs. No transition leaves its own.
fn machine<'d>(scope: &'d Node, found: &mut Vec<Complaint<'d>>) {
    if scope.ty != NodeType::Map {
        return;
    }
    let (Some(start), Some(states)) = (given(scope, "StartAt"), given(scope, "States")) else {
        if !scope.is_open {
            let key = if given(scope, "StartAt").is_none() {
                "StartAt"
            } else {
                "States"
            };
            let problem =
                format!("a state machine or a branch has no `{key}`, which Step Functions needs");
            found.push(Complaint::new(scope, problem, "Add it").placeholder_if(scope.is_empty()));
        }
        return;
    };
    let mut by_name = HashMap::new();
    let mut targets = vec![start];
    let before = found.len();
    for entry in states.entries() {
        by_name.extend(entry.key.text().map(|name| (name, entry.value.as_ref())));
        targets.extend(transitions(&entry.value));
        found.extend(state(&entry.key, &entry.value));
    }
    if states.ty == NodeType::Map && !states.is_open {
        for target in &targets {
            if found.len() <= limits::FINDINGS_PER_RULE
                && known_string(target).is_some_and(|name| !by_name.contains_key(name))
            {
                found.push(missing_state(target, states));
            }
        }
        // After another fault these would only repeat it.
        if found.len() == before && is_wholly_known(&targets, states) {
            found.extend(dead_ends(start, states, &by_name));
        }
    }
    for state in states.children() {
        found.extend(
            state
                .get("Resource")
                .and_then(|arn| unfilled_template("resource", arn)),
        );
        let inner = ["Iterator", "ItemProcessor"]
            .into_iter()
            .filter_map(|key| state.get(key));
        for inner in inner.chain(state.items_of("Branches")) {
            machine(inner, found);
        }
    }
}

fn transitions(state: &Node) -> Vec<&Node> {
    let rules = state.items_of("Choices").chain(state.items_of("Catch"));
    let own = ["Next", "Default"]
        .into_iter()
        .filter_map(|key| given(state, key));
    own.chain(rules.filter_map(|rule| given(rule, "Next")))
        .collect()
}

fn kind(state: &Node) -> Option<&str> {
    known_string(state.get("Type")?)
}

/// Whether a state has an `End` that may be true.
fn may_end(state: &Node) -> bool {
    given(state, "End").is_some_and(|end| end.known_text() != Some("false"))
}

fn state<'d>(key: &'d Node, state: &'d Node) -> Option<Complaint<'d>> {
    if state.ty != NodeType::Map || state.is_open {
        return None;
    }
    let next = given(state, "Next");
    let ends = given(state, "End").is_some_and(|end| end.known_text() == Some("true"));
    let goes_on = next.is_some_and(Node::is_string);
    let (problem, remedy) = match kind(state) {
        None if given(state, "Type").is_none() => ("has no `Type`", "Add one, such as \"Task\""),
        None => return None,
        Some(kind) if STEPS.contains(&kind) && next.is_none() && !may_end(state) => (
            "has neither `Next` nor `End`",
            "Name the next state, or set `End` to true",
        ),
        Some(kind) if STEPS.contains(&kind) && goes_on && ends => {
            ("has both `Next` and `End`", "Remove one")
        }
        Some(kind) if STEPS.contains(&kind) => return None,
        Some("Choice" | "Succeed" | "Fail") if goes_on || ends => (
            "is of a type that takes neither `Next` nor `End`",
            "Remove it",
        ),
        Some("Choice" | "Succeed" | "Fail") => return None,
        Some(_) => (
            "has a `Type` that does not exist",
            "Use Task, Pass, Wait, Choice, Parallel, Map, Succeed or Fail",
        ),
    };
    let problem = format!(
        "{} {problem}, so Step Functions refuses it",
        called("state", key)
    );
    Some(Complaint::new(key, problem, remedy))
}

fn missing_state<'d>(target: &'d Node, states: &Node) -> Complaint<'d> {
    const MOST_COMPARED: usize = 1_000;
    let shown = states
        .entries()
        .iter()
        .take(MOST_COMPARED)
        .filter(|entry| !entry.key.is_secret());
    let names = shown.filter_map(|entry| entry.key.known_text());
    let remedy = match nearest(target.text().unwrap_or_default(), names) {
        Some(meant) => format!(
            "Name one that is, such as `{}`",
            crate::wording::excerpt(meant)
        ),
        None => "Name one that is".to_owned(),
    };
    let problem = format!(
        "{} is not among the `States` beside it, so Step Functions refuses the transition",
        target.quote("the state")
    );
    Complaint::new(target, problem, remedy)
}

/// Whether no hole can add a transition.
fn is_wholly_known(targets: &[&Node], states: &Node) -> bool {
    let is_settled = |node: &Node| node.ty != NodeType::Unknown && !node.is_open;
    let has_settled_rules = |state: &Node| {
        let mut lists = ["Choices", "Catch"]
            .into_iter()
            .filter_map(|key| state.get(key));
        lists.all(|list| is_settled(list) && list.items().all(is_settled))
    };
    targets.iter().all(|target| known_string(target).is_some())
        && states
            .children()
            .all(|state| is_settled(state) && kind(state).is_some() && has_settled_rules(state))
}

/// The states that nothing leads to, or else the lack of a state that ends the run.
fn dead_ends<'d>(
    start: &'d Node,
    states: &'d Node,
    by_name: &HashMap<&str, &'d Node>,
) -> Vec<Complaint<'d>> {
    let mut reached = HashSet::new();
    let mut pending = vec![start];
    while let Some(target) = pending.pop() {
        if let Some((name, state)) = target.text().and_then(|name| by_name.get_key_value(name))
            && reached.insert(*name)
        {
            pending.extend(transitions(state));
        }
    }
    // Only the first state of a chain that is cut off is the fault.
    let named: HashSet<&str> = states
        .children()
        .flat_map(transitions)
        .filter_map(Node::text)
        .collect();
    let keys = states.entries().iter().map(|entry| entry.key.as_ref());
    let unreached: Vec<&Node> = keys
        .filter(|key| key.text().is_some_and(|name| !reached.contains(name)))
        .collect();
    let is_first = |key: &&Node| key.text().is_some_and(|name| !named.contains(name));
    let mut found = Vec::new();
    for key in unreached.iter().copied().filter(is_first) {
        let problem = format!(
            "nothing leads to {}, so Step Functions refuses it",
            called("state", key)
        );
        found.push(Complaint::new(
            key,
            problem,
            "Name it in a `Next`, or remove it",
        ));
    }
    if !found.is_empty() {
        return found;
    }
    // AWS's statelint accepts a loop that is cut off, and no report says that the service does not.
    if let Some(key) = unreached.first() {
        let problem = format!(
            "no path from `StartAt` leads to {}, so it never runs",
            called("state", key)
        );
        let remedy = "Name it in the `Next` of a state that runs, or remove it";
        found.push(Complaint::new(key, problem, remedy).at_most(Severity::Notice));
    }
    let is_final = |state: &Node| {
        may_end(state) || kind(state).is_some_and(|kind| FINAL_TYPES.contains(&kind))
    };
    if !states.children().any(is_final) {
        found.push(Complaint::new(
            start,
            "no state ends the run, and Step Functions needs one that does",
            "Set `End` to true on the last state",
        ));
    }
    found
}
