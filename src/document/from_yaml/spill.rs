//! Finds the interpolation whose value has spilled out of its place in YAML: only its first line
//! got the indentation of that place.

use std::ops::Range;
use std::rc::Rc;

use super::lexical::{indent_of, is_blank_or_comment, is_item, lines_after};
use super::outline::{ValueForm, YamlEntry};
use super::{BrokenYaml, YamlDialect, read_yaml};
use crate::document::text::{Insertion, Replacement};
use crate::document::{Document, Node, NodeType};

pub struct Spill {
    pub insertion: Insertion,
    pub place: Place,
    /// The key whose value it is, or whose list it is in. Empty if there is none.
    pub key: String,
    /// The column of the key or dash that it belongs to.
    pub column: usize,
    /// Whether the value, read by itself, is a list, a mapping or a string.
    pub ty: NodeType,
    /// The error is on one of the value's later lines.
    pub reaches_error: bool,
}

/// Where an interpolation stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// In the text under a `|` or a `>`, where its later lines need this indentation.
    BlockText { indent: usize, is_folded: bool },
    /// On a line of its own, in no scalar.
    OwnLine,
    /// It is all that follows the dash in this column.
    Item { dash: usize },
    /// It is all that follows a key.
    Value,
    /// It is all that stands between two quotes.
    Quoted,
    /// Among other text.
    InText,
}

impl BrokenYaml<'_> {
    pub fn spill(&self) -> Option<Spill> {
        self.spill_before_error()
            .or_else(|| self.spill_from_error())
    }

    /// A value of several lines whose first line is wrong after its key or dash already.
    fn spill_from_error(&self) -> Option<Spill> {
        let insertion = self.document.insertions(self.at).into_iter().next()?;
        let range = insertion.range.clone();
        let first_line = self.document.line(range.start);
        if self.at > first_line.end || !self.document.text[range.clone()].trim().contains('\n') {
            return None;
        }
        let spill = self.describe(insertion, false);
        let is_text_item =
            matches!(spill.place, Place::Item { .. }) && spill.ty == NodeType::String;
        if spill.place != Place::Value && !is_text_item {
            return None;
        }
        self.mended(&[(range, "text".to_owned())])?;
        Some(spill)
    }

    fn spill_before_error(&self) -> Option<Spill> {
        let document = self.document;
        let line = document.line(self.at);
        let is_spilled = |insertion: &Insertion| {
            let column = document.start_of_line(insertion.range.start).len();
            let inserted = insertion.range.start..insertion.range.end.min(line.end);
            let mut later_lines = document.text[inserted].lines().skip(1);
            later_lines.any(|later| !later.trim().is_empty() && indent_of(later) < column)
        };
        let around = document.insertions(line.start.checked_sub(1)?);
        let mut spills: Vec<Spill> = Vec::new();
        for insertion in around.into_iter().filter(is_spilled) {
            spills.push(self.describe(insertion, true));
        }
        // Of a value inside a value, the one to indent is the one that mends the error.
        let mends = |spill: &Spill| {
            self.indented(spill, spill.needed_indent(document, 0))
                .is_some()
        };
        if spills.len() > 1
            && let Some(index) = spills.iter().position(mends)
        {
            return Some(spills.swap_remove(index));
        }
        if let Some(innermost) = spills.into_iter().next() {
            return Some(innermost);
        }
        // Its lines may parse as entries, and the error be in what follows them.
        let last_written = document.text[..line.start].trim_end().len();
        let before = document.insertions(last_written.checked_sub(1)?);
        let spills = before.into_iter().filter(is_spilled);
        spills
            .map(|insertion| self.describe(insertion, false))
            .find(mends)
    }

    /// The interpolation whose final newline breaks the line that it stands in.
    pub fn final_newline(&self) -> Option<Insertion> {
        let line_start = self.document.line(self.at).start;
        let insertions = self.document.insertions(line_start.checked_sub(1)?);
        let insertion = insertions
            .into_iter()
            .find(|own| own.range.end == line_start)?;
        let value = self.document.text[insertion.range.clone()].trim_end();
        if value.contains('\n')
            || self
                .document
                .start_of_line(insertion.range.start)
                .is_empty()
        {
            return None;
        }
        self.mended(&[(
            insertion.range.start + value.len()..line_start,
            String::new(),
        )])?;
        Some(insertion)
    }

    /// The interpolation that holds the error and is a whole scalar, with its place.
    pub fn unescaped_value(&self) -> Option<Spill> {
        let insertion = self.document.insertions(self.at).into_iter().next()?;
        let range = insertion.range.clone();
        let spill = self.describe(insertion, true);
        let is_scalar = matches!(
            spill.place,
            Place::Item { .. } | Place::Value | Place::Quoted
        );
        let value = self.document.text[range.clone()].trim();
        // Quotes and brackets at its start show that the value is itself meant as YAML.
        let is_yaml = value.starts_with(['"', '\'', '[', '{']) && spill.place != Place::Quoted;
        if !is_scalar || is_yaml || value.contains('\n') && spill.place != Place::Quoted {
            return None;
        }
        self.mended(&[(range, "text".to_owned())])?;
        Some(spill)
    }

    /// The document with more spaces after each line break of a value, if that mends the error.
    pub fn indented(&self, spill: &Spill, spaces: usize) -> Option<Rc<Document>> {
        let range = spill.insertion.range.clone();
        let mut padding: Vec<Replacement> = Vec::new();
        for (distance, _) in self.document.text[range.clone()].match_indices('\n') {
            let at = range.start + distance;
            padding.push((at..at + 1, format!("\n{}", " ".repeat(spaces))));
        }
        self.mended(&padding)
    }

    fn describe(&self, insertion: Insertion, reaches_error: bool) -> Spill {
        let statements = self.outline.up_to(insertion.range.start);
        let place = self.place(&insertion.range, statements.last());
        let is_in_block = statements
            .last()
            .is_some_and(|last| last.form == ValueForm::Block);
        let is_inner_yaml = is_in_block && !matches!(place, Place::BlockText { .. });
        let key = owner(statements).filter(|_| !is_inner_yaml);
        Spill {
            place,
            key: self.document.text[key.unwrap_or_default()]
                .trim_matches(['"', '\''])
                .to_owned(),
            column: statements.last().map_or(0, |last| last.column),
            ty: self.type_alone(insertion.range.clone()),
            insertion,
            reaches_error,
        }
    }

    fn place(&self, range: &Range<usize>, statement: Option<&YamlEntry>) -> Place {
        let text = &self.document.text;
        let before = self.document.start_of_line(range.start);
        let after = &text[self.document.rest_of_line(range.end)];
        let column = before.len();
        let starts_line = before.trim().is_empty();
        let head = before.trim_end();
        let label = head.trim_start_matches([' ', '-']);
        let follows_marker =
            !starts_line && (label.is_empty() || label.ends_with(':') && !label.contains(' '));
        let ends_line = is_blank_or_comment(after) || text[..range.end].ends_with('\n');
        // After a dash or a key in a block's text, it is part of the YAML that the block holds.
        if let Some(statement) = statement
            && statement.start < range.start - column
            && !(follows_marker && ends_line)
        {
            if statement.form == ValueForm::Block && indent_of(before) > statement.column {
                let mut lines = lines_after(text, statement.value.start);
                let first = lines
                    .find(|line| line.end >= range.start || !text[line.clone()].trim().is_empty());
                let text_indent = first.map_or(column, |line| indent_of(&text[line]));
                return Place::BlockText {
                    indent: if starts_line { column } else { text_indent },
                    is_folded: text[statement.value.start..].starts_with('>'),
                };
            }
            if statement.form == ValueForm::Enclosed && statement.value.end > range.start {
                return Place::InText;
            }
        }
        for quote in ['"', '\''] {
            if let (Some(head), Some(tail)) =
                (before.strip_suffix(quote), after.strip_prefix(quote))
                && head.trim_end().ends_with([':', '-'])
                && is_blank_or_comment(tail)
            {
                return Place::Quoted;
            }
        }
        if !ends_line {
            Place::InText
        } else if starts_line {
            Place::OwnLine
        } else if label.is_empty() {
            Place::Item {
                dash: head.len() - 1,
            }
        } else if follows_marker {
            Place::Value
        } else {
            Place::InText
        }
    }

    fn type_alone(&self, range: Range<usize>) -> NodeType {
        let alone = Rc::new(self.document.sibling(&self.document.slice(range)));
        let reading = read_yaml(&alone, YamlDialect::Libyaml);
        // Prose and commands can hold colons too, but their keys have several words.
        let has_plain_keys = |root: &Node| {
            let mut keys = root.entries().iter().map(|entry| entry.key.text());
            keys.all(|key| key.is_some_and(|key| !key.contains(' ')))
        };
        match reading.root() {
            Some(root) if root.ty == NodeType::List => NodeType::List,
            Some(root) if root.ty == NodeType::Map && has_plain_keys(root) => NodeType::Map,
            _ => NodeType::String,
        }
    }
}

impl Spill {
    /// The indentation that its later lines need, to stay where the first one is. They have
    /// `padding` spaces of it already.
    pub fn needed_indent(&self, document: &Document, padding: usize) -> usize {
        match (self.place, self.later_dash(document)) {
            (Place::BlockText { indent, .. }, _) => indent,
            (Place::Item { dash }, Some(own)) => (dash + padding).saturating_sub(own),
            _ => document.start_of_line(self.insertion.range.start).len(),
        }
    }

    /// The column of the dashes that its later lines bring, as those of `join("\n- ", list)` do.
    pub fn later_dash(&self, document: &Document) -> Option<usize> {
        let mut lines = document.text[self.insertion.range.clone()]
            .trim_end()
            .lines();
        let first = lines.next()?;
        let second = lines.clone().next()?;
        let are_items = lines.all(|line| is_item(line.trim_start()));
        (are_items && !is_item(first) && self.ty == NodeType::String).then(|| indent_of(second))
    }
}

/// The key of the last statement, or else the one that it stands under.
fn owner(statements: &[YamlEntry]) -> Option<Range<usize>> {
    let (last, earlier) = statements.split_last()?;
    if last.key.is_some() {
        return last.key.clone();
    }
    let holds_it = |own: &&YamlEntry| {
        own.key.is_some() && own.form == ValueForm::Absent && own.column <= last.indent
    };
    earlier.iter().rfind(holds_it)?.key.clone()
}
