//! One configuration file. It is outlined when something that it may declare is first asked for.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::guard::guarded;
use crate::source::{Contents, FileEntry, FileId, Problem, SourceFile, Sources};
use crate::syntax::prescan::{self, Declaration, Section};
use crate::syntax::{Attribute, Block, LazyBlock, Name, Outline};
use crate::workspace::kept::KeptTrees;
use crate::workspace::{Parsing, names};

/// A block or a local that a file declares, or the reason why it cannot be read.
pub type ParsedOrBroken<'w, T> = Result<&'w T, &'w Problem>;

pub type KeptOutlines = KeptTrees<Result<OpenFile, Problem>>;

pub struct ConfigFile {
    pub entry: FileEntry,
    contents: Contents,
    is_json: bool,
    is_override: bool,
    parsing: Parsing,
    pub prescan: Prescan,
    kept: Arc<KeptOutlines>,
    opened: OnceLock<Arc<Result<OpenFile, Problem>>>,
}

#[derive(Default)]
pub struct Prescan {
    /// Sorted.
    pub blocks: Vec<(Section, Box<str>)>,
    /// One for each of those, sorted.
    keys: Vec<BlockKey>,
    pub sources: Vec<Box<str>>,
    pub is_incomplete: bool,
}

/// The hash of a section and a first label. Every file of a module is asked for every name that is
/// looked up, and numbers are quicker to search than text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockKey(u64);

impl BlockKey {
    pub fn new(section: Section, first_label: &str) -> Self {
        Self(foldhash::fast::FixedState::default().hash_one((section, first_label)))
    }
}

pub struct OpenFile {
    id: FileId,
    outline: Outline,
    /// The positions of the outline's blocks, by their last label.
    by_label: HashMap<Name, Vec<usize>>,
    locals: HashMap<Name, LocalPosition>,
}

struct LocalPosition {
    block: usize,
    /// Among the attributes of the block, if the block is sound.
    attribute: usize,
}

fn scan<'t>(entry: &FileEntry, bytes: &'t [u8], report: impl FnMut(Declaration<'t>)) {
    if names::is_json(&entry.name) {
        prescan::scan_json(bytes, report)
    } else {
        prescan::scan(bytes, report)
    }
}

impl ConfigFile {
    pub fn new(entry: FileEntry, bytes: &[u8], parsing: Parsing, kept: Arc<KeptOutlines>) -> Self {
        let mut prescan = Prescan {
            is_incomplete: parsing != Parsing::OnDemand,
            ..Prescan::default()
        };
        scan(&entry, bytes, |found| match found {
            Declaration::Block(section, label) => prescan.blocks.push((section, label.into())),
            Declaration::Source(source) => prescan.sources.push(source.into()),
            Declaration::Unclear => prescan.is_incomplete = true,
        });
        prescan.blocks.sort_unstable();
        prescan.blocks.dedup();
        for (section, label) in &prescan.blocks {
            prescan.keys.push(BlockKey::new(*section, label));
        }
        prescan.keys.sort_unstable();
        Self {
            is_json: names::is_json(&entry.name),
            is_override: names::is_override(&entry.name),
            entry,
            contents: Contents::new(bytes),
            parsing,
            prescan,
            kept,
            opened: OnceLock::new(),
        }
    }

    /// JSON that is registered already, and is in no file.
    pub fn generated(file: &SourceFile) -> Self {
        let entry = FileEntry {
            name: "generated.tf.json".into(),
            real: file.path.clone(),
        };
        let opened = Outline::of(file, true).map(|outline| OpenFile::new(file.id, outline));
        Self {
            opened: Arc::new(opened).into(),
            ..Self::new(entry, file.bytes(), Parsing::OnDemand, Arc::default())
        }
    }

    pub fn is_override(&self) -> bool {
        self.is_override
    }

    pub fn is_json(&self) -> bool {
        self.is_json
    }

    /// Whether the file may hold a block of this section whose first label is wanted.
    pub fn may_hold(&self, section: Section, wanted: &dyn Fn(&str) -> bool) -> bool {
        // The prescan of JSON lists only the types of resources and providers.
        let is_unlisted =
            self.is_json() && !matches!(section, Section::Resource | Section::Provider);
        let is_wanted = |(listed, label): &(Section, Box<str>)| *listed == section && wanted(label);
        self.prescan.is_incomplete || is_unlisted || self.prescan.blocks.iter().any(is_wanted)
    }

    pub fn may_call(&self, wanted: &dyn Fn(&str) -> bool) -> bool {
        self.prescan.is_incomplete || self.prescan.sources.iter().any(|source| wanted(source))
    }

    /// Whether the file may declare `name` in a block with this key, judged without opening it.
    pub fn may_declare(&self, key: BlockKey, name: &str) -> bool {
        if self.prescan.is_incomplete {
            return true;
        }
        if self.is_json() {
            return self.contents.text().contains(name);
        }
        self.prescan.keys.binary_search(&key).is_ok()
    }

    pub fn may_read_variable(&self, name: &str) -> bool {
        let text = self.contents.text();
        text.match_indices(name).any(|(start, _)| {
            let (before, after) = (&text[..start], &text[start + name.len()..]);
            let Some(before) = before
                .trim_end_matches(['.', '[', '"', '\\', ' '])
                .strip_suffix("var")
            else {
                return false;
            };
            let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
            // In a heredoc, such a line is no comment.
            let is_comment =
                (line.starts_with('#') || line.starts_with("//")) && !line.contains(['$', '%']);
            !is_comment && !after.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        })
    }

    /// A file that is open answers from its index. An override is always asked, since the prescan
    /// may miss a block whose header is broken.
    pub fn is_worth_asking(&self, key: BlockKey, name: &str) -> bool {
        let is_open_json = self.is_json() && self.opened.get().is_some_and(|it| it.is_ok());
        let is_native_override = self.is_override() && !self.is_json();
        is_open_json || is_native_override || self.may_declare(key, name)
    }

    /// The blocks with these labels.
    pub fn find(
        &self,
        sources: &Sources,
        section: Section,
        labels: &[&str],
    ) -> Vec<ParsedOrBroken<'_, Block>> {
        let first = labels.first().copied().unwrap_or_default();
        let last = labels.last().copied().unwrap_or_default();
        let file = match self.open(sources) {
            Ok(file) => file,
            Err(problem) => return vec![Err(problem)],
        };
        let mut found = Vec::new();
        for &position in file.by_label.get(last).into_iter().flatten() {
            let block = &file.outline.blocks[position];
            if block.section == section && block.label(0) == first {
                found.push(block.parse(sources.file(file.id)));
            }
        }
        found
    }

    pub fn local(&self, sources: &Sources, name: &str) -> Option<ParsedOrBroken<'_, Attribute>> {
        let file = match self.open(sources) {
            Ok(file) => file,
            Err(problem) => return Some(Err(problem)),
        };
        let position = file.locals.get(name)?;
        let block = file.outline.blocks[position.block].parse(sources.file(file.id));
        Some(block.map(|block| &block.body.attributes[position.attribute]))
    }

    /// The wanted blocks, each with its tree.
    pub fn select(
        &self,
        sources: &Sources,
        is_wanted: &dyn Fn(&LazyBlock) -> bool,
    ) -> Vec<(&LazyBlock, ParsedOrBroken<'_, Block>)> {
        let Ok(file) = self.open(sources) else {
            return Vec::new();
        };
        let wanted = file.outline.blocks.iter().filter(|block| is_wanted(block));
        wanted
            .map(|block| (block, block.parse(sources.file(file.id))))
            .collect()
    }

    pub fn text(&self) -> &str {
        self.contents.text()
    }

    /// Whether a block of this file may have text that passes a test.
    pub fn block_may_have(
        &self,
        sources: &Sources,
        block: &LazyBlock,
        test: &dyn Fn(&str) -> bool,
    ) -> bool {
        let Ok(file) = self.open(sources) else {
            return true;
        };
        self.is_json() || block.text(sources.file(file.id)).is_none_or(test)
    }

    /// The syntax errors anywhere in the file.
    pub fn problems(&self, sources: &Sources) -> Vec<&Problem> {
        match self.open(sources) {
            Ok(file) => file.outline.problems.iter().map(Arc::as_ref).collect(),
            Err(problem) => vec![problem],
        }
    }

    /// The file's first syntax error, if the file is open and has this id.
    pub fn first_problem(&self, id: FileId) -> Option<&Problem> {
        match self.opened.get().map(Arc::as_ref) {
            Some(Ok(file)) if file.id == id => file.outline.problems.first().map(Arc::as_ref),
            _ => None,
        }
    }

    fn open(&self, sources: &Sources) -> &Result<OpenFile, Problem> {
        let opened = self.opened.get_or_init(|| {
            let file = sources.register(&self.entry.real, self.contents.clone());
            self.kept.get_or_parse(file, self.is_json(), || {
                let outline = guarded(file.span().part(0..0), || self.outline(file))??;
                Ok(OpenFile::new(file.id, outline))
            })
        });
        opened.as_ref()
    }

    fn outline(&self, file: &SourceFile) -> Result<Outline, Problem> {
        match self.parsing {
            Parsing::OnDemand => Outline::of(file, self.is_json()),
            #[cfg(test)]
            Parsing::Everything => match crate::syntax::parse_configuration(file, self.is_json()) {
                Ok(body) => Ok(Outline::of_blocks(body.blocks)),
                Err(_) => Outline::of(file, self.is_json()),
            },
        }
    }
}

impl OpenFile {
    fn new(id: FileId, outline: Outline) -> Self {
        let mut by_label = HashMap::<Name, Vec<usize>>::default();
        let mut locals = HashMap::default();
        for (position, block) in outline.blocks.iter().enumerate() {
            if let Some(label) = block.labels.last() {
                by_label.entry(label.clone()).or_default().push(position);
            }
            for (attribute, name) in block.locals.iter().enumerate() {
                // Broken code only may declare a name, so it does not displace a sound block.
                if !block.is_known_broken() || !locals.contains_key(name) {
                    locals.insert(
                        name.clone(),
                        LocalPosition {
                            block: position,
                            attribute,
                        },
                    );
                }
            }
        }
        Self {
            id,
            outline,
            by_label,
            locals,
        }
    }
}
