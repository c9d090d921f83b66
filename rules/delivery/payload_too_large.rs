//! A value is larger than its platform accepts.

use crate::catalog::{SizeLimit, SizeUnit, Wrapping};
use crate::check::{Check, Diagnosis, RuleContext};
use crate::payload::{Layer, Measurement, Size, Verdict};
use crate::wording::grouped;

pub const CHECKS: &[Check] = &[Check::Size(check)];

fn check(context: &RuleContext, measurement: &Measurement) -> Vec<Diagnosis> {
    let Some(limit) = measurement.limit else { return Vec::new() };
    let diagnosis = |verdict: &str| Diagnosis::of_size(context, measurement, limit.lowest(), verdict);
    let platform = context.sink.platform();
    let max = grouped(limit.max);
    let doubt = match measurement.size.against(limit.max) {
        Verdict::Exceeds => return vec![diagnosis(&format!("{platform} accepts {max}"))],
        Verdict::MayExceed => {
            format!("{platform} accepts {max}, and Terraform's gzip can differ from this estimate by 6%")
        }
        Verdict::Fits if measurement.size.against(limit.lowest()) != Verdict::Fits => {
            format!("sources disagree on whether {platform} accepts {} or {max}", grouped(limit.lowest()))
        }
        Verdict::Fits if line_breaks_tip_it(context, limit) => {
            format!("{platform} accepts {max}, which its line breaks take it past")
        }
        Verdict::Fits => return Vec::new(),
    };
    vec![diagnosis(&doubt).estimated()]
}

fn line_breaks_tip_it(context: &RuleContext, limit: SizeLimit) -> bool {
    let Some(payload) = &context.delivery.payload else { return false };
    let may_count_them = payload.sink.wrapped_base64 == Wrapping::Doubtful && limit.unit == SizeUnit::Base64;
    may_count_them && payload.transport().is_some_and(Layer::has_line_breaks) && Size::of(&payload.text).min > limit.max
}
