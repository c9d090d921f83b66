//! `tflint-ignore` and `tfpayload-ignore` comments.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::cache::Cache;
use crate::finding::Finding;
use crate::source::{FileId, SourceFile, Sources, Span};
use crate::syntax;
use crate::workspace::{is_configuration, is_values_file};

/// The ignore comments of the files that findings lie in. Each file is searched once.
#[derive(Default)]
pub struct Ignores {
    by_file: Cache<FileId, FileIgnores>,
}

impl Ignores {
    /// Whether a comment at any of a finding's locations switches its rule off.
    pub fn cover(&self, sources: &Sources, finding: &Finding) -> bool {
        let is_ignored = |span: Span| {
            let file = sources.file(span.file);
            let line = file.line_index(span.start as usize);
            let names = [finding.rule.name, finding.former_rule()];
            names.iter().any(|name| self.of(file).cover(name, line))
        };
        is_ignored(finding.span) || finding.related.iter().any(|(span, _)| is_ignored(*span))
    }

    /// The rules that a file's `tfpayload-` comments name. tflint's may name its own rules.
    pub fn own_names(&self, file: &SourceFile) -> &[(Span, String)] {
        &self.of(file).own_names
    }

    fn of(&self, file: &SourceFile) -> &FileIgnores {
        self.by_file
            .get_or_init(&file.id, || FileIgnores::find(file))
    }
}

/// The names of the rules that one file's comments switch off.
#[derive(Default)]
struct FileIgnores {
    everywhere: HashSet<String>,
    /// By the index of the line that the comment starts on.
    by_line: HashMap<usize, HashSet<String>>,
    own_names: Vec<(Span, String)>,
}

impl FileIgnores {
    fn find(file: &SourceFile) -> Self {
        let mut ignores = Self::default();
        for range in comments(file) {
            let comment = &file.text()[range.clone()];
            if range.start == file.line_range(0).start || is_json(file) {
                ignores
                    .everywhere
                    .extend(rule_names(comment, "ignore-file"));
            }
            for prefix in ["tfpayload-ignore: ", "tfpayload-ignore-file: "] {
                for name in names_after(comment, prefix) {
                    if !name.is_empty() && name != "all" {
                        let span = Span::new(file.id, range.clone());
                        ignores.own_names.push((span, name));
                    }
                }
            }
            let names = rule_names(comment, "ignore");
            if !names.is_empty() {
                let line = file.line_index(range.start);
                ignores.by_line.entry(line).or_default().extend(names);
            }
        }
        ignores
    }

    /// A comment covers its own line and the next.
    fn cover(&self, rule: &str, line: usize) -> bool {
        let lists_rule = |names: &HashSet<String>| names.contains(rule) || names.contains("all");
        let mut comment_lines = line.saturating_sub(1)..=line;
        lists_rule(&self.everywhere)
            || comment_lines.any(|line| self.by_line.get(&line).is_some_and(lists_rule))
    }
}

/// The names that follow `tflint-DIRECTIVE: ` or `tfpayload-DIRECTIVE: ` in a comment.
fn rule_names(comment: &str, directive: &str) -> Vec<String> {
    let mut names = Vec::new();
    for tool in ["tflint", "tfpayload"] {
        names.extend(names_after(comment, &format!("{tool}-{directive}: ")));
    }
    names
}

fn names_after(comment: &str, prefix: &str) -> Vec<String> {
    let Some((_, rest)) = comment.split_once(prefix) else {
        return Vec::new();
    };
    // As in tflint, a reason has to start with a comment character.
    let end = rest.find(['#', '/', '*', '\n', '"']).unwrap_or(rest.len());
    let names = rest[..end].split(',');
    names.map(|name| name.trim().to_owned()).collect()
}

fn is_json(file: &SourceFile) -> bool {
    file.name.ends_with(".json")
}

/// The comments that may hold a directive.
fn comments(file: &SourceFile) -> Vec<Range<usize>> {
    let text = file.text();
    if !text.contains("-ignore") {
        return Vec::new();
    }
    if is_json(file) {
        return json_comment(text).into_iter().collect();
    }
    let name = file.path.file_name().unwrap_or_default();
    if is_configuration(name) || is_values_file(name) {
        let mut comments = syntax::comments(text);
        comments.retain(|range| text[range.clone()].contains("-ignore"));
        return comments;
    }
    line_comments(file)
}

/// JSON has no comments, so Terraform reserves the key `//`.
fn json_comment(text: &str) -> Option<Range<usize>> {
    let start = text.find("\"//\"")?;
    let line = text[start..].split('\n').next()?;
    if !line.contains("ignore-file") {
        return None;
    }
    Some(start..start + line.len())
}

/// In templates, scripts and manifests, a comment runs from `#` or `/` to the end of its line.
fn line_comments(file: &SourceFile) -> Vec<Range<usize>> {
    let text = file.text();
    let mut lines: Vec<usize> = text
        .match_indices("-ignore")
        .map(|(at, _)| file.line_index(at))
        .collect();
    lines.dedup();
    let mut comments = Vec::new();
    for line in lines {
        let range = file.line_range(line);
        if let Some(offset) = text[range.clone()].find(['#', '/']) {
            comments.push(range.start + offset..range.end);
        }
    }
    comments
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Boundary, Contents, Overlays};

    #[test]
    fn a_directive_lists_names_up_to_its_reason() {
        let cases: [(&str, &[&str]); 6] = [
            ("# tflint-ignore: a", &["a"]),
            ("// tfpayload-ignore: a , b # c, d", &["a", "b"]),
            ("/* tfpayload-ignore: a */", &["a"]),
            ("# tfpayload-ignore: b # tflint-ignore: a\r", &["a", "b"]),
            ("# tfpayload-ignore-file: a", &[]),
            ("# other-ignore: a", &[]),
        ];
        for (comment, expected) in cases {
            assert_eq!(rule_names(comment, "ignore"), expected, "{comment}");
        }
    }

    #[test]
    fn a_file_is_searched_once_and_a_line_is_one_comment() {
        let sources = Sources::new("/".into(), Boundary::default(), Overlays::new());
        let text = format!(
            "echo\n{}\necho\necho\n",
            "# tfpayload-ignore: a ".repeat(1_000)
        );
        let file = sources.register("/boot.sh".as_ref(), Contents::new(text.as_bytes()));
        assert_eq!(comments(file).len(), 1);
        let ignores = Ignores::default();
        assert!(std::ptr::eq(ignores.of(file), ignores.of(file)));
        assert_eq!(
            [0, 1, 2, 3].map(|line| ignores.of(file).cover("a", line)),
            [false, true, true, false]
        );
    }
}
