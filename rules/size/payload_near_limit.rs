use super::payload_too_large::describe;
use crate::payload::Verdict;
use crate::rules::subject::Measure;
use crate::rules::{Diagnosis, Subject};
use crate::wording::grouped;

pub fn check(subject: &Subject) -> Vec<Diagnosis> {
    let Some(measure @ Measure { size, limit: Some(limit), .. }) = subject.measure() else { return Vec::new() };
    let limit = limit.lowest();
    if size.against(limit) != Verdict::Fits || (size.min as f64) < subject.near_limit * limit as f64 {
        return Vec::new();
    }
    let verdict = format!(
        "that is {}% of the {} that {} accepts",
        size.min * 100 / limit.max(1),
        grouped(limit),
        subject.sink.platform()
    );
    let diagnosis = describe(subject, &measure, &verdict);
    vec![if size.estimated > 0 { diagnosis.estimated() } else { diagnosis }]
}
