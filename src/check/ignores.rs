//! `tflint-ignore` and `tfpayload-ignore` comments.

use std::ops::Range;

use crate::finding::Finding;
use crate::source::{SourceFile, Sources};
use crate::syntax;
use crate::workspace::{is_configuration, is_values_file};

/// Whether a comment at any of a finding's locations switches its rule off.
pub fn covers(sources: &Sources, finding: &Finding) -> bool {
    let names_rule = |comment: &str, marker: &str| {
        let lists = ["tflint-", "tfpayload-"]
            .into_iter()
            .filter_map(|tool| Some(comment.split_once(&format!("{tool}{marker}: "))?.1));
        // As in tflint, a reason has to start with a comment character.
        let mut names =
            lists.flat_map(|list| list.split(['#', '/', '*', '\n', '"']).next().unwrap_or_default().split(','));
        names.any(|name| [finding.rule.name, "all"].contains(&name.trim()))
    };
    [finding.span].into_iter().chain(finding.related.iter().map(|(span, _)| *span)).any(|span| {
        let file = sources.file(span.file);
        let line = file.line_index(span.start as usize);
        comments(file).into_iter().any(|comment| {
            let (text, own_line) = (&file.text()[comment.clone()], file.line_index(comment.start));
            let starts_file = comment.start == file.line_range(0).start || file.name.ends_with(".json");
            starts_file && names_rule(text, "ignore-file")
                || (own_line..=own_line + 1).contains(&line) && names_rule(text, "ignore")
        })
    })
}

fn comments(file: &SourceFile) -> Vec<Range<usize>> {
    let text = file.text();
    let name = file.path.file_name().unwrap_or_default();
    if !text.contains("-ignore") {
        return Vec::new();
    }
    if file.name.ends_with(".json") {
        // JSON has no comments, so Terraform reserves a key.
        let keys = text
            .match_indices("\"//\"")
            .take(1)
            .map(|(at, _)| at..text[at..].find('\n').map_or(text.len(), |length| at + length));
        return keys.filter(|range| text[range.clone()].contains("ignore-file")).collect();
    }
    if is_configuration(name) || is_values_file(name) {
        return syntax::comments(text);
    }
    // Templates, scripts and manifests.
    let lines = text.match_indices("-ignore").map(|(at, _)| file.line_range(file.line_index(at)));
    lines.filter_map(|line| Some(line.start + text[line.clone()].find(['#', '/'])?..line.end)).collect()
}
