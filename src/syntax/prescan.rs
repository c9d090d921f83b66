//! What a file may declare, found without parsing it.
//!
//! The prescan may list too much, such as a block inside a comment, but never too little: a file
//! that it passes over is not parsed.

use super::lexical::word_length;
use crate::source::is_utf16;

/// The top-level blocks that evaluation reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    Resource,
    Data,
    Module,
    Provider,
    Variable,
    Output,
    Locals,
    Terraform,
    Import,
}

impl Section {
    pub fn named(keyword: &[u8]) -> Option<Self> {
        Some(match keyword {
            b"resource" => Self::Resource,
            b"data" => Self::Data,
            b"module" => Self::Module,
            b"provider" => Self::Provider,
            b"variable" => Self::Variable,
            b"output" => Self::Output,
            b"locals" => Self::Locals,
            b"terraform" => Self::Terraform,
            b"import" => Self::Import,
            _ => return None,
        })
    }

    pub(super) fn label_count(self) -> usize {
        match self {
            Self::Resource | Self::Data => 2,
            Self::Module | Self::Provider | Self::Variable | Self::Output => 1,
            Self::Locals | Self::Terraform | Self::Import => 0,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Declaration<'t> {
    /// A block with its first label, which is empty if it has none.
    Block(Section, &'t str),
    /// The `source` of a module call.
    Source(&'t str),
    /// Something that only the parser can read.
    Unclear,
}

/// Reports the declarations of a file in the native syntax, whose blocks all start a line or follow
/// a comment.
pub fn scan<'t>(text: &'t [u8], mut report: impl FnMut(Declaration<'t>)) {
    /// A line may hold any number of comments, so only this much is read after each.
    const BYTES_AFTER_COMMENT: usize = 1024;
    if is_utf16(text) {
        return report(Declaration::Unclear);
    }
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut reader = LineReader {
        report,
        open_calls: 0,
        is_in_arguments: false,
        follows_comment: true,
    };
    // These come first, so that the `source` of a call that starts after a comment is looked for.
    for end in memchr::memmem::find_iter(text, b"*/") {
        let rest = &text[end + 2..];
        reader.line(&rest[..rest.len().min(BYTES_AFTER_COMMENT)]);
        reader.is_in_arguments = false;
    }
    reader.follows_comment = false;
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        reader.line(&text[start..end]);
        start = end + 1;
    }
}

struct LineReader<Report> {
    report: Report,
    /// The `module` blocks whose `source` may be yet to come. With none, a `source` is not a call's.
    open_calls: usize,
    /// Nothing has opened since the header of a call, so a `source` is certainly its own.
    is_in_arguments: bool,
    /// Such text is read out of order, so any `source` in it may be a call's.
    follows_comment: bool,
}

impl<'t, Report: FnMut(Declaration<'t>)> LineReader<Report> {
    fn line(&mut self, text: &'t [u8]) {
        let text = text.trim_ascii_start();
        let is_argument = self.is_in_arguments;
        self.is_in_arguments = is_argument && !may_open(text);
        let (keyword, rest) = match text {
            // Two mistakes that must not hide a block: `} resource` on one line, and a quoted
            // keyword.
            [b'}', rest @ ..] => word(rest.trim_ascii_start()),
            [b'"', quoted @ ..] => match word(quoted) {
                (keyword @ b"resource", [b'"', rest @ ..])
                    if rest.trim_ascii_start().starts_with(b"\"") =>
                {
                    (keyword, rest)
                }
                _ => return,
            },
            _ => word(text),
        };
        let rest = rest.trim_ascii_start();
        if keyword == b"source" && (self.open_calls > 0 || self.follows_comment) {
            self.source(rest, is_argument);
        } else if let Some(section) = Section::named(keyword) {
            self.block(section, rest);
        }
    }

    /// `rest` follows the word `source`. `is_own` says that it is certainly the latest call's.
    fn source(&mut self, rest: &'t [u8], is_own: bool) {
        let value = rest.strip_prefix(b"=").unwrap_or(rest).trim_ascii_start();
        if value.starts_with(b"\"") {
            (self.report)(source_declaration(value));
            if is_own && rest.starts_with(b"=") {
                self.open_calls -= 1;
                self.is_in_arguments = false;
            }
        } else if value.starts_with(b"/*") || rest.starts_with(b"=") && is_computed(value) {
            (self.report)(Declaration::Unclear);
        }
    }

    /// `rest` follows the block's keyword.
    fn block(&mut self, section: Section, rest: &'t [u8]) {
        if section.label_count() == 0 {
            // A brace on the next line is a mistake, which the scan reports.
            if rest.is_empty() || rest.starts_with(b"{") || rest.starts_with(b"/*") {
                (self.report)(Declaration::Block(section, ""));
            }
            return;
        }
        let Some((name, after)) = label(rest) else {
            if rest.starts_with(b"/*") || rest.starts_with(b"\"") {
                (self.report)(Declaration::Unclear);
            } else if section == Section::Resource
                && let Some(name) = misplaced_label(rest)
            {
                (self.report)(Declaration::Block(section, name));
            }
            return;
        };
        (self.report)(Declaration::Block(section, name));
        // A label that has lost its closing quote runs on into the next one.
        if let Some((first_word, _)) = name.split_once(' ') {
            (self.report)(Declaration::Block(section, first_word));
        }
        if section != Section::Module {
            return;
        }
        self.open_calls += 1;
        let Some(body) = after.trim_ascii_start().strip_prefix(b"{") else {
            return;
        };
        let body = body.trim_ascii_start();
        self.is_in_arguments = !may_open(body);
        if let (b"source", rest) = word(body) {
            self.source(rest.trim_ascii_start(), true);
        }
    }
}

/// Whether a line may start an object, a block, a heredoc or a comment of several lines.
fn may_open(line: &[u8]) -> bool {
    let is_comment = line.starts_with(b"#") || line.starts_with(b"//");
    let opens = |pair: &[u8]| pair == b"<<" || pair == b"/*";
    !is_comment && (line.contains(&b'{') || line.windows(2).any(opens))
}

/// Whether an expression starts as a reference, a call or a heredoc does.
fn is_computed(value: &[u8]) -> bool {
    matches!(value, [b'(' | b'<' | b'a'..=b'z', ..])
}

fn source_declaration(value: &[u8]) -> Declaration<'_> {
    match label(value) {
        Some((source, _)) => Declaration::Source(source),
        None => Declaration::Unclear,
    }
}

/// The type in a broken header such as `resource = "aws_instance" "a" {`, whose error must be
/// reported.
fn misplaced_label(text: &[u8]) -> Option<&str> {
    let start = text.iter().position(u8::is_ascii_alphabetic)?;
    let (name, after) = word(&text[start..]);
    if after.starts_with(b"\" \"") {
        str::from_utf8(name).ok()
    } else {
        None
    }
}

fn word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(word_length(text))
}

/// A bare word or a string that stands for itself, and what follows it.
fn label(text: &[u8]) -> Option<(&str, &[u8])> {
    let Some(quoted) = text.strip_prefix(b"\"") else {
        return match word(text) {
            ([], _) => None,
            (name, rest) => Some((str::from_utf8(name).ok()?, rest)),
        };
    };
    // `$${` and `%%{` are escapes too, and text outside ASCII may be normalised.
    let end = quoted
        .iter()
        .position(|byte| matches!(byte, b'"' | b'\\' | b'{' | 0x80..))?;
    let rest = quoted[end..].strip_prefix(b"\"")?;
    Some((str::from_utf8(&quoted[..end]).ok()?, rest))
}

/// Reports the declarations of a file in the JSON syntax, where any key may be a label.
pub fn scan_json<'t>(text: &'t [u8], mut report: impl FnMut(Declaration<'t>)) {
    if is_utf16(text) {
        return report(Declaration::Unclear);
    }
    let mut in_section = false;
    for colon in memchr::memchr_iter(b':', text) {
        let before = text[..colon].trim_ascii_end();
        let Some(before) = before.strip_suffix(b"\"") else {
            if before.last().is_some_and(may_be_odd_space) {
                return report(Declaration::Unclear);
            }
            continue;
        };
        // An escaped quote is inside a string, and ends no key.
        let backslashes = before.iter().rev().take_while(|byte| **byte == b'\\');
        if backslashes.count() % 2 == 1 {
            continue;
        }
        let key_start = memchr::memrchr(b'"', before).map_or(0, |quote| quote + 1);
        let key = &before[key_start..];
        let value = text[colon + 1..].trim_ascii_start();
        // A key with an escape, or outside ASCII, may not stand for itself.
        let is_plain = key.is_ascii() && !key.contains(&b'\\');
        let holds_quote = before[..key_start].ends_with(b"\\\"");
        if !is_plain || holds_quote || value.first().is_some_and(may_be_odd_space) {
            return report(Declaration::Unclear);
        }
        if key == b"source" && value.starts_with(b"\"") {
            report(source_declaration(value));
        }
        if !value.starts_with(b"{") && !value.starts_with(b"[") {
            continue;
        }
        // A type may have the name of a section, as the provider `terraform` does.
        if in_section && let Ok(name) = str::from_utf8(key) {
            report(Declaration::Block(Section::Resource, name));
            report(Declaration::Block(Section::Provider, name));
        }
        in_section |= Section::named(key).is_some();
    }
}

/// The JSON parser passes over all of Unicode's white space.
fn may_be_odd_space(byte: &u8) -> bool {
    !byte.is_ascii() || *byte == b'\x0b'
}

#[cfg(test)]
mod tests {
    use super::Declaration::{Block, Source, Unclear};
    use super::Section::{Locals, Module, Provider, Resource, Variable};
    use super::*;

    #[test]
    fn native_syntax() {
        let cases: &[(&str, &[Declaration])] = &[
            ("\u{feff}resource \"a\" \"b\" {", &[Block(Resource, "a")]),
            (
                "\tvariable a {}\r\nlocals{",
                &[Block(Variable, "a"), Block(Locals, "")],
            ),
            ("/* c */ provider \"a\" {", &[Block(Provider, "a")]),
            (
                "# resource \"a\" \"b\" {\nprovider = a\nlocals = 1\nsource = \"a\"",
                &[],
            ),
            (
                "module \"a\" {\n  source = \"./b\"",
                &[Block(Module, "a"), Source("./b")],
            ),
            (
                "module \"a\" { source = \"./b\" }",
                &[Block(Module, "a"), Source("./b")],
            ),
            (
                "module a {\nsource = \"${b}\"",
                &[Block(Module, "a"), Unclear],
            ),
            (
                "module a {\nsource =    /* c */ \"b\"",
                &[Block(Module, "a"), Unclear],
            ),
            (
                "module a {\n# {\ncount = 1\nsource = \"b\"\nc = {\nsource = \"d\"\n}\n}\nsource = e",
                &[Block(Module, "a"), Source("b")],
            ),
            (
                "module a {\nc = {\nsource = \"d\"\n}\nsource = \"b\"",
                &[Block(Module, "a"), Source("d"), Source("b")],
            ),
            (
                "module a {\nc = <<E\nmodule d {\nsource = \"e\"\nE\nsource = \"b\"",
                &[
                    Block(Module, "a"),
                    Block(Module, "d"),
                    Source("e"),
                    Source("b"),
                ],
            ),
            (
                "/* c */ module a {\ncount = 1\nsource = \"b\"",
                &[Block(Module, "a"), Source("b")],
            ),
            ("resource /* c */ a b {", &[Unclear]),
            ("resource \"\\u0061\" \"b\" {", &[Unclear]),
            (
                "resource = \"a\" \"b\" {\nresource = \"c\"",
                &[Block(Resource, "a")],
            ),
            ("} resource \"a\" \"b\" {", &[Block(Resource, "a")]),
            ("\"resource\" \"a\" \"b\" {", &[Block(Resource, "a")]),
            (
                "resource \"a \"b\" {",
                &[Block(Resource, "a "), Block(Resource, "a")],
            ),
        ];
        for (text, expected) in cases {
            let mut found = Vec::new();
            scan(text.as_bytes(), |declaration| found.push(declaration));
            assert_eq!(found, *expected, "{text}");
        }
    }

    #[test]
    fn json_syntax() {
        let cases: &[(&str, &[Declaration])] = &[
            (
                r#"{"resource": {"a" : [], "b": 1}}"#,
                &[Block(Resource, "a"), Block(Provider, "a")],
            ),
            (r#"{"a": {}, "source": "./b"}"#, &[Source("./b")]),
            (r#"{"source": ".\/b"}"#, &[Unclear]),
        ];
        for (text, expected) in cases {
            let mut found = Vec::new();
            scan_json(text.as_bytes(), |declaration| found.push(declaration));
            assert_eq!(found, *expected, "{text}");
        }
    }
}
