//! The `Condition` of a statement.
//!
//! <https://docs.aws.amazon.com/IAM/latest/UserGuide/reference_policies_elements_condition_operators.html>

use super::policy::PolicyChecker;
use crate::document::{Node, NodeType};

const OPERATORS: [&str; 27] = [
    "StringEquals",
    "StringNotEquals",
    "StringEqualsIgnoreCase",
    "StringNotEqualsIgnoreCase",
    "StringLike",
    "StringNotLike",
    "NumericEquals",
    "NumericNotEquals",
    "NumericLessThan",
    "NumericLessThanEquals",
    "NumericGreaterThan",
    "NumericGreaterThanEquals",
    "DateEquals",
    "DateNotEquals",
    "DateLessThan",
    "DateLessThanEquals",
    "DateGreaterThan",
    "DateGreaterThanEquals",
    "Bool",
    "BinaryEquals",
    "IpAddress",
    "NotIpAddress",
    "ArnEquals",
    "ArnLike",
    "ArnNotEquals",
    "ArnNotLike",
    "Null",
];

/// The short names of the first policy language, which some services still take.
const OLD_OPERATORS: [&str; 18] = [
    "streq", "strneq", "streqi", "strneqi", "strl", "strnl", "numeq", "numneq", "numlt", "numlteq",
    "numgt", "numgteq", "dateeq", "dateneq", "datelt", "datelteq", "dategt", "dategteq",
];

pub(super) fn check<'d>(checker: &mut PolicyChecker<'_, 'd>, condition: &'d Node) {
    const FORM: &str = "Write it as { Operator = { \"key\" = values } }";
    let service = checker.service;
    if !is_object(condition) {
        let problem = format!(
            "`Condition` is {}, and {service} needs an object",
            condition.described()
        );
        return checker.malformed(condition, problem, FORM);
    }
    for test in condition.entries() {
        // The rest would not be reported, and a hint for each is costly.
        if checker.found.len() > crate::limits::FINDINGS_PER_RULE {
            return;
        }
        if let Some(operator) = test
            .key
            .known_text()
            .filter(|operator| !is_operator(operator))
        {
            let problem = format!(
                "{} is not a condition operator, so {service} refuses it",
                test.key.quote("a key")
            );
            checker.malformed(
                &test.key,
                problem,
                meant_operator(operator).unwrap_or(FORM.to_owned()),
            );
        } else if !is_object(&test.value) {
            let problem = format!(
                "an operator is given {}, and {service} needs an object",
                test.value.described()
            );
            checker.malformed(&test.key, problem, FORM);
        } else {
            for variable in test.value.entries() {
                checker.strings(&variable.value, "a condition");
            }
        }
    }
}

fn is_object(node: &Node) -> bool {
    matches!(node.ty, NodeType::Map | NodeType::Unknown | NodeType::Null)
        || node.ty == NodeType::List && node.is_empty()
}

/// Nothing says whether case matters, so it is taken not to.
fn is_operator(written: &str) -> bool {
    let lower = written.to_ascii_lowercase();
    let unqualified = lower
        .strip_prefix("forallvalues:")
        .or(lower.strip_prefix("foranyvalue:"));
    let name = unqualified.unwrap_or(&lower);
    let name = name.strip_suffix("ifexists").unwrap_or(name);
    OPERATORS
        .iter()
        .chain(&OLD_OPERATORS)
        .any(|known| known.eq_ignore_ascii_case(name))
}

fn meant_operator(written: &str) -> Option<String> {
    const MOST_TYPOS: usize = 3;
    const LONGEST: usize = 64;
    if written.len() > LONGEST {
        return None;
    }
    let mut candidates = Vec::new();
    for qualifier in ["", "ForAllValues:", "ForAnyValue:"] {
        for operator in OPERATORS {
            candidates
                .extend(["", "IfExists"].map(|suffix| format!("{qualifier}{operator}{suffix}")));
        }
    }
    let typos = |candidate: &String| strsim::osa_distance(written, candidate);
    let meant = candidates.into_iter().min_by_key(typos)?;
    (typos(&meant) <= MOST_TYPOS).then(|| format!("Write `{meant}`"))
}
