//! Splits a file in the native syntax into its top-level blocks, and goes on after a broken one.

use std::collections::HashSet;
use std::ops::Range;

use super::mistake::ScanError;
use super::recovery::{Recovery, is_block_header};
use super::scan::{Scanner, SourceEncoding, Structure};

/// An unclosed heredoc or brace makes the scan read on past its block. Once that has cost this many
/// readings of the file, the scan stops at each block in column 0, so that time stays linear.
const MOST_REREADINGS: usize = 4;

pub enum FilePart<'t> {
    Sound(Range<usize>, Structure<'t>),
    /// The range may start before earlier parts, which are then broken too.
    Broken(Range<usize>, ScanError),
}

/// The parts of a file, in order.
pub struct FileParts<'t> {
    text: &'t str,
    encoding: SourceEncoding,
    at: usize,
    comments: Vec<Range<usize>>,
    argument_names: HashSet<&'t str>,
    last_block: Option<LastBlock>,
    /// Made at the first mistake.
    recovery: Option<Recovery<'t>>,
    bytes_reread: usize,
    /// How far the scan may read. Once the cursor gets there, it moves on to the next block in
    /// column 0.
    limit: usize,
}

/// The latest sound block of a top-level type.
#[derive(Clone, Copy)]
struct LastBlock {
    start: usize,
    /// Whether arguments or blocks that do not belong at the top level follow it.
    has_loose_tail: bool,
}

impl<'t> FileParts<'t> {
    pub fn new(text: &'t str, encoding: SourceEncoding) -> Self {
        Self {
            text,
            encoding,
            at: 0,
            comments: Vec::new(),
            argument_names: HashSet::new(),
            last_block: None,
            recovery: None,
            bytes_reread: 0,
            limit: text.len(),
        }
    }

    pub fn into_comments(mut self) -> Vec<Range<usize>> {
        while self.next().is_some() {}
        self.comments
    }

    fn scanner(&self, range: Range<usize>) -> Scanner<'t> {
        Scanner::starting_at(&self.text[..range.end], range.start, self.encoding)
    }

    fn recovery(&mut self) -> &Recovery<'t> {
        self.recovery
            .get_or_insert_with(|| Recovery::new(self.text))
    }

    fn structure(&mut self, start: usize) -> FilePart<'t> {
        let mut scanner = self.scanner(start..self.limit);
        let structure = match scanner.structure() {
            Ok(structure) => structure,
            Err(error) => return self.recover(start, error, scanner.offset()),
        };
        if let Structure::Argument(argument) = &structure
            && !self.argument_names.insert(argument.name)
        {
            return self.recover(start, argument.repeated(), start);
        }
        if is_block_header(&self.text[start..scanner.offset()]) {
            self.last_block = Some(LastBlock {
                start,
                has_loose_tail: false,
            });
        } else if let Some(block) = &mut self.last_block {
            block.has_loose_tail = true;
        }
        self.comments.extend_from_slice(scanner.comments());
        self.at = scanner.offset();
        // With its line feed, so that the carriage return of a CRLF does not stand alone.
        let end = self.text.len().min(self.at + 1);
        FilePart::Sound(start..end, structure)
    }

    /// Passes over the structure at `start`, whose scan failed after reading up to `reached`.
    fn recover(&mut self, mut start: usize, mut error: ScanError, reached: usize) -> FilePart<'t> {
        let skipped = self.recovery().skip(start);
        if reached >= skipped.end {
            self.bytes_reread += reached - skipped.end;
            // What the scan met in later blocks is only a consequence.
            if let Err(cause) = self.scanner(start..skipped.end).structure() {
                error = cause;
            }
        }
        // A `}` too many ends a block early. What is left of the block is sound, but says something
        // else.
        if let Some(block) = self.last_block.take()
            && !is_block_header(&self.text[start..])
            && (skipped.has_code_before_stray_brace
                || skipped.has_stray_brace && block.has_loose_tail)
        {
            start = block.start;
        }
        self.comments.extend(skipped.comments);
        self.at = skipped.end;
        if self.bytes_reread > MOST_REREADINGS * self.text.len() {
            self.limit = self.at;
        }
        FilePart::Broken(start..skipped.end, error)
    }
}

impl<'t> Iterator for FileParts<'t> {
    type Item = FilePart<'t>;

    fn next(&mut self) -> Option<FilePart<'t>> {
        while self.at < self.text.len() {
            if self.limit <= self.at {
                let start = self.at;
                self.limit = self.recovery().skip(start).end;
            }
            let mut scanner = self.scanner(self.at..self.limit);
            let next = scanner.skip_blank_lines();
            self.comments.extend_from_slice(scanner.comments());
            match next {
                Ok(Some(_)) => return Some(self.structure(scanner.offset())),
                Ok(None) => self.at = self.limit,
                Err(error) => {
                    return Some(self.recover(error.range.start, error, scanner.offset()));
                }
            }
        }
        None
    }
}
