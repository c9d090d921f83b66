//! One folder's configuration. A file is parsed when something that it may declare is first asked for.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use memchr::memmem;

use super::{Definition, Parsing, names};
use crate::guard::guarded;
use crate::source::{Contents, FileEntry, Problem, Sources};
use crate::syntax::prescan::{self, Section};
use crate::syntax::{self, Attribute, Block, Body, Name};

pub struct Module {
    pub folder: PathBuf,
    /// Override files last, as Terraform merges them.
    files: Vec<ConfigFile>,
    /// The files of values that Terraform loads by itself, weakest first.
    pub(super) values_files: Vec<FileEntry>,
    /// Files that could not be read, any of which might declare anything.
    pub unreadable: Vec<Problem>,
}

struct ConfigFile {
    entry: FileEntry,
    contents: Contents,
    prescan: Prescan,
    parsed: OnceLock<Result<Parsed, Problem>>,
}

#[derive(Default)]
struct Prescan {
    /// Sorted.
    blocks: Vec<(Section, Box<str>)>,
    sources: Vec<Box<str>>,
    is_incomplete: bool,
}

struct Parsed {
    body: Body,
    /// The blocks by their last label, and the locals by name.
    blocks: HashMap<Name, Vec<usize>>,
    locals: HashMap<Name, (usize, usize)>,
}

pub enum Lookup<'w, T> {
    Found(T),
    Absent,
    /// A file that may hold it does not parse.
    Broken(&'w Problem),
}

impl Module {
    pub(super) fn load(sources: &Sources, folder: &Path, parsing: Parsing) -> Self {
        let cannot_read = |path: &Path, error| Problem::new(format!("{} {error}", sources.name(path)));
        let mut module =
            Self { folder: folder.to_owned(), files: Vec::new(), values_files: Vec::new(), unreadable: Vec::new() };
        let entries =
            match sources.list(folder, |name| names::is_configuration(name) || names::is_automatic_values_file(name)) {
                Ok(listed) => listed.files,
                Err(error) => return Self { unreadable: vec![cannot_read(folder, error)], ..module },
            };
        let mut bytes = Vec::new();
        for entry in names::in_effect(&entries) {
            match sources.read_into(&entry.real, &mut bytes) {
                Ok(()) => module.files.push(ConfigFile::new(entry.clone(), &bytes, parsing)),
                Err(error) => module.unreadable.push(cannot_read(&entry.real, error)),
            }
        }
        module.files.sort_by_key(|file| names::is_override(&file.entry.name));
        module.values_files = entries.into_iter().filter(|entry| names::is_values_file(&entry.name)).collect();
        module
            .values_files
            .sort_by_key(|entry| entry.name != "terraform.tfvars" && entry.name != "terraform.tfvars.json");
        module
    }

    /// The block with these labels.
    pub fn find<'w>(&'w self, sources: &Sources, section: Section, labels: &[&str]) -> Lookup<'w, Definition<'w>> {
        let (first, last) = (labels.first().copied().unwrap_or(""), labels.last().copied().unwrap_or(""));
        let (mut found, mut broken): (Option<Definition>, _) = (None, None);
        for file in self.files.iter().filter(|file| file.may_declare(section, first, last)) {
            let parsed = match file.parse(sources) {
                Ok(parsed) => parsed,
                Err(problem) if names::is_override(&file.entry.name) => return Lookup::Broken(problem),
                // Only an override may declare the same block again.
                Err(problem) => {
                    broken = Some(problem);
                    continue;
                }
            };
            let blocks = parsed.blocks.get(last).into_iter().flatten().map(|&index| &parsed.body.blocks[index]);
            for block in blocks.filter(|block| is_in(block, section) && block.label(0) == first) {
                match &mut found {
                    Some(definition) if names::is_override(&file.entry.name) => definition.override_with(block),
                    Some(_) => {}
                    None => found = Some(Definition::new(block)),
                }
            }
        }
        found.map_or(broken.map_or(Lookup::Absent, Lookup::Broken), Lookup::Found)
    }

    pub fn local<'w>(&'w self, sources: &Sources, name: &str) -> Lookup<'w, &'w Attribute> {
        let mut found = Lookup::Absent;
        for file in self.files.iter().rev().filter(|file| file.may_declare_local(name)) {
            match file.parse(sources) {
                Ok(parsed) => {
                    if let Some(&(block, attribute)) = parsed.locals.get(name) {
                        return Lookup::Found(&parsed.body.blocks[block].body.attributes[attribute]);
                    }
                }
                Err(problem) if names::is_override(&file.entry.name) => return Lookup::Broken(problem),
                Err(problem) => found = Lookup::Broken(problem),
            }
        }
        found
    }

    /// The blocks of a section whose first label is wanted, and the problems of files that may hold more.
    pub fn select<'w>(
        &'w self,
        sources: &Sources,
        section: Section,
        wanted: &dyn Fn(&str) -> bool,
    ) -> (Vec<Definition<'w>>, Vec<&'w Problem>) {
        let may_hold = |file: &ConfigFile| {
            let is_listed = file.prescan.blocks.iter().any(|(listed, label)| *listed == section && wanted(label));
            is_listed
                || file.prescan.is_incomplete
                || file.is_json() && !matches!(section, Section::Resource | Section::Provider)
        };
        self.gather(sources, &may_hold, &|block| is_in(block, section) && wanted(block.label(0)))
    }

    /// The module calls whose source is wanted, and the problems of files that may hold more.
    pub fn calls<'w>(
        &'w self,
        sources: &Sources,
        wanted: &dyn Fn(&str) -> bool,
    ) -> (Vec<Definition<'w>>, Vec<&'w Problem>) {
        let may_hold =
            |file: &ConfigFile| file.prescan.is_incomplete || file.prescan.sources.iter().any(|source| wanted(source));
        let (mut calls, problems) = self.gather(sources, &may_hold, &|block| is_in(block, Section::Module));
        calls.retain(|call| call.literal("source").is_some_and(|source| wanted(&source)));
        (calls, problems)
    }

    fn gather<'w>(
        &'w self,
        sources: &Sources,
        may_hold: &dyn Fn(&ConfigFile) -> bool,
        is_wanted: &dyn Fn(&Block) -> bool,
    ) -> (Vec<Definition<'w>>, Vec<&'w Problem>) {
        let has_overrides = self.files.last().is_some_and(|file| names::is_override(&file.entry.name));
        let (mut definitions, mut problems, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for parsed in self.files.iter().filter(|file| may_hold(file)).map(|file| file.parse(sources)) {
            let blocks = parsed.as_ref().map_err(|problem| problems.push(problem)).map(|parsed| &*parsed.body.blocks);
            for block in blocks.unwrap_or_default().iter().filter(|block| is_wanted(block)) {
                let section = Section::named(block.kind.as_bytes());
                // Only these are told apart by their labels alone.
                let Some(section @ (Section::Resource | Section::Module)) = section.filter(|_| has_overrides) else {
                    definitions.push(Definition::new(block));
                    continue;
                };
                if seen.insert(&block.labels) {
                    match self.find(sources, section, &block.labels.iter().map(|label| &**label).collect::<Vec<_>>()) {
                        Lookup::Found(definition) => definitions.push(definition),
                        Lookup::Broken(problem) => problems.push(problem),
                        Lookup::Absent => {}
                    }
                }
            }
        }
        (definitions, problems)
    }

    /// Whether a variable may be declared here, judged without parsing.
    pub fn may_have_variable(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.may_declare(Section::Variable, name, name))
    }

    /// Every file that the module's results can depend on.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        let entries = self.files.iter().map(|file| &file.entry).chain(&self.values_files);
        entries.map(|entry| entry.real.clone()).chain([self.folder.join(".terraform.lock.hcl")]).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

fn is_in(block: &Block, section: Section) -> bool {
    Section::named(block.kind.as_bytes()) == Some(section)
}

impl ConfigFile {
    fn new(entry: FileEntry, bytes: &[u8], parsing: Parsing) -> Self {
        let mut prescan = Prescan { is_incomplete: parsing != Parsing::OnDemand, ..Prescan::default() };
        scan(&entry, bytes, |found| match found {
            prescan::Declaration::Block(section, label) => prescan.blocks.push((section, label.into())),
            prescan::Declaration::Source(source) => prescan.sources.push(source.into()),
            prescan::Declaration::Unclear => prescan.is_incomplete = true,
        });
        prescan.blocks.sort_unstable();
        prescan.blocks.dedup();
        Self { entry, contents: Contents::new(bytes), prescan, parsed: OnceLock::new() }
    }

    fn is_json(&self) -> bool {
        names::is_json(&self.entry.name)
    }

    fn lists(&self, section: Section, label: &str) -> bool {
        self.prescan.blocks.binary_search_by(|(listed, name)| (*listed, &**name).cmp(&(section, label))).is_ok()
    }

    fn mentions(&self, name: &str) -> bool {
        memmem::find(self.contents.text().as_bytes(), name.as_bytes()).is_some()
    }

    /// A file that has been parsed answers from its index, so that many questions do not each search its text.
    fn may_declare(&self, section: Section, first: &str, last: &str) -> bool {
        match self.parsed.get() {
            _ if !self.prescan.is_incomplete && !self.is_json() && !self.lists(section, first) => false,
            Some(Ok(_)) => true,
            _ => self.prescan.is_incomplete || self.mentions(last),
        }
    }

    fn may_declare_local(&self, name: &str) -> bool {
        let text = self.contents.text();
        let is_assigned =
            |at: usize| text[at + name.len()..].trim_start_matches([' ', '\t']).starts_with(['=', '"', '/']);
        match self.parsed.get() {
            _ if !self.prescan.is_incomplete && !self.is_json() && !self.lists(Section::Locals, "") => false,
            Some(Ok(_)) => true,
            _ => self.prescan.is_incomplete || memmem::find_iter(text.as_bytes(), name).any(is_assigned),
        }
    }

    fn parse(&self, sources: &Sources) -> &Result<Parsed, Problem> {
        self.parsed.get_or_init(|| {
            let file = sources.register(&self.entry.real, self.contents.clone());
            guarded(file.span().part(0..0), || syntax::parse_configuration(file, self.is_json()))?.map(Parsed::new)
        })
    }
}

pub(super) fn scan<'t>(entry: &FileEntry, bytes: &'t [u8], report: impl FnMut(prescan::Declaration<'t>)) {
    if names::is_json(&entry.name) { prescan::scan_json(bytes, report) } else { prescan::scan(bytes, report) }
}

impl Parsed {
    fn new(body: Body) -> Self {
        let (mut blocks, mut locals) = (HashMap::<Name, Vec<usize>>::new(), HashMap::new());
        for (index, block) in body.blocks.iter().enumerate() {
            if let Some(label) = block.labels.last() {
                blocks.entry(label.clone()).or_default().push(index);
            } else if is_in(block, Section::Locals) {
                let attributes = block.body.attributes.iter().enumerate();
                locals.extend(attributes.map(|(position, attribute)| (attribute.name.clone(), (index, position))));
            }
        }
        Self { body, blocks, locals }
    }
}
