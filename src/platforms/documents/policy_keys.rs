//! Which keys a policy and its statements must have, and must not.

use foldhash::HashSet;

use super::policy::PolicyChecker;
use super::{Complaint, given};
use crate::document::{Node, NodeType};
use crate::finding::Severity;
use crate::value::Step;

pub(super) const POLICY_KEYS: [&str; 3] = ["Version", "Id", "Statement"];
pub(super) const STATEMENT_KEYS: [&str; 9] = [
    "Sid",
    "Effect",
    "Action",
    "NotAction",
    "Resource",
    "NotResource",
    "Principal",
    "NotPrincipal",
    "Condition",
];

/// Whether a statement has one of a pair of keys, such as `Resource` and `NotResource`.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Absent,
    Present,
    Unknown,
}

fn presence(value: Option<&Node>) -> Presence {
    let Some(value) = value else {
        return Presence::Absent;
    };
    if value.ty == NodeType::Unknown {
        return Presence::Unknown;
    }
    if value.text().is_some() {
        return Presence::Present;
    }
    let members: Vec<Presence> = value
        .children()
        .map(|member| presence(Some(member)))
        .collect();
    if members.contains(&Presence::Present) {
        Presence::Present
    } else if value.is_open || members.contains(&Presence::Unknown) {
        Presence::Unknown
    } else {
        Presence::Absent
    }
}

impl<'d> PolicyChecker<'_, 'd> {
    /// Reports the keys that the grammar lacks, and says whether there were any.
    pub fn stray_keys(&mut self, object: &'d Node, known: &[&str], what: &str) -> bool {
        let before = self.found.len();
        let mut seen = HashSet::default();
        for entry in object.entries() {
            let Some(key) = entry.key.known_text() else {
                continue;
            };
            let quoted = || entry.key.quote("a key");
            if !seen.insert(key) {
                let problem = format!(
                    "{} is written twice in {what}, and only one can count",
                    quoted()
                );
                let complaint = Complaint::new(&entry.key, problem, "Join the two");
                let severity = if self.is_iam() {
                    Severity::Error
                } else {
                    Severity::Warning
                };
                self.found.push(complaint.at_most(severity));
            } else if !known.contains(&key) {
                let problem = format!(
                    "{} is not a key that {} takes in {what}",
                    quoted(),
                    self.service
                );
                self.malformed(&entry.key, problem, remedy_for_key(key, known));
            }
        }
        self.found.len() > before
    }

    /// A statement takes one of `key` and its negation.
    pub fn pair(&mut self, statement: &'d Node, key: &str, is_required: bool) {
        let values = [key.to_owned(), format!("Not{key}")].map(|key| given(statement, &key));
        let service = self.service;
        match (values.map(presence), values) {
            ([Presence::Present, Presence::Present], [_, Some(negation)]) if self.is_iam() => {
                let node = statement.key_of(negation).unwrap_or(negation);
                let problem =
                    format!("a statement has both `{key}` and `Not{key}`, and {service} takes one");
                self.found.push(Complaint::new(
                    node,
                    problem,
                    "Split it into two statements",
                ));
            }
            ([Presence::Absent, Presence::Absent], [value, negation]) if is_required => {
                let empty = value.or(negation).and_then(|value| statement.key_of(value));
                let is_emptied = statement
                    .origin()
                    .is_some_and(|origin| origin.has(Step::Selected));
                let noun = key.to_lowercase();
                let complaint = if empty.is_some() || is_emptied {
                    Complaint::new(
                        empty.unwrap_or(statement),
                        format!("a statement's list of {noun}s is empty, and {service} needs one"),
                        "Leave the statement out when the list is empty",
                    )
                    .of_empty_list()
                } else {
                    let problem = format!(
                        "a statement has no `{key}`, which {service} needs in this kind of policy"
                    );
                    Complaint::new(statement, problem, format!("Name its {noun}s"))
                };
                self.found.push(complaint);
            }
            _ => {}
        }
    }

    pub fn refuse_pair(&mut self, statement: &'d Node, key: &str, kind: &str, remedy: &str) {
        // A type of principal is there whatever its identifiers are.
        let has_type = |value: &Node| {
            value
                .entries()
                .iter()
                .any(|entry| entry.key.known_text().is_some())
        };
        let is_there = |value: &Node| presence(Some(value)) == Presence::Present || has_type(value);
        for key in [key.to_owned(), format!("Not{key}")] {
            let value = given(statement, &key).filter(|value| is_there(value));
            if let Some(node) = value.and_then(|value| statement.key_of(value)) {
                let problem = format!("a statement has `{key}`, which IAM refuses in {kind}");
                self.found.push(Complaint::new(node, problem, remedy));
            }
        }
    }
}

fn remedy_for_key(key: &str, known: &[&str]) -> String {
    const MOST_TYPOS: usize = 2;
    const LONGEST_KEY: usize = 32;
    let bare = key.to_lowercase().replace('_', "");
    let typos = |known: &&&str| strsim::osa_distance(&bare, &known.to_lowercase());
    if key.len() <= LONGEST_KEY
        && let Some(meant) = known
            .iter()
            .min_by_key(typos)
            .filter(|meant| typos(meant) <= MOST_TYPOS.min(key.len() / 4))
    {
        return format!("Rename it to `{meant}`");
    }
    if STATEMENT_KEYS.contains(&key) {
        "Move it into a statement under `Statement`".to_owned()
    } else if POLICY_KEYS.contains(&key) {
        "Give only the statements here, and not a whole policy".to_owned()
    } else {
        "Remove it".to_owned()
    }
}
