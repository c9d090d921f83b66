//! One line for each finding.

use super::{Output, Report, printable, printable_lines};

pub fn render(report: &Report) -> Output {
    let mut output = Output { out: report.count_header(), err: report.notes() };
    for finding in &report.analysis.findings {
        let line = format!(
            "{}: {} - {} ({})",
            report.place(finding.span),
            finding.severity.title(),
            finding.message,
            finding.rule.name
        );
        output.out += &(printable(&line) + "\n");
    }
    for problem in &report.analysis.problems {
        match problem.span {
            Some(span) => {
                output.out += &(printable(&format!(
                    "{}: error - {}. {}",
                    report.place(span),
                    problem.kind.title(),
                    problem.message
                )) + "\n")
            }
            None => output.err += &(printable_lines(&problem.message) + "\n"),
        }
    }
    output
}
