//! GitHub Actions workflow commands, which become annotations.

use super::{FileRange, Report, printable};
use crate::source::Span;

pub fn render(report: &Report) -> String {
    let mut commands = String::new();
    for finding in &report.analysis.findings {
        let level = finding.severity.spelled(["error", "warning", "notice"]);
        commands += &command(
            report,
            level,
            Some(finding.span),
            finding.rule.name,
            &finding.message,
        );
    }
    for (level, problems) in [
        ("error", &report.analysis.problems),
        ("notice", &report.analysis.notes),
    ] {
        for problem in problems {
            commands += &command(
                report,
                level,
                problem.span,
                problem.kind.title(),
                &problem.message,
            );
        }
    }
    commands
}

fn command(report: &Report, level: &str, span: Option<Span>, title: &str, message: &str) -> String {
    let mut properties = Vec::new();
    if let Some(span) = span {
        let FileRange {
            filename,
            start,
            end,
        } = report.range(span);
        properties.push(format!("file={}", escape_property(filename)));
        properties.push(format!("line={},endLine={}", start.line, end.line));
        // The runner drops the columns of an annotation that spans lines.
        if start.line == end.line {
            properties.push(format!("col={},endColumn={}", start.column, end.column));
        }
    }
    properties.push(format!("title={}", escape_property(title)));
    format!(
        "::{level} {}::{}\n",
        properties.join(","),
        escape_data(message)
    )
}

fn escape_data(text: &str) -> String {
    printable(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
