//! The top-level blocks of a configuration file. Each is parsed when it is first asked for.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::prescan::Section;
use super::scan::{Argument, SourceEncoding, Structure};
use super::split::{FilePart, FileParts};
use super::tree::{Block, Name};
use super::{TextLocation, build_body, json, literal, recovery, reject_utf16};
use crate::guard::guarded;
use crate::source::{Problem, SourceFile};

#[derive(Default)]
pub struct Outline {
    /// The blocks that evaluation can read, and those that broken code may declare.
    pub blocks: Vec<LazyBlock>,
    /// One for each stretch of broken code.
    pub problems: Vec<Arc<Problem>>,
}

pub struct LazyBlock {
    pub section: Section,
    pub labels: Box<[Name]>,
    /// The names that a `locals` block defines, in the order of its attributes.
    pub locals: Box<[Name]>,
    /// The source of a module call, if it is known without parsing.
    pub source: Option<Box<str>>,
    range: Range<usize>,
    parsed: OnceLock<Result<Block, Arc<Problem>>>,
}

impl Outline {
    /// Fails if the file cannot be divided into blocks at all.
    pub fn of(file: &SourceFile, is_json: bool) -> Result<Self, Problem> {
        reject_utf16(file)?;
        if is_json {
            return json::outline(file);
        }
        let text = file.text();
        let mut outline = Self::default();
        for part in FileParts::new(text, SourceEncoding::of(file)) {
            match part {
                FilePart::Sound(
                    range,
                    Structure::Block {
                        kind,
                        labels,
                        arguments,
                    },
                ) => {
                    let Some(section) = Section::named(kind.as_bytes()) else {
                        continue;
                    };
                    let labels = labels
                        .into_iter()
                        .map(|label| literal::label(&text[label]))
                        .collect();
                    outline
                        .blocks
                        .push(LazyBlock::unparsed(section, labels, &arguments, range));
                }
                FilePart::Sound(_, Structure::Argument(_)) => {}
                FilePart::Broken(range, error) => {
                    let problem = error.into_problem(text, TextLocation::Verbatim(file.span()));
                    outline.add_broken_code(text, range, Arc::new(problem));
                }
            }
        }
        Ok(outline)
    }

    /// The outline of blocks that have been parsed already.
    #[cfg(test)]
    pub fn of_blocks(blocks: impl IntoIterator<Item = Block>) -> Self {
        Self {
            blocks: blocks.into_iter().filter_map(LazyBlock::parsed).collect(),
            problems: Vec::new(),
        }
    }

    fn add_broken_code(&mut self, text: &str, range: Range<usize>, problem: Arc<Problem>) {
        while self
            .blocks
            .last()
            .is_some_and(|block| block.range.start >= range.start)
        {
            self.blocks.pop();
        }
        let code = &text[range];
        let mut declared = recovery::possible_blocks(code);
        declared.sort_unstable();
        declared.dedup();
        for (section, labels) in declared {
            let mut block = LazyBlock::broken(
                section,
                labels.into_iter().map(Name::from).collect(),
                &problem,
            );
            if section == Section::Locals {
                block.locals = recovery::unqualified_words(code).map(Name::from).collect();
            }
            self.blocks.push(block);
        }
        self.problems.push(problem);
    }
}

impl LazyBlock {
    fn new(section: Section, labels: Box<[Name]>) -> Self {
        Self {
            section,
            labels,
            locals: Box::default(),
            source: None,
            range: 0..0,
            parsed: OnceLock::new(),
        }
    }

    fn unparsed(
        section: Section,
        labels: Box<[Name]>,
        arguments: &[Argument],
        range: Range<usize>,
    ) -> Self {
        let mut block = Self {
            range,
            ..Self::new(section, labels)
        };
        if section == Section::Locals {
            block.locals = arguments
                .iter()
                .map(|argument| argument.name.into())
                .collect();
        }
        if section == Section::Module
            && let Some(source) = arguments.iter().find(|argument| argument.name == "source")
        {
            block.source = literal::plain_string(source.value).map(Box::from);
        }
        block
    }

    pub(super) fn parsed(block: Block) -> Option<Self> {
        let mut lazy = Self::new(Section::named(block.kind.as_bytes())?, block.labels.clone());
        if lazy.section == Section::Locals {
            lazy.locals = block
                .body
                .attributes
                .iter()
                .map(|attribute| attribute.name.clone())
                .collect();
        }
        lazy.parsed = OnceLock::from(Ok(block));
        Some(lazy)
    }

    pub(super) fn broken(section: Section, labels: Box<[Name]>, problem: &Arc<Problem>) -> Self {
        Self {
            parsed: OnceLock::from(Err(problem.clone())),
            ..Self::new(section, labels)
        }
    }

    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", |label| label)
    }

    /// Its text in `file`, unless it was parsed together with the whole file.
    pub fn text<'f>(&self, file: &'f SourceFile) -> Option<&'f str> {
        if self.range.is_empty() {
            return None;
        }
        file.text().get(self.range.clone())
    }

    /// Whether the block has failed to scan or to parse so far.
    pub fn is_known_broken(&self) -> bool {
        matches!(self.parsed.get(), Some(Err(_)))
    }

    /// The block's tree. `file` is the file that was outlined.
    pub fn parse(&self, file: &SourceFile) -> Result<&Block, &Problem> {
        let parsed = self.parsed.get_or_init(|| {
            let span = file.span().part(self.range.clone());
            let parse = || {
                let body = build_body(&file.text()[self.range.clone()], span)?;
                Ok(body
                    .blocks
                    .into_vec()
                    .pop()
                    .expect("the scan found a block here"))
            };
            guarded(span.part(0..0), parse).flatten().map_err(Arc::new)
        });
        parsed.as_ref().map_err(Arc::as_ref)
    }
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    use super::*;
    use crate::source::{Boundary, Contents, Overlays, Sources};
    use crate::syntax::parse_configuration;

    /// Changes, adds or removes one byte, as chosen by `seed`.
    fn mutated(original: &[u8], seed: u64) -> Vec<u8> {
        const BYTES: &[u8] = b"{}[]()\"'=,.:?$%#/*<>-+!&\\~ \n\ra1\xff";
        let random = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16;
        let at = (random >> 16) as usize % original.len();
        let byte = BYTES[(random >> 2) as usize % BYTES.len()];
        let mut bytes = original.to_vec();
        match random % 3 {
            0 => bytes[at] = byte,
            1 => bytes.insert(at, byte),
            _ => _ = bytes.remove(at),
        }
        bytes
    }

    /// Says whether the file is valid.
    fn assert_outline_agrees_with_whole_parse(bytes: &[u8]) -> bool {
        let sources = Sources::new(PathBuf::new(), Boundary::default(), Overlays::new());
        let file = sources.register(Path::new("main.tf"), Contents::new(bytes));
        let Ok(outline) = Outline::of(file, false) else {
            return false;
        };
        let Ok(whole) = parse_configuration(file, false) else {
            assert!(!outline.problems.is_empty(), "{}", file.text());
            return false;
        };
        assert_eq!(outline.problems, [], "{}", file.text());
        let describe = |outline: Outline| -> Vec<String> {
            let describe = |block: &LazyBlock| {
                format!(
                    "{:?} {:?} {:?}",
                    block.labels,
                    block.locals,
                    block.parse(file)
                )
            };
            outline.blocks.iter().map(describe).collect()
        };
        assert_eq!(
            describe(outline),
            describe(Outline::of_blocks(whole.blocks))
        );
        true
    }

    /// Set `COMPARE_PARSING_IN` to a folder of real repositories to run this on them.
    #[test]
    fn the_outline_of_a_mistyped_file_has_the_trees_or_the_error_of_a_whole_parse() {
        let testdata = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata");
        let folder = std::env::var_os("COMPARE_PARSING_IN").map_or(testdata, PathBuf::from);
        let (mut valid, mut invalid) = (0, 0);
        for entry in walkdir::WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap)
        {
            if !entry.file_type().is_file() || entry.path().extension() != Some("tf".as_ref()) {
                continue;
            }
            let original = std::fs::read(entry.path()).unwrap();
            if original.is_empty() || !assert_outline_agrees_with_whole_parse(&original) {
                continue;
            }
            let with_crlf = String::from_utf8_lossy(&original)
                .replace("\r\n", "\n")
                .replace('\n', "\r\n");
            assert!(
                assert_outline_agrees_with_whole_parse(with_crlf.as_bytes()),
                "{with_crlf}"
            );
            for _ in 0..20 {
                if assert_outline_agrees_with_whole_parse(&mutated(&original, valid + invalid)) {
                    valid += 1;
                } else {
                    invalid += 1;
                }
            }
        }
        println!("{valid} mutations are valid, and {invalid} are not");
        assert!(valid > 100 && invalid > 100);
    }
}
