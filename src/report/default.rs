//! The format for people: tflint's headlines over source snippets.

use std::collections::HashMap;
use std::fmt::Write;

use codespan_reporting::diagnostic::Severity as Drawn;

use super::snippet::Snippets;
use super::{Printout, Report, Secrets, printable, wrapped};
use crate::finding::{Finding, Fix, Severity};
use crate::source::ProblemKind;

pub fn render(report: &Report) -> Printout {
    let mut snippets = Snippets::new(report);
    let mut output = Printout {
        out: report.count_header(),
        err: String::new(),
    };
    for finding in &report.analysis.findings {
        output.out += &issue(report, finding, &mut snippets);
    }
    let mut is_unsafe = HashMap::new();
    for problem in &report.analysis.problems {
        let mut start = format!("{}: ", title(report, Severity::Error));
        for line in problem.message.lines() {
            output.err += &wrapped(line, report.width, &std::mem::take(&mut start), "  ");
        }
        let Some(span) = problem.span else { continue };
        // Text that does not parse was never evaluated, so nothing in it is known to be safe to
        // show. Nor is the text round an expression that failed, which any variable may be given.
        let file = report.sources.file(span.file);
        let may_have_more = || Secrets::may_have_more(file);
        if problem.kind == ProblemKind::EvaluationFailed
            || *is_unsafe.entry(file.id).or_insert_with(may_have_more)
        {
            _ = writeln!(output.err, "  at {}\n", printable(&report.place(span)));
        } else {
            output.err += &snippets.draw(Drawn::Error, &[(span, "")]);
        }
    }
    output.err += &report.notes(report.width);
    output
}

fn title(report: &Report, severity: Severity) -> String {
    if report.has_color {
        format!(
            "\x1b[1;{}m{}\x1b[0m",
            severity.spelled([31, 33, 36]),
            severity.title()
        )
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
    let start = format!("{}: {tag}", title(report, finding.severity));
    let remedy = format!(". {}", finding.help);
    let fact = finding
        .message
        .strip_suffix(&remedy)
        .unwrap_or(&finding.message);
    let headline = format!("{fact} ({})", finding.rule.name);
    let mut text = wrapped(&headline, report.width, &start, "  ");
    if finding.message.ends_with(&remedy) {
        text += &wrapped(&finding.help, report.width, "Help: ", "  ");
    }
    let mut places = vec![(finding.span, "")];
    for (span, label) in &finding.related {
        if !span.contains(finding.span) {
            places.push((*span, label));
        }
    }
    text += &snippets.draw(
        finding
            .severity
            .spelled([Drawn::Error, Drawn::Warning, Drawn::Note]),
        &places,
    );
    if finding
        .fix
        .as_ref()
        .is_some_and(|fix| fix.changes_applied_value)
    {
        let warning = format!("{}.", Fix::REPLACEMENT_WARNING);
        text += &wrapped(&warning, report.width, "About the fix: ", "  ");
        text.push('\n');
    }
    let link = finding.rule.link();
    if !link.is_empty() {
        _ = writeln!(text, "Reference: {link}\n");
    }
    text
}
