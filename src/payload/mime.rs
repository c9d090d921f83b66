//! Splits a MIME archive as leniently as cloud-init's parser does, keeping every part's place.

use std::ops::Range;

use mailparse::MailHeaderMap;

use super::envelope::{Envelope, HeaderValue};
use super::{Format, Innermost, Layers, Part};
use crate::document::{Document, has_hole, is_hole};
use crate::limits::{self, Limit};
use crate::value::Text;

#[derive(Default)]
pub struct Archive {
    pub parts: Vec<Part>,
    pub fault: Option<MimeFault>,
    /// Otherwise the message is its own only part.
    pub is_multipart: bool,
    /// The first body that follows its headers with no empty line between, which Python lets pass.
    pub unseparated_body: Option<usize>,
    /// What kept some parts from being read.
    pub limits_reached: Vec<Limit>,
    /// Whether a hole may hold a boundary, once that has been asked.
    may_hide_boundary: Option<bool>,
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
    has_mime_version: bool,
    filename: String,
    merge_type: String,
    /// A hole may hold more headers, or the content type.
    is_uncertain: bool,
    body_start: usize,
    lacks_empty_line: bool,
}

impl Headers {
    fn is_multipart(&self) -> bool {
        self.content_type.mimetype.starts_with("multipart/")
    }

    fn is_base64(&self) -> bool {
        self.transfer_encoding == "base64"
    }
}

/// The line that starts a message in a mailbox. Python writes it on request, and reads past it.
fn is_from_line(line: &str) -> bool {
    line.starts_with("From ")
}

fn is_header_line(line: &str) -> bool {
    let is_continuation = line.starts_with([' ', '\t']);
    is_continuation
        || is_from_line(line)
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
    let field_lines: String = head
        .split_inclusive('\n')
        .filter(|line| !is_from_line(line))
        .collect();
    let (fields, _) = mailparse::parse_headers(field_lines.as_bytes()).unwrap_or_default();
    let field = |name| fields.get_first_value(name).unwrap_or_default();
    let written_type = field("Content-Type");
    let content_type = mailparse::parse_content_type(if written_type.is_empty() {
        "text/plain"
    } else {
        &written_type
    });
    let may_go_on_in_hole = body.is_none() && rest.starts_with(is_hole);
    let is_uncertain = may_go_on_in_hole || has_hole(&content_type.mimetype);
    let mut disposition = mailparse::parse_content_disposition(&field("Content-Disposition"));
    let filename = disposition.params.remove("filename");
    Headers {
        content_type,
        transfer_encoding: field("Content-Transfer-Encoding").trim().to_lowercase(),
        has_mime_version: fields.get_first_header("MIME-Version").is_some(),
        filename: filename.unwrap_or_default(),
        merge_type: fields
            .get_first_value("Merge-Type")
            .unwrap_or_else(|| field("X-Merge-Type")),
        is_uncertain,
        lacks_empty_line: body.is_none() && !rest.is_empty() && !may_go_on_in_hole,
        body_start: text.len() - body.unwrap_or(rest).len(),
    }
}

/// cloud-init parses a message of any type, if it has the version header (`convert_string` in
/// user_data.py).
pub fn is_archive(text: &str) -> bool {
    if !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    if !text
        .split_inclusive('\n')
        .next()
        .is_some_and(is_header_line)
    {
        return false;
    }
    let headers = headers(text);
    headers.is_multipart() || headers.has_mime_version
}

impl Archive {
    pub fn read(document: &Document) -> Self {
        let mut archive = Self {
            is_multipart: headers(&document.text).is_multipart(),
            ..Self::default()
        };
        archive.entity(document, 0..document.text.len(), 0);
        archive
    }

    fn entity(&mut self, document: &Document, range: Range<usize>, depth: usize) {
        let headers = headers(&document.text[range.clone()]);
        let body = range.start + headers.body_start..range.end;
        if headers.lacks_empty_line && depth == 1 {
            self.unseparated_body.get_or_insert(body.start);
        }
        if !headers.is_multipart() {
            if let Some(text) = self.decoded(document.slice(body.clone()), &headers) {
                let envelope = envelope(document, range.start..body.start, &headers);
                let part = part(document.sibling(&text), envelope, &headers);
                self.parts
                    .extend(part.inner_parts().unwrap_or_else(|| vec![part]));
            }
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
        } else if !parts.is_empty() {
            self.limits_reached.push(Limit::MimeDepth);
        }
        if is_closed {
            return;
        }
        let search = || hole_may_hold_boundary(document);
        if !*self.may_hide_boundary.get_or_insert_with(search) {
            self.fault.get_or_insert(fault);
        }
    }

    /// A part's text without its transfer encoding, if that can be removed.
    fn decoded(&mut self, body: Text, headers: &Headers) -> Option<Text> {
        if !headers.is_base64() {
            return Some(body);
        }
        let peeled = Layers::peel(&body, true);
        match peeled.innermost {
            Innermost::Text(text) if !peeled.layers.is_empty() => Some(text),
            Innermost::Unread(limit) => {
                self.limits_reached.push(limit);
                None
            }
            _ => None,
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

/// `head` is the range of the headers.
fn envelope(document: &Document, head: Range<usize>, headers: &Headers) -> Envelope {
    let located = |value: &str| {
        let offset = document.text[head.clone()].find(value);
        let start = offset.map(|offset| head.start + offset);
        let span = start.and_then(|start| document.span(start..start + value.len()));
        (!value.is_empty()).then(|| HeaderValue {
            text: value.to_owned(),
            span,
        })
    };
    let content_type = headers.content_type.mimetype.as_str();
    let is_typed = !matches!(content_type, "text/plain" | "text/x-not-multipart")
        && !content_type.contains("gzip");
    Envelope {
        content_type: located(if is_typed { content_type } else { "" }),
        is_base64: headers.is_base64(),
        filename: located(&headers.filename),
        merge_type: located(&headers.merge_type),
        is_uncertain: headers.is_uncertain,
    }
}

fn part(document: Document, envelope: Envelope, headers: &Headers) -> Part {
    let format = if headers.is_uncertain || headers.transfer_encoding == "quoted-printable" {
        Format::Hidden
    } else {
        envelope.format_of(&document.text)
    };
    Part::new(document, format, Some(envelope))
}
