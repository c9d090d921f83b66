//! AWS refuses a policy for the use that it is put to.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::ApiDocument;
use crate::platforms::documents::policy_objections;
use crate::value::{EvalError, Kind, PolicyFaultKind};

pub const CHECKS: &[Check] = &[Check::Document(check), Check::AnyValue(repeated_sid)];

fn check(context: &RuleContext, document: &ApiDocument) -> Vec<Diagnosis> {
    let (Some(usage), Some(root)) = (document.sink.policy, document.root()) else {
        return Vec::new();
    };
    let related = &context.related.platform.document;
    let objections = policy_objections(root, usage, context.sink.platform(), related);
    objections
        .iter()
        .map(|objection| Diagnosis::of_objection(context, objection))
        .collect()
}

/// The data source itself refuses this, whatever the policy is for.
fn repeated_sid(context: &RuleContext) -> Vec<Diagnosis> {
    let Kind::Failed(error @ EvalError::Policy(fault)) = &context.value.kind else {
        return Vec::new();
    };
    let PolicyFaultKind::RepeatedSid = fault.kind else {
        return Vec::new();
    };
    let fact = format!("{} cannot be computed: {error}", context.name);
    let remedy =
        "Give each its own, or merge one through override_policy_documents to replace the other";
    vec![Diagnosis::new(fact, remedy).at(fault.span)]
}
