//! Checkstyle XML, which reviewdog reads.

use std::collections::BTreeMap;

use quick_xml::events::BytesText;

use super::{Report, attributes, xml};
use crate::source::Span;

/// What tflint calls the file and the rule of an error with no place.
const APPLICATION: &str = "(application)";

pub fn render(report: &Report) -> String {
    let mut by_file: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    let mut add = |span: Option<Span>, rule: &str, severity: &str, message: &str, link: &str| {
        let range = span.map(|span| report.range(span));
        let (line, column) = range.as_ref().map_or((0, 0), |range| (range.start.line, range.start.column));
        let (line, column) = (line.to_string(), column.to_string());
        let entry = [
            ("source", rule),
            ("line", &line),
            ("column", &column),
            ("severity", severity),
            ("message", message),
            ("link", link),
            ("rule", rule),
        ];
        by_file.entry(range.map_or(APPLICATION, |range| range.filename)).or_default().push(attributes(entry));
    };
    for finding in &report.analysis.findings {
        add(
            Some(finding.span),
            finding.rule.name,
            finding.severity.spelled(["error", "warning", "info"]),
            &finding.message,
            &finding.rule.link(),
        );
    }
    for problem in &report.analysis.problems {
        add(
            problem.span,
            if problem.span.is_some() { problem.kind.title() } else { APPLICATION },
            "error",
            &problem.message,
            "",
        );
    }
    xml(|writer| {
        let root = writer.create_element("checkstyle");
        if by_file.is_empty() {
            return root.write_text_content(BytesText::new("")).map(drop);
        }
        let files = |writer: &mut quick_xml::Writer<_>| {
            by_file.into_iter().try_for_each(|(name, errors)| {
                let file = writer.create_element("file").with_attributes(attributes([("name", name)]));
                let errors = |writer: &mut quick_xml::Writer<_>| {
                    errors.into_iter().try_for_each(|error| {
                        writer
                            .create_element("error")
                            .with_attributes(error)
                            .write_text_content(BytesText::new(""))
                            .map(drop)
                    })
                };
                file.write_inner_content(errors).map(drop)
            })
        };
        root.write_inner_content(files).map(drop)
    })
}
