//! `--fix` and `--diff`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::check::FindingFilter;
use crate::engine::{Analysis, Session};
use crate::finding::{Edit, Fix};
use crate::report::{Secrets, printable, printable_lines};
use crate::source::disk::write_atomically;
use crate::source::{Overlays, Problem, SourceFile, Span};

/// A repair can uncover the next fault, so passes are repeated until nothing changes.
const MOST_PASSES: usize = 16;

#[derive(Default)]
pub struct Repairs {
    files: BTreeMap<PathBuf, Repair>,
    /// The findings of the first pass that are repaired.
    repaired: HashSet<(Span, &'static str)>,
    pub warnings: BTreeSet<String>,
}

struct Repair {
    name: String,
    original: String,
    text: String,
    /// The same two texts, with secrets masked.
    shown_original: String,
    shown_text: String,
    /// The lines around a change may hold secrets that nobody evaluated.
    shows_context: bool,
}

impl Repairs {
    /// `filter` narrows a later pass's findings as it did the first pass's.
    pub fn plan(session: &Session, analysis: &Analysis, filter: &FindingFilter) -> Self {
        let mut repairs = Self::default();
        repairs.repaired = repairs.pass(session, analysis);
        if repairs.repaired.is_empty() {
            return repairs;
        }
        for _ in 0..MOST_PASSES {
            let Ok(next) = session.reopen(repairs.overlays()) else {
                break;
            };
            let mut analysis = next.scan();
            filter.apply(&next, &mut analysis.findings);
            let applied = repairs.pass(&next, &analysis);
            if applied.is_empty() {
                break;
            }
        }
        repairs
    }

    fn overlays(&self) -> Overlays {
        let files = self.files.iter();
        files
            .map(|(path, repair)| (path.clone(), repair.text.as_bytes().into()))
            .collect()
    }

    /// Applies the fixes that do not overlap, and says which they were.
    fn pass(&mut self, session: &Session, analysis: &Analysis) -> HashSet<(Span, &'static str)> {
        let mut edits: BTreeMap<&Path, (&SourceFile, Vec<&Edit>)> = BTreeMap::new();
        let mut applied = HashSet::new();
        for finding in &analysis.findings {
            let Some(fix) = &finding.fix else { continue };
            let Some((first, _)) = fix.edits.first() else {
                continue;
            };
            let file = session.sources().file(first.file);
            let (_, taken) = edits.entry(&file.path).or_insert((file, Vec::new()));
            if fix
                .edits
                .iter()
                .any(|edit| taken.iter().any(|other| touch(edit, other)))
            {
                continue;
            }
            taken.extend(&fix.edits);
            applied.insert((finding.span, finding.rule.name));
            if fix.changes_applied_value {
                let line = file.position(finding.span.start).line;
                let warning = format!("{}:{line}: {}.", file.name, Fix::REPLACEMENT_WARNING);
                self.warnings.insert(printable(&warning));
            }
        }
        for (file, mut edits) in edits.into_values() {
            edits.sort_by_key(|(span, _)| span.start);
            self.edit(file, &edits, &Secrets::of(file, &analysis.secret_spans));
        }
        applied
    }

    fn edit(&mut self, file: &SourceFile, edits: &[&Edit], secrets: &Secrets) {
        let repair = self
            .files
            .entry(file.path.clone())
            .or_insert_with(|| Repair {
                name: file.name.clone(),
                original: file.text().to_string(),
                text: String::new(),
                shown_original: secrets.masked(file.span().range()),
                shown_text: String::new(),
                shows_context: !Secrets::may_have_more(file),
            });
        repair.text = edited(file, edits, |range| file.text()[range].to_owned());
        repair.shown_text = edited(file, edits, |range| secrets.masked(range));
    }

    pub fn diff(&self) -> String {
        self.files.values().map(Repair::diff).collect()
    }

    /// Writes the files, and marks the findings that are thereby fixed.
    pub fn write(&self, session: &Session, analysis: &mut Analysis) {
        let mut failed = HashSet::new();
        for (path, repair) in &self.files {
            if let Err(error) = repair.write(session, path) {
                analysis
                    .problems
                    .push(Problem::new(format!("cannot fix {}: {error}", repair.name)));
                failed.insert(path);
            }
        }
        for finding in &mut analysis.findings {
            let path = &session.sources().file(finding.span.file).path;
            let is_repaired = self.repaired.contains(&(finding.span, finding.rule.name));
            finding.is_fixed = is_repaired && !failed.contains(path);
        }
    }
}

impl Repair {
    fn diff(&self) -> String {
        let name = printable(&self.name);
        let context = if self.shows_context { 3 } else { 0 };
        let lines = similar::TextDiff::from_lines(&self.shown_original, &self.shown_text);
        let mut diff = lines.unified_diff();
        diff.context_radius(context)
            .header(&format!("a/{name}"), &format!("b/{name}"));
        printable_lines(&diff.to_string())
    }

    fn write(&self, session: &Session, path: &Path) -> io::Result<()> {
        let mut current = Vec::new();
        let read = session.sources().read_into(path, &mut current);
        if read.is_err() || current != self.original.as_bytes() {
            return Err(io::Error::other("it changed during the scan"));
        }
        write_atomically(path, self.text.as_bytes())
    }
}

/// Whether two edits overlap or meet, so that their order would matter.
fn touch((a, _): &Edit, (b, _): &Edit) -> bool {
    a.start <= b.end && b.start <= a.end
}

/// A file's text with sorted edits made. `copy` gives the text between them.
fn edited(file: &SourceFile, edits: &[&Edit], copy: impl Fn(Range<usize>) -> String) -> String {
    let mut text = String::new();
    let mut copied = 0;
    for (span, replacement) in edits {
        text += &copy(copied..span.start as usize);
        text += replacement;
        copied = span.end as usize;
    }
    text + &copy(copied..file.text().len())
}
