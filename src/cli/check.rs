//! The main command: scan, filter, fix and report.

use std::io::Read;
use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use super::args::CheckFlags;
use super::baseline::{self, Baseline};
use super::fix::Repairs;
use super::{Invocation, Status};
use crate::engine::{Analysis, Session};
use crate::finding::Finding;
use crate::limits;
use crate::report::{OutputFormat, printable, wrapped};
use crate::source::{Problem, Span, real_path, relative_name};
use crate::wording::counted;

pub fn run(invocation: &Invocation) -> Result<Status, Problem> {
    let flags = &invocation.cli.check;
    let mut request = invocation.request(&flags.paths)?;
    if let Some(name) = &flags.stdin_filename {
        let path = real_path(&invocation.working_directory.join(name));
        request.overlays.insert(path, read_standard_input()?.into());
        request.paths.push(name.clone());
    }
    invocation.in_session(request, |session| {
        let filter = FindingFilter::new(invocation, session).map_err(|problem| vec![problem])?;
        let analysis = invocation.scan(session)?;
        finish(invocation, session, &filter, analysis).map_err(|problem| vec![problem])
    })
}

fn read_standard_input() -> Result<Vec<u8>, Problem> {
    let mut buffer = Vec::new();
    match std::io::stdin()
        .take(limits::FILE_BYTES + 1)
        .read_to_end(&mut buffer)
    {
        Ok(_) => Ok(buffer),
        Err(error) => Err(Problem::new(format!("cannot read standard input: {error}"))),
    }
}

/// Does what the flags ask with the findings of a scan, and reports them.
fn finish(
    invocation: &Invocation,
    session: &Session,
    filter: &FindingFilter,
    mut analysis: Analysis,
) -> Result<Status, Problem> {
    let flags = &invocation.cli.check;
    let hidden = filter.apply(session, &mut analysis.findings);
    let mut remarks = Vec::new();
    let mut diff = None;
    if let Some(path) = &flags.write_baseline {
        // A baseline of half a scan would let the other half fail later as new.
        if analysis.problems.is_empty() {
            let findings = std::mem::take(&mut analysis.findings);
            baseline::write(&invocation.working_directory.join(path), session, &findings)?;
            let count = counted(findings.len(), "finding");
            remarks.push(printable(&format!("Wrote {count} to {}.", path.display())));
        }
        // Findings are left only if no baseline was written.
        session.prove_fixes(&mut analysis);
    } else if flags.diff {
        let mut repairs = Repairs::plan(session, &mut analysis);
        diff = Some(repairs.diff(&analysis, &invocation.started_in));
        remarks.extend(repairs.remarks);
    } else if flags.fix {
        let repairs = Repairs::plan(session, &mut analysis);
        repairs.write(&mut analysis);
        remarks.extend(repairs.remarks);
    } else {
        session.prove_fixes(&mut analysis);
    }
    if hidden > 0 {
        remarks.push(format!(
            "The baseline hides {}.",
            counted(hidden, "finding")
        ));
    }

    let report = invocation.report(session.sources(), &analysis);
    let format = if flags.diff {
        OutputFormat::Default
    } else {
        invocation.format()
    };
    let mut output = report.render(format);
    if let Some(diff) = diff {
        output.out = diff;
    }
    if matches!(format, OutputFormat::Default | OutputFormat::Compact) {
        remarks.push(report.coverage());
        let width = report.width.filter(|_| format == OutputFormat::Default);
        for line in remarks.iter().flat_map(|remark| remark.lines()) {
            output.err += &wrapped(line, width, "", "  ");
        }
    }
    Ok(invocation.console.show(&output, status(flags, &analysis)))
}

fn status(flags: &CheckFlags, analysis: &Analysis) -> Status {
    if !analysis.problems.is_empty() {
        return Status::Failed;
    }
    let is_failure = |finding: &Finding| finding.severity >= flags.minimum_failure_severity;
    if !flags.force && analysis.findings.iter().any(is_failure) {
        return Status::Findings;
    }
    Status::Clean
}

/// `--filter` and `--baseline`.
struct FindingFilter<'a> {
    patterns: GlobSet,
    baseline: Option<Baseline>,
    working_directory: &'a Path,
}

impl<'a> FindingFilter<'a> {
    fn new(invocation: &'a Invocation, session: &Session) -> Result<Self, Problem> {
        let flags = &invocation.cli.check;
        let working_directory = &invocation.working_directory;
        let patterns =
            glob_set(&flags.filter).map_err(|error| Problem::new(format!("--filter: {error}")))?;
        let baseline = match &flags.baseline {
            Some(path) => Some(Baseline::read(
                &working_directory.join(path),
                session.sources(),
            )?),
            None => None,
        };
        Ok(Self {
            patterns,
            baseline,
            working_directory,
        })
    }

    /// Takes out the findings that are not to be shown, and says how many the baseline hid.
    fn apply(&self, session: &Session, findings: &mut Vec<Finding>) -> usize {
        if !self.patterns.is_empty() {
            findings.retain(|finding| {
                let mut related = finding.related.iter().map(|(span, _)| *span);
                self.matches(session, finding.span)
                    || related.any(|span| self.matches(session, span))
            });
        }
        match &self.baseline {
            Some(baseline) => baseline.remove_from(session, findings),
            None => 0,
        }
    }

    /// A pattern may name a file in full, from the working directory, or as in tflint from the
    /// module's own folder.
    fn matches(&self, session: &Session, span: Span) -> bool {
        let path = &session.sources().file(span.file).path;
        self.patterns.is_match(path)
            || self
                .patterns
                .is_match(relative_name(path, self.working_directory))
            || path
                .file_name()
                .is_some_and(|name| self.patterns.is_match(name))
    }
}

fn glob_set(patterns: &[String]) -> Result<GlobSet, globset::Error> {
    let mut globs = Vec::new();
    for pattern in patterns {
        let pattern = pattern.trim_start_matches("./");
        globs.push(GlobBuilder::new(pattern).literal_separator(true).build()?);
    }
    GlobSet::new(globs)
}
