//! The principals of a trust policy, a bucket policy or a key policy.
//!
//! <https://docs.aws.amazon.com/IAM/latest/UserGuide/reference_policies_elements_principal.html>

use super::arns::{known_fields, material_at, may_be_arn};
use super::policy::PolicyChecker;
use super::{Complaint, given, known_string};
use crate::catalog::PolicyUse;
use crate::document::{Node, NodeType, has_hole};
use crate::value::Material;

const TYPES: [&str; 4] = ["AWS", "Service", "Federated", "CanonicalUser"];

pub(super) fn check<'d>(checker: &mut PolicyChecker<'_, 'd>, statement: &'d Node) {
    for key in ["Principal", "NotPrincipal"] {
        let Some(principal) = given(statement, key) else {
            continue;
        };
        let service = checker.service;
        let is_anyone = known_string(principal) == Some("*");
        if is_anyone && checker.usage == PolicyUse::Trust {
            let problem = "the principal is a bare \"*\", which IAM refuses in a trust policy";
            checker
                .found
                .push(Complaint::new(principal, problem, "Give it the type `AWS`"));
        } else if principal.ty == NodeType::List || known_string(principal).is_some() && !is_anyone
        {
            let problem = format!(
                "`{key}` is {}, and {service} needs an object",
                principal.described()
            );
            checker.malformed(
                principal,
                problem,
                "Put it under its type, as in { AWS = ... } or { Service = ... }",
            );
        }
        for entry in principal.entries() {
            let Some(kind) = entry.key.known_text().filter(|kind| *kind != "*") else {
                continue;
            };
            if !TYPES.iter().any(|known| known.eq_ignore_ascii_case(kind)) {
                let problem = format!(
                    "{} is not a type of principal, so {service} refuses it",
                    entry.key.quote("a key")
                );
                checker.malformed(
                    &entry.key,
                    problem,
                    "Use `AWS`, `Service`, `Federated` or `CanonicalUser`",
                );
                continue;
            }
            for identifier in checker.strings(&entry.value, &format!("`{kind}`")) {
                if let Some((problem, remedy)) = fault(kind, identifier) {
                    let problem =
                        format!("{} {problem}, so {service} refuses it", subject(identifier));
                    checker
                        .found
                        .push(Complaint::new(identifier, problem, remedy).placeholder_if(true));
                }
            }
        }
    }
}

fn subject(identifier: &Node) -> String {
    if identifier.is_empty() {
        return "a principal".to_owned();
    }
    identifier.quote("a principal")
}

/// What is wrong with an identifier of a type, and the remedy.
fn fault(kind: &str, node: &Node) -> Option<(&'static str, &'static str)> {
    let text = node.text()?;
    if text.is_empty() {
        return Some(("is empty", "Leave it out, as with compact()"));
    }
    if kind == "Service" {
        let is_arn =
            text.starts_with("arn:") || matches!(material_at(node, 0), Some(Material::Arn { .. }));
        return is_arn.then_some((
            "is an ARN under the type `Service`",
            "Give it the type `AWS`",
        ));
    }
    if kind != "AWS" || text == "*" {
        return None;
    }
    if text.ends_with(".amazonaws.com") && !may_be_arn(node) {
        return Some((
            "is a service under the type `AWS`",
            "Give it the type `Service`",
        ));
    }
    if text.starts_with("arn:") && text.contains('*') {
        return Some((
            "has a wildcard in its ARN",
            "Name the account, and narrow it with a condition on aws:PrincipalArn",
        ));
    }
    if let [_, "iam", _, _, resource] = known_fields(text)[..]
        && resource.starts_with("group/")
    {
        return Some((
            "is a group, which is no principal",
            "Name its users, or a role that they assume",
        ));
    }
    // An account's number and the unique id of a role or a user are principals too.
    let may_be_id = text
        .chars()
        .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '-');
    let is_name = if has_hole(text) {
        matches!(material_at(node, 0), Some(Material::AwsName { .. }))
    } else {
        !may_be_arn(node) && !may_be_id
    };
    is_name.then_some((
        "is neither an ARN nor an account's number",
        "Give the `arn` of the role or the user",
    ))
}
