//! JUnit XML, with a failed test case for each finding and error.

use quick_xml::Writer;
use quick_xml::escape::escape;
use quick_xml::events::BytesText;

use super::{Report, attributes, printable, xml};
use crate::source::Span;

struct Case<'a> {
    span: Option<Span>,
    rule: &'a str,
    kind: &'a str,
    message: &'a str,
}

pub fn render(report: &Report) -> String {
    let findings = report.analysis.findings.iter().map(|finding| Case {
        span: Some(finding.span),
        rule: finding.rule.name,
        kind: finding.severity.title(),
        message: &finding.message,
    });
    let errors = report.analysis.problems.iter().map(|problem| {
        let rule = if problem.span.is_some() { problem.kind.title() } else { "application_error" };
        Case { span: problem.span, rule, kind: "error", message: &problem.message }
    });
    let cases: Vec<Case> = findings.chain(errors).collect();
    let count = cases.len().to_string();
    let suite = |writer: &mut Writer<Vec<u8>>| {
        writer.create_element("properties").write_text_content(BytesText::new(""))?;
        cases.iter().try_for_each(|case| write_case(report, case, writer))
    };
    xml(|writer| {
        let settings = attributes([("tests", &count), ("failures", &count), ("time", "0"), ("name", "")]);
        let suites = writer.create_element("testsuites");
        suites
            .write_inner_content(|writer| {
                writer.create_element("testsuite").with_attributes(settings).write_inner_content(suite).map(drop)
            })
            .map(drop)
    })
}

fn write_case(report: &Report, case: &Case, writer: &mut Writer<Vec<u8>>) -> std::io::Result<()> {
    let range = case.span.map(|span| report.range(span));
    let (mut headline, mut lines) = (case.message.to_owned(), vec![format!("{}: {}", case.kind, case.message)]);
    // CI systems show one of several cases with the same name, so the place is part of it, as in tflint 0.64.
    let mut name = case.rule.to_owned();
    if let Some(range) = &range {
        (headline, name) = (format!("{range}: {headline}"), format!("{name} {range}"));
        lines.extend([format!("Rule: {}", case.rule), format!("Range: {range}")]);
    }
    let body = lines.iter().map(|line| escape(printable(line)).into_owned()).collect::<Vec<_>>().join("&#xA;");
    let failure = |writer: &mut Writer<Vec<u8>>| {
        let element =
            writer.create_element("failure").with_attributes(attributes([("message", &headline), ("type", case.kind)]));
        element.write_text_content(BytesText::from_escaped(body)).map(drop)
    };
    let identity =
        attributes([("classname", range.map_or("tfpayload", |range| range.filename)), ("name", &name), ("time", "0")]);
    writer.create_element("testcase").with_attributes(identity).write_inner_content(failure).map(drop)
}
