//! A value is larger than its platform accepts.

use crate::catalog::{Disputed, Quota, SizeLimit, SizeUnit, Wrapping};
use crate::check::{Check, Diagnosis, RuleContext};
use crate::finding::Severity;
use crate::payload::{ApiDocument, Layer, Measurement, Size, Verdict, count_document};
use crate::wording::grouped;

pub const CHECKS: &[Check] = &[Check::Size(check), Check::Document(document)];

fn check(context: &RuleContext, measurement: &Measurement) -> Vec<Diagnosis> {
    let (Some(limit), None) = (measurement.limit, &context.delivery.document) else {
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

fn document(context: &RuleContext, document: &ApiDocument) -> Vec<Diagnosis> {
    let Some((measurement, limit)) = context
        .delivery
        .measurement
        .as_ref()
        .zip(context.sink.limit)
    else {
        return Vec::new();
    };
    let diagnosis =
        |verdict: String| Diagnosis::of_size(context, measurement, limit.lowest(), &verdict);
    let platform = context.sink.platform();
    let [lowest, max] = [limit.lowest(), limit.max].map(grouped);
    let size = measurement.size.min;
    if size <= limit.lowest() {
        return disputed(context, document, measurement)
            .into_iter()
            .collect();
    }
    let doubt = match document.sink.quota {
        Quota::Approximate => format!("{platform} accepts {max}, counted in a way of its own"),
        _ if size > limit.max => return vec![diagnosis(format!("{platform} accepts {max}"))],
        Quota::Adjustable => format!(
            "{platform} accepts {lowest} unless the account's default is raised, to {max} at most"
        ),
        Quota::Fixed => format!("sources disagree on whether {platform} accepts {lowest} or {max}"),
    };
    vec![diagnosis(doubt).estimated().at_most(Severity::Warning)]
}

/// For a document that fits by the limit's unit: what the service may count besides.
fn disputed(
    context: &RuleContext,
    document: &ApiDocument,
    measurement: &Measurement,
) -> Option<Diagnosis> {
    /// What Route 53 takes in all the strings of one value (botocore, `RData`).
    const TXT_VALUE_CHARACTERS: u64 = 4_000;
    let (name, platform) = (context.name, context.sink.platform());
    let text = context.delivery.text.as_ref()?;
    if measurement.unit == SizeUnit::TxtString {
        let size = count_document(text, SizeUnit::Characters, None);
        let fact = format!(
            "{name} is {size} characters; {platform} accepts {}",
            grouped(TXT_VALUE_CHARACTERS)
        );
        return (size.min > TXT_VALUE_CHARACTERS)
            .then(|| Diagnosis::new(fact, "Split it into several records"));
    }
    let also = document.sink.may_count?;
    let limit = measurement.limit?.lowest();
    let size = count_document(text, measurement.unit, Some(also));
    if size.min <= limit {
        return None;
    }
    let (what, remedy) = match also {
        Disputed::Whitespace => (
            "its whitespace",
            "Use minified_json, or jsonencode(jsondecode(...))",
        ),
        Disputed::Escapes => ("the backslashes of its escapes", "Make it smaller"),
    };
    let unit = measurement.unit_name();
    let fact = format!(
        "{name} is {size} {unit} with {what}, which {platform} probably counts; it accepts {}",
        grouped(limit)
    );
    Some(
        Diagnosis::new(fact, remedy)
            .estimated()
            .at_most(Severity::Warning),
    )
}
