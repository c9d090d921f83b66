//! A certificate is unset or empty, and the provider's release sends an empty string, which the
//! platform refuses.

use crate::check::{Check, Diagnosis, RuleContext};
use crate::finding::{Fix, Severity};

pub const CHECKS: &[Check] = &[Check::AnyValue(check)];

fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let (Some(affected), Some(release)) = (&context.sink.refuses.unset_in, context.release) else {
        return Vec::new();
    };
    let RuleContext { name, provider, .. } = context;
    let is_empty = context.value.as_str() == Some("");
    let mended_releases = match affected.first_after() {
        Some(version) => format!("{version} or later"),
        None => format!("a release outside {}", affected.0),
    };
    let diagnosis = if affected.contain(&release.version) && (is_empty || context.value.is_null()) {
        let state = if is_empty { "is empty" } else { "is not set" };
        let platform = context.sink.platform();
        let fact = format!(
            "{name} {state}, so {provider} {} sends an empty string, which {platform} refuses",
            release.shown
        );
        Diagnosis::new(fact, format!("Upgrade {provider} to {mended_releases}"))
    } else if is_empty {
        let fact = format!(
            "{name} is an empty string, which only {provider} {mended_releases} takes to mean no CA"
        );
        Diagnosis::new(fact, "Use null")
            .at_most(Severity::Notice)
            .with_fix(null_fix(context))
    } else {
        return Vec::new();
    };
    vec![
        diagnosis
            .caused_by(&context.value.origin)
            .placeholder_if(true),
    ]
}

fn null_fix(context: &RuleContext) -> Option<Fix> {
    if context.sources.text(context.span) != "\"\"" {
        return None;
    }
    Some(Fix {
        title: "Use null",
        edits: vec![(context.span, "null".to_owned())],
        changes_applied_value: false,
    })
}
