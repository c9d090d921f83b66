//! AWS refuses a policy for the use that it is put to.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::finding::Severity;
use crate::payload::ApiDocument;
use crate::platforms::documents::policy_complaints;
use crate::value::{EvalError, PolicyFaultKind};

pub const CHECKS: &[Check] = &[
    Check::Document(check),
    Check::AnyValue(refused_by_data_source),
];

fn check(context: &RuleContext, document: &ApiDocument) -> Vec<Diagnosis> {
    let (Some(usage), Some(root)) = (document.sink.policy, document.root()) else {
        return Vec::new();
    };
    let related = &context.related.platform.document;
    let complaints = policy_complaints(root, usage, context.sink.platform(), related);
    Diagnosis::of_complaints(context, &complaints)
}

/// The data source itself refuses these, whatever the policy is for.
fn refused_by_data_source(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(error @ EvalError::Policy(fault)) = context.value.as_error() else {
        return Vec::new();
    };
    let diagnosis = |remedy| {
        Diagnosis::new(
            format!("{} cannot be computed: {error}", context.name),
            remedy,
        )
        .at(fault.span)
    };
    match fault.kind {
        PolicyFaultKind::NotJson(_) => Vec::new(),
        PolicyFaultKind::RepeatedSid => vec![diagnosis(
            "Give each its own, or merge one through override_policy_documents to replace the other",
        )],
        PolicyFaultKind::NullInList => {
            let severity = if context.rests_on_defaults {
                Severity::Notice
            } else {
                Severity::Error
            };
            vec![diagnosis("Wrap the list in compact()").at_most(severity)]
        }
    }
}
