//! What a file may declare, found without parsing it.
//!
//! An prescan may list too much, such as a block inside a comment, but never too little: a file that it passes
//! over is not parsed.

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
            _ => return None,
        })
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

/// Reports the entries of a file in the native syntax, whose blocks all start a line.
pub fn scan<'t>(text: &'t [u8], mut report: impl FnMut(Declaration<'t>)) {
    if is_utf16(text) {
        return report(Declaration::Unclear);
    }
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut has_call = false;
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        line(&text[start..end], &mut has_call, &mut report);
        start = end + 1;
    }
    for end in memchr::memmem::find_iter(text, b"*/") {
        let rest = &text[end + 2..];
        line(&rest[..rest.len().min(1024)], &mut has_call, &mut report);
    }
}

fn line<'t>(text: &'t [u8], has_call: &mut bool, report: &mut impl FnMut(Declaration<'t>)) {
    let (keyword, rest) = word(text.trim_ascii_start());
    let rest = rest.trim_ascii_start();
    if keyword == b"source" && *has_call {
        return match rest.strip_prefix(b"=").map(<[u8]>::trim_ascii_start) {
            Some(value @ [b'"', ..]) => {
                report(label(value).map_or(Declaration::Unclear, |(source, _)| Declaration::Source(source)))
            }
            _ if rest.starts_with(b"/*") || rest.windows(2).take(4).any(|pair| pair == b"/*") => {
                report(Declaration::Unclear)
            }
            _ => {}
        };
    }
    let Some(section) = Section::named(keyword) else { return };
    if matches!(section, Section::Locals | Section::Terraform) {
        if rest.starts_with(b"{") || rest.starts_with(b"/*") {
            report(Declaration::Block(section, ""));
        }
        return;
    }
    match label(rest) {
        Some((name, after)) => {
            *has_call |= section == Section::Module;
            report(Declaration::Block(section, name));
            if let (Section::Module, Some(body)) = (section, after.trim_ascii_start().strip_prefix(b"{")) {
                // A one-line block. Its body cannot open another call.
                if body.trim_ascii_start().starts_with(b"source") {
                    line(body, has_call, report);
                }
            }
        }
        None if rest.starts_with(b"/*") || rest.starts_with(b"\"") => report(Declaration::Unclear),
        None => {}
    }
}

fn word(text: &[u8]) -> (&[u8], &[u8]) {
    let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..);
    text.split_at(text.iter().take_while(is_letter).count())
}

/// A bare word or a string that stands for itself, and what follows it.
fn label(text: &[u8]) -> Option<(&str, &[u8])> {
    let (name, rest) = match text.strip_prefix(b"\"") {
        Some(quoted) => {
            // `$${` and `%%{` are escapes too, and text outside ASCII may be normalised.
            let end = quoted.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'{' | 0x80..));
            let end = end.filter(|&end| quoted[end] == b'"')?;
            (&quoted[..end], &quoted[end + 1..])
        }
        None => Some(word(text)).filter(|(name, _)| !name.is_empty())?,
    };
    Some((str::from_utf8(name).ok()?, rest))
}

/// Reports the entries of a file in the JSON syntax, where any key may be a label.
pub fn scan_json<'t>(text: &'t [u8], mut report: impl FnMut(Declaration<'t>)) {
    if is_utf16(text) {
        return report(Declaration::Unclear);
    }
    let mut in_section = false;
    for colon in memchr::memchr_iter(b':', text) {
        let Some(key) = text[..colon].trim_ascii_end().strip_suffix(b"\"") else { continue };
        let key = &key[memchr::memrchr(b'"', key).map_or(0, |quote| quote + 1)..];
        let value = text[colon + 1..].trim_ascii_start();
        let opens = value.starts_with(b"{") || value.starts_with(b"[");
        match (str::from_utf8(key), Section::named(key)) {
            (Ok("source"), _) if value.starts_with(b"\"") => {
                report(label(value).map_or(Declaration::Unclear, |(source, _)| Declaration::Source(source)));
            }
            (_, Some(_)) if opens => in_section = true,
            (Ok(name), _) if opens && in_section => {
                [Section::Resource, Section::Provider]
                    .into_iter()
                    .for_each(|section| report(Declaration::Block(section, name)));
            }
            _ => {}
        }
    }
}
