//! `--fix` and `--diff`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::diff::{Applicability, FileDiff, MaskedText};
use crate::engine::{Analysis, EditSet, ProposedFix, Session};
use crate::finding::Fix;
use crate::report::{Secrets, printable};
use crate::source::{Problem, SourceFile, Sources, Span, is_read_only, relative_name, rewrite};
use crate::wording::counted;

/// The fixes of a scan's findings that are proven together.
pub struct Repairs<'s> {
    sources: &'s Sources,
    /// One for each finding.
    fixes: Vec<Option<ProposedFix>>,
    edits: EditSet,
    /// For the person at the terminal.
    pub remarks: Vec<String>,
}

impl<'s> Repairs<'s> {
    /// Takes from the findings the fixes that will not be made.
    pub fn plan(session: &'s Session, analysis: &mut Analysis) -> Self {
        let sources = session.sources();
        let mut read_only = BTreeSet::new();
        spare_read_only_files(&session.proposed_fixes(analysis), analysis, &mut read_only);
        let proposed = count_fixes(analysis);
        let mut fixes = session.prove_fixes(analysis);
        let unproven = proposed - count_fixes(analysis);
        // A fix may have come to include an edit to a read-only file. Without that fix, the others
        // need a new proof.
        while spare_read_only_files(&fixes, analysis, &mut read_only) {
            fixes = session.prove_fixes(analysis);
        }
        for path in read_only {
            let name = sources.name(&path);
            let message = format!("{name} is read-only, so it is not fixed");
            analysis.notes.push(Problem::new(message));
        }

        let mut edits = EditSet::default();
        for fix in fixes.iter().flatten().collect::<HashSet<_>>() {
            edits.add(&fix.edits);
        }
        let mut remarks = Vec::new();
        if unproven > 0 {
            remarks.push(format!(
                "Left {} to mend by hand: the usual fix could not be proven harmless there.",
                counted(unproven, "finding")
            ));
        }
        Self {
            sources,
            fixes,
            edits,
            remarks,
        }
    }

    /// Names files from `folder`, or from the nearest folder above it that holds them all, since no
    /// tool applies a diff to `../main.tf`.
    pub fn diff(&mut self, analysis: &Analysis, folder: &Path) -> String {
        let sources = self.sources;
        let names = || self.edits.files().flat_map(|it| sources.hard_links(it));
        let holds_all = |above: &&Path| names().all(|name| name.starts_with(above));
        let base = folder.ancestors().find(holds_all).unwrap_or(folder);

        let mut out = String::new();
        let mut applicability = Applicability::Whole;
        for path in self.edits.files() {
            let Ok(file) = sources.read_named(path) else {
                continue;
            };
            let secrets = Secrets::of(file, &self.secret_spans(file, analysis));
            let old = MaskedText {
                text: file.text().to_string(),
                shown: secrets.masked(file.span().range()),
            };
            let new = MaskedText {
                text: self.edited(file),
                shown: (self.edits).apply(path, old.text.len(), |range| secrets.masked(range)),
            };
            let diff = FileDiff::new(&old, &new, Secrets::may_have_more(file));
            // Applying a diff parts hard links, so each needs its own.
            for name in sources.hard_links(path) {
                let written = diff.write(&relative_name(name, base), &mut out);
                applicability = applicability.max(written);
            }
        }

        self.warn_of_replacement(analysis);
        if base != folder {
            let remark = format!("Apply the diff in {}", relative_name(base, folder));
            self.remarks.push(remark);
        }
        self.remarks.extend(advice(applicability).map(String::from));
        out
    }

    /// What is secret in a file, under any of its names.
    fn secret_spans(&self, file: &SourceFile, analysis: &Analysis) -> Vec<Span> {
        let names = self.sources.hard_links(&file.path);
        let mut spans = Vec::new();
        for span in &analysis.secret_spans {
            if names.contains(&self.sources.file(span.file).path) {
                spans.push(Span::new(file.id, span.range()));
            }
        }
        spans
    }

    fn warn_of_replacement(&mut self, analysis: &Analysis) {
        for (finding, fix) in analysis.findings.iter().zip(&self.fixes) {
            if fix.as_ref().is_some_and(|fix| fix.changes_applied_value) {
                let file = self.sources.file(finding.span.file);
                let line = file.position(finding.span.start).line;
                let warning = format!("{}:{line}: {}.", file.name, Fix::REPLACEMENT_WARNING);
                self.remarks.push(printable(&warning));
            }
        }
        self.remarks.dedup();
    }

    fn edited(&self, file: &SourceFile) -> String {
        let text = file.text();
        let copy = |range| text.get(range).map(str::to_owned).unwrap_or_default();
        self.edits.apply(&file.path, text.len(), copy)
    }

    /// Writes the files, and marks the findings that are thereby fixed.
    pub fn write(&self, analysis: &mut Analysis) {
        let mut failed = HashSet::new();
        for path in self.edits.files() {
            if let Err(cause) = self.write_file(path) {
                let message = format!("cannot fix {}: {cause}", self.sources.name(path));
                analysis.problems.push(Problem::new(message));
                failed.insert(path);
            }
        }
        for (finding, fix) in analysis.findings.iter_mut().zip(&self.fixes) {
            let Some(fix) = fix else { continue };
            finding.is_fixed = fix.edits.iter().all(|it| !failed.contains(&*it.path));
        }
    }

    fn write_file(&self, path: &Path) -> Result<(), String> {
        let file = self.sources.read_named(path);
        let file = file.map_err(|error| format!("it {error}"))?;
        rewrite(path, file.bytes(), self.edited(file).as_bytes()).map_err(|it| it.to_string())
    }
}

fn count_fixes(analysis: &Analysis) -> usize {
    let findings = analysis.findings.iter();
    findings.filter(|finding| finding.fix.is_some()).count()
}

/// Takes from each finding a fix that edits a read-only file, and says whether there was any.
fn spare_read_only_files(
    fixes: &[Option<ProposedFix>],
    analysis: &mut Analysis,
    read_only: &mut BTreeSet<PathBuf>,
) -> bool {
    let before = count_fixes(analysis);
    for (finding, fix) in analysis.findings.iter_mut().zip(fixes) {
        for edit in fix.iter().flat_map(|fix| &fix.edits) {
            if is_read_only(&edit.path) {
                read_only.insert(edit.path.clone());
                finding.fix = None;
            }
        }
    }
    count_fixes(analysis) < before
}

fn advice(applicability: Applicability) -> Option<&'static str> {
    match applicability {
        Applicability::Whole => None,
        Applicability::LacksContext => Some(
            "The diff leaves out context that cannot be shown. Apply it with patch -p1, or with \
             git apply --unidiff-zero.",
        ),
        Applicability::Masked => Some(
            "The diff does not apply, since it hides a secret or a control character in a line \
             that changes. Use --fix.",
        ),
    }
}
