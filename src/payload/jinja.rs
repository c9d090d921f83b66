//! What cloud-init makes of a part under `## template: jinja`: the same text, with a hole for each
//! expression and for each block of statements. From handlers/jinja_template.py and templater.py.

use std::ops::Range;

use crate::document::{Document, is_hole};
use crate::value::{Bounds, Cause, Charset, Hole, Material, Origin, Text, TextBuilder};

/// Statements that a matching `end...` closes.
const BLOCKS: [&str; 7] = ["if", "for", "macro", "call", "filter", "block", "with"];

/// Text that Jinja cannot parse, whatever the holes hold.
pub struct JinjaFault {
    pub range: Range<usize>,
    /// As a clause.
    pub problem: &'static str,
}

/// Whether the first line asks for Jinja, as the template's engine reads it.
pub fn has_jinja_header(text: &str) -> bool {
    let Some(line) = text.lines().next().and_then(|line| line.strip_prefix("##")) else {
        return false;
    };
    let Some((word, engine)) = line.split_once(':') else {
        return false;
    };
    word.trim_start().eq_ignore_ascii_case("template")
        && engine.trim().eq_ignore_ascii_case("jinja")
}

/// The text after the header, as it is rendered.
pub fn render_jinja(document: &Document) -> Result<Document, JinjaFault> {
    let text = document.text.as_str();
    let mut out = TextBuilder::default();
    let mut copied = text.find('\n').map_or(text.len(), |end| end + 1);
    let mut next = copied;
    let mut open_blocks: Vec<JinjaTag> = Vec::new();
    while let Some(tag) = JinjaTag::first_in(text, next)? {
        next = tag.end_with_space(text);
        if open_blocks.is_empty() {
            out.append(&document.slice(copied..tag.start_with_space(text).max(copied)));
        }
        let keyword = tag.keyword(text);
        if keyword == "raw" {
            let end = JinjaTag::end_of_raw(text, &tag)?;
            if open_blocks.is_empty() {
                out.append(&document.slice(next..end.range.start.max(next)));
            }
            next = end.end_with_space(text);
        } else if BLOCKS.contains(&keyword) || keyword == "set" && !tag.inside(text).contains('=') {
            open_blocks.push(tag);
        } else if keyword.starts_with("end") {
            let opening = open_blocks
                .pop()
                .ok_or_else(|| tag.fault("this tag closes no block"))?;
            if open_blocks.is_empty() {
                let are_lines = document.start_of_line(tag.range.start).trim().is_empty();
                out.append(&unknown(
                    document,
                    opening.range,
                    are_lines.then_some(Material::Lines),
                ));
            }
        } else if tag.opener == b'{' && open_blocks.is_empty() {
            out.append(&unknown(document, tag.range, None));
        }
        copied = next;
    }
    if let Some(opening) = open_blocks.pop() {
        return Err(opening.fault("this block is never closed"));
    }
    out.append(&document.slice(copied..text.len()));
    Ok(document.sibling(&out.finish()))
}

fn unknown(document: &Document, range: Range<usize>, material: Option<Material>) -> Text {
    let hole =
        Hole::new(range.start, "a Jinja tag", Cause::Computed).into_text(Bounds::ANY, Charset::Any);
    Text::hole(
        Hole { material, ..hole },
        Origin::default().with_span(document.span(range)),
    )
}

struct JinjaTag {
    range: Range<usize>,
    /// The character after its first brace.
    opener: u8,
}

impl JinjaTag {
    fn first_in(text: &str, from: usize) -> Result<Option<Self>, JinjaFault> {
        let is_opening =
            |at: &usize| matches!(text.as_bytes().get(at + 1), Some(b'{' | b'%' | b'#'));
        let Some(start) = text[from..]
            .match_indices('{')
            .map(|(at, _)| from + at)
            .find(is_opening)
        else {
            return Ok(None);
        };
        let opener = text.as_bytes()[start + 1];
        let (closer, problem) = match opener {
            b'{' => ("}}", "this `{{` is never closed"),
            b'%' => ("%}", "this `{%` is never closed"),
            _ => ("#}", "this `{#` starts a comment that is never closed"),
        };
        let Some(length) = text[start + 2..].find(closer) else {
            return Err(JinjaFault {
                range: start..start + 2,
                problem,
            });
        };
        let tag = Self {
            range: start..start + length + 4,
            opener,
        };
        let inside = tag.inside(text);
        let is_go_template = inside.starts_with(['.', '$'])
            || inside.starts_with("json .")
            || inside.starts_with("range .");
        if opener == b'{' && is_go_template {
            return Err(tag.fault("this expression is written for another template language"));
        }
        Ok(Some(tag))
    }

    fn end_of_raw(text: &str, raw: &Self) -> Result<Self, JinjaFault> {
        let from = raw.range.end;
        for (at, word) in text[from..].match_indices("endraw") {
            let before = text[..from + at].trim_end().trim_end_matches(['-', '+']);
            let after = text[from + at + word.len()..]
                .trim_start()
                .trim_start_matches(['-', '+']);
            if before.ends_with("{%") && after.starts_with("%}") {
                return Ok(Self {
                    range: before.len() - 2..text.len() - after.len() + 2,
                    opener: b'%',
                });
            }
        }
        Err(raw.fault("this block is never closed"))
    }

    fn inside<'t>(&self, text: &'t str) -> &'t str {
        text[self.range.start + 2..self.range.end - 2]
            .trim_matches(['-', '+'])
            .trim()
    }

    /// Empty unless it is a statement.
    fn keyword<'t>(&self, text: &'t str) -> &'t str {
        let inside = if self.opener == b'%' {
            self.inside(text)
        } else {
            ""
        };
        inside
            .split(|c: char| !c.is_ascii_alphabetic())
            .next()
            .unwrap_or_default()
    }

    fn start_with_space(&self, text: &str) -> usize {
        if text[self.range.start + 2..].starts_with('-') {
            return text[..self.range.start].trim_end().len();
        }
        self.range.start
    }

    /// cloud-init sets `trim_blocks`, which removes the line break after a statement or a comment.
    fn end_with_space(&self, text: &str) -> usize {
        let after = &text[self.range.end..];
        let rest = if text[..self.range.end - 2].ends_with('-') {
            after.trim_start()
        } else if self.opener == b'{' {
            after
        } else {
            after
                .strip_prefix("\r\n")
                .or(after.strip_prefix('\n'))
                .unwrap_or(after)
        };
        text.len() - rest.len()
    }

    fn fault(&self, problem: &'static str) -> JinjaFault {
        JinjaFault {
            range: self.range.clone(),
            problem,
        }
    }
}

impl JinjaFault {
    /// Whether a hole on a line of its own could hold the tag that is missing.
    pub fn may_be_explained(&self, document: &Document) -> bool {
        let mut lines = document.text.lines();
        self.problem.contains("block") && lines.any(|line| line.trim_start().starts_with(is_hole))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::testing::document;

    #[test]
    fn tags_become_holes_or_vanish() {
        let cases = [
            ("a: {{ v1.region }}\n", Ok("a: @\n")),
            ("{% set a = 1 %}\n{# note #}\nb\n", Ok("b\n")),
            (
                "{% if a %}\n{% for b in c %}{{ b }}{% endfor %}\n{% endif %}\nd\n",
                Ok("@\nd\n"),
            ),
            ("a  {{- b -}}\n c", Ok("a@c")),
            (
                "{% raw %}{{.Id}} ${#a}{% endraw %}\nb",
                Ok("{{.Id}} ${#a}b"),
            ),
            ("echo ${#list}", Err("{#")),
            ("docker ps --format {{.Names}}", Err("{{.Names}}")),
            ("{% if a %}b", Err("{% if a %}")),
            ("{% endif %}", Err("{% endif %}")),
            ("{%}", Err("{%")),
        ];
        for (body, expected) in cases {
            let template = document(&format!("## template: jinja\n{body}"));
            let rendered = render_jinja(&template).map(|it| it.text.replace(is_hole, "@"));
            let outcome = rendered
                .as_deref()
                .map_err(|fault| &template.text[fault.range.clone()]);
            assert_eq!(outcome, expected, "{body}");
        }
    }
}
