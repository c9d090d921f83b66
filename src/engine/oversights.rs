//! Notes on what the user asked for that has no effect.

use std::collections::HashSet;

use super::{Analysis, Session};
use crate::source::{Problem, ProblemKind};
use crate::wording::{excerpt, listed};

impl Session {
    /// A path that was named and is excluded must not seem to have passed.
    pub fn note_excluded_paths(&self, analysis: &mut Analysis) {
        let folders = self.selection.folders.iter();
        let files = self.selection.files.iter();
        let names: Vec<String> = folders
            .filter(|folder| self.excludes_folder(folder))
            .chain(files.filter(|file| self.excludes_file(file)))
            .map(|path| self.sources().name(path))
            .collect();
        if names.is_empty() {
            return;
        }
        let message = format!(
            "nothing is reported in {}, which `exclude` in the configuration covers",
            listed(&names, 3)
        );
        analysis.notes.push(Problem {
            kind: ProblemKind::FileNotRead,
            ..Problem::new(message)
        });
    }

    /// The names of no rule in the ignore comments of the files that findings lie in.
    /// `complaint` says what is wrong with a name, if anything.
    pub fn note_unknown_ignores(
        &self,
        analysis: &mut Analysis,
        complaint: impl Fn(&str) -> Option<String>,
    ) {
        let mut files = Vec::new();
        for finding in &analysis.findings {
            files.push(finding.span.file);
            files.extend(finding.related.iter().map(|(span, _)| span.file));
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(*file));
        for file in files {
            for (span, name) in self.ignores.own_names(self.sources().file(file)) {
                if let Some(complaint) = complaint(&excerpt(name)) {
                    let message = format!("in this ignore comment, {complaint}");
                    let note = Problem::at(*span, ProblemKind::InvalidConfiguration, message);
                    analysis.notes.push(note);
                }
            }
        }
    }
}
