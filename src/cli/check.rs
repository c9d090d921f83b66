//! The main command: scan, filter, fix and report.

use std::io::Read;
use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use super::{Invocation, Status, baseline, fix};
use crate::engine::{Analysis, Request, Session};
use crate::finding::Finding;
use crate::limits;
use crate::report::{Output, OutputFormat, printable};
use crate::source::{Problem, real_path, relative_name};
use crate::wording::counted;

pub fn run(invocation: &Invocation) -> Status {
    let flags = &invocation.cli.check;
    let mut request = invocation.request(&flags.paths);
    if let Some(name) = &flags.stdin_filename {
        let mut buffer = Vec::new();
        if let Err(error) = std::io::stdin().take(limits::FILE_BYTES + 1).read_to_end(&mut buffer) {
            return invocation.fail(Problem::new(format!("cannot read standard input: {error}")));
        }
        request.overlays.insert(real_path(&invocation.working_directory.join(name)), buffer.into());
        request.paths.push(name.clone());
    }
    invocation.in_session(request.clone(), |session| {
        check(invocation, session, &request).unwrap_or_else(|problem| invocation.fail(problem))
    })
}

fn check(invocation: &Invocation, session: &Session, request: &Request) -> Result<Status, Problem> {
    let (flags, here) = (&invocation.cli.check, &invocation.working_directory);
    let filter = filter(&flags.filter)?;
    let known = flags
        .baseline
        .as_ref()
        .map(|path| baseline::Baseline::read(&here.join(path), session.sources()))
        .transpose()?;
    let select = |session: &Session, analysis: &mut Analysis| {
        analysis.findings.retain(|finding| filter.is_empty() || matches(&filter, session, here, finding));
        known.as_ref().map_or(0, |known| known.remove_from(&mut analysis.findings))
    };
    let mut analysis = invocation.console.with_progress(&session.progress, || session.scan());
    let hidden = select(session, &mut analysis);

    let mut remarks = Vec::new();
    let mut diff = None;
    if let Some(path) = &flags.write_baseline {
        // A baseline of half a scan would let the other half fail later as new.
        if analysis.problems.is_empty() {
            baseline::write(&here.join(path), session, &analysis.findings)?;
            remarks.push(printable(&format!(
                "Wrote {} to {}.",
                counted(analysis.findings.len(), "finding"),
                path.display()
            )));
            analysis.findings.clear();
        }
    } else if flags.fix || flags.diff {
        let repairs =
            fix::Repairs::plan(session, request, &analysis, &|session, analysis| _ = select(session, analysis));
        if flags.diff {
            diff = Some(repairs.diff());
            remarks.extend(repairs.warnings);
        } else {
            repairs.write(session, &mut analysis);
        }
    }

    let has_failure =
        !flags.force && analysis.findings.iter().any(|finding| finding.severity >= flags.minimum_failure_severity);
    let status = match (analysis.problems.is_empty(), has_failure) {
        (false, _) => Status::Failed,
        (true, true) => Status::Findings,
        (true, false) => Status::Clean,
    };
    let report = invocation.report(session.sources(), &analysis);
    let format = if diff.is_some() { OutputFormat::Default } else { invocation.format() };
    let Output { out, mut err } = report.render(format);
    if format == OutputFormat::Default {
        remarks.extend((hidden > 0).then(|| format!("The baseline hides {}.", counted(hidden, "finding"))));
        err.extend(remarks.into_iter().chain([report.coverage()]).map(|line| line + "\n"));
    }
    Ok(invocation.console.show(&Output { out: diff.unwrap_or(out), err }, status))
}

fn filter(patterns: &[String]) -> Result<GlobSet, Problem> {
    let globs = patterns
        .iter()
        .map(|pattern| GlobBuilder::new(pattern.trim_start_matches("./")).literal_separator(true).build());
    globs
        .collect::<Result<Vec<_>, _>>()
        .and_then(GlobSet::new)
        .map_err(|error| Problem::new(format!("--filter: {error}")))
}

/// A pattern may name the file of the finding or of its sink: in full, from the working directory, or as in tflint
/// from the module's own folder.
fn matches(filter: &GlobSet, session: &Session, here: &Path, finding: &Finding) -> bool {
    [finding.span].into_iter().chain(finding.related.iter().map(|(span, _)| *span)).any(|span| {
        let path = &session.sources().file(span.file).path;
        filter.is_match(path)
            || filter.is_match(relative_name(path, here))
            || path.file_name().is_some_and(|name| filter.is_match(name))
    })
}
