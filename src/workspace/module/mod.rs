//! One folder's configuration: finds blocks and locals across its files, and applies overrides.

mod file;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use memchr::memmem;

pub(super) use file::KeptOutlines;

use super::{Definition, Parsing, names};
use crate::source::{FileEntry, FileId, Folder, Problem, ReadError, SourceFile, Sources};
use crate::syntax::prescan::Section;
use crate::syntax::{Attribute, LazyBlock};
use file::{BlockKey, ConfigFile};

pub struct Module {
    pub folder: PathBuf,
    /// Override files last, as Terraform merges them.
    pub(super) files: Vec<ConfigFile>,
    /// The files of values that Terraform loads by itself, weakest first.
    pub(super) values_files: Vec<FileEntry>,
    /// Files that could not be read, any of which might declare anything.
    pub unreadable: Vec<Problem>,
}

pub enum Lookup<'w, T> {
    Found(T),
    Absent,
    /// Code that may declare or override it does not parse.
    Broken(&'w Problem),
}

impl Module {
    pub(super) fn load(
        sources: &Sources,
        folder: &Path,
        parsing: Parsing,
        kept: &Arc<KeptOutlines>,
    ) -> Self {
        match sources.list(folder, names::is_loaded_by_default) {
            Ok(listed) => Self::read(sources, &listed, parsing, kept),
            Err(error) => Self {
                unreadable: vec![cannot_read(sources, folder, error)],
                ..Self::empty(folder)
            },
        }
    }

    /// The listing may hold other files too.
    pub(super) fn read(
        sources: &Sources,
        listed: &Folder,
        parsing: Parsing,
        kept: &Arc<KeptOutlines>,
    ) -> Self {
        let mut module = Self::empty(&listed.path);
        let mut bytes = Vec::new();
        for entry in names::in_effect(&listed.files) {
            match sources.read_into(&entry.real, &mut bytes) {
                Ok(()) => module.files.push(ConfigFile::new(
                    entry.clone(),
                    &bytes,
                    parsing,
                    kept.clone(),
                )),
                Err(error) => module
                    .unreadable
                    .push(cannot_read(sources, &entry.real, error)),
            }
        }
        module.files.sort_by_key(ConfigFile::is_override);
        for entry in &listed.files {
            if names::is_automatic_values_file(&entry.name) {
                module.values_files.push(entry.clone());
            }
        }
        module
            .values_files
            .sort_by_key(|entry| !names::is_default_values_file(&entry.name));
        module
    }

    pub(super) fn generated(folder: &Path, file: &SourceFile) -> Self {
        Self {
            files: vec![ConfigFile::generated(file)],
            ..Self::empty(folder)
        }
    }

    fn empty(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            files: Vec::new(),
            values_files: Vec::new(),
            unreadable: Vec::new(),
        }
    }

    /// The block with these labels.
    pub fn find<'w>(
        &'w self,
        sources: &Sources,
        section: Section,
        labels: &[&str],
    ) -> Lookup<'w, Definition<'w>> {
        let mut lookup = Lookup::<Definition>::Absent;
        let key = BlockKey::new(section, labels.first().unwrap_or(&""));
        let name = labels.last().unwrap_or(&"");
        for file in &self.files {
            if !file.is_worth_asking(key, name) {
                continue;
            }
            for declared in file.find(sources, section, labels) {
                match (declared, &mut lookup) {
                    (Err(problem), _) if file.is_override() => return Lookup::Broken(problem),
                    (Ok(block), Lookup::Found(definition)) if file.is_override() => {
                        definition.override_with(block)
                    }
                    // An override says nothing without the block that it changes.
                    (Ok(_), Lookup::Broken(_)) if file.is_override() => {}
                    // Only an override may declare the same block again.
                    (_, Lookup::Found(_)) => {}
                    (Ok(block), _) => lookup = Lookup::Found(Definition::new(block)),
                    (Err(problem), _) => lookup = Lookup::Broken(problem),
                }
            }
        }
        lookup
    }

    pub fn local<'w>(&'w self, sources: &Sources, name: &str) -> Lookup<'w, &'w Attribute> {
        let mut lookup = Lookup::Absent;
        let key = BlockKey::new(Section::Locals, "");
        for file in self.files.iter().rev() {
            if !file.is_worth_asking(key, name) {
                continue;
            }
            match file.local(sources, name) {
                Some(Ok(attribute)) => return Lookup::Found(attribute),
                Some(Err(problem)) if file.is_override() => return Lookup::Broken(problem),
                Some(Err(problem)) => lookup = Lookup::Broken(problem),
                None => {}
            }
        }
        lookup
    }

    /// The blocks of a section whose first label is wanted, and the syntax errors of the files that
    /// may hold any.
    pub fn select<'w>(
        &'w self,
        sources: &Sources,
        section: Section,
        wanted: &dyn Fn(&str) -> bool,
    ) -> (Vec<Definition<'w>>, Vec<&'w Problem>) {
        let is_wanted =
            |_: &ConfigFile, block: &LazyBlock| block.section == section && wanted(block.label(0));
        self.gather(sources, &|file| file.may_hold(section, wanted), &is_wanted)
    }

    /// At least the blocks whose text passes a test, and the syntax errors of the files whose text
    /// does.
    pub fn mentioning<'w>(
        &'w self,
        sources: &Sources,
        test: &dyn Fn(&str) -> bool,
    ) -> (Vec<Definition<'w>>, Vec<&'w Problem>) {
        let is_wanted =
            |file: &ConfigFile, block: &LazyBlock| file.block_may_have(sources, block, test);
        self.gather(sources, &|file| test(file.text()), &is_wanted)
    }

    /// Whether a block that [`Module::select`] would give does not parse.
    pub fn has_broken(
        &self,
        sources: &Sources,
        section: Section,
        wanted: &dyn Fn(&str) -> bool,
    ) -> bool {
        let is_wanted = |block: &LazyBlock| block.section == section && wanted(block.label(0));
        let files = self
            .files
            .iter()
            .filter(|file| file.may_hold(section, wanted));
        files
            .flat_map(|file| file.select(sources, &is_wanted))
            .any(|(_, declared)| declared.is_err())
    }

    /// The module calls whose source is wanted or computed, and the syntax errors of the files that may hold
    /// any.
    pub fn calls<'w>(
        &'w self,
        sources: &Sources,
        wanted: &dyn Fn(&str) -> bool,
    ) -> (Vec<Definition<'w>>, Vec<&'w Problem>) {
        let may_be_wanted = |_: &ConfigFile, block: &LazyBlock| {
            block.section == Section::Module && block.source.as_deref().is_none_or(wanted)
        };
        let (mut calls, problems) =
            self.gather(sources, &|file| file.may_call(wanted), &may_be_wanted);
        calls.retain(|call| call.literal("source").is_none_or(|source| wanted(&source)));
        (calls, problems)
    }

    fn gather<'w>(
        &'w self,
        sources: &Sources,
        may_hold: &dyn Fn(&ConfigFile) -> bool,
        is_wanted: &dyn Fn(&ConfigFile, &LazyBlock) -> bool,
    ) -> (Vec<Definition<'w>>, Vec<&'w Problem>) {
        let has_overrides = self.files.last().is_some_and(ConfigFile::is_override);
        let (mut definitions, mut problems) = (Vec::new(), Vec::new());
        let mut merged = HashSet::default();
        for file in self.files.iter().filter(|file| may_hold(file)) {
            problems.extend(file.problems(sources));
            for (header, declared) in file.select(sources, &|block| is_wanted(file, block)) {
                // Only these are told apart by their labels alone.
                let is_merged = has_overrides
                    && matches!(
                        header.section,
                        Section::Resource | Section::Data | Section::Module | Section::Output
                    );
                match declared {
                    Ok(block) if !is_merged => definitions.push(Definition::new(block)),
                    Ok(_) => {
                        if !merged.insert((header.section, &header.labels)) {
                            continue;
                        }
                        let labels: Vec<&str> =
                            header.labels.iter().map(|label| &**label).collect();
                        match self.find(sources, header.section, &labels) {
                            Lookup::Found(definition) => definitions.push(definition),
                            Lookup::Broken(problem) => problems.push(problem),
                            Lookup::Absent => {}
                        }
                    }
                    Err(problem) => {
                        problems.push(problem);
                        if file.is_override() && header.section == Section::Provider {
                            definitions.retain(|provider| provider.block.labels != header.labels);
                        }
                    }
                }
            }
        }
        let mut seen = HashSet::default();
        problems.retain(|problem| seen.insert(*problem));
        (definitions, problems)
    }

    /// The first syntax error of a file in which a block or a local has been found.
    pub fn first_problem_in(&self, id: FileId) -> Option<&Problem> {
        self.files.iter().find_map(|file| file.first_problem(id))
    }

    /// Whether a variable may be declared here, judged without parsing.
    pub fn may_have_variable(&self, name: &str) -> bool {
        let key = BlockKey::new(Section::Variable, name);
        self.files.iter().any(|file| file.may_declare(key, name))
    }

    /// Whether anything here may refer to a variable, judged without parsing.
    pub fn may_read_variable(&self, name: &str) -> bool {
        !self.unreadable.is_empty() || self.files.iter().any(|file| file.may_read_variable(name))
    }

    /// Whether a line of any file starts with `/*`.
    pub(super) fn may_have_commented_blocks(&self) -> bool {
        self.files.iter().any(|file| {
            let text = file.text();
            memmem::find_iter(text.as_bytes(), "/*").any(|at| {
                let before = text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
                before.is_empty() || before.ends_with('\n')
            })
        })
    }

    /// Every file that the module's results can depend on.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        let entries = self
            .files
            .iter()
            .map(|file| &file.entry)
            .chain(&self.values_files);
        let mut paths: Vec<_> = entries.map(|entry| entry.real.clone()).collect();
        paths.push(self.folder.join(".terraform.lock.hcl"));
        paths
    }

    /// The real paths of the files of values that Terraform loads by itself, weakest first.
    pub fn automatic_values_files(&self) -> Vec<PathBuf> {
        let entries = self.values_files.iter();
        entries.map(|entry| entry.real.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

fn cannot_read(sources: &Sources, path: &Path, error: ReadError) -> Problem {
    Problem::new(format!("{} {error}", sources.name(path)))
}
