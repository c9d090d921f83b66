//! JUnit XML, with a failed test case for each finding and error.

use std::io;

use quick_xml::escape::escape;
use quick_xml::events::BytesText;

use super::{Report, XmlWriter, attributes, printable, rule_of, xml};
use crate::source::Span;

struct JunitCase<'a> {
    span: Option<Span>,
    rule: &'a str,
    kind: &'a str,
    message: &'a str,
}

pub fn render(report: &Report) -> String {
    let findings = report.analysis.findings.iter().map(|finding| JunitCase {
        span: Some(finding.span),
        rule: finding.rule.name,
        kind: finding.severity.title(),
        message: &finding.message,
    });
    let errors = report.analysis.problems.iter().map(|problem| JunitCase {
        span: problem.span,
        rule: rule_of(problem),
        kind: "error",
        message: &problem.message,
    });
    let cases: Vec<JunitCase> = findings.chain(errors).collect();
    xml(|writer| {
        let suites = writer.create_element("testsuites");
        suites.write_inner_content(|writer| write_suite(report, &cases, writer))?;
        Ok(())
    })
}

fn write_suite(report: &Report, cases: &[JunitCase], writer: &mut XmlWriter) -> io::Result<()> {
    let count = cases.len().to_string();
    let totals = attributes([
        ("tests", &count),
        ("failures", &count),
        ("time", "0"),
        ("name", ""),
    ]);
    let suite = writer.create_element("testsuite").with_attributes(totals);
    suite.write_inner_content(|writer| {
        writer
            .create_element("properties")
            .write_text_content(BytesText::new(""))?;
        cases
            .iter()
            .try_for_each(|case| write_case(report, case, writer))
    })?;
    Ok(())
}

fn write_case(report: &Report, case: &JunitCase, writer: &mut XmlWriter) -> io::Result<()> {
    let mut class = "tfpayload";
    let mut name = case.rule.to_owned();
    let mut headline = case.message.to_owned();
    let mut lines = vec![format!("{}: {}", case.kind, case.message)];
    if let Some(span) = case.span {
        let range = report.range(span);
        class = range.filename;
        // CI systems show one of several cases with the same name, so the place is part of it, as
        // in tflint 0.64.
        name = format!("{name} {range}");
        headline = format!("{range}: {headline}");
        lines.push(format!("Rule: {}", case.rule));
        lines.push(format!("Range: {range}"));
    }
    let escaped: Vec<_> = lines.iter().map(|line| escape(printable(line))).collect();
    let body = BytesText::from_escaped(escaped.join("&#xA;"));
    let identity = attributes([("classname", class), ("name", &name), ("time", "0")]);
    let failure = attributes([("message", &headline), ("type", case.kind)]);
    writer
        .create_element("testcase")
        .with_attributes(identity)
        .write_inner_content(|writer| {
            writer
                .create_element("failure")
                .with_attributes(failure)
                .write_text_content(body)?;
            Ok(())
        })?;
    Ok(())
}
