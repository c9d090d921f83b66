use crate::check::{Diagnosis, RuleContext};
use crate::finding::{Fix, Severity};

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let (Some(affected), Some(release)) = (&context.sink.sends_empty_in, context.release) else { return Vec::new() };
    let (name, is_blank) = (context.name, context.value.as_str() == Some(""));
    let diagnosis = if affected.contain(&release.version) && (is_blank || context.value.is_null()) {
        let state = if is_blank { "is empty" } else { "is not set" };
        let fact = format!("{name} {state}, so azurerm {} sends an empty string, which AKS refuses", release.shown);
        Diagnosis::new(fact, "Upgrade azurerm to 3.13.0 or later")
    } else if is_blank {
        let edits = vec![(context.span, "null".to_owned())];
        let fix = (context.sources.text(context.span) == "\"\"").then_some(Fix {
            title: "Use null",
            edits,
            changes_applied_value: false,
        });
        let fact = format!("{name} is an empty string, which only azurerm 3.13.0 and later take to mean no CA");
        Diagnosis::new(fact, "Use null").at_most(Severity::Notice).with_fix(fix)
    } else {
        return Vec::new();
    };
    vec![diagnosis.caused_by(&context.value.origin).placeholder_if(true)]
}
