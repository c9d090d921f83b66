//! A value is an empty string, which the provider refuses.

use crate::catalog::SinkKind;
use crate::check::{Check, Diagnosis, RuleContext};

pub const CHECKS: &[Check] = &[Check::AnyValue(check)];

fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let refuses = &context.sink.refuses;
    let Some(text) = context.value.as_str() else {
        return Vec::new();
    };
    let is_key = matches!(context.sink.kind, SinkKind::SshKey(_));
    let is_empty = text.is_empty() || is_key && text.trim().is_empty();
    if !refuses.empty || !is_empty {
        return Vec::new();
    }
    let fact = format!(
        "{} is empty, which the {} provider refuses",
        context.name, context.provider
    );
    let remedy = refuses.instead_of_empty.as_deref();
    let diagnosis = Diagnosis::new(fact, remedy.unwrap_or("Use null to leave it out"));
    vec![
        diagnosis
            .caused_by(&context.value.origin)
            .placeholder_if(true),
    ]
}
