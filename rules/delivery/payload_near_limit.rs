//! A value fits its limit, with little room left.

use crate::catalog::SizeUnit;
use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::{Measurement, Verdict};
use crate::wording::grouped;

pub const CHECKS: &[Check] = &[Check::Size(check)];

fn check(context: &RuleContext, measurement: &Measurement) -> Vec<Diagnosis> {
    let Some(limit) = measurement.limit else {
        return Vec::new();
    };
    let limit = limit.lowest();
    let size = measurement.size;
    let is_near = size.min as f64 >= context.near_limit * limit as f64;
    // A long record is split into strings that are as full as can be.
    if !is_near || measurement.unit == SizeUnit::TxtString || size.against(limit) != Verdict::Fits {
        return Vec::new();
    }
    let percent = size.min * 100 / limit.max(1);
    let verdict = format!(
        "that is {percent}% of the {} that {} accepts",
        grouped(limit),
        context.sink.platform()
    );
    let diagnosis = Diagnosis::of_size(context, measurement, limit, &verdict);
    vec![if size.estimated > 0 {
        diagnosis.estimated()
    } else {
        diagnosis
    }]
}
