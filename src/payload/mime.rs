//! Splits a MIME archive as leniently as cloud-init's parser does, keeping every part's place.

use std::ops::Range;

use mailparse::MailHeaderMap;

use super::content::Envelope;
use super::{Format, Layers, Part};
use crate::document::{Document, has_hole, is_hole};

const MOST_NESTED: usize = 8;

#[derive(Default)]
pub struct Archive {
    pub parts: Vec<Part>,
    pub fault: Option<MimeFault>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MimeFault {
    NoBoundaryDeclared,
    BoundaryNeverUsed,
    /// cloud-init lets this pass, and stricter parsers do not.
    NeverClosed,
}

struct Headers {
    content_type: mailparse::ParsedContentType,
    transfer_encoding: String,
    may_say_how_to_merge: bool,
    /// A hole may hold more headers, or the content type.
    is_uncertain: bool,
    body_start: usize,
}

/// Reads headers up to a blank line, or up to the first line that is not one.
fn headers(text: &str) -> Headers {
    let is_header = |line: &&str| {
        line.starts_with([' ', '\t'])
            || line.split_once(':').is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_graphic()))
    };
    let length: usize = text.split_inclusive('\n').take_while(is_header).map(str::len).sum();
    let (head, rest) = text.split_at(length);
    let body = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix('\n'));
    let fields = mailparse::parse_headers(head.as_bytes()).map(|(fields, _)| fields).unwrap_or_default();
    let field = |name| fields.get_first_value(name).unwrap_or_default();
    let content_type = mailparse::parse_content_type(
        Some(field("Content-Type")).filter(|given| !given.is_empty()).as_deref().unwrap_or("text/plain"),
    );
    let is_uncertain = body.is_none() && rest.starts_with(is_hole) || has_hole(&content_type.mimetype);
    Headers {
        content_type,
        transfer_encoding: field("Content-Transfer-Encoding").trim().to_lowercase(),
        may_say_how_to_merge: is_uncertain || !field("X-Merge-Type").is_empty() || !field("Merge-Type").is_empty(),
        is_uncertain,
        body_start: text.len() - body.unwrap_or(rest).len(),
    }
}

pub fn is_archive(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && headers(text).content_type.mimetype.starts_with("multipart/")
}

impl Archive {
    pub fn read(document: &Document) -> Self {
        let mut archive = Self::default();
        archive.entity(document, 0..document.text.len(), 0);
        archive
    }

    fn entity(&mut self, document: &Document, range: Range<usize>, depth: usize) {
        let headers = headers(&document.text[range.clone()]);
        let body = range.start + headers.body_start..range.end;
        if !headers.content_type.mimetype.starts_with("multipart/") {
            return self.parts.extend(part(document, body, &headers));
        }
        let has_free_hole = document.free_holes(range).next().is_some();
        let fault = match headers.content_type.params.get("boundary") {
            Some(boundary) => {
                let (parts, is_closed) = split(&document.text, body, boundary);
                let fault = if parts.is_empty() {
                    Some(MimeFault::BoundaryNeverUsed)
                } else {
                    (!is_closed).then_some(MimeFault::NeverClosed)
                };
                parts
                    .into_iter()
                    .filter(|_| depth < MOST_NESTED)
                    .for_each(|part| self.entity(document, part, depth + 1));
                fault.filter(|fault| !(is_closed && *fault == MimeFault::BoundaryNeverUsed))
            }
            None => Some(MimeFault::NoBoundaryDeclared),
        };
        // A hole within a line is not taken to hold a boundary, but one that starts a line, or a header, is.
        let may_be_explained = |fault: &MimeFault| match fault {
            MimeFault::NoBoundaryDeclared => has_free_hole,
            _ => document.text.lines().any(|line| {
                line.trim_start_matches('-').starts_with(is_hole) || line.contains("boundary") && has_hole(line)
            }),
        };
        self.fault = self.fault.or(fault.filter(|fault| !may_be_explained(fault)));
    }
}

/// The ranges between boundary lines, and whether the last of those closed the archive.
fn split(text: &str, body: Range<usize>, boundary: &str) -> (Vec<Range<usize>>, bool) {
    let (mut parts, mut open, mut at) = (Vec::new(), None, body.start);
    for line in text[body.clone()].split_inclusive('\n') {
        let ending = line.strip_prefix("--").and_then(|rest| rest.strip_prefix(boundary)).map(str::trim_end);
        if let Some("" | "--") = ending {
            // The line break before a boundary belongs to the boundary.
            let end =
                text[..at].strip_suffix('\n').map_or(at, |before| before.strip_suffix('\r').unwrap_or(before).len());
            parts.extend(open.map(|start: usize| start..end.max(start)));
            if ending == Some("--") {
                return (parts, true);
            }
            open = Some(at + line.len());
        }
        at += line.len();
    }
    parts.extend(open.map(|start| start..body.end));
    (parts, false)
}

fn part(archive: &Document, body: Range<usize>, headers: &Headers) -> Option<Part> {
    let is_base64 = headers.transfer_encoding == "base64";
    let mut text = archive.slice(body);
    if is_base64 {
        text = Some(Layers::peel(&text, true)).filter(|peeled| !peeled.layers.is_empty())?.text()?.clone();
    }
    let document = archive.sibling(&text);
    let (content_type, by_first_line) = (headers.content_type.mimetype.as_str(), Format::of(&document.text));
    let is_typed = !matches!(content_type, "text/plain" | "text/x-not-multipart") && !content_type.contains("gzip");
    let format = match content_type {
        _ if headers.is_uncertain || headers.transfer_encoding == "quoted-printable" => Format::Hidden,
        _ if !is_typed => by_first_line,
        // cloud-init lets the first line overrule this type alone.
        "text/x-shellscript"
            if matches!(by_first_line, Format::CloudConfig | Format::OtherCloudInit | Format::Windows) =>
        {
            by_first_line
        }
        _ if content_type.starts_with("text/x-shellscript") => Format::Script,
        "text/cloud-config" if by_first_line != Format::OtherCloudInit => Format::CloudConfig,
        "application/node.eks.aws" => Format::NodeConfig,
        _ if content_type.starts_with("text/") => Format::OtherCloudInit,
        _ => Format::Foreign,
    };
    Some(Part::new(
        document,
        format,
        Some(Envelope { is_typed, is_base64, may_say_how_to_merge: headers.may_say_how_to_merge }),
    ))
}
