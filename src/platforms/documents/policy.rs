//! The grammar of AWS policies, which differs with what a policy is attached to.
//!
//! <https://docs.aws.amazon.com/IAM/latest/UserGuide/reference_policies_grammar.html>

use std::collections::HashSet;

use super::policy_keys::{POLICY_KEYS, STATEMENT_KEYS};
use super::{
    Complaint, DocumentValues, arns, called, given, known_string, policy_conditions,
    policy_principals,
};
use crate::catalog::PolicyUse;
use crate::document::{Node, NodeType, has_hole, is_hole};
use crate::finding::Severity;
use crate::value::Step;

const VERSION: &str = "2012-10-17";
const OLD_VERSION: &str = "2008-10-17";

/// `service` is what messages call the one that reads the policy.
pub fn policy_complaints<'d>(
    root: &'d Node,
    usage: PolicyUse,
    service: &str,
    related: &DocumentValues,
) -> Vec<Complaint<'d>> {
    let mut checker = PolicyChecker {
        usage,
        service,
        related,
        sids: HashSet::new(),
        found: Vec::new(),
    };
    checker.policy(root);
    checker.found
}

pub(super) struct PolicyChecker<'a, 'd> {
    pub usage: PolicyUse,
    pub service: &'a str,
    pub related: &'a DocumentValues,
    sids: HashSet<&'d str>,
    pub found: Vec<Complaint<'d>>,
}

impl<'d> PolicyChecker<'_, 'd> {
    pub fn is_identity(&self) -> bool {
        matches!(self.usage, PolicyUse::Managed | PolicyUse::Inline)
    }

    pub fn is_iam(&self) -> bool {
        self.is_identity() || self.usage == PolicyUse::Trust
    }

    /// For a fault of the general grammar. IAM and S3 are known to refuse it, and the others likely do.
    pub fn malformed(&mut self, node: &'d Node, problem: String, remedy: impl Into<String>) {
        let is_known = self.is_iam() || self.usage == PolicyUse::Bucket;
        let severity = if is_known {
            Severity::Error
        } else {
            Severity::Warning
        };
        self.found
            .push(Complaint::new(node, problem, remedy).at_most(severity));
    }

    fn policy(&mut self, root: &'d Node) {
        let service = self.service;
        if root.ty != NodeType::Map {
            if root.ty != NodeType::Unknown {
                self.found.push(not_an_object(root, service));
            }
            return;
        }
        let has_stray_key = self.stray_keys(root, &POLICY_KEYS, "a policy");
        self.version(root);
        let statements = given(root, "Statement");
        match statements {
            Some(list) if list.ty == NodeType::List => {
                list.items().for_each(|item| self.statement(item))
            }
            Some(only) => self.statement(only),
            None => {}
        }
        let has_none = statements
            .is_none_or(|list| list.ty == NodeType::List && list.is_empty() && !list.is_open);
        if has_none && !root.is_open && !has_stray_key && self.is_iam() {
            let complaint = Complaint::new(
                statements
                    .and_then(|list| root.key_of(list))
                    .unwrap_or(root),
                format!("there is no statement, and {service} needs one"),
                "Add one, or create the policy only if it has some",
            );
            self.found.push(complaint.placeholder_if(true));
        }
        if self.is_iam() {
            self.characters(root);
        }
    }

    fn version(&mut self, root: &'d Node) {
        let remedy = format!("Set `Version` to \"{VERSION}\"");
        let version = given(root, "Version");
        let known = version.and_then(Node::known_text);
        if let (Some(node), Some(text)) = (version, known)
            && text != VERSION
            && text != OLD_VERSION
        {
            let problem = format!(
                "{} is not a version of the policy language",
                node.quote("the version")
            );
            return self.malformed(node, problem, remedy);
        }
        let is_old = known == Some(OLD_VERSION) || version.is_none() && !root.is_open;
        if is_old
            && self.usage == PolicyUse::Managed
            && root.get_in_any_case("Version").is_some() == version.is_some()
        {
            let problem =
                format!("the version is not {VERSION}, which IAM demands of a managed policy");
            let complaint = Complaint::new(version.unwrap_or(root), problem, remedy);
            self.found.push(complaint.at_most(Severity::Warning));
        }
    }

    /// IAM's API takes no character above U+00FF (botocore, `policyDocumentType`).
    fn characters(&mut self, node: &'d Node) {
        let is_refused = |c: char| c > '\u{ff}' && !is_hole(c);
        let refused = node
            .text()
            .and_then(|text| text.chars().find(|c| is_refused(*c)));
        if let Some(character) = refused {
            let what = if node.is_secret() {
                "a character above U+00FF".to_owned()
            } else {
                format!("U+{:04X}", character as u32)
            };
            let problem = format!("a string holds {what}, and IAM takes only Latin-1");
            self.found.push(Complaint::new(
                node,
                problem,
                "Write it in plain characters",
            ));
        }
        node.children().for_each(|child| self.characters(child));
    }

    fn statement(&mut self, statement: &'d Node) {
        let may_be_replaced = statement
            .origin()
            .is_some_and(|origin| origin.has(Step::MayBeDropped));
        if statement.ty == NodeType::Unknown || may_be_replaced {
            return;
        }
        if statement.ty != NodeType::Map {
            let problem = format!(
                "a statement is {}, and must be an object",
                statement.described()
            );
            let remedy = match statement.ty {
                NodeType::List => "Join the lists with concat() or flatten()",
                NodeType::Null => "Leave it out, as with `[for s in ... : s if s != null]`",
                _ => "Give the statement itself, or jsondecode() of its text",
            };
            return self.malformed(statement, problem, remedy);
        }
        // A misspelt key would be reported twice: as unknown, and as missing.
        let is_complete =
            !self.stray_keys(statement, &STATEMENT_KEYS, "a statement") && !statement.is_open;
        self.sid(statement);
        self.effect(statement, is_complete);
        let needs_resource = self.is_identity() || self.usage == PolicyUse::Bucket;
        let needs_action = self.is_iam() || self.usage == PolicyUse::Bucket;
        self.pair(statement, "Action", needs_action && is_complete);
        self.pair(statement, "Resource", needs_resource && is_complete);
        for action in self.strings_under(statement, "Action") {
            self.action(action);
        }
        if self.usage == PolicyUse::Trust {
            self.refuse_pair(
                statement,
                "Resource",
                "a trust policy",
                "Remove it: the resource is the role itself",
            );
        } else {
            for resource in self.strings_under(statement, "Resource") {
                arns::check_resource(self, resource);
            }
        }
        if self.is_identity() {
            let remedy = "Remove it, or attach this document to the resource or as a role's assume_role_policy";
            self.refuse_pair(statement, "Principal", "an identity policy", remedy);
        } else if self.usage != PolicyUse::Resource {
            self.pair(statement, "Principal", is_complete);
            policy_principals::check(self, statement);
        }
        if let Some(condition) = given(statement, "Condition") {
            policy_conditions::check(self, condition);
        }
    }

    fn sid(&mut self, statement: &'d Node) {
        let Some(node) = given(statement, "Sid").filter(|sid| sid.is_string() && self.is_iam())
        else {
            return;
        };
        let sid = node.text().unwrap_or_default();
        if sid.contains(|c: char| !c.is_ascii_alphanumeric() && !is_hole(c)) {
            let problem = format!(
                "{} is not only letters and digits, so IAM refuses it",
                called("Sid", node)
            );
            let remedy =
                "Remove the other characters, as with replace(..., \"/[^0-9A-Za-z]/\", \"\")";
            self.found.push(Complaint::new(node, problem, remedy));
        } else if !sid.chars().all(is_hole) && !self.sids.insert(sid) && self.is_identity() {
            let problem = format!(
                "{} is used twice, and IAM needs each to be unique",
                called("Sid", node)
            );
            self.found
                .push(Complaint::new(node, problem, "Rename one, or leave it out"));
        }
    }

    fn effect(&mut self, statement: &'d Node, is_complete: bool) {
        let remedy = "Set `Effect` to \"Allow\" or \"Deny\"";
        let Some(effect) = given(statement, "Effect") else {
            if is_complete {
                self.malformed(
                    statement,
                    format!("a statement has no `Effect`, which {} needs", self.service),
                    remedy,
                );
            }
            return;
        };
        if effect
            .known_text()
            .is_some_and(|text| text != "Allow" && text != "Deny")
        {
            let problem = format!(
                "{} is not an effect that {} takes",
                effect.quote("this"),
                self.service
            );
            self.malformed(effect, problem, remedy);
        }
    }

    fn strings_under(&mut self, statement: &'d Node, key: &str) -> Vec<&'d Node> {
        let mut strings = Vec::new();
        for key in [key.to_owned(), format!("Not{key}")] {
            if let Some(value) = given(statement, &key) {
                strings.extend(self.strings(value, &format!("`{key}`")));
            }
        }
        strings
    }

    /// The strings of a value that must be a string or a list of them.
    pub fn strings(&mut self, value: &'d Node, name: &str) -> Vec<&'d Node> {
        let members: Vec<&Node> = if value.ty == NodeType::List {
            value.items().collect()
        } else {
            vec![value]
        };
        let mut strings = Vec::new();
        for member in members {
            // An unknown in a list that the provider wrote stands for any number of members.
            let is_gap = member
                .origin()
                .is_some_and(|origin| origin.has(Step::MayBeDropped));
            let is_nested =
                !std::ptr::eq(member, value) && !is_gap && member.declared_type() == NodeType::List;
            if member.is_string() {
                strings.push(member);
            } else if is_nested {
                let problem = format!(
                    "{name} has a list inside its list, which {} refuses",
                    self.service
                );
                self.malformed(
                    member,
                    problem,
                    "Remove the brackets round it, or use concat() or flatten()",
                );
            } else if member.ty == NodeType::Map {
                self.malformed(
                    member,
                    format!("{name} has an object where a string belongs"),
                    "Give a string",
                );
            }
        }
        strings
    }

    fn action(&mut self, node: &'d Node) {
        let action = node.text().unwrap_or_default();
        let quoted = || node.quote("an action");
        let colons = action.matches(':').count();
        if colons > 1 || colons == 0 && action != "*" && !has_hole(action) {
            let problem = format!(
                "{} is not of the form service:Action, so {} refuses it",
                quoted(),
                self.service
            );
            let remedy = if colons == 0 {
                "Put the service's prefix and a colon before it"
            } else {
                "Give each action a string of its own, with one colon"
            };
            return self.malformed(node, problem, remedy);
        }
        let Some((service, _)) = action
            .split_once(':')
            .filter(|(service, _)| !has_hole(service))
        else {
            return;
        };
        if self.usage == PolicyUse::Trust && !service.eq_ignore_ascii_case("sts") {
            let problem = format!(
                "{} is not an action of STS, and IAM takes no other in a trust policy",
                quoted()
            );
            let remedy = "Allow sts:AssumeRole here, and grant the role's permissions in an aws_iam_role_policy";
            self.found.push(Complaint::new(node, problem, remedy));
        } else if self.is_identity() && known_string(node).is_some() && service.contains(['*', ' '])
        {
            let problem = format!(
                "{} has a wildcard or a space in its service, which IAM refuses",
                quoted()
            );
            let complaint = Complaint::new(node, problem, "Name one service, or write \"*\" alone");
            self.found.push(complaint.at_most(Severity::Warning));
        }
    }
}

fn not_an_object<'d>(root: &'d Node, service: &str) -> Complaint<'d> {
    let remedy = if root.is_string() {
        "Remove the jsonencode() round text that is JSON already"
    } else {
        "Give one object, with `Version` and a list under `Statement`"
    };
    let problem = format!(
        "the policy is {}, and {service} needs an object",
        root.described()
    );
    Complaint::new(root, problem, remedy)
}
