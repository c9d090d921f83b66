//! One line for each finding.

use super::{Printout, Report, printable, printable_lines};

pub fn render(report: &Report) -> Printout {
    let mut output = Printout {
        out: report.count_header(),
        err: report.notes(None),
    };
    for finding in &report.analysis.findings {
        let place = report.place(finding.span);
        let severity = finding.severity.title();
        let line = format!(
            "{place}: {severity} - {} ({})",
            finding.message, finding.rule.name
        );
        output.out += &(printable(&line) + "\n");
    }
    for problem in &report.analysis.problems {
        let Some(span) = problem.span else {
            output.err += &(printable_lines(&problem.message) + "\n");
            continue;
        };
        let place = report.place(span);
        let line = format!(
            "{place}: error - {}. {}",
            problem.kind.title(),
            problem.message
        );
        output.out += &(printable(&line) + "\n");
    }
    output
}
