//! The `inspect` command, which lists payloads.

use std::cmp::Reverse;
use std::path::PathBuf;

use super::args::ListingFlags;
use super::{Invocation, Status};
use crate::engine::{Payload, PayloadKind, ScanRequest};
use crate::report::{OutputFormat, inspect};
use crate::source::Problem;

pub fn run(
    invocation: &Invocation,
    paths: &[PathBuf],
    flags: &ListingFlags,
) -> Result<Status, Problem> {
    let format = invocation.format();
    if !matches!(format, OutputFormat::Default | OutputFormat::Json) {
        return Err(Problem::new("inspect has the formats default and json"));
    }
    let request = ScanRequest {
        wants_detail: true,
        ..invocation.request(paths)?
    };
    invocation.in_session(request, |session| {
        let analysis = invocation.scan(session)?;
        let status = if analysis.problems.is_empty() {
            Status::Clean
        } else {
            Status::Failed
        };
        let report = invocation.report(session.sources(), &analysis);
        let mut values: Vec<&Payload> = analysis.payloads.iter().collect();
        values.retain(|value| is_wanted(value, flags));
        // Programs rely on the order of places, unless they ask for the fullest.
        if format == OutputFormat::Default || flags.top.is_some() {
            values.sort_by_key(|value| Reverse(interest(value)));
            values.truncate(flags.top.unwrap_or(usize::MAX));
        }
        let output = match format {
            OutputFormat::Json => inspect::as_json(&report, &values),
            _ => inspect::as_table(&report, &values, flags.detail),
        };
        Ok(invocation.console.show(&output, status))
    })
}

fn is_wanted(value: &Payload, flags: &ListingFlags) -> bool {
    let has_text = |text: &String| value.address.contains(text) || value.attribute.contains(text);
    let is_full_enough = |percent| value.usage().is_some_and(|usage| usage / 10 >= percent);
    (flags.kind.is_empty() || flags.kind.contains(&value.kind))
        && (flags.coverage.is_empty() || flags.coverage.contains(&value.coverage))
        && flags.address.as_ref().is_none_or(has_text)
        && flags.min_usage.is_none_or(is_full_enough)
}

/// The fullest come first. Of those with no limit, payloads come before keys and certificates.
fn interest(value: &Payload) -> (Option<u64>, bool, bool, u64) {
    let is_payload = value.kind == PayloadKind::Payload;
    (value.usage(), value.has_size(), is_payload, value.size.min)
}
