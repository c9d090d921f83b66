//! Splits a MIME archive as leniently as cloud-init's parser does, keeping every part's place.

use std::ops::Range;

use mailparse::MailHeaderMap;

use super::content::Envelope;
use super::{Format, Layers, Part};
use crate::document::{Document, has_hole, is_hole};
use crate::limits;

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

fn is_header_line(line: &str) -> bool {
    let is_continuation = line.starts_with([' ', '\t']);
    is_continuation
        || line
            .split_once(':')
            .is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_graphic()))
}

/// Reads headers up to a blank line, or up to the first line that is not one.
fn headers(text: &str) -> Headers {
    let length: usize = text
        .split_inclusive('\n')
        .take_while(|line| is_header_line(line))
        .map(str::len)
        .sum();
    let (head, rest) = text.split_at(length);
    let body = rest
        .strip_prefix("\r\n")
        .or_else(|| rest.strip_prefix('\n'));
    let (fields, _) = mailparse::parse_headers(head.as_bytes()).unwrap_or_default();
    let field = |name| fields.get_first_value(name).unwrap_or_default();
    let written_type = field("Content-Type");
    let content_type = mailparse::parse_content_type(if written_type.is_empty() {
        "text/plain"
    } else {
        &written_type
    });
    let may_go_on_in_hole = body.is_none() && rest.starts_with(is_hole);
    let is_uncertain = may_go_on_in_hole || has_hole(&content_type.mimetype);
    Headers {
        content_type,
        transfer_encoding: field("Content-Transfer-Encoding").trim().to_lowercase(),
        may_say_how_to_merge: is_uncertain
            || !field("X-Merge-Type").is_empty()
            || !field("Merge-Type").is_empty(),
        is_uncertain,
        body_start: text.len() - body.unwrap_or(rest).len(),
    }
}

pub fn is_archive(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && headers(text)
            .content_type
            .mimetype
            .starts_with("multipart/")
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
            self.parts.extend(part(document, body, &headers));
            return;
        }
        let Some(boundary) = headers.content_type.params.get("boundary") else {
            if document.free_holes(range).next().is_none() {
                self.fault.get_or_insert(MimeFault::NoBoundaryDeclared);
            }
            return;
        };
        let (parts, is_closed) = split(&document.text, body, boundary);
        let fault = if parts.is_empty() {
            MimeFault::BoundaryNeverUsed
        } else {
            MimeFault::NeverClosed
        };
        if depth < limits::MIME_DEPTH {
            for part in parts {
                self.entity(document, part, depth + 1);
            }
        }
        if !is_closed && !hole_may_hold_boundary(document) {
            self.fault.get_or_insert(fault);
        }
    }
}

/// A hole within a line is not taken to hold a boundary. One that starts a line, or is in the
/// header, is.
fn hole_may_hold_boundary(document: &Document) -> bool {
    let starts_with_hole = |line: &str| line.trim_start_matches('-').starts_with(is_hole);
    document
        .text
        .lines()
        .any(|line| starts_with_hole(line) || line.contains("boundary") && has_hole(line))
}

/// The ranges between boundary lines, and whether the last of those closed the archive.
fn split(text: &str, body: Range<usize>, boundary: &str) -> (Vec<Range<usize>>, bool) {
    let mut parts = Vec::new();
    let mut open_part: Option<usize> = None;
    let mut at = body.start;
    for line in text[body.clone()].split_inclusive('\n') {
        let ending = line
            .strip_prefix("--")
            .and_then(|rest| rest.strip_prefix(boundary))
            .map(str::trim_end);
        if let Some("" | "--") = ending {
            if let Some(start) = open_part {
                // The line break before a boundary belongs to the boundary.
                let part = &text[start..at];
                let part = part
                    .strip_suffix("\r\n")
                    .or(part.strip_suffix('\n'))
                    .unwrap_or(part);
                parts.push(start..start + part.len());
            }
            if ending == Some("--") {
                return (parts, true);
            }
            open_part = Some(at + line.len());
        }
        at += line.len();
    }
    if let Some(start) = open_part {
        parts.push(start..body.end);
    }
    (parts, false)
}

fn part(archive: &Document, body: Range<usize>, headers: &Headers) -> Option<Part> {
    let is_base64 = headers.transfer_encoding == "base64";
    let mut text = archive.slice(body);
    if is_base64 {
        let peeled = Layers::peel(&text, true);
        if peeled.layers.is_empty() {
            return None;
        }
        text = peeled.text()?.clone();
    }
    let document = archive.sibling(&text);
    let content_type = headers.content_type.mimetype.as_str();
    let is_typed = !matches!(content_type, "text/plain" | "text/x-not-multipart")
        && !content_type.contains("gzip");
    let format = if headers.is_uncertain || headers.transfer_encoding == "quoted-printable" {
        Format::Hidden
    } else if is_typed {
        typed_format(content_type, Format::of(&document.text))
    } else {
        Format::of(&document.text)
    };
    let envelope = Envelope {
        is_typed,
        is_base64,
        may_say_how_to_merge: headers.may_say_how_to_merge,
    };
    Some(Part::new(document, format, Some(envelope)))
}

fn typed_format(content_type: &str, by_first_line: Format) -> Format {
    let has_other_header = matches!(
        by_first_line,
        Format::CloudConfig | Format::OtherCloudInit | Format::Windows
    );
    // cloud-init lets the first line overrule this type alone.
    if content_type == "text/x-shellscript" && has_other_header {
        by_first_line
    } else if content_type.starts_with("text/x-shellscript") {
        Format::Script
    } else if content_type == "text/cloud-config" && by_first_line != Format::OtherCloudInit {
        Format::CloudConfig
    } else if content_type == "application/node.eks.aws" {
        Format::NodeConfig
    } else if content_type.starts_with("text/") {
        Format::OtherCloudInit
    } else {
        Format::Foreign
    }
}
