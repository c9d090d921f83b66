//! A value is larger than its platform accepts.

use crate::catalog::{SizeLimit, SizeUnit, Wrapping};
use crate::check::{Check, Diagnosis, RuleContext};
use crate::finding::Severity;
use crate::payload::{Layer, Measurement, Size, Verdict};
use crate::wording::grouped;

pub const CHECKS: &[Check] = &[Check::Size(check)];

fn check(context: &RuleContext, measurement: &Measurement) -> Vec<Diagnosis> {
    let Some(limit) = measurement.limit else {
        return Vec::new();
    };
    let diagnosis =
        |verdict: &str| Diagnosis::of_size(context, measurement, limit.lowest(), verdict);
    let platform = context.sink.platform();
    let max = grouped(limit.max);
    let against_max = measurement.size.against(limit.max);
    let against_lowest = measurement.size.against(limit.lowest());
    if against_max == Verdict::Exceeds {
        return vec![diagnosis(&format!("{platform} accepts {max}"))];
    }
    let doubt = if limit.warn_above.is_some() && against_lowest != Verdict::Fits {
        format!(
            "sources disagree on whether {platform} accepts {} or {max}",
            grouped(limit.lowest())
        )
    } else if against_max == Verdict::MayExceed {
        format!("{platform} accepts {max}, which is within the error of this estimate")
    } else if line_breaks_tip_it(context, limit) {
        format!("{platform} accepts {max}, which its line breaks take it past")
    } else {
        return Vec::new();
    };
    let severity = if against_lowest == Verdict::MayExceed {
        Severity::Notice
    } else {
        Severity::Warning
    };
    vec![diagnosis(&doubt).estimated().at_most(severity)]
}

fn line_breaks_tip_it(context: &RuleContext, limit: SizeLimit) -> bool {
    let Some(payload) = &context.delivery.payload else {
        return false;
    };
    let may_count_them =
        payload.sink.wrapped_base64 == Wrapping::Doubtful && limit.unit == SizeUnit::Base64;
    may_count_them
        && payload.transport().is_some_and(Layer::has_line_breaks)
        && Size::of(&payload.text).min > limit.max
}
