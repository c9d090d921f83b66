//! The format for people: tflint's headlines over source snippets.

use std::fmt::Write;

use codespan_reporting::diagnostic::Severity as Drawn;

use super::snippet::Snippets;
use super::{Output, Report, Secrets, printable, printable_lines};
use crate::finding::{Finding, Fix, Severity};

pub fn render(report: &Report) -> Output {
    let mut snippets = Snippets::new(report);
    let mut output = Output { out: report.count_header(), err: String::new() };
    for finding in &report.analysis.findings {
        output.out += &issue(report, finding, &mut snippets);
    }
    for problem in &report.analysis.problems {
        _ = writeln!(output.err, "{}: {}", title(report, Severity::Error), printable_lines(&problem.message));
        match problem.span {
            // Text that does not parse was never evaluated, so nothing in it is known to be safe to show.
            Some(span) if Secrets::may_have_more(report.sources.file(span.file)) => {
                _ = writeln!(output.err, "  at {}\n", printable(&report.place(span)))
            }
            Some(span) => output.err += &snippets.draw(Drawn::Error, &[(span, "")]),
            None => {}
        }
    }
    output.err += &report.notes();
    output
}

fn title(report: &Report, severity: Severity) -> String {
    if report.has_color {
        format!("\x1b[1;{}m{}\x1b[0m", severity.spelled([31, 33, 36]), severity.title())
    } else {
        severity.title().to_owned()
    }
}

fn issue(report: &Report, finding: &Finding, snippets: &mut Snippets) -> String {
    let tag = match &finding.fix {
        Some(_) if finding.is_fixed => "[Fixed] ",
        Some(_) => "[Fixable] ",
        None => "",
    };
    let mut text =
        format!("{}: {tag}{} ({})\n", title(report, finding.severity), printable(&finding.message), finding.rule.name);
    let related = finding
        .related
        .iter()
        .filter(|(span, _)| !span.contains(finding.span))
        .map(|(span, label)| (*span, label.as_str()));
    let places: Vec<_> = [(finding.span, "")].into_iter().chain(related).collect();
    text += &snippets.draw(finding.severity.spelled([Drawn::Error, Drawn::Warning, Drawn::Note]), &places);
    if finding.fix.as_ref().is_some_and(|fix| fix.changes_applied_value) {
        _ = writeln!(text, "About the fix: {}.\n", Fix::REPLACEMENT_WARNING);
    }
    if let Some(link) = Some(finding.rule.link()).filter(|link| !link.is_empty()) {
        _ = writeln!(text, "Reference: {link}\n");
    }
    text
}
