//! Divides YAML that need not parse into statements, and finds the text whose meaning a hole
//! decides. It judges nothing: the parser does that, on what is left.

use std::ops::Range;

use super::lexical::{
    BLANKS, closed_length, first_word, indent_of, is_blank_or_comment, is_entry, is_item,
    key_colon, lines_after, may_stay_open, next_top_level_key, read_flow, without_comment,
};
use crate::document::holes::{Filling, HOLE_BYTES};
use crate::document::{Document, has_hole, is_hole};

/// The most that a list or mapping is commonly indented under its key.
const WIDEST_STEP: usize = 4;

#[derive(Default)]
pub struct YamlOutline {
    pub statements: Vec<YamlEntry>,
    /// The text that a hole may give another meaning, in order.
    pub undecided: Vec<Range<usize>>,
    /// Entries that follow a loop on its line, so that only their indentation is undecided.
    pub loose_entries: Vec<Range<usize>>,
    /// The first `---` that follows an entry.
    pub second_document: Option<usize>,
}

/// A line's dashes and key, with the value that starts on that line.
pub struct YamlEntry {
    /// The start of its first line.
    pub start: usize,
    pub indent: usize,
    pub is_item: bool,
    pub key: Option<Range<usize>>,
    /// The column of the innermost key or dash, which further lines of the value must pass.
    pub column: usize,
    pub value: Range<usize>,
    pub form: ValueForm,
    /// A hole before it may have opened or closed any list or mapping.
    pub follows_gap: bool,
    /// It is as far indented as an earlier entry that is still open.
    pub is_aligned: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ValueForm {
    /// The value is on later lines, or a hole decides.
    Absent,
    Plain,
    /// In quotes or brackets.
    Enclosed,
    /// Under a `|` or a `>`.
    Block,
}

impl YamlOutline {
    pub fn of(document: &Document) -> Self {
        let mut scanner = OutlineScanner {
            document,
            text: &document.text,
            outline: Self::default(),
            columns: Vec::new(),
            follows_gap: false,
        };
        let mut next = Some(document.line(0));
        while let Some(line) = next {
            let end = scanner.line(line);
            next = lines_after(&document.text, end).next();
        }
        scanner.outline
    }

    /// The statements that start at or before an offset.
    pub fn up_to(&self, offset: usize) -> &[YamlEntry] {
        let count = self.statements.partition_point(|own| own.start <= offset);
        &self.statements[..count]
    }
}

/// Each method that reads something gives an offset in the last line that it took.
struct OutlineScanner<'a> {
    document: &'a Document,
    text: &'a str,
    outline: YamlOutline,
    /// The columns of the keys and dashes that are open.
    columns: Vec<usize>,
    follows_gap: bool,
}

/// Lines and values.
impl OutlineScanner<'_> {
    fn line(&mut self, line: Range<usize>) -> usize {
        let indent = indent_of(&self.text[line.clone()]);
        let mut at = line.start + indent;
        let content = &self.text[at..line.end];
        if self.document.is_free_hole(at) {
            self.note_loose_entry(at..line.end);
            return self.gap(line.start, None);
        }
        if is_blank_or_comment(content) {
            return self.comment(at..line.end);
        }
        if self.holds_unknown_key(at..line.end) {
            return self.gap(line.start, None);
        }
        if indent == 0 && first_word(content) == "---" {
            if !self.columns.is_empty() {
                self.outline.second_document.get_or_insert(at);
            }
            self.columns.clear();
            at = self.next_word(at..line.end);
        }
        let is_aligned = self.columns.contains(&indent);
        self.columns.retain(|column| *column <= indent);
        while matches!(first_word(&self.text[at..line.end]), "-" | "?" | ":") {
            self.open(at - line.start);
            at = self.next_word(at..line.end);
        }
        let key = self.key(at..line.end);
        if let Some(key) = &key {
            self.open(key.start - line.start);
            at = self.next_word(key.end..line.end);
        }
        let may_hide_key = key.is_none() && self.colon_meets_hole(at..line.end);
        let follows_gap = std::mem::take(&mut self.follows_gap);
        while self.text[at..line.end].starts_with(['&', '!'])
            && !has_hole(first_word(&self.text[at..line.end]))
        {
            at = self.next_word(at..line.end);
        }
        self.outline.statements.push(YamlEntry {
            start: line.start,
            indent,
            is_item: is_item(content),
            key,
            column: self.column(),
            value: at..at,
            form: ValueForm::Absent,
            follows_gap,
            is_aligned,
        });
        let (form, end) = if may_hide_key {
            (ValueForm::Absent, self.gap_in_value(at))
        } else {
            self.value(at..line.end)
        };
        if let Some(statement) = self.outline.statements.last_mut() {
            statement.form = form;
            statement.value.end = end;
        }
        end
    }

    fn open(&mut self, column: usize) {
        if self.columns.last() != Some(&column) {
            self.columns.push(column);
        }
    }

    fn column(&self) -> usize {
        self.columns.last().copied().unwrap_or_default()
    }

    fn next_word(&self, rest: Range<usize>) -> usize {
        let text = &self.text[rest.clone()];
        rest.end
            - text[first_word(text).len()..]
                .trim_start_matches(BLANKS)
                .len()
    }

    fn key(&self, rest: Range<usize>) -> Option<Range<usize>> {
        let key = rest.start..rest.start + key_colon(&self.text[rest.clone()])?;
        let is_quoted = self.text[key.clone()].starts_with(['"', '\'']);
        let is_undecided = self.colon_meets_hole(rest.clone())
            || self.hole_decides_node(rest.clone())
            || self.line_break_in_hole(key.clone(), rest.end).is_some();
        (is_quoted || !is_undecided).then_some(key)
    }

    fn value(&mut self, rest: Range<usize>) -> (ValueForm, usize) {
        let text = &self.text[rest.clone()];
        if is_blank_or_comment(text) {
            return (ValueForm::Absent, self.comment(rest));
        }
        if self.hole_decides_node(rest.clone()) {
            return (ValueForm::Absent, self.gap_in_value(rest.start));
        }
        if text.starts_with(['|', '>']) {
            return (ValueForm::Block, self.block_scalar(rest));
        }
        if text.starts_with(['"', '\'', '[', '{']) {
            return (ValueForm::Enclosed, self.enclosed(rest));
        }
        let is_only_holes =
            is_blank_or_comment(text.trim_start_matches(|c| is_hole(c) || c == ' '));
        if is_only_holes && self.document.is_free_hole(rest.start) {
            return (ValueForm::Absent, self.unknown_value(rest));
        }
        if self.document.is_free_hole(rest.start) {
            // It may start with an anchor.
            self.outline.undecided.push(rest.start..rest.start);
        }
        (ValueForm::Plain, self.plain(rest))
    }

    fn comment(&mut self, rest: Range<usize>) -> usize {
        match self.document.first_fragment(rest.clone()) {
            Some(hole) => self.gap_in_value(hole),
            None => rest.end,
        }
    }

    /// The hole may be empty, or be a `|`, so the lines under it may be anything.
    fn unknown_value(&mut self, rest: Range<usize>) -> usize {
        let (end, hole_line) = self.lines_under(rest.end);
        if hole_line.is_some() || self.document.first_fragment(rest.start..end).is_some() {
            return self.gap_in_value(rest.start);
        }
        self.outline.undecided.push(rest.start..end);
        end
    }

    fn plain(&mut self, rest: Range<usize>) -> usize {
        let (end, hole_line) = self.lines_under(rest.end);
        let known = rest.start..hole_line.unwrap_or(end);
        match (self.line_break_in_hole(known, end), hole_line) {
            (Some(hole), _) if hole == rest.start => self.gap_in_value(hole),
            // The placeholder stays, or the text before it could end in a colon.
            (Some(hole), _) => self.gap_in_value(hole + HOLE_BYTES),
            (None, Some(start)) => self.gap_in_value(start),
            (None, None) => end,
        }
    }

    fn block_scalar(&mut self, header: Range<usize>) -> usize {
        let indicator = first_word(&self.text[header.clone()]);
        let stated = indicator.chars().find_map(|c| c.to_digit(10));
        let mut text_indent = stated.map(|step| self.column() + step as usize);
        let mut end = header.end;
        if self.document.first_fragment(header.clone()).is_some() {
            return self.gap_in_value(header.start);
        }
        for line in lines_after(self.text, header.end) {
            if self.text[line.clone()].trim().is_empty() {
                continue;
            }
            let indent = indent_of(&self.text[line.clone()]);
            let is_text = indent > self.column() && indent >= *text_indent.get_or_insert(indent);
            if !is_text && !self.document.is_free_hole(line.start + indent) {
                break;
            }
            if !is_text || self.document.first_fragment(line.clone()).is_some() {
                return self.gap_in_value(line.start);
            }
            end = line.end;
        }
        end
    }

    fn enclosed(&mut self, rest: Range<usize>) -> usize {
        let start = rest.start;
        let closed = closed_length(&self.text[start..]).map(|length| start + length);
        let after = closed.map(|end| {
            let rest = self.document.rest_of_line(end);
            rest.start + indent_of(&self.text[rest.clone()])..rest.end
        });
        let ends_well = after.clone().is_some_and(|after| {
            is_blank_or_comment(&self.text[after.clone()])
                || self.document.is_free_hole(after.start)
        });
        if !ends_well && closed.is_none_or(|end| end > rest.end) {
            let (end, _) = self.lines_under(rest.end);
            let hole_may_close_it = self.document.ends_in_free_hole(rest.end)
                || self.document.ends_in_free_hole(end)
                || self.document.first_fragment(start..end).is_some()
                || self.hole_starts_next_line(end);
            if hole_may_close_it {
                self.outline.undecided.push(start..end);
                self.follows_gap = true;
                return end;
            }
        }
        let (Some(end), Some(after)) = (closed, after) else {
            // The parser says what is wrong. No later hole has been looked at, so none may count.
            if let Some(hole) = self.document.free_holes(rest.end..self.text.len()).next() {
                let unread = self.document.line(hole).start.max(rest.end)..self.text.len();
                self.outline.undecided.push(unread);
            }
            return self.text.len();
        };
        if self.text[start..].starts_with(['[', '{']) && self.has_spliced_hole(start..end) {
            self.outline.undecided.push(start + 1..end - 1);
        }
        if self.document.is_free_hole(after.start) {
            return self.gap_in_value(after.start);
        }
        self.comment(after)
    }

    /// The end of the lines that are indented under the current entry, and the start of the first
    /// line among them that a hole starts.
    fn lines_under(&self, offset: usize) -> (usize, Option<usize>) {
        let (mut end, mut hole_line) = (offset, None);
        for line in lines_after(self.text, offset) {
            let indent = indent_of(&self.text[line.clone()]);
            if self.document.is_free_hole(line.start + indent) {
                hole_line.get_or_insert(line.start);
            } else if is_blank_or_comment(&self.text[line.clone()]) {
                continue;
            } else if indent > self.column() {
                end = line.end;
            } else {
                break;
            }
        }
        (end, hole_line.filter(|start| *start < end))
    }
}

/// What holes may do.
impl OutlineScanner<'_> {
    /// As in `name${rest}` and `-${item}`, where the hole may hold the colon or the space.
    fn holds_unknown_key(&self, content: Range<usize>) -> bool {
        let text = &self.text[content.clone()];
        if is_item(text) {
            return false;
        }
        if text.starts_with(['"', '\'']) {
            let end = closed_length(text).map(|length| length + indent_of(&text[length..]));
            return end.is_some_and(|end| self.document.is_free_hole(content.start + end));
        }
        if text.starts_with(['[', '{']) || self.key(content.clone()).is_some() {
            return text.starts_with('-') && self.document.is_free_hole(content.start + 1);
        }
        let word = content.start..content.start + first_word(text).len();
        self.document.free_holes(word).next().is_some()
            || self
                .line_break_in_hole(content.clone(), content.end)
                .is_some()
    }

    /// As in `key:${value}`, where the hole may start with a space or a line break.
    fn colon_meets_hole(&self, rest: Range<usize>) -> bool {
        let word = first_word(&self.text[rest.clone()]);
        let mut colons = word.match_indices(':');
        !word.starts_with(['"', '\'', '[', '{'])
            && colons.any(|(at, _)| self.document.is_free_hole(rest.start + at + 1))
    }

    /// As in `&${name}`, and in `${tag} |`, where the hole may be empty, a tag or an anchor.
    fn hole_decides_node(&self, rest: Range<usize>) -> bool {
        let text = &self.text[rest.clone()];
        if text.starts_with(['&', '*', '!', '|', '>']) {
            return has_hole(first_word(text));
        }
        let after = text.trim_start_matches(|c| is_hole(c) || c == ' ');
        self.document.is_free_hole(rest.start)
            && after.starts_with(['|', '>', '[', '{', '"', '\'', '&', '!', '*'])
    }

    /// The first hole in unquoted text that may end its line: a fragment, or a value that an entry
    /// follows, as one does a file with a final newline. That entry lies before `end`.
    fn line_break_in_hole(&self, range: Range<usize>, end: usize) -> Option<usize> {
        const LONGEST_KEY: usize = 200;
        let breaks_line = |&(at, filling): &(usize, Filling)| {
            let after = &self.text[at + HOLE_BYTES..end];
            let after = &after[..after.floor_char_boundary(LONGEST_KEY)];
            let after = after.lines().next().unwrap_or_default();
            let content = after.trim_start_matches(' ');
            // After one space, a word with a colon is more likely prose.
            let has_key = indent_of(after) != 1
                && content.starts_with(|c: char| c.is_ascii_alphabetic())
                && is_entry(content);
            filling == Filling::Fragment
                || filling == Filling::Value && (has_key || is_item(content))
        };
        let (at, _) = self.document.fillings(range).find(breaks_line)?;
        Some(at)
    }

    /// Whether a flow collection has a hole that is no whole item, and so may hold commas.
    fn has_spliced_hole(&self, flow: Range<usize>) -> bool {
        let mut offsets = Vec::new();
        read_flow(&self.text[flow.clone()], &mut |at| {
            offsets.push(flow.start + at)
        });
        offsets.push(flow.end - 1);
        offsets.windows(3).any(|three| {
            let is_whole_item = self.text[three[0]..].starts_with(['[', '{', ',', ':'])
                && self.text[three[2]..].starts_with([']', '}', ',']);
            !is_whole_item && self.document.is_free_hole(three[1])
        })
    }

    fn note_loose_entry(&mut self, content: Range<usize>) {
        let entry = self.text[content.start + HOLE_BYTES..content.end].trim_start_matches(' ');
        let stands_alone = !has_hole(entry) && !may_stay_open(entry) && !entry.contains('*');
        let follows_loop = self.document.filling(content.start) == Some(Filling::Fragment);
        if follows_loop && stands_alone && is_entry(entry) {
            self.outline
                .loose_entries
                .push(content.end - entry.len()..content.end);
        }
    }

    fn hole_starts_next_line(&self, offset: usize) -> bool {
        let mut lines = lines_after(self.text, offset);
        let next = lines.find(|line| !is_blank_or_comment(&self.text[line.clone()]));
        next.is_some_and(|line| {
            let indent = indent_of(&self.text[line.clone()]);
            self.document.is_free_hole(line.start + indent)
        })
    }

    fn gap_in_value(&mut self, start: usize) -> usize {
        self.gap(start, Some(self.column() + 1))
    }

    /// Passes over the rest of a line in which a hole may start any entries, and over the lines
    /// after it that may be the text of a scalar. Those from `text_indent` on are.
    fn gap(&mut self, start: usize, mut text_indent: Option<usize>) -> usize {
        let mut hole_line = self.document.line(start);
        let mut end = hole_line.end;
        let mut is_open = may_stay_open(&self.text[hole_line.clone()]);
        for line in lines_after(self.text, end) {
            let indent = indent_of(&self.text[line.clone()]);
            let content = &self.text[line.start + indent..line.end];
            if is_open {
                break;
            } else if is_blank_or_comment(content) {
                continue;
            } else if self.document.is_free_hole(line.start + indent) {
                is_open = may_stay_open(content);
                hole_line = line.clone();
            } else if text_indent.is_none_or(|least| indent < least) {
                let opener = (end == hole_line.end).then(|| hole_line.clone());
                if !self.may_be_text(indent, content, opener) {
                    break;
                }
                is_open = content.starts_with(['"', '\'', '[', '{']) && may_stay_open(content);
                text_indent = Some(indent);
            }
            end = line.end;
        }
        if is_open {
            end = self.text[..next_top_level_key(self.text, end)]
                .trim_end()
                .len()
                .max(end);
        }
        self.outline.undecided.push(start..end);
        self.follows_gap = true;
        end
    }

    /// Whether a line after a gap may belong to a scalar that starts in the gap. `hole_line` is the
    /// line before it, if that has the hole.
    fn may_be_text(&self, indent: usize, content: &str, hole_line: Option<Range<usize>>) -> bool {
        let hole_line = hole_line.unwrap_or_default();
        // A loop may have no round, so what follows it does not go on with its last scalar.
        if is_item(content) && self.document.holds_only_loop(hole_line.clone()) {
            return false;
        }
        let hole_line = without_comment(&self.text[hole_line]);
        let header = hole_line.trim_end_matches(|c: char| c.is_ascii_digit() || "+-".contains(c));
        if indent == 0 {
            return false;
        }
        if header.ends_with(['|', '>']) {
            return true;
        }
        if !is_entry(content) {
            return !self.columns.contains(&indent) || !hole_line.ends_with(is_hole);
        }
        let last = self.outline.statements.last();
        let is_first_child = last.is_some_and(|last| {
            last.form == ValueForm::Absent && indent <= last.column + WIDEST_STEP
        });
        !is_first_child && indent > self.column().max(indent_of(hole_line))
    }
}
