//! Rewrites valid HCL that hcl-edit rejects or misreads, in one pass and without moving a byte.
//!
//! Spans in the parsed tree therefore index the original text, from which lowering reads every literal.
//!
//! - A byte order mark, comments, carriage returns, and line breaks that mean nothing become spaces.
//! - An empty heredoc becomes `""`, and a heredoc line that merely starts with the delimiter is masked.
//! - An object becomes a tuple of keys and values: hcl-edit refuses a repeated key, takes quadratic time to look
//!   for one, and lets line breaks leak into the next item.
//! - A number with an exponent, which may overflow, is masked.

use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Start {
    Body,
    Expression,
    Template,
}

pub struct Repaired {
    /// As long as the original, except that a template ends where Terraform stops reading it as one.
    pub text: String,
    pub comments: Vec<Range<usize>>,
    pub fault: Option<ScanError>,
}

/// A syntax error that the parser would miss, or report far from its cause.
#[derive(Clone, Copy)]
pub struct ScanError {
    pub at: usize,
    pub message: &'static str,
    /// Something opened here runs to the end of the text.
    pub is_unclosed: bool,
}

#[derive(Clone, Copy)]
enum Frame {
    Body {
        in_value: bool,
    },
    /// Brackets, parentheses, or the braces of a `for`: line breaks mean nothing.
    Group,
    /// `${...}` or `%{...}`, opened at this offset.
    Sequence(usize),
    Object(Item),
    Quoted,
    Heredoc {
        start: usize,
        delimiter_start: usize,
        delimiter_end: usize,
    },
    Template,
}

/// How far an object's current item has been read.
#[derive(Clone, Copy)]
enum Item {
    Empty,
    Key { open_conditionals: usize },
    Value,
}

struct Scan<'t> {
    text: &'t str,
    out: Vec<u8>,
    at: usize,
    frames: Vec<Frame>,
    comments: Vec<Range<usize>>,
    fault: Option<ScanError>,
}

pub fn repair(text: &str, start: Start) -> Repaired {
    let outermost = match start {
        Start::Body => Frame::Body { in_value: false },
        Start::Expression => Frame::Group,
        Start::Template => Frame::Template,
    };
    let mut scan = Scan { text, out: text.into(), at: 0, frames: vec![outermost], comments: Vec::new(), fault: None };
    if text.starts_with('\u{feff}') {
        scan.blank_next('\u{feff}'.len_utf8());
    }
    while let (Some(&byte), Some(&frame)) = (text.as_bytes().get(scan.at), scan.frames.last()) {
        match frame {
            Frame::Quoted | Frame::Heredoc { .. } | Frame::Template => scan.literal(byte, frame),
            _ => scan.code(byte, frame),
        }
    }
    scan.finish()
}

impl<'t> Scan<'t> {
    fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn blank_next(&mut self, length: usize) {
        self.out[self.at..self.at + length].fill(b' ');
        self.at += length;
    }

    fn replace_next(&mut self, byte: u8) {
        self.out[self.at] = byte;
        self.at += 1;
    }

    fn open(&mut self, frame: Frame, length: usize) {
        self.frames.push(frame);
        self.at += length;
    }

    fn close(&mut self) {
        if self.frames.len() > 1 {
            self.frames.pop();
        }
    }

    fn set_frame(&mut self, frame: Frame) {
        self.frames.pop();
        self.frames.push(frame);
    }

    fn fail(&mut self, message: &'static str) {
        self.fault.get_or_insert(ScanError { at: self.at, message, is_unclosed: false });
    }

    fn finish(mut self) -> Repaired {
        let unclosed = self.frames.iter().find_map(|frame| match *frame {
            Frame::Heredoc { start, .. } => Some((start, "this heredoc has no closing delimiter")),
            Frame::Sequence(start) => Some((start, "this template sequence has no closing brace")),
            _ => None,
        });
        if let Some((at, message)) = unclosed {
            self.fault.get_or_insert(ScanError { at, message, is_unclosed: true });
        }
        // Only whole characters are overwritten, so nothing is lost here.
        let text = String::from_utf8(self.out).unwrap_or_else(|_| self.text.to_owned());
        Repaired { text, comments: self.comments, fault: self.fault }
    }

    fn code(&mut self, byte: u8, frame: Frame) {
        let rest = self.rest();
        match byte {
            b' ' | b'\t' => self.at += rest.iter().take_while(|byte| b" \t".contains(byte)).count(),
            b'\r' => {
                if !rest.starts_with(b"\r\n") {
                    self.fail("this line ends in a carriage return alone, and Terraform needs LF or CRLF");
                }
                self.blank_next(1);
            }
            b'\n' => self.line_break(frame),
            b'#' | b'/' if comment_length(rest).is_some() => {
                let length = comment_length(rest).unwrap_or(1);
                self.comments.push(self.at..self.at + length);
                self.blank_next(length);
            }
            _ => match frame {
                Frame::Object(item) => self.object_token(byte, item),
                _ => self.token(byte, frame),
            },
        }
    }

    fn line_break(&mut self, frame: Frame) {
        match frame {
            Frame::Body { .. } => {
                self.set_frame(Frame::Body { in_value: false });
                self.at += 1;
            }
            Frame::Object(Item::Empty) => self.blank_next(1),
            Frame::Object(item) => self.end_item(item, b','),
            _ => self.blank_next(1),
        }
    }

    fn end_item(&mut self, item: Item, replacement: u8) {
        if let Item::Key { .. } = item {
            self.fail("expected an equals sign after this object key");
        }
        self.set_frame(Frame::Object(Item::Empty));
        self.replace_next(replacement);
    }

    fn object_token(&mut self, byte: u8, item: Item) {
        let is_doubled = self.rest().get(1) == Some(&byte);
        match (byte, item) {
            (b',', _) => self.end_item(item, b','),
            (b'}', _) => {
                self.end_item(item, b']');
                self.close();
            }
            (b']' | b')', _) => {
                self.fail("expected the closing brace of the object");
                self.at += 1;
            }
            (_, Item::Empty) => self.set_frame(Frame::Object(Item::Key { open_conditionals: 0 })),
            (b'=' | b':', Item::Key { open_conditionals: 0 }) if !is_doubled => {
                self.set_frame(Frame::Object(Item::Value));
                self.replace_next(b',');
            }
            (b'?' | b':', Item::Key { open_conditionals: open }) if !is_doubled => {
                self.set_frame(Frame::Object(Item::Key {
                    open_conditionals: if byte == b'?' { open + 1 } else { open - 1 },
                }));
                self.at += 1;
            }
            _ => self.token(byte, Frame::Object(item)),
        }
    }

    fn token(&mut self, byte: u8, frame: Frame) {
        let rest = self.rest();
        match byte {
            b'"' => self.open(Frame::Quoted, 1),
            b'(' | b'[' => self.open(Frame::Group, 1),
            b'{' if matches!(frame, Frame::Body { in_value: false }) => self.open(frame, 1),
            b'{' if starts_with_for(&rest[1..]) => self.open(Frame::Group, 1),
            b'{' => {
                self.out[self.at] = b'[';
                self.open(Frame::Object(Item::Empty), 1);
            }
            b')' | b']' if !matches!(frame, Frame::Group) => self.at += 1,
            b')' | b']' | b'}' => {
                self.close();
                self.at += 1;
            }
            b'<' if rest.starts_with(b"<<") => self.heredoc_start(),
            b'=' | b'!' | b'<' | b'>' if rest.get(1) == Some(&b'=') => self.at += 2,
            b':' if rest.starts_with(b"::") => self.at += 2,
            b'=' if matches!(frame, Frame::Body { .. }) => {
                self.set_frame(Frame::Body { in_value: true });
                self.at += 1;
            }
            b'0'..=b'9' => self.number(),
            b'-' => self.at += 1,
            _ => self.at += word_length(rest).max(1),
        }
    }

    fn number(&mut self) {
        let rest = self.rest();
        let digits = |from: usize| from + rest[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_index = self.text[..self.at].ends_with('.');
        let mut length = digits(0);
        if !is_index && rest.get(length) == Some(&b'.') && digits(length + 1) > length + 1 {
            length = digits(length + 1);
        }
        if !is_index && matches!(rest.get(length), Some(b'e' | b'E')) {
            let exponent = length + 1 + usize::from(matches!(rest.get(length + 1), Some(b'+' | b'-')));
            if digits(exponent) > exponent {
                length = digits(exponent);
            }
        }
        if !is_index && length >= 3 {
            self.out[self.at..self.at + length].fill(b'0');
            self.out[self.at + 1] = b'.';
        }
        self.at += length;
    }

    fn heredoc_start(&mut self) {
        let start = self.at;
        let delimiter_start = start + if self.rest().starts_with(b"<<-") { 3 } else { 2 };
        let delimiter_end = delimiter_start + word_length(&self.text.as_bytes()[delimiter_start..]);
        let after = &self.text[delimiter_end..];
        let body = after.strip_prefix('\n').or_else(|| after.strip_prefix("\r\n"));
        let Some(body) = body.filter(|_| delimiter_end > delimiter_start) else {
            self.at = delimiter_end;
            return;
        };
        self.at = self.text.len() - body.len();
        self.frames.push(Frame::Heredoc { start, delimiter_start, delimiter_end });
        if self.heredoc_line(delimiter_start..delimiter_end) {
            self.out[start..self.at].fill(b' ');
            self.out[start] = b'"';
            self.out[self.at - 1] = b'"';
        }
    }

    /// Looks at the start of a heredoc's line, and says whether the heredoc ended there.
    fn heredoc_line(&mut self, delimiter: Range<usize>) -> bool {
        let delimiter = &self.text[delimiter];
        let rest = &self.text[self.at..];
        let indented = rest.trim_start_matches(|c: char| c != '\n' && c.is_whitespace());
        let Some(after) = indented.strip_prefix(delimiter) else { return false };
        let indent = rest.len() - indented.len();
        if after.chars().take_while(|&c| c != '\n').all(char::is_whitespace) {
            self.blank_next(indent);
            self.at += delimiter.len();
            self.close();
            return true;
        }
        self.out[self.at + indent..self.at + indent + delimiter.len()].fill(b'.');
        false
    }

    fn literal(&mut self, byte: u8, frame: Frame) {
        let rest = self.rest();
        match (byte, frame) {
            (b'$' | b'%', _) if rest.starts_with(&[byte, byte, b'{']) => self.at += 3,
            (b'$' | b'%', _) if rest.get(1) == Some(&b'{') => self.open(Frame::Sequence(self.at), 2),
            (b'\\', Frame::Quoted) => self.at += 2,
            (b'"' | b'\n', Frame::Quoted) => {
                if byte == b'\n' {
                    self.fail("this quoted string has no closing quote on its line");
                }
                self.close();
                self.at += 1;
            }
            (b'\n', Frame::Heredoc { delimiter_start, delimiter_end, .. }) => {
                self.at += 1;
                self.heredoc_line(delimiter_start..delimiter_end);
            }
            // Terraform takes the rest of a template file literally after a lone carriage return.
            (b'\r', Frame::Template) if rest.get(1) != Some(&b'\n') => {
                self.out.truncate(self.at);
                self.at = self.text.len();
            }
            _ => {
                let is_plain = |byte: &&u8| !matches!(byte, b'$' | b'%' | b'\\' | b'"' | b'\n' | b'\r');
                self.at += 1 + rest[1..].iter().take_while(is_plain).count();
            }
        }
    }
}

fn word_length(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..)).count()
}

fn comment_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'#', ..] | [b'/', b'/', ..] => Some(memchr::memchr(b'\n', text).unwrap_or(text.len())),
        [b'/', b'*', rest @ ..] => Some(memchr::memmem::find(rest, b"*/").map_or(text.len(), |length| length + 4)),
        _ => None,
    }
}

fn starts_with_for(mut text: &[u8]) -> bool {
    while let Some(length) = comment_length(text.trim_ascii_start()) {
        text = &text.trim_ascii_start()[length..];
    }
    let text = text.trim_ascii_start();
    text.starts_with(b"for") && word_length(text) == 3
}
