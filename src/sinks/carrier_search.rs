//! Finds the blocks of a module that may carry a script or a cloud-config, without evaluating.
//!
//! It starts from the blocks whose text has a sign of one, and follows references forwards, so that
//! no other block is parsed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::carriers::{Carriers, renders_template};
use super::text_places::TextPlaces;
use crate::limits;
use crate::syntax::Name;
use crate::syntax::prescan::Section;
use crate::workspace::{
    Definition, Module, ModuleResolver, ModuleSource, Parsing, Workspace, text_signs,
};

/// A reference that is written before its definition takes one more round.
const MOST_ROUNDS: usize = 12;

/// The search under one root module.
pub struct CarrierSearch<'w> {
    workspace: &'w Workspace,
    resolver: ModuleResolver<'w>,
    root: &'w Module,
    /// By module, and by the set of its inputs that may carry text.
    done: HashMap<(PathBuf, BTreeSet<Name>), Rc<Carriers<'w>>>,
    /// The modules that are being searched, outermost first.
    open: Vec<&'w Path>,
}

impl<'w> CarrierSearch<'w> {
    pub fn new(workspace: &'w Workspace, resolver: ModuleResolver<'w>, root: &'w Module) -> Self {
        Self {
            workspace,
            resolver,
            root,
            done: HashMap::default(),
            open: Vec::new(),
        }
    }

    pub fn of_root(&mut self) -> Rc<Carriers<'w>> {
        self.of(self.root, BTreeSet::new())
    }

    /// The carriers of the module that a call leads to, if that is in the repository. `caller` is
    /// those of the module that holds the call.
    pub fn of_call(
        &mut self,
        caller: &Carriers<'w>,
        call: &Definition<'w>,
    ) -> Option<Rc<Carriers<'w>>> {
        let folder = self.local_callee(caller.module, &call.literal("source")?)?;
        let is_repeated_over_text = caller.repeats_over_text(call);
        let mut inputs = BTreeSet::new();
        for argument in call.attributes() {
            if is_repeated_over_text || caller.carries(&argument.value) {
                inputs.insert(argument.name.clone());
            }
        }
        if inputs.is_empty() && !self.workspace.reaches_text_signs(&folder) {
            return None;
        }
        Some(self.of(self.workspace.module(&folder), inputs))
    }

    /// The names of the outputs that may carry text, in any module.
    pub fn outputs(&self) -> BTreeSet<Name> {
        let all = self.done.values().flat_map(|carriers| &carriers.outputs);
        all.cloned().collect()
    }

    /// The files whose first lines the search has read.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.done
            .values()
            .flat_map(|carriers| carriers.files_read())
            .collect()
    }

    fn of(&mut self, module: &'w Module, inputs: BTreeSet<Name>) -> Rc<Carriers<'w>> {
        let key = (module.folder.clone(), inputs);
        if let Some(known) = self.done.get(&key) {
            return known.clone();
        }
        let mut carriers = Carriers::new(&self.workspace.sources, module, &key.1);
        let is_too_far =
            self.open.len() > limits::MODULE_DEPTH || self.done.len() > limits::MODULE_INSTANCES;
        if is_too_far || self.open.contains(&module.folder.as_path()) {
            return Rc::new(carriers);
        }
        self.open.push(&module.folder);
        self.search(&mut carriers);
        self.open.pop();
        let carriers = Rc::new(carriers);
        self.done.insert(key, carriers.clone());
        carriers
    }

    fn search(&mut self, carriers: &mut Carriers<'w>) {
        let (module, sources) = (carriers.module, &self.workspace.sources);
        let has_signs = |source: &str| {
            let callee = self.local_callee(module, source);
            callee.is_some_and(|folder| self.workspace.reaches_text_signs(&folder))
        };
        let (calls, _) = module.calls(sources, &has_signs);
        let mut others = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let (known_count, known_locals) = (carriers.count(), carriers.locals.clone());
            let (mut blocks, problems) =
                module.mentioning(sources, &|text| carriers.may_be_in(text));
            blocks.extend(calls.iter().cloned());
            let mut seen = HashSet::default();
            blocks.retain(|block| seen.insert(block.header()));
            let senders;
            (senders, others) = blocks
                .into_iter()
                .partition(|block| self.learn(block, carriers));
            carriers.senders = senders;
            carriers.problems = problems;
            if carriers.count() == known_count && carriers.locals == known_locals {
                break;
            }
        }
        others.retain(|block| {
            let is_output = &*block.block.kind == "output";
            is_output && carriers.outputs.contains(block.block.label(0)) || renders_template(block)
        });
        carriers.others = others;
    }

    /// Notes the names by which a block hands text on, and says whether it may send any.
    fn learn(&mut self, block: &Definition<'w>, carriers: &mut Carriers<'w>) -> bool {
        let name = block.block.label(0);
        let carries = |argument| {
            block
                .expr(argument)
                .is_some_and(|expr| carriers.carries(expr))
        };
        match Section::named(block.block.kind.as_bytes()) {
            Some(Section::Variable) if carries("default") || text_signs::names_payload(name) => {
                carriers.variables.insert(name.into());
            }
            Some(Section::Output) if carries("value") => {
                carriers.outputs.insert(name.into());
            }
            Some(Section::Locals) => {
                for local in block.attributes() {
                    let mut places = carriers.places_in(&local.value);
                    if self.workspace.parsing != Parsing::OnDemand {
                        places = TextPlaces::anywhere_if(places.exist());
                    }
                    if places.exist() {
                        // An override file may define it again.
                        let known = carriers.locals.entry(local.name.clone()).or_default();
                        *known = std::mem::take(known).or(places);
                    }
                }
            }
            Some(Section::Module) => {
                let Some(callee) = self.of_call(carriers, block) else {
                    return carriers.may_send(block);
                };
                if !callee.outputs.is_empty() {
                    carriers
                        .calls
                        .insert(name.to_owned(), callee.outputs.clone());
                }
                return !callee.senders.is_empty() || carriers.may_send(block);
            }
            Some(Section::Resource) => return carriers.may_send(block),
            _ => {}
        }
        false
    }

    fn local_callee(&self, caller: &Module, source: &str) -> Option<PathBuf> {
        if !self.resolver.follows_calls() {
            return None;
        }
        let source = ModuleSource::parse(source);
        self.resolver.local_folder(&caller.folder, &source)?.ok()
    }
}
