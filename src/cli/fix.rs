//! `--fix` and `--diff`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use crate::engine::{Analysis, Request, Session};
use crate::finding::{Edit, Fix};
use crate::report::{Secrets, printable, printable_lines};
use crate::source::disk::write_atomically;
use crate::source::{Problem, SourceFile, Span};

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
    /// The original and the repaired text, with secrets masked.
    shown: (String, String),
    /// The lines around a change may hold secrets that nobody evaluated.
    shows_context: bool,
}

impl Repairs {
    /// `select` narrows a later pass's findings as the first pass's were.
    pub fn plan(
        session: &Session,
        request: &Request,
        analysis: &Analysis,
        select: &dyn Fn(&Session, &mut Analysis),
    ) -> Self {
        let mut repairs = Self::default();
        repairs.repaired = repairs.pass(session, analysis);
        let mut has_changed = !repairs.repaired.is_empty();
        for _ in 0..MOST_PASSES {
            let overlays =
                repairs.files.iter().map(|(path, repair)| (path.clone(), repair.text.as_bytes().into())).collect();
            let reopen = || {
                Session::open(session.settings, Request { overlays, ..request.clone() }, session.settings.new_index())
            };
            let Some(Ok(next)) = has_changed.then(reopen) else { break };
            let mut analysis = next.scan();
            select(&next, &mut analysis);
            has_changed = !repairs.pass(&next, &analysis).is_empty();
        }
        repairs
    }

    /// Applies the fixes that do not overlap, and says which they were.
    fn pass(&mut self, session: &Session, analysis: &Analysis) -> HashSet<(Span, &'static str)> {
        let mut edits: BTreeMap<&Path, (&SourceFile, Vec<&Edit>)> = BTreeMap::new();
        let mut applied = HashSet::new();
        for (finding, fix) in analysis.findings.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))) {
            let Some(file) = fix.edits.first().map(|(span, _)| session.sources().file(span.file)) else { continue };
            let (_, taken) = edits.entry(&file.path).or_insert((file, Vec::new()));
            let clashes =
                |(span, _): &Edit| taken.iter().any(|(other, _)| span.start <= other.end && other.start <= span.end);
            if !fix.edits.iter().any(clashes) {
                taken.extend(&fix.edits);
                applied.insert((finding.span, finding.rule.name));
                let line = file.position(finding.span.start).line;
                self.warnings.extend(
                    fix.changes_applied_value
                        .then(|| printable(&format!("{}:{line}: {}.", file.name, Fix::REPLACEMENT_WARNING))),
                );
            }
        }
        for (path, (file, mut edits)) in edits {
            edits.sort_by_key(|(span, _)| span.start);
            let (secrets, whole) = (Secrets::of(file, &analysis.secret_spans), file.span().range());
            let edited = |slice: &dyn Fn(std::ops::Range<usize>) -> String| {
                let (text, copied) = edits.iter().fold((String::new(), 0), |(text, copied), (span, new)| {
                    (text + &slice(copied..span.start as usize) + new, span.end as usize)
                });
                text + &slice(copied..whole.end)
            };
            let repair = self.files.entry(path.to_owned()).or_insert_with(|| Repair {
                name: file.name.clone(),
                original: file.text().to_string(),
                text: String::new(),
                shown: (secrets.masked(whole.clone()), String::new()),
                shows_context: !Secrets::may_have_more(file),
            });
            (repair.text, repair.shown.1) =
                (edited(&|range| file.text()[range].to_owned()), edited(&|range| secrets.masked(range)));
        }
        applied
    }

    pub fn diff(&self) -> String {
        let of_file = |repair: &Repair| {
            let [before, after] = ["a", "b"].map(|side| format!("{side}/{}", printable(&repair.name)));
            let lines = similar::TextDiff::from_lines(&repair.shown.0, &repair.shown.1);
            printable_lines(
                &lines
                    .unified_diff()
                    .context_radius(if repair.shows_context { 3 } else { 0 })
                    .header(&before, &after)
                    .to_string(),
            )
        };
        self.files.values().map(of_file).collect()
    }

    /// Writes the files, and marks the findings that are thereby fixed.
    pub fn write(&self, session: &Session, analysis: &mut Analysis) {
        let mut failed = Vec::new();
        for (path, repair) in &self.files {
            let mut current = Vec::new();
            let is_unchanged =
                session.sources().read_into(path, &mut current).is_ok() && current == repair.original.as_bytes();
            let written = if is_unchanged {
                write_atomically(path, repair.text.as_bytes())
            } else {
                Err(io::Error::other("it changed during the scan"))
            };
            if let Err(error) = written {
                analysis.problems.push(Problem::new(format!("cannot fix {}: {error}", repair.name)));
                failed.push(path);
            }
        }
        for finding in &mut analysis.findings {
            finding.is_fixed = self.repaired.contains(&(finding.span, finding.rule.name))
                && !failed.contains(&&session.sources().file(finding.span.file).path);
        }
    }
}
