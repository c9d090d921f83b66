//! Checkstyle XML, which reviewdog reads.

use std::collections::BTreeMap;
use std::io;

use quick_xml::events::BytesText;

use super::{Report, XmlWriter, attributes, xml};
use crate::source::Span;

/// What tflint calls the file and the rule of an error with no place.
const APPLICATION: &str = "(application)";

/// A finding or a problem.
struct CheckstyleError<'a> {
    span: Option<Span>,
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    link: String,
}

pub fn render(report: &Report) -> String {
    let findings = report
        .analysis
        .findings
        .iter()
        .map(|finding| CheckstyleError {
            span: Some(finding.span),
            rule: finding.rule.name,
            severity: finding.severity.spelled(["error", "warning", "info"]),
            message: &finding.message,
            link: finding.rule.link(),
        });
    let problems = report
        .analysis
        .problems
        .iter()
        .map(|problem| CheckstyleError {
            span: problem.span,
            rule: if problem.span.is_some() {
                problem.kind.title()
            } else {
                APPLICATION
            },
            severity: "error",
            message: &problem.message,
            link: String::new(),
        });
    let mut by_file: BTreeMap<&str, Vec<CheckstyleError>> = BTreeMap::new();
    for error in findings.chain(problems) {
        let name = error
            .span
            .map_or(APPLICATION, |span| &report.sources.file(span.file).name);
        by_file.entry(name).or_default().push(error);
    }
    xml(|writer| {
        let root = writer.create_element("checkstyle");
        if by_file.is_empty() {
            root.write_text_content(BytesText::new(""))?;
        } else {
            root.write_inner_content(|writer| write_files(report, &by_file, writer))?;
        }
        Ok(())
    })
}

fn write_files(
    report: &Report,
    by_file: &BTreeMap<&str, Vec<CheckstyleError>>,
    writer: &mut XmlWriter,
) -> io::Result<()> {
    for (name, errors) in by_file {
        let file = writer
            .create_element("file")
            .with_attributes(attributes([("name", name)]));
        file.write_inner_content(|writer| {
            errors
                .iter()
                .try_for_each(|error| write_error(report, error, writer))
        })?;
    }
    Ok(())
}

fn write_error(report: &Report, error: &CheckstyleError, writer: &mut XmlWriter) -> io::Result<()> {
    let start = error.span.map(|span| report.range(span).start);
    let (line, column) = start.map_or((0, 0), |start| (start.line, start.column));
    let element = writer.create_element("error").with_attributes(attributes([
        ("source", error.rule),
        ("line", &line.to_string()),
        ("column", &column.to_string()),
        ("severity", error.severity),
        ("message", error.message),
        ("link", &error.link),
        ("rule", error.rule),
    ]));
    element.write_text_content(BytesText::new(""))?;
    Ok(())
}
