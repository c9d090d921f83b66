//! Edits that name their file by its path, so that they mean the same in every session.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::finding::Fix;
use crate::source::Sources;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileEdit {
    pub path: PathBuf,
    pub start: usize,
    pub end: usize,
    pub text: String,
}

/// A [`Fix`] that outlives its session.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProposedFix {
    pub edits: Vec<FileEdit>,
    pub changes_applied_value: bool,
}

impl ProposedFix {
    pub fn new(fix: &Fix, sources: &Sources) -> Self {
        let mut edits = Vec::new();
        for (span, text) in &fix.edits {
            edits.push(FileEdit {
                path: sources.file(span.file).path.clone(),
                start: span.start as usize,
                end: span.end as usize,
                text: text.clone(),
            });
        }
        Self {
            edits,
            changes_applied_value: fix.changes_applied_value,
        }
    }

    /// Gives one form to the fixes that reach a file through different hard links.
    pub(super) fn normalised(mut self, sources: &Sources) -> Self {
        for edit in &mut self.edits {
            edit.path = sources.first_name(&edit.path).to_owned();
        }
        self.edits.sort();
        self
    }
}

/// Edits of which no two overlap.
#[derive(Default)]
pub struct EditSet {
    by_file: BTreeMap<PathBuf, BTreeMap<(usize, usize), String>>,
}

impl EditSet {
    /// Adds all of the edits, or none if one is in the way of another.
    pub fn add(&mut self, edits: &[FileEdit]) -> bool {
        for (index, edit) in edits.iter().enumerate() {
            if !self.has_room_for(edit) {
                edits[..index].iter().for_each(|added| self.remove(added));
                return false;
            }
            let in_file = self.by_file.entry(edit.path.clone()).or_default();
            in_file.insert((edit.start, edit.end), edit.text.clone());
        }
        true
    }

    /// Two insertions at one place are in each other's way, since their order would matter.
    fn has_room_for(&self, edit: &FileEdit) -> bool {
        let Some(in_file) = self.by_file.get(&edit.path) else {
            return true;
        };
        let place = (edit.start, edit.end);
        let before = in_file.range(..place).next_back();
        let after = in_file.range(place..).next();
        before.is_none_or(|((_, end), _)| *end <= edit.start)
            && after.is_none_or(|(next, _)| *next != place && edit.end <= next.0)
    }

    fn remove(&mut self, edit: &FileEdit) {
        let Some(in_file) = self.by_file.get_mut(&edit.path) else {
            return;
        };
        in_file.remove(&(edit.start, edit.end));
        if in_file.is_empty() {
            self.by_file.remove(&edit.path);
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.by_file.keys().map(PathBuf::as_path)
    }

    /// A file of `length` bytes with its edits made. `copy` gives the text between them.
    pub fn apply(
        &self,
        path: &Path,
        length: usize,
        copy: impl Fn(Range<usize>) -> String,
    ) -> String {
        let mut text = String::new();
        let mut copied = 0;
        for (&(start, end), replacement) in self.by_file.get(path).into_iter().flatten() {
            text += &copy(copied..start);
            text += replacement;
            copied = end;
        }
        text + &copy(copied..length)
    }

    pub(super) fn offsets(&self) -> OffsetMap {
        let mut by_file = BTreeMap::new();
        for (path, edits) in &self.by_file {
            let mut replaced = Vec::new();
            let (mut old_end, mut new_end) = (0, 0);
            for (&(start, end), text) in edits {
                let new_start = new_end + start - old_end;
                (old_end, new_end) = (end, new_start + text.len());
                replaced.push(ReplacedRange {
                    old: start..end,
                    new: new_start..new_end,
                });
            }
            by_file.insert(path.clone(), replaced);
        }
        OffsetMap { by_file }
    }
}

struct ReplacedRange {
    old: Range<usize>,
    new: Range<usize>,
}

/// Leads from places in edited files back to places in the files as they are.
pub(super) struct OffsetMap {
    by_file: BTreeMap<PathBuf, Vec<ReplacedRange>>,
}

impl OffsetMap {
    fn last_edit(
        &self,
        path: &Path,
        is_before: impl Fn(&ReplacedRange) -> bool,
    ) -> Option<&ReplacedRange> {
        let edits = self.by_file.get(path)?;
        edits[..edits.partition_point(is_before)].last()
    }

    /// An offset inside new text has no original, and gives the start of its edit as the error.
    fn original(&self, path: &Path, offset: usize) -> Result<usize, usize> {
        match self.last_edit(path, |edit| edit.new.start <= offset) {
            None => Ok(offset),
            Some(edit) if offset >= edit.new.end => Ok(edit.old.end + offset - edit.new.end),
            Some(edit) if offset == edit.new.start => Ok(edit.old.start),
            Some(edit) => Err(edit.old.start),
        }
    }

    /// What a place in an unedited file is known by. All places within an edit count as its start.
    pub fn anchor_before(&self, path: &Path, offset: usize) -> usize {
        match self.last_edit(path, |edit| edit.old.start <= offset) {
            Some(edit) if offset <= edit.old.end => edit.old.start,
            _ => offset,
        }
    }

    /// The same, for a place in an edited file.
    pub fn anchor_after(&self, path: &Path, offset: usize) -> usize {
        let (Ok(original) | Err(original)) = self.original(path, offset);
        self.anchor_before(path, original)
    }

    /// Edits to the edited files, as edits to the files as they are. `None` if one starts or ends
    /// in new text.
    pub fn rebase(&self, edits: &[FileEdit]) -> Option<Vec<FileEdit>> {
        let mut rebased = Vec::new();
        for edit in edits {
            rebased.push(FileEdit {
                start: self.original(&edit.path, edit.start).ok()?,
                end: self.original(&edit.path, edit.end).ok()?,
                ..edit.clone()
            });
        }
        Some(rebased)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(range: Range<usize>, text: &str) -> FileEdit {
        FileEdit {
            path: "a".into(),
            start: range.start,
            end: range.end,
            text: text.to_owned(),
        }
    }

    fn applied(edits: &EditSet, text: &str) -> String {
        edits.apply(Path::new("a"), text.len(), |range| text[range].to_owned())
    }

    #[test]
    fn edits_may_meet_but_not_overlap() {
        let mut edits = EditSet::default();
        assert!(edits.add(&[edit(2..4, "x")]));
        assert!(edits.add(&[edit(2..2, "("), edit(4..4, ")")]));
        for refused in [1..3, 3..3, 3..5, 2..4, 0..6, 4..4] {
            assert!(!edits.add(&[edit(0..0, "!"), edit(refused, "!")]));
        }
        assert_eq!(applied(&edits, "012345"), "01(x)45");
    }

    #[test]
    fn a_later_edit_is_moved_back_unless_it_reaches_into_new_text() {
        let mut edits = EditSet::default();
        edits.add(&[edit(1..2, "one"), edit(3..5, "")]);
        assert_eq!(applied(&edits, "0123456"), "0one256");
        let offsets = edits.offsets();
        let later = [edit(1..1, "("), edit(4..4, ")"), edit(6..7, "six")];
        assert!(edits.add(&offsets.rebase(&later).unwrap()));
        assert_eq!(applied(&edits, "0123456"), "0(one)25six");
        assert_eq!(offsets.rebase(&[edit(2..5, "")]), None);
    }
}
