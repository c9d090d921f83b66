use super::payload_too_large::describe;
use crate::check::Measure;
use crate::check::{Diagnosis, RuleContext};
use crate::payload::Verdict;
use crate::wording::grouped;

pub fn check(context: &RuleContext) -> Vec<Diagnosis> {
    let Some(measure @ Measure { size, limit: Some(limit), .. }) = context.measure() else { return Vec::new() };
    let limit = limit.lowest();
    if size.against(limit) != Verdict::Fits || (size.min as f64) < context.near_limit * limit as f64 {
        return Vec::new();
    }
    let verdict = format!(
        "that is {}% of the {} that {} accepts",
        size.min * 100 / limit.max(1),
        grouped(limit),
        context.sink.platform()
    );
    let diagnosis = describe(context, &measure, &verdict);
    vec![if size.estimated > 0 { diagnosis.estimated() } else { diagnosis }]
}
