//! GitHub Actions workflow commands, which become annotations.

use super::{Report, printable};
use crate::source::Span;

pub fn render(report: &Report) -> String {
    let analysis = report.analysis;
    let findings = analysis.findings.iter().map(|finding| {
        command(
            report,
            finding.severity.spelled(["error", "warning", "notice"]),
            Some(finding.span),
            finding.rule.name,
            &finding.message,
        )
    });
    let problems = analysis
        .problems
        .iter()
        .map(|problem| ("error", problem))
        .chain(analysis.notes.iter().map(|note| ("notice", note)));
    findings
        .chain(
            problems
                .map(|(level, problem)| command(report, level, problem.span, problem.kind.title(), &problem.message)),
        )
        .collect()
}

fn command(report: &Report, level: &str, span: Option<Span>, title: &str, message: &str) -> String {
    let data = |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = span.map(|span| report.range(span)).map(|range| {
        // The runner drops the columns of an annotation that spans lines.
        let columns = (range.start.line == range.end.line)
            .then(|| format!("col={},endColumn={},", range.start.column, range.end.column));
        format!(
            "file={},line={},endLine={},{}",
            property(range.filename),
            range.start.line,
            range.end.line,
            columns.unwrap_or_default()
        )
    });
    format!("::{level} {}title={}::{}\n", place.unwrap_or_default(), property(title), data(message))
}
