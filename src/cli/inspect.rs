//! The `inspect` command, which lists payloads.

use std::path::PathBuf;

use super::{Invocation, Status};
use crate::engine::ScanRequest;
use crate::report::{OutputFormat, inspect};
use crate::source::Problem;

pub fn run(invocation: &Invocation, paths: &[PathBuf]) -> Result<Status, Problem> {
    let render = match invocation.format() {
        OutputFormat::Default => inspect::as_table,
        OutputFormat::Json => inspect::as_json,
        _ => return Err(Problem::new("inspect has the formats default and json")),
    };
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
        let output = render(&invocation.report(session.sources(), &analysis));
        Ok(invocation.console.show(&output, status))
    })
}
